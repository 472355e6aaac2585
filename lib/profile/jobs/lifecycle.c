#include "profile/jobs/lifecycle.h"

#include "core/error.h"
#include "job/fingerprint.h"
#include "profile/jobs/waiting.h"
#include "profile/query.h"

#include <string.h>

/* From this many tasks on, a log's records of one second count as an array. */
#define LARGE_ARRAY 256

static bool is_forecast(const qb_profile_job_t *job, size_t target)
{
    return job->targets[target].estimate > 0;
}

static void stop(const qbid_profiler_t *profiler, qb_profile_job_t *job,
                 uint32_t task)
{
    for (size_t target = 0; profiler->model->stop && target < profiler->targets;
         target++) {
        qb_profile_blocks_t blocks = qb_profile_blocks(profiler, job, target);
        if (is_forecast(job, target))
            profiler->model->stop(&blocks, task);
    }
}

void qb_profile_job_drop(qbid_profiler_t *profiler, qb_profile_job_t *job)
{
    for (uint32_t task = 0, left = job->running; left; task++) {
        if (qb_profile_job_task(job, task) == QB_PROFILE_TASK_RUNNING) {
            stop(profiler, job, task);
            left--;
        }
    }
    if (profiler->observer.close)
        profiler->observer.close(profiler->observer.data, job->ticket);
    qb_profile_set_waiting(&profiler->table, job, false);
    qb_profile_remove_job(&profiler->table, job);
}

static void forget_job(qbid_profiler_t *profiler, qb_profile_job_t *job)
{
    /* It has been counted, so the same log must not bring it back. */
    if (job->held.has_end)
        qb_profile_seen_enter(&profiler->seen, job->held.report.key,
                              job->held.report.end);
    profiler->stats->forgotten += job->open;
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
static void make_room(qbid_profiler_t *profiler, uint32_t weight)
{
    const qb_profile_table_t *table = &profiler->table;
    uint64_t most =
        (uint64_t)profiler->settings.max_jobs * QB_PROFILE_TICKET_WEIGHT;
    while (table->weight && table->weight + weight > most)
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
        profiler->stats->forgotten_users++;
    }
    return qb_profile_add_user(table, key);
}

void qb_profile_job_set_id(qb_profile_job_t *job, const char *id)
{
    memset(job->id, 0, sizeof job->id);
    memcpy(job->id, id, strnlen(id, sizeof job->id - 1));
}

static bool reserve(qbid_profiler_t *profiler, uint64_t user, uint32_t tasks)
{
    qb_profile_table_t *table = &profiler->table;
    /* At the limit, a newcomer takes the block of the user who goes. */
    bool has_block = table->users.count >= profiler->settings.max_users ||
                     qb_profile_find_user(table, user);
    return (has_block || qb_profile_reserve_user(table)) &&
           qb_profile_reserve_job(table, tasks);
}

static void notice_memory(qbid_profiler_t *profiler,
                          const qb_profile_report_t *report)
{
    profiler->has_memory |= profiler->settings.learn_memory &&
                            (report->memory > 0 || report->out_of_memory);
}

static void submit(qbid_profiler_t *profiler, qb_profile_job_t *job,
                   const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    const qb_profile_model_t *model = profiler->model;
    qb_profile_job_target_t *own = &job->targets[query->target];
    own->is_noted = true;
    own->request = query->request;
    own->sample = forecast ? qb_profile_take_sample(&profiler->table) : NULL;
    qb_profile_blocks_t blocks =
        qb_profile_blocks(profiler, job, query->target);
    if (!model->submit && forecast)
        model->predict(blocks.shared, blocks.user, query, forecast);
    if (!model->submit || !model->submit(&blocks, query, forecast))
        qb_profile_return_sample(&profiler->table, &own->sample);
    if (!forecast)
        return;
    own->estimate = forecast->wall_time;
    own->bound = own->lowest_bound = forecast->bound;
    qb_profile_convert(forecast, query->target);
}

qbid_status_t qb_profile_job_open(qbid_profiler_t *profiler,
                                  qb_profile_query_t *query,
                                  const qb_profile_report_t *logged,
                                  qbid_forecast_t *forecasts,
                                  qb_profile_job_t **out, qbid_error_t *err)
{
    qb_profile_table_t *table = &profiler->table;
    uint64_t key = qb_profile_user_key(query->job);
    if (!reserve(profiler, key, query->tasks))
        return qb_fail_memory(err);
    qb_profile_deliver(profiler, query->now);
    expire_jobs(profiler, query->now);
    qb_profile_user_t *user = admit_user(profiler, key);
    bool is_task = logged && user->open >= LARGE_ARRAY &&
                   query->now - user->last_submit < 1;
    uint32_t weight = is_task ? 1 : qb_profile_job_weight(query->tasks);
    make_room(profiler, weight);
    query->in_flight = user->open;
    user->last_submit = query->now;

    qbid_ticket_t ticket = qb_tickets_issue(
        &profiler->tickets, qb_job_fingerprint(query->job, query->now),
        &table->jobs);
    qb_profile_job_t *job =
        qb_profile_add_job(table, user, ticket, query->tasks, weight);
    const char *id = qb_job_text(query->job, QBID_JOB_ID);
    qb_profile_job_set_id(job, id);
    job->id_hash = qb_profile_id_hash(id);
    job->submit = job->used = query->now;
    job->ends_at_submit = job->ends_at_forecast = user->ends;
    job->cpus = query->cpus;
    job->cpu_request = query->cpu_request;
    *out = job;

    submit(profiler, job, query, &forecasts[QB_PROFILE_RUN_TIME]);
    if (logged)
        notice_memory(profiler, logged);
    forecasts[QB_PROFILE_MEMORY] = (qbid_forecast_t){0};
    if (profiler->settings.learn_memory) {
        qb_profile_query_t memory = qb_profile_query_memory(*query);
        submit(profiler, job, &memory,
               profiler->has_memory ? &forecasts[QB_PROFILE_MEMORY] : NULL);
    }
    return QBID_OK;
}

