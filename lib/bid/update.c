#include "bid/update.h"

#include "bid/ledger.h"
#include "bid/terms.h"
#include "job/outcome.h"

#include <limits.h>

/* A seller judges its usual profit per hour by about this many asks. */
#define SELLER_MEMORY 64.0

static qbid_status_t learn(qbid_strategy_t *self, const qb_deal_t *deal,
                           const qb_result_t *result, qbid_error_t *err)
{
    if (self->kind->learn)
        QB_TRY(self->kind->learn(self, deal, result, err));
    self->learned++;
    return QBID_OK;
}

/*
 * The utility is the profit above what the same hours usually earn. Maximising
 * its mean maximises profit per hour; a mean of ratios would not.
 */
qbid_status_t qb_learn_sale(qbid_strategy_t *self, const qb_deal_t *deal,
                            double profit, double elapsed, qbid_error_t *err)
{
    const double fading = 1 - 1 / SELLER_MEMORY;
    double hours = elapsed / QB_SECONDS_PER_HOUR;
    double usual =
        self->recent_hours > 0 ? self->recent_profit / self->recent_hours : 0;
    qb_result_t result = {
        .utility = qb_clamp(profit - usual * hours, -QB_MAX_MAGNITUDE,
                            QB_MAX_MAGNITUDE),
        .flow_time = elapsed,
    };
    QB_TRY(learn(self, deal, &result, err));
    self->recent_profit = fading * self->recent_profit + profit;
    self->recent_hours = fading * self->recent_hours + hours;
    return QBID_OK;
}

static bool teaches(const qbid_outcome_t *outcome)
{
    return outcome->ending != QBID_CANCELLED &&
           outcome->ending != QBID_INTERRUPTED;
}

/* The seconds that it ran. Without word of them: as declared, if at all. */
static double run_time_of(const qb_deal_t *deal, const qbid_outcome_t *outcome)
{
    if (outcome->present & QBID_OUTCOME_RUN_TIME)
        return outcome->run_time;
    bool ran = teaches(outcome) && outcome->ending != QBID_EXPIRED;
    return ran ? deal->decision.duration : 0;
}

static double paid_for(const qb_deal_t *deal, const qbid_outcome_t *outcome)
{
    if (outcome->present & QBID_OUTCOME_PAID)
        return outcome->paid;
    double run_time = run_time_of(deal, outcome);
    if (deal->has_offer && run_time > 0)
        return deal->offer_payment;
    return deal->decision.price * run_time / QB_SECONDS_PER_HOUR;
}

static qbid_status_t find_elapsed(const qbid_strategy_t *self,
                                  const qb_deal_t *deal,
                                  const qbid_outcome_t *outcome,
                                  double *elapsed, qbid_error_t *err)
{
    double since = qb_deal_time(deal);
    if ((outcome->present & QBID_OUTCOME_SUBMIT) &&
        (isnan(since) || !qb_sells(self)))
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

static qbid_status_t update_seller(qbid_strategy_t *self, const qb_deal_t *deal,
                                   const qbid_outcome_t *outcome,
                                   qbid_error_t *err)
{
    double elapsed = 0;
    if (!teaches(outcome))
        return QBID_OK;
    QB_TRY(find_elapsed(self, deal, outcome, &elapsed, err));
    if (outcome->ending != QBID_EXPIRED &&
        !(outcome->present & QBID_OUTCOME_RUN_TIME))
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: a seller needs the start or the run time");
    double cost = deal->decision.valuation * run_time_of(deal, outcome) /
                  QB_SECONDS_PER_HOUR;
    return qb_learn_sale(self, deal, paid_for(deal, outcome) - cost, elapsed,
                         err);
}

/* Adds one task's outcome to the deal's sums. */
static qbid_status_t add_lesson(const qbid_strategy_t *self, qb_deal_t *deal,
                                const qbid_outcome_t *outcome,
                                qbid_error_t *err)
{
    qb_course_t course = {.run_time = run_time_of(deal, outcome),
                          .payment = paid_for(deal, outcome),
                          .end = outcome->end};
    QB_TRY(find_elapsed(self, deal, outcome, &course.flow_time, err));
    if (outcome->ending == QBID_EXPIRED) {
        /* Or else a bid too low ever to win would look the cheapest of all. */
        double retry = course.flow_time + deal->decision.duration;
        course.run_time = deal->decision.duration;
        course.flow_time += retry;
        course.end += retry;
        course.payment += deal->cap * qb_deal_hours(deal);
    }
    double utility = 0;
    QB_TRY(qb_terms_utility(self, deal, course, &utility, err));
    deal->lessons++;
    deal->utility += utility;
    deal->flow_time += course.flow_time;
    deal->paid += course.payment;
    return QBID_OK;
}

/* An array was one decision, so it teaches once, by its mean. */
static qbid_status_t learn_purchase(qbid_strategy_t *self,
                                    const qb_deal_t *deal, double end,
                                    qbid_error_t *err)
{
    double duration = deal->decision.duration;
    qb_result_t result = {.utility = deal->utility / deal->lessons,
                          .flow_time = deal->flow_time / deal->lessons,
                          .paid = deal->paid / deal->lessons};
    qb_course_t ideal = {duration, duration, 0,
                         end - result.flow_time + duration};
    double best = 0;
    QB_TRY(qb_terms_utility(self, deal, ideal, &best, err));
    result.cost =
        best - result.utility + deal->decision.valuation * qb_deal_hours(deal);
    return learn(self, deal, &result, err);
}

static qbid_status_t update_buyer(qbid_strategy_t *self, qb_deal_t *deal,
                                  const qbid_outcome_t *outcome,
                                  qbid_error_t *err)
{
    qb_deal_t after = *deal;
    if (teaches(outcome))
        QB_TRY(add_lesson(self, &after, outcome, err));
    if (after.tasks_left == 1 && after.lessons)
        QB_TRY(learn_purchase(self, &after, outcome->end, err));
    *deal = after;
    return QBID_OK;
}

static qbid_status_t check_task(qb_deal_t *deal, uint32_t task,
                                qbid_error_t *err)
{
    if (task >= deal->tasks)
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: task is %u, but the job has %u, from 0", task,
                       deal->tasks);
    if (deal->tasks == 1)
        return QBID_OK;
    QB_TRY(qb_deal_track_tasks(deal, err));
    if (deal->ended[task / CHAR_BIT] >> task % CHAR_BIT & 1)
        return qb_fail(err, QBID_ERR_REFUSED, "task %u already has an outcome",
                       task);
    return QBID_OK;
}

qbid_status_t qbid_strategy_update(qbid_strategy_t *strategy,
                                   qbid_ticket_t ticket,
                                   const qbid_outcome_t *outcome,
                                   qbid_error_t *err)
{
    qb_deal_t *deal = NULL;
    qbid_outcome_t ours;
    QB_TRY(qb_ledger_find(strategy, ticket, &deal, err));
    QB_TRY(qb_outcome_read(&ours, outcome, err));
    if (ours.ending == QBID_UNFINISHED)
        return qb_fail(err, QBID_ERR_INVALID, "outcome: the job has not ended");
    QB_TRY(check_task(deal, ours.task, err));
    QB_TRY(qb_sells(strategy) ? update_seller(strategy, deal, &ours, err)
                              : update_buyer(strategy, deal, &ours, err));
    if (deal->ended)
        deal->ended[ours.task / CHAR_BIT] |= 1U << ours.task % CHAR_BIT;
    qb_ledger_settle(strategy, deal, paid_for(deal, &ours));
    return QBID_OK;
}
