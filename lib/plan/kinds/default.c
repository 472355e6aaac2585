/*
 * The smallest job first, until one is overdue. Running jobs are expected to
 * end late and passing jobs early, which opens the widest gaps; the promise to
 * the head bounds what that can cost it.
 */
#include "core/numeric.h"
#include "plan/kinds/kinds.h"
#include "plan/round/backfill.h"

#define RUNNING_LEVEL 0.95
#define OPTIMISTIC_LEVEL 0.35

/* Between these lengths a job's headroom grows from none to all of it. */
#define SHORT_JOB 100.0
#define LONG_JOB 10000.0

/*
 * Smith's rule for the mean slowdown would rank by E[run] / E[1 / run]. This
 * is its root, so that it is in seconds.
 */
double qb_default_length(const qbid_forecast_t *forecast)
{
    return sqrt(forecast->mean / forecast->mean_inverse);
}

qb_plan_ranks_t qb_default_rank(const qbid_planner_t *planner,
                                const qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    double length = qb_default_length(&job->forecast);
    double weight = qb_plan_weight(job);
    /* A sample fills gaps as a short job does, but passes no head by that. */
    double in_gaps =
        job->history.is_sample ? qb_min(length, SHORT_JOB) : length;
    double longness =
        qb_log(qb_max(in_gaps / SHORT_JOB, 1)) / qb_log(LONG_JOB / SHORT_JOB);
    return (qb_plan_ranks_t){
        .priority = length / weight * entry->width,
        .backfill = in_gaps / weight * sqrt(entry->width),
        .optimistic = qbid_forecast_quantile(&job->forecast, OPTIMISTIC_LEVEL),
        .headroom = planner->settings.headroom * qb_min(longness, 1),
    };
}

double qb_default_expect(const qb_plan_job_t *job, double elapsed)
{
    return qbid_forecast_running_quantile(&job->forecast, elapsed,
                                          RUNNING_LEVEL);
}

const qb_plan_kind_t qb_default_planner = {
    .name = "default",
    .guarded = true,
    .aggressive = true,
    .rank = qb_default_rank,
    .expect = qb_default_expect,
    .plan = qb_backfill_plan,
};
