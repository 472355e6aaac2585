/*
 * Providers that hold several jobs, as far as their processors, memory and GPUs
 * go. Jobs start strictly in the order of the provider's queue.
 */
#ifndef QB_MARKET_PACKING_H
#define QB_MARKET_PACKING_H

#include "market/state.h"

extern const qb_option_t qb_packing_schema[];

/* A job's largest share of any of a machine's resources; else 1. */
double qb_packing_share(const qbid_market_t *market, uint32_t machine,
                        const qb_market_terms_t *terms);

bool qb_packing_has_room(const qb_market_machine_t *machine,
                         const qb_market_terms_t *terms);

/* Takes a job's resources, or with a `sign` of -1 gives them back. */
void qb_packing_take(qb_market_machine_t *machine,
                     const qb_market_terms_t *terms, double sign);

/* Seconds until a newcomer with this key in the queue would start. */
double qb_packing_wait(const qbid_market_t *market,
                       const qb_market_machine_t *machine,
                       const qb_market_terms_t *terms, double key);

#endif
