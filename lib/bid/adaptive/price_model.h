/* What the adaptive strategy knows of prices, for one class of jobs. */
#ifndef QB_BID_PRICE_MODEL_H
#define QB_BID_PRICE_MODEL_H

#include "bid/adaptive/bandit.h"
#include "bid/adaptive/cost_prior.h"
#include "bid/kind.h"

/* A running mean and variance. */
typedef struct qb_bid_moments {
    double mean, variance;
} qb_bid_moments_t;

typedef struct qb_bid_model {
    qb_bid_bandit_t bandits[2]; /* For a calm and for a congested market. */
    qb_bid_moments_t features[QB_BID_FEATURES - 1];
    qb_bid_market_stats_t market;
    double utility_scale; /* The size of a seller's usual utility. */
    uint32_t bids, outcomes;
} qb_bid_model_t;

/* How much it explores. */
typedef struct qb_bid_exploration {
    double rate;
    uint32_t caution; /* Outcomes needed for each step below the valuation. */
} qb_bid_exploration_t;

void qb_bid_model_init(qb_bid_model_t *model, bool sells);

/* Chooses a price for the order, and says whether it explores. */
double qb_bid_model_price(qb_bid_model_t *model, qbid_strategy_t *self,
                          qb_bid_order_t *order,
                          qb_bid_exploration_t exploration);

void qb_bid_model_learn(qb_bid_model_t *model, const qbid_strategy_t *self,
                        const qb_bid_order_t *order,
                        const qb_bid_result_t *result);

void qb_bid_model_write(const qb_bid_model_t *model, qb_writer_t *writer);
void qb_bid_model_read(qb_bid_model_t *model, qb_reader_t *reader);

#endif
