#include "plan/round/estimate.h"

#include "cluster/timeline/search.h"
#include "core/numeric.h"
#include "plan/queue/order.h"
#include "plan/queue/runs.h"
#include "plan/round/backfill.h"
#include "plan/round/projection.h"

/* The jobs ahead that are booked on the timeline. */
#define ESTIMATE_DEPTH 4

/* A job that is not yet submitted looks no further down the queue. */
#define MOST_AHEAD 2000

/* One entry's estimate in one view. */
typedef struct qb_estimation {
    qb_projection_t projection;
    qb_plan_entry_t *entry;
    qb_view_t view;
    qb_query_t query;
    double from;
    bool tried, starts; /* Whether it could start now, beside the heads. */
    size_t passed;      /* Entries ahead. */
    double jobs, work;
    double backlog[QB_VIEWS];
} qb_estimation_t;

static bool fits_now(qb_round_t *round, const qb_estimation_t *estimation)
{
    const qb_plan_entry_t *entry = estimation->entry;
    qb_query_t query = estimation->query;
    query.headroom =
        round->reserved ? qb_round_share(round, entry->headroom) : 0;
    return estimation->from <= round->now &&
           qb_round_has_energy(round, entry) && qb_round_fits(round, &query);
}

static double search(qb_round_t *round, const qb_estimation_t *estimation)
{
    const qb_plan_entry_t *entry = estimation->entry;
    qb_query_t query = estimation->query;
    query.lengths[QB_BY_FORECASTS] = qb_run_length(round->planner, entry->job);
    query.max_nodes = query.demand->max_nodes;
    qb_booking_terms_t terms = {estimation->view, estimation->from, INFINITY};
    double shortfall =
        qb_energy(qb_plan_watts(query.demand), entry->job->request) -
        (round->energy - round->kept_energy);
    if (shortfall > 0 && !qb_round_has_energy(round, entry))
        terms.from =
            qb_max(terms.from,
                   round->now + qb_store_time_to_gain(&round->planner->store,
                                                      round->now, shortfall));
    qb_round_book_all(round);
    double start = qb_search_start(round->timeline, &query, &terms, NULL);
    return start > 2 * QBID_MAX_TIME ? INFINITY : start;
}

static bool is_ahead(const qb_estimation_t *estimation)
{
    const qb_projection_t *projection = &estimation->projection;
    const qb_plan_entry_t *entry = estimation->entry;
    const qb_tree_key_t *age = &entry->items[QB_ORDER_AGE].node.key;
    bool is_overdue = age->rank <= projection->last_overdue;
    if (projection->scan.order == QB_ORDER_AGE)
        return !is_overdue || qb_tree_precedes(&projection->scan.key, age);
    qb_tree_key_t key = qb_order_priority_key(entry);
    return !is_overdue && qb_tree_precedes(&projection->scan.key, &key);
}

static void pass(qb_estimation_t *estimation, qb_plan_entry_t *other)
{
    qb_round_t *round = estimation->projection.round;
    const qb_plan_job_t *job = other->job;
    estimation->jobs += job->tasks;
    estimation->work += other->width * job->forecast.mean * job->tasks;
    bool books = round->reserved < ESTIMATE_DEPTH;
    while (books && qb_round_try(round, other))
        continue;
    uint32_t tasks = job->tasks - job->verdict.proposed;
    qbid_reason_t reason = qb_round_check(round, other);
    if (reason == QBID_REASON_LIMIT && tasks > 0)
        qb_projection_allowed_from(&estimation->projection, other, reason);
    if (reason || tasks == 0)
        return;
    if (books) {
        qb_booking_terms_t terms = qb_backfill_terms(round, other);
        terms.view = estimation->view;
        qb_round_reserve(round, other, terms);
        tasks--;
    }
    double share = qb_projection_share(round, other, estimation->entry) * tasks;
    estimation->backlog[QB_BY_FORECASTS] += share * job->forecast.mean;
    estimation->backlog[QB_BY_REQUESTS] +=
        share * (isinf(job->request) ? job->forecast.mean : job->request);
    /* Once the heads have their room, the job may fill a gap. */
    if (!estimation->tried && round->planner->kind->plan == qb_backfill_plan &&
        other->shape->bin->lane == estimation->entry->shape->bin->lane &&
        round->reserved >= round->planner->settings.reservations) {
        estimation->tried = true;
        estimation->starts = fits_now(round, estimation);
    }
}

