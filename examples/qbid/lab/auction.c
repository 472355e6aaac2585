#include "lab/auction.h"

#include "common/errors.h"

#include <math.h>

/* A unit is an hour of a machine, so that prices are per unit. */
#define HOUR 3600.0
#define TURN_STREAM 1

struct auction {
    const design_t *design;
    trader_t *traders;
    size_t count;
    qbid_random_t random;
    qbid_job_t *unit;
    GArray *trades;

    /* One of each for every trader. */
    qbid_strategy_t **strategies;
    qbid_ticket_t *tickets;
    bool *active;
    double *orders; /* NaN if none rests. */
    uint64_t *ages; /* The count of orders when it was placed. */

    uint64_t order_count;
    size_t best[SIDES]; /* Whose order leads; `count` if the side is empty. */
};

static int ascending(const void *one, const void *other)
{
    double a = *(const double *)one;
    double b = *(const double *)other;
    return (a > b) - (a < b);
}

void design_solve(design_t *design)
{
    GArray *values = design->limits[BUYERS];
    GArray *costs = design->limits[SELLERS];
    g_array_sort(values, ascending);
    g_array_sort(costs, ascending);

    /* Any price that clears the market lies in [low, high]. */
    double low = -INFINITY;
    double high = INFINITY;
    design->best_surplus = 0;
    for (guint rank = 0; rank < MAX(values->len, costs->len); rank++) {
        double value =
            rank < values->len
                ? g_array_index(values, double, values->len - 1 - rank)
                : -INFINITY;
        double cost =
            rank < costs->len ? g_array_index(costs, double, rank) : INFINITY;
        low = fmax(low, fmin(value, cost));
        high = fmin(high, fmax(value, cost));
        design->best_surplus += fmax(value - cost, 0);
    }
    design->equilibrium = (low + high) / 2;
}

void design_set_options(const design_t *design, int side, uint64_t seed,
                        qbid_options_t *options)
{
    char digits[24];
    qbid_error_t err;
    g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, (guint64)seed);
    check_input(qbid_options_set(options, "seed", digits, &err), &err);
    check_input(qbid_options_set(options, "side",
                                 side == BUYERS ? "buyer" : "seller", &err),
                &err);
    check_input(
        qbid_options_set_number(options, "min-price", design->min_price, &err),
        &err);
    check_input(
        qbid_options_set_number(options, "max-price", design->max_price, &err),
        &err);
    check_input(qbid_options_set_number(options, "tick", design->tick, &err),
                &err);
}

auction_t *auction_new(const design_t *design, trader_t *traders, size_t count,
                       uint64_t seed)
{
    auction_t *auction = g_new(auction_t, 1);
    *auction = (auction_t){
        .design = design,
        .traders = traders,
        .count = count,
        .trades = g_array_new(false, false, sizeof(trade_t)),
        .strategies = g_new(qbid_strategy_t *, count),
        .tickets = g_new(qbid_ticket_t, count),
        .active = g_new(bool, count),
        .orders = g_new(double, count),
        .ages = g_new0(uint64_t, count),
    };
    for (size_t i = 0; i < count; i++)
        auction->strategies[i] = traders[i].strategy;
    qbid_error_t err;
    qbid_random_seed(&auction->random, seed, TURN_STREAM);
    check_input(qbid_job_new(&auction->unit, &err), &err);
    check_input(
        qbid_job_set_number(auction->unit, QBID_JOB_DURATION, HOUR, &err),
        &err);
    return auction;
}

void auction_free(auction_t *auction)
{
    for (size_t i = 0; i < auction->count; i++)
        qbid_strategy_free(auction->strategies[i]);
    qbid_job_free(auction->unit);
    g_array_unref(auction->trades);
    g_free(auction->strategies);
    g_free(auction->tickets);
    g_free(auction->active);
    g_free(auction->orders);
    g_free(auction->ages);
    g_free(auction);
}

/* Whether the trader quotes; it may abstain. */
static bool quotes(qbid_status_t status, const qbid_error_t *err)
{
    if (status != QBID_DONE)
        check_input(status, err);
    return status == QBID_OK;
}

/* Each trader gets its unit. Its first price waits for its first turn. */
static void open_period(auction_t *auction)
{
    const qbid_context_t start = {.size = sizeof start,
                                  .present = QBID_CONTEXT_NOW};
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_error_t err;
    for (size_t i = 0; i < auction->count; i++) {
        trader_t *trader = &auction->traders[i];
        qbid_ticket_t *ticket = &auction->tickets[i];
        if (trader->side == BUYERS) {
            check_input(qbid_job_set_number(auction->unit, QBID_JOB_VALUATION,
                                            trader->limit, &err),
                        &err);
            quotes(qbid_strategy_bid(trader->strategy, auction->unit, &start,
                                     &bid, ticket, &err),
                   &err);
        } else {
            quotes(qbid_strategy_ask(trader->strategy, trader->limit, &start,
                                     &bid, ticket, &err),
                   &err);
        }
        trader->profit = 0;
        auction->active[i] = true;
        auction->orders[i] = NAN;
    }
    auction->best[BUYERS] = auction->best[SELLERS] = auction->count;
    auction->order_count = 0;
    g_array_set_size(auction->trades, 0);
}

/* Price first, then time. */
static bool leads(const auction_t *auction, size_t one, size_t other)
{
    if (isnan(auction->orders[one]))
        return false;
    if (other == auction->count)
        return true;
    double gap = auction->orders[one] - auction->orders[other];
    if (gap == 0)
        return auction->ages[one] < auction->ages[other];
    return (gap > 0) == (auction->traders[one].side == BUYERS);
}

