/* First come, first served with backfilling, and its predicting variant. */
#include "core/error.h"
#include "plan/kinds/kinds.h"
#include "plan/round/backfill.h"

double qb_easy_expect(const qb_plan_job_t *job, double elapsed)
{
    return isinf(job->request)
               ? qbid_forecast_running_quantile(&job->forecast, elapsed, 1)
               : job->request;
}

static qb_plan_ranks_t rank_by_request(const qbid_planner_t *planner,
                                       const qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    (void)planner;
    return (qb_plan_ranks_t){qb_plan_eligible(job), qb_plan_eligible(job),
                             qb_easy_expect(job, 0), 0};
}

const qb_plan_kind_t qb_easy_planner = {
    .name = "easy",
    .guarded = true,
    .plan = qb_backfill_plan,
    .rank = rank_by_request,
    .expect = qb_easy_expect,
};

static qb_plan_ranks_t rank_by_estimate(const qbid_planner_t *planner,
                                        const qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    (void)planner;
    double estimate = job->forecast.wall_time;
    return (qb_plan_ranks_t){qb_plan_eligible(job), estimate, estimate, 0};
}

/* The steps are those of Tsafrir, Etsion and Feitelson. */
static double expect_estimate(const qb_plan_job_t *job, double elapsed)
{
    static const double minutes[] = {1,   5,   15,   30,   60,  120,
                                     300, 600, 1200, 3000, 6000};
    if (job->extensions == 0)
        return job->forecast.wall_time;
    size_t step = job->extensions < QB_COUNT(minutes) ? job->extensions
                                                      : QB_COUNT(minutes);
    return elapsed + 60 * minutes[step - 1];
}

const qb_plan_kind_t qb_easy_plus_planner = {
    .name = "easy++",
    .guarded = true,
    .plan = qb_backfill_plan,
    .rank = rank_by_estimate,
    .expect = expect_estimate,
};
