#include "plan/queue/clock.h"

#include "core/numeric.h"
#include "plan/queue/limits.h"
#include "plan/queue/order.h"
#include "plan/queue/runs.h"

/* A step back of up to so many seconds counts as none. */
#define TOLERANCE 60.0

static void go_back(qbid_planner_t *planner, double now)
{
    planner->now = now;
    planner->machine.epoch++;
    planner->full_pass = planner->backfill_pass =
        (qb_site_timer_t){INFINITY, -QBID_MAX_TIME};
    planner->changed = true;
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job) {
        if (job->run && job->extensions > 0)
            qb_run_retime(planner, job);
        else if (job->earliest > now || job->history.deferred > now ||
                 job->aged)
            qb_order_update(planner, job);
    }
}

static void move_to(qbid_planner_t *planner, double now)
{
    if (now < planner->now - TOLERANCE)
        go_back(planner, now);
    planner->now = qb_max(planner->now, now);
    while (planner->timers.first &&
           planner->timers.first->key.rank <= planner->now)
        qb_order_update(planner, qb_tree_record(planner->timers.first,
                                                qb_plan_job_t, timer));
    qb_graph_expire(&planner->graph, planner->now);
}

void qb_clock_note_event(qbid_planner_t *planner, double time)
{
    planner->event_time = qb_max(planner->event_time, time);
    move_to(planner, planner->event_time);
}

/* The time of an event was wrong, if a plan comes long before it. */
static void distrust_events(qbid_planner_t *planner, double now)
{
    planner->event_time = now;
    planner->store_time = qb_min(planner->store_time, now);
    for (size_t i = 0; i < planner->shares.count; i++)
        planner->shares.all[i].updated =
            qb_min(planner->shares.all[i].updated, now);
}

static void update_priorities(qbid_planner_t *planner)
{
    double period = planner->settings.priority_period;
    double time = floor(planner->now / period) * period;
    if (time == planner->priority_time)
        return;
    planner->priority_time = time;
    if (qb_plan_shares_fairly(planner))
        qb_fair_share_rank(&planner->shares, planner->now);
    if (qb_plan_shares_fairly(planner) ||
        planner->settings.site.weight_age > 0) {
        qb_order_weigh_groups(planner);
        planner->changed = true;
    }
    if (!planner->host.rule)
        return;
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job) {
        qb_plan_history_t before = job->history;
        if (!job->run)
            qb_order_ask_rule(planner, job);
        if (job->history.priority != before.priority ||
            job->history.has_priority != before.has_priority)
            qb_order_update(planner, job);
    }
}

static void pass_reservations(qbid_planner_t *planner)
{
    const qbid_cluster_t *cluster = planner->machine.cluster;
    size_t passed = 0;
    for (size_t i = 0; i < cluster->reservation_count; i++)
        passed += (size_t)(cluster->reservations[i].is.start <= planner->now) +
                  (cluster->reservations[i].is.end <= planner->now);
    if (passed != planner->edges_passed) {
        planner->edges_passed = passed;
        planner->machine.epoch++;
        planner->changed = true;
    }
}

bool qb_clock_prepare(qbid_planner_t *planner, double now)
{
    if (!qb_limits_refresh(planner))
        return false;
    if (now < planner->event_time - TOLERANCE)
        distrust_events(planner, now);
    move_to(planner, qb_max(now, planner->event_time));
    qb_run_extend_all(planner);
    update_priorities(planner);
    pass_reservations(planner);
    return true;
}

void qb_clock_end_deferrals(qbid_planner_t *planner)
{
    const qb_tree_key_t last = {.rank = INFINITY, .tie = UINT64_MAX};
    const qb_tree_node_t *timer = NULL;
    while ((timer = qb_tree_floor(&planner->timers, &last)) &&
           isinf(timer->key.rank)) {
        qb_plan_job_t *job = qb_tree_record(timer, qb_plan_job_t, timer);
        job->history.deferred = -INFINITY;
        qb_order_update(planner, job);
    }
}

double qb_clock_patience(const qbid_planner_t *planner)
{
    const qb_plan_settings_t *settings = &planner->settings;
    return qb_clamp(settings->patience * planner->typical.run_time,
                    settings->min_patience, settings->max_patience);
}

/* An order by age would undo fair share wherever the queue is long. */
double qb_clock_overdue(const qbid_planner_t *planner)
{
    return qb_plan_shares_fairly(planner) ? planner->settings.max_patience
                                          : qb_clock_patience(planner);
}
