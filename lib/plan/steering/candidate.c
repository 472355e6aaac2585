#include "plan/steering/candidate.h"

#include "core/numeric.h"
#include "plan/kinds/kinds.h"
#include "plan/queue/order.h"
#include "plan/steering/outcomes.h"

/*
 * A lifted job must fit into its gap at this quantile of its run time. It rises
 * by as much as its user's fair-share factor is below that of a first job's.
 */
#define BACKFILL_LEVEL 0.25
#define PRIORITIZE_LEVEL 0.1

/* The logarithm of what a whole fair share, or a point of score, is worth. */
#define FAIR_SHARE_WEIGHT 2.0
#define SCORE_WEIGHT 2.0

/*
 * Users who are under their share wait longer on a fuller machine. So a long
 * job of a user with no share left must leave this much of it free.
 */
#define HEADROOM 0.02
#define SHORT_JOB 100.0
#define LONG_JOB 10000.0

uint64_t qb_candidate_key(const qb_choice_t *choice, qb_plan_job_t *job)
{
    uint32_t proposed = qb_round_verdict(choice->round, job)->proposed;
    return job->key + (proposed < job->tasks ? proposed : 0);
}

double qb_candidate_fair_share(const qb_choice_t *choice,
                               qb_plan_entry_t *entry)
{
    const qbid_steering_hooks_t *hooks = choice->hooks;
    double share =
        hooks->fair_share
            ? hooks->fair_share(qb_candidate_key(choice, entry->job),
                                hooks->data)
            : qb_order_fair_share(choice->round->planner, entry->owner);
    return share > 0 ? qb_min(share, 1) : 0;
}

bool qb_candidate_may_be_lifted(const qb_choice_t *choice,
                                qb_plan_entry_t *entry)
{
    uint64_t key = qb_candidate_key(choice, entry->job);
    const qbid_steering_hooks_t *hooks = choice->hooks;
    return qb_round_is_open(choice->round, entry->job) &&
           !qb_outcomes_is_backing_off(choice->steering, key,
                                       entry->owner->user->hash,
                                       choice->round->now) &&
           (!hooks->may_lift || hooks->may_lift(key, hooks->data));
}

double qb_candidate_gap(const qb_choice_t *choice, qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    double request = qb_min(job->request, QB_LONGEST_RUN);
    double level =
        (choice->steering->settings.mode == QB_STEERING_PRIORITIZE
             ? PRIORITIZE_LEVEL
             : BACKFILL_LEVEL) +
        qb_max(choice->top_share - qb_candidate_fair_share(choice, entry), 0);
    double length = qb_min(
        qb_max(qbid_forecast_quantile(&job->forecast, level), 1), request);
    double restraint = qb_outcomes_restraint(
        choice->steering, entry->owner->user->hash, choice->round->now);
    if (restraint == 1)
        return job->request;
    return restraint > 0 ? length * qb_exp(restraint * qb_log(request / length))
                         : length;
}

double qb_candidate_headroom(const qb_choice_t *choice, qb_plan_entry_t *entry)
{
    double longness = qb_log(qb_max(entry->job->forecast.mean / SHORT_JOB, 1)) /
                      qb_log(LONG_JOB / SHORT_JOB);
    return HEADROOM * (1 - qb_candidate_fair_share(choice, entry)) *
           qb_min(longness, 1);
}

double qb_candidate_rank(const qb_choice_t *choice, qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    return qb_log(qb_default_length(&job->forecast) * entry->width /
                  qb_plan_weight(job)) -
           FAIR_SHARE_WEIGHT * qb_candidate_fair_share(choice, entry) -
           SCORE_WEIGHT * job->score.priority;
}
