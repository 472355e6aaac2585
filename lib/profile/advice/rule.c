#include "profile/advice/rule.h"

#include "core/error.h"

#include <math.h>

#define BLOCK_JOBS 64
#define RAISE_FACTOR 2
#define LEAST_MARGIN 1.25
#define FEW_JOBS_MARGIN 2

/* A limit that is more times the recent peak than this tells a user nothing. */
#define WIDEST_FIRST_LIMIT 50

/* The margin doubles for each such share of advice that was too little. */
#define DOUBLING_MISS_RATE 0.005
#define MOST_DOUBLINGS 4
#define PRIOR_JOBS 200
#define YOUNG_JOBS 100

/*
 * The forecast's quantile that advice reaches, and what is added to it: an
 * amount, since a slow start costs a small job as much as a large one, and a
 * share of the request, which costs little.
 */
static const struct {
    double level, amount, share;
    double
        worthwhile; /* Advice above this share of the request is not given. */
} safety[QB_PROFILE_TARGETS] = {{0.99, 300, 0.01, 0.5},
                                {0.98, 0x1p27, 0.03, 0.8}};

void qb_advice_learn(qb_advice_record_t *record,
                     const qb_profile_result_t *result)
{
    if (record->usage.jobs % BLOCK_JOBS == 0) {
        record->peaks[1] = record->peaks[0];
        record->peaks[0] = 0;
    }
    /* Where no limit on memory is enforced, a job may use more than it asked.
     */
    double used = result->target == QB_PROFILE_MEMORY
                      ? qb_max(result->used, result->actual)
                      : result->actual;
    record->peaks[0] =
        qb_max(record->peaks[0], used * qb_profile_unit(result->target));
    bool ran_short = result->ending == QBID_TIMED_OUT || used > result->actual;
    record->shortages = (uint8_t)(record->shortages << 1 | ran_short);
    /* A job that crashed or was cancelled does not show what a whole run needs.
     */
    bool is_whole =
        result->ending == QBID_COMPLETED || result->ending == QBID_ENDED;
    record->evidence += is_whole && record->evidence < UINT32_MAX;
}

void qb_advice_borrow(qb_advice_record_t *record,
                      const qb_advice_record_t *family)
{
    record->evidence = family->evidence;
    for (size_t i = 0; i < QB_COUNT(record->peaks); i++)
        record->peaks[i] = qb_max(record->peaks[i], family->peaks[i]);
}

void qb_advice_count(qbid_usage_t *usage, const qb_profile_result_t *result,
                     double advised)
{
    double unit = qb_profile_unit(result->target);
    double scale =
        result->target == QB_PROFILE_MEMORY ? result->run_time : result->cpus;
    usage->jobs++;
    usage->advised += advised > 0;
    usage->too_little += advised > 0 && result->actual * unit > advised;
    /* Some logs tell of memory only where it ran out, which hides the waste. */
    if (result->request == 0 || (result->target == QB_PROFILE_MEMORY &&
                                 result->ending == QBID_TIMED_OUT))
        return;
    usage->requested += result->request * unit * scale;
    usage->used += result->actual * unit * scale;
    if (advised > 0)
        usage->freed += (result->request * unit - advised) * scale;
}

/* To a figure that a person would type. */
static double round_up(double amount, size_t target)
{
    static const double time_steps[] = {
        300, 900, 1800, 3600, 3 * 3600, 6 * 3600, QB_SECONDS_PER_DAY};
    double step = target == QB_PROFILE_MEMORY ? 0x1p26 : 60;
    while (target == QB_PROFILE_MEMORY && 16 * step <= amount)
        step *= 2;
    for (size_t i = 0;
         target == QB_PROFILE_RUN_TIME && i < QB_COUNT(time_steps); i++)
        step = 6 * time_steps[i] <= amount ? time_steps[i] : step;
    return ceil(amount / step) * step;
}

static double least_safe(const qb_advice_record_t *record,
                         const qbid_usage_t *site, double peak, double level,
                         const qbid_forecast_t *forecast)
{
    double miss_rate =
        (double)site->too_little / ((double)site->advised + PRIOR_JOBS);
    double caution =
        qb_exp(QB_LN2 * qb_min(miss_rate / DOUBLING_MISS_RATE, MOST_DOUBLINGS));
    double margin = LEAST_MARGIN + FEW_JOBS_MARGIN / sqrt(record->evidence);
    /* A network that has seen few jobs spreads its far tail over the whole
     * request. */
    double youth = YOUNG_JOBS / (YOUNG_JOBS + (double)site->jobs);
    double quantile = qbid_forecast_quantile(
        forecast, level - youth * (level - QB_BOUND_LEVEL));
    return qb_max(caution * margin * peak, qb_max(quantile, forecast->bound));
}

qbid_request_advice_t qb_advice_decide(const qb_advice_record_t *record,
                                       const qbid_usage_t *site, size_t target,
                                       uint32_t least_jobs,
                                       const qbid_forecast_t *forecast)
{
    double request = forecast->limit;
    qbid_request_advice_t advice = {
        .evidence = record->evidence,
        .requested = request,
        .peak = qb_max(record->peaks[0], record->peaks[1]),
        .usage = record->usage};
    /* One job that ran to its limit may just have hung. */
    int least_shortages = target == QB_PROFILE_RUN_TIME ? 2 : 1;
    if (__builtin_popcount(record->shortages) >= least_shortages &&
        record->usage.jobs >= least_jobs && request > 0) {
        advice.verdict = QBID_ADVICE_RAISE;
        advice.advised = round_up(
            qb_max(RAISE_FACTOR * request, LEAST_MARGIN * advice.peak), target);
    } else if (record->evidence >= least_jobs) {
        double allowance =
            safety[target].amount + safety[target].share * request;
        double enough = round_up(least_safe(record, site, advice.peak,
                                            safety[target].level, forecast) +
                                     allowance,
                                 target);
        if (request == 0 &&
            enough > WIDEST_FIRST_LIMIT * (advice.peak + allowance))
            return advice;
        bool gains =
            request == 0 || enough <= safety[target].worthwhile * request;
        advice.verdict = gains ? QBID_ADVICE_LOWER : QBID_ADVICE_KEEP;
        advice.advised = gains ? enough : request;
    }
    return advice;
}
