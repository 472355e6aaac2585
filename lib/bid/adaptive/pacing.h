/*
 * Spreading an allowance over a user's jobs. As in Balseiro and Gur's pacing,
 * a bid is the valuation over what a unit of money is worth, and that worth is
 * learned so that spending matches income. Their small steps would take
 * thousands of jobs to find it, so it is solved for from running means.
 */
#ifndef QB_BID_PACING_H
#define QB_BID_PACING_H

#include "bid/order.h"

/* Apart from the option, all zeros is a user who has not bid yet. */
typedef struct qb_bid_pacing {
    double reserve;          /* The option, in seconds. */
    double time;             /* Of the latest bid that had one. */
    double tasks, seconds;   /* Recent demand and the time that it covers. */
    double valuation, hours; /* Means for a task. */
    double weight;           /* The tasks that those means rest on. */
    double paid, prices;     /* Sums over recent outcomes. */
} qb_bid_pacing_t;

/* Prices an order that has an allowance, and sets its money's value. */
double qb_bid_pacing_price(qb_bid_pacing_t *pacing, qb_bid_order_t *order);

/* `paid` is the mean for a task. */
void qb_bid_pacing_learn(qb_bid_pacing_t *pacing, const qb_bid_order_t *order,
                         double paid);

void qb_bid_pacing_write(const qb_bid_pacing_t *pacing, qb_writer_t *writer);
void qb_bid_pacing_read(qb_bid_pacing_t *pacing, qb_reader_t *reader);

#endif
