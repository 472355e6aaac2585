#include "sim/replay/run.h"

#include "core/record.h"
#include "core/schema.h"
#include "core/text.h"

#include <qbid/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QB_REPLAY_INFO_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_replay_info_t, first_refusal)

/* Shaking delays each submit by fewer whole seconds than this. */
#define SHAKE 60

#define SETTING(name) offsetof(qbid_replay_t, name)

static const qb_option_t schema[] = {
    {"seed", QB_OPTION_SEED, SETTING(seed), 1},
    {"shake", QB_OPTION_SWITCH, SETTING(shake)},
    {"clairvoyant", QB_OPTION_SWITCH, SETTING(clairvoyant)},
    {"simulate-users", QB_OPTION_SWITCH, SETTING(simulate_users)},
    {0},
};

/* Submits enter the heap just before they are due, which keeps it small. */
static double next_event(qbid_replay_t *replay)
{
    const qbid_site_t *site = replay->site;
    qb_heap_t *events = &replay->events;
    for (; replay->scheduled < site->count; replay->scheduled++) {
        size_t job = replay->scheduled;
        if (events->count &&
            site->jobs[job].record->submit > events->entries[0].key)
            break;
        qb_heap_put(events, (qb_heap_entry_t){replay->runs[job].submit,
                                              site->count + job});
    }
    return events->count ? events->entries[0].key : INFINITY;
}

static void set_times(qbid_replay_t *replay)
{
    qbid_random_t random;
    qbid_random_seed(&random, replay->seed, 0);
    for (size_t i = 0; i < replay->site->count; i++) {
        const qb_workload_job_t *job = replay->site->jobs[i].record;
        replay->runs[i] = (qb_replay_run_t){job->submit, NAN};
        if (!replay->planner && !isnan(job->start))
            replay->runs[i].start = fmax(job->start, job->submit);
        if (replay->planner && replay->shake)
            replay->runs[i].submit += (double)qbid_random_below(&random, SHAKE);
    }
    replay->info.jobs = (uint32_t)replay->site->count;
    replay->info.next = replay->planner ? next_event(replay) : INFINITY;
}

static qbid_status_t set_up(qbid_replay_t *replay,
                            const qbid_options_t *options, qbid_error_t *err)
{
    const qbid_site_t *site = replay->site;
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema, replay}, 1, err));
    QB_TRY(qbid_job_new(&replay->job, err));
    if (replay->profiler || replay->clairvoyant)
        QB_TRY(qbid_forecast_new(&replay->forecast, err));
    replay->runs = calloc(site->count + 1, sizeof *replay->runs);
    replay->events.entries = calloc(site->count + 1, sizeof(qb_heap_entry_t));
    if (replay->simulate_users)
        replay->users = qb_replay_users_new(site, &replay->zone, replay->seed);
    if (!replay->runs || !replay->events.entries ||
        (replay->simulate_users && !replay->users))
        return qb_fail_memory(err);
    set_times(replay);
    if (!replay->planner)
        return QBID_OK;
    qbid_planner_info_t info = {.size = sizeof info};
    QB_TRY(qbid_planner_info(replay->planner, &info, err));
    replay->takes_reports = strcmp(info.name, "satisfaction") == 0;
    return QBID_OK;
}

qbid_status_t qbid_replay_new(const qbid_site_t *site, qbid_planner_t *planner,
                              qbid_profiler_t *profiler,
                              const qbid_options_t *options,
                              qbid_replay_t **out, qbid_error_t *err)
{
    if (!site || !out)
        return qb_fail_null(err);
    qbid_replay_t *replay = malloc(sizeof *replay);
    if (!replay)
        return qb_fail_memory(err);
    *replay = (qbid_replay_t){site, planner, profiler};
    qbid_status_t status = set_up(replay, options, err);
    if (status == QBID_OK)
        *out = replay;
    else
        qbid_replay_free(replay);
    return status;
}

