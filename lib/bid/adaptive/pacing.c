#include "bid/adaptive/pacing.h"

#include "bid/keyed.h"
#include "core/error.h"

#define DEFAULT_HORIZON                                  \
    (7 * QB_SECONDS_PER_DAY) /* Without a savings limit. \
                              */
#define FIRST_TASKS 4        /* Expected to follow a user's first job. */
#define TASK_MEMORY 256      /* For the mean valuation and duration. */
#define PAYMENT_MEMORY 64.0
#define PRIOR_PAYMENTS 2 /* Imagined jobs that paid their bids in full. */

/* The time in which income fills the savings: what a plan should look ahead. */
static double horizon_of(const qbid_context_t *context)
{
    if (context->income == 0)
        return INFINITY;
    if (context->max_balance == 0)
        return DEFAULT_HORIZON;
    return qb_max(context->max_balance / context->income * QB_SECONDS_PER_HOUR,
                  1);
}

static void add_demand(qb_bid_pacing_t *pacing, const qb_bid_order_t *order)
{
    double now = qb_bid_order_time(order);
    double horizon = horizon_of(&order->context);
    if (pacing->weight == 0)
        pacing->tasks = FIRST_TASKS;
    else if (now > pacing->time && horizon < QB_MAX_MAGNITUDE) {
        double fading = qb_exp((pacing->time - now) / horizon);
        pacing->tasks *= fading;
        pacing->seconds = horizon - (horizon - pacing->seconds) * fading;
    }
    if (!isnan(now))
        pacing->time = now;
    pacing->tasks += order->tasks;

    pacing->weight = qb_min(pacing->weight, TASK_MEMORY) + order->tasks;
    double share = order->tasks / pacing->weight;
    pacing->valuation +=
        share * (order->decision.valuation - pacing->valuation);
    pacing->hours += share * (qb_bid_order_hours(order) - pacing->hours);
}

/*
 * The near future is taken to bring as many tasks as the recent past did, and
 * to earn the balance again. Spending then equals income where the savings are
 * half full, and slows as they fall, so that the money never quite runs out.
 */
static double money_per_task(const qb_bid_pacing_t *pacing,
                             const qbid_context_t *context)
{
    double earned = qb_min(pacing->seconds / horizon_of(context), 1);
    return context->balance * (1 + earned) / pacing->tasks;
}

double qb_bid_pacing_price(qb_bid_pacing_t *pacing, qb_bid_order_t *order,
                           double overbooking)
{
    add_demand(pacing, order);
    double money = money_per_task(pacing, &order->context);
    double multiplier = 0;
    if (money > 0) {
        double prior = PRIOR_PAYMENTS * money;
        double bid_per_payment =
            (pacing->promised + prior) / (pacing->paid + prior);
        multiplier = money * qb_min(bid_per_payment, overbooking) /
                     (pacing->valuation * pacing->hours);
    }
    order->money_value =
        qb_clamp(1 / multiplier, 1 / QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    return order->decision.valuation / order->money_value;
}

void qb_bid_pacing_learn(qb_bid_pacing_t *pacing, const qb_bid_order_t *order,
                         double paid)
{
    const double fading = 1 - 1 / PAYMENT_MEMORY;
    double promised = order->decision.price * qb_bid_order_hours(order);
    pacing->paid = qb_max(fading * pacing->paid + paid * order->samples, 0);
    pacing->promised = fading * pacing->promised + promised * order->samples;
}

void qb_bid_pacing_write(const qb_bid_pacing_t *pacing, qb_writer_t *writer)
{
    const double values[] = {
        pacing->time,  pacing->tasks,  pacing->seconds, pacing->valuation,
        pacing->hours, pacing->weight, pacing->paid,    pacing->promised};
    qb_put_f64s(writer, values, QB_COUNT(values));
}

void qb_bid_pacing_read(qb_bid_pacing_t *pacing, qb_reader_t *reader)
{
    double *const amounts[] = {
        &pacing->tasks,  &pacing->seconds, &pacing->valuation, &pacing->hours,
        &pacing->weight, &pacing->paid,    &pacing->promised};
    pacing->time = qb_get_time(reader);
    for (size_t i = 0; i < QB_COUNT(amounts); i++)
        *amounts[i] = qb_get_within(reader, 0, QB_BID_MAX_SUM);
}
