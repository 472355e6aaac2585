#include "sim/lab/auction.h"

#include "core/error.h"
#include "core/numeric.h"

#include <math.h>

/* A unit is an hour of a machine, so that prices are per unit. */
#define UNIT_SECONDS QB_SECONDS_PER_HOUR
#define TURN_STREAM 1

void qb_lab_auction_clear(qb_lab_auction_t *auction)
{
    while (auction->count)
        qbid_strategy_free(auction->strategies[--auction->count]);
    qbid_job_free(auction->unit);
    auction->unit = NULL;
    auction->periods_run = 0;
}

qbid_status_t qb_lab_auction_begin(qb_lab_auction_t *auction, uint64_t seed,
                                   qbid_error_t *err)
{
    qb_lab_auction_clear(auction);
    auction->trade_count = 0;
    qbid_random_seed(&auction->random, seed, TURN_STREAM);
    QB_TRY(qbid_job_new(&auction->unit, err));
    return qbid_job_set_number(auction->unit, QBID_JOB_DURATION, UNIT_SECONDS,
                               err);
}

/* Gives a trader its unit. Its first price waits for its first turn. */
static qbid_status_t endow(qb_lab_auction_t *auction, size_t who,
                           qbid_error_t *err)
{
    const qbid_context_t start = {.size = sizeof start,
                                  .present = QBID_CONTEXT_NOW};
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_strategy_t *strategy = auction->strategies[who];
    qb_lab_trader_t *trader = &auction->traders[who];
    trader->profit = 0;
    trader->order = NAN;
    auction->active[who] = true;
    QB_TRY(qbid_job_set_number(auction->unit, QBID_JOB_VALUATION, trader->limit,
                               err));
    qbid_status_t status =
        trader->side == QBID_LAB_BUYERS
            ? qbid_strategy_bid(strategy, auction->unit, &start, &bid,
                                &trader->ticket, err)
            : qbid_strategy_ask(strategy, trader->limit, &start, &bid,
                                &trader->ticket, err);
    return status == QBID_DONE ? QBID_OK : status;
}

/* Price first, then time. */
static bool leads(const qb_lab_auction_t *auction, size_t one, size_t other)
{
    const qb_lab_trader_t *trader = &auction->traders[one];
    if (isnan(trader->order) || other == auction->count)
        return !isnan(trader->order);
    double gap = trader->order - auction->traders[other].order;
    if (gap == 0)
        return trader->placed < auction->traders[other].placed;
    return (gap > 0) == (trader->side == QBID_LAB_BUYERS);
}

/* Replaces a trader's order; NAN withdraws it. */
static void set_order(qb_lab_auction_t *auction, size_t who, double price)
{
    qb_lab_trader_t *trader = &auction->traders[who];
    size_t *best = &auction->best[trader->side];
    trader->order = price;
    trader->placed = auction->period.orders;
    if (*best != who) {
        if (leads(auction, who, *best))
            *best = who;
        return;
    }
    *best = auction->count;
    for (size_t i = 0; i < auction->count; i++)
        if (auction->traders[i].side == trader->side &&
            leads(auction, i, *best))
            *best = i;
}

/* 0 if there is none: prices are above 0. */
static double best_price(const qb_lab_auction_t *auction, int side)
{
    size_t who = auction->best[side];
    return who < auction->count ? auction->traders[who].order : 0;
}

/*
 * The times make a learner's utility its surplus, less a constant: a seller's
 * period always lasts the hour, and a buyer who gets no unit has not waited.
 */
static qbid_status_t settle(qb_lab_auction_t *auction, size_t who, double price,
                            qbid_error_t *err)
{
    qb_lab_trader_t *trader = &auction->traders[who];
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, 0, UNIT_SECONDS);
    if (isnan(price)) {
        outcome.ending = QBID_EXPIRED;
        outcome.start = outcome.end =
            trader->side == QBID_LAB_BUYERS ? 0 : UNIT_SECONDS;
    } else {
        outcome.present |= QBID_OUTCOME_PAID;
        outcome.paid = price;
        trader->profit = qb_lab_profit_at(trader, price);
        auction->active[who] = false;
        set_order(auction, who, NAN);
    }
    return qbid_strategy_update(auction->strategies[who], trader->ticket,
                                &outcome, err);
}

