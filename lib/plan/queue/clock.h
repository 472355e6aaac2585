/*
 * The planner's time. Nothing that a plan does to it is for good, so that the
 * next right time undoes a wrong one.
 */
#ifndef QB_PLAN_CLOCK_H
#define QB_PLAN_CLOCK_H

#include "plan/types.h"

/* Something has happened at a checked time, which may have passed. */
void qb_clock_note_event(qbid_planner_t *planner, double time);

/* Readies all for a round at a checked time. False if memory runs out. */
bool qb_clock_prepare(qbid_planner_t *planner, double now);

/* Ends each "not now" that lasts until something changes. */
void qb_clock_end_deferrals(qbid_planner_t *planner);

/* Seconds that make the site's scale of waiting. */
double qb_clock_patience(const qbid_planner_t *planner);

/* Seconds of waiting after which a job is overdue. */
double qb_clock_overdue(const qbid_planner_t *planner);

#endif
