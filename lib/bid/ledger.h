/* A strategy's open deals, and the money that they hold. */
#ifndef QB_LEDGER_H
#define QB_LEDGER_H

#include "bid/kind.h"
#include "core/error.h"

/* Also checks the handle for NULL. */
qbid_status_t qb_ledger_find(const qbid_strategy_t *self, qbid_ticket_t ticket,
                             qb_deal_t **deal, qbid_error_t *err);

/* Makes sure that the next qb_ledger_open() has room. */
qbid_status_t qb_ledger_reserve(qbid_strategy_t *self, qbid_error_t *err);

/* Takes over the deal and issues its ticket; the oldest may expire. */
qb_deal_t *qb_ledger_open(qbid_strategy_t *self, const qb_deal_t *deal);

void qb_ledger_close(qbid_strategy_t *self, qb_deal_t *deal);

/* The money that each task of a deal may hold. */
double qb_ledger_allowance(const qbid_strategy_t *self, const qb_deal_t *deal);

void qb_ledger_hold(qbid_strategy_t *self, qb_deal_t *deal, double per_task);

/* Ends one task, which paid this much. The last one closes the deal. */
void qb_ledger_settle(qbid_strategy_t *self, qb_deal_t *deal, double paid);

/* `action` completes "a seller cannot". */
qbid_status_t qb_require_buyer(const qbid_strategy_t *self, const char *action,
                               qbid_error_t *err);

#endif
