/* The plain fields of a market's parts, which are saved as they are. */
#ifndef QB_MARKET_FIELDS_H
#define QB_MARKET_FIELDS_H

#include "market/state.h"

#define QB_MARKET_STATE_VERSION 1

void qb_transfer_machine(qb_transfer_t io, qb_market_machine_t *machine);
void qb_transfer_job(qb_transfer_t io, qb_market_job_t *job);
void qb_transfer_timer(qb_transfer_t io, qb_market_timer_t *timer);
void qb_transfer_notice(qb_transfer_t io, qb_market_pending_notice_t *pending);

#endif
