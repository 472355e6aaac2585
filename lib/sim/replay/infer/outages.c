/*
 * Outages: an hour or more in which nothing started, although the machine was
 * mostly empty and users who ran nothing had jobs that would have fitted.
 */
#include "core/numeric.h"
#include "sim/replay/infer/infer.h"

#include <stdlib.h>

#define SHORTEST_OUTAGE QB_SECONDS_PER_HOUR
#define MOSTLY_EMPTY 0.25

/* One user's jobs may be held, or wait for jobs elsewhere. */
#define FEWEST_USERS 2

/* Outages that explain less of all the waiting are left out. */
#define LEAST_SHARE_OF_WAITS 0.1

typedef struct user_jobs {
    double running, waiting; /* Only jobs that would fit count as waiting. */
} user_jobs_t;

typedef struct sweep {
    qbid_site_t *site;
    user_jobs_t *users;
    double cpus, used;
    double stranded_users; /* Those who wait, and run nothing. */
    double waiting;
    double now;
    double idle_since, idle_waits; /* Of the outage that may be going on. */
    double all_waits, explained;
} sweep_t;

static void count(sweep_t *sweep, const qb_replay_job_t *job, double running,
                  double waiting)
{
    user_jobs_t *user = &sweep->users[job->record->user];
    sweep->stranded_users -= user->waiting > 0 && user->running == 0;
    user->running += running;
    user->waiting +=
        job->cpus <= (1 - MOSTLY_EMPTY) * sweep->cpus ? waiting : 0;
    sweep->stranded_users += user->waiting > 0 && user->running == 0;
    sweep->used += running * job->cpus;
    sweep->waiting += waiting;
}

static void pass_time(sweep_t *sweep, double time)
{
    if (isinf(sweep->idle_since) && sweep->stranded_users >= FEWEST_USERS &&
        sweep->used < MOSTLY_EMPTY * sweep->cpus) {
        sweep->idle_since = sweep->now;
        sweep->idle_waits = 0;
    }
    sweep->all_waits += sweep->waiting * (time - sweep->now);
    sweep->idle_waits += sweep->waiting * (time - sweep->now);
    sweep->now = time;
}

/* One that begins as the last ends is the same. */
static qbid_status_t note_outage(qbid_site_t *site, double start, double end,
                                 qbid_error_t *err)
{
    size_t count = site->config.outage_count;
    if (count == 0 || site->outages[count - 1].end < start)
        return qb_site_add_outage(site, (qbid_outage_t){start, end}, err);
    site->outages[count - 1].end = end;
    return QBID_OK;
}

static qbid_status_t find_outages(sweep_t *sweep, const qb_history_t *history,
                                  const qb_replay_pair_t *arrivals,
                                  qbid_error_t *err)
{
    qbid_site_t *site = sweep->site;
    size_t arrived = 0;
    for (size_t i = 0; i < history->count; i++) {
        qb_history_change_t change = qb_history_change(history, i);
        for (; arrived < site->count && arrivals[arrived].key <= change.time;
             arrived++) {
            pass_time(sweep, arrivals[arrived].key);
            count(sweep, &site->jobs[(size_t)arrivals[arrived].value], 0, 1);
        }
        pass_time(sweep, change.time);
        count(sweep, change.job, change.sign, change.sign > 0 ? -1 : 0);
        if (change.sign < 0)
            continue;
        if (change.time - sweep->idle_since >= SHORTEST_OUTAGE) {
            QB_TRY(note_outage(site, sweep->idle_since, change.time, err));
            sweep->explained += sweep->idle_waits;
        }
        sweep->idle_since = INFINITY;
    }
    if (sweep->explained < LEAST_SHARE_OF_WAITS * sweep->all_waits)
        site->config.outage_count = 0;
    return QBID_OK;
}

qbid_status_t qb_infer_outages(qbid_site_t *site, const qb_history_t *history,
                               qbid_error_t *err)
{
    sweep_t sweep = {site, calloc(site->users + 1, sizeof *sweep.users),
                     qbid_cluster_total(site->cluster, "cpu"),
                     .idle_since = INFINITY};
    qb_replay_pair_t *arrivals = calloc(site->count + 1, sizeof *arrivals);
    qbid_status_t status =
        sweep.users && arrivals ? QBID_OK : qb_fail_memory(err);
    if (status == QBID_OK) {
        for (size_t i = 0; i < site->count; i++) {
            const qb_replay_job_t *job = &site->jobs[i];
            arrivals[i] = (qb_replay_pair_t){
                fmin(job->eligible, qb_workload_start(job->record)), (double)i};
        }
        qb_replay_sort(arrivals, site->count);
        status = find_outages(&sweep, history, arrivals, err);
    }
    free(sweep.users);
    free(arrivals);
    return status;
}
