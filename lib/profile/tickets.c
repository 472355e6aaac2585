/* The calls of a host that follows its jobs as they happen. */
#include "core/collections/hash.h"
#include "core/error.h"
#include "job/outcome.h"
#include "profile/jobs/lifecycle.h"
#include "profile/jobs/waiting.h"
#include "profile/query.h"

#include <inttypes.h>

qbid_status_t qbid_profiler_submit(qbid_profiler_t *profiler,
                                   const qbid_job_t *job, double now,
                                   qbid_forecast_t *forecast,
                                   qbid_ticket_t *ticket, qbid_error_t *err)
{
    if (!profiler || !job || !ticket)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_profile_query_t query = qb_profile_query_make(profiler, job, now);
    qbid_forecast_t forecasts[QB_PROFILE_TARGETS];
    qb_profile_job_t *opened = NULL;
    QB_TRY(
        qb_profile_job_open(profiler, &query, NULL, forecasts, &opened, err));
    qbid_forecast_copy(forecast, &forecasts[QB_PROFILE_RUN_TIME]);
    qb_profile_set_waiting(&profiler->table, opened, true);
    qb_profile_allow(&profiler->table, opened->user, 1);
    qb_profile_name_job(&profiler->table, opened,
                        qb_profile_identity(opened->id_hash, now));
    *ticket = opened->ticket;
    return QBID_OK;
}

static qbid_status_t find_job(const qbid_profiler_t *profiler,
                              qbid_ticket_t ticket, qb_profile_job_t **job,
                              qbid_error_t *err)
{
    *job = qb_profile_find_job(&profiler->table, ticket);
    return *job ? QBID_OK : qb_fail_closed_ticket(err, ticket);
}

static void refresh(qbid_profiler_t *profiler, qb_profile_job_t *job,
                    double now, qbid_forecast_t *forecast)
{
    qb_profile_job_refresh(profiler, job, QB_PROFILE_RUN_TIME, now, forecast);
    job->ends_at_forecast = job->user->ends;
    qb_profile_set_waiting(&profiler->table, job, qb_profile_is_waiting(job));
}

qbid_status_t qbid_profiler_refresh(qbid_profiler_t *profiler,
                                    qbid_ticket_t ticket, double now,
                                    qbid_forecast_t *forecast,
                                    qbid_error_t *err)
{
    if (!profiler || !forecast)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_profile_job_t *job = NULL;
    QB_TRY(find_job(profiler, ticket, &job, err));
    refresh(profiler, job, now, forecast);
    return QBID_OK;
}

qbid_status_t qbid_profiler_refresh_next(qbid_profiler_t *profiler, double now,
                                         qbid_forecast_t *forecast,
                                         qbid_ticket_t *ticket,
                                         qbid_error_t *err)
{
    if (!profiler || !forecast || !ticket)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_profile_job_t *job = qb_profile_take_due(&profiler->table);
    if (!job)
        return QBID_DONE;
    refresh(profiler, job, now, forecast);
    *ticket = job->ticket;
    return QBID_OK;
}

/* Finds the job of a task that may still move on to `next`. */
static qbid_status_t find_task(const qbid_profiler_t *profiler,
                               qbid_ticket_t ticket, uint32_t task,
                               qb_profile_task_state_t next,
                               qb_profile_job_t **job, qbid_error_t *err)
{
    QB_TRY(find_job(profiler, ticket, job, err));
    if (task >= (*job)->tasks)
        return qb_fail(err, QBID_ERR_INVALID,
                       "ticket %" PRIu64 " has no task %" PRIu32
                       "; its last is %" PRIu32,
                       ticket, task, (*job)->tasks - 1);
    qb_profile_task_state_t state = qb_profile_job_task(*job, task);
    if (state >= next && state != QB_PROFILE_TASK_INTERRUPTED)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "task %" PRIu32 " of ticket %" PRIu64 " has already %s",
                       task, ticket,
                       state == QB_PROFILE_TASK_ENDED ? "ended" : "started");
    return QBID_OK;
}