static qbid_status_t trade(qb_lab_auction_t *auction, size_t buyer,
                           size_t seller, double price, uint32_t turn,
                           qbid_error_t *err)
{
    const qb_lab_trader_t *all = auction->traders;
    const double row[QB_LAB_COLUMNS] = {
        auction->periods_run + 1, turn + 1,          price,
        all[buyer].group,         all[seller].group, all[buyer].limit,
        all[seller].limit};
    for (size_t i = 0; auction->columns && i < QB_LAB_COLUMNS; i++)
        auction->columns[i * auction->trade_capacity + auction->trade_count] =
            row[i];
    auction->trade_count++;
    auction->period.trades++;
    double gap = price - auction->design.info.equilibrium;
    auction->squares += gap * gap;
    QB_TRY(settle(auction, buyer, price, err));
    return settle(auction, seller, price, err);
}

static qbid_status_t place_order(qb_lab_auction_t *auction, size_t who,
                                 double price, uint32_t turn, qbid_error_t *err)
{
    bool buys = auction->traders[who].side == QBID_LAB_BUYERS;
    double bid = best_price(auction, QBID_LAB_BUYERS);
    double ask = best_price(auction, QBID_LAB_SELLERS);
    qbid_event_t event = {
        .size = sizeof event,
        .present = (bid > 0 ? QBID_EVENT_HAS_BEST_BID : 0) |
                   (ask > 0 ? QBID_EVENT_HAS_BEST_ASK : 0),
        .kind = buys ? QBID_EVENT_BID : QBID_EVENT_ASK,
        .price = price,
        .best_bid = bid,
        .best_ask = ask,
    };
    auction->period.orders++;
    if (buys ? ask > 0 && price >= ask : price <= bid) {
        event.kind = buys ? QBID_EVENT_ASK_TAKEN : QBID_EVENT_BID_TAKEN;
        event.price = buys ? ask : bid;
        QB_TRY(trade(auction, buys ? who : auction->best[QBID_LAB_BUYERS],
                     buys ? auction->best[QBID_LAB_SELLERS] : who, event.price,
                     turn, err));
    } else {
        set_order(auction, who, price);
    }
    return qbid_strategy_broadcast(auction->strategies, auction->active,
                                   auction->count, &event, err);
}

static qbid_status_t take_turn(qb_lab_auction_t *auction, size_t who,
                               uint32_t turn, qbid_error_t *err)
{
    double turns = auction->design.info.turns;
    double bid = best_price(auction, QBID_LAB_BUYERS);
    double ask = best_price(auction, QBID_LAB_SELLERS);
    qbid_context_t context = {
        .size = sizeof context,
        .present = QBID_CONTEXT_PERIOD_LEFT | QBID_CONTEXT_CHANCES |
                   (bid > 0 ? QBID_CONTEXT_BEST_BID : 0) |
                   (ask > 0 ? QBID_CONTEXT_BEST_ASK : 0),
        .best_bid = bid,
        .best_ask = ask,
        .period_left = (turns - turn) / turns,
        .chances = 1 + (turns - turn - 1) / (double)auction->count,
    };
    qbid_bid_t order = {.size = sizeof order};
    qbid_status_t status = qbid_strategy_revise(auction->strategies[who],
                                                auction->traders[who].ticket,
                                                &context, &order, err);
    if (status == QBID_OK)
        return place_order(auction, who, order.price, turn, err);
    return status == QBID_DONE ? QBID_OK : status;
}

static qbid_status_t close_period(qb_lab_auction_t *auction, qbid_error_t *err)
{
    const qbid_event_t event = {.size = sizeof event,
                                .kind = QBID_EVENT_PERIOD};
    const qbid_lab_info_t *info = &auction->design.info;
    qb_lab_period_t *period = &auction->period;
    double surplus = 0;
    for (size_t i = 0; i < auction->count; i++) {
        surplus += auction->traders[i].profit;
        if (auction->active[i])
            QB_TRY(settle(auction, i, NAN, err));
    }
    period->efficiency = surplus / info->best_surplus;
    if (period->trades)
        period->alpha = 100 * sqrt(auction->squares / (double)period->trades) /
                        info->equilibrium;
    auction->periods_run++;
    return qbid_strategy_broadcast(auction->strategies, auction->active,
                                   auction->count, &event, err);
}

qbid_status_t qb_lab_auction_run(qb_lab_auction_t *auction, qbid_error_t *err)
{
    auction->period = (qb_lab_period_t){.alpha = NAN};
    auction->squares = 0;
    auction->best[0] = auction->best[1] = auction->count;
    for (size_t who = 0; who < auction->count; who++)
        QB_TRY(endow(auction, who, err));
    for (uint32_t turn = 0; turn < auction->design.info.turns; turn++) {
        size_t who = qbid_random_below(&auction->random, auction->count);
        if (auction->active[who])
            QB_TRY(take_turn(auction, who, turn, err));
    }
    return close_period(auction, err);
}
