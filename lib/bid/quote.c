/* Bidding, asking and following the market. */
#include "bid/classes.h"
#include "bid/ledger.h"
#include "bid/terms.h"
#include "bid/traders/trader.h"
#include "core/record.h"
#include "job/fingerprint.h"
#include "job/offer.h"

/* One job's headroom takes no more than this share of the free budget. */
#define HEADROOM_SHARE 0.25

/* The highest price that the order's cap, the market and the budget allow. */
static double highest_price(const qbid_strategy_t *self,
                            const qb_bid_order_t *order)
{
    double highest = order->cap;
    if (self->settings.max_price > 0)
        highest = qb_min(highest, self->settings.max_price);
    if (isfinite(self->budget))
        highest = qb_min(highest, qb_bid_ledger_available(self, order) *
                                      QB_SECONDS_PER_HOUR / order->longest);
    return highest;
}

static qbid_status_t set_range(const qbid_strategy_t *self,
                               qb_bid_order_t *order, qbid_error_t *err)
{
    qbid_decision_t *decision = &order->decision;
    decision->highest = highest_price(self, order);
    if (self->budget <= self->committed)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "the budget is spent: %g is left, and open bids hold %g",
                       self->budget, self->committed);
    if (decision->lowest > decision->highest)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "no price is possible: it must be at least %g and at "
                       "most %g",
                       decision->lowest, decision->highest);
    return QBID_OK;
}

/*
 * The price for as long as the job may run. A plentiful budget adds headroom,
 * for markets where a job pays to pass others, or for longer than it declared.
 */
static double money_to_hold(const qbid_strategy_t *self,
                            const qb_bid_order_t *order)
{
    double price = order->decision.price;
    double needed = price * order->longest / QB_SECONDS_PER_HOUR;
    if (!isfinite(self->budget))
        return needed;
    return qb_max(
        needed,
        qb_min(self->settings.headroom * price * qb_bid_order_hours(order),
               HEADROOM_SHARE * qb_bid_ledger_available(self, order)));
}

/* The strategy's price, which is negative if it abstains. */
static qbid_status_t ask_for_price(qbid_strategy_t *self, qb_bid_order_t *order,
                                   const qbid_context_t *context, double *price,
                                   qbid_error_t *err)
{
    double valuation = order->decision.valuation;
    double limit_before = self->limit;
    self->limit =
        qb_bid_sells(self) ? valuation : qb_min(valuation, order->cap);
    *price = self->kind->price(self, order, context);
    if (!isnan(*price))
        return QBID_OK;
    self->limit = limit_before;
    return qb_fail(
        err, QBID_ERR_INVALID,
        "the strategy's price is NaN; to abstain, give a negative number");
}

/* Keeps the price within the terms, and holds the money. False to abstain. */
static bool set_price(qbid_strategy_t *self, qb_bid_order_t *order,
                      double price)
{
    qbid_decision_t *decision = &order->decision;
    bool takes_part = price >= 0;
    if (!takes_part)
        price = qb_bid_sells(self) ? decision->highest : decision->lowest;
    price = qb_clamp(price, decision->lowest, decision->highest);
    if (price == decision->price && price > 0)
        return takes_part;
    decision->price = qb_clamp(qb_bid_round_price(self, price, self->sign),
                               decision->lowest, decision->highest);
    if (!qb_bid_sells(self) && decision->ticket && !order->has_offer)
        qb_bid_ledger_hold(self, order, money_to_hold(self, order));
    return takes_part;
}

static void give_bid(const qbid_strategy_t *self, const qb_bid_order_t *order,
                     qbid_bid_t *bid)
{
    qbid_bid_t ours = {
        .present = (order->decision.duration > 0 ? QBID_BID_DURATION : 0) |
                   (order->validity > 0 ? QBID_BID_VALIDITY : 0),
        .price = order->decision.price,
        .duration = order->decision.duration,
        .validity = order->validity,
    };
    if (isfinite(self->budget)) {
        ours.present |= QBID_BID_MAX_PAYMENT;
        ours.max_payment =
            order->decision.ticket ? order->held : money_to_hold(self, order);
    }
    qb_record_write(bid, &ours, sizeof ours);
}