qbid_status_t qbid_profiler_start(qbid_profiler_t *profiler,
                                  qbid_ticket_t ticket, uint32_t task,
                                  double now, qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_profile_job_t *job = NULL;
    QB_TRY(
        find_task(profiler, ticket, task, QB_PROFILE_TASK_RUNNING, &job, err));
    QB_TRY(qb_profile_check_start(now, job->submit, err));
    qb_profile_job_start(profiler, job, task, now);
    return QBID_OK;
}

/* A host that has announced a job's start need not repeat it at the end. */
static void recall_start(const qb_profile_job_t *job, qbid_outcome_t *outcome)
{
    uint32_t times = outcome->present & (QBID_OUTCOME_START | QBID_OUTCOME_END |
                                         QBID_OUTCOME_RUN_TIME);
    if (job->tasks > 1 || !job->running || times & QBID_OUTCOME_START)
        return;
    outcome->present |= QBID_OUTCOME_START;
    outcome->start = job->started;
    if (times == QBID_OUTCOME_END && outcome->end > outcome->start)
        outcome->run_time = outcome->end - outcome->start;
}

/* `id` is NULL to go by the one given at the submit. */
static qbid_status_t finish(qbid_profiler_t *profiler, qbid_ticket_t ticket,
                            const char *id, const qbid_outcome_t *theirs,
                            qbid_error_t *err)
{
    qbid_outcome_t outcome;
    QB_TRY(qb_outcome_read(&outcome, theirs, err));
    QB_TRY(qb_profile_check_ended(&outcome, err));
    qb_profile_job_t *job = NULL;
    QB_TRY(find_task(profiler, ticket, outcome.task, QB_PROFILE_TASK_ENDED,
                     &job, err));

    recall_start(job, &outcome);
    double submit =
        outcome.present & QBID_OUTCOME_SUBMIT ? outcome.submit : job->submit;
    if (outcome.present & (QBID_OUTCOME_START | QBID_OUTCOME_END))
        QB_TRY(qb_profile_check_start(
            outcome.present & QBID_OUTCOME_START ? outcome.start : outcome.end,
            submit, err));
    uint64_t identity =
        qb_profile_identity(id ? qb_profile_id_hash(id) : job->id_hash, submit);
    qb_profile_report_t report = qb_profile_report_make(
        &outcome, identity, id ? 0 : outcome.task, submit);
    /* The ticket stays for another run, so this one must be recognised. */
    if (outcome.ending == QBID_INTERRUPTED && !report.key)
        report.key =
            qb_hash_number(qb_hash_add(ticket, outcome.task), report.end) | 1;
    if (qb_profile_job_task(job, outcome.task) == QB_PROFILE_TASK_INTERRUPTED &&
        qb_profile_seen_has(&profiler->seen, report.key))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "this run of task %" PRIu32 " of ticket %" PRIu64
                       " has already ended",
                       outcome.task, ticket);
    if (id)
        qb_profile_job_set_id(job, id);
    qb_profile_job_finish(profiler, job, outcome.task, &report, true);
    return QBID_OK;
}

qbid_status_t qbid_profiler_finish(qbid_profiler_t *profiler,
                                   qbid_ticket_t ticket,
                                   const qbid_outcome_t *outcome,
                                   qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    return finish(profiler, ticket, NULL, outcome, err);
}

qbid_status_t qbid_profiler_finish_as(qbid_profiler_t *profiler,
                                      qbid_ticket_t ticket, const char *id,
                                      const qbid_outcome_t *outcome,
                                      qbid_error_t *err)
{
    if (!profiler || !id)
        return qb_fail_null(err);
    return finish(profiler, ticket, id, outcome, err);
}

qbid_status_t qbid_profiler_cancel(qbid_profiler_t *profiler,
                                   qbid_ticket_t ticket, qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    qb_profile_job_t *job = NULL;
    QB_TRY(find_job(profiler, ticket, &job, err));
    profiler->stats->never_ran += job->open;
    qb_profile_job_drop(profiler, job);
    return QBID_OK;
}
