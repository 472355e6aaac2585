#include "profile/jobs/lifecycle.h"

#include "core/error.h"
#include "core/numeric.h"
#include "core/ticket.h"
#include "job/job.h"
#include "profile/query.h"

#include <string.h>

static void abandon(const qbid_profiler_t *profiler, qb_profile_job_t *job,
                    uint32_t task)
{
    if (profiler->model->abandon)
        profiler->model->abandon(job->user->model, job->model, job->ticket,
                                 task);
}

void qb_profile_job_drop(qbid_profiler_t *profiler, qb_profile_job_t *job)
{
    for (uint32_t task = 0, left = job->running; left; task++) {
        if (qb_profile_job_task(job, task) == QB_PROFILE_TASK_RUNNING) {
            abandon(profiler, job, task);
            left--;
        }
    }
    qb_profile_remove_job(&profiler->table, job);
}

static void forget_job(qbid_profiler_t *profiler, qb_profile_job_t *job)
{
    /* It has been counted, so the same log must not bring it back. */
    if (job->held.has_end)
        qb_profile_seen_enter(&profiler->seen, job->held.report.key,
                              job->held.report.end);
    profiler->stats.forgotten += job->open;
    qb_profile_job_drop(profiler, job);
}

static void expire_jobs(qbid_profiler_t *profiler, double now)
{
    qb_profile_table_t *table = &profiler->table;
    for (;;) {
        qb_profile_job_t *job = qb_profile_idlest_job(table);
        if (!job || now - job->used <= profiler->settings.ticket_lifetime)
            return;
        if (job->held.has_end)
            qb_profile_use_job(table, job, now);
        else
            forget_job(profiler, job);
    }
}

/* An array that outweighs the whole limit is kept alone. */
static void make_room(qbid_profiler_t *profiler, uint32_t tasks)
{
    const qb_profile_table_t *table = &profiler->table;
    uint64_t needed = qb_profile_job_weight(tasks);
    while (table->weight &&
           table->weight + needed > profiler->settings.max_jobs)
        forget_job(profiler, qb_profile_surplus_job(table));
}

static qb_profile_user_t *admit_user(qbid_profiler_t *profiler, uint64_t key)
{
    qb_profile_table_t *table = &profiler->table;
    qb_profile_user_t *user = qb_profile_find_user(table, key);
    if (user) {
        qb_profile_use_user(table, user);
        return user;
    }
    if (table->users.count >= profiler->settings.max_users) {
        qb_profile_user_t *idlest = qb_profile_idlest_user(table);
        while (idlest->oldest)
            forget_job(profiler, idlest->oldest);
        qb_profile_remove_user(table, idlest);
        profiler->stats.forgotten_users++;
    }
    return qb_profile_add_user(table, key);
}

qbid_status_t qb_profile_job_reserve(qbid_profiler_t *profiler,
                                     const qb_profile_query_t *query,
                                     qbid_error_t *err)
{
    qb_profile_table_t *table = &profiler->table;
    if (profiler->last_ticket == UINT64_MAX)
        return qb_fail(err, QBID_ERR_LIMIT, "no tickets are left");
    /* At the limit, a newcomer takes the block of the user who goes. */
    bool has_block =
        table->users.count >= profiler->settings.max_users ||
        qb_profile_find_user(table, qb_profile_user_key(query->job));
    if ((!has_block && !qb_profile_reserve_user(table)) ||
        !qb_profile_reserve_job(table, query->tasks))
        return qb_fail_memory(err);
    return QBID_OK;
}

void qb_profile_job_set_id(qb_profile_job_t *job, const char *id)
{
    memset(job->id, 0, sizeof job->id);
    memcpy(job->id, id, strnlen(id, sizeof job->id - 1));
}

