#include "slurm/service/cycle.h"

#include "qbid/common/units.h"
#include "slurm/service/bids.h"
#include "slurm/service/comments.h"
#include "slurm/service/waits.h"
#include "slurm/state/history.h"

#include <math.h>
#include <time.h>

#define CONTROLLER_TIMEOUT (2 * MINUTE)
#define DATABASE_TIMEOUT MINUTE

/* Slurm's scheduler runs within batch_sched_delay of an update, 3 s by default.
 */
#define SHORTEST_SETTLING 4.0
#define LONGEST_SETTLING 10.0

/* No job is lifted on a view of the queue that is older than this. */
#define OLDEST_VIEW 30.0

/* Further down the queue, new jobs go by their requests until a later cycle. */
#define MOST_ARRIVALS 20000

static double seconds_now(void)
{
    return (double)time(NULL);
}

/* While slurmdbd is down the last limits serve, but not the last QOS. */
static void read_accounts(service_t *service, double now)
{
    site_t *site = &service->site;
    bool qos_preempt =
        g_str_has_suffix(site_setting(site, "PreemptType"), "qos");
    if (!site_has_accounting(site) ||
        (!qos_preempt && fabs(now - service->accounts_read_at) <
                             service->config->sync_interval))
        return;
    service->accounts_read_at = now;
    qbid_error_t err;
    g_clear_pointer(&service->fair_shares, g_hash_table_unref);
    if (value_number(site_setting(site, "PriorityWeightFairshare")) > 0)
        service->fair_shares =
            site_read_fair_shares(&service->controller, &err);
    service->findings.accounting.code = 0;
    if (site_read_accounts(&service->database, site, &err))
        return;
    service->findings.accounting = err;
    if (qos_preempt)
        table_release(&site->qos);
}

/* The queue comes last, so that it is fresh. */
static bool take_snapshot(service_t *service, snapshot_t *snapshot,
                          qbid_error_t *err)
{
    read_accounts(service, seconds_now());
    if (!site_read_machine(&service->controller, &service->site, err) ||
        !jobs_read(&service->controller, NULL, &snapshot->jobs, err))
        return false;
    findings_t *findings = &service->findings;
    findings->obstacle = site_obstacle(&service->site);
    findings->reading = service->controller.waited;
    service->controller.latest = 0;
    snapshot->now = seconds_now();
    snapshot->fair_shares = service->fair_shares;
    snapshot->partitions = partitions_of(&service->site);
    snapshot->can_lift =
        !findings->obstacle && service->config->mode != MODE_OBSERVE;
    return qbid_job_new(&snapshot->job, err) == QBID_OK;
}

/* A job that the library refuses has no forecast, and is planned by its
 * request. */
static void see(service_t *service, snapshot_t *snapshot,
                const slurm_job_t *job)
{
    state_t *state = service->state;
    qbid_error_t err;
    qbid_outcome_t outcome = job_outcome(job);
    uint32_t changes = 0;
    if (!job_describe(job, snapshot->job, &err) ||
        qbid_tracker_see(state->tracker, state->profiler, job->id,
                         snapshot->job, &outcome, snapshot->now, &changes,
                         &err) != QBID_OK)
        return;
    waits_follow(snapshot, job, changes);
    bids_follow(snapshot, job, changes, lifts_had(&service->lifts, job->key));
    if (!changes)
        return;
    service->findings.has_news = true;
    state->totals.submitted +=
        changes & QBID_TRACKED_ARRIVED && !(changes & QBID_TRACKED_REPLACED);
    bool is_new = !g_hash_table_contains(state->users, &(uint64_t){job->uid});
    state_user(state, job->uid)->has_news |=
        is_new || changes & QBID_TRACKED_ENDED;
}

static int by_end(const void *left, const void *right)
{
    const slurm_job_t *one = *(slurm_job_t *const *)left,
                      *other = *(slurm_job_t *const *)right;
    double first = fmax(one->end, 0), second = fmax(other->end, 0);
    return first != second ? (first > second) - (first < second)
                           : (one->id > other->id) - (one->id < other->id);
}

