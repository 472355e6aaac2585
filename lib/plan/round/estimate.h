/* A quick look at when one job should start. */
#ifndef QB_PLAN_ESTIMATE_H
#define QB_PLAN_ESTIMATE_H

#include "plan/types.h"

/* The job need not be in the queue. False if memory runs out. */
bool qb_estimate_start(qbid_planner_t *planner, qb_plan_job_t *job,
                       qbid_start_estimate_t *estimate);

#endif
