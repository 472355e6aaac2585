#include "bid/adaptive/pacing.h"

#include "core/error.h"

/* Seconds that income takes to fill the savings, if they have no limit. */
#define DEFAULT_FILL_TIME (7 * QB_SECONDS_PER_DAY)
#define DEMAND_MEMORY 4 /* In fill times, so that a burst is not a trend. */
#define FIRST_TASKS 7   /* Expected to follow a user's first job. */
#define TASK_MEMORY 256 /* For the mean valuation and duration. */
#define PAYMENT_MEMORY 64.0
#define PRIOR_PAYMENTS 2 /* Imagined jobs that paid their bids in full. */
#define NEARLY_FREE 0.05 /* As a share of the bid for the job's duration. */

static double fill_time_of(const qbid_context_t *context)
{
    if (context->income == 0)
        return INFINITY;
    if (context->max_balance == 0)
        return DEFAULT_FILL_TIME;
    return qb_max(context->max_balance / context->income * QB_SECONDS_PER_HOUR,
                  1);
}

static void add_demand(qb_bid_pacing_t *pacing, const qb_bid_order_t *order)
{
    double now = qb_bid_order_time(order);
    double memory = DEMAND_MEMORY * fill_time_of(&order->context);
    if (pacing->weight == 0) {
        pacing->tasks = FIRST_TASKS;
    } else if (now > pacing->time && memory < QB_MAX_MAGNITUDE) {
        double fading = qb_exp((pacing->time - now) / memory);
        pacing->tasks *= fading;
        pacing->seconds = memory - (memory - pacing->seconds) * fading;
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
 * The near future is taken to bring as many tasks as the recent past did. They
 * share the balance and the income, which is counted in proportion to the
 * balance. In the long run spending then equals income where the savings are
 * half full, and it slows as they fall, so the money never quite runs out.
 */
static double money_per_task(const qb_bid_pacing_t *pacing,
                             const qbid_context_t *context)
{
    double fills =
        qb_min(pacing->seconds / fill_time_of(context), DEMAND_MEMORY);
    return context->balance * (1 + (2 - 1.0 / DEMAND_MEMORY) * fills) /
           pacing->tasks;
}

double qb_bid_pacing_price(qb_bid_pacing_t *pacing, qb_bid_order_t *order)
{
    add_demand(pacing, order);
    double money = money_per_task(pacing, &order->context);
    double money_value = QB_MAX_MAGNITUDE;
    if (money > 0) {
        double prior_paid = PRIOR_PAYMENTS * money;
        double prior_hours =
            qb_max(pacing->hours, pacing->reserve / QB_SECONDS_PER_HOUR);
        double hours_paid = (pacing->paid + prior_paid) /
                            (pacing->prices + prior_paid / prior_hours);
        money_value = pacing->valuation * hours_paid / money;
    }
    order->money_value =
        qb_clamp(money_value, 1 / QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    return order->decision.valuation / order->money_value;
}

/*
 * On a cluster most jobs pass nobody, and a few pay a great deal. If all users
 * took the free ones as a reason to bid more, prices would rise until those few
 * could not pay.
 */
void qb_bid_pacing_learn(qb_bid_pacing_t *pacing, const qb_bid_order_t *order,
                         double paid)
{
    const double fading = 1 - 1 / PAYMENT_MEMORY;
    double price = order->decision.price;
    if (paid < NEARLY_FREE * price * qb_bid_order_hours(order))
        paid = qb_max(paid, price * pacing->reserve / QB_SECONDS_PER_HOUR);
    pacing->paid = fading * pacing->paid + paid * order->samples;
    pacing->prices = fading * pacing->prices + price * order->samples;
}

void qb_bid_pacing_write(const qb_bid_pacing_t *pacing, qb_writer_t *writer)
{
    const double values[] = {pacing->time,      pacing->tasks, pacing->seconds,
                             pacing->valuation, pacing->hours, pacing->weight,
                             pacing->paid,      pacing->prices};
    qb_put_f64s(writer, values, QB_COUNT(values));
}

void qb_bid_pacing_read(qb_bid_pacing_t *pacing, qb_reader_t *reader)
{
    double *const amounts[] = {
        &pacing->tasks,  &pacing->seconds, &pacing->valuation, &pacing->hours,
        &pacing->weight, &pacing->paid,    &pacing->prices};
    pacing->time = qb_get_time(reader);
    for (size_t i = 0; i < QB_COUNT(amounts); i++)
        *amounts[i] = qb_get_within(reader, 0, QB_BID_MAX_SUM);
}