/* Goes through the jobs ahead that could use the same nodes. */
static void walk(qb_estimation_t *estimation, bool whole_queue)
{
    qb_round_t *round = estimation->projection.round;
    const qbid_planner_t *planner = round->planner;
    const qb_plan_job_t *job = estimation->entry->job;
    qb_plan_entry_t *other = NULL;
    while ((other = qb_projection_next(&estimation->projection)) &&
           is_ahead(estimation)) {
        if (other->job != job)
            pass(estimation, other);
        if (!whole_queue && round->reserved >= ESTIMATE_DEPTH)
            return;
        if (++estimation->passed < MOST_AHEAD || job->state != QB_PLAN_OUTSIDE)
            continue;
        double scale = qb_max(
            (double)planner->counts[QB_PLAN_WAITING] / estimation->jobs, 1);
        estimation->jobs *= scale;
        estimation->work *= scale;
        estimation->backlog[QB_BY_FORECASTS] *= scale;
        estimation->backlog[QB_BY_REQUESTS] *= scale;
        return;
    }
}

static void close_other_lanes(qb_round_t *round, const qb_demand_t *demand)
{
    size_t words = round->planner->machine.words;
    QB_EACH_LANE (round->planner, lane) {
        size_t word = 0;
        while (word < words && !(lane->nodes[word] & demand->nodes[word]))
            word++;
        qb_round_lane(round, lane)->closed = words && word == words;
    }
}

/* The time from which nothing but the queue holds a job that does not run. */
static double free_from(const qb_round_t *round, const qb_plan_job_t *job)
{
    if (!isinf(job->history.held) || job->history.awaits)
        return INFINITY;
    return qb_max(round->now, qb_max(job->earliest, job->history.deferred));
}

static bool estimate_entry(qbid_planner_t *planner, qb_plan_entry_t *entry,
                           qbid_start_estimate_t *estimate)
{
    double *const alone[] = {&estimate->alone, &estimate->alone_by_requests};
    double *const start[] = {&estimate->start, &estimate->start_by_requests};
    double backlog[QB_VIEWS] = {0};
    double allowed = 0;
    for (qb_view_t view = 0; view < QB_VIEWS; view++) {
        qb_round_t round;
        qb_round_begin(&round, planner, true);
        close_other_lanes(&round, &entry->shape->demand);
        qb_estimation_t it = {qb_projection_begin(&round), entry, view,
                              qb_round_query(&round, entry),
                              free_from(&round, entry->job)};
        qbid_reason_t reason = qb_round_check(&round, entry);
        it.from = reason == QBID_REASON_UNAVAILABLE ? INFINITY : it.from;
        it.tried = reason;
        *alone[view] = fits_now(&round, &it) ? round.now : search(&round, &it);
        walk(&it, view == QB_BY_FORECASTS);
        reason = qb_round_check(&round, entry);
        if (!it.tried && !reason)
            it.starts = fits_now(&round, &it);
        if (view == QB_BY_FORECASTS) {
            backlog[0] = it.backlog[0];
            backlog[1] = it.backlog[1];
            allowed = qb_projection_allowed_from(&it.projection, entry, reason);
            estimate->jobs_ahead = it.jobs;
            estimate->work_ahead = it.work;
            qb_round_new_pass(&round);
            qbid_reason_t obstacle = qb_order_obstacle(planner, entry->job);
            estimate->reason =
                (int32_t)(obstacle    ? obstacle
                          : it.starts ? QBID_REASON_NONE
                          : reason    ? reason
                                      : qb_projection_lack(&round, entry));
        }
        *start[view] =
            it.starts ? round.now
                      : qb_max(search(&round, &it) + backlog[view], allowed);
        if (!qb_round_end(&round))
            return false;
    }
    estimate->width = entry->width;
    return true;
}

bool qb_estimate_start(qbid_planner_t *planner, qb_plan_job_t *job,
                       qbid_start_estimate_t *estimate)
{
    for (size_t i = 0; i < job->entry_count; i++) {
        qb_plan_entry_t *entry = &job->entries[i];
        qb_plan_group_t *group = entry->groups[job->aged];
        if (job->state != QB_PLAN_WAITING)
            qb_order_rank(planner, entry);
        if (!group->entries[QB_ORDER_PRIORITY].root)
            qb_order_weigh_group(planner, group);
        qbid_start_estimate_t one = {0};
        if (!estimate_entry(planner, entry, &one))
            return false;
        if (i == 0 || one.start < estimate->start)
            *estimate = one;
    }
    return true;
}
