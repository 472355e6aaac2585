/* A cluster as bytes. Reading goes through the checks of the public calls. */
#include "cluster/cluster.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A lower bound on the bytes of any one item. */
#define LEAST_ITEM 4

void qb_put_unbounded(qb_writer_t *writer, double value)
{
    qb_put_u8(writer, !isinf(value));
    qb_put_f64(writer, isinf(value) ? 0 : value);
}

double qb_get_unbounded(qb_reader_t *reader, double low, double high)
{
    if (qb_get_u8(reader))
        return qb_get_within(reader, low, high);
    qb_get_f64(reader);
    return INFINITY;
}

static void put_nodes(qb_writer_t *writer, const qbid_cluster_t *cluster)
{
    qb_put_u32(writer, (uint32_t)cluster->node_count);
    for (size_t i = 0; i < cluster->node_count; i++) {
        qb_put_text(writer, cluster->nodes[i].name);
        qb_put_text(writer, cluster->nodes[i].features);
        qb_put_u8(writer, (uint8_t)cluster->nodes[i].state);
    }
    qb_put_u32(writer, (uint32_t)cluster->resource_count);
    for (size_t i = 0; i < cluster->resource_count; i++) {
        const qb_cluster_resource_t *resource = &cluster->resources[i];
        qb_put_text(writer, resource->name);
        qb_put_u8(writer, resource->on_nodes);
        if (!resource->on_nodes)
            qb_put_unbounded(writer, resource->total);
        for (size_t n = 0; resource->on_nodes && n < cluster->node_count; n++)
            qb_put_f64(writer,
                       n < resource->capacity ? resource->amounts[n] : 0);
    }
}

static void put_set(qb_writer_t *writer, const qbid_cluster_t *cluster,
                    const qb_node_set_t *set)
{
    for (size_t i = 0; i < qb_bits_words(cluster->node_count); i++)
        qb_put_u64(writer, qb_node_set_word(set, i));
}

static void put_sets(qb_writer_t *writer, const qbid_cluster_t *cluster)
{
    qb_put_u32(writer, (uint32_t)cluster->partition_count);
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const qbid_partition_t *is = &cluster->partitions[i].is;
        qb_put_text(writer, is->name);
        qb_put_u32(writer, is->flags);
        qb_put_f64(writer, is->max_time);
        qb_put_f64(writer, is->max_nodes);
        qb_put_f64(writer, is->tier);
        qb_put_f64(writer, is->priority);
        put_set(writer, cluster, &cluster->partitions[i].nodes);
    }
    qb_put_u32(writer, (uint32_t)cluster->reservation_count);
    for (size_t i = 0; i < cluster->reservation_count; i++) {
        const qbid_reservation_t *is = &cluster->reservations[i].is;
        qb_put_text(writer, is->name);
        qb_put_text(writer, is->resource);
        qb_put_f64(writer, is->amount);
        qb_put_f64(writer, is->start);
        qb_put_f64(writer, is->end);
        put_set(writer, cluster, &cluster->reservations[i].nodes);
    }
}

static void put_accounts(qb_writer_t *writer, const qbid_cluster_t *cluster)
{
    qb_put_u32(writer, (uint32_t)cluster->limit_count);
    for (size_t i = 0; i < cluster->limit_count; i++) {
        const qbid_limit_t *is = &cluster->limits[i].is;
        qb_put_text(writer, is->user);
        qb_put_text(writer, is->account);
        qb_put_text(writer, is->qos);
        qb_put_text(writer, is->partition);
        qb_put_text(writer, is->resource);
        qb_put_unbounded(writer, is->amount);
    }
    qb_put_u32(writer, (uint32_t)cluster->share_count);
    for (size_t i = 0; i < cluster->share_count; i++) {
        qb_put_text(writer, cluster->shares[i].account);
        qb_put_text(writer, cluster->shares[i].user);
        qb_put_text(writer, cluster->shares[i].parent);
        qb_put_f64(writer, cluster->shares[i].shares);
    }
    qb_put_u32(writer, (uint32_t)cluster->qos_count);
    for (size_t i = 0; i < cluster->qos_count; i++) {
        qb_put_text(writer, cluster->qos[i].name);
        qb_put_f64(writer, cluster->qos[i].priority);
    }
}

void qb_put_cluster(qb_writer_t *writer, const qbid_cluster_t *cluster)
{
    put_nodes(writer, cluster);
    put_sets(writer, cluster);
    put_accounts(writer, cluster);
}

/* False if memory ran out. Any other failure is damage. */
static bool accept(qb_reader_t *reader, qbid_status_t status)
{
    qb_require(reader, status == QBID_OK || status == QBID_ERR_NOMEM,
               "the cluster is not a valid one");
    return status != QBID_ERR_NOMEM;
}

