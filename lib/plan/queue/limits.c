#include "plan/queue/limits.h"

#include "core/collections/hash.h"

#include <string.h>

/* Sets of selectors, from the narrowest limits to the widest. */
static const uint8_t scopes[] = {15, 7, 11, 13, 3,  5, 9, 1,
                                 14, 6, 10, 2,  12, 4, 8, 0};

typedef struct qb_plan_binding {
    qbid_planner_t *planner;
    qb_plan_owner_t *owner;
    uint32_t capacity;
} qb_plan_binding_t;

static bool attach(qb_plan_binding_t *binding, qb_plan_gauge_t *gauge)
{
    qb_plan_owner_t *owner = binding->owner;
    for (size_t i = 0; i < owner->gauge_count; i++)
        if (owner->gauges[i] == gauge)
            return true;
    if (owner->gauge_count == binding->capacity) {
        binding->capacity = 2 * binding->capacity + 2;
        qb_plan_gauge_t **gauges =
            qb_slab_take(&binding->planner->gauge_slab,
                         binding->capacity * sizeof(qb_plan_gauge_t *));
        if (!gauges)
            return false;
        for (size_t i = 0; i < owner->gauge_count; i++)
            gauges[i] = owner->gauges[i];
        owner->gauges = gauges;
    }
    owner->gauges[owner->gauge_count++] = gauge;
    return true;
}

static bool bind_limit(qb_plan_binding_t *binding, uint64_t scope,
                       const qb_cluster_limit_t *limit)
{
    qbid_planner_t *planner = binding->planner;
    uint64_t key = qb_hash_add(scope, limit->resource);
    qb_plan_gauge_t *gauge = qb_plan_find(&planner->gauges, key);
    if (!gauge) {
        gauge = qb_table_reserve(&planner->gauges, 1)
                    ? qb_slab_take(&planner->gauge_slab, sizeof *gauge)
                    : NULL;
        if (!gauge)
            return false;
        gauge->resource = limit->resource;
        gauge->name = limit->is.resource;
        gauge->most = qb_units_given(
            limit->is.amount,
            limit->resource >= QB_LIMIT_JOBS
                ? 1
                : planner->machine.cluster->resources[limit->resource].scale);
        qb_plan_put(&planner->gauges, key, gauge);
    }
    return attach(binding, gauge);
}

/* Limits with names come before those with "*", and so replace them. */
static bool bind_scope(qb_plan_binding_t *binding,
                       const uint64_t names[QB_SELECTORS], unsigned scope,
                       unsigned may_be_each)
{
    const qbid_cluster_t *cluster = binding->planner->machine.cluster;
    uint64_t scope_key = 0;
    for (unsigned each = 0; each <= may_be_each; each++) {
        uint64_t selectors[QB_SELECTORS] = {0};
        if (each & ~may_be_each)
            continue;
        for (size_t i = 0; i < QB_SELECTORS; i++)
            if (scope >> i & 1)
                selectors[i] = each >> i & 1 ? QB_SELECT_EACH : names[i];
        uint64_t key = qb_limit_key(selectors);
        scope_key = each ? scope_key : key;
        for (uint32_t i = qb_cluster_index(&cluster->limit_index, key);
             i != QB_NONE; i = cluster->limits[i].next)
            if (!bind_limit(binding, scope_key, &cluster->limits[i]))
                return false;
    }
    return true;
}

static uint64_t hash_or_none(const char *name)
{
    return *name ? qb_hash_text(name) : 0;
}

static bool bind_owner(qbid_planner_t *planner, qb_plan_owner_t *owner)
{
    const qbid_cluster_t *cluster = planner->machine.cluster;
    qb_plan_binding_t binding = {planner, owner, 0};
    owner->gauge_count = 0;
    if (!cluster->limit_count)
        return true;
    uint64_t names[QB_SELECTORS] = {
        owner->user->hash == qb_hash_text("") ? 0 : owner->user->hash,
        hash_or_none(owner->account), hash_or_none(owner->qos),
        owner->partition == QB_NONE
            ? 0
            : qb_hash_text(cluster->partitions[owner->partition].is.name)};
    unsigned named = 0;
    for (size_t i = 0; i < QB_SELECTORS; i++)
        named |= (unsigned)(names[i] != 0) << i;
    const unsigned by_account = 1U << QB_BY_ACCOUNT;
    for (size_t i = 0; i < sizeof scopes; i++) {
        unsigned scope = scopes[i];
        const char *account = owner->account;
        for (unsigned each = scope; !(scope & ~named); each &= ~by_account) {
            names[QB_BY_ACCOUNT] = qb_hash_text(account);
            if (!bind_scope(&binding, names, scope, each))
                return false;
            account =
                scope & by_account ? qb_cluster_parent(cluster, account) : "";
            if (!*account)
                break;
        }
    }
    return true;
}

