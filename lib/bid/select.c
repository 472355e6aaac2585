/* Choosing among offers. */
#include "bid/ledger.h"
#include "bid/terms.h"
#include "core/record.h"
#include "job/offer.h"

/* So that a payment worked out from the bid is not refused over rounding. */
#define SLACK (1 + 1e-12)

typedef struct offers {
    const char *first;
    size_t count, stride;
} offers_t;

typedef struct candidate {
    size_t index;
    uint64_t provider;
    bool is_timed;
    double payment, utility, rating;
} candidate_t;

static qbid_status_t read_offer(offers_t offers, size_t index,
                                qbid_offer_t *offer, qbid_error_t *err)
{
    const void *theirs = offers.first + index * offers.stride;
    return qb_offer_read(offer, theirs, err);
}

/* NAN for an offer without times. */
static double completion_of(const qb_bid_order_t *order,
                            const qbid_offer_t *offer)
{
    if (offer->present & QBID_OFFER_COMPLETION)
        return offer->completion;
    return qb_bid_offer_is_timed(offer)
               ? offer->start + order->decision.duration
               : NAN;
}

/* The time of the bid or, failing that, the earliest start on offer. */
static qbid_status_t find_origin(const qb_bid_order_t *order, offers_t offers,
                                 double *origin, qbid_error_t *err)
{
    *origin = qb_bid_order_time(order);
    if (!isnan(*origin))
        return QBID_OK;
    for (size_t i = 0; i < offers.count; i++) {
        qbid_offer_t offer;
        QB_TRY(read_offer(offers, i, &offer, err));
        *origin = fmin(*origin,
                       completion_of(order, &offer) - order->decision.duration);
    }
    return QBID_OK;
}

static double payment_of(const qb_bid_order_t *order, const qbid_offer_t *offer)
{
    return offer->present & QBID_OFFER_PAYMENT
               ? offer->payment
               : offer->price * qb_bid_order_hours(order);
}

/*
 * A timed offer's payment may compensate other jobs, so only its price is held
 * to the highest bid. A tier's payment is nothing but its price.
 */
static bool is_within_cap(const qb_bid_order_t *order,
                          const qbid_offer_t *offer)
{
    double cap = order->cap * SLACK;
    return offer->price <= cap &&
           (qb_bid_offer_is_timed(offer) ||
            payment_of(order, offer) <= cap * qb_bid_order_hours(order));
}

static qbid_status_t appraise(const qbid_strategy_t *self,
                              const qb_bid_order_t *order,
                              const qbid_offer_t *offer, double origin,
                              candidate_t *candidate, qbid_error_t *err)
{
    double duration = order->decision.duration;
    candidate->provider = offer->provider;
    candidate->is_timed = qb_bid_offer_is_timed(offer);
    qb_bid_execution_t execution = {duration, duration, candidate->payment,
                                    origin + duration};
    if (candidate->is_timed) {
        execution.end = completion_of(order, offer);
        execution.flow_time = execution.end - origin;
    }
    QB_TRY(
        qb_bid_terms_utility(self, order, execution, &candidate->utility, err));
    if (self->kind->rate_offer) {
        candidate->rating =
            self->kind->rate_offer(self, order, offer, candidate->utility);
        if (isnan(candidate->rating))
            return qb_fail(err, QBID_ERR_INVALID,
                           "the strategy's rating of offer %zu is NaN",
                           candidate->index);
    }
    return QBID_OK;
}

static qbid_status_t find_best(const qbid_strategy_t *self,
                               const qb_bid_order_t *order, offers_t offers,
                               candidate_t *best, qbid_error_t *err)
{
    double available = qb_bid_ledger_available(self, order);
    if (qb_bid_order_has_allowance(order))
        available = qb_min(available, order->context.balance);
    double origin = 0;
    size_t affordable = 0;
    size_t too_high = 0;
    QB_TRY(find_origin(order, offers, &origin, err));
    for (size_t i = 0; i < offers.count; i++) {
        qbid_offer_t offer;
        QB_TRY(read_offer(offers, i, &offer, err));
        candidate_t next = {.index = i, .payment = payment_of(order, &offer)};
        bool fits = is_within_cap(order, &offer);
        too_high += !fits;
        if (!fits || next.payment > qb_max(available, 0) * SLACK)
            continue;
        QB_TRY(appraise(self, order, &offer, origin, &next, err));
        if (!affordable++ || next.rating > best->rating ||
            (next.rating == best->rating && next.utility > best->utility))
            *best = next;
    }
    if (!offers.count)
        return qb_fail(err, QBID_ERR_REFUSED, "there is no offer to take");
    if (!affordable)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "no offer to take: of %zu, %zu are above the highest "
                       "bid of %g per hour and %zu are beyond the budget",
                       offers.count, too_high, order->cap,
                       offers.count - too_high);
    return QBID_OK;
}

qbid_status_t qbid_strategy_select_offer(qbid_strategy_t *strategy,
                                         qbid_ticket_t ticket,
                                         const qbid_offer_t *offers,
                                         size_t stride, size_t count,
                                         size_t *chosen, qbid_error_t *err)
{
    if (!chosen || (count && !offers))
        return qb_fail_null(err);
    if (stride < QB_OFFER_SIZE_1_0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "stride is %zu; pass the sizeof an offer", stride);
    qb_bid_order_t *order = NULL;
    candidate_t best = {0};
    QB_TRY(qb_bid_ledger_find(strategy, ticket, &order, err));
    QB_TRY(qb_bid_require_buyer(strategy, "select an offer", err));
    QB_TRY(qb_bid_require_callbacks(strategy, err));
    QB_TRY(find_best(strategy, order,
                     (offers_t){(const char *)offers, count, stride}, &best,
                     err));
    if (strategy->kind->take_offer)
        QB_TRY(strategy->kind->take_offer(strategy, best.provider, err));

    order->has_offer = true;
    order->offer_is_timed = best.is_timed;
    order->provider = best.provider;
    order->offer_utility = best.utility;
    order->offer_payment = best.payment;
    qb_bid_ledger_hold(strategy, order, qb_max(order->held, best.payment));
    *chosen = best.index;
    return QBID_OK;
}
