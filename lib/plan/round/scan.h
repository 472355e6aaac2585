/* Going through waiting entries in one order, by merging their groups. */
#ifndef QB_PLAN_SCAN_H
#define QB_PLAN_SCAN_H

#include "plan/round/round.h"

typedef struct qb_scan qb_scan_t;

/* Lowers the bounds on a group's values. False leaves the rest of it out. */
typedef bool (*qb_scan_filter_fn)(qb_scan_t *scan, qb_plan_group_t *group,
                                  float bounds[QB_TREE_VALUES]);

/* Only one scan may be under way. It needs no release. */
struct qb_scan {
    qb_round_t *round;
    qb_plan_order_t order;
    qb_scan_filter_fn filter; /* May be NULL. */
    qb_tree_t groups;         /* By the entries that they are at. */
    qb_tree_key_t key;        /* Of the entry last given. */
    /* A filter may also let through the entries within these. */
    bool has_other_bounds;
    float other_bounds[QB_TREE_VALUES];
};

/* A scan of all lanes, by age or priority. It skips a lane once that is closed.
 */
qb_scan_t qb_scan_in_order(qb_round_t *round, qb_plan_order_t order,
                           qb_scan_filter_fn filter);

void qb_scan_open_lanes(const qb_round_t *round);

/* Adds a bin's groups to a scan that began with none. */
void qb_scan_add_bin(qb_scan_t *scan, const qb_plan_bin_t *bin);

/* NULL at the end. */
qb_plan_entry_t *qb_scan_next(qb_scan_t *scan);

/* A filter for the entries that may pass qb_round_check(). */
bool qb_scan_permitted(qb_scan_t *scan, qb_plan_group_t *group,
                       float bounds[QB_TREE_VALUES]);

/*
 * Calls a function on each bin of a lane whose least demand fits now, until it
 * returns false. Returns whether it never did.
 */
bool qb_scan_fitting_bins(qb_round_t *round, const qb_plan_lane_t *lane,
                          bool (*visit)(void *data, qb_plan_bin_t *bin),
                          void *data);

static inline qb_query_t qb_scan_bin_query(const qb_round_t *round,
                                           const qb_plan_bin_t *bin)
{
    return (qb_query_t){
        &bin->least, {0, 0}, bin->least.max_nodes, round->avoid};
}

static inline qb_plan_lane_t *qb_lane_of(const qb_tree_node_t *node)
{
    return node ? qb_tree_record(node, qb_plan_lane_t, node) : NULL;
}

/* Runs a statement for each lane with waiting jobs. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable. */
#define QB_EACH_LANE(planner, lane)                                        \
    for (qb_plan_lane_t *lane = qb_lane_of((planner)->active_lanes.first); \
         lane; lane = qb_lane_of(qb_tree_next(&lane->node)))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
