#include "forecast/forecast.h"

#include "core/error.h"
#include "core/numeric.h"

#include <float.h>
#include <stdlib.h>

qbid_status_t qbid_forecast_new(qbid_forecast_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_forecast_t *forecast = calloc(1, sizeof *forecast);
    if (!forecast)
        return qb_fail_memory(err);
    *out = forecast;
    return QBID_OK;
}

void qbid_forecast_free(qbid_forecast_t *forecast)
{
    free(forecast);
}

void qbid_forecast_copy(qbid_forecast_t *target, const qbid_forecast_t *source)
{
    if (target && source)
        *target = *source;
}

static double within_limit(double time, double limit)
{
    return limit > 0 ? qb_min(time, limit) : time;
}

void qb_forecast_point(qbid_forecast_t *forecast, double wall_time,
                       double limit)
{
    double time = within_limit(wall_time, limit);
    *forecast = (qbid_forecast_t){
        .wall_time = time,
        .bound = time,
        .limit = limit,
        .mean = time,
        .mean_inverse = 1 / qb_max(time, QB_SLOWDOWN_FLOOR),
    };
}

qbid_status_t qbid_forecast_set_wall_time(qbid_forecast_t *forecast,
                                          double wall_time, double limit,
                                          qbid_error_t *err)
{
    if (!forecast)
        return qb_fail_null(err);
    QB_TRY(qb_check_positive(wall_time, "the forecast's wall time", err));
    QB_TRY(qb_check_not_negative(limit, "the forecast's limit", err));
    qb_forecast_point(forecast, wall_time, limit);
    return QBID_OK;
}

static qbid_status_t check_quantiles(const double *levels, const double *times,
                                     size_t count, qbid_error_t *err)
{
    if (count == 0)
        return qb_fail(err, QBID_ERR_INVALID, "a forecast needs a quantile");
    if (count > QBID_MAX_QUANTILES)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "%zu quantiles are more than the limit of %d", count,
                       QBID_MAX_QUANTILES);
    for (size_t i = 0; i < count; i++) {
        QB_TRY(qb_check_positive(times[i], "a quantile's time", err));
        if (!(levels[i] >= 0 && levels[i] <= 1))
            return qb_fail(err, QBID_ERR_INVALID,
                           "the quantile level %g is outside [0, 1]",
                           levels[i]);
        if (i > 0 && (float)levels[i] <= (float)levels[i - 1])
            return qb_fail(err, QBID_ERR_INVALID,
                           "quantile levels must rise, but %g follows %g",
                           levels[i], levels[i - 1]);
        if (i > 0 && times[i] < times[i - 1])
            return qb_fail(err, QBID_ERR_INVALID,
                           "quantile times must not fall, but %g follows %g",
                           times[i], times[i - 1]);
    }
    return QBID_OK;
}

static void add_knot(qbid_forecast_t *forecast, double level, double time)
{
    forecast->levels[forecast->knots] = (float)level;
    forecast->times[forecast->knots++] =
        (float)qb_max(within_limit(time, forecast->limit), FLT_MIN);
}

/* The mean of 1 / max(t, floor) for t uniform from `low` to `high`. */
static double mean_inverse_between(double low, double high)
{
    if (high <= QB_SLOWDOWN_FLOOR || high == low)
        return 1 / qb_max(high, QB_SLOWDOWN_FLOOR);
    double bend = qb_max(low, QB_SLOWDOWN_FLOOR);
    return ((bend - low) / QB_SLOWDOWN_FLOOR + qb_log(high / bend)) /
           (high - low);
}

void qb_forecast_integrate(qbid_forecast_t *forecast)
{
    for (uint32_t i = 1; i < forecast->knots; i++) {
        double share = (double)forecast->levels[i] - forecast->levels[i - 1];
        double low = forecast->times[i - 1];
        double high = forecast->times[i];
        forecast->mean += share * (low + high) / 2;
        forecast->mean_inverse += share * mean_inverse_between(low, high);
    }
}