static void learn(service_t *service, snapshot_t *snapshot)
{
    const slurm_jobs_t *jobs = &snapshot->jobs;
    findings_t *findings = &service->findings;
    GPtrArray *ended = g_ptr_array_new();
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->all[i].phase == JOB_ENDED)
            g_ptr_array_add(ended, &jobs->all[i]);
    g_ptr_array_sort(ended, by_end);
    for (guint i = 0; i < ended->len; i++)
        see(service, snapshot, ended->pdata[i]);
    g_ptr_array_unref(ended);

    unsigned arrivals = 0;
    findings->waiting = findings->running = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        findings->waiting += jobs->all[i].phase == JOB_WAITING;
        findings->running += jobs->all[i].phase == JOB_RUNNING;
        bool is_put_off =
            jobs->all[i].phase == JOB_WAITING &&
            !qbid_tracker_has(service->state->tracker, jobs->all[i].id) &&
            ++arrivals > MOST_ARRIVALS;
        if (jobs->all[i].phase != JOB_ENDED && !is_put_off)
            see(service, snapshot, &jobs->all[i]);
    }
    uint64_t gone = 0;
    while (qbid_tracker_sweep(service->state->tracker, service->state->profiler,
                              snapshot->now, &gone, NULL) == QBID_OK) {
        bids_withdraw(snapshot, gone);
        qbid_waits_finish(service->state->waits, gone, snapshot->now, NULL);
        findings->has_news = true;
    }
}

/* squeue shows a job for MinJobAge after its end. After a longer gap, sacct
 * does. */
static void catch_up(service_t *service, double now)
{
    state_t *state = service->state;
    double kept = value_number(site_setting(&service->site, "MinJobAge"));
    if (kept == 0 || now - state->totals.synced < kept ||
        !site_has_accounting(&service->site)) {
        state->totals.synced = now;
        return;
    }
    if (fabs(now - service->history_read_at) < service->config->sync_interval)
        return;
    service->history_read_at = now;
    qbid_error_t err;
    qbid_workload_t *history = NULL;
    history_counts_t counts = {0};
    if (history_read(&service->database, history_resume_time(state, now),
                     now + 1, &history, &err) &&
        history_learn(state, history, now, &counts, &err))
        state->totals.synced = now;
    else
        service->findings.accounting = err;
    service->findings.has_news = true;
    qbid_workload_free(history);
}

static void note_choices(service_t *service, const snapshot_t *snapshot,
                         const GArray *chosen)
{
    for (guint i = 0; i < chosen->len; i++) {
        const qbid_lift_t *lift = &g_array_index(chosen, qbid_lift_t, i);
        const slurm_job_t *job = jobs_find_holder(&snapshot->jobs, lift->key);
        if (lift->waits &&
            lifts_site_priority(&service->lifts, job) != job->priority)
            continue;
        g_ptr_array_add(
            service->findings.lifted,
            g_strdup_printf(
                "job %s of %s %s", key_name(lift->key).text, job->user,
                lift->waits ? "to the front of the queue" : "to start now"));
        service->findings.has_news = true;
        if (!snapshot->can_lift && job->start > snapshot->now) {
            service->state->totals.compared++;
            service->state->totals.gained += job->start - snapshot->now;
        }
    }
}

/* With `defer` the scheduler runs only now and then, so a lift stays for a
 * cycle. */
static bool act(service_t *service, const snapshot_t *snapshot, GArray *chosen,
                qbid_error_t *err)
{
    if (!snapshot->can_lift || seconds_now() - snapshot->now > OLDEST_VIEW)
        g_array_set_size(chosen, 0);
    bool defers =
        value_has(site_setting(&service->site, "SchedulerParameters"), "defer");
    double settling = fmin(fmax(service->config->interval, SHORTEST_SETTLING),
                           LONGEST_SETTLING);
    bool ok = lifts_apply(&service->lifts, snapshot, chosen, err);
    qbid_error_t later;
    if (!ok)
        lifts_settle(&service->lifts, 0, &later);
    else if (!defers)
        ok = lifts_settle(&service->lifts, settling, err);
    return lifts_write(&service->lifts, ok ? err : &later) && ok;
}

