/* A valuation's posterior distribution, given decisions on offers. */
#ifndef QB_POSTERIOR_H
#define QB_POSTERIOR_H

#include <qbid/valuation.h>

/* What one decision says: that the valuation is above a rate, or below it. */
typedef struct qb_verdict {
    double rate;
    bool is_above;
} qb_verdict_t;

/* A normal prior on the logarithm of the valuation. */
typedef struct qb_prior {
    double mean, deviation;
} qb_prior_t;

/* Sets the estimate's valuation and interval. */
void qb_posterior(const qb_verdict_t *verdicts, size_t count, qb_prior_t prior,
                  qbid_estimate_t *estimate);

#endif
