#include "plan/queue/shapes.h"

#include "core/collections/hash.h"

#include <string.h>

/* Amounts that agree in so many leading bits share a bin. */
#define CPU_BITS 3
#define OTHER_BITS 2

static size_t lane_size(const qbid_planner_t *planner)
{
    return sizeof(qb_plan_lane_t) + planner->machine.words * sizeof(uint64_t);
}

static qb_plan_lane_t *get_lane(qbid_planner_t *planner,
                                const qb_demand_t *demand, uint32_t partition)
{
    size_t size = planner->machine.words * sizeof(uint64_t);
    uint64_t key = qb_hash_add(qb_hash_mix(partition), demand->reservation);
    for (size_t i = 0; i < planner->machine.words; i++)
        key = qb_hash_mix(key + 1) ^ demand->nodes[i];
    qb_plan_lane_t *lane = qb_plan_find(&planner->lanes, key);
    if (!lane) {
        lane = qb_table_reserve(&planner->lanes, 1)
                   ? qb_slab_take(&planner->slab, lane_size(planner))
                   : NULL;
        if (!lane)
            return NULL;
        lane->key = lane->node.key.tie = key;
        lane->partition = partition;
        memcpy(lane->nodes, demand->nodes, size);
        qb_plan_put(&planner->lanes, key, lane);
    }
    lane->references++;
    return lane;
}

static void drop_lane(qbid_planner_t *planner, qb_plan_lane_t *lane)
{
    if (--lane->references > 0)
        return;
    qb_plan_forget(&planner->lanes, lane->key);
    qb_slab_give(&planner->slab, lane, lane_size(planner));
}

static uint64_t coarse(int64_t amount, int bits)
{
    int length = amount ? 64 - __builtin_clzll((uint64_t)amount) : 0;
    int cut = length > bits ? length - bits : 0;
    return (uint64_t)amount >> cut << cut;
}

static uint64_t coarse_cpus(const qb_demand_t *demand)
{
    return coarse(demand->needs[0].total / QB_THOUSANDTHS, CPU_BITS);
}

static uint64_t bin_key(const qb_plan_lane_t *lane, const qb_demand_t *demand)
{
    bool even = demand->min_nodes == demand->pieces;
    bool bounded = !even && demand->max_nodes < demand->pieces;
    uint64_t key = qb_hash_add(lane->key, coarse_cpus(demand));
    key = qb_hash_add(key, coarse(demand->pieces, CPU_BITS) << 2 | 2U * even |
                               demand->exclusive);
    /* Fewer nodes do not make such a job easier to place. */
    if (bounded || (!even && demand->min_nodes > 1))
        key = qb_hash_add(key, (uint64_t)demand->min_nodes << 32 |
                                   demand->max_nodes);
    for (size_t i = 1; i < demand->count; i++) {
        const qb_need_t *need = &demand->needs[i];
        key = qb_hash_add(key, need->resource);
        key = qb_hash_add(key, coarse(need->each + need->per_node, OTHER_BITS));
    }
    return key;
}

static size_t bin_size(size_t needs)
{
    return sizeof(qb_plan_bin_t) + needs * sizeof(qb_need_t);
}

#define LOWER(target, value) \
    ((target) = (value) < (target) ? (value) : (target))

static void lower_least(qb_plan_bin_t *bin, const qb_demand_t *demand)
{
    qb_demand_t *least = &bin->least;
    LOWER(least->pieces, demand->pieces);
    LOWER(least->min_nodes, demand->min_nodes);
    LOWER(least->fewest_nodes, demand->fewest_nodes);
    if (demand->max_nodes > least->max_nodes)
        least->max_nodes = demand->max_nodes;
    for (size_t i = 0; i < demand->count; i++) {
        LOWER(least->needs[i].total, demand->needs[i].total);
        LOWER(least->needs[i].each, demand->needs[i].each);
        LOWER(least->needs[i].per_node, demand->needs[i].per_node);
    }
    bin->latest.epoch = 0;
}

static qb_plan_bin_t *add_bin(qbid_planner_t *planner, qb_plan_lane_t *lane,
                              const qb_demand_t *demand, uint64_t key)
{
    qb_plan_bin_t *bin =
        qb_table_reserve(&planner->bins, 1)
            ? qb_slab_take(&planner->slab, bin_size(demand->count))
            : NULL;
    if (!bin)
        return NULL;
    bin->key = key;
    bin->lane = lane;
    lane->references++;
    bin->least = *demand;
    bin->least.nodes = lane->nodes;
    bin->least.needs =
        memcpy(bin->needs, demand->needs, demand->count * sizeof(qb_need_t));
    bin->node.key =
        (qb_tree_key_t){.levels = {(double)coarse_cpus(demand)}, .tie = key};
    for (size_t i = 1; i < demand->count; i++)
        bin->node.key.rank += (double)demand->needs[i].total;
    qb_plan_put(&planner->bins, key, bin);
    return bin;
}

