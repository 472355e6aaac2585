#include "plan/round/scan.h"

#include "cluster/timeline/placement.h"
#include "plan/queue/limits.h"
#include "plan/queue/order.h"

/* How many demands that did not fit are kept, to rule out larger ones. */
#define REMEMBERED 16

static void put(qb_scan_t *scan, qb_plan_group_t *group, qb_tree_node_t *cursor)
{
    if (!cursor)
        return;
    group->cursor = cursor;
    group->in_scan.key = qb_order_key(group, cursor, scan->order);
    qb_tree_insert(&scan->groups, &group->in_scan);
}

static void put_leader(qb_scan_t *scan, const qb_tree_node_t *in_lane)
{
    if (!in_lane)
        return;
    qb_plan_group_t *group =
        qb_tree_record(in_lane - scan->order, qb_plan_group_t, in_lane);
    group->leads = true;
    put(scan, group, group->entries[scan->order].first);
}

qb_scan_t qb_scan_in_order(qb_round_t *round, qb_plan_order_t order,
                           qb_scan_filter_fn filter)
{
    qb_scan_t scan = {.round = round, .order = order, .filter = filter};
    QB_EACH_LANE (round->planner, lane)
        if (!qb_round_lane(round, lane)->closed)
            put_leader(&scan, lane->groups[order].first);
    return scan;
}

void qb_scan_open_lanes(const qb_round_t *round)
{
    QB_EACH_LANE (round->planner, lane)
        qb_round_lane(round, lane)->closed = false;
}

/* The group's first entry from `cursor` on that the filter lets through. */
static qb_tree_node_t *find(qb_scan_t *scan, qb_plan_group_t *group,
                            qb_tree_node_t *cursor)
{
    float bounds[QB_TREE_VALUES] = {INFINITY, INFINITY, INFINITY, INFINITY};
    if (!scan->filter)
        return cursor;
    scan->has_other_bounds = false;
    if (!scan->filter(scan, group, bounds))
        return NULL;
    const qb_tree_t *tree = &group->entries[scan->order];
    qb_tree_node_t *found =
        qb_tree_may_hold(tree, bounds) ? qb_tree_find(cursor, bounds) : NULL;
    if (found == cursor || !scan->has_other_bounds ||
        !qb_tree_may_hold(tree, scan->other_bounds))
        return found;
    qb_tree_node_t *other = qb_tree_find(cursor, scan->other_bounds);
    return !found || (other && qb_tree_precedes(&other->key, &found->key))
               ? other
               : found;
}

void qb_scan_add_bin(qb_scan_t *scan, const qb_plan_bin_t *bin)
{
    for (qb_plan_group_t *group = bin->groups; group; group = group->next) {
        group->leads = false;
        put(scan, group, find(scan, group, group->entries[scan->order].first));
    }
}

qb_plan_entry_t *qb_scan_next(qb_scan_t *scan)
{
    while (scan->groups.first) {
        qb_plan_group_t *group =
            qb_tree_record(scan->groups.first, qb_plan_group_t, in_scan);
        qb_tree_remove(&scan->groups, &group->in_scan);
        if (scan->order != QB_ORDER_BACKFILL && group->bin->lane->closed)
            continue;
        if (group->leads)
            put_leader(scan, qb_tree_next(&group->in_lane[scan->order]));
        group->leads = false;
        qb_tree_node_t *found = find(scan, group, group->cursor);
        if (found != group->cursor) {
            put(scan, group, found);
            continue;
        }
        scan->key = group->in_scan.key;
        put(scan, group, qb_tree_next(found));
        return qb_entry_of(found, scan->order);
    }
    return NULL;
}

bool qb_scan_permitted(qb_scan_t *scan, qb_plan_group_t *group,
                       float bounds[QB_TREE_VALUES])
{
    if (group->owner &&
        qb_limits_block(group->owner, &group->bin->least, scan->round->number))
        return false;
    bounds[QB_VALUE_REQUEST] =
        (float)qb_round_longest_request(scan->round, group->bin);
    return true;
}

typedef struct qb_scan_failures {
    const qb_demand_t *demands[REMEMBERED];
    size_t count;
} qb_scan_failures_t;

static void bring_to_front(qb_scan_failures_t *failures, size_t from,
                           const qb_demand_t *demand)
{
    for (; from > 0; from--)
        failures->demands[from] = failures->demands[from - 1];
    failures->demands[0] = demand;
}

static bool fits(qb_round_t *round, qb_scan_failures_t *failures,
                 const qb_plan_bin_t *bin)
{
    for (size_t i = 0; i < failures->count; i++) {
        if (qb_demand_is_within(failures->demands[i], &bin->least)) {
            bring_to_front(failures, i, failures->demands[i]);
            return false;
        }
    }
    qb_query_t query = qb_scan_bin_query(round, bin);
    if (qb_placement_now(round->timeline, &query, NULL, NULL))
        return true;
    failures->count += failures->count < REMEMBERED;
    bring_to_front(failures, failures->count - 1, &bin->least);
    return false;
}

bool qb_scan_fitting_bins(qb_round_t *round, const qb_plan_lane_t *lane,
                          bool (*visit)(void *data, qb_plan_bin_t *bin),
                          void *data)
{
    qb_scan_failures_t failures;
    failures.count = 0;
    double spare =
        (double)qb_timeline_spare_cpus(round->timeline) / QB_THOUSANDTHS;
    for (const qb_tree_node_t *node = lane->bins.first;
         node && node->key.levels[0] <= spare; node = qb_tree_next(node)) {
        qb_plan_bin_t *bin = qb_tree_record(node, qb_plan_bin_t, node);
        if (fits(round, &failures, bin) && !visit(data, bin))
            return false;
    }
    return true;
}
