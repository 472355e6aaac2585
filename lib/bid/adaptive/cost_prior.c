#include "bid/adaptive/cost_prior.h"

#include "core/error.h"
#include "core/numeric.h"

#define OVERLOAD_MEMORY 1024.0
#define RATE_MEMORY 8
/* The loss at e times the valuation, knowing nothing. */
#define TRUTH_PULL 0.1
#define WAIT_AT_GOING_RATE 2 /* In durations. */
#define CALM_DELAY 0.07      /* From later arrivals in a calm market. */
#define QUEUE_GROWTH 1.5     /* A queue that is long is mostly still growing. */
#define RECURRENCE 0.5 /* The share of the usual overload that may return. */

double qb_bid_context_load(const qbid_context_t *context)
{
    return context->machines > 0 ? qb_clamp(context->jobs / context->machines,
                                            0, QB_MAX_MAGNITUDE)
                                 : 0;
}

bool qb_bid_allows_shading(const qb_bid_market_stats_t *market,
                           const qbid_context_t *context)
{
    return context->quoted_cost == 0 && !market->is_auction;
}

void qb_bid_market_stats_add(qb_bid_market_stats_t *market,
                             const qbid_context_t *context, double bids)
{
    double load = qb_bid_context_load(context);
    market->overload += (qb_max(load - 1, 0) - market->overload) /
                        qb_min(bids, OVERLOAD_MEMORY);
    if (context->machines > 0 &&
        (context->present & (QBID_CONTEXT_BEST_BID | QBID_CONTEXT_BEST_ASK)))
        market->is_auction = true;
    double rate = context->price > 0 ? context->price : context->best_bid;
    if (load < 1 || !market->is_auction || rate <= 0)
        return;
    if (market->going_rate > 0)
        rate = qb_exp(qb_log(market->going_rate) * (1 - 1.0 / RATE_MEMORY) +
                      qb_log(rate) / RATE_MEMORY);
    market->going_rate = qb_min(rate, QB_MAX_MAGNITUDE);
}

/* The highest bid goes first, so the wait falls steeply past the going rate. */
static double auction_cost(double going_factor, double factor)
{
    double shortfall = qb_min(going_factor / factor, 100);
    double cube = shortfall * shortfall * shortfall;
    return 1 + factor + WAIT_AT_GOING_RATE * cube * cube;
}

/* Speed goes with the bid's share, and the job pays for as long as it stays. */
static double sharing_cost(const qb_bid_market_stats_t *market,
                           const qb_bid_order_t *order, double factor)
{
    const qbid_context_t *context = &order->context;
    double load = qb_bid_context_load(context);
    double rivals = context->present & QBID_CONTEXT_PRICE
                        ? qb_min(context->price / order->decision.valuation,
                                 QB_MAX_MAGNITUDE)
                        : load;
    double crowding = load > 1 ? QUEUE_GROWTH * rivals * (1 - 1 / load) : 0;
    double threat = qb_clamp(RECURRENCE * market->overload, 0, 1);
    double delay = (qb_max(crowding, threat) + CALM_DELAY / factor) / factor;
    return (1 + factor) * (1 + delay);
}

double qb_bid_cost_prior(const qb_bid_market_stats_t *market,
                         const qb_bid_order_t *order, double factor)
{
    const qbid_context_t *context = &order->context;
    if (context->machines > 0 && context->quoted_cost == 0) {
        if (!market->is_auction)
            return qb_log(sharing_cost(market, order, factor));
        if (qb_bid_context_load(context) >= 1 && market->going_rate > 0)
            return qb_log(auction_cost(
                market->going_rate / order->decision.valuation, factor));
    }
    double distance = qb_log(factor);
    return TRUTH_PULL * distance * distance;
}
