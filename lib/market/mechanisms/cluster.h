/* The market on planners, one for each provider. */
#ifndef QB_MARKET_CLUSTER_H
#define QB_MARKET_CLUSTER_H

#include "market/state.h"

/*
 * Gives a new machine its planner, for `cluster` or else for its resource. The
 * caller releases that after a failure.
 */
qbid_status_t qb_cluster_market_open(const qbid_market_t *market,
                                     qb_market_machine_t *machine,
                                     const qbid_cluster_t *cluster,
                                     qbid_error_t *err);

#endif
