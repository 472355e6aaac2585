#include "profile/neural/bound.h"

#include "core/error.h"
#include "core/numeric.h"

#include <math.h>

#define MISS_RATE (1 - QB_BOUND_LEVEL)
#define WARY_MISS_RATE 0.03F
#define MANY_OPEN_TASKS 256
#define MATURE_STEPS 300
#define LEAST_MATURITY 0.7

#define WANTED_MISS_RATE 0.035
#define CAUTION_STEP 0.02

#define WORK_RISK_SLOPE 300
#define LEAST_WORK_RISK 0.004
#define USUAL_JOBS 4
#define WORK_FADING (1 - 1e-5)

#define SAFE_BURST 3
#define MOST_MEMORY_FACTOR 1.7
#define SIBLING_FACTOR 2

/*
 * It keeps a margin where no job is safe merely by its request, and where one
 * mistake would repeat many times.
 */
float qb_neural_risk(const qb_neural_t *neural,
                     const qb_neural_history_t *history,
                     const qb_profile_query_t *query)
{
    bool wary = query->request == 0 ||
                query->in_flight + query->tasks > MANY_OPEN_TASKS;
    /* A young network underrates the long tails of run times. */
    double least = query->target == QB_PROFILE_RUN_TIME ? LEAST_MATURITY : 1;
    float maturity =
        (float)qb_clamp((double)neural->learner.steps / MATURE_STEPS, least, 1);
    return maturity * (wary ? WARY_MISS_RATE : (float)MISS_RATE) /
           (1 + history->caution);
}

/*
 * The seconds that the runs past the bound may add to a job's mean. A job that
 * is small beside the site's usual one may risk more, and all jobs risk less
 * the more of the site's work has passed its bound.
 */
static double allowed_work(const qb_neural_work_t *work, double mean,
                           double cpus)
{
    if (work->all < 1 || work->jobs < 1)
        return mean;
    double risk = qb_exp(-WORK_RISK_SLOPE * work->missed / work->all);
    return qb_max(risk, LEAST_WORK_RISK) *
           (mean + USUAL_JOBS * work->all / work->jobs / cpus);
}

/* The least time such that the longer runs add `allowed` seconds to the mean.
 */
static double time_past_work(const qbid_forecast_t *forecast, double allowed)
{
    for (size_t i = forecast->knots - 1; i > 0; i--) {
        double low = forecast->times[i - 1], high = forecast->times[i];
        double work = (double)(forecast->levels[i] - forecast->levels[i - 1]) *
                      sqrt(low * high);
        if (work > allowed)
            return high - (high - low) * allowed / work;
        allowed -= work;
    }
    return 0;
}

/*
 * All the jobs of a burst may exceed the usual by one common factor, and then
 * one miss is many. So the bound grows with the number of jobs at stake, until
 * some of them have ended.
 */
static double burst_factor(const qb_neural_history_t *history,
                           const qb_neural_attrs_t *job,
                           const qb_profile_query_t *query)
{
    double jobs =
        qb_min(job->of[QB_ATTR_BURST], (double)query->in_flight) + query->tasks;
    if (jobs <= SAFE_BURST)
        return 1;
    double evidence = 1 + qb_history_burst_ends(history, job);
    double stake = qb_max(jobs / (SAFE_BURST * evidence * evidence), 1);
    return stake * stake;
}

/* How long the oldest running job with the same signature has run; or 0. */
static double sibling_age(const qb_neural_history_t *history,
                          const qb_neural_attrs_t *job, double now)
{
    for (size_t i = 0; i < history->running_count; i++)
        if (history->running[i].signature == job->of[QB_ATTR_SIGNATURE])
            return now - history->running[i].start;
    return 0;
}

double qb_neural_widen(const qb_neural_t *neural,
                       const qb_neural_history_t *history,
                       const qb_neural_attrs_t *job,
                       const qb_profile_query_t *query,
                       const qbid_forecast_t *forecast, double quantile)
{
    double factor = burst_factor(history, job, query);
    if (query->target == QB_PROFILE_MEMORY)
        return quantile * qb_min(factor, MOST_MEMORY_FACTOR);
    double allowed = allowed_work(&neural->work, forecast->mean, query->cpus) /
                     (1 + history->caution);
    return qb_max(qb_max(quantile * factor, time_past_work(forecast, allowed)),
                  SIBLING_FACTOR * sibling_age(history, job, query->now));
}

/* The caution settles where a user's misses are a little below the promise. */
void qb_neural_adjust_bound(qb_neural_t *neural, qb_neural_history_t *history,
                            const qb_profile_result_t *result)
{
    if (result->bound == 0)
        return;
    double missed = result->actual > result->lowest_bound;
    double factor = 1 + CAUTION_STEP * (missed - WANTED_MISS_RATE);
    history->caution = (float)qb_clamp((1 + history->caution) * factor - 1,
                                       QB_LEAST_CAUTION, QB_MOST_CAUTION);

    qb_neural_work_t *sums = &neural->work;
    double work = result->actual * result->cpus;
    sums->jobs = WORK_FADING * sums->jobs + 1;
    sums->all = qb_min(WORK_FADING * sums->all + work, QB_MAX_MAGNITUDE);
    sums->missed = qb_min(WORK_FADING * sums->missed +
                              qb_max(result->actual - result->lowest_bound, 0) *
                                  result->cpus,
                          sums->all);
}
