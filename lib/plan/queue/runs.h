/* Jobs that run, and what they take from the machine, the store and shares. */
#ifndef QB_PLAN_RUNS_H
#define QB_PLAN_RUNS_H

#include "plan/types.h"

/* Keeps a run for each job, so that none needs memory to start in a pool. */
bool qb_run_reserve(qbid_planner_t *planner, size_t jobs);

/* A run with an empty claim; NULL if memory runs out. */
qb_plan_run_t *qb_run_new(qbid_planner_t *planner, qb_plan_shape_t *shape,
                          uint32_t entry, uint64_t key);

/* Accepts NULL. */
void qb_run_free(qbid_planner_t *planner, qb_plan_run_t *run);

/* Whether the sums would stay in range, however far a host has overbooked. */
bool qb_run_is_countable(const qbid_planner_t *planner,
                         const qb_plan_run_t *run);

/* The seconds that a job is expected to run if it starts. */
double qb_run_length(const qbid_planner_t *planner, const qb_plan_job_t *job);

/* Puts a run, whose job is set, on the timeline and under its limits. */
void qb_run_hold(qbid_planner_t *planner, qb_plan_run_t *run, double start,
                 double expected_end);
void qb_run_let_go(qbid_planner_t *planner, qb_plan_run_t *run);

/* Makes a job run that has its start, and has been charged for so far. */
void qb_run_resume(qbid_planner_t *planner, qb_plan_job_t *job,
                   qb_plan_run_t *run, double expected_end);

/* Makes a job that is outside the queue a running one. */
void qb_run_start(qbid_planner_t *planner, qb_plan_job_t *job,
                  qb_plan_run_t *run, double start);

/* The reverse. It frees the run. */
void qb_run_stop(qbid_planner_t *planner, qb_plan_job_t *job, double end);

/* Sets a running job's ends anew, from its request and forecast. */
void qb_run_retime(qbid_planner_t *planner, qb_plan_job_t *job);

/* Gives each job that has outrun its expected end a later one. */
void qb_run_extend_all(qbid_planner_t *planner);

/* Brings the store's charge up to now, before the draw changes. */
void qb_run_settle_store(qbid_planner_t *planner);

/* Frees the last plan's proposals that have not started. */
void qb_run_drop_proposals(qbid_planner_t *planner);

static inline qb_plan_run_t *qb_run_at(const qb_tree_node_t *forecast_end)
{
    return qb_tree_record(forecast_end, qb_plan_run_t,
                          hold.ends[QB_BY_FORECASTS].node);
}

/* Whether a proposal was made for a job as it is now. */
static inline bool qb_run_is_for(const qb_plan_run_t *run,
                                 const qb_plan_job_t *job)
{
    return run->entry < job->entry_count &&
           job->entries[run->entry].shape == run->shape;
}

static inline double qb_run_end(const qb_plan_run_t *run)
{
    return run->hold.ends[QB_BY_FORECASTS].node.key.rank;
}

#endif