static bool get_nodes(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    size_t count = qb_get_count(reader, LEAST_ITEM, QBID_MAX_NODES);
    if (!qb_reserve(cluster->nodes, cluster->node_capacity, count) ||
        !qb_table_reserve(&cluster->node_index, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        qb_cluster_node_t *node = &cluster->nodes[i];
        node->name = qb_slab_text(&cluster->slab, qb_get_text(reader));
        const char *features = qb_get_text(reader);
        node->features = i && strcmp(features, node[-1].features) == 0
                             ? node[-1].features
                             : qb_slab_text(&cluster->slab, features);
        node->state = (qbid_node_state_t)qb_get_u8(reader);
        if (!node->name || !node->features)
            return false;
        uint64_t key = qb_hash_text(node->name);
        if (!qb_require(reader,
                        node->state <= QBID_NODE_DOWN &&
                            !qb_table_find(&cluster->node_index, key),
                        "a node is listed twice or has no state"))
            break;
        qb_cluster_enter(&cluster->node_index, key, cluster->node_count++);
    }
    return true;
}

static bool get_resource(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    const char *name = qb_get_text(reader);
    size_t nodes = cluster->node_count;
    bool on_nodes = qb_get_u8(reader);
    if (!on_nodes) {
        double total = qb_get_unbounded(reader, 0, QB_MAX_MAGNITUDE);
        return accept(reader,
                      qbid_cluster_set_total(cluster, name, total, NULL));
    }
    /* Without nodes, a resource is merely known. */
    qbid_status_t status =
        nodes ? qbid_cluster_set_node_resource(cluster, NULL, name, 1, NULL)
              : qbid_cluster_set_total(cluster, name, 0, NULL);
    for (size_t i = 0; i < nodes && status == QBID_OK; i++) {
        qb_cluster_resource_t *resource =
            qb_cluster_add_resource(cluster, name);
        resource->amounts[i] =
            qb_get_within(reader, resource == cluster->resources ? 0.001 : 0,
                          QB_MAX_MAGNITUDE);
        status = qb_cluster_check_amount(name, resource->amounts[i], NULL);
    }
    return accept(reader, status);
}

static bool get_set(qb_reader_t *reader, qbid_cluster_t *cluster,
                    qb_node_set_t *set)
{
    size_t words = qb_bits_words(cluster->node_count);
    if (set->words < words)
        set->bits = qb_slab_take(&cluster->slab, words * sizeof(uint64_t));
    if (words && !set->bits)
        return false;
    set->words = words;
    for (size_t i = 0; i < words; i++)
        set->bits[i] = qb_get_u64(reader);
    if (cluster->node_count % 64)
        set->bits[words - 1] &= ((uint64_t)1 << cluster->node_count % 64) - 1;
    return true;
}

static bool get_partition(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    qbid_partition_t is = {.size = sizeof is, .name = qb_get_text(reader)};
    is.flags = qb_get_u32(reader);
    is.max_time = qb_get_f64(reader);
    is.max_nodes = qb_get_f64(reader);
    is.tier = qb_get_f64(reader);
    is.priority = qb_get_f64(reader);
    if (!accept(reader, qbid_cluster_set_partition(cluster, &is, NULL)))
        return false;
    return reader->problem ||
           get_set(reader, cluster,
                   &cluster->partitions[cluster->partition_count - 1].nodes);
}

static bool get_reservation(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    qbid_reservation_t is = {.size = sizeof is, .name = qb_get_text(reader)};
    is.resource = qb_get_text(reader);
    is.amount = qb_get_f64(reader);
    is.start = qb_get_f64(reader);
    is.end = qb_get_f64(reader);
    if (!accept(reader, qbid_cluster_add_reservation(
                            cluster, &is, *is.resource ? NULL : "", NULL)))
        return false;
    return reader->problem ||
           get_set(
               reader, cluster,
               &cluster->reservations[cluster->reservation_count - 1].nodes);
}

static bool get_limit(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    qbid_limit_t is = {.size = sizeof is, .user = qb_get_text(reader)};
    is.account = qb_get_text(reader);
    is.qos = qb_get_text(reader);
    is.partition = qb_get_text(reader);
    is.resource = qb_get_text(reader);
    is.amount = qb_get_unbounded(reader, 0, QB_MAX_MAGNITUDE);
    return accept(reader, qbid_cluster_set_limit(cluster, &is, NULL));
}

static bool get_share(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    qbid_share_t is = {.size = sizeof is, .account = qb_get_text(reader)};
    is.user = qb_get_text(reader);
    is.parent = qb_get_text(reader);
    is.shares = qb_get_f64(reader);
    return accept(reader, qbid_cluster_set_share(cluster, &is, NULL));
}

static bool get_qos(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    const char *name = qb_get_text(reader);
    return accept(
        reader, qbid_cluster_set_qos(cluster, name, qb_get_f64(reader), NULL));
}

bool qb_get_cluster(qb_reader_t *reader, qbid_cluster_t *cluster)
{
    static bool (*const lists[])(qb_reader_t *, qbid_cluster_t *) = {
        get_resource, get_partition, get_reservation,
        get_limit,    get_share,     get_qos};
    if (!get_nodes(reader, cluster))
        return false;
    for (size_t list = 0; list < QB_COUNT(lists); list++) {
        size_t count = qb_get_count(reader, LEAST_ITEM, UINT32_MAX);
        for (size_t i = 0; i < count && !reader->problem; i++)
            if (!lists[list](reader, cluster))
                return false;
    }
    qb_require(reader,
               cluster->resources[QB_CPU].on_nodes || !cluster->node_count,
               "the nodes have no processors");
    return true;
}

qbid_status_t qbid_cluster_clone(const qbid_cluster_t *cluster,
                                 qbid_cluster_t **out, qbid_error_t *err)
{
    if (!cluster || !out)
        return qb_fail_null(err);
    qbid_cluster_t *copy = NULL;
    QB_TRY(qbid_cluster_new(&copy, err));
    qb_writer_t writer = {0};
    qb_put_cluster(&writer, cluster);
    bool copied = !writer.failed;
    if (copied) {
        qb_reader_t reader = {.next = writer.bytes,
                              .end = writer.bytes + writer.size};
        copied = qb_get_cluster(&reader, copy) && !reader.problem;
    }
    free(writer.bytes);
    if (!copied) {
        qbid_cluster_free(copy);
        return qb_fail_memory(err);
    }
    *out = copy;
    return QBID_OK;
}
