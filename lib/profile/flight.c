/* The life of a job in flight, on input that has been checked. */
#include "core/error.h"
#include "core/numeric.h"
#include "core/ticket.h"
#include "job/job.h"
#include "profile/profiler.h"

#include <string.h>

static void abandon(const qbid_profiler_t *profiler, qb_flight_t *flight,
                    uint32_t task)
{
    if (profiler->model->abandon)
        profiler->model->abandon(flight->user->model, flight->model,
                                 flight->ticket, task);
}

void qb_flight_drop(qbid_profiler_t *profiler, qb_flight_t *flight)
{
    for (uint32_t task = 0, left = flight->running; left; task++) {
        if (qb_flight_task(flight, task) == QB_TASK_RUNNING) {
            abandon(profiler, flight, task);
            left--;
        }
    }
    qb_roster_remove_flight(&profiler->roster, flight);
}

static void forget_flight(qbid_profiler_t *profiler, qb_flight_t *flight)
{
    /* It has been counted, so the same log must not bring it back. */
    if (flight->held.has_end)
        qb_ledger_enter(&profiler->ledger, flight->held.report.key,
                        flight->held.report.end);
    profiler->tally.forgotten += flight->open;
    qb_flight_drop(profiler, flight);
}

static void expire_flights(qbid_profiler_t *profiler, double now)
{
    qb_roster_t *roster = &profiler->roster;
    for (;;) {
        qb_flight_t *flight = qb_roster_idlest_flight(roster);
        if (!flight || now - flight->used <= profiler->settings.ticket_lifetime)
            return;
        if (flight->held.has_end)
            qb_roster_use_flight(roster, flight, now);
        else
            forget_flight(profiler, flight);
    }
}

/* An array that outweighs the whole limit may fly alone. */
static void make_room(qbid_profiler_t *profiler, uint32_t tasks)
{
    const qb_roster_t *roster = &profiler->roster;
    uint64_t needed = qb_flight_weight(tasks);
    while (roster->weight &&
           roster->weight + needed > profiler->settings.max_jobs)
        forget_flight(profiler, qb_roster_surplus_flight(roster));
}

static qb_user_t *admit_user(qbid_profiler_t *profiler, uint64_t key)
{
    qb_roster_t *roster = &profiler->roster;
    qb_user_t *user = qb_roster_user(roster, key);
    if (user) {
        qb_roster_use_user(roster, user);
        return user;
    }
    if (roster->users.count >= profiler->settings.max_users) {
        qb_user_t *idlest = qb_roster_idlest_user(roster);
        while (idlest->oldest)
            forget_flight(profiler, idlest->oldest);
        qb_roster_remove_user(roster, idlest);
        profiler->tally.forgotten_users++;
    }
    return qb_roster_add_user(roster, key);
}

qbid_status_t qb_flight_reserve(qbid_profiler_t *profiler,
                                const qb_query_t *query, qbid_error_t *err)
{
    qb_roster_t *roster = &profiler->roster;
    if (profiler->last_ticket == UINT64_MAX)
        return qb_fail(err, QBID_ERR_LIMIT, "no tickets are left");
    /* At the limit, a newcomer takes the block of the user who goes. */
    bool has_block = roster->users.count >= profiler->settings.max_users ||
                     qb_roster_user(roster, qb_user_key(query->job));
    if ((!has_block && !qb_roster_reserve_user(roster)) ||
        !qb_roster_reserve_flight(roster, query->tasks))
        return qb_fail_memory(err);
    return QBID_OK;
}

void qb_flight_set_id(qb_flight_t *flight, const char *id)
{
    memset(flight->id, 0, sizeof flight->id);
    memcpy(flight->id, id, strnlen(id, sizeof flight->id - 1));
}