void qbid_replay_free(qbid_replay_t *replay)
{
    if (!replay)
        return;
    qbid_forecast_free(replay->forecast);
    qbid_job_free(replay->job);
    free(replay->events.entries);
    free(replay->runs);
    free(replay->users);
    free(replay);
}

void qbid_replay_set_time_zone(qbid_replay_t *replay, qbid_time_zone_fn zone,
                               void *data)
{
    if (!replay)
        return;
    replay->zone = (qb_zone_t){zone, data};
    qbid_planner_set_time_zone(replay->planner, zone, data);
    qbid_profiler_set_time_zone(replay->profiler, zone, data);
}

/* Only what was known at submit. Each record is one job here. */
static qbid_status_t describe(qbid_replay_t *replay, size_t key,
                              qbid_error_t *err)
{
    const qb_replay_job_t *job = &replay->site->jobs[key];
    QB_TRY(qb_workload_fill(replay->site->workload, job->record, replay->job,
                            err));
    qbid_job_unset_number(replay->job, QBID_JOB_TASKS);
    QB_TRY(qbid_job_set_number(replay->job, QBID_JOB_WALL_TIME, job->request,
                               err));
    double deadline =
        replay->users
            ? qb_replay_deadline(replay->users, key, replay->runs[key].submit)
            : NAN;
    if (isnan(deadline))
        return QBID_OK;
    return qbid_job_set_number(replay->job, QBID_JOB_DEADLINE, deadline, err);
}

/* With no identifier, records that share one are not taken for repeats. */
static qbid_status_t forecast(qbid_replay_t *replay, size_t key, double now,
                              qbid_error_t *err)
{
    const qb_replay_job_t *job = &replay->site->jobs[key];
    if (replay->clairvoyant)
        return qbid_forecast_set_wall_time(replay->forecast, job->run_time,
                                           job->request, err);
    if (!replay->profiler || replay->runs[key].ticket)
        return QBID_OK;
    QB_TRY(qbid_job_set_text(replay->job, QBID_JOB_ID, NULL, err));
    QB_TRY(qbid_profiler_submit(replay->profiler, replay->job, now,
                                replay->forecast, &replay->runs[key].ticket,
                                err));
    return qbid_job_set_text(replay->job, QBID_JOB_ID, job->record->id, err);
}

static qbid_status_t submit(qbid_replay_t *replay, size_t key, double now,
                            qbid_error_t *err)
{
    QB_TRY(describe(replay, key, err));
    QB_TRY(forecast(replay, key, now, err));
    qbid_error_t failure;
    qbid_status_t status = qbid_planner_submit(
        replay->planner, key, replay->job, replay->forecast, now, &failure);
    if (status != QBID_OK && status != QBID_ERR_REFUSED)
        return qb_fail(err, status, "%s", failure.message);
    replay->info.submitted++;
    if (status == QBID_OK)
        return QBID_OK;
    if (replay->info.refused++ == 0)
        qb_format(replay->info.first_refusal, sizeof replay->info.first_refusal,
                  "job %s: %s", qbid_job_text(replay->job, QBID_JOB_ID),
                  failure.message);
    if (!replay->runs[key].ticket)
        return QBID_OK;
    return qbid_profiler_cancel(replay->profiler, replay->runs[key].ticket,
                                err);
}

/* In a long queue, the profiler may have let a ticket expire. */
static qbid_status_t unless_expired(qbid_status_t status)
{
    return status == QBID_ERR_NOT_FOUND ? QBID_OK : status;
}

static qbid_status_t start(qbid_replay_t *replay, size_t key, double now,
                           qbid_error_t *err)
{
    qb_replay_run_t *run = &replay->runs[key];
    QB_TRY(qbid_planner_start(replay->planner, key, now, err));
    run->start = now;
    qb_heap_put(&replay->events,
                (qb_heap_entry_t){now + replay->site->jobs[key].run_time, key});
    if (!run->ticket)
        return QBID_OK;
    return unless_expired(
        qbid_profiler_start(replay->profiler, run->ticket, 0, now, err));
}