qbid_status_t qbid_forecast_set_quantiles(qbid_forecast_t *forecast,
                                          const double *levels,
                                          const double *times, size_t count,
                                          double limit, qbid_error_t *err)
{
    if (!forecast || !levels || !times)
        return qb_fail_null(err);
    QB_TRY(check_quantiles(levels, times, count, err));
    QB_TRY(qb_check_not_negative(limit, "the forecast's limit", err));

    *forecast = (qbid_forecast_t){.limit = limit};
    if ((float)levels[0] > 0)
        add_knot(forecast, 0, times[0]);
    for (size_t i = 0; i < count; i++)
        add_knot(forecast, levels[i], times[i]);
    if ((float)levels[count - 1] < 1)
        add_knot(forecast, 1, qb_max(limit, times[count - 1]));
    qb_forecast_integrate(forecast);
    forecast->wall_time = qbid_forecast_quantile(forecast, 0.5);
    forecast->bound = qbid_forecast_quantile(forecast, QB_BOUND_LEVEL);
    return QBID_OK;
}

double qbid_forecast_wall_time(const qbid_forecast_t *forecast)
{
    return forecast ? forecast->wall_time : 0;
}

double qbid_forecast_estimate(const qbid_forecast_t *forecast)
{
    return qbid_forecast_wall_time(forecast);
}

double qbid_forecast_cpu_time(const qbid_forecast_t *forecast)
{
    return forecast ? forecast->cpu_time : 0;
}

double qbid_forecast_bound(const qbid_forecast_t *forecast)
{
    return forecast ? forecast->bound : 0;
}

double qbid_forecast_limit(const qbid_forecast_t *forecast)
{
    return forecast ? forecast->limit : 0;
}

double qbid_forecast_mean(const qbid_forecast_t *forecast)
{
    return forecast ? forecast->mean : 0;
}

double qbid_forecast_mean_inverse(const qbid_forecast_t *forecast)
{
    return forecast ? forecast->mean_inverse : 0;
}

/* How many of the sorted values are at most `x`. */
static uint32_t count_up_to(const float *sorted, uint32_t count, double x)
{
    uint32_t low = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        low += sorted[low + half] <= x ? half : 0;
        count -= half;
    }
    return low + (sorted[low] <= x);
}

/* The line through the points (from[i], to[i]), flat beyond its ends. */
static double interpolate(const float *from, const float *to, uint32_t count,
                          double x)
{
    uint32_t next = count_up_to(from, count, x);
    if (next == 0)
        return to[0];
    if (next == count)
        return to[count - 1];
    double along = (x - from[next - 1]) / ((double)from[next] - from[next - 1]);
    return to[next - 1] + along * ((double)to[next] - to[next - 1]);
}

/* Rounded as the knots are, so that a knot's own level gives its own time. */
static double usable_level(double level)
{
    return level < 1 ? (float)qb_max(level, 0) : 1;
}

static double time_at(const qbid_forecast_t *forecast, double level)
{
    if (forecast->knots == 0)
        return forecast->wall_time;
    return within_limit(
        interpolate(forecast->levels, forecast->times, forecast->knots, level),
        forecast->limit);
}

double qbid_forecast_quantile(const qbid_forecast_t *forecast, double level)
{
    return forecast ? time_at(forecast, usable_level(level)) : 0;
}

static double usable_elapsed(double elapsed)
{
    return elapsed > 0 ? qb_min(elapsed, QB_MAX_MAGNITUDE) : 0;
}

double qbid_forecast_running_quantile(const qbid_forecast_t *forecast,
                                      double elapsed, double level)
{
    if (!forecast || forecast->wall_time == 0)
        return 0;
    elapsed = usable_elapsed(elapsed);
    if (elapsed >= time_at(forecast, 1))
        return forecast->limit > 0 ? qb_max(forecast->limit, elapsed)
                                   : 2 * elapsed;
    if (forecast->knots == 0)
        return forecast->wall_time;
    double past = interpolate(forecast->times, forecast->levels,
                              forecast->knots, elapsed);
    return qb_max(time_at(forecast, past + (1 - past) * usable_level(level)),
                  elapsed);
}

double qbid_forecast_remaining(const qbid_forecast_t *forecast, double elapsed)
{
    return qb_max(qbid_forecast_running_quantile(forecast, elapsed, 0.5) -
                      usable_elapsed(elapsed),
                  0);
}
