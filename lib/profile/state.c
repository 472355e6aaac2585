/* Saving and loading a profiler. docs/state.md describes the sections. */
#include "core/container.h"
#include "core/error.h"
#include "profile/jobs/lifecycle.h"
#include "profile/profiler.h"

#include <math.h>

enum {
    HOLDS_START = 1 << 0,
    HOLDS_END = 1 << 1
};

static void write_held(qb_writer_t *writer, const qb_profile_held_t *held)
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

static void write_job(qb_writer_t *writer, const qb_profile_job_t *job)
{
    qb_put_u64(writer, job->ticket);
    qb_put_u64(writer, job->user->key);
    qb_put_u32(writer, job->tasks);
    qb_put_bytes(writer, job->states, qb_profile_task_bytes(job->tasks));
    qb_put_text(writer, job->id);
    qb_put_u64(writer, job->id_hash);
    qb_put_u64(writer, job->identity);
    qb_put_f64(writer, job->submit);
    qb_put_f64(writer, job->started);
    qb_put_f64(writer, job->used);
    qb_put_f64(writer, job->request);
    qb_put_f64(writer, job->cpus);
    qb_put_f64(writer, job->estimate);
    qb_put_f64(writer, job->bound);
    write_held(writer, &job->held);
}

static void write_users(qb_writer_t *writer, const qbid_profiler_t *profiler)
{
    const qb_table_t *users = &profiler->table.users;
    qb_put_u32(writer, (uint32_t)users->count);
    for (qb_profile_user_t **user = qb_table_oldest(users); user;
         user = qb_table_next(users, user)) {
        qb_put_u64(writer, (*user)->key);
        if (profiler->model->write_user)
            profiler->model->write_user(profiler->shared, (*user)->model,
                                        writer);
    }
}

static void write_jobs(qb_writer_t *writer, const qbid_profiler_t *profiler)
{
    const qb_table_t *jobs = &profiler->table.jobs;
    qb_put_u64(writer, profiler->last_ticket);
    qb_put_u32(writer, (uint32_t)jobs->count);
    for (qb_profile_job_t **job = qb_table_oldest(jobs); job;
         job = qb_table_next(jobs, job)) {
        write_job(writer, *job);
        if (profiler->model->write_ticket)
            profiler->model->write_ticket((*job)->model, writer);
    }
}

static void write_profiler(const void *handle, qb_writer_t *writer)
{
    const qbid_profiler_t *profiler = handle;
    size_t mark = qb_begin_section(writer, "PROF", 1);
    qb_put_text(writer, profiler->model->name);
    qb_put_settings(writer, qb_profiler_schema, &profiler->settings);
    qb_put_settings(writer, profiler->model->schema, profiler->model_settings);
    qb_profile_put_stats(writer, &profiler->stats);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "MODL", 2);
    if (profiler->model->write_shared)
        profiler->model->write_shared(profiler->shared, writer);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "USER", 2);
    write_users(writer, profiler);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "FLGT", 2);
    write_jobs(writer, profiler);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "SEEN", 1);
    qb_profile_put_seen(writer, &profiler->seen);
    qb_end_section(writer, mark);
}

/* Models get from a state only what they could get from a host. */
static void read_held(qb_reader_t *reader, qb_profile_held_t *held)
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

static void read_tasks(qb_reader_t *reader, qb_profile_table_t *table,
                       qb_profile_job_t *job, const unsigned char *states)
{
    for (uint32_t task = 0; task < job->tasks; task++) {
        unsigned state = qb_profile_task_bits(states, task);
        if (!qb_require(reader, state <= QB_PROFILE_TASK_ENDED,
                        "a task has an unknown state"))
            return;
        qb_profile_set_task(table, job, task, (qb_profile_task_state_t)state);
    }
    qb_require(reader, job->open > 0, "a ticket has no tasks left");
}

