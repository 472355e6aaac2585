/* One lineup of traders, over many seeds. */
#ifndef LAB_EXPERIMENT_H
#define LAB_EXPERIMENT_H

#include "common/csv_writer.h"
#include "lab/lineup.h"

#include <jansson.h>

#define TRADES_HEADER \
    "market,seed,period,turn,price,buyer,buyer_limit,seller,seller_limit"

typedef struct experiment {
    const design_t *design;
    uint64_t first_seed, seeds;
    csv_writer_t *trades; /* May be NULL. */
} experiment_t;

/* From 0. The headline figures are over the periods from this one on. */
static inline unsigned first_settled_period(const design_t *design)
{
    return design->periods / 2;
}

json_t *experiment_run(const experiment_t *experiment, const lineup_t *lineup);

#endif
