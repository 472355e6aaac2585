/* The calls of a host that learns from records, which may overlap. */
#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"
#include "job/outcome.h"
#include "profile/profiler.h"

#include <math.h>

/* A job and its outcome, and what the profiler already has of them. */
typedef struct record {
    const qbid_job_t *job;
    qbid_outcome_t outcome;
    double submit;
    qb_report_t report;
    qb_flight_t *flight; /* The same job, if it is in flight. */
    uint32_t task;       /* In that flight. */
} record_t;

static bool has(const record_t *record, uint32_t field)
{
    return record->outcome.present & field;
}

/* Where the submit time is unknown, the earliest time known stands in. */
static double submit_of(const record_t *record, const qb_tally_t *tally)
{
    const qbid_outcome_t *outcome = &record->outcome;
    if (has(record, QBID_OUTCOME_SUBMIT))
        return outcome->submit;
    if (has(record, QBID_OUTCOME_START))
        return qb_max(outcome->start, -QB_MAX_MAGNITUDE);
    return has(record, QBID_OUTCOME_END) ? outcome->end : tally->last_end;
}

static void match_flight(const qb_roster_t *roster, record_t *record,
                         uint64_t identity)
{
    record->flight = qb_roster_named(roster, record->report.key);
    if (record->flight)
        return;
    qb_flight_t *flight = qb_roster_named(roster, identity);
    /* One that holds another end is another run of a requeued job. */
    if (flight && !flight->held.has_end &&
        record->outcome.task < flight->tasks) {
        record->flight = flight;
        record->task = record->outcome.task;
    }
}

static qbid_status_t read_record(const qbid_profiler_t *profiler,
                                 const qbid_job_t *job,
                                 const qbid_outcome_t *outcome,
                                 record_t *record, qbid_error_t *err)
{
    *record = (record_t){.job = job};
    QB_TRY(qb_outcome_read(&record->outcome, outcome, err));
    record->submit = submit_of(record, &profiler->tally);
    uint64_t identity = 0;
    if (has(record, QBID_OUTCOME_SUBMIT))
        identity = qb_identity(qb_id_hash(qb_job_text(job, QBID_JOB_ID)),
                               record->submit);
    record->report = qb_report_make(&record->outcome, identity,
                                    record->outcome.task, record->submit);
    match_flight(&profiler->roster, record, identity);
    return QBID_OK;
}

static qbid_status_t refuse_repeat(const record_t *record, qbid_error_t *err)
{
    return qb_fail(err, QBID_ERR_REFUSED, "job '%.64s' is already known",
                   qb_job_text(record->job, QBID_JOB_ID));
}

static qbid_status_t check_is_new(const qbid_profiler_t *profiler,
                                  const record_t *record, qbid_error_t *err)
{
    const qb_flight_t *flight = record->flight;
    if (qb_ledger_has(&profiler->ledger, record->report.key) ||
        (flight && (flight->held.has_end ||
                    qb_flight_task(flight, record->task) == QB_TASK_ENDED)))
        return refuse_repeat(record, err);
    if (!flight && record->report.key &&
        record->report.end <= profiler->ledger.horizon)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "job '%.64s' ended before the last %zu that were "
                       "learned, and may be among the earlier ones",
                       qb_job_text(record->job, QBID_JOB_ID),
                       profiler->ledger.window);
    return QBID_OK;
}

/* A record is one task, whatever array its job describes. */
static qbid_status_t open_flight(qbid_profiler_t *profiler, record_t *record,
                                 qbid_forecast_t *forecast, qbid_error_t *err)
{
    qb_query_t query = qb_query_make(profiler, record->job, record->submit);
    query.tasks = 1;
    QB_TRY(qb_flight_reserve(profiler, &query, err));
    record->flight = qb_flight_open(profiler, &query, forecast);
    return QBID_OK;
}

qbid_status_t qbid_profiler_learn(qbid_profiler_t *profiler,
                                  const qbid_job_t *job,
                                  const qbid_outcome_t *outcome,
                                  qbid_error_t *err)
{
    if (!profiler || !job)
        return qb_fail_null(err);
    record_t record;
    QB_TRY(read_record(profiler, job, outcome, &record, err));
    QB_TRY(qb_check_ended(&record.outcome, err));
    QB_TRY(check_is_new(profiler, &record, err));
    if (!record.flight)
        QB_TRY(open_flight(profiler, &record, NULL, err));
    qb_flight_finish(profiler, record.flight, record.task, &record.report);
    return QBID_OK;
}

static void hold_events(qb_roster_t *roster, const record_t *record)
{
    const qbid_outcome_t *outcome = &record->outcome;
    qb_flight_t *flight = record->flight;
    qb_held_t *held = &flight->held;
    held->has_start = has(record, QBID_OUTCOME_START) && !flight->running;
    held->start = qb_max(outcome->start, record->submit);
    held->has_end = outcome->ending != QBID_UNFINISHED;
    if (held->has_end)
        held->report = record->report;
    qb_roster_schedule(roster, flight);
    qb_roster_name_flight(roster, flight, record->report.key);
}

/* Takes a later log's news of a job that is in flight. */
static qbid_status_t resume(qbid_profiler_t *profiler, const record_t *record,
                            qbid_error_t *err)
{
    if (record->outcome.ending == QBID_UNFINISHED)
        return refuse_repeat(record, err);
    if (record->flight->tasks > 1)
        qb_flight_finish(profiler, record->flight, record->task,
                         &record->report);
    else
        hold_events(&profiler->roster, record);
    return QBID_DONE;
}

qbid_status_t qbid_profiler_replay(qbid_profiler_t *profiler,
                                   const qbid_job_t *job,
                                   const qbid_outcome_t *outcome,
                                   qbid_forecast_t *forecast, qbid_error_t *err)
{
    if (!profiler || !job)
        return qb_fail_null(err);
    record_t record;
    QB_TRY(read_record(profiler, job, outcome, &record, err));
    if (!has(&record, QBID_OUTCOME_SUBMIT))
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: a replay needs the submit time");
    QB_TRY(check_is_new(profiler, &record, err));
    if (record.flight)
        return resume(profiler, &record, err);
    QB_TRY(open_flight(profiler, &record, forecast, err));
    hold_events(&profiler->roster, &record);
    return QBID_OK;
}

qbid_status_t qbid_profiler_advance(qbid_profiler_t *profiler, double now,
                                    qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    if (now != INFINITY)
        QB_TRY(qb_check_time(now, "now", err));
    qb_flights_deliver(profiler, now);
    return QBID_OK;
}
