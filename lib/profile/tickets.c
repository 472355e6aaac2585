/* The calls of a host that follows its jobs as they happen. */
#include "core/error.h"
#include "core/ticket.h"
#include "job/outcome.h"
#include "profile/profiler.h"

#include <inttypes.h>

/* Clocks get set back, but not by a day: such an end is on another clock. */
#define CLOCK_SLACK 86400.0

qbid_status_t qbid_profiler_submit(qbid_profiler_t *profiler,
                                   const qbid_job_t *job, double now,
                                   qbid_forecast_t *forecast,
                                   qbid_ticket_t *ticket, qbid_error_t *err)
{
    if (!profiler || !job || !ticket)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_query_t query = qb_query_make(profiler, job, now);
    QB_TRY(qb_flight_reserve(profiler, &query, err));
    qb_flight_t *flight = qb_flight_open(profiler, &query, forecast);
    qb_roster_name_flight(&profiler->roster, flight,
                          qb_identity(flight->id_hash, now));
    *ticket = flight->ticket;
    return QBID_OK;
}

static qbid_status_t find_flight(const qbid_profiler_t *profiler,
                                 qbid_ticket_t ticket, qb_flight_t **flight,
                                 qbid_error_t *err)
{
    *flight = qb_roster_flight(&profiler->roster, ticket);
    return *flight ? QBID_OK
                   : qb_fail_ticket(err, profiler->last_ticket, ticket);
}

/* Finds the flight of a task that may still move on to `next`. */
static qbid_status_t find_task(const qbid_profiler_t *profiler,
                               qbid_ticket_t ticket, uint32_t task,
                               qb_task_state_t next, qb_flight_t **flight,
                               qbid_error_t *err)
{
    QB_TRY(find_flight(profiler, ticket, flight, err));
    if (task >= (*flight)->tasks)
        return qb_fail(err, QBID_ERR_INVALID,
                       "ticket %" PRIu64 " has no task %" PRIu32
                       "; its last is %" PRIu32,
                       ticket, task, (*flight)->tasks - 1);
    qb_task_state_t state = qb_flight_task(*flight, task);
    if (state >= next)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "task %" PRIu32 " of ticket %" PRIu64 " has already %s",
                       task, ticket,
                       state == QB_TASK_ENDED ? "ended" : "started");
    return QBID_OK;
}

qbid_status_t qbid_profiler_start(qbid_profiler_t *profiler,
                                  qbid_ticket_t ticket, uint32_t task,
                                  double now, qbid_error_t *err)
{
    if (!profiler)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_flight_t *flight = NULL;
    QB_TRY(find_task(profiler, ticket, task, QB_TASK_RUNNING, &flight, err));
    qb_flight_start(profiler, flight, task, now);
    return QBID_OK;
}

/* A host that has announced a job's start need not repeat it at the end. */
static void recall_start(const qb_flight_t *flight, qbid_outcome_t *outcome)
{
    uint32_t times = outcome->present & (QBID_OUTCOME_START | QBID_OUTCOME_END |
                                         QBID_OUTCOME_RUN_TIME);
    if (flight->tasks > 1 || !flight->running || times & QBID_OUTCOME_START)
        return;
    outcome->present |= QBID_OUTCOME_START;
    outcome->start = flight->started;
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
    QB_TRY(qb_check_ended(&outcome, err));
    qb_flight_t *flight = NULL;
    QB_TRY(
        find_task(profiler, ticket, outcome.task, QB_TASK_ENDED, &flight, err));

    recall_start(flight, &outcome);
    double submit =
        outcome.present & QBID_OUTCOME_SUBMIT ? outcome.submit : flight->submit;
    if ((outcome.present & QBID_OUTCOME_END) &&
        outcome.end < submit - CLOCK_SLACK)
        return qb_fail(
            err, QBID_ERR_INVALID,
            "outcome: it ends at %.15g, long before its submit at %.15g",
            outcome.end, submit);
    if (id)
        qb_flight_set_id(flight, id);
    uint64_t identity =
        qb_identity(id ? qb_id_hash(id) : flight->id_hash, submit);
    qb_report_t report =
        qb_report_make(&outcome, identity, id ? 0 : outcome.task, submit);
    qb_flight_finish(profiler, flight, outcome.task, &report);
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
    qb_flight_t *flight = NULL;
    QB_TRY(find_flight(profiler, ticket, &flight, err));
    profiler->tally.never_ran += flight->open;
    qb_flight_drop(profiler, flight);
    return QBID_OK;
}
