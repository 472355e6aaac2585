/*
 * What a bid will cost, going by the form of the market alone. The adaptive
 * strategy starts from this and learns how far it is off, so it bids sensibly
 * in its first rush, whose outcomes only come once the rush is over.
 */
#ifndef QB_HUNCH_H
#define QB_HUNCH_H

#include "bid/deal.h"

/* What the contexts of earlier bids showed. All zeros is nothing yet. */
typedef struct qb_climate {
    double overload;   /* The usual waiting jobs for each machine. */
    double going_rate; /* What recently won a congested auction, or 0. */
    bool is_auction;   /* For machines. Its book may be empty at times. */
} qb_climate_t;

/* Jobs for each machine; 0 if the host did not say. */
double qb_context_load(const qbid_context_t *context);

/* `bids` counts this one. */
void qb_climate_note(qb_climate_t *climate, const qbid_context_t *context,
                     double bids);

/*
 * The logarithm of the cost of bidding a multiple of the valuation, against the
 * quoted cost or else the valuation of the job's duration.
 */
double qb_hunch(const qb_climate_t *climate, const qb_deal_t *deal,
                double factor);

/*
 * Whether a bid below the valuation can pay. It cannot beat a truthful quote,
 * and in an auction for machines it saves little and may never be served.
 */
bool qb_hunch_allows_shading(const qb_climate_t *climate,
                             const qbid_context_t *context);

#endif
