#include "profile/records.h"

#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"
#include "job/outcome.h"
#include "profile/jobs/lifecycle.h"
#include "profile/jobs/waiting.h"
#include "profile/query.h"

#include <float.h>
#include <math.h>

/* A job and its outcome, and what the profiler already has of them. */
typedef struct {
    const qbid_job_t *description;
    qbid_outcome_t outcome;
    double submit;
    qb_profile_report_t report;
    qb_profile_job_t *job; /* The same job, if it is open. */
    uint32_t task;         /* In that job. */
} qb_profile_record_t;

static bool has(const qb_profile_record_t *record, uint32_t field)
{
    return record->outcome.present & field;
}

/* Where the submit time is unknown, the earliest time known stands in. */
static double submit_of(const qb_profile_record_t *record,
                        const qb_profile_stats_t *stats)
{
    const qbid_outcome_t *outcome = &record->outcome;
    if (has(record, QBID_OUTCOME_SUBMIT))
        return outcome->submit;
    if (has(record, QBID_OUTCOME_START))
        return qb_max(outcome->start, -QB_MAX_MAGNITUDE);
    return has(record, QBID_OUTCOME_END) ? outcome->end : stats->last_end;
}

static void match_job(const qb_profile_table_t *table,
                      qb_profile_record_t *record, uint64_t identity)
{
    record->job = qb_profile_find_named(table, record->report.key);
    if (record->job)
        return;
    qb_profile_job_t *job = qb_profile_find_named(table, identity);
    /* One that holds another end is another run of a requeued job. */
    if (job && !job->held.has_end && record->outcome.task < job->tasks) {
        record->job = job;
        record->task = record->outcome.task;
    }
}

static qbid_status_t read_record(const qbid_profiler_t *profiler,
                                 const qbid_job_t *job,
                                 const qbid_outcome_t *outcome,
                                 qb_profile_record_t *record, qbid_error_t *err)
{
    *record = (qb_profile_record_t){.description = job};
    QB_TRY(qb_outcome_read(&record->outcome, outcome, err));
    if (has(record, QBID_OUTCOME_SUBMIT) && has(record, QBID_OUTCOME_START))
        QB_TRY(qb_profile_check_start(record->outcome.start,
                                      record->outcome.submit, err));
    record->submit = submit_of(record, profiler->stats);

    uint64_t identity = 0;
    if (has(record, QBID_OUTCOME_SUBMIT))
        identity = qb_profile_identity(
            qb_profile_id_hash(qb_job_text(job, QBID_JOB_ID)), record->submit);
    record->report = qb_profile_report_make(
        &record->outcome, identity, record->outcome.task, record->submit);
    match_job(&profiler->table, record, identity);
    return QBID_OK;
}

static qbid_status_t refuse_repeat(const qb_profile_record_t *record,
                                   qbid_error_t *err)
{
    return qb_fail(err, QBID_ERR_REFUSED, "job '%.64s' is already known",
                   qb_job_text(record->description, QBID_JOB_ID));
}

static qbid_status_t check_is_new(const qbid_profiler_t *profiler,
                                  const qb_profile_record_t *record,
                                  qbid_error_t *err)
{
    const qb_profile_job_t *job = record->job;
    if (qb_profile_seen_has(&profiler->seen, record->report.key) ||
        (job && (job->held.has_end || qb_profile_job_task(job, record->task) ==
                                          QB_PROFILE_TASK_ENDED)))
        return refuse_repeat(record, err);
    if (!job && record->report.key &&
        record->report.end <= profiler->seen.horizon)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "job '%.64s' ended before the last %zu that were "
                       "learned, and may be among the earlier ones",
                       qb_job_text(record->description, QBID_JOB_ID),
                       profiler->seen.window);
    return QBID_OK;
}

/* A record is one task, whatever array its job describes. */
static qbid_status_t open_job(qbid_profiler_t *profiler,
                              qb_profile_record_t *record,
                              qbid_forecast_t *forecasts, qbid_error_t *err)
{
    qb_profile_query_t query =
        qb_profile_query_make(profiler, record->description, record->submit);
    query.tasks = 1;
    return qb_profile_job_open(profiler, &query, &record->report, forecasts,
                               &record->job, err);
}

