/*
 * What a bid will cost, going by the form of the market alone. The adaptive
 * strategy starts from this and learns how far it is off, so it bids sensibly
 * in its first congestion, whose outcomes only come once it is over.
 */
#ifndef QB_BID_COST_PRIOR_H
#define QB_BID_COST_PRIOR_H

#include "bid/order.h"

/* What the contexts of earlier bids showed. All zeros is nothing yet. */
typedef struct qb_bid_market_stats {
    double overload;   /* The usual waiting jobs for each machine. */
    double going_rate; /* What recently won a congested auction, or 0. */
    bool is_auction;   /* For machines. Its book may be empty at times. */
} qb_bid_market_stats_t;

/* Jobs for each machine; 0 if the host did not say. */
double qb_bid_context_load(const qbid_context_t *context);

/* `bids` counts this one. */
void qb_bid_market_stats_add(qb_bid_market_stats_t *market,
                             const qbid_context_t *context, double bids);

/*
 * The logarithm of the cost of bidding a multiple of the valuation, against the
 * quoted cost or else the valuation of the job's duration.
 */
double qb_bid_cost_prior(const qb_bid_market_stats_t *market,
                         const qb_bid_order_t *order, double factor);

/*
 * Whether a bid below the valuation can pay. It cannot beat a truthful quote,
 * and in an auction for machines it saves little and may never be served.
 */
bool qb_bid_allows_shading(const qb_bid_market_stats_t *market,
                           const qbid_context_t *context);

#endif