static qb_plan_bin_t *get_bin(qbid_planner_t *planner,
                              const qb_demand_t *demand, uint32_t partition)
{
    qb_plan_lane_t *lane = get_lane(planner, demand, partition);
    if (!lane)
        return NULL;
    uint64_t key = bin_key(lane, demand);
    qb_plan_bin_t *bin = qb_plan_find(&planner->bins, key);
    /* Saved state could be made to have keys that collide. */
    while (bin && bin->least.count != demand->count)
        bin = qb_plan_find(&planner->bins, ++key);
    if (!bin)
        bin = add_bin(planner, lane, demand, key);
    if (bin) {
        bin->references++;
        lower_least(bin, demand);
    }
    drop_lane(planner, lane);
    return bin;
}

static void drop_bin(qbid_planner_t *planner, qb_plan_bin_t *bin)
{
    if (!bin || --bin->references > 0)
        return;
    drop_lane(planner, bin->lane);
    qb_plan_forget(&planner->bins, bin->key);
    qb_slab_give(&planner->slab, bin, bin_size(bin->least.count));
}

static size_t shape_size(size_t asks)
{
    return sizeof(qb_plan_shape_t) +
           asks * (sizeof(qb_ask_t) + sizeof(qb_need_t));
}

static void free_shape(qbid_planner_t *planner, qb_plan_shape_t *shape)
{
    drop_bin(planner, shape->bin);
    qb_slab_give_text(&planner->slab, shape->request.features);
    qb_slab_give_text(&planner->slab, shape->request.reservation);
    qb_slab_give(&planner->slab, shape, shape_size(shape->request.count));
}

static qb_plan_shape_t *add_shape(qbid_planner_t *planner,
                                  const qb_request_t *request,
                                  uint32_t partition, uint64_t key)
{
    qb_plan_shape_t *shape =
        qb_slab_take(&planner->slab, shape_size(request->count));
    if (!shape)
        return NULL;
    shape->key = key;
    shape->partition = partition;
    shape->request = *request;
    shape->request.asks =
        memcpy(shape + 1, request->asks, request->count * sizeof(qb_ask_t));
    shape->request.features = qb_slab_text(&planner->slab, request->features);
    shape->request.reservation =
        qb_slab_text(&planner->slab, request->reservation);
    shape->demand.needs = (qb_need_t *)(shape->request.asks + request->count);
    qb_demand_derive(&planner->machine, request, partition, planner->node_sets,
                     &shape->demand);
    shape->bin = get_bin(planner, &shape->demand, partition);
    if (!shape->bin || !shape->request.features ||
        !shape->request.reservation || !qb_table_reserve(&planner->shapes, 1)) {
        free_shape(planner, shape);
        return NULL;
    }
    shape->demand.nodes = shape->bin->lane->nodes;
    qb_plan_put(&planner->shapes, key, shape);
    return shape;
}

qb_plan_shape_t *qb_shape_get(qbid_planner_t *planner,
                              const qb_request_t *request, uint32_t partition)
{
    uint64_t key = qb_hash_add(qb_request_hash(request), partition);
    qb_plan_shape_t *shape = qb_plan_find(&planner->shapes, key);
    if (!shape)
        shape = add_shape(planner, request, partition, key);
    if (shape)
        shape->references++;
    return shape;
}

void qb_shape_drop(qbid_planner_t *planner, qb_plan_shape_t *shape)
{
    if (!shape || --shape->references > 0)
        return;
    qb_plan_forget(&planner->shapes, shape->key);
    free_shape(planner, shape);
}

qb_plan_group_t *qb_group_get(qbid_planner_t *planner, qb_plan_bin_t *bin,
                              qb_plan_owner_t *owner, bool aged)
{
    if (!planner->machine.cluster->limit_count &&
        !qb_plan_shares_fairly(planner))
        owner = NULL;
    /* The address only finds the group. It has no part in any order. */
    uint64_t key = qb_hash_add(bin->key, (uintptr_t)owner + aged);
    qb_plan_group_t *group = qb_plan_find(&planner->groups, key);
    if (!group) {
        group = qb_table_reserve(&planner->groups, 1)
                    ? qb_slab_take(&planner->slab, sizeof *group)
                    : NULL;
        if (!group)
            return NULL;
        group->key = key;
        group->bin = bin;
        group->owner = owner;
        group->aged = aged;
        for (size_t order = 0; order < QB_ORDERS; order++)
            group->entries[order].has_items = true;
        bin->references++;
        qb_plan_put(&planner->groups, key, group);
    }
    group->references++;
    return group;
}

void qb_group_drop(qbid_planner_t *planner, qb_plan_group_t *group)
{
    if (!group || --group->references > 0)
        return;
    drop_bin(planner, group->bin);
    qb_plan_forget(&planner->groups, group->key);
    qb_slab_give(&planner->slab, group, sizeof *group);
}
