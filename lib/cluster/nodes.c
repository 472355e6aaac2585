/* A cluster's nodes. */
#include "cluster/cluster.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/error.h"

#include <qbid/text.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

qbid_status_t qbid_cluster_find_node(const qbid_cluster_t *cluster,
                                     const char *name, uint32_t *node,
                                     qbid_error_t *err)
{
    if (!cluster || !name || !node)
        return qb_fail_null(err);
    uint32_t index = qb_cluster_index(&cluster->node_index, qb_hash_text(name));
    if (index == QB_NONE)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "the cluster has no node '%.255s'", name);
    *node = index;
    return QBID_OK;
}

qbid_status_t qb_cluster_find_nodes(const qbid_cluster_t *cluster,
                                    const char *list, uint32_t **nodes,
                                    size_t *count, qbid_error_t *err)
{
    char **names = NULL;
    *count = cluster->node_count;
    if (list)
        QB_TRY(qbid_hosts_expand(list, &names, count, err));
    uint32_t *found = calloc(*count + 1, sizeof *found);
    qbid_status_t status = found ? QBID_OK : qb_fail_memory(err);
    for (size_t i = 0; i < *count && status == QBID_OK; i++) {
        found[i] = (uint32_t)i;
        if (names)
            status = qbid_cluster_find_node(cluster, names[i], &found[i], err);
    }
    qbid_free(names);
    if (status == QBID_OK)
        *nodes = found;
    else
        free(found);
    return status;
}

static qbid_status_t check_on_nodes(const qbid_cluster_t *cluster,
                                    const char *name, qbid_error_t *err)
{
    uint32_t index = qb_cluster_find_resource(cluster, name);
    if (index != QB_NONE && cluster->resources[index].on_nodes)
        return QBID_OK;
    double total = index == QB_NONE ? 0 : qb_cluster_total(cluster, index);
    if (total > 0 && !isinf(total))
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%s' has a total for the whole cluster, so it cannot "
                       "belong to nodes",
                       name);
    size_t count = 0;
    for (size_t i = 0; i < cluster->resource_count; i++)
        count += cluster->resources[i].on_nodes;
    /* A type of GPU may bring "gpu" with it. */
    if (count + 1 >=
        QBID_MAX_NODE_RESOURCES + (size_t) !!strncmp(name, "gpu:", 4))
        return qb_fail(err, QBID_ERR_LIMIT,
                       "'%s' would pass the limit of %d resources on nodes",
                       name, QBID_MAX_NODE_RESOURCES);
    return QBID_OK;
}

/* Room for a resource's amounts on `nodes` nodes, before anything changes. */
typedef struct qb_amounts_room {
    double *amounts;
    size_t capacity;
} qb_amounts_room_t;

static bool make_room(qbid_cluster_t *cluster, const char *name, size_t nodes,
                      qb_amounts_room_t *room)
{
    uint32_t index = qb_cluster_find_resource(cluster, name);
    *room = (qb_amounts_room_t){0};
    if (index != QB_NONE && cluster->resources[index].capacity >= nodes)
        return true;
    room->capacity = 2 * nodes;
    room->amounts = qb_slab_take(&cluster->slab, 2 * nodes * sizeof(double));
    return room->amounts;
}

static qb_cluster_resource_t *put_on_nodes(qbid_cluster_t *cluster,
                                           const char *name,
                                           const qb_amounts_room_t *room)
{
    qb_cluster_resource_t *resource = qb_cluster_add_resource(cluster, name);
    resource->on_nodes = true;
    resource->total = 0;
    if (room->amounts) {
        size_t size = resource->capacity * sizeof(double);
        if (size)
            memcpy(room->amounts, resource->amounts, size);
        qb_slab_give(&cluster->slab, resource->amounts, size);
        resource->amounts = room->amounts;
        resource->capacity = room->capacity;
    }
    return resource;
}