static qb_plan_user_t *get_user(qbid_planner_t *planner,
                                const qb_plan_names_t *names)
{
    qb_plan_user_t *user = qb_plan_find(&planner->users, names->user_hash);
    if (!user) {
        user = qb_table_reserve(&planner->users, 1)
                   ? qb_slab_take(&planner->slab, sizeof *user)
                   : NULL;
        if (!user)
            return NULL;
        *user = (qb_plan_user_t){.hash = names->user_hash, .name = ""};
        qb_plan_put(&planner->users, user->hash, user);
    }
    const char *name =
        *user->name ? user->name : qb_slab_text(&planner->slab, names->user);
    if (!name)
        return NULL;
    user->name = name;
    return user;
}

qb_plan_owner_t *qb_owner_get(qbid_planner_t *planner,
                              const qb_plan_names_t *names, uint32_t partition)
{
    uint64_t key = qb_hash_add(names->user_hash, partition);
    key = qb_hash_add(key, hash_or_none(names->account));
    key = qb_hash_add(key, hash_or_none(names->qos));
    qb_plan_owner_t *owner = qb_plan_find(&planner->owners, key);
    if (owner && (*owner->user->name || !*names->user))
        return owner;
    qb_plan_user_t *user = get_user(planner, names);
    if (owner || !user)
        return user ? owner : NULL;
    owner = qb_slab_take(&planner->slab, sizeof *owner);
    if (!owner)
        return NULL;
    *owner = (qb_plan_owner_t){
        .user = user,
        .account = qb_slab_text(&planner->slab, names->account),
        .qos = qb_slab_text(&planner->slab, names->qos),
        .partition = partition,
        .association = QB_NONE,
    };
    if (!owner->account || !owner->qos ||
        !qb_table_reserve(&planner->owners, 1) ||
        (!planner->limits_stale && !bind_owner(planner, owner)))
        return NULL;
    qb_plan_put(&planner->owners, key, owner);
    return owner;
}

void qb_limits_count(const qbid_planner_t *planner, const qb_plan_run_t *run,
                     int64_t sign)
{
    const qb_plan_owner_t *owner = run->job->entries[run->entry].owner;
    const qb_claim_t *claim = &run->hold.claim;
    for (size_t i = 0; !planner->limits_stale && i < owner->gauge_count; i++) {
        qb_plan_gauge_t *gauge = owner->gauges[i];
        gauge->used += sign * (gauge->resource == QB_LIMIT_NODES && claim->count
                                   ? claim->count
                                   : qb_gauge_need(gauge, claim->demand));
    }
}

bool qb_limits_refresh(qbid_planner_t *planner)
{
    if (!planner->limits_stale)
        return true;
    qb_slab_release(&planner->gauge_slab);
    planner->gauge_slab = (qb_slab_t){0};
    qb_table_release(&planner->gauges);
    QB_PLAN_EACH (&planner->owners, qb_plan_owner_t, owner)
        if (!bind_owner(planner, owner))
            return false;
    planner->limits_stale = false;
    for (const qb_tree_node_t *node = planner->timeline.changes[0].first; node;
         node = qb_tree_next(node))
        qb_limits_count(
            planner, qb_tree_record(node, qb_plan_run_t, hold.ends[0].node), 1);
    return true;
}

const qb_plan_gauge_t *qb_limits_exceeded(const qb_plan_owner_t *owner,
                                          const qb_demand_t *demand)
{
    for (size_t i = 0; i < owner->gauge_count; i++)
        if (qb_gauge_need(owner->gauges[i], demand) > owner->gauges[i]->most)
            return owner->gauges[i];
    return NULL;
}
