#include "profile/jobs/state.h"

#include "profile/jobs/lifecycle.h"
#include "profile/jobs/waiting.h"

#include <float.h>

enum {
    HOLDS_START = 1 << 0,
    HOLDS_END = 1 << 1,
    OUT_OF_MEMORY = 1 << 2
};

static void write_held(qb_writer_t *writer, const qb_profile_held_t *held)
{
    qb_put_u8(writer,
              (uint8_t)((held->has_start ? HOLDS_START : 0) |
                        (held->has_end ? HOLDS_END : 0) |
                        (held->report.out_of_memory ? OUT_OF_MEMORY : 0)));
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
    qb_put_f64(writer, held->report.memory);
}

static void write_target(qb_writer_t *writer, const qbid_profiler_t *profiler,
                         qb_profile_job_t *job, size_t target)
{
    const qb_profile_job_target_t *own = &job->targets[target];
    qb_put_u8(writer, own->is_noted);
    if (!own->is_noted)
        return;
    qb_put_f64(writer, own->request);
    qb_put_f64(writer, own->estimate);
    qb_put_f64(writer, own->bound);
    qb_put_f64(writer, own->lowest_bound);
    qb_put_u8(writer, own->sample != NULL);
    qb_profile_blocks_t blocks = qb_profile_blocks(profiler, job, target);
    if (profiler->model->write_ticket)
        profiler->model->write_ticket(&blocks, writer);
}

void qb_profile_put_job(qb_writer_t *writer, const qbid_profiler_t *profiler,
                        qb_profile_job_t *job)
{
    qb_put_u64(writer, job->ticket);
    qb_put_u64(writer, job->user->key);
    qb_put_u32(writer, job->tasks);
    qb_put_u8(writer, job->weight == 1);
    qb_put_bytes(writer, job->states, qb_profile_task_bytes(job->tasks));
    qb_put_text(writer, job->id);
    qb_put_u64(writer, job->id_hash);
    qb_put_u64(writer, job->identity);
    qb_put_f64(writer, job->submit);
    qb_put_f64(writer, job->started);
    qb_put_f64(writer, job->used);
    qb_put_f64(writer, job->cpus);
    qb_put_f64(writer, job->cpu_request);
    qb_put_u64(writer, job->number);
    qb_put_u64(writer, job->ends_at_submit);
    qb_put_u64(writer, job->ends_at_forecast);
    write_held(writer, &job->held);
    for (size_t target = 0; target < profiler->targets; target++)
        write_target(writer, profiler, job, target);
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
    held->report.memory = reader->version < 2 ? 0 : qb_get_amount(reader);
    held->report.out_of_memory = holds & OUT_OF_MEMORY;
    qb_require(reader,
               qbid_ending_name(held->report.ending) &&
                   held->report.ending != QBID_UNFINISHED,
               "a job has an unknown ending");
}

static void read_notes(qb_reader_t *reader, qbid_profiler_t *profiler,
                       qb_profile_job_t *job, size_t target, bool has_sample)
{
    qb_profile_job_target_t *own = &job->targets[target];
    own->is_noted = true;
    bool is_forecast = own->estimate > 0 && own->bound > 0;
    qb_require(reader,
               (is_forecast || target == QB_PROFILE_MEMORY) &&
                   (own->request == 0 || own->bound <= own->request),
               "a ticket's forecast is impossible");
    own->sample = has_sample ? qb_profile_take_sample(&profiler->table) : NULL;
    qb_profile_blocks_t blocks = qb_profile_blocks(profiler, job, target);
    if (profiler->model->read_ticket)
        profiler->model->read_ticket(&blocks, reader);
}

static void read_forecasts(qb_reader_t *reader, qbid_profiler_t *profiler,
                           qb_profile_job_t *job)
{
    job->cpus = qb_get_amount(reader);
    job->cpu_request = qb_get_amount(reader);
    job->number = qb_get_u64(reader);
    job->ends_at_submit = qb_get_u64(reader);
    job->ends_at_forecast = qb_get_u64(reader);
    read_held(reader, &job->held);
    for (size_t target = 0; target < profiler->targets; target++) {
        if (!qb_get_u8(reader)) {
            qb_require(reader, target == QB_PROFILE_MEMORY,
                       "a ticket has no forecast");
            continue;
        }
        qb_profile_job_target_t *own = &job->targets[target];
        own->request = qb_get_amount(reader);
        own->estimate = qb_get_within(reader, 0, DBL_MAX);
        own->bound = qb_get_within(reader, 0, DBL_MAX);
        own->lowest_bound = qb_get_within(reader, 0, DBL_MAX);
        read_notes(reader, profiler, job, target, qb_get_u8(reader));
    }
}

/* 1.0 knew only run times, and its tickets counted the submits. */
static void read_forecast_1_0(qb_reader_t *reader, qbid_profiler_t *profiler,
                              qb_profile_job_t *job)
{
    qb_profile_job_target_t *own = &job->targets[QB_PROFILE_RUN_TIME];
    own->request = qb_get_amount(reader);
    job->cpus = qb_get_amount(reader);
    own->estimate = qb_get_f64(reader);
    own->bound = own->lowest_bound = qb_get_f64(reader);
    job->number = (uint32_t)job->ticket;
    read_held(reader, &job->held);
    read_notes(reader, profiler, job, QB_PROFILE_RUN_TIME, true);
    bool is_held = job->held.has_start || job->held.has_end;
    qb_profile_set_waiting(&profiler->table, job,
                           job->open > job->running && !is_held);
    qb_profile_allow(&profiler->table, job->user, 1);
}

bool qb_profile_get_job(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_profile_table_t *table = &profiler->table;
    qbid_ticket_t ticket = qb_get_u64(reader);
    qb_profile_user_t *user = qb_profile_find_user(table, qb_get_u64(reader));
    uint32_t tasks = qb_get_u32(reader);
    bool is_task = reader->version >= 2 && qb_get_u8(reader);
    const unsigned char *states =
        qb_borrow(reader, qb_profile_task_bytes(tasks));
    if (!qb_require(reader,
                    user && states && tasks && tasks <= QBID_MAX_TASKS &&
                        ticket && !qb_profile_find_job(table, ticket),
                    "a ticket is impossible"))
        return true;
    if (!qb_profile_reserve_job(table, tasks))
        return false;
    qb_profile_job_t *job = qb_profile_add_job(
        table, user, ticket, tasks, is_task ? 1 : qb_profile_job_weight(tasks));
    for (uint32_t task = 0; task < tasks; task++)
        qb_profile_set_task(
            table, job, task,
            (qb_profile_task_state_t)qb_profile_task_bits(states, task));
    qb_profile_job_set_id(job, qb_get_text(reader));
    job->id_hash = qb_get_u64(reader);
    qb_profile_name_job(table, job, qb_get_u64(reader));
    job->submit = qb_get_time(reader);
    job->started = qb_get_time(reader);
    job->used = qb_get_time(reader);
    if (reader->version < 2)
        read_forecast_1_0(reader, profiler, job);
    else
        read_forecasts(reader, profiler, job);
    if (job->number > table->submits)
        table->submits = job->number;
    qb_profile_schedule(table, job);
    qb_require(reader, job->cpus > 0 && (job->open || job->interrupted),
               "a ticket has no tasks left");
    qb_require(reader, tasks == 1 || !job->held.place,
               "an array holds an outcome back");
    return true;
}
