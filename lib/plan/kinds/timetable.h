/* A rough picture of what is free in future, in which to try out an order. */
#ifndef QB_PLAN_TIMETABLE_H
#define QB_PLAN_TIMETABLE_H

#include "plan/round/round.h"

/* The delays, in seconds from now, at which the future is sampled. */
#define QB_DELAYS 20
extern const double qb_delays[QB_DELAYS];

typedef struct qb_timetable_step {
    double from; /* Seconds from now. */
    double cpus, power;
} qb_timetable_step_t;

typedef struct qb_timetable {
    double energy, supply; /* Joules free now, and the mean watts to come. */
    size_t count;
    /* Each booking, the head's too, adds at most its start and its end. */
    qb_timetable_step_t steps[QB_DELAYS + 2 * (QB_PLAN_MAX_CHOSEN + 1)];
} qb_timetable_t;

void qb_timetable_init(qb_timetable_t *table, const qb_round_t *round);

/* Books a job into the first gap that holds it, and returns its delay. */
double qb_timetable_book(qb_timetable_t *table, const qb_plan_entry_t *entry,
                         double run_time);

#endif
