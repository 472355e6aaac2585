/* A strategy's open orders, and the money that they hold. */
#ifndef QB_BID_LEDGER_H
#define QB_BID_LEDGER_H

#include "bid/kind.h"
#include "core/error.h"

/* Also checks the handle for NULL. */
qbid_status_t qb_bid_ledger_find(const qbid_strategy_t *self,
                                 qbid_ticket_t ticket, qb_bid_order_t **order,
                                 qbid_error_t *err);

/* Makes sure that the next qb_bid_ledger_open() has room. */
qbid_status_t qb_bid_ledger_reserve(qbid_strategy_t *self, qbid_error_t *err);

/* Takes over an order that has its ticket; the oldest may expire. */
qb_bid_order_t *qb_bid_ledger_open(qbid_strategy_t *self,
                                   const qb_bid_order_t *order);

/* The money that each task of an order may hold. */
double qb_bid_ledger_available(const qbid_strategy_t *self,
                               const qb_bid_order_t *order);

void qb_bid_ledger_hold(qbid_strategy_t *self, qb_bid_order_t *order,
                        double per_task);

/* Ends one task, which paid this much. The last one closes the order. */
void qb_bid_ledger_settle(qbid_strategy_t *self, qb_bid_order_t *order,
                          double paid);

/* `action` completes "a seller cannot". */
qbid_status_t qb_bid_require_buyer(const qbid_strategy_t *self,
                                   const char *action, qbid_error_t *err);

qbid_status_t qb_bid_require_callbacks(const qbid_strategy_t *self,
                                       qbid_error_t *err);

#endif