void qb_profile_job_refresh(qbid_profiler_t *profiler, qb_profile_job_t *job,
                            size_t target, double now,
                            qbid_forecast_t *forecast)
{
    qb_profile_blocks_t blocks = qb_profile_blocks(profiler, job, target);
    qb_profile_query_t query =
        qb_profile_query_again(profiler, job, target, now);
    if (profiler->model->refresh)
        profiler->model->refresh(&blocks, &query, forecast);
    else
        profiler->model->predict(blocks.shared, blocks.user, &query, forecast);
    qb_profile_job_target_t *own = &job->targets[target];
    own->lowest_bound = qb_min(own->lowest_bound, forecast->bound);
    qb_profile_convert(forecast, target);
}

/* A job waits until the last of its tasks has started. */
static void set_task(qb_profile_table_t *table, qb_profile_job_t *job,
                     uint32_t task, qb_profile_task_state_t state)
{
    qb_profile_set_task(table, job, task, state);
    if (job->open == job->running)
        qb_profile_set_waiting(table, job, false);
    qb_profile_use_user(table, job->user);
}

void qb_profile_job_start(qbid_profiler_t *profiler, qb_profile_job_t *job,
                          uint32_t task, double now)
{
    if (profiler->observer.start)
        profiler->observer.start(profiler->observer.data, job, now);
    for (size_t target = 0;
         profiler->model->start && target < profiler->targets; target++) {
        if (!is_forecast(job, target))
            continue;
        qb_profile_blocks_t blocks = qb_profile_blocks(profiler, job, target);
        qb_profile_query_t query =
            qb_profile_query_again(profiler, job, target, now);
        profiler->model->start(&blocks, &query, task);
    }
    set_task(&profiler->table, job, task, QB_PROFILE_TASK_RUNNING);
    qb_profile_use_job(&profiler->table, job, now);
    job->started = now;
}

static qb_profile_result_t result_of(const qb_profile_job_t *job, size_t target,
                                     const qb_profile_report_t *report)
{
    const qb_profile_job_target_t *own = &job->targets[target];
    qb_profile_result_t result = {
        .target = (qb_profile_target_t)target,
        .ending = report->ending,
        .id = job->id,
        .end = report->end,
        .run_time = report->run_time,
        .used = qb_profile_actual(report, target, 0),
        .actual = qb_profile_actual(report, target, own->request),
        .cpu_time = report->cpu_time,
        .cpus = report->cpus > 0 ? report->cpus : job->cpus,
        .request = own->request,
        .estimate = own->estimate,
        .bound = own->bound,
        .lowest_bound = own->lowest_bound};
    if (target == QB_PROFILE_MEMORY && report->out_of_memory)
        result.ending = QBID_TIMED_OUT;
    else if (target == QB_PROFILE_MEMORY && report->ending == QBID_TIMED_OUT)
        result.ending = QBID_ENDED;
    return result;
}

static void learn(qbid_profiler_t *profiler, qb_profile_job_t *job,
                  const qb_profile_report_t *report)
{
    notice_memory(profiler, report);
    for (size_t target = 0; target < profiler->targets; target++) {
        qb_profile_result_t result = result_of(job, target, report);
        if (!job->targets[target].is_noted || result.actual == 0)
            continue;
        if (is_forecast(job, target))
            qb_profile_stats_add(&profiler->stats[target], &result);
        qb_profile_blocks_t blocks = qb_profile_blocks(profiler, job, target);
        if (profiler->model->finish)
            profiler->model->finish(&blocks, &result);
        if (profiler->observer.learn)
            profiler->observer.learn(profiler->observer.data, job->ticket,
                                     &result);
    }
    if (!job->user->ends++ || report->end > job->user->last_end)
        job->user->last_end = report->end;
    qb_profile_allow(&profiler->table, job->user, profiler->settings.refreshes);
}

void qb_profile_job_finish(qbid_profiler_t *profiler, qb_profile_job_t *job,
                           uint32_t task, const qb_profile_report_t *report,
                           bool may_rerun)
{
    qb_profile_table_t *table = &profiler->table;
    if (qb_profile_job_task(job, task) == QB_PROFILE_TASK_RUNNING)
        stop(profiler, job, task);
    set_task(table, job, task,
             may_rerun && report->ending == QBID_INTERRUPTED
                 ? QB_PROFILE_TASK_INTERRUPTED
                 : QB_PROFILE_TASK_ENDED);
    bool is_new = !qb_profile_seen_has(&profiler->seen, report->key);
    if (is_new && report->run_time > 0)
        learn(profiler, job, report);
    else
        profiler->stats->never_ran += is_new;
    qb_profile_seen_enter(&profiler->seen, report->key, report->end);
    if (!job->open && !job->interrupted) {
        qb_profile_job_drop(profiler, job);
        return;
    }
    qb_profile_use_job(table, job, report->end);
    /* A host may give the next run another ticket, or take it from a log. */
    if (!job->open)
        qb_profile_name_job(table, job, 0);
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
            qb_profile_job_finish(profiler, job, 0, &held->report, false);
        }
    }
}
