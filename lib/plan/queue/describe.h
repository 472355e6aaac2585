/* From the host's job to a record, if it can ever run. */
#ifndef QB_PLAN_DESCRIBE_H
#define QB_PLAN_DESCRIBE_H

#include "plan/types.h"

typedef struct qb_plan_submission {
    const qbid_job_t *job;
    const qbid_forecast_t *forecast; /* May be NULL. */
    double time;
    uint32_t counted; /* Of its user's jobs, those that it replaces. */
    /* It has started, so nothing refuses it. The host may say on how many. */
    bool running;
    size_t node_count;
} qb_plan_submission_t;

/* Gives a record of one task that is outside the planner and has no key. */
qbid_status_t qb_describe(qbid_planner_t *planner,
                          const qb_plan_submission_t *submission,
                          qb_plan_job_t **out, qbid_error_t *err);

qbid_status_t qb_describe_check_forecast(const qbid_forecast_t *forecast,
                                         qbid_error_t *err);

/* Sets a record's forecast, within its request. It may be NULL. */
void qb_describe_forecast(const qbid_forecast_t *forecast, qb_plan_job_t *job);

qb_plan_context_t qb_describe_context(const qbid_planner_t *planner,
                                      const qbid_job_t *job, double time);

/* Whether a job's draw must be known. */
static inline bool qb_plan_meters_power(const qbid_planner_t *planner)
{
    return planner->machine.total[QB_POWER] < QB_ENDLESS ||
           planner->store.capacity > 0;
}

#endif
