/* Reading a planner's jobs, onto the saved cluster or another. */
#ifndef QB_PLAN_LOAD_JOBS_H
#define QB_PLAN_LOAD_JOBS_H

#include "plan/state/fields.h"

/* Reads the arrays, jobs, graph and proposals. Damage fails the reader. */
qbid_status_t qb_plan_load_jobs(const qb_plan_loader_t *loader);

#endif
