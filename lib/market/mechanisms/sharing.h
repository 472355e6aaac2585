/* Machines that run all their jobs at once, each paying its bid per hour. */
#ifndef QB_MARKET_SHARING_H
#define QB_MARKET_SHARING_H

#include "market/state.h"

/* The start of a sharing mechanism's state, which the schema fills. */
typedef struct qb_sharing {
    double reserve;
} qb_sharing_t;

extern const qb_option_t qb_sharing_schema[];

/* The share of a machine that a newcomer's bid would get. */
typedef double (*qb_share_fn)(const qbid_market_t *market,
                              const qb_market_machine_t *machine, double bid);

double qb_sharing_reserve(const qbid_market_t *market);

/* Offers the machine with the lowest bid total. */
void qb_sharing_quote(const qbid_market_t *market,
                      const qb_market_request_t *request, qb_share_fn share,
                      qb_market_offers_t *offers);

void qb_sharing_describe(const qbid_market_t *market,
                         const qb_market_request_t *truthful,
                         qbid_context_t *context);

qb_market_keys_t qb_sharing_keys(const qbid_market_t *market, uint32_t machine);

/* Starts a job, which pays its bid until its money is spent. */
void qb_sharing_join(qbid_market_t *market, qb_market_slot_t slot,
                     uint32_t machine);

/* Sets when a machine next finishes a job; INFINITY if that is unknown. */
void qb_sharing_expect(qbid_market_t *market, uint32_t machine,
                       qb_market_slot_t slot, double time);

/* A shared machine books no slots, so it can only charge for actual use. */
void qb_sharing_provider_added(qbid_market_t *market, uint32_t machine);

#endif
