#include "plan/queue/order.h"

#include "core/error.h"
#include "core/numeric.h"

qbid_reason_t qb_order_obstacle(const qbid_planner_t *planner,
                                const qb_plan_job_t *job)
{
    const qb_graph_waiter_t *waiter = qb_waiter_of(job);
    if (!isinf(job->history.held))
        return QBID_REASON_HELD;
    if (!qb_graph_is_free(waiter))
        return waiter->broken ? QBID_REASON_DEPENDENCY_FAILED
                              : QBID_REASON_DEPENDENCY;
    if (job->earliest > planner->now)
        return QBID_REASON_EARLIEST_START;
    return job->history.deferred > planner->now ? QBID_REASON_DEFERRED
                                                : QBID_REASON_NONE;
}

void qb_order_rank(const qbid_planner_t *planner, qb_plan_entry_t *entry)
{
    const qb_plan_job_t *job = entry->job;
    const qb_plan_settings_t *settings = &planner->settings;
    qb_plan_ranks_t ranks = planner->kind->rank(planner, entry);
    bool by_request =
        settings->backfill_by == QB_BY_REQUESTS && !isinf(job->request);
    entry->optimistic =
        by_request ? job->request : qb_min(ranks.optimistic, job->request);
    entry->headroom = ranks.headroom;

    /* Without the guard, a high score could starve the others. */
    double priority = job->history.has_priority ? job->history.priority
                      : planner->kind->guarded  ? job->score.priority
                                                : 0;
    uint32_t partition = entry->shape->partition;
    double tier = partition == QB_NONE
                      ? 0
                      : planner->machine.cluster->partitions[partition].is.tier;
    uint64_t tie = job->history.serial * QB_PLAN_MAX_ENTRIES +
                   (uint64_t)(entry - job->entries);
    bool ranked = settings->backfill_by_priority;
    const qb_tree_key_t keys[QB_ORDERS] = {
        {{0}, qb_plan_eligible(job), tie},
        {{-tier, -priority}, ranks.priority, tie},
        {{ranked ? -tier : 0, ranked ? -priority : 0}, ranks.backfill, tie},
    };
    for (size_t order = 0; order < QB_ORDERS; order++) {
        qb_tree_item_t *item = &entry->items[order];
        item->node.key = keys[order];
        item->values[QB_VALUE_CPUS] =
            (float)entry->shape->demand.needs[0].total;
        item->values[QB_VALUE_OPTIMISTIC] = (float)entry->optimistic;
        item->values[QB_VALUE_REQUEST] = (float)job->request;
        item->values[QB_VALUE_HEADROOM] = (float)entry->headroom;
    }
}

double qb_order_fair_share(const qbid_planner_t *planner,
                           const qb_plan_owner_t *owner)
{
    if (!owner || !qb_plan_shares_fairly(planner))
        return 1;
    uint32_t index = owner->association;
    if (index == QB_NONE)
        index = qb_fair_share_find(&planner->shares, owner->account,
                                   owner->user->hash);
    return index == QB_NONE ? 1 : planner->shares.all[index].factor;
}

void qb_order_weigh_group(const qbid_planner_t *planner, qb_plan_group_t *group)
{
    const qb_site_settings_t *site = &planner->settings.site;
    double factor = qb_order_fair_share(planner, group->owner);
    group->share = site->weight_fair_share > 0 ? 0 : -factor;
    group->offset = -site->weight_fair_share * factor;
    /* Ranks stand still as jobs age, so those that age no more fall back. */
    if (group->aged)
        group->offset +=
            site->weight_age * planner->priority_time / site->max_age;
}

static void place_group(qb_plan_group_t *group, qb_plan_order_t order)
{
    if (order == QB_ORDER_BACKFILL)
        return;
    qb_tree_t *groups = &group->bin->lane->groups[order];
    qb_tree_remove(groups, &group->in_lane[order]);
    const qb_tree_node_t *first = group->entries[order].first;
    if (first) {
        group->in_lane[order].key = qb_order_key(group, first, order);
        qb_tree_insert(groups, &group->in_lane[order]);
    }
}

void qb_order_weigh_groups(qbid_planner_t *planner)
{
    for (const qb_tree_node_t *lane = planner->active_lanes.first; lane;
         lane = qb_tree_next(lane)) {
        for (const qb_tree_node_t *bin =
                 qb_tree_record(lane, qb_plan_lane_t, node)->bins.first;
             bin; bin = qb_tree_next(bin)) {
            for (qb_plan_group_t *group =
                     qb_tree_record(bin, qb_plan_bin_t, node)->groups;
                 group; group = group->next) {
                double share = group->share;
                double offset = group->offset;
                qb_order_weigh_group(planner, group);
                if (share != group->share || offset != group->offset)
                    place_group(group, QB_ORDER_PRIORITY);
            }
        }
    }
}

static void activate(qbid_planner_t *planner, qb_plan_group_t *group)
{
    qb_plan_bin_t *bin = group->bin;
    if (!bin->lane->bins.root)
        qb_tree_insert(&planner->active_lanes, &bin->lane->node);
    if (bin->groups)
        bin->groups->previous = group;
    else
        qb_tree_insert(&bin->lane->bins, &bin->node);
    group->previous = NULL;
    group->next = bin->groups;
    bin->groups = group;
    qb_order_weigh_group(planner, group);
}

