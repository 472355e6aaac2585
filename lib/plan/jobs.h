/* What the calls about jobs share. */
#ifndef QB_PLAN_JOBS_H
#define QB_PLAN_JOBS_H

#include "plan/types.h"

/* The records that a key stands for: one, or an array's waiting ones. */
typedef struct qb_plan_target {
    qb_plan_job_t *first;   /* NULL if none of the array's tasks waits. */
    qb_plan_array_t *array; /* If the key is its own. */
} qb_plan_target_t;

qbid_status_t qb_jobs_find(const qbid_planner_t *planner, uint64_t key,
                           qb_plan_target_t *target, qbid_error_t *err);

/* As above, and gives a single task a record of its own. */
qbid_status_t qb_jobs_select(qbid_planner_t *planner, uint64_t key,
                             qb_plan_target_t *target, qbid_error_t *err);

/* NULL after the last. */
qb_plan_job_t *qb_jobs_next(const qb_plan_target_t *target,
                            const qb_plan_job_t *job);

qbid_status_t qb_jobs_need_waiting(const qb_plan_job_t *job, qbid_error_t *err);

/* Whether there is room for a job, or for an array of so many tasks. */
qbid_status_t qb_jobs_check_key(const qbid_planner_t *planner, uint64_t key,
                                uint32_t tasks, qbid_error_t *err);

/* Adds a new record under a key, into reserved room. It is in no order yet. */
void qb_jobs_admit(qbid_planner_t *planner, qb_plan_job_t *job, uint64_t key);

/* Checks a job's dependencies, and gives its waiter if it has any. */
qbid_status_t qb_jobs_make_waiter(qbid_planner_t *planner,
                                  const qbid_job_t *job, uint64_t key,
                                  uint64_t name, qb_graph_waiter_t **waiter,
                                  qbid_error_t *err);

/* Accepts NULL. */
void qb_jobs_attach(qbid_planner_t *planner, qb_graph_waiter_t *waiter);

static inline uint32_t qb_jobs_throttle(const qbid_job_t *job)
{
    return (uint32_t)qbid_job_number(job, QBID_JOB_MAX_RUNNING_TASKS,
                                     QBID_MAX_TASKS);
}

#endif
