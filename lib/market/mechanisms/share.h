/* Running a machine's jobs at speeds in proportion to their weights. */
#ifndef QB_MARKET_SHARE_H
#define QB_MARKET_SHARE_H

#include "market/state.h"

extern const qb_market_execution_t qb_share_execution;

/* It is the bid itself, except on a crowded machine of pay-as-bid. */
static inline double qb_share_weight(const qb_market_machine_t *machine,
                                     double bid)
{
    return bid * (1 + machine->tilt * bid);
}

void qb_share_place(qbid_market_t *market, qb_market_slot_t slot,
                    uint32_t index);
void qb_share_leave(qbid_market_t *market, qb_market_slot_t slot);
void qb_share_expect_next(qbid_market_t *market, uint32_t index);

/* Counts the machine's progress from 0 again, and orders its jobs anew. */
void qb_share_restart(qbid_market_t *market, qb_market_machine_t *machine);

#endif
