/* The round of every kind of planner but `site`. */
#ifndef QB_PLAN_BACKFILL_H
#define QB_PLAN_BACKFILL_H

#include "plan/round/round.h"

void qb_backfill_plan(qb_round_t *round);

/* Once there are enough reservations, closes each lane that has one. */
void qb_backfill_close_lanes(const qb_round_t *round);

/* The terms on which an entry's reservation is booked. */
qb_booking_terms_t qb_backfill_terms(const qb_round_t *round,
                                     const qb_plan_entry_t *entry);

#endif
