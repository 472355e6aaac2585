#include "bid/ledger.h"

#include "core/numeric.h"

qbid_status_t qb_bid_ledger_find(const qbid_strategy_t *self,
                                 qbid_ticket_t ticket, qb_bid_order_t **order,
                                 qbid_error_t *err)
{
    if (!self)
        return qb_fail(err, QBID_ERR_INVALID, "strategy is NULL");
    *order = qb_table_find(&self->orders, ticket);
    return *order ? QBID_OK : qb_fail_closed_ticket(err, ticket);
}

qbid_status_t qb_bid_ledger_reserve(qbid_strategy_t *self, qbid_error_t *err)
{
    bool is_full = self->orders.count >= self->settings.max_tickets;
    return is_full || qb_table_reserve(&self->orders, 1) ? QBID_OK
                                                         : qb_fail_memory(err);
}

static void close_order(qbid_strategy_t *self, qb_bid_order_t *order)
{
    qb_bid_ledger_hold(self, order, 0);
    qb_bid_order_release(order, &self->jobs);
    qb_table_remove(&self->orders, order);
    if (!self->orders.count)
        self->committed = 0; /* Rounding errors must not pile up. */
}

qb_bid_order_t *qb_bid_ledger_open(qbid_strategy_t *self,
                                   const qb_bid_order_t *order)
{
    if (self->orders.count >= self->settings.max_tickets) {
        /* The job may well have run, so its money is not free again. */
        qb_bid_order_t *oldest = qb_table_oldest(&self->orders);
        self->budget -= oldest->held * oldest->tasks_left;
        self->expired++;
        close_order(self, oldest);
    }
    self->last_ticket = order->decision.ticket;
    qb_bid_order_t *kept = qb_table_add(&self->orders, self->last_ticket);
    *kept = *order;
    return kept;
}

double qb_bid_ledger_available(const qbid_strategy_t *self,
                               const qb_bid_order_t *order)
{
    return order->held + (self->budget - self->committed) / order->tasks_left;
}

void qb_bid_ledger_hold(qbid_strategy_t *self, qb_bid_order_t *order,
                        double per_task)
{
    self->committed = qb_max(
        self->committed + (per_task - order->held) * order->tasks_left, 0);
    order->held = per_task;
}

void qb_bid_ledger_settle(qbid_strategy_t *self, qb_bid_order_t *order,
                          double paid)
{
    self->budget -= paid;
    self->committed = qb_max(self->committed - order->held, 0);
    if (--order->tasks_left == 0)
        close_order(self, order);
}

qbid_status_t qb_bid_require_buyer(const qbid_strategy_t *self,
                                   const char *action, qbid_error_t *err)
{
    if (qb_bid_sells(self))
        return qb_fail(err, QBID_ERR_INVALID, "a seller cannot %s", action);
    return QBID_OK;
}

qbid_status_t qb_bid_require_callbacks(const qbid_strategy_t *self,
                                       qbid_error_t *err)
{
    if (self->lacks_callbacks)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a host's own strategy needs "
                       "qbid_strategy_set_callbacks() after a load or a clone");
    return QBID_OK;
}

qbid_status_t qbid_strategy_cancel(qbid_strategy_t *strategy,
                                   qbid_ticket_t ticket, qbid_error_t *err)
{
    qb_bid_order_t *order = NULL;
    QB_TRY(qb_bid_ledger_find(strategy, ticket, &order, err));
    close_order(strategy, order);
    return QBID_OK;
}
