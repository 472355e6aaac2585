#include "bid/ledger.h"

#include "core/numeric.h"
#include "core/ticket.h"

qbid_status_t qb_ledger_find(const qbid_strategy_t *self, qbid_ticket_t ticket,
                             qb_deal_t **deal, qbid_error_t *err)
{
    if (!self)
        return qb_fail(err, QBID_ERR_INVALID, "strategy is NULL");
    *deal = qb_table_find(&self->deals, ticket);
    return *deal ? QBID_OK : qb_fail_ticket(err, self->last_ticket, ticket);
}

qbid_status_t qb_ledger_reserve(qbid_strategy_t *self, qbid_error_t *err)
{
    if (self->last_ticket == UINT64_MAX)
        return qb_fail(err, QBID_ERR_LIMIT, "the last epoch is out of tickets");
    bool is_full = self->deals.count >= self->settings.max_tickets;
    return is_full || qb_table_reserve(&self->deals, 1) ? QBID_OK
                                                        : qb_fail_memory(err);
}

qb_deal_t *qb_ledger_open(qbid_strategy_t *self, const qb_deal_t *deal)
{
    if (self->deals.count >= self->settings.max_tickets) {
        /* The job may well have run, so its money is not free again. */
        qb_deal_t *oldest = qb_table_oldest(&self->deals);
        self->budget -= oldest->held * oldest->tasks_left;
        self->expired++;
        qb_ledger_close(self, oldest);
    }
    qbid_ticket_t ticket = qb_ticket_issue(&self->last_ticket);
    qb_deal_t *kept = qb_table_add(&self->deals, ticket);
    *kept = *deal;
    kept->decision.ticket = ticket;
    return kept;
}

void qb_ledger_close(qbid_strategy_t *self, qb_deal_t *deal)
{
    qb_ledger_hold(self, deal, 0);
    qb_deal_release(deal, &self->jobs);
    qb_table_remove(&self->deals, deal);
    if (!self->deals.count)
        self->committed = 0; /* Rounding errors must not pile up. */
}

double qb_ledger_allowance(const qbid_strategy_t *self, const qb_deal_t *deal)
{
    return deal->held + (self->budget - self->committed) / deal->tasks_left;
}

void qb_ledger_hold(qbid_strategy_t *self, qb_deal_t *deal, double per_task)
{
    self->committed =
        qb_max(self->committed + (per_task - deal->held) * deal->tasks_left, 0);
    deal->held = per_task;
}

void qb_ledger_settle(qbid_strategy_t *self, qb_deal_t *deal, double paid)
{
    self->budget -= paid;
    self->committed = qb_max(self->committed - deal->held, 0);
    if (--deal->tasks_left == 0)
        qb_ledger_close(self, deal);
}

qbid_status_t qb_require_buyer(const qbid_strategy_t *self, const char *action,
                               qbid_error_t *err)
{
    if (qb_sells(self))
        return qb_fail(err, QBID_ERR_INVALID, "a seller cannot %s", action);
    return QBID_OK;
}

qbid_status_t qbid_strategy_cancel(qbid_strategy_t *strategy,
                                   qbid_ticket_t ticket, qbid_error_t *err)
{
    qb_deal_t *deal = NULL;
    QB_TRY(qb_ledger_find(strategy, ticket, &deal, err));
    qb_ledger_close(strategy, deal);
    return QBID_OK;
}