static qbid_status_t finish(qbid_replay_t *replay, size_t key, double now,
                            qbid_error_t *err)
{
    const qb_replay_job_t *job = &replay->site->jobs[key];
    const qb_replay_run_t *run = &replay->runs[key];
    qbid_outcome_t outcome = QBID_OUTCOME(job->record->ending, run->start, now);
    outcome.present |= QBID_OUTCOME_SUBMIT;
    outcome.submit = run->submit;
    if (job->run_time < job->record->run_time)
        outcome.ending = QBID_TIMED_OUT;
    double said =
        replay->users && replay->takes_reports
            ? qb_replay_report(replay->users, key, run->submit, run->start)
            : NAN;
    if (!isnan(said)) {
        QB_TRY(describe(replay, key, err));
        QB_TRY(qbid_planner_report(replay->planner, replay->job, &outcome, said,
                                   err));
    }
    if (run->ticket)
        QB_TRY(unless_expired(qbid_profiler_finish(
            replay->profiler, run->ticket, &outcome, err)));
    return qbid_planner_finish(replay->planner, key, now, err);
}

qbid_status_t qbid_replay_step(qbid_replay_t *replay, qbid_error_t *err)
{
    if (!replay)
        return qb_fail_null(err);
    double now = replay->info.next;
    if (isinf(now))
        return QBID_DONE;
    while (next_event(replay) <= now) {
        size_t tie = (size_t)replay->events.entries[0].tie;
        size_t count = replay->site->count;
        QB_TRY(tie < count ? finish(replay, tie, now, err)
                           : submit(replay, tie - count, now, err));
        qb_heap_remove(&replay->events, 1);
    }
    qbid_plan_t plan = {.size = sizeof plan};
    QB_TRY(qbid_planner_plan(replay->planner, now, &plan, err));
    for (uint32_t i = 0; i < plan.count; i++)
        QB_TRY(start(replay, (size_t)plan.keys[i], now, err));
    replay->info.next = fmin(next_event(replay), plan.wake);
    return QBID_OK;
}

qbid_status_t qbid_replay_run(qbid_replay_t *replay, double until,
                              qbid_error_t *err)
{
    if (!replay)
        return qb_fail_null(err);
    while (isfinite(replay->info.next) && replay->info.next <= until)
        QB_TRY(qbid_replay_step(replay, err));
    return QBID_OK;
}

qbid_status_t qbid_replay_info(const qbid_replay_t *replay,
                               qbid_replay_info_t *info, qbid_error_t *err)
{
    if (!replay)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_REPLAY_INFO_SIZE_1_1, "replay info", err));
    qb_record_write(info, &replay->info, sizeof replay->info);
    return QBID_OK;
}

qbid_status_t qbid_replay_column(const qbid_replay_t *replay,
                                 qbid_replay_column_t column, size_t first,
                                 size_t count, double *values,
                                 qbid_error_t *err)
{
    if (!replay || (count && !values))
        return qb_fail_null(err);
    if ((unsigned)column > QBID_REPLAY_CPUS)
        return qb_fail(err, QBID_ERR_INVALID, "a replay has no column %d",
                       (int)column);
    if (first > replay->site->count || count > replay->site->count - first)
        return qb_fail(err, QBID_ERR_INVALID, "the replay has only %zu jobs",
                       replay->site->count);
    for (size_t i = 0; i < count; i++) {
        const qb_replay_job_t *job = &replay->site->jobs[first + i];
        const qb_replay_run_t *run = &replay->runs[first + i];
        const double row[] = {
            (double)(job->record - replay->site->workload->jobs), run->submit,
            run->start, run->start + job->run_time, job->cpus};
        values[i] = row[column];
    }
    return QBID_OK;
}
