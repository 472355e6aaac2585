/* The kinds of planner, and the parts that they share. */
#ifndef QB_PLAN_KINDS_H
#define QB_PLAN_KINDS_H

#include "plan/types.h"

extern const qb_plan_kind_t qb_default_planner, qb_easy_planner,
    qb_easy_plus_planner, qb_satisfaction_planner, qb_head_start_planner,
    qb_site_planner;

/* The options that every kind has. */
extern const qb_option_t qb_plan_schema[];

/* NULL names the default. It fails with the names that there are. */
qbid_status_t qb_plan_find_kind(const char *name, const qb_plan_kind_t **kind,
                                qbid_error_t *err);

/* Seconds that stand for a job's length when jobs are ranked. */
double qb_default_length(const qbid_forecast_t *forecast);
qb_plan_ranks_t qb_default_rank(const qbid_planner_t *planner,
                                const qb_plan_entry_t *entry);
double qb_default_expect(const qb_plan_job_t *job, double elapsed);

/* The request; for a job without one, the most that its forecast allows. */
double qb_easy_expect(const qb_plan_job_t *job, double elapsed);

/* In [0, 1]; see qbid_planner_priority(). */
double qb_head_start_priority(const qb_plan_job_t *job, double width);

#endif
