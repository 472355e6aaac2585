/*
 * A job's way through a replay's profiler and planner. After a lack of memory,
 * each call can be made again.
 */
#ifndef QB_REPLAY_JOBS_H
#define QB_REPLAY_JOBS_H

#include "sim/replay/state.h"

qbid_status_t qb_replay_submit(qbid_replay_t *replay, size_t key, double now,
                               qbid_error_t *err);
qbid_status_t qb_replay_start(qbid_replay_t *replay, size_t key, double now,
                              qbid_error_t *err);
qbid_status_t qb_replay_finish(qbid_replay_t *replay, size_t key, double now,
                               qbid_error_t *err);
qbid_status_t qb_replay_refresh_waiting(qbid_replay_t *replay, double now,
                                        qbid_error_t *err);

#endif
