/* Which jobs to lift. */
#ifndef QB_PLAN_STEERING_CHOICE_H
#define QB_PLAN_STEERING_CHOICE_H

#include "plan/round/round.h"
#include "plan/steering/types.h"

/* Fills the handle's picks in a trial round. It fails as the timeline does. */
void qb_choice_make(qbid_steering_t *steering, qb_round_t *round,
                    const qbid_steering_hooks_t *hooks);

#endif
