/*
 * Jobs start in order while they fit. In each lane, the first that does not is
 * the head, and gets a reservation. Others may pass it if they should end
 * before it starts, or use only what it leaves over.
 */
#include "plan/round/backfill.h"

#include "cluster/timeline/placement.h"
#include "cluster/timeline/search.h"
#include "core/numeric.h"
#include "plan/queue/clock.h"
#include "plan/queue/limits.h"
#include "plan/queue/order.h"
#include "plan/round/scan.h"

#include <string.h>

/* A wide job may use a drained machine after this share of the patience. */
#define WIDE_JOB_WAIT 0.3

static double promised_start(const qb_round_t *round, double eligible)
{
    const qbid_planner_t *planner = round->planner;
    return eligible + planner->settings.promise * qb_clock_patience(planner);
}

static bool is_past_promise(const qb_round_t *round, double eligible)
{
    return promised_start(round, eligible) <= round->now;
}

qb_booking_terms_t qb_backfill_terms(const qb_round_t *round,
                                     const qb_plan_entry_t *entry)
{
    return (qb_booking_terms_t){
        .view = round->planner->kind->view,
        .from = round->now,
        .horizon = INFINITY,
        .promise = round->planner->kind->aggressive
                       ? promised_start(round, qb_plan_eligible(entry->job))
                       : INFINITY,
    };
}

void qb_backfill_close_lanes(const qb_round_t *round)
{
    if (round->heads >= round->planner->settings.reservations)
        QB_EACH_LANE (round->planner, lane)
            if (qb_round_lane(round, lane)->reservations > 0)
                lane->closed = true;
}

/* Else smaller jobs under the same limits could take the room for ever. */
static void keep_limits(const qb_round_t *round, const qb_plan_entry_t *entry,
                        size_t gauges)
{
    qb_plan_owner_t *owner = entry->owner;
    const qb_demand_t *demand = &entry->shape->demand;
    if (owner->kept_in == round->number || qb_limits_exceeded(owner, demand))
        return;
    owner->kept_in = round->number;
    for (size_t i = 0; i < gauges; i++) {
        qb_plan_gauge_t *gauge = owner->gauges[i];
        int64_t kept = gauge->round == round->number ? gauge->kept : 0;
        gauge->kept =
            kept < gauge->most ? kept + qb_gauge_need(gauge, demand) : kept;
        gauge->round = round->number;
    }
}

/*
 * A reservation by forecasts can move from node to node as they prove wrong. So
 * a head that is past its promise also gets one by requests, which never slips.
 */
static void reserve(qb_round_t *round, qb_plan_entry_t *entry, bool overdue)
{
    const qbid_planner_t *planner = round->planner;
    qb_booking_terms_t terms = qb_backfill_terms(round, entry);
    qb_round_reserve(round, entry, terms);
    qb_plan_lane_t *lane = entry->shape->bin->lane;
    qb_backfill_close_lanes(round);
    if (!overdue || !is_past_promise(round, qb_plan_eligible(entry->job)))
        return;
    keep_limits(round, entry, entry->owner->gauge_count);
    terms.view = QB_BY_REQUESTS;
    terms.repeats = true;
    if (planner->kind->aggressive && lane->reservations == 1)
        qb_round_reserve(round, entry, terms);
}

static void start_or_reserve(qb_round_t *round, qb_plan_entry_t *entry,
                             bool overdue)
{
    qb_plan_job_t *job = entry->job;
    if (!qb_round_is_open(round, job) || job->verdict.reserved)
        return;
    /* It waits in one partition only if it can start in none. */
    for (size_t i = 0; i < job->entry_count; i++)
        while (qb_round_try(round, &job->entries[i]))
            continue;
    if (!qb_round_is_open(round, job))
        return;
    qbid_reason_t reason = qb_round_check(round, entry);
    if (reason == QBID_REASON_LIMIT && overdue &&
        is_past_promise(round, qb_plan_eligible(job)))
        keep_limits(round, entry,
                    qb_limits_block(entry->owner, &entry->shape->demand,
                                    round->number));
    if (!reason && !qb_round_lane(round, entry->shape->bin->lane)->closed)
        reserve(round, entry, overdue);
}