qb_flight_t *qb_flight_open(qbid_profiler_t *profiler, qb_query_t *query,
                            qbid_forecast_t *forecast)
{
    qb_flights_deliver(profiler, query->now);
    expire_flights(profiler, query->now);
    qb_user_t *user = admit_user(profiler, qb_user_key(query->job));
    make_room(profiler, query->tasks);
    query->in_flight = user->open;
    qb_flight_t *flight = qb_roster_add_flight(
        &profiler->roster, user, qb_ticket_issue(&profiler->last_ticket),
        query->tasks);

    qbid_forecast_t unwanted;
    if (!forecast)
        forecast = &unwanted;
    if (profiler->model->submit)
        profiler->model->submit(profiler->shared, user->model, flight->model,
                                query, forecast);
    else
        profiler->model->predict(profiler->shared, user->model, query,
                                 forecast);

    const char *id = qb_job_text(query->job, QBID_JOB_ID);
    qb_flight_set_id(flight, id);
    flight->id_hash = qb_id_hash(id);
    flight->submit = flight->used = query->now;
    flight->request = query->request;
    flight->cpus = query->cpus;
    flight->estimate = forecast->wall_time;
    flight->bound = forecast->bound;
    return flight;
}

void qb_flight_start(qbid_profiler_t *profiler, qb_flight_t *flight,
                     uint32_t task, double now)
{
    qb_roster_t *roster = &profiler->roster;
    qb_roster_set_task(roster, flight, task, QB_TASK_RUNNING);
    qb_roster_use_flight(roster, flight, now);
    qb_roster_use_user(roster, flight->user);
    flight->started = now;
    if (profiler->model->start)
        profiler->model->start(flight->user->model, flight->model,
                               flight->ticket, task, now);
}

static void teach(qbid_profiler_t *profiler, qb_flight_t *flight, uint32_t task,
                  const qb_report_t *report)
{
    const qb_result_t result = {
        .ticket = flight->ticket,
        .task = task,
        .ending = report->ending,
        .id = flight->id,
        .end = report->end,
        .run_time = report->run_time,
        .actual = flight->request > 0
                      ? qb_min(report->run_time, flight->request)
                      : report->run_time,
        .cpu_time = report->cpu_time,
        .cpus = report->cpus > 0 ? report->cpus : flight->cpus,
        .request = flight->request,
        .estimate = flight->estimate,
        .bound = flight->bound,
        .started = qb_flight_task(flight, task) == QB_TASK_RUNNING};
    qb_tally_add(&profiler->tally, &result);
    if (profiler->model->finish)
        profiler->model->finish(profiler->shared, flight->user->model,
                                flight->model, &result);
}

void qb_flight_finish(qbid_profiler_t *profiler, qb_flight_t *flight,
                      uint32_t task, const qb_report_t *report)
{
    qb_roster_t *roster = &profiler->roster;
    bool is_new = !qb_ledger_has(&profiler->ledger, report->key);
    if (is_new && report->run_time > 0) {
        teach(profiler, flight, task, report);
    } else {
        profiler->tally.never_ran += is_new;
        if (qb_flight_task(flight, task) == QB_TASK_RUNNING)
            abandon(profiler, flight, task);
    }
    qb_ledger_enter(&profiler->ledger, report->key, report->end);
    qb_roster_set_task(roster, flight, task, QB_TASK_ENDED);
    qb_roster_use_user(roster, flight->user);
    if (flight->open)
        qb_roster_use_flight(roster, flight, report->end);
    else
        qb_roster_remove_flight(roster, flight);
}

/* Only a flight of one task holds events. */
void qb_flights_deliver(qbid_profiler_t *profiler, double now)
{
    qb_roster_t *roster = &profiler->roster;
    while (roster->agenda.count && roster->agenda.entries[0].key <= now) {
        qb_flight_t *flight =
            qb_heap_first(&roster->agenda, qb_flight_t, held.place);
        qb_held_t *held = &flight->held;
        if (held->has_start) {
            held->has_start = false;
            qb_roster_schedule(roster, flight);
            if (!flight->running)
                qb_flight_start(profiler, flight, 0, held->start);
        } else {
            qb_flight_finish(profiler, flight, 0, &held->report);
        }
    }
}
