/* Saving and loading a learner of waits. docs/state.md describes the sections.
 */
#include "profile/neural/state.h"
#include "core/error.h"
#include "core/state/container.h"
#include "profile/wait/handle.h"

#include <stdlib.h>

/* The network's own sizes are written as the second MODL section has them. */
#define MODEL_VERSION 2

static float get_figure(qb_reader_t *reader, float least)
{
    float value = qb_get_f32(reader);
    return qb_require(reader, value >= least && value <= QB_MAX_MAGNITUDE,
                      "a figure of a job is out of range")
               ? value
               : least;
}

static float get_positive(qb_reader_t *reader)
{
    return get_figure(reader, 1e-3F);
}

static void write_model(qb_writer_t *writer, const qb_wait_model_t *model)
{
    qb_learner_write(&model->learner, true, writer);
    for (size_t i = 0; i < model->learner.example_count; i++) {
        qb_put_u64(writer, model->origins[i].job);
        qb_put_f64(writer, model->origins[i].time);
        qb_put_f32(writer, model->origins[i].bound);
        qb_put_u8(writer, model->origins[i].is_refresh);
    }
    qb_put_f64s(writer, model->risks, QB_COUNT(model->risks));
    qb_put_f64(writer, model->credit);
    qb_put_u32(writer, model->short_count);
    qb_put_f32s(writer, model->short_waits, model->short_count);
}

static void read_model(qb_reader_t *reader, qb_wait_model_t *model)
{
    qb_learner_read(&model->learner, reader);
    for (size_t i = 0; i < model->learner.example_count; i++) {
        model->origins[i].job = qb_get_u64(reader);
        model->origins[i].time = qb_get_time(reader);
        model->origins[i].bound = get_figure(reader, 0);
        model->origins[i].is_refresh = qb_get_u8(reader) != 0;
        qb_require(reader,
                   model->learner.examples[i].sample.cells ==
                       model->scale.cells,
                   "an example does not fit the resolution");
    }
    for (size_t i = 0; i < QB_COUNT(model->risks); i++)
        model->risks[i] =
            qb_get_within(reader, QB_WAIT_LEAST_RISK, QB_WAIT_MOST_RISK);
    model->credit = qb_get_within(reader, 0, QB_WAIT_MOST_CREDIT);
    model->short_count =
        (uint32_t)qb_get_count(reader, sizeof(float), QB_WAIT_SHORT_WAITS);
    for (size_t i = 0; i < model->short_count; i++) {
        model->short_waits[i] = get_figure(reader, 1);
        qb_require(reader,
                   model->short_waits[i] <= (float)model->scale.resolution,
                   "a short wait is longer than the resolution");
    }
}

static void write_group(qb_writer_t *writer, const qb_wait_group_t *group)
{
    qb_put_u64(writer, group->submits);
    qb_put_f64(writer, group->last_submit);
    qb_put_f32(writer, group->peak_cpus);
    qb_put_f32(writer, group->peak_jobs);
    qb_put_u32(writer, group->start_count);
    for (size_t i = 0; i < group->start_count; i++) {
        const qb_wait_start_t *start = &group->starts[i];
        const float figures[] = {start->wait,  start->cpus,    start->limit,
                                 start->ahead, start->planned, start->load};
        qb_put_f64(writer, start->time);
        qb_put_f32s(writer, figures, QB_COUNT(figures));
        qb_put_u32(writer, start->user);
    }
}

static void read_group(qb_reader_t *reader, qb_wait_group_t *group)
{
    group->submits = qb_get_u64(reader);
    group->last_submit = qb_get_time(reader);
    group->peak_cpus = get_figure(reader, 0);
    group->peak_jobs = get_figure(reader, 0);
    group->start_count =
        (uint32_t)qb_get_count(reader, 1, QB_WAIT_RECENT_STARTS);
    for (size_t i = 0; i < group->start_count; i++) {
        qb_wait_start_t *start = &group->starts[i];
        start->time = qb_get_time(reader);
        start->wait = get_figure(reader, 0);
        start->cpus = get_positive(reader);
        start->limit = get_figure(reader, 0);
        start->ahead = get_figure(reader, 0);
        start->planned = get_figure(reader, 0);
        start->load = get_figure(reader, 0);
        start->user = qb_get_u32(reader);
    }
}

static void write_job(qb_writer_t *writer, const qb_wait_job_t *job)
{
    qb_put_u64(writer, job->key);
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++)
        qb_put_u64(writer, job->request.groups[i]);
    const float figures[] = {
        job->request.cpus, job->request.limit, job->request.run_time,
        job->planned,      job->load,          job->bound,
        job->example_age};
    qb_put_f32s(writer, figures, QB_COUNT(figures));
    qb_put_u8(writer, job->phase == QB_WAIT_RUNNING);
    qb_put_f64(writer, job->submit);
    qb_put_f64(writer, job->start);
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        qb_put_u64(writer, job->in[i].number);
        qb_put_f32(writer, job->in[i].ahead);
    }
}

/* A group's list is linked through one scope, so it must not serve two. */
static void read_groups_of(qb_reader_t *reader, const qb_wait_queue_t *queue,
                           qb_wait_request_t *request)
{
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        uint64_t key = request->groups[i] = qb_get_u64(reader);
        qb_require(reader,
                   qb_wait_find_group(queue, key) && qb_wait_scope_of(key) == i,
                   "a job's group is missing");
    }
}

