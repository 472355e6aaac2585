/* The calls that change a job while it waits or runs. */
#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"
#include "plan/jobs.h"
#include "plan/queue/clock.h"
#include "plan/queue/describe.h"
#include "plan/queue/order.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"

#include <stdlib.h>

/* Keeps a rank finite. */
#define LEAST_WEIGHT 1e-18

typedef enum qb_plan_edit {
    HOLD,
    RELEASE,
    DEFER,
    PRIORITY,
    WEIGHT,
    SITE_FACTOR
} qb_plan_edit_t;

static void apply(qb_plan_job_t *job, qb_plan_edit_t edit, double value)
{
    qb_plan_history_t *history = &job->history;
    double eligible = qb_plan_eligible(job);
    switch (edit) {
    case HOLD:
        history->held = qb_min(history->held, value);
        break;
    case RELEASE:
        if (value > qb_max(history->held, eligible))
            history->ready =
                eligible + (value - qb_max(history->held, eligible));
        history->held = INFINITY;
        history->deferred = -INFINITY;
        break;
    case DEFER:
        history->deferred = value;
        break;
    case PRIORITY:
        history->priority = value;
        history->has_priority = true;
        break;
    case WEIGHT:
        history->weight = qb_max(value, LEAST_WEIGHT);
        break;
    case SITE_FACTOR:
        history->site_factor = value;
        break;
    }
}

static qbid_status_t edit_jobs(qbid_planner_t *planner, uint64_t key,
                               qb_plan_edit_t edit, double value,
                               qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    qb_plan_target_t target;
    QB_TRY(qb_jobs_select(planner, key, &target, err));
    if (edit <= DEFER)
        QB_TRY(qb_jobs_need_waiting(target.first, err));
    if (edit <= RELEASE)
        qb_clock_note_event(planner, value);
    for (qb_plan_job_t *job = target.first; job;
         job = qb_jobs_next(&target, job)) {
        apply(job, edit, value);
        qb_order_update(planner, job);
    }
    return QBID_OK;
}

qbid_status_t qbid_planner_hold(qbid_planner_t *planner, uint64_t key,
                                double now, qbid_error_t *err)
{
    QB_TRY(qb_check_time(now, "now", err));
    return edit_jobs(planner, key, HOLD, now, err);
}

qbid_status_t qbid_planner_release(qbid_planner_t *planner, uint64_t key,
                                   double now, qbid_error_t *err)
{
    QB_TRY(qb_check_time(now, "now", err));
    return edit_jobs(planner, key, RELEASE, now, err);
}

qbid_status_t qbid_planner_defer(qbid_planner_t *planner, uint64_t key,
                                 double until, qbid_error_t *err)
{
    if (until != INFINITY)
        QB_TRY(qb_check_time(until, "until", err));
    return edit_jobs(planner, key, DEFER, until, err);
}

qbid_status_t qbid_planner_set_priority(qbid_planner_t *planner, uint64_t key,
                                        double priority, qbid_error_t *err)
{
    QB_TRY(qb_check_finite(priority, "the priority", err));
    return edit_jobs(planner, key, PRIORITY, priority, err);
}

qbid_status_t qbid_planner_set_weight(qbid_planner_t *planner, uint64_t key,
                                      double weight, qbid_error_t *err)
{
    QB_TRY(qb_check_positive(weight, "the weight", err));
    return edit_jobs(planner, key, WEIGHT, weight, err);
}

qbid_status_t qbid_planner_set_site_factor(qbid_planner_t *planner,
                                           uint64_t key, double points,
                                           qbid_error_t *err)
{
    QB_TRY(qb_check_finite(points, "the site factor", err));
    return edit_jobs(planner, key, SITE_FACTOR, points, err);
}

qbid_status_t qbid_planner_set_forecast(qbid_planner_t *planner, uint64_t key,
                                        const qbid_forecast_t *forecast,
                                        qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    QB_TRY(qb_describe_check_forecast(forecast, err));
    qb_plan_target_t target;
    QB_TRY(qb_jobs_select(planner, key, &target, err));
    for (qb_plan_job_t *job = target.first; job;
         job = qb_jobs_next(&target, job)) {
        qb_describe_forecast(forecast, job);
        if (job->run) {
            qb_run_retime(planner, job);
        } else {
            qb_order_ask_rule(planner, job);
            qb_order_update(planner, job);
        }
    }
    return QBID_OK;
}

