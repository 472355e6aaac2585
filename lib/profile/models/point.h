/*
 * Forecasts for the models that give one number.
 *
 * Their bound is the request. For a job without one it is a multiple of the
 * estimate, which follows each user's misses. That `margin` starts at 0.
 */
#ifndef QB_PROFILE_POINT_H
#define QB_PROFILE_POINT_H

#include "profile/models/model.h"

/* Keeps the estimate in [1, request]. `busy` is CPU time over wall time. */
void qb_profile_point_forecast(const qb_profile_query_t *query, double estimate,
                               double busy, double margin,
                               qbid_forecast_t *forecast);

void qb_profile_margin_learn(double *margin, const qb_profile_result_t *result);
double qb_profile_get_margin(qb_reader_t *reader);

#endif
