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
    double wake;  /* When to look again at the jobs that it set aside. */
};

/* Whether a job could start now on an idle machine, once the store is full. */
bool qb_round_is_possible(const qb_round_t *round, const qb_slot_t *slot);

bool qb_round_fits(const qb_round_t *round, const qb_slot_t *slot);

/* In whole processors, so that a small machine keeps none back. */
double qb_round_share(const qb_round_t *round, double share);

/* Leaves a waiting job out of this round, and asks for another by `wake`. */
void qb_round_set_aside(qb_round_t *round, const qb_slot_t *slot, double wake);

/* The next job of a lineup that is possible and undecided, or NULL. */
const qb_slot_t *qb_round_next(const qb_round_t *round,
                               const qb_lineup_t *lineup, qb_cursor_t *cursor);

#endif
