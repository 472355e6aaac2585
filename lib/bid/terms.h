/* What a job is worth to a buyer, by its own fields or by the policy. */
#ifndef QB_BID_TERMS_H
#define QB_BID_TERMS_H

#include "bid/kind.h"

/* How a job fares, really or as an offer promises. Times are seconds. */
typedef struct qb_bid_execution {
    double flow_time, run_time, payment;
    double end; /* NAN if the clock is unknown. */
} qb_bid_execution_t;

/* Admits, prices and classes `order->host_job`, in the order's context. */
qbid_status_t qb_bid_terms_set(const qbid_strategy_t *self,
                               qb_bid_order_t *order, qbid_error_t *err);

qbid_status_t qb_bid_terms_utility(const qbid_strategy_t *self,
                                   const qb_bid_order_t *order,
                                   qb_bid_execution_t execution,
                                   double *utility, qbid_error_t *err);

#endif
