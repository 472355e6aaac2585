/* What ran when, by the log. */
#ifndef QB_REPLAY_HISTORY_H
#define QB_REPLAY_HISTORY_H

#include "sim/replay/model.h"

typedef struct qb_history {
    const qbid_site_t *site;
    /* A time, and a job's number from 1, negative for its end. Ends go first.
     */
    qb_replay_pair_t *changes;
    size_t count;
} qb_history_t;

typedef struct qb_change {
    double time;
    double sign; /* 1 for a start, -1 for an end. */
    const qb_replay_job_t *job;
} qb_history_change_t;

/* Release `changes` with free(). */
qbid_status_t qb_history_make(const qbid_site_t *site, qb_history_t *history,
                              qbid_error_t *err);

static inline qb_history_change_t qb_history_change(const qb_history_t *history,
                                                    size_t index)
{
    qb_replay_pair_t change = history->changes[index];
    return (qb_history_change_t){
        change.key, change.value < 0 ? -1 : 1,
        &history->site->jobs[(size_t)fabs(change.value) - 1]};
}

/* Seconds from the first start to the last end. */
static inline double qb_history_span(const qb_history_t *history)
{
    return history->changes[history->count - 1].key - history->changes[0].key;
}

#endif
