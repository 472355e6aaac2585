/* What one waiting job needs to be lifted, and how much it deserves it. */
#ifndef QB_PLAN_STEERING_CANDIDATE_H
#define QB_PLAN_STEERING_CANDIDATE_H

#include "plan/round/round.h"
#include "plan/steering/types.h"

/* A choice that is being made. */
typedef struct qb_choice {
    qbid_steering_t *steering;
    qb_round_t *round;
    const qbid_steering_hooks_t *hooks;
    size_t firsts, candidates;
    double top_share; /* The highest fair-share factor among the first jobs. */
    bool is_blocked;  /* Whether any first job does not fit. */
} qb_choice_t;

/* That of its next task. The host is never shown a key that it did not give. */
uint64_t qb_candidate_key(const qb_choice_t *choice, qb_plan_job_t *job);

double qb_candidate_fair_share(const qb_choice_t *choice,
                               qb_plan_entry_t *entry);
bool qb_candidate_may_be_lifted(const qb_choice_t *choice,
                                qb_plan_entry_t *entry);

/* The seconds that it needs. Overruns move them toward its request. */
double qb_candidate_gap(const qb_choice_t *choice, qb_plan_entry_t *entry);

/* The share of the machine that it must leave free. */
double qb_candidate_headroom(const qb_choice_t *choice, qb_plan_entry_t *entry);

/* The lowest goes first. */
double qb_candidate_rank(const qb_choice_t *choice, qb_plan_entry_t *entry);

#endif
