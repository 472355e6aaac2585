/* One call of qbid_planner_plan(): what is free, and what it has proposed. */
#ifndef QB_ROUND_H
#define QB_ROUND_H

#include "plan/queue.h"

struct qb_round {
    qbid_planner_t *planner;
    double now;
    double in_service;          /* Processors. */
    double cpus, power, energy; /* Free; the last two may be INFINITY. */
    qb_outlook_t outlook;
    size_t count; /* Of proposals. */
};

/* Whether a job could start now on an idle machine, once the store is full. */
bool qb_round_is_possible(const qb_round_t *round, const qb_slot_t *slot);

bool qb_round_fits(const qb_round_t *round, const qb_slot_t *slot);

bool qb_round_has_proposed(const qb_round_t *round, const qb_slot_t *slot);

/* The next job of a lineup that is possible and not proposed, or NULL. */
const qb_slot_t *qb_round_next(const qb_round_t *round,
                               const qb_lineup_t *lineup, qb_cursor_t *cursor);

#endif
