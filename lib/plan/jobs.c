/* The calls through which a host tells of its jobs' submits and ends. */
#include "plan/jobs.h"

#include "core/error.h"
#include "job/job.h"
#include "plan/queue/clock.h"
#include "plan/queue/describe.h"
#include "plan/queue/order.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"

#include <inttypes.h>
#include <stdlib.h>

qbid_status_t qb_jobs_find(const qbid_planner_t *planner, uint64_t key,
                           qb_plan_target_t *target, qbid_error_t *err)
{
    *target = (qb_plan_target_t){qb_record_find_job(planner, key), NULL};
    if (target->first)
        return QBID_OK;
    qb_plan_array_t *array = qb_record_find_array(planner, key);
    if (!array || array->node.key.tie != key)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "no waiting or running job has the key %" PRIu64, key);
    *target =
        (qb_plan_target_t){qb_record_in_array(array->waiting.first), array};
    return QBID_OK;
}

qbid_status_t qb_jobs_select(qbid_planner_t *planner, uint64_t key,
                             qb_plan_target_t *target, qbid_error_t *err)
{
    QB_TRY(qb_jobs_find(planner, key, target, err));
    if (!target->array &&
        !(target->first = qb_record_isolate(planner, target->first, key)))
        return qb_fail_memory(err);
    return QBID_OK;
}

qb_plan_job_t *qb_jobs_next(const qb_plan_target_t *target,
                            const qb_plan_job_t *job)
{
    return target->array ? qb_record_in_array(qb_tree_next(&job->in_array))
                         : NULL;
}

qbid_status_t qb_jobs_need_waiting(const qb_plan_job_t *job, qbid_error_t *err)
{
    if (job && job->run)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "job %" PRIu64 " has already started", job->key);
    return QBID_OK;
}

qbid_status_t qb_jobs_make_waiter(qbid_planner_t *planner,
                                  const qbid_job_t *job, uint64_t key,
                                  uint64_t name, qb_graph_waiter_t **waiter,
                                  qbid_error_t *err)
{
    if (job->dependency_count == 0)
        return QBID_OK;
    QB_TRY(qb_graph_check(&planner->graph, job, name, QBID_AFTER_END, err));
    *waiter = qb_graph_waiter_new(job, key, name, QBID_AFTER_END);
    return *waiter ? QBID_OK : qb_fail_memory(err);
}

void qb_jobs_attach(qbid_planner_t *planner, qb_graph_waiter_t *waiter)
{
    double wait = planner->settings.dependency_wait;
    if (waiter)
        qb_graph_attach(&planner->graph, waiter,
                        wait < QB_LONGEST_RUN ? planner->now + wait : INFINITY);
}

qbid_status_t qb_jobs_check_key(const qbid_planner_t *planner, uint64_t key,
                                uint32_t tasks, qbid_error_t *err)
{
    if (key + tasks < key || (tasks && qb_record_is_taken(planner, key, tasks)))
        return qb_fail(err, QBID_ERR_INVALID,
                       "the array takes the key %" PRIu64 " and the %" PRIu32
                       " after it, and one is already in use or too large",
                       key, tasks);
    if (qb_record_is_taken(planner, key, 0))
        return qb_fail(
            err, QBID_ERR_INVALID, "the key %" PRIu64 " is already in use%s",
            key, qb_record_find_array(planner, key) ? " by an array" : "");
    if (planner->jobs.count >= planner->settings.max_jobs)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "%zu jobs wait or run, the limit of option 'max-jobs'",
                       planner->jobs.count);
    return QBID_OK;
}

void qb_jobs_admit(qbid_planner_t *planner, qb_plan_job_t *job, uint64_t key)
{
    job->key = key;
    job->history.serial = planner->serial + 1;
    planner->serial += job->tasks;
    qb_record_add(planner, job);
    qb_graph_enter(&planner->graph, job->name, job->tasks);
}

