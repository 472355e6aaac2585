/* A forecast's fields, for the modules that fill one or keep it by value. */
#ifndef QB_FORECAST_H
#define QB_FORECAST_H

#include <qbid/forecast.h>

/* The host's quantiles, and one more at each end. */
#define QB_FORECAST_KNOTS (QBID_MAX_QUANTILES + 2)

/* Bounded slowdown counts a shorter job as this many seconds. */
#define QB_SLOWDOWN_FLOOR 10.0

#define QB_BOUND_LEVEL 0.95

/* Plain data: assignment copies it, and all zeros is an empty forecast. */
struct qbid_forecast {
    double wall_time, cpu_time, bound;
    double limit; /* 0 if there is none. */
    double mean, mean_inverse;
    /*
     * The quantile function, straight between its knots. Levels rise from 0
     * to 1, and times never fall. With no knots, every quantile is wall_time.
     */
    uint32_t knots;
    float levels[QB_FORECAST_KNOTS];
    float times[QB_FORECAST_KNOTS];
};

/*
 * A forecast with no spread, whose bound is its estimate and whose CPU time is
 * 0; the caller may then set those two. `wall_time` is cut to a limit above 0.
 */
void qb_forecast_point(qbid_forecast_t *forecast, double wall_time,
                       double limit);

/* Works out the two means, which are 0 before, from the knots. */
void qb_forecast_integrate(qbid_forecast_t *forecast);

#endif