/* Enters the names past the last node. On failure, takes them out again. */
static qbid_status_t name_nodes(qbid_cluster_t *cluster, char **names,
                                size_t count, qbid_error_t *err)
{
    qb_cluster_node_t *nodes = cluster->nodes + cluster->node_count;
    qbid_status_t status = QBID_OK;
    size_t done = 0;
    for (; done < count; done++) {
        uint64_t key = qb_hash_text(names[done]);
        nodes[done] = (qb_cluster_node_t){
            qb_slab_text(&cluster->slab, names[done]), "", QBID_NODE_UP};
        if (qb_table_find(&cluster->node_index, key))
            status = qb_fail(err, QBID_ERR_INVALID,
                             "the node '%.255s' is listed twice", names[done]);
        else if (!nodes[done].name)
            status = qb_fail_memory(err);
        if (status != QBID_OK)
            break;
        qb_cluster_enter(&cluster->node_index, key, cluster->node_count + done);
    }
    if (status == QBID_OK)
        status = qb_cluster_reserve_resources(cluster, "memory", err);
    while (status != QBID_OK && done-- > 0)
        qb_table_remove(
            &cluster->node_index,
            qb_table_find(&cluster->node_index, qb_hash_text(names[done])));
    return status;
}

static qbid_status_t add_named(qbid_cluster_t *cluster, char **names,
                               size_t count, const double amounts[2],
                               qbid_error_t *err)
{
    static const char *const resources[] = {"cpu", "memory"};
    size_t total = cluster->node_count + count;
    size_t used = amounts[1] > 0 ? 2 : 1;
    if (count == 0)
        return qb_fail(err, QBID_ERR_INVALID, "the list of nodes is empty");
    if (total > QBID_MAX_NODES)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "%zu nodes are more than the limit of %d", total,
                       QBID_MAX_NODES);
    qb_amounts_room_t rooms[2];
    for (size_t i = 0; i < used; i++) {
        QB_TRY(check_on_nodes(cluster, resources[i], err));
        if (!make_room(cluster, resources[i], total, &rooms[i]))
            return qb_fail_memory(err);
    }
    if (!qb_reserve(cluster->nodes, cluster->node_capacity, total) ||
        !qb_table_reserve(&cluster->node_index, count))
        return qb_fail_memory(err);
    QB_TRY(name_nodes(cluster, names, count, err));
    for (size_t i = 0; i < used; i++) {
        double *each = put_on_nodes(cluster, resources[i], &rooms[i])->amounts;
        for (size_t node = cluster->node_count; node < total; node++)
            each[node] = amounts[i];
    }
    cluster->node_count = total;
    return QBID_OK;
}

static qbid_status_t check_node_amount(const char *resource, double amount,
                                       qbid_error_t *err)
{
    QB_TRY(qb_cluster_check_amount(resource, amount, err));
    if (amount < 0.001 && strcmp(resource, "cpu") == 0)
        return qb_fail(err, QBID_ERR_INVALID, "a node needs processors");
    return QBID_OK;
}

qbid_status_t qbid_cluster_add_nodes(qbid_cluster_t *cluster, const char *nodes,
                                     double cpus, double memory,
                                     qbid_error_t *err)
{
    if (!cluster || !nodes)
        return qb_fail_null(err);
    QB_TRY(check_node_amount("cpu", cpus, err));
    QB_TRY(check_node_amount("memory", memory, err));
    char **names = NULL;
    size_t count = 0;
    QB_TRY(qbid_hosts_expand(nodes, &names, &count, err));
    const double amounts[] = {cpus, memory};
    qbid_status_t status = add_named(cluster, names, count, amounts, err);
    qbid_free(names);
    return status;
}

static void move_bit(qb_node_set_t *set, size_t from, size_t to)
{
    bool member = qb_node_set_has(set, from);
    if (to / 64 < set->words)
        qb_bits_set(set->bits, to, member);
}

/* A source past the last node clears the target. */
static void move_node(qbid_cluster_t *cluster, size_t from, size_t to)
{
    for (size_t i = 0; i < cluster->resource_count; i++) {
        qb_cluster_resource_t *resource = &cluster->resources[i];
        if (to < resource->capacity)
            resource->amounts[to] =
                from < resource->capacity ? resource->amounts[from] : 0;
    }
    for (size_t i = 0; i < cluster->partition_count; i++)
        move_bit(&cluster->partitions[i].nodes, from, to);
    for (size_t i = 0; i < cluster->reservation_count; i++)
        move_bit(&cluster->reservations[i].nodes, from, to);
}

qbid_status_t qbid_cluster_remove_nodes(qbid_cluster_t *cluster,
                                        const char *nodes, qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    uint32_t *found = NULL;
    size_t count = 0;
    QB_TRY(qb_cluster_find_nodes(cluster, nodes, &found, &count, err));
    for (size_t i = 0; i < count; i++)
        cluster->nodes[found[i]].features = NULL;
    free(found);
    size_t kept = 0;
    for (size_t i = 0; i < cluster->node_count; i++) {
        qb_cluster_node_t node = cluster->nodes[i];
        uint32_t *index =
            qb_table_find(&cluster->node_index, qb_hash_text(node.name));
        if (node.features) {
            *index = (uint32_t)kept;
            cluster->nodes[kept] = node;
            move_node(cluster, i, kept++);
        } else {
            qb_table_remove(&cluster->node_index, index);
            qb_slab_give_text(&cluster->slab, node.name);
        }
    }
    for (size_t i = kept; i < cluster->node_count; i++)
        move_node(cluster, cluster->node_count, i);
    cluster->node_count = kept;
    return QBID_OK;
}

