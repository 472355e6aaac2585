/* Making a cluster, and its resources. */
#include "cluster/cluster.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "core/record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The largest total of a resource, in the timeline's units. */
#define MOST_UNITS 1e18

qbid_status_t qbid_cluster_new(qbid_cluster_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_cluster_t *cluster = calloc(1, sizeof *cluster);
    if (!cluster)
        return qb_fail_memory(err);
    qb_table_init(&cluster->node_index, sizeof(uint32_t));
    cluster->resource_index = cluster->partition_index = cluster->limit_index =
        cluster->share_index = cluster->qos_index = cluster->node_index;
    if (qb_cluster_reserve_resources(cluster, "cpu", err) != QBID_OK) {
        qbid_cluster_free(cluster);
        return QBID_ERR_NOMEM;
    }
    qb_cluster_add_resource(cluster, "cpu");
    qb_cluster_add_resource(cluster, "power")->total = INFINITY;
    *out = cluster;
    return QBID_OK;
}

void qbid_cluster_free(qbid_cluster_t *cluster)
{
    if (!cluster)
        return;
    qb_slab_release(&cluster->slab);
    free(cluster->nodes);
    free(cluster->resources);
    free(cluster->partitions);
    free(cluster->reservations);
    free(cluster->limits);
    free(cluster->shares);
    free(cluster->qos);
    qb_table_release(&cluster->node_index);
    qb_table_release(&cluster->resource_index);
    qb_table_release(&cluster->partition_index);
    qb_table_release(&cluster->limit_index);
    qb_table_release(&cluster->share_index);
    qb_table_release(&cluster->qos_index);
    free(cluster);
}

qbid_status_t qbid_cluster_info(const qbid_cluster_t *cluster,
                                qbid_cluster_info_t *info, qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    QB_TRY(
        qb_record_check(info, QB_CLUSTER_INFO_SIZE_1_1, "cluster info", err));
    qbid_cluster_info_t ours = {
        .nodes = (uint32_t)cluster->node_count,
        .resources = (uint32_t)cluster->resource_count,
        .partitions = (uint32_t)cluster->partition_count,
        .reservations = (uint32_t)cluster->reservation_count,
        .limits = (uint32_t)cluster->limit_count,
        .shares = (uint32_t)cluster->share_count,
        .qos = (uint32_t)cluster->qos_count,
    };
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}

uint32_t qb_cluster_find_resource(const qbid_cluster_t *cluster,
                                  const char *name)
{
    return qb_cluster_index(&cluster->resource_index, qb_hash_text(name));
}

qbid_status_t qb_cluster_need_resource(const qbid_cluster_t *cluster,
                                       const char *name, uint32_t *index,
                                       qbid_error_t *err)
{
    *index = qb_cluster_find_resource(cluster, name);
    if (*index == QB_NONE)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "the cluster has no resource '%.127s'", name);
    return QBID_OK;
}

static double scale_of(const char *name)
{
    return strcmp(name, "memory") == 0 || strcmp(name, "disk") == 0 ? 1 : 1000;
}

qbid_status_t qb_cluster_check_amount(const char *name, double amount,
                                      qbid_error_t *err)
{
    if (!*name || strcmp(name, "jobs") == 0 || strcmp(name, "nodes") == 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%s' cannot be the name of a resource", name);
    if (strlen(name) > QBID_MAX_RESOURCE_NAME)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the name of the resource '%.40s...' is longer than the "
                       "limit of %d bytes",
                       name, QBID_MAX_RESOURCE_NAME);
    double most = strcmp(name, "cpu") == 0     ? QB_MAX_CPUS
                  : strcmp(name, "power") == 0 ? QB_MAX_WATTS
                                               : MOST_UNITS / scale_of(name);
    if (!(amount >= 0 && amount <= most))
        return qb_fail(err, QBID_ERR_INVALID, "'%s': %g is outside [0, %g]",
                       name, amount, most);
    return QBID_OK;
}

static bool is_gpu_type(const char *name)
{
    return strncmp(name, "gpu:", 4) == 0;
}

