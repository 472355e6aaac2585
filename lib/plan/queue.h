/* Keeping the jobs, their lineups and the totals in step. */
#ifndef QB_QUEUE_H
#define QB_QUEUE_H

#include "plan/planner.h"

#include <math.h>

/* Keeps 1.1, whose product with 1000 is a hair above 1100, at 1100. */
#define QB_ROUNDING_SLACK 1e-6

/* Thousandths, rounded so that no limit can be passed. */
static inline double qb_demand(double amount)
{
    return amount > 0
               ? fmax(ceil(amount * QB_THOUSANDTHS - QB_ROUNDING_SLACK), 1)
               : 0;
}

static inline double qb_supply(double amount)
{
    return floor(amount * QB_THOUSANDTHS + QB_ROUNDING_SLACK);
}

/* Joules, from thousandths of a watt. */
static inline double qb_energy(double power, double seconds)
{
    return power > 0 && seconds > 0 ? power * seconds / QB_THOUSANDTHS : 0;
}

/* The most that the store can ever give to one job. */
static inline double qb_energy_ceiling(const qb_store_t *store)
{
    if (store->capacity == 0)
        return INFINITY;
    return store->per_period > 0 ? store->capacity : store->charge;
}

uint32_t qb_planner_user_jobs(const qbid_planner_t *planner, uint64_t user);

/* Moves the clock, the store and the dependencies on to a checked time. */
void qb_planner_advance(qbid_planner_t *planner, double now);

/* Makes room for one more job, for all of its life. */
bool qb_planner_reserve(qbid_planner_t *planner, size_t dependencies);

/* Copies a job in. Give it its dependencies, then call qb_planner_line_up(). */
qb_planned_job_t *qb_planner_add(qbid_planner_t *planner, uint64_t key,
                                 const qb_planned_job_t *job);

/* Puts a job into the lineups of its phase. */
void qb_planner_line_up(qbid_planner_t *planner, qb_planned_job_t *job);

/* The reverse. */
void qb_planner_step_out(qbid_planner_t *planner, qb_planned_job_t *job);

/* Removes a job for good, and lets go of those that waited for it. */
void qb_planner_remove(qbid_planner_t *planner, qb_planned_job_t *job);

/* Sets the start and the expected end of a job that starts now. */
void qb_planner_time_start(const qbid_planner_t *planner,
                           qb_planned_job_t *job);

qb_slot_t qb_running_slot(const qb_planned_job_t *job);

/* Gives each job that has outrun its expected end a later one. */
void qb_planner_extend(qbid_planner_t *planner);

/* Seconds of waiting after which a job is overdue. */
double qb_planner_patience(const qbid_planner_t *planner);

#endif