/* Replaces a trader's order; NaN withdraws it. */
static void rest(auction_t *auction, size_t who, double price)
{
    int side = auction->traders[who].side;
    size_t *best = &auction->best[side];
    auction->orders[who] = price;
    auction->ages[who] = auction->order_count;
    if (*best != who) {
        if (leads(auction, who, *best))
            *best = who;
        return;
    }
    *best = auction->count;
    for (size_t i = 0; i < auction->count; i++)
        if (auction->traders[i].side == side && leads(auction, i, *best))
            *best = i;
}

static bool has_order(const auction_t *auction, int side)
{
    return auction->best[side] < auction->count;
}

/* 0 if there is none. */
static double best_price(const auction_t *auction, int side)
{
    return has_order(auction, side) ? auction->orders[auction->best[side]] : 0;
}

static void announce(const auction_t *auction, const qbid_event_t *event)
{
    qbid_error_t err;
    check_input(qbid_strategy_broadcast(auction->strategies, auction->active,
                                        auction->count, event, &err),
                &err);
}

/*
 * The times make a learner's utility its surplus, less a constant: a seller's
 * period always lasts the hour, and a buyer who gets no unit has not waited.
 */
static void report_outcome(auction_t *auction, size_t who, double price)
{
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, 0, HOUR);
    qbid_error_t err;
    if (isnan(price)) {
        outcome.ending = QBID_EXPIRED;
        outcome.start = outcome.end =
            auction->traders[who].side == BUYERS ? 0 : HOUR;
    } else {
        outcome.present |= QBID_OUTCOME_PAID;
        outcome.paid = price;
    }
    check_input(qbid_strategy_update(auction->strategies[who],
                                     auction->tickets[who], &outcome, &err),
                &err);
}

static void execute(auction_t *auction, trade_t trade)
{
    for (int side = 0; side < SIDES; side++) {
        size_t who = trade.traders[side];
        auction->traders[who].profit =
            trader_margin(&auction->traders[who], trade.price);
        auction->active[who] = false;
        rest(auction, who, NAN);
        report_outcome(auction, who, trade.price);
    }
    g_array_append_val(auction->trades, trade);
}

static void place_order(auction_t *auction, size_t who, double price,
                        unsigned turn)
{
    int side = auction->traders[who].side;
    int other = side == BUYERS ? SELLERS : BUYERS;
    double resting = best_price(auction, other);
    qbid_event_t event = {
        .size = sizeof event,
        .present = (has_order(auction, BUYERS) ? QBID_EVENT_HAS_BEST_BID : 0) |
                   (has_order(auction, SELLERS) ? QBID_EVENT_HAS_BEST_ASK : 0),
        .kind = side == BUYERS ? QBID_EVENT_BID : QBID_EVENT_ASK,
        .price = price,
        .best_bid = best_price(auction, BUYERS),
        .best_ask = best_price(auction, SELLERS),
    };
    auction->order_count++;
    if (has_order(auction, other) &&
        (side == BUYERS ? price >= resting : price <= resting)) {
        trade_t trade = {.turn = turn, .price = resting};
        trade.traders[side] = who;
        trade.traders[other] = auction->best[other];
        execute(auction, trade);
        event.kind =
            side == BUYERS ? QBID_EVENT_ASK_TAKEN : QBID_EVENT_BID_TAKEN;
        event.price = resting;
    } else {
        rest(auction, who, price);
    }
    announce(auction, &event);
}

static void take_turn(auction_t *auction, size_t who, unsigned turn)
{
    double turns_left = auction->design->turns - turn;
    qbid_context_t context = {
        .size = sizeof context,
        .present = QBID_CONTEXT_PERIOD_LEFT | QBID_CONTEXT_CHANCES |
                   (has_order(auction, BUYERS) ? QBID_CONTEXT_BEST_BID : 0) |
                   (has_order(auction, SELLERS) ? QBID_CONTEXT_BEST_ASK : 0),
        .best_bid = best_price(auction, BUYERS),
        .best_ask = best_price(auction, SELLERS),
        .period_left = turns_left / auction->design->turns,
        .chances = 1 + (turns_left - 1) / (double)auction->count,
    };
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_error_t err;
    if (quotes(qbid_strategy_revise(auction->strategies[who],
                                    auction->tickets[who], &context, &bid,
                                    &err),
               &err))
        place_order(auction, who, bid.price, turn);
}

static period_t close_period(auction_t *auction)
{
    const design_t *design = auction->design;
    const GArray *trades = auction->trades;
    double surplus = 0;
    for (size_t i = 0; i < auction->count; i++) {
        surplus += auction->traders[i].profit;
        if (auction->active[i])
            report_outcome(auction, i, NAN);
    }
    announce(auction, &(qbid_event_t){.size = sizeof(qbid_event_t),
                                      .kind = QBID_EVENT_PERIOD});
    double squares = 0;
    for (guint i = 0; i < trades->len; i++) {
        double gap =
            g_array_index(trades, trade_t, i).price - design->equilibrium;
        squares += gap * gap;
    }
    return (period_t){
        .efficiency = surplus / design->best_surplus,
        .alpha = trades->len
                     ? 100 * sqrt(squares / trades->len) / design->equilibrium
                     : NAN,
        .orders = auction->order_count,
        .trades = trades,
    };
}

period_t auction_run_period(auction_t *auction)
{
    open_period(auction);
    for (unsigned turn = 0; turn < auction->design->turns; turn++) {
        size_t who = qbid_random_below(&auction->random, auction->count);
        if (auction->active[who])
            take_turn(auction, who, turn);
    }
    return close_period(auction);
}