static bool is_full(const qb_round_t *round)
{
    return qb_timeline_spare_cpus(round->timeline) <= 0;
}

static double last_overdue(const qb_round_t *round)
{
    return round->now - qb_clock_overdue(round->planner);
}

/* A job that may have to keep room under its limits is seen although blocked.
 */
static bool filter_overdue(qb_scan_t *scan, qb_plan_group_t *group,
                           float bounds[QB_TREE_VALUES])
{
    qb_round_t *round = scan->round;
    double eligible = group->cursor->key.rank;
    if (eligible > last_overdue(round)) {
        scan->groups = (qb_tree_t){0};
        return false;
    }
    if (!group->owner || group->owner->kept_in == round->number ||
        !is_past_promise(round, eligible) ||
        qb_limits_exceeded(group->owner, &group->bin->least))
        return qb_scan_permitted(scan, group, bounds);
    bounds[QB_VALUE_REQUEST] =
        (float)qb_round_longest_request(round, group->bin);
    return true;
}

static void start_in_order(qb_round_t *round, qb_plan_order_t order)
{
    bool overdue = order == QB_ORDER_AGE;
    qb_scan_t scan = qb_scan_in_order(
        round, order, overdue ? filter_overdue : qb_scan_permitted);
    for (qb_plan_entry_t *entry;
         !is_full(round) && (entry = qb_scan_next(&scan));)
        start_or_reserve(round, entry, overdue);
}

static bool add_if_wide(void *data, qb_plan_bin_t *bin)
{
    qb_scan_t *scan = data;
    /* A bin's jobs are less than twice as wide as its least. */
    if (4 * bin->least.needs[0].total > scan->round->in_service)
        qb_scan_add_bin(scan, bin);
    return true;
}

/*
 * Draining the machine for a wide job is dear. So when more than half of it is
 * free, the oldest job that needs as much takes it, which saves a later drain.
 */
static void use_drained_machine(qb_round_t *round)
{
    int64_t half = round->in_service / 2;
    if (qb_timeline_spare_cpus(round->timeline) <= half)
        return;
    qb_scan_t scan = qb_scan_in_order(round, QB_ORDER_PRIORITY, NULL);
    qb_scan_next(&scan);
    const qb_tree_key_t first = scan.key;
    scan = qb_scan_in_order(round, QB_ORDER_AGE, qb_scan_permitted);
    qb_plan_entry_t *entry = NULL;
    while ((entry = qb_scan_next(&scan)) && qb_round_check(round, entry))
        continue;
    double last =
        round->now - WIDE_JOB_WAIT * qb_clock_patience(round->planner);
    if (!entry || scan.key.rank > last || is_past_promise(round, scan.key.rank))
        return;
    scan.groups = (qb_tree_t){0};
    QB_EACH_LANE (round->planner, lane)
        qb_scan_fitting_bins(round, lane, add_if_wide, &scan);
    while ((entry = qb_scan_next(&scan)) && scan.key.rank <= last)
        if (entry->shape->demand.needs[0].total > half &&
            qb_order_is_level(entry, &first) && qb_round_try(round, entry))
            return;
}

/* Finds how long a job of a bin could be, and still fit. */
static void measure(qb_round_t *round, qb_plan_bin_t *bin, bool fits)
{
    qb_query_t query = qb_scan_bin_query(round, bin);
    bin->measured = round->count;
    bin->fits = fits || qb_placement_now(round->timeline, &query, NULL, NULL);
    for (qb_view_t view = 0; bin->fits && view < QB_VIEWS; view++)
        bin->longest[view] = qb_search_longest(round->timeline, &query, view);
}

static float most_headroom(const qb_round_t *round, const qb_plan_bin_t *bin,
                           int64_t free)
{
    return (float)((double)(free - bin->least.needs[0].total + QB_THOUSANDTHS) /
                   (double)round->in_service);
}

/*
 * At the first head that leaves less than the whole headroom, a job has either
 * ended or needs less of it.
 */