static qbid_status_t set_amounts(qbid_cluster_t *cluster, const uint32_t *nodes,
                                 size_t count, const char *name, double amount,
                                 qbid_error_t *err)
{
    const char *family = strncmp(name, "gpu:", 4) == 0 ? "gpu" : name;
    if (cluster->node_count == 0)
        return qb_fail(err, QBID_ERR_INVALID, "the cluster has no nodes");
    QB_TRY(check_on_nodes(cluster, family, err));
    QB_TRY(check_on_nodes(cluster, name, err));
    qb_amounts_room_t room;
    if (!make_room(cluster, name, cluster->node_count, &room))
        return qb_fail_memory(err);
    QB_TRY(qb_cluster_reserve_resources(cluster, name, err));
    put_on_nodes(cluster, family, &(qb_amounts_room_t){0});
    double *amounts = put_on_nodes(cluster, name, &room)->amounts;
    for (size_t i = 0; i < count; i++)
        amounts[nodes[i]] = amount;
    return QBID_OK;
}

qbid_status_t qbid_cluster_set_node_resource(qbid_cluster_t *cluster,
                                             const char *nodes,
                                             const char *resource,
                                             double amount, qbid_error_t *err)
{
    if (!cluster || !resource)
        return qb_fail_null(err);
    QB_TRY(check_node_amount(resource, amount, err));
    uint32_t *found = NULL;
    size_t count = 0;
    QB_TRY(qb_cluster_find_nodes(cluster, nodes, &found, &count, err));
    qbid_status_t status =
        set_amounts(cluster, found, count, resource, amount, err);
    free(found);
    return status;
}

qbid_status_t qbid_cluster_set_node_features(qbid_cluster_t *cluster,
                                             const char *nodes,
                                             const char *features,
                                             qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    uint32_t *found = NULL;
    size_t count = 0;
    QB_TRY(qb_cluster_find_nodes(cluster, nodes, &found, &count, err));
    const char *copy = qb_slab_text(&cluster->slab, features);
    for (size_t i = 0; copy && i < count; i++)
        cluster->nodes[found[i]].features = copy;
    free(found);
    return copy ? QBID_OK : qb_fail_memory(err);
}

qbid_status_t qbid_cluster_set_node_state(qbid_cluster_t *cluster,
                                          const char *nodes,
                                          qbid_node_state_t state,
                                          qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    if ((unsigned)state > QBID_NODE_DOWN)
        return qb_fail(err, QBID_ERR_INVALID, "%d is not a node's state",
                       (int)state);
    uint32_t *found = NULL;
    size_t count = 0;
    QB_TRY(qb_cluster_find_nodes(cluster, nodes, &found, &count, err));
    for (size_t i = 0; i < count; i++)
        cluster->nodes[found[i]].state = state;
    free(found);
    return QBID_OK;
}

static const qb_cluster_node_t *node_at(const qbid_cluster_t *cluster,
                                        size_t node)
{
    static const qb_cluster_node_t none = {NULL, "", QBID_NODE_DOWN};
    return cluster && node < cluster->node_count ? &cluster->nodes[node]
                                                 : &none;
}

const char *qbid_cluster_node_name(const qbid_cluster_t *cluster, size_t node)
{
    return node_at(cluster, node)->name;
}

const char *qbid_cluster_node_features(const qbid_cluster_t *cluster,
                                       size_t node)
{
    return node_at(cluster, node)->features;
}

qbid_node_state_t qbid_cluster_node_state(const qbid_cluster_t *cluster,
                                          size_t node)
{
    return node_at(cluster, node)->state;
}

double qbid_cluster_node_resource(const qbid_cluster_t *cluster, size_t node,
                                  const char *resource)
{
    if (!resource || !node_at(cluster, node)->name)
        return 0;
    uint32_t index = qb_cluster_find_resource(cluster, resource);
    return index == QB_NONE ? 0 : qb_cluster_node_amount(cluster, node, index);
}
