/* The order book and the turns of one trading period. */
#ifndef QB_LAB_AUCTION_H
#define QB_LAB_AUCTION_H

#include "sim/lab/design.h"

#define QB_LAB_COLUMNS (QBID_LAB_SELLER_LIMIT + 1)

typedef struct qb_lab_trader {
    int side;
    uint32_t group;
    double limit;
    double profit; /* In the latest period. */
    qbid_ticket_t ticket;
    double order;    /* NAN if none rests. */
    uint64_t placed; /* The period's count of orders at that time. */
} qb_lab_trader_t;

typedef struct qb_lab_period {
    double efficiency;
    double alpha; /* NAN if nothing traded. */
    uint64_t trades, orders;
} qb_lab_period_t;

typedef struct qb_lab_auction {
    qb_lab_design_t design;
    qbid_random_t random;
    qbid_job_t *unit;
    uint32_t periods_run;

    size_t count; /* Of traders, buyers first. */
    qb_lab_trader_t traders[QB_LAB_SIDES * QBID_LAB_MAX_TRADERS];
    qbid_strategy_t *strategies[QB_LAB_SIDES * QBID_LAB_MAX_TRADERS];
    bool active[QB_LAB_SIDES * QBID_LAB_MAX_TRADERS];

    size_t best[QB_LAB_SIDES]; /* Whose order leads; `count` if nobody's. */
    qb_lab_period_t period;
    double squares; /* Of the period's prices, from the equilibrium. */

    double *columns; /* The seed's trades, or NULL to keep none. */
    size_t trade_count, trade_capacity;
} qb_lab_auction_t;

/* Releases the traders and the unit. */
void qb_lab_auction_clear(qb_lab_auction_t *auction);

/* Begins a seed without traders. The caller appends them. */
qbid_status_t qb_lab_auction_begin(qb_lab_auction_t *auction, uint64_t seed,
                                   qbid_error_t *err);

/* Runs the next period, and leaves its figures in `period`. */
qbid_status_t qb_lab_auction_run(qb_lab_auction_t *auction, qbid_error_t *err);

/* What the trader makes at a price; negative for a loss. */
static inline double qb_lab_profit_at(const qb_lab_trader_t *trader,
                                      double price)
{
    return trader->side == QBID_LAB_BUYERS ? trader->limit - price
                                           : price - trader->limit;
}

#endif
