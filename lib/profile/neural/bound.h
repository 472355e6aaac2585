/*
 * The bound of a forecast. It is a quantile that few jobs pass, raised so that
 * little work passes it too, and further for a burst.
 */
#ifndef QB_NEURAL_BOUND_H
#define QB_NEURAL_BOUND_H

#include "profile/neural/shared.h"

/* A long record of few misses earns a slightly tighter bound. */
#define QB_LEAST_CAUTION (-0.1F)
#define QB_MOST_CAUTION 1000.0F

/* The chance with which the job may pass its bound. */
float qb_neural_risk(const qb_neural_t *neural,
                     const qb_neural_history_t *history,
                     const qb_profile_query_t *query);

/* Raises the quantile at that risk. The forecast has its knots and its mean. */
double qb_neural_widen(const qb_neural_t *neural,
                       const qb_neural_history_t *history,
                       const qb_neural_attrs_t *job,
                       const qb_profile_query_t *query,
                       const qbid_forecast_t *forecast, double quantile);

void qb_neural_adjust_bound(qb_neural_t *neural, qb_neural_history_t *history,
                            const qb_profile_result_t *result);

#endif
