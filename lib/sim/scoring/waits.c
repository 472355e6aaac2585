#include "sim/scoring/waits.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/collections/heap.h"
#include "profile/wait/handle.h"

#include <qbid/queue.h>
#include <stdlib.h>

#define FIRST_KEY ((uint64_t)1 << 63)
/* At one time, ends go before starts, so the pool is not widened for nothing.
 */
#define START ((uint64_t)1 << 32)
#define LARGEST_POOL 1e9

/* One waiting job is forecast again for so many submits, to train for that. */
#define SUBMITS_PER_REFRESH 3

struct qb_scoring_waits {
    qbid_waits_t *waits;
    qbid_profiler_t *profiler;
    qbid_planner_t *planner;
    double known_submit, known_start; /* The learner's latest, before. */
    double pool, used;                /* Processors. */
    /* Each job's next event. The tie is its index, plus START for a start. */
    qb_heap_t events;
    bool has_limit; /* The log gives the machine's size, or a job has waited. */
    uint32_t *waiting; /* In an order that the future has no part in. */
    size_t waiting_count;
    uint32_t *places;   /* Of each job in `waiting`. */
    float *run_times;   /* Each job's forecast; 0 until it has one. */
    double *last_waits; /* By user. */
};

static qbid_status_t make_helpers(qb_scoring_waits_t *replay,
                                  qbid_options_t *options, qbid_error_t *err)
{
    QB_TRY(qbid_options_set(options, "learn-memory", "false", err));
    QB_TRY(qbid_profiler_new(NULL, options, &replay->profiler, err));
    const qb_zone_t *zone = &replay->waits->zone;
    qbid_profiler_set_time_zone(replay->profiler, zone->offset, zone->data);
    QB_TRY(qbid_planner_new("easy", NULL, &replay->planner, err));
    return qbid_planner_set_capacity(replay->planner, replay->pool, err);
}

qbid_status_t qb_scoring_waits_prepare(qbid_scoring_t *scoring,
                                       qbid_waits_t *waits, qbid_error_t *err)
{
    const qbid_workload_t *workload = scoring->workload;
    qb_scoring_waits_t *replay = scoring->waits = malloc(sizeof *replay);
    if (!replay)
        return qb_fail_memory(err);
    *replay = (qb_scoring_waits_t){
        .waits = waits,
        .has_limit = workload->info.cpus > 0,
        .known_submit = waits->last_submit,
        .known_start = waits->last_start,
        .pool = qb_min(workload->info.cpus, LARGEST_POOL),
        .waiting = calloc(workload->count, sizeof *replay->waiting),
        .places = calloc(workload->count, sizeof *replay->places),
        .run_times = calloc(workload->count, sizeof *replay->run_times),
        .last_waits = calloc(workload->users.count + 1, sizeof(double))};
    if (!replay->waiting || !replay->places || !replay->run_times ||
        !replay->last_waits)
        return qb_fail_memory(err);
    scoring->floor = waits->settings.resolution;
    qbid_options_t *options = NULL;
    QB_TRY(qbid_options_new(&options, err));
    qbid_status_t status = make_helpers(replay, options, err);
    qbid_options_free(options);
    return status;
}

void qb_scoring_waits_free(qb_scoring_waits_t *replay)
{
    if (!replay)
        return;
    qbid_profiler_free(replay->profiler);
    qbid_planner_free(replay->planner);
    free(replay->events.entries);
    free(replay->waiting);
    free(replay->places);
    free(replay->run_times);
    free(replay->last_waits);
    free(replay);
}

/* A log may not say how large its machine is, and its peak lies in the future.
 */
static void widen_pool(qb_scoring_waits_t *replay, double cpus)
{
    cpus = qb_min(ceil(cpus), LARGEST_POOL);
    if (cpus > replay->pool &&
        qbid_planner_set_capacity(replay->planner, cpus, NULL) == QBID_OK)
        replay->pool = cpus;
}

/* A job that the planner or the learner has refused or forgotten is no error.
 */
static qbid_status_t only_memory(qbid_status_t status, qbid_error_t *err)
{
    return status == QBID_ERR_NOMEM ? qb_fail_memory(err) : QBID_OK;
}

static void stop_waiting(qb_scoring_waits_t *replay, uint32_t index)
{
    uint32_t last = replay->waiting[--replay->waiting_count];
    replay->waiting[replay->places[index]] = last;
    replay->places[last] = replay->places[index];
}

