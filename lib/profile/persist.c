/* Saving and loading a profiler. docs/state.md describes the sections. */
#include "core/container.h"
#include "core/error.h"
#include "profile/profiler.h"

#include <math.h>

enum {
    HOLDS_START = 1 << 0,
    HOLDS_END = 1 << 1
};

static void write_held(qb_writer_t *writer, const qb_held_t *held)
{
    qb_put_u8(writer, (uint8_t)((held->has_start ? HOLDS_START : 0) |
                                (held->has_end ? HOLDS_END : 0)));
    if (held->has_start)
        qb_put_f64(writer, held->start);
    if (!held->has_end)
        return;
    qb_put_u64(writer, held->report.key);
    qb_put_u8(writer, (uint8_t)held->report.ending);
    qb_put_f64(writer, held->report.end);
    qb_put_f64(writer, held->report.run_time);
    qb_put_f64(writer, held->report.cpu_time);
    qb_put_f64(writer, held->report.cpus);
}

static void write_flight(qb_writer_t *writer, const qb_flight_t *flight)
{
    qb_put_u64(writer, flight->ticket);
    qb_put_u64(writer, flight->user->key);
    qb_put_u32(writer, flight->tasks);
    qb_put_bytes(writer, flight->states, qb_task_bytes(flight->tasks));
    qb_put_text(writer, flight->id);
    qb_put_u64(writer, flight->id_hash);
    qb_put_u64(writer, flight->identity);
    qb_put_f64(writer, flight->submit);
    qb_put_f64(writer, flight->started);
    qb_put_f64(writer, flight->used);
    qb_put_f64(writer, flight->request);
    qb_put_f64(writer, flight->cpus);
    qb_put_f64(writer, flight->estimate);
    qb_put_f64(writer, flight->bound);
    write_held(writer, &flight->held);
}

static void write_users(qb_writer_t *writer, const qbid_profiler_t *profiler)
{
    const qb_table_t *users = &profiler->roster.users;
    qb_put_u32(writer, (uint32_t)users->count);
    for (qb_user_t **user = qb_table_oldest(users); user;
         user = qb_table_next(users, user)) {
        qb_put_u64(writer, (*user)->key);
        if (profiler->model->write_user)
            profiler->model->write_user(profiler->shared, (*user)->model,
                                        writer);
    }
}

static void write_flights(qb_writer_t *writer, const qbid_profiler_t *profiler)
{
    const qb_table_t *flights = &profiler->roster.flights;
    qb_put_u64(writer, profiler->last_ticket);
    qb_put_u32(writer, (uint32_t)flights->count);
    for (qb_flight_t **flight = qb_table_oldest(flights); flight;
         flight = qb_table_next(flights, flight)) {
        write_flight(writer, *flight);
        if (profiler->model->write_ticket)
            profiler->model->write_ticket((*flight)->model, writer);
    }
}

static void write_profiler(const void *handle, qb_writer_t *writer)
{
    const qbid_profiler_t *profiler = handle;
    size_t mark = qb_begin_section(writer, "PROF", 1);
    qb_put_text(writer, profiler->model->name);
    qb_put_settings(writer, qb_profiler_schema, &profiler->settings);
    qb_put_settings(writer, profiler->model->schema, profiler->model_settings);
    qb_put_tally(writer, &profiler->tally);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "MODL", 1);
    if (profiler->model->write_shared)
        profiler->model->write_shared(profiler->shared, writer);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "USER", 1);
    write_users(writer, profiler);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "FLGT", 1);
    write_flights(writer, profiler);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "SEEN", 1);
    qb_put_ledger(writer, &profiler->ledger);
    qb_end_section(writer, mark);
}

/* Models get from a state only what they could get from a host. */
static void read_held(qb_reader_t *reader, qb_held_t *held)
{
    uint8_t holds = qb_get_u8(reader);
    held->has_start = holds & HOLDS_START;
    held->has_end = holds & HOLDS_END;
    if (held->has_start)
        held->start = qb_get_time(reader);
    if (!held->has_end)
        return;
    held->report.key = qb_get_u64(reader);
    held->report.ending = (qbid_ending_t)qb_get_u8(reader);
    held->report.end = qb_get_time(reader);
    held->report.run_time = qb_get_amount(reader);
    held->report.cpu_time = qb_get_time(reader);
    held->report.cpus = qb_get_amount(reader);
    qb_require(reader,
               qbid_ending_name(held->report.ending) &&
                   held->report.ending != QBID_UNFINISHED,
               "a job has an unknown ending");
}

static void read_tasks(qb_reader_t *reader, qb_roster_t *roster,
                       qb_flight_t *flight, const unsigned char *states)
{
    for (uint32_t task = 0; task < flight->tasks; task++) {
        unsigned state = qb_task_bits(states, task);
        if (!qb_require(reader, state <= QB_TASK_ENDED,
                        "a task has an unknown state"))
            return;
        qb_roster_set_task(roster, flight, task, (qb_task_state_t)state);
    }
    qb_require(reader, flight->open > 0, "a ticket has no tasks left");
}

