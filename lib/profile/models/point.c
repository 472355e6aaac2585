#include "profile/models/point.h"

#include "core/numeric.h"

#include <math.h>

/* The bound is the estimate times exp(FIRST_LOG_FACTOR + margin). */
#define FIRST_LOG_FACTOR 4.0
#define MAX_MARGIN 16.0
#define MARGIN_STEP 0.5

/* Below the 5% promised, which leaves room for a user's first jobs. */
#define MISS_RATE 0.025

void qb_profile_point_forecast(const qb_profile_query_t *query, double estimate,
                               double busy, double margin,
                               qbid_forecast_t *forecast)
{
    qb_forecast_point(forecast, qb_max(estimate, 1), query->request);
    forecast->cpu_time = forecast->wall_time * busy;
    forecast->bound =
        query->request > 0
            ? query->request
            : ceil(forecast->wall_time * qb_exp(FIRST_LOG_FACTOR + margin));
}

void qb_profile_margin_learn(double *margin, const qb_profile_result_t *result)
{
    if (result->request > 0 || result->bound == 0)
        return;
    double missed = result->actual > result->bound;
    *margin = qb_clamp(*margin + MARGIN_STEP * (missed - MISS_RATE),
                       -FIRST_LOG_FACTOR, MAX_MARGIN);
}

double qb_profile_get_margin(qb_reader_t *reader)
{
    return qb_clamp(qb_get_f64(reader), -FIRST_LOG_FACTOR, MAX_MARGIN);
}