/* Takes the place of the event that was removed before it, or one reserved. */
static void await_end(qb_scoring_waits_t *replay, const qb_workload_job_t *job,
                      size_t index, double now)
{
    double end = qb_workload_end(job);
    qb_heap_put(
        &replay->events,
        (qb_heap_entry_t){isnan(end) ? INFINITY : qb_max(end, now), index});
}

static qbid_status_t deliver_first(qbid_scoring_t *scoring, qbid_error_t *err)
{
    qb_scoring_waits_t *replay = scoring->waits;
    qb_heap_entry_t event = replay->events.entries[0];
    uint32_t index = (uint32_t)event.tie;
    const qb_workload_job_t *job = &scoring->workload->jobs[index];
    bool starts = event.tie >= START;
    /* What the log leaves open ends with the last thing that it tells. */
    double now = isinf(event.key) ? replay->waits->last_submit : event.key;
    if (starts)
        QB_TRY(only_memory(
            qbid_planner_start(replay->planner, index, now, NULL), err));
    qb_heap_remove(&replay->events, 1);
    if (starts || isnan(job->start))
        stop_waiting(replay, index);
    if (!isnan(job->start))
        replay->used += starts ? qb_workload_cpus(job) : -qb_workload_cpus(job);
    if (starts) {
        widen_pool(replay, replay->used);
        replay->last_waits[job->user] = now - job->submit;
        replay->has_limit |= now - job->submit > scoring->floor;
        qbid_waits_start(replay->waits, FIRST_KEY + index, now, NULL);
        await_end(replay, job, index, now);
    } else {
        if (qbid_planner_finish(replay->planner, index, now, NULL) != QBID_OK)
            qbid_planner_cancel(replay->planner, index, now, NULL);
        qbid_waits_finish(replay->waits, FIRST_KEY + index, now, NULL);
    }
    return QBID_OK;
}

static qbid_status_t deliver(qbid_scoring_t *scoring, double now,
                             qbid_error_t *err)
{
    const qb_heap_t *events = &scoring->waits->events;
    while (events->count && events->entries[0].key <= now)
        QB_TRY(deliver_first(scoring, err));
    return QBID_OK;
}

/* Until a job has waited, the busiest moment so far is no limit to plan by. */
static bool knows_limit(qb_scoring_waits_t *replay, double now)
{
    const qb_wait_group_t *site =
        qb_wait_find_group(&replay->waits->queue, QB_WAIT_SITE);
    const qb_wait_job_t *oldest =
        site ? site->lists[QB_WAIT_WAITING].first : NULL;
    replay->has_limit |=
        oldest && now - oldest->submit > replay->waits->settings.resolution;
    return replay->has_limit;
}

static qbid_status_t find_hints(qb_scoring_waits_t *replay, size_t index,
                                double now, qbid_wait_hints_t *hints,
                                qbid_error_t *err)
{
    qbid_start_estimate_t plan = {.size = sizeof plan};
    qbid_status_t status =
        qbid_planner_estimate(replay->planner, index, now, &plan, NULL);
    *hints = (qbid_wait_hints_t)QBID_WAIT_HINTS;
    hints->run_time = replay->run_times[index];
    if (!knows_limit(replay, now)) {
        hints->start = hints->start_by_requests = now;
        hints->alone = hints->alone_by_requests = now;
    } else if (status == QBID_OK) {
        hints->start = plan.start;
        hints->start_by_requests = plan.start_by_requests;
        hints->alone = plan.alone;
        hints->alone_by_requests = plan.alone_by_requests;
    }
    return only_memory(status, err);
}

static qbid_status_t refresh_one(qbid_scoring_t *scoring, double now,
                                 qbid_error_t *err)
{
    qb_scoring_waits_t *replay = scoring->waits;
    if (!replay->waiting_count || scoring->next % SUBMITS_PER_REFRESH)
        return QBID_OK;
    size_t index =
        replay->waiting[qb_hash_mix(scoring->next) % replay->waiting_count];
    qbid_wait_hints_t hints;
    qbid_forecast_t forecast;
    QB_TRY(find_hints(replay, index, now, &hints, err));
    qbid_waits_refresh(replay->waits, FIRST_KEY + index, &hints, now, &forecast,
                       NULL);
    return QBID_OK;
}

