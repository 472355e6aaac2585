/* Learning from what came of an order. */
#include "bid/ledger.h"
#include "bid/terms.h"
#include "job/outcome.h"

#include <limits.h>

/* A seller judges its usual profit per hour by about this many asks. */
#define SELLER_MEMORY 64.0
/* The seconds by which the clocks of a bid and of its outcome may differ. */
#define MAX_CLOCK_SKEW 3600

static qbid_status_t learn(qbid_strategy_t *self, const qb_bid_order_t *order,
                           const qb_bid_result_t *result, qbid_error_t *err)
{
    if (self->kind->learn)
        QB_TRY(self->kind->learn(self, order, result, err));
    self->learned++;
    return QBID_OK;
}

/*
 * The utility is the profit above what the same hours usually earn. Maximising
 * its mean maximises profit per hour; a mean of ratios would not.
 */
static qbid_status_t learn_sale(qbid_strategy_t *self,
                                const qb_bid_order_t *order, double profit,
                                double elapsed, double *utility,
                                qbid_error_t *err)
{
    const double fading = 1 - 1 / SELLER_MEMORY;
    double hours = elapsed / QB_SECONDS_PER_HOUR;
    double usual =
        self->recent_hours > 0 ? self->recent_profit / self->recent_hours : 0;
    qb_bid_result_t result = {
        .utility = qb_clamp(profit - usual * hours, -QB_MAX_MAGNITUDE,
                            QB_MAX_MAGNITUDE),
        .flow_time = elapsed,
    };
    QB_TRY(learn(self, order, &result, err));
    self->recent_profit = fading * self->recent_profit + profit;
    self->recent_hours = fading * self->recent_hours + hours;
    *utility = result.utility;
    return QBID_OK;
}

qbid_status_t qb_bid_learn_no_sale(qbid_strategy_t *self,
                                   const qb_bid_order_t *order, double elapsed,
                                   qbid_error_t *err)
{
    double utility = 0;
    return learn_sale(self, order, 0, elapsed, &utility, err);
}

static bool is_informative(const qbid_outcome_t *outcome)
{
    return outcome->ending != QBID_CANCELLED &&
           outcome->ending != QBID_INTERRUPTED;
}

/* The seconds that it ran. Without word of them: as declared, if at all. */
static double run_time_of(const qb_bid_order_t *order,
                          const qbid_outcome_t *outcome)
{
    if (outcome->present & QBID_OUTCOME_RUN_TIME)
        return outcome->run_time;
    bool ran = is_informative(outcome) && outcome->ending != QBID_EXPIRED;
    return ran ? order->decision.duration : 0;
}

static double paid_for(const qb_bid_order_t *order,
                       const qbid_outcome_t *outcome)
{
    if (outcome->present & QBID_OUTCOME_PAID)
        return outcome->paid;
    double run_time = run_time_of(order, outcome);
    if (order->has_offer && run_time > 0)
        return order->offer_payment;
    return order->decision.price * run_time / QB_SECONDS_PER_HOUR;
}

static qbid_status_t find_elapsed(const qbid_strategy_t *self,
                                  const qb_bid_order_t *order,
                                  const qbid_outcome_t *outcome,
                                  double *elapsed, qbid_error_t *err)
{
    double since = qb_bid_order_time(order);
    if ((outcome->present & QBID_OUTCOME_SUBMIT) &&
        (isnan(since) || !qb_bid_sells(self)))
        since = outcome->submit;
    if (!(outcome->present & QBID_OUTCOME_END))
        return qb_fail(err, QBID_ERR_INVALID, "outcome: the end is missing");
    if (isnan(since))
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: the submit time is missing, and the bid's "
                       "context had no time");
    if (outcome->end < since)
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: it ends at %.15g, before its bid at %.15g",
                       outcome->end, since);
    *elapsed = outcome->end - since;
    return QBID_OK;
}

static qbid_status_t update_seller(qbid_strategy_t *self,
                                   const qb_bid_order_t *order,
                                   const qbid_outcome_t *outcome,
                                   double *utility, qbid_error_t *err)
{
    double elapsed = 0;
    if (!is_informative(outcome))
        return QBID_OK;
    QB_TRY(find_elapsed(self, order, outcome, &elapsed, err));
    if (outcome->ending != QBID_EXPIRED &&
        !(outcome->present & QBID_OUTCOME_RUN_TIME))
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: a seller needs the start or the run time");
    double cost = order->decision.valuation * run_time_of(order, outcome) /
                  QB_SECONDS_PER_HOUR;
    return learn_sale(self, order, outcome->paid - cost, elapsed, utility, err);
}

