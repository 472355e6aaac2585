#include "plan/queue/records.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/numeric.h"
#include "plan/queue/order.h"
#include "plan/queue/runs.h"
#include "plan/queue/shapes.h"

#include <string.h>

/* Room for a round's bookings in a pool. */
#define ROUND_BYTES 4096
#define WINDOW_BYTES 1024

static size_t job_size(size_t entries)
{
    return sizeof(qb_plan_job_t) + entries * sizeof(qb_plan_entry_t);
}

qb_plan_job_t *qb_record_new_job(qbid_planner_t *planner, size_t entries,
                                 const char *id)
{
    qb_plan_job_t *job = qb_slab_take(&planner->slab, job_size(entries));
    if (!job)
        return NULL;
    job->entry_count = (uint32_t)entries;
    job->tasks = 1;
    job->earliest = -QB_MAX_MAGNITUDE;
    job->history = (qb_plan_history_t){
        .held = INFINITY, .deferred = -INFINITY, .weight = 1};
    job->id = qb_slab_text(&planner->slab, id);
    if (job->id)
        return job;
    qb_record_free_job(planner, job);
    return NULL;
}

static bool find_groups(qbid_planner_t *planner, qb_plan_entry_t *entry)
{
    size_t count = planner->settings.site.weight_age > 0 ? 2 : 1;
    for (size_t aged = 0; aged < count; aged++) {
        qb_plan_group_t *group =
            qb_group_get(planner, entry->shape->bin, entry->owner, aged);
        if (!group)
            return false;
        qb_group_drop(planner, entry->groups[aged]);
        entry->groups[aged] = group;
    }
    return true;
}

bool qb_record_fill_entry(qbid_planner_t *planner, qb_plan_job_t *job,
                          size_t index, qb_plan_shape_t *shape,
                          const qb_plan_names_t *names)
{
    qb_plan_entry_t *entry = &job->entries[index];
    entry->job = job;
    entry->shape = shape;
    entry->width = qb_demand_width(&planner->machine, &shape->demand);
    entry->owner = qb_owner_get(planner, names, shape->partition);
    return entry->owner && find_groups(planner, entry);
}

qb_plan_job_t *qb_record_copy_job(qbid_planner_t *planner,
                                  const qb_plan_job_t *job)
{
    qb_plan_job_t *copy = qb_record_new_job(planner, job->entry_count, job->id);
    if (!copy)
        return NULL;
    const char *id = copy->id;
    memcpy(copy, job, sizeof *job);
    copy->id = id;
    copy->state = QB_PLAN_OUTSIDE;
    copy->waiter = NULL;
    copy->timer = copy->in_array = (qb_tree_node_t){0};
    for (size_t i = 0; i < job->entry_count; i++) {
        const qb_plan_entry_t *entry = &job->entries[i];
        copy->entries[i] = (qb_plan_entry_t){
            .job = copy,
            .shape = entry->shape,
            .owner = entry->owner,
            .groups = {entry->groups[0], entry->groups[1]},
            .width = entry->width,
        };
        entry->shape->references++;
        for (size_t aged = 0; aged < 2; aged++)
            if (entry->groups[aged])
                entry->groups[aged]->references++;
    }
    return copy;
}

void qb_record_free_job(qbid_planner_t *planner, qb_plan_job_t *job)
{
    if (!job)
        return;
    for (size_t i = 0; i < job->entry_count; i++) {
        qb_group_drop(planner, job->entries[i].groups[0]);
        qb_group_drop(planner, job->entries[i].groups[1]);
        qb_shape_drop(planner, job->entries[i].shape);
    }
    qb_slab_give_text(&planner->slab, job->id);
    qb_slab_give(&planner->slab, job, job_size(job->entry_count));
}

/* A plan for a pool needs no memory of its own. */
static bool reserve_round(qbid_planner_t *planner, size_t jobs)
{
    qb_steps_t *steps = &planner->timeline.steps;
    size_t proposed = planner->proposals.count;
    size_t windows = planner->machine.cluster->reservation_count;
    return qb_table_reserve(&planner->proposals,
                            jobs > proposed ? jobs - proposed : 0) &&
           qb_reserve(planner->keys, planner->key_capacity, jobs) &&
           qb_reserve(steps->all, steps->capacity, jobs + 2 * (windows + 1)) &&
           qb_run_reserve(planner, jobs) &&
           qb_slab_reserve(&planner->slab,
                           ROUND_BYTES + windows * WINDOW_BYTES);
}

bool qb_record_reserve(qbid_planner_t *planner, size_t dependencies)
{
    size_t total = planner->jobs.count + 2;
    return qb_table_reserve(&planner->jobs, 2) &&
           qb_graph_reserve(&planner->graph, dependencies) &&
           qb_fair_share_reserve(&planner->shares) &&
           (planner->machine.nodes || reserve_round(planner, total));
}

static void add_to_array(qb_plan_job_t *job)
{
    job->in_array.key.tie = job->key;
    qb_tree_insert(&job->array->waiting, &job->in_array);
}

void qb_record_add(qbid_planner_t *planner, qb_plan_job_t *job)
{
    qb_plan_put(&planner->jobs, job->key, job);
    if (job->key + job->tasks - 1 > planner->highest_key)
        planner->highest_key = job->key + job->tasks - 1;
    job->entries[0].owner->user->jobs += job->tasks;
    if (job->array) {
        job->array->records++;
        add_to_array(job);
    }
    for (size_t i = 0; qb_plan_shares_fairly(planner) && i < job->entry_count;
         i++) {
        qb_plan_owner_t *owner = job->entries[i].owner;
        size_t known = planner->shares.count;
        if (owner->association == QB_NONE)
            owner->association = qb_fair_share_add(
                &planner->shares, owner->account, owner->user->hash);
        if (planner->shares.count > known)
            planner->priority_time = QB_MAX_MAGNITUDE;
    }
}

