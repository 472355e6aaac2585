/* A replay's clock: what happens next, and in which order. */
#include "core/options/schema.h"
#include "core/record.h"
#include "sim/replay/service.h"

#include <qbid/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QB_REPLAY_HOOKS_SIZE_1_1 QB_SIZE_THROUGH(qbid_replay_hooks_t, ended)

#define SETTING(name) offsetof(qbid_replay_t, name)

static const qb_option_t schema[] = {
    {"seed", QB_OPTION_SEED, SETTING(seed), 1},
    {"shake", QB_OPTION_SWITCH, SETTING(shake)},
    {"clairvoyant", QB_OPTION_SWITCH, SETTING(clairvoyant)},
    {"simulate-users", QB_OPTION_SWITCH, SETTING(simulate_users)},
    {"refresh", QB_OPTION_SWITCH, SETTING(refresh), true},
    {"as-requested", QB_OPTION_SWITCH, SETTING(as_requested)},
    {"keep-nodes", QB_OPTION_SWITCH, SETTING(keep_nodes), true},
    {0},
};

/* Submits enter the heap just before they are due, which keeps it small. */
static double next_event(qbid_replay_t *replay)
{
    const qbid_site_t *site = replay->site;
    const qb_heap_t *events = &replay->events;
    for (; replay->scheduled < site->count; replay->scheduled++) {
        size_t job = replay->scheduled;
        if (events->count && site->jobs[job].submit > events->entries[0].key)
            break;
        if (!site->jobs[job].unfit)
            qb_replay_schedule(replay, replay->runs[job].eligible,
                               QB_REPLAY_JOB_ARRIVES, job);
    }
    return events->count ? events->entries[0].key : INFINITY;
}

static void set_times(qbid_replay_t *replay)
{
    const qbid_site_t *site = replay->site;
    qbid_random_t random;
    qbid_random_seed(&random, replay->seed, 0);
    for (size_t i = 0; i < site->count; i++) {
        qb_replay_run_t *run = &replay->runs[i];
        *run = (qb_replay_run_t){site->jobs[i].eligible, NAN};
        if (!replay->planner)
            run->start =
                run->eligible + qb_site_logged_wait(&site->original->jobs[i]);
        else if (replay->shake)
            run->eligible +=
                (double)qbid_random_below(&random, (uint64_t)site->info.shake);
        replay->info.started += !isnan(run->start);
    }
    for (size_t i = 0; i < site->config.outage_count; i++) {
        qb_replay_schedule(replay, site->outages[i].start,
                           QB_REPLAY_OUTAGE_BEGINS, i);
        qb_replay_schedule(replay, site->outages[i].end, QB_REPLAY_OUTAGE_ENDS,
                           i);
    }
    replay->info.jobs = (uint32_t)site->count;
    replay->info.next = replay->planner ? next_event(replay) : INFINITY;
}