static void deactivate(qbid_planner_t *planner, qb_plan_group_t *group)
{
    qb_plan_bin_t *bin = group->bin;
    *(group->previous ? &group->previous->next : &bin->groups) = group->next;
    if (group->next)
        group->next->previous = group->previous;
    if (!bin->groups)
        qb_tree_remove(&bin->lane->bins, &bin->node);
    if (!bin->lane->bins.root)
        qb_tree_remove(&planner->active_lanes, &bin->lane->node);
}

static void add_entry(qbid_planner_t *planner, qb_plan_entry_t *entry)
{
    qb_plan_group_t *group = entry->groups[entry->job->aged];
    qb_order_rank(planner, entry);
    if (!group->entries[QB_ORDER_PRIORITY].root)
        activate(planner, group);
    qb_plan_order_t end =
        planner->kind->one_order ? QB_ORDER_BACKFILL : QB_ORDERS;
    for (qb_plan_order_t order =
             qb_order_is_guarded(planner) ? QB_ORDER_AGE : QB_ORDER_PRIORITY;
         order < end; order++) {
        qb_tree_insert(&group->entries[order], &entry->items[order].node);
        if (group->entries[order].first == &entry->items[order].node)
            place_group(group, order);
    }
}

static void remove_entry(qbid_planner_t *planner, qb_plan_entry_t *entry)
{
    qb_plan_group_t *group = entry->groups[entry->job->aged];
    for (qb_plan_order_t order = 0; order < QB_ORDERS; order++) {
        bool was_first =
            group->entries[order].first == &entry->items[order].node;
        qb_tree_remove(&group->entries[order], &entry->items[order].node);
        if (was_first)
            place_group(group, order);
    }
    if (!group->entries[QB_ORDER_PRIORITY].root)
        deactivate(planner, group);
}

void qb_order_leave(qbid_planner_t *planner, qb_plan_job_t *job)
{
    if (job->state == QB_PLAN_OUTSIDE)
        return;
    for (size_t i = 0; job->state == QB_PLAN_WAITING && i < job->entry_count;
         i++)
        remove_entry(planner, &job->entries[i]);
    qb_tree_remove(&planner->timers, &job->timer);
    planner->counts[job->state] -= job->tasks;
    planner->changed = true;
    job->state = QB_PLAN_OUTSIDE;
}

static void set_timer(qbid_planner_t *planner, qb_plan_job_t *job, double time)
{
    job->timer.key = (qb_tree_key_t){.rank = time, .tie = job->history.serial};
    qb_tree_insert(&planner->timers, &job->timer);
}

void qb_order_enter(qbid_planner_t *planner, qb_plan_job_t *job)
{
    const qb_site_settings_t *site = &planner->settings.site;
    qbid_reason_t obstacle = qb_order_obstacle(planner, job);
    job->state = obstacle ? QB_PLAN_BLOCKED : QB_PLAN_WAITING;
    planner->counts[job->state] += job->tasks;
    planner->changed = true;
    if (obstacle == QBID_REASON_EARLIEST_START)
        set_timer(planner, job, job->earliest);
    else if (job->history.deferred > planner->now)
        set_timer(planner, job, job->history.deferred);
    if (obstacle)
        return;
    double aged_at = qb_plan_eligible(job) + site->max_age;
    job->aged = site->weight_age > 0 && aged_at <= planner->now;
    if (site->weight_age > 0 && !job->aged)
        set_timer(planner, job, aged_at);
    for (size_t i = 0; i < job->entry_count; i++)
        add_entry(planner, &job->entries[i]);
}

void qb_order_update(qbid_planner_t *planner, qb_plan_job_t *job)
{
    if (job->state == QB_PLAN_RUNNING)
        return;
    qb_order_leave(planner, job);
    qb_order_enter(planner, job);
}

qbid_queued_t qb_order_show(const qbid_planner_t *planner,
                            const qb_plan_job_t *job)
{
    const qb_plan_entry_t *entry =
        &job->entries[job->run ? job->run->entry : 0];
    const qb_plan_history_t *history = &job->history;
    uint32_t partition = entry->shape->partition;
    uint32_t nodes = job->run ? job->run->hold.claim.count
                              : entry->shape->demand.fewest_nodes;
    bool eligible =
        job->run || (!history->awaits && job->earliest <= planner->now);
    return (qbid_queued_t){
        .size = sizeof(qbid_queued_t),
        .key = job->key,
        .array = job->array ? job->array->node.key.tie : job->key,
        .tasks = job->tasks,
        .nodes = planner->machine.nodes ? nodes : 0,
        .id = job->id,
        .user = entry->owner->user->name,
        .account = entry->owner->account,
        .partition =
            partition == QB_NONE
                ? ""
                : planner->machine.cluster->partitions[partition].is.name,
        .cpus = qb_plan_cpus(entry),
        .width = entry->width,
        .request = job->request,
        .run_time = job->forecast.wall_time,
        .submit = history->submit,
        .eligible = eligible ? qb_plan_eligible(job) : INFINITY,
        .priority = history->has_priority ? history->priority
                    : planner->kind->show ? planner->kind->show(planner, entry)
                                          : 0,
        .start = INFINITY,
        .end = INFINITY,
    };
}

void qb_order_ask_rule(const qbid_planner_t *planner, qb_plan_job_t *job)
{
    if (!planner->host.rule)
        return;
    qbid_queued_t shown = qb_order_show(planner, job);
    double priority =
        planner->host.rule(&shown, planner->now, planner->host.rule_data);
    job->history.priority =
        isnan(priority)
            ? 0
            : qb_clamp(priority, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    job->history.has_priority = true;
}