static void bound_by_head(qb_scan_t *scan, const qb_plan_bin_t *bin,
                          float bounds[QB_TREE_VALUES])
{
    const qb_round_t *round = scan->round;
    int64_t cpus = bin->least.needs[0].total +
                   qb_round_share(round, round->planner->settings.headroom);
    const qb_checkpoint_t *at = round->timeline->checkpoints;
    while (at && (at->view != QB_BY_FORECASTS || at->free[QB_CPU] >= cpus))
        at = at->next;
    if (!at)
        return;
    float *ended =
        memcpy(scan->other_bounds, bounds, sizeof scan->other_bounds);
    ended[QB_VALUE_OPTIMISTIC] =
        fminf(ended[QB_VALUE_OPTIMISTIC], (float)(at->from - round->now));
    ended[QB_VALUE_REQUEST] =
        fminf(ended[QB_VALUE_REQUEST], (float)(at->promise - round->now));
    bounds[QB_VALUE_HEADROOM] = fminf(
        bounds[QB_VALUE_HEADROOM], most_headroom(round, bin, at->free[QB_CPU]));
    scan->has_other_bounds = true;
}

static bool filter_candidates(qb_scan_t *scan, qb_plan_group_t *group,
                              float bounds[QB_TREE_VALUES])
{
    const qb_round_t *round = scan->round;
    const qb_plan_bin_t *bin = group->bin;
    if (!bin->fits || !qb_scan_permitted(scan, group, bounds))
        return false;
    double spare = (double)qb_timeline_spare_cpus(round->timeline);
    double longest = bin->longest[QB_BY_REQUESTS];
    double watts = isinf(round->energy) ? 0 : qb_plan_watts(&bin->least);
    if (watts > 0)
        longest = qb_min(longest, (round->energy - round->kept_energy) / watts *
                                      (1 + QB_ROUNDING_SLACK));
    bounds[QB_VALUE_CPUS] = (float)spare;
    bounds[QB_VALUE_OPTIMISTIC] = (float)bin->longest[QB_BY_FORECASTS];
    bounds[QB_VALUE_REQUEST] = (float)qb_min(longest, bounds[QB_VALUE_REQUEST]);
    bounds[QB_VALUE_HEADROOM] =
        most_headroom(round, bin, qb_timeline_spare_cpus(round->timeline));
    bound_by_head(scan, bin, bounds);
    return true;
}

static bool add_candidates(void *data, qb_plan_bin_t *bin)
{
    qb_scan_t *scan = data;
    qb_round_book_all(scan->round);
    measure(scan->round, bin, true);
    qb_scan_add_bin(scan, bin);
    return true;
}

static void backfill(qb_round_t *round)
{
    qb_scan_t scan = {.round = round,
                      .order = QB_ORDER_BACKFILL,
                      .filter = filter_candidates};
    QB_EACH_LANE (round->planner, lane)
        if (qb_round_lane(round, lane)->closed)
            qb_scan_fitting_bins(round, lane, add_candidates, &scan);
    for (qb_plan_entry_t *entry;
         !is_full(round) && (entry = qb_scan_next(&scan));) {
        while (qb_round_try(round, entry))
            continue;
        qb_plan_bin_t *bin = entry->shape->bin;
        if (qb_round_is_open(round, entry->job) &&
            bin->measured != round->count)
            measure(round, bin, false);
    }
}

void qb_backfill_plan(qb_round_t *round)
{
    const qbid_planner_t *planner = round->planner;
    if (is_full(round) || !planner->active_lanes.root)
        return;
    if (qb_order_is_guarded(planner) && planner->kind->aggressive)
        use_drained_machine(round);
    if (qb_order_is_guarded(planner))
        start_in_order(round, QB_ORDER_AGE);
    qb_plan_entry_t *chosen[QB_PLAN_MAX_CHOSEN];
    size_t count =
        planner->kind->choose ? planner->kind->choose(round, chosen) : 0;
    for (size_t i = 0; i < count; i++)
        start_or_reserve(round, chosen[i], false);
    start_in_order(round, QB_ORDER_PRIORITY);
    if (!is_full(round))
        backfill(round);
}