static qbid_status_t set_up(qbid_replay_t *replay,
                            const qbid_options_t *options, qbid_error_t *err)
{
    const qbid_site_t *site = replay->site;
    size_t outages = site->config.outage_count;
    qb_table_init(&replay->waiting, sizeof(size_t));
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema, replay}, 1, err));
    QB_TRY(qbid_job_new(&replay->job, err));
    QB_TRY(qbid_forecast_new(&replay->forecast, err));
    replay->refresh &= replay->profiler && !replay->clairvoyant;
    replay->runs = calloc(site->count + 1, sizeof *replay->runs);
    replay->outages = calloc(outages + 1, sizeof *replay->outages);
    replay->events.entries =
        calloc(site->count + 2 * outages + 1, sizeof(qb_heap_entry_t));
    if (replay->simulate_users)
        replay->users = qb_replay_users_new(site, &replay->zone, replay->seed);
    if (!replay->runs || !replay->outages || !replay->events.entries ||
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
    qbid_planner_info_t info = {.size = sizeof info};
    if (planner)
        QB_TRY(qbid_planner_info(planner, &info, err));
    if (info.held || info.waiting || info.running)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a replay needs a planner that holds no jobs");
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
    qb_table_release(&replay->waiting);
    free(replay->outages);
    free(replay->nodes);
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

qbid_status_t qbid_replay_set_hooks(qbid_replay_t *replay,
                                    const qbid_replay_hooks_t *hooks,
                                    qbid_error_t *err)
{
    if (!replay)
        return qb_fail_null(err);
    qbid_replay_hooks_t ours;
    QB_TRY(qb_record_read(&ours, sizeof ours, hooks, QB_REPLAY_HOOKS_SIZE_1_1,
                          "replay hooks", err));
    replay->hooks = ours;
    /* A refresh would undo the host's forecast. */
    replay->refresh &= !ours.submitted;
    return QBID_OK;
}

/* The jobs that were running go on, since the log has their true ends. */
static qbid_status_t drain(qbid_replay_t *replay, size_t outage,
                           qbid_error_t *err)
{
    return qbid_planner_set_node_state(replay->planner,
                                       replay->site->outages[outage].nodes,
                                       QBID_NODE_DRAINING, err);
}

/* Some of its nodes may be in another outage too, or out for good. */
static qbid_status_t end_outage(qbid_replay_t *replay, size_t outage,
                                qbid_error_t *err)
{
    const qbid_site_t *site = replay->site;
    QB_TRY(qbid_planner_set_node_state(
        replay->planner, site->outages[outage].nodes, QBID_NODE_UP, err));
    const char *name = NULL;
    for (size_t node = 0; (name = qbid_cluster_node_name(site->cluster, node));
         node++)
        if (qbid_cluster_node_state(site->cluster, node) != QBID_NODE_UP)
            QB_TRY(qbid_planner_set_node_state(replay->planner, name,
                                               QBID_NODE_DOWN, err));
    size_t place = 0;
    for (size_t i = 0; i < replay->outage_count; i++) {
        if (replay->outages[i] == outage)
            place = i;
        else
            QB_TRY(drain(replay, replay->outages[i], err));
    }
    replay->outages[place] = replay->outages[--replay->outage_count];
    return QBID_OK;
}

static qbid_status_t take_event(qbid_replay_t *replay, uint64_t event,
                                double now, qbid_error_t *err)
{
    size_t index = (uint32_t)event;
    switch (event >> 32) {
    case QB_REPLAY_JOB_ENDS:
        return qb_replay_finish(replay, index, now, err);
    case QB_REPLAY_OUTAGE_BEGINS:
        QB_TRY(drain(replay, index, err));
        replay->outages[replay->outage_count++] = index;
        return QBID_OK;
    case QB_REPLAY_OUTAGE_ENDS:
        return end_outage(replay, index, err);
    default:
        return qb_replay_submit(replay, index, now, err);
    }
}

qbid_status_t qbid_replay_step(qbid_replay_t *replay, qbid_error_t *err)
{
    if (!replay)
        return qb_fail_null(err);
    double now = replay->info.next;
    if (isinf(now))
        return QBID_DONE;
    while (next_event(replay) <= now) {
        QB_TRY(take_event(replay, replay->events.entries[0].tie, now, err));
        qb_heap_remove(&replay->events, 1);
    }
    QB_TRY(qb_replay_refresh_waiting(replay, now, err));
    qbid_plan_t plan = {.size = sizeof plan};
    QB_TRY(qbid_planner_plan(replay->planner, now, &plan, err));
    for (uint32_t i = 0; i < plan.count; i++) {
        if (plan.keys[i] >= replay->info.jobs)
            return qb_fail(err, QBID_ERR_INVALID,
                           "the planner holds a job that is not the replay's");
        QB_TRY(qb_replay_start(replay, (size_t)plan.keys[i], now, err));
    }
    QB_TRY(qb_replay_steer(replay, now, &plan.wake, err));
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