static void read_details(qb_reader_t *reader, qb_profile_table_t *table,
                         qb_profile_job_t *job)
{
    qb_profile_job_set_id(job, qb_get_text(reader));
    job->id_hash = qb_get_u64(reader);
    qb_profile_name_job(table, job, qb_get_u64(reader));
    job->submit = qb_get_time(reader);
    job->started = qb_get_time(reader);
    job->used = qb_get_time(reader);
    job->request = qb_get_amount(reader);
    job->cpus = qb_get_amount(reader);
    job->estimate = qb_get_f64(reader);
    job->bound = qb_get_f64(reader);
    qb_require(reader,
               job->cpus > 0 && job->estimate > 0 && job->bound > 0 &&
                   (job->request == 0 || job->bound <= job->request),
               "a ticket's forecast is impossible");
    read_held(reader, &job->held);
    qb_profile_schedule(table, job);
    qb_require(reader, job->tasks == 1 || !job->held.place,
               "an array holds an outcome back");
}

/* The readers below return false if memory runs out. */
static bool read_job(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_profile_table_t *table = &profiler->table;
    qbid_ticket_t ticket = qb_get_u64(reader);
    qb_profile_user_t *user = qb_profile_find_user(table, qb_get_u64(reader));
    uint32_t tasks = qb_get_u32(reader);
    const unsigned char *states =
        qb_borrow(reader, qb_profile_task_bytes(tasks));
    if (!qb_require(reader,
                    user && states && tasks && tasks <= QBID_MAX_TASKS &&
                        ticket && ticket <= profiler->last_ticket &&
                        !qb_profile_find_job(table, ticket),
                    "a ticket is impossible"))
        return true;
    if (!qb_profile_reserve_job(table, tasks))
        return false;
    qb_profile_job_t *job = qb_profile_add_job(table, user, ticket, tasks);
    read_tasks(reader, table, job, states);
    read_details(reader, table, job);
    if (profiler->model->read_ticket)
        profiler->model->read_ticket(job->model, reader);
    return true;
}

static bool read_jobs(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    const unsigned char *outer = qb_enter_section(reader, "FLGT", 2);
    profiler->last_ticket = qb_get_u64(reader);
    size_t count = qb_get_count(reader, sizeof(qbid_ticket_t),
                                profiler->settings.max_jobs);
    for (size_t i = 0; i < count && !reader->problem; i++) {
        if (!read_job(reader, profiler))
            return false;
    }
    qb_leave_section(reader, outer);
    return true;
}

static bool read_users(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_profile_table_t *table = &profiler->table;
    const unsigned char *outer = qb_enter_section(reader, "USER", 2);
    size_t count =
        qb_get_count(reader, sizeof(uint64_t), profiler->settings.max_users);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_profile_find_user(table, key),
                        "a user is there twice"))
            break;
        if (!qb_profile_reserve_user(table))
            return false;
        qb_profile_user_t *user = qb_profile_add_user(table, key);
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
    const qb_profile_model_t *model = NULL;
    if (qb_profile_model_find(name, &model, NULL) != QBID_OK)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       QB_LATER_RELEASE "it holds the model '%.64s'", name);
    qbid_profiler_t *profiler = qb_profiler_allocate(model);
    if (!profiler)
        return qb_fail_memory(err);
    *handle = profiler;
    qb_get_settings(reader, qb_profiler_schema, &profiler->settings);
    qb_get_settings(reader, model->schema, profiler->model_settings);
    qb_profile_get_stats(reader, &profiler->stats);
    qb_leave_section(reader, outer);
    profiler->kernel = qb_kernel_best();
    QB_TRY(qb_profiler_prepare(profiler, err));

    outer = qb_enter_section(reader, "MODL", 2);
    if (model->read_shared)
        model->read_shared(profiler->shared, reader);
    qb_leave_section(reader, outer);
    if (!read_users(reader, profiler) || !read_jobs(reader, profiler))
        return qb_fail_memory(err);
    outer = qb_enter_section(reader, "SEEN", 1);
    qb_profile_get_seen(reader, &profiler->seen);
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