qbid_status_t qbid_planner_submit(qbid_planner_t *planner, uint64_t key,
                                  const qbid_job_t *job,
                                  const qbid_forecast_t *forecast, double now,
                                  qbid_error_t *err)
{
    if (!planner || !job)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    uint32_t tasks = (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1);
    QB_TRY(qb_jobs_check_key(planner, key, tasks > 1 ? tasks : 0, err));
    qb_plan_job_t *added = NULL;
    QB_TRY(qb_describe(
        planner,
        &(qb_plan_submission_t){.job = job, .forecast = forecast, .time = now},
        &added, err));
    qb_graph_waiter_t *waiter = NULL;
    qbid_status_t status =
        qb_jobs_make_waiter(planner, job, key, added->name, &waiter, err);
    if (status == QBID_OK &&
        (!qb_record_reserve(planner, job->dependency_count) ||
         (tasks > 1 && !(added->array = qb_record_new_array(
                             planner, key, tasks, qb_jobs_throttle(job))))))
        status = qb_fail_memory(err);
    if (status != QBID_OK) {
        free(waiter);
        qb_record_free_job(planner, added);
        return status;
    }
    qb_clock_note_event(planner, now);
    added->tasks = tasks;
    *(added->array ? &added->array->waiter : &added->waiter) = waiter;
    qb_jobs_admit(planner, added, key + (tasks > 1));
    qb_jobs_attach(planner, waiter);
    added->history.awaits = !qb_graph_is_free(waiter);
    qb_order_ask_rule(planner, added);
    qb_order_enter(planner, added);
    return QBID_OK;
}

static qbid_status_t stop_job(qbid_planner_t *planner, uint64_t key, double now,
                              qb_plan_job_t **job, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_plan_target_t target;
    QB_TRY(qb_jobs_find(planner, key, &target, err));
    if (target.array || !target.first->run)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "job %" PRIu64
                       " has not started; report its start, or cancel it",
                       key);
    *job = target.first;
    qb_clock_note_event(planner, now);
    qb_run_stop(planner, *job, now);
    qb_clock_end_deferrals(planner);
    return QBID_OK;
}

static void end_job(qbid_planner_t *planner, qb_plan_job_t *job, bool succeeded)
{
    uint64_t name = job->name;
    uint32_t tasks = job->tasks;
    qb_record_remove(planner, job);
    qb_graph_leave(&planner->graph, name, tasks, succeeded);
}

qbid_status_t qbid_planner_finish(qbid_planner_t *planner, uint64_t key,
                                  double now, qbid_error_t *err)
{
    qb_plan_job_t *job = NULL;
    QB_TRY(stop_job(planner, key, now, &job, err));
    end_job(planner, job, true);
    return QBID_OK;
}

qbid_status_t qbid_planner_fail(qbid_planner_t *planner, uint64_t key,
                                double now, qbid_error_t *err)
{
    qb_plan_job_t *job = NULL;
    QB_TRY(stop_job(planner, key, now, &job, err));
    end_job(planner, job, false);
    return QBID_OK;
}

qbid_status_t qbid_planner_requeue(qbid_planner_t *planner, uint64_t key,
                                   double now, qbid_error_t *err)
{
    qb_plan_job_t *job = NULL;
    QB_TRY(stop_job(planner, key, now, &job, err));
    if (job->array) {
        job->in_array.key.tie = key;
        qb_tree_insert(&job->array->waiting, &job->in_array);
        job->history.awaits = !qb_graph_is_free(job->array->waiter);
    }
    qb_order_ask_rule(planner, job);
    qb_order_enter(planner, job);
    return QBID_OK;
}

qbid_status_t qbid_planner_cancel(qbid_planner_t *planner, uint64_t key,
                                  double now, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_plan_target_t target;
    QB_TRY(qb_jobs_select(planner, key, &target, err));
    if (target.first && target.first->run)
        return qbid_planner_fail(planner, key, now, err);
    qb_clock_note_event(planner, now);
    for (qb_plan_job_t *job = target.first, *next = NULL; job; job = next) {
        next = qb_jobs_next(&target, job);
        end_job(planner, job, false);
    }
    return QBID_OK;
}

qbid_status_t qbid_planner_end_outside(qbid_planner_t *planner, const char *id,
                                       bool completed, double now,
                                       qbid_error_t *err)
{
    if (!planner || !id)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    uint64_t name = qb_graph_name(id);
    if (!name)
        return qb_fail(err, QBID_ERR_INVALID, "the identifier is empty");
    if (qb_graph_is_live(&planner->graph, name))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "'%.100s' is in this planner; finish or cancel it", id);
    if (!qb_graph_reserve(&planner->graph, 0))
        return qb_fail_memory(err);
    qb_clock_note_event(planner, now);
    qb_graph_enter(&planner->graph, name, 1);
    qb_graph_leave(&planner->graph, name, 1, completed);
    return QBID_OK;
}
