/* A causal replay of a log's real starts through a learner of waits. */
#ifndef QB_SCORING_WAITS_H
#define QB_SCORING_WAITS_H

#include "sim/scoring/handle.h"

typedef struct qb_scoring_waits qb_scoring_waits_t;

/* Sets `scoring->waits`, which is to be freed after a failure too. */
qbid_status_t qb_scoring_waits_prepare(qbid_scoring_t *scoring,
                                       qbid_waits_t *waits, qbid_error_t *err);
qbid_status_t qb_scoring_waits_step(qbid_scoring_t *scoring, size_t jobs,
                                    qbid_error_t *err);
void qb_scoring_waits_free(qb_scoring_waits_t *replay);

#endif
