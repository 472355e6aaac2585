/* Making a market, for a host's own mechanism and for saved state. */
#ifndef QB_MARKET_MARKET_H
#define QB_MARKET_MARKET_H

#include "market/state.h"

/* A built-in one; NULL selects the default. */
qbid_status_t qb_market_find_mechanism(const char *name,
                                       const qb_market_mechanism_t **mechanism,
                                       qbid_error_t *err);

qbid_status_t qb_market_make(const qb_market_mechanism_t *mechanism,
                             const qbid_options_t *options, qbid_market_t **out,
                             qbid_error_t *err);

/* Makes room for one more machine. */
qbid_status_t qb_market_reserve_machine(qbid_market_t *market,
                                        qbid_error_t *err);

#endif
