/* What the management's policy says of a job. */
#ifndef QB_RULES_H
#define QB_RULES_H

#include "core/zone.h"

#include <qbid/policy.h>

#define QB_SCORE_KNOTS 7

/* All zeros is a job that no rule scores. */
typedef struct qb_merit {
    double standing; /* The score, if waiting does not change it. */
    double weight;   /* Otherwise its change per hour; 0 counts as 1. */
    bool timed;      /* Whether waiting changes the score. */
    float satisfaction[QB_SCORE_KNOTS]; /* If so, after each of some waits. */
} qb_merit_t;

/* A job before the rules. */
typedef struct qb_hearing {
    const qbid_policy_t *policy; /* May be NULL. */
    const qb_zone_t *zone;
    const qbid_job_t *job;
    double submit, user_jobs;
} qb_hearing_t;

qbid_status_t qb_rules_admit(const qb_hearing_t *hearing, qbid_error_t *err);

qbid_status_t qb_rules_merit(const qb_hearing_t *hearing, double run_time,
                             qb_merit_t *merit, qbid_error_t *err);

/* The score of a timed merit after a wait, in [0, 1]. */
double qb_merit_satisfaction(const qb_merit_t *merit, double wait);

static inline double qb_merit_weight(const qb_merit_t *merit)
{
    return merit->weight > 0 ? merit->weight : 1;
}

#endif
