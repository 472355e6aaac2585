/* What came of earlier lifts, and what follows from that for the next. */
#ifndef QB_PLAN_STEERING_OUTCOMES_H
#define QB_PLAN_STEERING_OUTCOMES_H

#include "plan/round/round.h"
#include "plan/steering/types.h"

/* Makes room for a review and for one choice. False if memory runs out. */
bool qb_outcomes_reserve(qbid_steering_t *steering);

/* Compares the records with the planner. */
void qb_outcomes_review(qbid_steering_t *steering, qb_round_t *round);

/* Records the picks. An observer drops those that it has made before. */
void qb_outcomes_note_picks(qbid_steering_t *steering);

bool qb_outcomes_is_backing_off(const qbid_steering_t *steering, uint64_t key,
                                uint64_t user, double now);

/* From 0 for a user whose lifted jobs end in time, to 1 if they cannot be
 * trusted to. */
double qb_outcomes_restraint(const qbid_steering_t *steering, uint64_t user,
                             double now);

#endif
