/*
 * Making the library's handles for a run, with their share of --set, and
 * keeping the learners in --state.
 */
#ifndef MARKET_HANDLES_H
#define MARKET_HANDLES_H

#include "market/experiment.h"

#include <qbid/market.h>
#include <qbid/profiler.h>
#include <qbid/strategy.h>

/* Without descriptions of the providers, their costs lie in this range. */
#define LOWEST_COST 0.5
#define HIGHEST_COST 0.95

typedef enum side {
    SIDE_BUYER,
    SIDE_SELLER
} side_t;

/* Leaves with bad usage if a name or a setting is wrong or reaches nothing. */
void check_handles(const experiment_t *experiment);

/* The least that a provider says it takes per hour; 0 if it says nothing. */
double stated_cost(const experiment_t *experiment, uint32_t machine);

qbid_market_t *make_market(const experiment_t *experiment,
                           const char *mechanism);

/* NULL for a seller with a posted price. */
qbid_strategy_t *make_strategy(const experiment_t *experiment,
                               const run_plan_t *plan, side_t side,
                               uint32_t member);

qbid_profiler_t *make_profiler(const experiment_t *experiment,
                               const run_plan_t *plan);

void store_strategy(qbid_bundle_t *state, const char *mechanism, side_t side,
                    uint32_t member, const qbid_strategy_t *strategy);
void store_profiler(qbid_bundle_t *state, const char *mechanism,
                    const qbid_profiler_t *profiler);

#endif