void qb_record_remove(qbid_planner_t *planner, qb_plan_job_t *job)
{
    qb_plan_array_t *array = job->array;
    qb_order_leave(planner, job);
    qb_plan_forget(&planner->jobs, job->key);
    job->entries[0].owner->user->jobs -= job->tasks;
    qb_graph_detach(&planner->graph, job->waiter);
    if (array)
        qb_tree_remove(&array->waiting, &job->in_array);
    if (array && --array->records == 0) {
        qb_graph_detach(&planner->graph, array->waiter);
        qb_tree_remove(&planner->arrays, &array->node);
        qb_slab_give(&planner->slab, array, sizeof *array);
    }
    qb_record_free_job(planner, job);
}

qb_plan_array_t *qb_record_new_array(qbid_planner_t *planner, uint64_t key,
                                     uint32_t tasks, uint32_t throttle)
{
    qb_plan_array_t *array = qb_slab_take(&planner->slab, sizeof *array);
    if (!array)
        return NULL;
    array->node.key.tie = key;
    array->tasks = tasks;
    array->throttle = throttle;
    qb_tree_insert(&planner->arrays, &array->node);
    if (key + tasks > planner->highest_key)
        planner->highest_key = key + tasks;
    return array;
}

static qb_plan_array_t *array_before(const qbid_planner_t *planner,
                                     uint64_t key)
{
    const qb_tree_node_t *node =
        qb_tree_floor(&planner->arrays, &(qb_tree_key_t){.tie = key});
    return node ? qb_tree_record(node, qb_plan_array_t, node) : NULL;
}

qb_plan_array_t *qb_record_find_array(const qbid_planner_t *planner,
                                      uint64_t key)
{
    qb_plan_array_t *array = array_before(planner, key);
    return array && key - array->node.key.tie <= array->tasks ? array : NULL;
}

qb_plan_job_t *qb_record_find_job(const qbid_planner_t *planner, uint64_t key)
{
    qb_plan_job_t *job = qb_plan_find(&planner->jobs, key);
    const qb_plan_array_t *array =
        job ? NULL : qb_record_find_array(planner, key);
    if (array)
        job = qb_record_in_array(
            qb_tree_floor(&array->waiting, &(qb_tree_key_t){.tie = key}));
    return job && key - job->key < job->tasks ? job : NULL;
}

bool qb_record_is_taken(const qbid_planner_t *planner, uint64_t key,
                        uint32_t tasks)
{
    if (key > planner->highest_key)
        return false;
    const qb_plan_array_t *array = array_before(planner, key + tasks);
    if (array && array->node.key.tie + array->tasks >= key)
        return true;
    if (tasks < planner->jobs.count) {
        for (uint64_t i = 0; i <= tasks; i++)
            if (qb_table_find(&planner->jobs, key + i))
                return true;
        return false;
    }
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job)
        if (job->key - key <= tasks)
            return true;
    return false;
}

/* Moves the tasks from `key` on into `part`. */
static void split(qbid_planner_t *planner, qb_plan_job_t *job,
                  qb_plan_job_t *part, uint64_t key)
{
    uint32_t kept = (uint32_t)(key - job->key);
    part->key = key;
    part->tasks = job->tasks - kept;
    part->history.serial = job->history.serial + kept;
    job->tasks = kept;
    job->entries[0].owner->user->jobs -= part->tasks;
    planner->counts[job->state] -= part->tasks;
    qb_record_add(planner, part);
    qb_order_enter(planner, part);
}

qb_plan_job_t *qb_record_isolate(qbid_planner_t *planner, qb_plan_job_t *job,
                                 uint64_t key)
{
    if (job->tasks == 1)
        return job;
    bool has_before = key > job->key;
    bool has_after = key - job->key + 1 < job->tasks;
    qb_plan_job_t *own = has_before ? qb_record_copy_job(planner, job) : job;
    qb_plan_job_t *after = has_after ? qb_record_copy_job(planner, job) : NULL;
    if (!own || (has_after && !after) || !qb_table_reserve(&planner->jobs, 2)) {
        qb_record_free_job(planner, has_before ? own : NULL);
        qb_record_free_job(planner, after);
        return NULL;
    }
    if (has_after)
        split(planner, job, after, key + 1);
    if (has_before)
        split(planner, job, own, key);
    return own;
}

void qb_record_regroup(qbid_planner_t *planner)
{
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job) {
        if (!job->run)
            qb_order_leave(planner, job);
        for (size_t i = 0; i < job->entry_count; i++)
            find_groups(planner, &job->entries[i]);
        qb_order_update(planner, job);
    }
}

static void follow_graph(qbid_planner_t *planner, qb_plan_job_t *job,
                         const qb_graph_waiter_t *waiter)
{
    bool awaits = !qb_graph_is_free(waiter);
    if (job->state == QB_PLAN_OUTSIDE || awaits == job->history.awaits)
        return;
    job->history.awaits = awaits;
    if (!awaits)
        job->history.ready = qb_max(job->history.submit, planner->now);
    qb_order_update(planner, job);
}

void qb_record_notify(void *data, qb_graph_waiter_t *waiter)
{
    qbid_planner_t *planner = data;
    const qb_plan_array_t *array = qb_record_find_array(planner, waiter->key);
    if (!array)
        follow_graph(planner, qb_plan_find(&planner->jobs, waiter->key),
                     waiter);
    for (const qb_tree_node_t *node = array ? array->waiting.first : NULL; node;
         node = qb_tree_next(node))
        follow_graph(planner, qb_record_in_array(node), waiter);
}
