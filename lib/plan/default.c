/*
 * The smallest job first, until one is overdue. Running jobs are expected to
 * end late and passing jobs early, which opens the widest gaps; the promise to
 * the head bounds what that can cost it.
 */
#include "core/numeric.h"
#include "plan/planner.h"

#include <math.h>

#define RUNNING_LEVEL 0.95
#define HOPE_LEVEL 0.35

/* Between these lengths a job's headroom grows from none to all of it. */
#define SHORT_JOB 100.0
#define LONG_JOB 10000.0

/*
 * Smith's rule for the mean slowdown would rank by E[run] / E[1 / run]. This
 * is its root, so that it is in seconds.
 */
double qb_job_length(const qbid_forecast_t *forecast)
{
    return sqrt(forecast->mean / forecast->mean_inverse);
}

qb_placing_t qb_default_place(const qbid_planner_t *planner,
                              const qb_planned_job_t *job)
{
    double length = qb_job_length(&job->forecast);
    double weighted = length / qb_merit_weight(&job->merit);
    double longness =
        qb_log(qb_max(length / SHORT_JOB, 1)) / qb_log(LONG_JOB / SHORT_JOB);
    return (qb_placing_t){
        .head_rank = weighted * job->cpus,
        .backfill_rank = weighted * sqrt(job->cpus),
        .hope = qbid_forecast_quantile(&job->forecast, HOPE_LEVEL),
        .headroom = planner->settings.headroom * qb_min(longness, 1),
    };
}

double qb_default_expect(const qb_planned_job_t *job, double elapsed)
{
    return qbid_forecast_running_quantile(&job->forecast, elapsed,
                                          RUNNING_LEVEL);
}

const qb_planner_kind_t qb_default_planner = {
    .name = "default",
    .guarded = true,
    .daring = true,
    .place = qb_default_place,
    .expect = qb_default_expect,
};
