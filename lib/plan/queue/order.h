/* Keeping the jobs that do not run in their orders, or out of them. */
#ifndef QB_PLAN_ORDER_H
#define QB_PLAN_ORDER_H

#include "plan/types.h"

static inline qb_plan_entry_t *qb_entry_of(const qb_tree_node_t *node,
                                           qb_plan_order_t order)
{
    const qb_tree_item_t *item = qb_tree_record(node, qb_tree_item_t, node);
    return qb_tree_record(item - order, qb_plan_entry_t, items);
}

static inline qb_graph_waiter_t *qb_waiter_of(const qb_plan_job_t *job)
{
    return job->array ? job->array->waiter : job->waiter;
}

/* Whether overdue jobs go first, and so there is an order by age. */
static inline bool qb_order_is_guarded(const qbid_planner_t *planner)
{
    return planner->kind->guarded && planner->settings.overdue_first;
}

/* Where one of a group's entries stands among all. */
static inline qb_tree_key_t qb_order_key(const qb_plan_group_t *group,
                                         const qb_tree_node_t *node,
                                         qb_plan_order_t order)
{
    qb_tree_key_t key = node->key;
    if (order != QB_ORDER_AGE) {
        key.levels[QB_LEVEL_SHARE] = group->share;
        key.rank += group->offset;
    }
    return key;
}

static inline qb_tree_key_t qb_order_priority_key(const qb_plan_entry_t *entry)
{
    return qb_order_key(entry->groups[entry->job->aged],
                        &entry->items[QB_ORDER_PRIORITY].node,
                        QB_ORDER_PRIORITY);
}

/* Whether only its rank sets an entry apart from a key in that order. */
static inline bool qb_order_is_level(const qb_plan_entry_t *entry,
                                     const qb_tree_key_t *other)
{
    qb_tree_key_t key = qb_order_priority_key(entry);
    for (size_t i = 0; i < QB_TREE_LEVELS; i++)
        if (key.levels[i] != other->levels[i])
            return false;
    return true;
}

/* Why a job that does not run stays out of the orders, or QBID_REASON_NONE. */
qbid_reason_t qb_order_obstacle(const qbid_planner_t *planner,
                                const qb_plan_job_t *job);

/* Sets an entry's keys and values, as qb_order_enter() does. */
void qb_order_rank(const qbid_planner_t *planner, qb_plan_entry_t *entry);

/* A job leaves before anything changes that its place depends on. */
void qb_order_leave(qbid_planner_t *planner, qb_plan_job_t *job);
void qb_order_enter(qbid_planner_t *planner, qb_plan_job_t *job);

/* Both at once. It does nothing to a running job. */
void qb_order_update(qbid_planner_t *planner, qb_plan_job_t *job);

/* 1 for an owner who has none yet. */
double qb_order_fair_share(const qbid_planner_t *planner,
                           const qb_plan_owner_t *owner);

/* Sets what fair share and age make of a group that is not in its lane. */
void qb_order_weigh_group(const qbid_planner_t *planner,
                          qb_plan_group_t *group);

/* Follows new fair-share factors or a new priority time. */
void qb_order_weigh_groups(qbid_planner_t *planner);

/* All of a job that the host may see, but its reason, start and end. */
qbid_queued_t qb_order_show(const qbid_planner_t *planner,
                            const qb_plan_job_t *job);

/* Takes a job's priority from the host's rule, if any. Update the job next. */
void qb_order_ask_rule(const qbid_planner_t *planner, qb_plan_job_t *job);

#endif