qbid_status_t qb_cluster_reserve_resources(qbid_cluster_t *cluster,
                                           const char *name, qbid_error_t *err)
{
    size_t count = cluster->resource_count;
    if (qb_cluster_find_resource(cluster, name) != QB_NONE)
        return QBID_OK;
    bool with_parent = is_gpu_type(name) &&
                       qb_cluster_find_resource(cluster, "gpu") == QB_NONE;
    if (count + with_parent >= QBID_MAX_RESOURCES)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "'%s' would pass the limit of %d resources", name,
                       QBID_MAX_RESOURCES);
    if (!qb_reserve(cluster->resources, cluster->resource_capacity,
                    count + 2) ||
        !qb_table_reserve(&cluster->resource_index, 2) ||
        !qb_slab_reserve(&cluster->slab, 2 * (QBID_MAX_RESOURCE_NAME + 1)))
        return qb_fail_memory(err);
    return QBID_OK;
}

qb_cluster_resource_t *qb_cluster_add_resource(qbid_cluster_t *cluster,
                                               const char *name)
{
    size_t index = qb_cluster_find_resource(cluster, name);
    if (index == QB_NONE) {
        index = cluster->resource_count++;
        qb_cluster_enter(&cluster->resource_index, qb_hash_text(name), index);
        cluster->resources[index] = (qb_cluster_resource_t){
            .name = qb_slab_text(&cluster->slab, name),
            .scale = scale_of(name),
            .is_gpu_type = is_gpu_type(name),
        };
    }
    return &cluster->resources[index];
}

qbid_status_t qbid_cluster_set_total(qbid_cluster_t *cluster,
                                     const char *resource, double amount,
                                     qbid_error_t *err)
{
    if (!cluster || !resource)
        return qb_fail_null(err);
    bool endless = amount == INFINITY && strcmp(resource, "cpu") != 0;
    QB_TRY(qb_cluster_check_amount(resource, endless ? 0 : amount, err));
    const char *family = is_gpu_type(resource) ? "gpu" : resource;
    uint32_t index = qb_cluster_find_resource(cluster, family);
    if (index != QB_NONE && cluster->resources[index].on_nodes)
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%s' belongs to nodes, so it has no total of its own",
                       family);
    QB_TRY(qb_cluster_reserve_resources(cluster, resource, err));
    qb_cluster_add_resource(cluster, family);
    qb_cluster_add_resource(cluster, resource)->total = amount;
    return QBID_OK;
}

/* `node` may be QB_NONE, for the total of a cluster-wide resource. */
static double own_amount(const qb_cluster_resource_t *resource, size_t node)
{
    if (node == QB_NONE)
        return resource->total;
    return node < resource->capacity ? resource->amounts[node] : 0;
}

double qb_cluster_node_amount(const qbid_cluster_t *cluster, size_t node,
                              uint32_t resource)
{
    const qb_cluster_resource_t *resources = cluster->resources;
    double of_types = 0;
    if (strcmp(resources[resource].name, "gpu") == 0)
        for (size_t i = 0; i < cluster->resource_count; i++)
            if (resources[i].is_gpu_type)
                of_types += own_amount(&resources[i], node);
    return qb_max(own_amount(&resources[resource], node), of_types);
}

double qb_cluster_total(const qbid_cluster_t *cluster, uint32_t resource)
{
    if (!cluster->resources[resource].on_nodes)
        return qb_cluster_node_amount(cluster, QB_NONE, resource);
    double total = 0;
    for (size_t node = 0; node < cluster->node_count; node++)
        total += qb_cluster_node_amount(cluster, node, resource);
    return total;
}

double qbid_cluster_total(const qbid_cluster_t *cluster, const char *resource)
{
    uint32_t index = cluster && resource
                         ? qb_cluster_find_resource(cluster, resource)
                         : QB_NONE;
    return index == QB_NONE ? 0 : qb_cluster_total(cluster, index);
}

const char *qbid_cluster_resource(const qbid_cluster_t *cluster, size_t index,
                                  bool *on_nodes)
{
    if (!cluster || index >= cluster->resource_count)
        return NULL;
    if (on_nodes)
        *on_nodes = cluster->resources[index].on_nodes;
    return cluster->resources[index].name;
}
