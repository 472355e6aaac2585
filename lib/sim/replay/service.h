/* The steering service beside a replayed scheduler. */
#ifndef QB_SIM_REPLAY_SERVICE_H
#define QB_SIM_REPLAY_SERVICE_H

#include "sim/replay/jobs.h"

/* Call it last in each step. It may plan again, and lowers `wake` to its next
 * cycle. */
qbid_status_t qb_replay_steer(qbid_replay_t *replay, double now, double *wake,
                              qbid_error_t *err);

#endif