/* If no plan can be made, earlier lifts are still put back. */
static bool steer(service_t *service, snapshot_t *snapshot, qbid_error_t *err)
{
    model_t model;
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(qbid_lift_t));
    bool may_choose =
        snapshot->can_lift || service->config->mode == MODE_OBSERVE;
    bool ok = model_build(&model, snapshot, &service->lifts, err) &&
              (!may_choose || model_choose(&model, chosen, err));
    service->findings.preemptors = model.preemptors;
    note_choices(service, snapshot, chosen);
    qbid_error_t later;
    if (!service->is_dry_run) {
        ok = act(service, snapshot, chosen, ok ? err : &later) && ok;
        if (ok && service->config->writes_comments)
            comments_write(&model, &service->lifts, &service->comment_cursor);
    }
    g_array_unref(chosen);
    model_release(&model);
    return ok;
}

static snapshot_t begin(service_t *service)
{
    service->controller = (client_t){.timeout = CONTROLLER_TIMEOUT};
    service->database = (client_t){.timeout = DATABASE_TIMEOUT};
    service->lifts.client = &service->controller;
    service->lifts.last_call = service->config->max_calls;
    if (!service->findings.lifted)
        service->findings.lifted = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(service->findings.lifted, 0);
    return (snapshot_t){.config = service->config,
                        .state = service->state,
                        .site = &service->site};
}

static void release_snapshot(snapshot_t *snapshot)
{
    qbid_job_free(snapshot->job);
    partitions_release(&snapshot->partitions);
    jobs_release(&snapshot->jobs);
}

bool cycle_run(service_t *service, qbid_error_t *err)
{
    snapshot_t snapshot = begin(service);
    findings_t *findings = &service->findings;
    if (!site_read_settings(&service->controller, &service->site, err))
        return false;
    findings->is_standing_by =
        site_is_standing_by(&service->controller, &service->site);
    if (findings->is_standing_by)
        return service->is_dry_run || cycle_put_back(service, err);

    bool ok = take_snapshot(service, &snapshot, err);
    if (ok) {
        findings->has_news |= g_hash_table_size(service->state->inherited) > 0;
        lifts_inherit(&service->lifts, &snapshot);
        uint64_t lifted = service->state->totals.lifted;
        lifts_review(&service->lifts, &snapshot);
        findings->has_news |= lifted != service->state->totals.lifted;
        learn(service, &snapshot);
        ok = steer(service, &snapshot, err);
        catch_up(service, snapshot.now);
    }
    release_snapshot(&snapshot);
    return ok;
}

bool cycle_put_back(service_t *service, qbid_error_t *err)
{
    if (!g_hash_table_size(service->lifts.by_key))
        return true;
    snapshot_t snapshot = begin(service);
    snapshot.now = seconds_now();
    /* What release 1.0 left may be far more than this, and can wait. */
    service->lifts.last_call = 2 * service->config->max_calls;
    bool ok = site_read_settings(&service->controller, &service->site, err) &&
              jobs_read(&service->controller, NULL, &snapshot.jobs, err);
    if (ok) {
        lifts_review(&service->lifts, &snapshot);
        ok = lifts_put_back(&service->lifts, err);
        qbid_error_t later;
        ok = lifts_write(&service->lifts, ok ? err : &later) && ok;
    }
    release_snapshot(&snapshot);
    return ok;
}

void service_release(service_t *service)
{
    g_clear_pointer(&service->findings.lifted, g_ptr_array_unref);
    g_clear_pointer(&service->fair_shares, g_hash_table_unref);
    site_release(&service->site);
    lifts_release(&service->lifts);
    state_free(service->state);
    config_free(service->config);
}