static qbid_status_t classify(qbid_strategy_t *self, qb_bid_order_t *order,
                              qbid_error_t *err)
{
    bool is_own = self->kind->classify && !order->group;
    return is_own ? self->kind->classify(self, order, err) : QBID_OK;
}

/* Every step that may fail before the strategy is asked for its price. */
static qbid_status_t prepare(qbid_strategy_t *self, qb_bid_order_t *order,
                             bool needs_ticket, qbid_error_t *err)
{
    QB_TRY(qb_bid_require_callbacks(self, err));
    QB_TRY(set_range(self, order, err));
    if (needs_ticket) {
        QB_TRY(qb_bid_ledger_reserve(self, err));
        if (order->host_job &&
            qbid_policy_rules(self->policy, QBID_POLICY_SCORE))
            QB_TRY(qb_bid_order_keep_job(order, order->host_job, &self->jobs,
                                         err));
    }
    QB_TRY(classify(self, order, err));
    return self->kind->prepare ? self->kind->prepare(self, order, err)
                               : QBID_OK;
}

/* Gives a new order its ticket, if it needs one, and asks for its price. */
static qbid_status_t price_new_order(qbid_strategy_t *self,
                                     qb_bid_order_t *order, bool needs_ticket,
                                     double *price, qbid_error_t *err)
{
    QB_TRY(prepare(self, order, needs_ticket, err));
    double now = order->context.now;
    uint64_t fingerprint =
        order->host_job
            ? qb_job_fingerprint(order->host_job, now)
            : qb_hash_number(qb_hash_number(0, now), order->decision.valuation);
    qb_tickets_t tickets = self->tickets;
    qbid_random_t random = self->random;
    qbid_ticket_t ticket =
        qb_tickets_issue(&tickets, fingerprint, &self->orders);
    order->decision.ticket = needs_ticket ? ticket : 0;
    /* So agents that nobody has seeded differ as soon as their jobs do. */
    if (!self->settings.seed)
        qbid_random_seed(&self->random, tickets.history, 0);
    qbid_status_t status =
        ask_for_price(self, order, &order->context, price, err);
    if (status == QBID_OK)
        self->tickets = tickets;
    else
        self->random = random;
    return status;
}

static qbid_status_t open_order(qbid_strategy_t *self, qb_bid_order_t *order,
                                qbid_bid_t *bid, qbid_ticket_t *ticket,
                                qbid_error_t *err)
{
    double price = 0;
    order->decision.size = sizeof order->decision;
    order->money_value = 1;
    qbid_status_t status =
        price_new_order(self, order, ticket != NULL, &price, err);
    if (status != QBID_OK) {
        qb_bid_order_release(order, &self->jobs);
        return status;
    }
    order->host_job = NULL;
    if (ticket) {
        order = qb_bid_ledger_open(self, order);
        *ticket = order->decision.ticket;
    }
    bool takes_part = set_price(self, order, price);
    self->money_value = order->money_value;
    self->bids++;
    give_bid(self, order, bid);
    return takes_part ? QBID_OK : QBID_DONE;
}

qbid_status_t qbid_strategy_job_class(qbid_strategy_t *strategy,
                                      const qbid_job_t *job,
                                      const qbid_context_t *context,
                                      uint64_t *job_class, qbid_error_t *err)
{
    if (!strategy || !job || !job_class)
        return qb_fail_null(err);
    qb_bid_order_t order = {.host_job = job};
    QB_TRY(qb_bid_require_buyer(strategy, "class a job", err));
    QB_TRY(qb_context_read(&order.context, context, err));
    QB_TRY(qb_bid_terms_set(strategy, &order, err));
    QB_TRY(classify(strategy, &order, err));
    *job_class = order.decision.job_class;
    return QBID_OK;
}

qbid_status_t qbid_strategy_bid(qbid_strategy_t *strategy,
                                const qbid_job_t *job,
                                const qbid_context_t *context, qbid_bid_t *bid,
                                qbid_ticket_t *ticket, qbid_error_t *err)
{
    if (!strategy || !job)
        return qb_fail_null(err);
    qb_bid_order_t order = {.host_job = job};
    QB_TRY(qb_bid_require_buyer(strategy, "bid; it asks", err));
    QB_TRY(qb_record_check(bid, QB_BID_SIZE_1_0, "bid", err));
    QB_TRY(qb_context_read(&order.context, context, err));
    QB_TRY(qb_bid_terms_set(strategy, &order, err));
    return open_order(strategy, &order, bid, ticket, err);
}