qbid_status_t qbid_profiler_learn(qbid_profiler_t *profiler,
                                  const qbid_job_t *job,
                                  const qbid_outcome_t *outcome,
                                  qbid_error_t *err)
{
    if (!profiler || !job)
        return qb_fail_null(err);
    qb_profile_record_t record;
    QB_TRY(read_record(profiler, job, outcome, &record, err));
    QB_TRY(qb_profile_check_ended(&record.outcome, err));
    QB_TRY(check_is_new(profiler, &record, err));
    qbid_forecast_t forecasts[QB_PROFILE_TARGETS];
    if (!record.job)
        QB_TRY(open_job(profiler, &record, forecasts, err));
    qb_profile_job_finish(profiler, record.job, record.task, &record.report,
                          record.job->tasks > 1);
    return QBID_OK;
}

static void hold_events(qb_profile_table_t *table,
                        const qb_profile_record_t *record)
{
    const qbid_outcome_t *outcome = &record->outcome;
    qb_profile_job_t *job = record->job;
    qb_profile_held_t *held = &job->held;
    held->has_start = has(record, QBID_OUTCOME_START) && !job->running;
    held->start = qb_max(outcome->start, record->submit);
    held->has_end = outcome->ending != QBID_UNFINISHED;
    if (held->has_end)
        held->report = record->report;
    qb_profile_set_waiting(table, job, false);
    qb_profile_schedule(table, job);
    qb_profile_name_job(table, job, record->report.key);
}

/* Takes a later log's news of a job that is open. */
static qbid_status_t resume(qbid_profiler_t *profiler,
                            const qb_profile_record_t *record,
                            qbid_error_t *err)
{
    if (record->outcome.ending == QBID_UNFINISHED)
        return refuse_repeat(record, err);
    if (record->job->tasks > 1)
        qb_profile_job_finish(profiler, record->job, record->task,
                              &record->report, true);
    else
        hold_events(&profiler->table, record);
    return QBID_DONE;
}

qbid_status_t qb_profile_replay(qbid_profiler_t *profiler,
                                const qbid_job_t *job,
                                const qbid_outcome_t *outcome,
                                qb_profile_replayed_t *replayed,
                                qbid_error_t *err)
{
    qb_profile_record_t record;
    QB_TRY(read_record(profiler, job, outcome, &record, err));
    if (!has(&record, QBID_OUTCOME_SUBMIT))
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: a replay needs the submit time");
    qbid_status_t status = check_is_new(profiler, &record, err);
    if (status != QBID_OK || record.job) {
        /* A job that was met before begins a log that overlaps the last one. */
        profiler->replayed = qb_min(profiler->replayed, record.submit);
        return status == QBID_OK ? resume(profiler, &record, err) : status;
    }
    if (record.submit < profiler->replayed)
        return qb_fail(
            err, QBID_ERR_INVALID,
            "job '%.64s' is out of order: it was submitted at %.15g, before "
            "the previous record at %.15g; qbid_workload_load() sorts a log",
            qb_job_text(job, QBID_JOB_ID), record.submit, profiler->replayed);
    QB_TRY(open_job(profiler, &record, replayed->forecasts, err));
    hold_events(&profiler->table, &record);
    profiler->replayed = record.submit;
    replayed->ticket = record.job->ticket;
    replayed->is_late =
        record.job->user->ends && record.submit < record.job->user->last_end;
    return QBID_OK;
}

qbid_status_t qbid_profiler_replay(qbid_profiler_t *profiler,
                                   const qbid_job_t *job,
                                   const qbid_outcome_t *outcome,
                                   qbid_forecast_t *forecast, qbid_error_t *err)
{
    if (!profiler || !job)
        return qb_fail_null(err);
    qb_profile_replayed_t replayed;
    QB_TRY(qb_profile_replay(profiler, job, outcome, &replayed, err));
    qbid_forecast_copy(forecast, &replayed.forecasts[QB_PROFILE_RUN_TIME]);
    return QBID_OK;
}

qbid_status_t qbid_profiler_advance(qbid_profiler_t *profiler, double now,
                                    qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    if (now != INFINITY)
        QB_TRY(qb_check_time(now, "now", err));
    qb_profile_deliver(profiler, now);
    profiler->replayed = -DBL_MAX;
    return QBID_OK;
}