/* The planner's pool counts processors only, and knows of no dependency. */
static qbid_status_t plan_job(qbid_scoring_t *scoring, qbid_error_t *err)
{
    qb_scoring_waits_t *replay = scoring->waits;
    const qb_workload_job_t *record = &scoring->workload->jobs[scoring->next];
    qbid_job_t *job = scoring->job;
    qbid_forecast_t forecast;
    qbid_outcome_t outcome = qb_workload_outcome(record);
    QB_TRY(qb_workload_fill(scoring->workload, record, job, err));
    qbid_status_t status =
        qbid_profiler_replay(replay->profiler, job, &outcome, &forecast, NULL);
    QB_TRY(only_memory(status, err));
    if (status == QBID_OK)
        replay->run_times[scoring->next] = (float)forecast.wall_time;
    QB_TRY(qbid_job_set_number(job, QBID_JOB_TASKS, 1, err));
    QB_TRY(qbid_job_set_text(job, QBID_JOB_ID, "", err));
    widen_pool(replay, qb_workload_cpus(record));
    return only_memory(qbid_planner_submit(replay->planner, scoring->next, job,
                                           status == QBID_OK ? &forecast : NULL,
                                           record->submit, NULL),
                       err);
}

static double planned_wait(double start, double now)
{
    return isinf(start) ? 0 : qb_max(start - now, 0);
}

static void keep(qbid_scoring_t *scoring, const qbid_wait_hints_t *hints,
                 const qbid_forecast_t *forecast)
{
    const qb_scoring_waits_t *replay = scoring->waits;
    const qb_workload_job_t *job = &scoring->workload->jobs[scoring->next];
    if (isnan(job->start) && job->ending == QBID_UNFINISHED) {
        scoring->info.unfinished++;
    } else if (isnan(job->start) || job->run_time == 0) {
        scoring->info.never_ran++;
    } else if (job->submit < replay->known_start) {
        scoring->info.late++;
    } else {
        const double row[QB_SCORING_COLUMNS] = {
            NAN,
            qb_max(job->start - job->submit, 0),
            forecast->wall_time,
            forecast->bound,
            NAN,
            planned_wait(hints->start, job->submit),
            planned_wait(hints->start_by_requests, job->submit),
            replay->last_waits[job->user]};
        for (size_t column = 0; column < QB_SCORING_COLUMNS; column++)
            scoring->columns[column][scoring->next] = row[column];
        qb_scoring_count(scoring, forecast, row[QBID_SCORING_ACTUAL]);
    }
}

/* Counts the job if it has no part in the replay. */
static bool is_left_out(qbid_scoring_t *scoring, const qb_workload_job_t *job)
{
    qbid_scoring_info_t *info = &scoring->info;
    if (scoring->requested_only && !isfinite(job->requested))
        return ++info->no_request;
    if (job->submit <= scoring->waits->known_submit)
        return ++info->repeated;
    if (!isnan(job->start) || job->ending == QBID_UNFINISHED)
        return false;
    if (job->run_time > 0)
        return ++info->not_measured;
    return isnan(qb_workload_end(job)) && ++info->never_ran;
}

static qbid_status_t replay_next(qbid_scoring_t *scoring, qbid_error_t *err)
{
    qb_scoring_waits_t *replay = scoring->waits;
    size_t index = scoring->next;
    const qb_workload_job_t *job = &scoring->workload->jobs[index];
    if (is_left_out(scoring, job))
        return QBID_OK;
    qb_heap_t *events = &replay->events;
    if (!qb_reserve(events->entries, events->capacity, events->count + 1))
        return qb_fail_memory(err);
    QB_TRY(deliver(scoring, job->submit, err));
    QB_TRY(refresh_one(scoring, job->submit, err));
    QB_TRY(plan_job(scoring, err));

    qbid_wait_hints_t hints;
    qbid_forecast_t forecast;
    uint64_t forgotten = replay->waits->forgotten;
    QB_TRY(find_hints(replay, index, job->submit, &hints, err));
    QB_TRY(qbid_waits_submit(replay->waits, FIRST_KEY + index, scoring->job,
                             &hints, job->submit, &forecast, err));
    scoring->info.forgotten += replay->waits->forgotten - forgotten;
    keep(scoring, &hints, &forecast);
    replay->places[index] = (uint32_t)replay->waiting_count;
    replay->waiting[replay->waiting_count++] = (uint32_t)index;
    if (isnan(job->start))
        await_end(replay, job, index, job->submit);
    else
        qb_heap_put(events, (qb_heap_entry_t){qb_max(job->start, job->submit),
                                              START + index});
    return QBID_OK;
}

qbid_status_t qb_scoring_waits_step(qbid_scoring_t *scoring, size_t jobs,
                                    qbid_error_t *err)
{
    for (; scoring->next < scoring->workload->count; scoring->next++) {
        if (!jobs--)
            return QBID_OK;
        QB_TRY(replay_next(scoring, err));
    }
    QB_TRY(deliver(scoring, INFINITY, err));
    return QBID_DONE;
}