qbid_status_t qbid_strategy_ask(qbid_strategy_t *strategy, double cost,
                                const qbid_context_t *context, qbid_bid_t *ask,
                                qbid_ticket_t *ticket, qbid_error_t *err)
{
    if (!strategy)
        return qb_fail_null(err);
    if (!qb_bid_sells(strategy))
        return qb_fail(err, QBID_ERR_INVALID,
                       "a buyer cannot ask; set the option side=seller");
    qb_bid_order_t order = {
        .cap = QB_MAX_MAGNITUDE, .tasks = 1, .tasks_left = 1};
    QB_TRY(qb_check_positive(cost, "cost", err));
    QB_TRY(qb_record_check(ask, QB_BID_SIZE_1_0, "ask", err));
    QB_TRY(qb_context_read(&order.context, context, err));
    order.decision.valuation = cost;
    order.decision.lowest = qb_max(cost, strategy->settings.min_price);
    order.decision.job_class = qb_bid_logarithmic_class(&order);
    return open_order(strategy, &order, ask, ticket, err);
}

static bool has_lost_patience(const qbid_strategy_t *self,
                              const qb_bid_order_t *order,
                              const qbid_context_t *context)
{
    return qb_bid_sells(self) && (context->present & QBID_CONTEXT_NOW) &&
           context->now - qb_bid_order_time(order) > self->settings.patience;
}

qbid_status_t qbid_strategy_revise(qbid_strategy_t *strategy,
                                   qbid_ticket_t ticket,
                                   const qbid_context_t *context,
                                   qbid_bid_t *bid, qbid_error_t *err)
{
    qb_bid_order_t *order = NULL;
    qbid_context_t market;
    QB_TRY(qb_bid_ledger_find(strategy, ticket, &order, err));
    QB_TRY(qb_record_check(bid, QB_BID_SIZE_1_0, "bid", err));
    QB_TRY(qb_context_read(&market, context, err));
    QB_TRY(qb_bid_require_callbacks(strategy, err));

    double highest_before = order->decision.highest;
    if (!strategy->kind->keeps_price) {
        order->decision.highest =
            qb_max(highest_price(strategy, order), order->decision.lowest);
    } else if (has_lost_patience(strategy, order, &market)) {
        QB_TRY(qb_bid_learn_no_sale(
            strategy, order, market.now - qb_bid_order_time(order), err));
        order->context = market;
    } else {
        give_bid(strategy, order, bid);
        return QBID_OK;
    }
    double price = 0;
    qbid_status_t status = ask_for_price(strategy, order, &market, &price, err);
    if (status != QBID_OK) {
        order->decision.highest = highest_before;
        return status;
    }
    bool takes_part = set_price(strategy, order, price);
    give_bid(strategy, order, bid);
    return takes_part ? QBID_OK : QBID_DONE;
}

qbid_status_t qbid_strategy_broadcast(qbid_strategy_t *const *strategies,
                                      const bool *active, size_t count,
                                      const qbid_event_t *event,
                                      qbid_error_t *err)
{
    qbid_event_t ours;
    QB_TRY(qb_event_read(&ours, event, err));
    if (count && (!strategies || !active))
        return qb_fail_null(err);
    for (size_t i = 0; i < count; i++) {
        if (!strategies[i])
            return qb_fail(err, QBID_ERR_INVALID, "strategy %zu is NULL", i);
        if (strategies[i]->lacks_callbacks)
            return qb_bid_require_callbacks(strategies[i], err);
    }
    bool is_trade = qb_bid_is_trade(&ours);
    for (size_t i = 0; i < count; i++) {
        qbid_strategy_t *one = strategies[i];
        if ((is_trade || active[i] || !one->kind->idles) && one->listens)
            one->kind->observe(one, &ours, active[i]);
    }
    return QBID_OK;
}

qbid_status_t qbid_strategy_observe(qbid_strategy_t *strategy,
                                    const qbid_event_t *event, bool active,
                                    qbid_error_t *err)
{
    if (!strategy)
        return qb_fail_null(err);
    return qbid_strategy_broadcast(&strategy, &active, 1, event, err);
}