/* These two return false if memory runs out. */
static bool read_job(qb_reader_t *reader, qb_wait_queue_t *queue)
{
    uint64_t key = qb_get_u64(reader);
    qb_wait_request_t request;
    read_groups_of(reader, queue, &request);
    request.cpus = get_positive(reader);
    request.limit = get_figure(reader, 0);
    request.run_time = get_positive(reader);
    if (!qb_require(reader, !qb_wait_find_job(queue, key),
                    "a job is there twice"))
        return true;
    qb_wait_job_t *job = qb_wait_job_new(queue, key, &request);
    if (!job)
        return false;
    job->planned = get_figure(reader, 0);
    job->load = get_figure(reader, 0);
    job->bound = get_figure(reader, 0);
    job->example_age = get_figure(reader, 0);
    job->phase = qb_get_u8(reader) ? QB_WAIT_RUNNING : QB_WAIT_WAITING;
    job->submit = qb_get_time(reader);
    job->start = qb_get_time(reader);
    for (size_t i = 0; i < QB_WAIT_SCOPES; i++) {
        job->in[i].number = qb_get_u64(reader);
        job->in[i].ahead = get_figure(reader, 0);
    }
    qb_wait_job_link(job);
    return true;
}

static bool read_queue(qb_reader_t *reader, qbid_waits_t *waits)
{
    qb_wait_queue_t *queue = &waits->queue;
    size_t groups = qb_get_count(reader, 4 * sizeof(uint64_t), UINT32_MAX);
    for (size_t i = 0; i < groups; i++) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_wait_find_group(queue, key),
                        "a group is there twice"))
            break;
        qb_wait_group_t *group = qb_table_reserve(&queue->groups, 1)
                                     ? calloc(1, sizeof *group)
                                     : NULL;
        if (!group)
            return false;
        *(void **)qb_table_add(&queue->groups, key) = group;
        read_group(reader, group);
    }
    size_t jobs = qb_get_count(reader, 1, waits->settings.max_jobs);
    for (size_t i = 0; i < jobs && !reader->problem; i++)
        if (!read_job(reader, queue))
            return false;
    return true;
}

static void write_waits(const void *handle, qb_writer_t *writer)
{
    const qbid_waits_t *waits = handle;
    size_t mark = qb_begin_section(writer, "WAIT", 1);
    qb_put_settings(writer, qb_wait_schema, &waits->settings);
    qb_put_u64(writer, waits->started);
    qb_put_u64(writer, waits->covered);
    qb_put_u64(writer, waits->forgotten);
    qb_put_f64(writer, waits->last_submit);
    qb_put_f64(writer, waits->last_start);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "MODL", MODEL_VERSION);
    write_model(writer, waits->model);
    qb_end_section(writer, mark);

    const qb_table_t *groups = &waits->queue.groups;
    const qb_table_t *jobs = &waits->queue.jobs;
    mark = qb_begin_section(writer, "QUEU", 1);
    qb_put_u32(writer, (uint32_t)groups->count);
    for (qb_wait_group_t **group = qb_table_oldest(groups); group;
         group = qb_table_next(groups, group)) {
        qb_put_u64(writer, qb_table_key(group));
        write_group(writer, *group);
    }
    qb_put_u32(writer, (uint32_t)jobs->count);
    for (qb_wait_job_t **job = qb_table_oldest(jobs); job;
         job = qb_table_next(jobs, job))
        write_job(writer, *job);
    qb_end_section(writer, mark);
}

static qbid_status_t read_waits(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    qbid_waits_t *waits = *handle = qb_waits_allocate();
    if (!waits)
        return qb_fail_memory(err);
    const unsigned char *outer = qb_enter_section(reader, "WAIT", 1);
    qb_get_settings(reader, qb_wait_schema, &waits->settings);
    waits->started = qb_get_u64(reader);
    waits->covered = qb_get_u64(reader);
    waits->forgotten = qb_get_u64(reader);
    waits->last_submit = qb_get_time(reader);
    waits->last_start = qb_get_time(reader);
    qb_leave_section(reader, outer);

    waits->model = qb_wait_model_new(
        qb_kernel_best(), waits->settings.resolution, waits->settings.seed);
    if (!waits->model)
        return qb_fail_memory(err);
    outer = qb_enter_section(reader, "MODL", MODEL_VERSION);
    read_model(reader, waits->model);
    qb_leave_section(reader, outer);

    outer = qb_enter_section(reader, "QUEU", 1);
    if (!read_queue(reader, waits))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_waits(void *handle)
{
    qbid_waits_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_WAITS, write_waits,
                                           read_waits, release_waits};

qbid_status_t qbid_waits_save(const qbid_waits_t *waits, void **bytes,
                              size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, waits, bytes, size, err);
}

qbid_status_t qbid_waits_load(const void *bytes, size_t size,
                              qbid_waits_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_waits_save_file(const qbid_waits_t *waits, const char *path,
                                   qbid_error_t *err)
{
    return qb_state_save_file(&state_type, waits, path, err);
}

qbid_status_t qbid_waits_load_file(const char *path, qbid_waits_t **out,
                                   qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_waits_clone(const qbid_waits_t *waits, qbid_waits_t **out,
                               qbid_error_t *err)
{
    QB_TRY(qb_state_clone(&state_type, waits, out, err));
    (*out)->zone = waits->zone;
    return QBID_OK;
}
