/*
 * Finding the best machine without looking at all. In a large market a binary
 * tree holds the least of each key below each node, from which a mechanism
 * works out a cost that no machine there can beat.
 */
#ifndef QB_MARKET_INDEX_H
#define QB_MARKET_INDEX_H

#include "market/state.h"

typedef double (*qb_index_bound_fn)(const qbid_market_t *market,
                                    const qb_market_request_t *request,
                                    const qb_market_keys_t *below);

/* INFINITY for a machine that is no choice. */
typedef double (*qb_index_cost_fn)(const qbid_market_t *market,
                                   const qb_market_request_t *request,
                                   uint32_t machine);

/* Makes room for `count` machines. False if memory runs out. */
bool qb_index_reserve(qbid_market_t *market, size_t count);

void qb_index_renew(qbid_market_t *market, uint32_t machine);

/* Call this whenever a machine's keys may have changed. */
static inline void qb_index_update(qbid_market_t *market, uint32_t machine)
{
    if (market->index)
        qb_index_renew(market, machine);
}

/* The bound where the cost is the first key. */
double qb_index_least(const qbid_market_t *market,
                      const qb_market_request_t *request,
                      const qb_market_keys_t *below);

uint32_t qb_index_search(const qbid_market_t *market,
                         const qb_market_request_t *request,
                         qb_index_bound_fn bound, qb_index_cost_fn cost);

/* The machine with the least cost, and then tie; QB_NO_MACHINE if none. */
static inline uint32_t qb_index_best(const qbid_market_t *market,
                                     const qb_market_request_t *request,
                                     qb_index_bound_fn bound,
                                     qb_index_cost_fn cost)
{
    const qb_market_machine_t *machines = market->machines;
    uint32_t best = QB_NO_MACHINE;
    double least = INFINITY;

    if (market->index)
        return qb_index_search(market, request, bound, cost);
    /* Only an auction gives asks an order of arrival. */
    for (uint32_t i = 0; i < market->machine_count; i++) {
        double value = cost(market, request, i);
        if (value < least ||
            (value == least && best != QB_NO_MACHINE &&
             machines[i].ask_arrival < machines[best].ask_arrival)) {
            least = value;
            best = i;
        }
    }
    return best;
}

#endif
