/* What the management's policy says of a job. */
#ifndef QB_PLAN_RULES_H
#define QB_PLAN_RULES_H

#include "core/zone.h"

#include <qbid/policy.h>

#define QB_SCORE_KNOTS 7

/* All zeros is a job that no rule scores. */
typedef struct qb_plan_score {
    double priority; /* The score, if waiting does not change it. */
    double weight;   /* Otherwise its change per hour; 0 counts as 1. */
    bool timed;      /* Whether waiting changes the score. */
    float satisfaction[QB_SCORE_KNOTS]; /* If so, after each of some waits. */
} qb_plan_score_t;

/* What the rules are told of a job. */
typedef struct qb_plan_context {
    const qbid_policy_t *policy; /* May be NULL. */
    const qb_zone_t *zone;
    const qbid_job_t *job;
    double submit, user_jobs;
} qb_plan_context_t;

qbid_status_t qb_rules_admit(const qb_plan_context_t *context,
                             qbid_error_t *err);

qbid_status_t qb_rules_score(const qb_plan_context_t *context, double run_time,
                             qb_plan_score_t *score, qbid_error_t *err);

/* The score of a timed score after a wait, in [0, 1]. */
double qb_score_satisfaction(const qb_plan_score_t *score, double wait);

static inline double qb_score_weight(const qb_plan_score_t *score)
{
    return score->weight > 0 ? score->weight : 1;
}

#endif