/* New records for the ones of a target, and its new waiter. */
typedef struct qb_plan_revision {
    qb_plan_job_t **jobs;
    size_t count;
    qb_graph_waiter_t *waiter;
} qb_plan_revision_t;

static qbid_status_t revise(qbid_planner_t *planner, uint64_t key,
                            const qb_plan_submission_t *submission,
                            qb_plan_target_t *target,
                            qb_plan_revision_t *revision, qbid_error_t *err)
{
    const qb_plan_job_t *first = target->first;
    revision->jobs = calloc(target->array ? target->array->records : 1,
                            sizeof(qb_plan_job_t *));
    if (!revision->jobs)
        return qb_fail_memory(err);
    QB_TRY(qb_describe(planner, submission, &revision->jobs[0], err));
    revision->count = 1;
    if (target->array || !first->array)
        QB_TRY(qb_jobs_make_waiter(planner, submission->job, key, first->name,
                                   &revision->waiter, err));
    while ((first = qb_jobs_next(target, first)))
        if (!(revision->jobs[revision->count++] =
                  qb_record_copy_job(planner, revision->jobs[0])))
            return qb_fail_memory(err);
    QB_TRY(qb_jobs_select(planner, key, target, err));
    if (!qb_record_reserve(planner, submission->job->dependency_count))
        return qb_fail_memory(err);
    return QBID_OK;
}

static void replace(qbid_planner_t *planner, qb_plan_job_t *old,
                    qb_plan_job_t *job, qb_graph_waiter_t *waiter)
{
    const char *id = job->id;
    job->id = old->id;
    old->id = id;
    job->name = old->name;
    job->key = old->key;
    job->tasks = old->tasks;
    job->history = old->history;
    job->history.is_sample = false; /* It may have grown. */
    job->array = old->array;
    job->waiter = job->array ? NULL : waiter;
    /* The array must outlast the moment in which it has no record. */
    if (job->array)
        job->array->records++;
    qb_record_remove(planner, old);
    qb_record_add(planner, job);
    if (job->array)
        job->array->records--;
    bool awaits = !qb_graph_is_free(qb_waiter_of(job));
    if (job->history.awaits && !awaits)
        job->history.ready = planner->now;
    job->history.awaits = awaits;
    qb_order_ask_rule(planner, job);
    qb_order_enter(planner, job);
}

static void commit(qbid_planner_t *planner, const qb_plan_target_t *target,
                   const qbid_job_t *description, qb_plan_revision_t *revision)
{
    qb_jobs_attach(planner, revision->waiter);
    if (target->array) {
        qb_graph_detach(&planner->graph, target->array->waiter);
        target->array->waiter = revision->waiter;
        target->array->throttle = qb_jobs_throttle(description);
    }
    for (qb_plan_job_t *old = target->first, *next = NULL; old; old = next) {
        next = qb_jobs_next(target, old);
        replace(planner, old, revision->jobs[--revision->count],
                revision->waiter);
    }
    revision->waiter = NULL;
}

qbid_status_t qbid_planner_change(qbid_planner_t *planner, uint64_t key,
                                  const qbid_job_t *job,
                                  const qbid_forecast_t *forecast, double now,
                                  qbid_error_t *err)
{
    if (!planner || !job)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    QB_TRY(qb_describe_check_forecast(forecast, err));
    qb_plan_target_t target;
    QB_TRY(qb_jobs_find(planner, key, &target, err));
    if (target.first && target.first->run) {
        target.first->request =
            qb_job_number(job, QBID_JOB_WALL_TIME, INFINITY);
        qb_clock_note_event(planner, now);
        return qbid_planner_set_forecast(planner, key, forecast, err);
    }
    if (!target.first)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "no task of the array is waiting");
    const qb_plan_submission_t submission = {.job = job,
                                             .forecast = forecast,
                                             .time = now,
                                             .counted = target.first->tasks};
    qb_plan_revision_t revision = {0};
    qbid_status_t status =
        revise(planner, key, &submission, &target, &revision, err);
    if (status == QBID_OK) {
        qb_clock_note_event(planner, now);
        commit(planner, &target, job, &revision);
    }
    while (revision.count > 0)
        qb_record_free_job(planner, revision.jobs[--revision.count]);
    free(revision.jobs);
    free(revision.waiter);
    return status;
}