qb_profile_job_t *qb_profile_job_open(qbid_profiler_t *profiler,
                                      qb_profile_query_t *query,
                                      qbid_forecast_t *forecast)
{
    qb_profile_deliver(profiler, query->now);
    expire_jobs(profiler, query->now);
    qb_profile_user_t *user =
        admit_user(profiler, qb_profile_user_key(query->job));
    make_room(profiler, query->tasks);
    query->in_flight = user->open;
    qb_profile_job_t *job = qb_profile_add_job(
        &profiler->table, user, qb_ticket_issue(&profiler->last_ticket),
        query->tasks);

    qbid_forecast_t unwanted;
    if (!forecast)
        forecast = &unwanted;
    if (profiler->model->submit)
        profiler->model->submit(profiler->shared, user->model, job->model,
                                query, forecast);
    else
        profiler->model->predict(profiler->shared, user->model, query,
                                 forecast);

    const char *id = qb_job_text(query->job, QBID_JOB_ID);
    qb_profile_job_set_id(job, id);
    job->id_hash = qb_profile_id_hash(id);
    job->submit = job->used = query->now;
    job->request = query->request;
    job->cpus = query->cpus;
    job->estimate = forecast->wall_time;
    job->bound = forecast->bound;
    return job;
}

void qb_profile_job_start(qbid_profiler_t *profiler, qb_profile_job_t *job,
                          uint32_t task, double now)
{
    qb_profile_table_t *table = &profiler->table;
    qb_profile_set_task(table, job, task, QB_PROFILE_TASK_RUNNING);
    qb_profile_use_job(table, job, now);
    qb_profile_use_user(table, job->user);
    job->started = now;
    if (profiler->model->start)
        profiler->model->start(job->user->model, job->model, job->ticket, task,
                               now);
}

static void learn(qbid_profiler_t *profiler, qb_profile_job_t *job,
                  uint32_t task, const qb_profile_report_t *report)
{
    const qb_profile_result_t result = {
        .ticket = job->ticket,
        .task = task,
        .ending = report->ending,
        .id = job->id,
        .end = report->end,
        .run_time = report->run_time,
        .actual = job->request > 0 ? qb_min(report->run_time, job->request)
                                   : report->run_time,
        .cpu_time = report->cpu_time,
        .cpus = report->cpus > 0 ? report->cpus : job->cpus,
        .request = job->request,
        .estimate = job->estimate,
        .bound = job->bound,
        .started = qb_profile_job_task(job, task) == QB_PROFILE_TASK_RUNNING};
    qb_profile_stats_add(&profiler->stats, &result);
    if (profiler->model->finish)
        profiler->model->finish(profiler->shared, job->user->model, job->model,
                                &result);
}

void qb_profile_job_finish(qbid_profiler_t *profiler, qb_profile_job_t *job,
                           uint32_t task, const qb_profile_report_t *report)
{
    qb_profile_table_t *table = &profiler->table;
    bool is_new = !qb_profile_seen_has(&profiler->seen, report->key);
    if (is_new && report->run_time > 0) {
        learn(profiler, job, task, report);
    } else {
        profiler->stats.never_ran += is_new;
        if (qb_profile_job_task(job, task) == QB_PROFILE_TASK_RUNNING)
            abandon(profiler, job, task);
    }
    qb_profile_seen_enter(&profiler->seen, report->key, report->end);
    qb_profile_set_task(table, job, task, QB_PROFILE_TASK_ENDED);
    qb_profile_use_user(table, job->user);
    if (job->open)
        qb_profile_use_job(table, job, report->end);
    else
        qb_profile_remove_job(table, job);
}

/* Only a job of one task holds events. */
void qb_profile_deliver(qbid_profiler_t *profiler, double now)
{
    qb_profile_table_t *table = &profiler->table;
    while (table->events.count && table->events.entries[0].key <= now) {
        qb_profile_job_t *job =
            qb_heap_first(&table->events, qb_profile_job_t, held.place);
        qb_profile_held_t *held = &job->held;
        if (held->has_start) {
            held->has_start = false;
            qb_profile_schedule(table, job);
            if (!job->running)
                qb_profile_job_start(profiler, job, 0, held->start);
        } else {
            qb_profile_job_finish(profiler, job, 0, &held->report);
        }
    }
}
