/* A valuation's posterior distribution, given decisions on offers. */
#ifndef QB_VALUATION_POSTERIOR_H
#define QB_VALUATION_POSTERIOR_H

#include <qbid/valuation.h>

/* What one decision says: that the valuation is above a rate, or below it. */
typedef struct qb_valuation_bound {
    double rate;
    bool is_above;
} qb_valuation_bound_t;

/* A normal prior on the logarithm of the valuation. */
typedef struct qb_valuation_prior {
    double mean, deviation;
} qb_valuation_prior_t;

/* Sets the estimate's valuation and interval. */
void qb_valuation_posterior(const qb_valuation_bound_t *bounds, size_t count,
                            qb_valuation_prior_t prior,
                            qbid_estimate_t *estimate);

#endif