/* Adds one task's outcome to the order's sums. */
static qbid_status_t add_sample(const qbid_strategy_t *self,
                                qb_bid_order_t *order,
                                const qbid_outcome_t *outcome, double *utility,
                                qbid_error_t *err)
{
    qb_bid_execution_t execution = {.run_time = run_time_of(order, outcome),
                                    .payment = outcome->paid,
                                    .end = outcome->end};
    QB_TRY(find_elapsed(self, order, outcome, &execution.flow_time, err));
    if (outcome->ending == QBID_EXPIRED) {
        /* Or else a bid too low ever to win would look the cheapest of all. */
        double retry = execution.flow_time + order->decision.duration;
        execution.run_time = order->decision.duration;
        execution.flow_time += retry;
        execution.end += retry;
        double price = qb_bid_order_has_allowance(order) ? order->decision.price
                                                         : order->cap;
        execution.payment += price * qb_bid_order_hours(order);
    }
    QB_TRY(qb_bid_terms_utility(self, order, execution, utility, err));
    order->samples++;
    order->utility += *utility;
    order->flow_time += execution.flow_time;
    order->paid += execution.payment;
    return QBID_OK;
}

/* An array was one decision, so it is learned from once, by its mean. */
static qbid_status_t learn_purchase(qbid_strategy_t *self,
                                    const qb_bid_order_t *order, double end,
                                    qbid_error_t *err)
{
    double duration = order->decision.duration;
    qb_bid_result_t result = {.utility = order->utility / order->samples,
                              .flow_time = order->flow_time / order->samples,
                              .paid = order->paid / order->samples};
    qb_bid_execution_t ideal = {duration, duration, 0,
                                end - result.flow_time + duration};
    double best = 0;
    QB_TRY(qb_bid_terms_utility(self, order, ideal, &best, err));
    result.cost = best - result.utility +
                  order->decision.valuation * qb_bid_order_hours(order);
    return learn(self, order, &result, err);
}

static qbid_status_t update_buyer(qbid_strategy_t *self, qb_bid_order_t *order,
                                  const qbid_outcome_t *outcome,
                                  double *utility, qbid_error_t *err)
{
    qb_bid_order_t after = *order;
    if (is_informative(outcome))
        QB_TRY(add_sample(self, &after, outcome, utility, err));
    if (after.tasks_left == 1 && after.samples)
        QB_TRY(learn_purchase(self, &after, outcome->end, err));
    *order = after;
    return QBID_OK;
}

static qbid_status_t check_task(qb_bid_order_t *order, uint32_t task,
                                qbid_error_t *err)
{
    if (task >= order->tasks)
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: task is %u, but the job has %u, from 0", task,
                       order->tasks);
    if (order->tasks == 1)
        return QBID_OK;
    QB_TRY(qb_bid_order_track_tasks(order, err));
    if (order->ended[task / CHAR_BIT] >> task % CHAR_BIT & 1)
        return qb_fail(err, QBID_ERR_REFUSED, "task %u already has an outcome",
                       task);
    return QBID_OK;
}

qbid_status_t qbid_strategy_update(qbid_strategy_t *strategy,
                                   qbid_ticket_t ticket,
                                   const qbid_outcome_t *outcome,
                                   qbid_error_t *err)
{
    qb_bid_order_t *order = NULL;
    qbid_outcome_t ours;
    QB_TRY(qb_bid_ledger_find(strategy, ticket, &order, err));
    QB_TRY(qb_outcome_read(&ours, outcome, err));
    if (ours.ending == QBID_UNFINISHED)
        return qb_fail(err, QBID_ERR_INVALID, "outcome: the job has not ended");
    if ((ours.present & QBID_OUTCOME_START) &&
        ours.start < qb_bid_order_time(order) - MAX_CLOCK_SKEW)
        return qb_fail(
            err, QBID_ERR_REFUSED,
            "outcome: it starts at %.15g, long before its bid at %.15g",
            ours.start, order->context.now);
    QB_TRY(qb_bid_require_callbacks(strategy, err));
    QB_TRY(check_task(order, ours.task, err));
    ours.paid = paid_for(order, &ours);
    ours.present |= QBID_OUTCOME_PAID;
    double utility = 0;
    QB_TRY(qb_bid_sells(strategy)
               ? update_seller(strategy, order, &ours, &utility, err)
               : update_buyer(strategy, order, &ours, &utility, err));
    if (strategy->kind->see_outcome && is_informative(&ours))
        strategy->kind->see_outcome(strategy, order, &ours, utility);
    if (order->ended)
        order->ended[ours.task / CHAR_BIT] |= 1U << ours.task % CHAR_BIT;
    qb_bid_ledger_settle(strategy, order, ours.paid);
    return QBID_OK;
}