static void read_details(qb_reader_t *reader, qb_roster_t *roster,
                         qb_flight_t *flight)
{
    qb_flight_set_id(flight, qb_get_text(reader));
    flight->id_hash = qb_get_u64(reader);
    qb_roster_name_flight(roster, flight, qb_get_u64(reader));
    flight->submit = qb_get_time(reader);
    flight->started = qb_get_time(reader);
    flight->used = qb_get_time(reader);
    flight->request = qb_get_amount(reader);
    flight->cpus = qb_get_amount(reader);
    flight->estimate = qb_get_f64(reader);
    flight->bound = qb_get_f64(reader);
    qb_require(reader,
               flight->cpus > 0 && flight->estimate > 0 && flight->bound > 0 &&
                   (flight->request == 0 || flight->bound <= flight->request),
               "a ticket's forecast is impossible");
    read_held(reader, &flight->held);
    qb_roster_schedule(roster, flight);
    qb_require(reader, flight->tasks == 1 || !flight->held.place,
               "an array holds an outcome back");
}

/* The readers below return false if memory runs out. */
static bool read_flight(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_roster_t *roster = &profiler->roster;
    qbid_ticket_t ticket = qb_get_u64(reader);
    qb_user_t *user = qb_roster_user(roster, qb_get_u64(reader));
    uint32_t tasks = qb_get_u32(reader);
    const unsigned char *states = qb_borrow(reader, qb_task_bytes(tasks));
    if (!qb_require(reader,
                    user && states && tasks && tasks <= QBID_MAX_TASKS &&
                        ticket && ticket <= profiler->last_ticket &&
                        !qb_roster_flight(roster, ticket),
                    "a ticket is impossible"))
        return true;
    if (!qb_roster_reserve_flight(roster, tasks))
        return false;
    qb_flight_t *flight = qb_roster_add_flight(roster, user, ticket, tasks);
    read_tasks(reader, roster, flight, states);
    read_details(reader, roster, flight);
    if (profiler->model->read_ticket)
        profiler->model->read_ticket(flight->model, reader);
    return true;
}

static bool read_flights(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    const unsigned char *outer = qb_enter_section(reader, "FLGT", 1);
    profiler->last_ticket = qb_get_u64(reader);
    size_t count = qb_get_count(reader, sizeof(qbid_ticket_t),
                                profiler->settings.max_jobs);
    for (size_t i = 0; i < count && !reader->problem; i++) {
        if (!read_flight(reader, profiler))
            return false;
    }
    qb_leave_section(reader, outer);
    return true;
}

static bool read_users(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_roster_t *roster = &profiler->roster;
    const unsigned char *outer = qb_enter_section(reader, "USER", 1);
    size_t count =
        qb_get_count(reader, sizeof(uint64_t), profiler->settings.max_users);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_roster_user(roster, key),
                        "a user is there twice"))
            break;
        if (!qb_roster_reserve_user(roster))
            return false;
        qb_user_t *user = qb_roster_add_user(roster, key);
        if (profiler->model->read_user)
            profiler->model->read_user(profiler->shared, user->model, reader);
    }
    qb_leave_section(reader, outer);
    return true;
}

static qbid_status_t read_profiler(qb_reader_t *reader, void **handle,
                                   qbid_error_t *err)
{
    const unsigned char *outer = qb_enter_section(reader, "PROF", 1);
    const char *name = qb_get_text(reader);
    if (reader->problem)
        return QBID_OK;
    const qb_model_t *model = NULL;
    if (qb_model_find(name, &model, NULL) != QBID_OK)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       QB_LATER_RELEASE "it holds the model '%.64s'", name);
    qbid_profiler_t *profiler = qb_profiler_allocate(model);
    if (!profiler)
        return qb_fail_memory(err);
    *handle = profiler;
    qb_get_settings(reader, qb_profiler_schema, &profiler->settings);
    qb_get_settings(reader, model->schema, profiler->model_settings);
    qb_get_tally(reader, &profiler->tally);
    qb_leave_section(reader, outer);
    profiler->kernel = qb_kernel_best();
    QB_TRY(qb_profiler_prepare(profiler, err));

    outer = qb_enter_section(reader, "MODL", 1);
    if (model->read_shared)
        model->read_shared(profiler->shared, reader);
    qb_leave_section(reader, outer);
    if (!read_users(reader, profiler) || !read_flights(reader, profiler))
        return qb_fail_memory(err);
    outer = qb_enter_section(reader, "SEEN", 1);
    qb_get_ledger(reader, &profiler->ledger);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_profiler(void *handle)
{
    qbid_profiler_free(handle);
}

static const qb_state_type_t type = {QBID_STATE_PROFILER, write_profiler,
                                     read_profiler, release_profiler};

qbid_status_t qbid_profiler_save(const qbid_profiler_t *profiler, void **bytes,
                                 size_t *size, qbid_error_t *err)
{
    return qb_state_save(&type, profiler, bytes, size, err);
}

qbid_status_t qbid_profiler_load(const void *bytes, size_t size,
                                 qbid_profiler_t **out, qbid_error_t *err)
{
    return qb_state_load(&type, bytes, size, out, err);
}

qbid_status_t qbid_profiler_save_file(const qbid_profiler_t *profiler,
                                      const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&type, profiler, path, err);
}

qbid_status_t qbid_profiler_load_file(const char *path, qbid_profiler_t **out,
                                      qbid_error_t *err)
{
    return qb_state_load_file(&type, path, out, err);
}

qbid_status_t qbid_profiler_clone(const qbid_profiler_t *profiler,
                                  qbid_profiler_t **out, qbid_error_t *err)
{
    QB_TRY(qb_state_clone(&type, profiler, out, err));
    (*out)->zone = profiler->zone;
    return QBID_OK;
}
