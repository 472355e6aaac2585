/**
 * @file
 * What is known of how long a job will run: a small, copyable distribution.
 *
 * A profiler fills a forecast, or the host does, from a number or from
 * quantiles. One handle can hold one forecast after another: nothing here but
 * qbid_forecast_new() allocates.
 *
 * A forecast is advice. The user's request stays the only limit that ends a
 * job. A getter gives 0 for NULL and for a forecast that was never filled.
 */
#ifndef QBID_FORECAST_H
#define QBID_FORECAST_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** The most quantiles that qbid_forecast_set_quantiles() takes. */
#define QBID_MAX_QUANTILES 30

/** A distribution of one job's run time. For an array, of one task's. */
typedef struct qbid_forecast qbid_forecast_t;

/**
 * Create an empty forecast.
 *
 * @param out Receives the forecast. Release it with qbid_forecast_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_forecast_new(qbid_forecast_t **out,
                                         qbid_error_t *err);

/** Release a forecast. */
QBID_API void qbid_forecast_free(qbid_forecast_t *forecast);

/** Make @p target the same as @p source. Does nothing if either is NULL. */
QBID_API void qbid_forecast_copy(qbid_forecast_t *target,
                                 const qbid_forecast_t *source);

/**
 * Fill a forecast from one number, which becomes its estimate, its bound and
 * every quantile.
 *
 * @param wall_time Seconds, above 0. More than the limit counts as the limit.
 * @param limit     The job's requested seconds, or 0 if it has no limit.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_forecast_set_wall_time(qbid_forecast_t *forecast,
                                                   double wall_time,
                                                   double limit,
                                                   qbid_error_t *err);

/**
 * Fill a forecast from quantiles, which it keeps to seven digits.
 *
 * Between two quantiles every time is equally likely. Below the lowest level
 * the run time is the first time. Above the highest it rises to the limit or,
 * without one, stays at the last time. The estimate is the median, and the
 * bound is the 0.95 quantile.
 *
 * @param levels Rising probabilities in [0, 1].
 * @param times  Seconds for each level, above 0 and never falling. More than
 *               the limit counts as the limit.
 * @param count  From 1 to QBID_MAX_QUANTILES.
 * @param limit  The job's requested seconds, or 0 if it has no limit.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_forecast_set_quantiles(qbid_forecast_t *forecast,
                                                   const double *levels,
                                                   const double *times,
                                                   size_t count, double limit,
                                                   qbid_error_t *err);

/** The best single estimate of the wall time, in seconds. */
QBID_API double qbid_forecast_wall_time(const qbid_forecast_t *forecast);

/**
 * The same, under a name that also suits a forecast of a wait, or of memory,
 * whose figures are bytes.
 *
 * @since 1.1
 */
QBID_API double qbid_forecast_estimate(const qbid_forecast_t *forecast);

/** The estimate of processor seconds in all; 0 if the host filled it. */
QBID_API double qbid_forecast_cpu_time(const qbid_forecast_t *forecast);

/** Seconds within which at least 95% of such jobs end. At most the limit. */
QBID_API double qbid_forecast_bound(const qbid_forecast_t *forecast);

/** The job's requested seconds, or 0 if it has no limit. */
QBID_API double qbid_forecast_limit(const qbid_forecast_t *forecast);

/**
 * The seconds within which the job ends with a given probability.
 *
 * @param level Clamped to [0, 1]; 0.5 gives the median. NaN counts as 1.
 */
QBID_API double qbid_forecast_quantile(const qbid_forecast_t *forecast,
                                       double level);

/**
 * A quantile of the whole run time of a job that is still running.
 *
 * A job that has outlived the whole distribution is expected to reach its
 * limit or, if it has none, to run as long again.
 *
 * @param elapsed Seconds that it has run. Less than 0, or NaN, counts as 0.
 * @param level   As for qbid_forecast_quantile().
 * @return Seconds from its start, at least @p elapsed.
 */
QBID_API double qbid_forecast_running_quantile(const qbid_forecast_t *forecast,
                                               double elapsed, double level);

/** The median of the seconds left to a job that has run for @p elapsed. */
QBID_API double qbid_forecast_remaining(const qbid_forecast_t *forecast,
                                        double elapsed);

/** The expected run time, in seconds. */
QBID_API double qbid_forecast_mean(const qbid_forecast_t *forecast);

/**
 * The expectation of 1 / max(run time, 10 s): what one more second of waiting
 * adds to the job's bounded slowdown.
 */
QBID_API double qbid_forecast_mean_inverse(const qbid_forecast_t *forecast);

QBID_END_DECLS

#endif
