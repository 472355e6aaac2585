/* Smith's experiment: each trader has one unit to trade in every period. */
#ifndef LAB_AUCTION_H
#define LAB_AUCTION_H

#include <qbid/qbid.h>

#include <glib.h>

enum {
    BUYERS,
    SELLERS,
    SIDES
};

typedef struct design {
    GArray *limits[SIDES]; /* Of double. */
    double min_price, max_price, tick;
    unsigned periods, turns;
    /* Where supply meets demand, and the surplus that trading there gives. */
    double equilibrium, best_surplus;
} design_t;

typedef struct trader {
    qbid_strategy_t *strategy;
    int side;
    double limit;
    double profit; /* In the latest period. */
} trader_t;

typedef struct trade {
    unsigned turn;
    double price;
    size_t traders[SIDES];
} trade_t;

typedef struct period {
    double efficiency; /* The share of the best surplus that was realised. */
    double alpha;      /* Smith's; NaN if nothing traded. */
    uint64_t orders;
    const GArray *trades; /* Of trade_t; lent until the next period. */
} period_t;

typedef struct auction auction_t;

/* Sets the equilibrium and the best surplus, which is 0 if none can trade. */
void design_solve(design_t *design);

/* The options that every trader of a side needs, added to `options`. */
void design_set_options(const design_t *design, int side, uint64_t seed,
                        qbid_options_t *options);

/* Borrows the design and the traders, and takes over their strategies. */
auction_t *auction_new(const design_t *design, trader_t *traders, size_t count,
                       uint64_t seed);
period_t auction_run_period(auction_t *auction);
void auction_free(auction_t *auction);

static inline size_t design_traders(const design_t *design)
{
    return (size_t)design->limits[BUYERS]->len + design->limits[SELLERS]->len;
}

/* What the trader makes at a price; negative for a loss. */
static inline double trader_margin(const trader_t *trader, double price)
{
    return trader->side == BUYERS ? trader->limit - price
                                  : price - trader->limit;
}

#endif
