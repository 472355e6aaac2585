/* A cluster's sets of nodes: partitions and reservations. */
#include "cluster/cluster.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/record.h"

#include <stdlib.h>
#include <string.h>

#define PARTITION_FLAGS \
    (QBID_PARTITION_DEFAULT | QBID_PARTITION_EXCLUSIVE | QBID_PARTITION_DOWN)

static qbid_status_t add_to_set(qbid_cluster_t *cluster, qb_node_set_t *set,
                                const char *list, qbid_error_t *err)
{
    uint32_t *nodes = NULL;
    size_t count = 0;
    QB_TRY(qb_cluster_find_nodes(cluster, list, &nodes, &count, err));
    size_t words = qb_bits_words(cluster->node_count);
    if (words > set->words) {
        uint64_t *bits = qb_slab_take(&cluster->slab, words * sizeof *bits);
        if (!bits) {
            free(nodes);
            return qb_fail_memory(err);
        }
        for (size_t i = 0; i < set->words; i++)
            bits[i] = set->bits[i];
        qb_slab_give(&cluster->slab, set->bits, set->words * sizeof *bits);
        *set = (qb_node_set_t){bits, words};
    }
    for (size_t i = 0; i < count; i++)
        qb_bits_set(set->bits, nodes[i], true);
    free(nodes);
    return QBID_OK;
}

static qbid_status_t check_partition(const qbid_partition_t *partition,
                                     qbid_error_t *err)
{
    const char *name = qb_or_empty(partition->name);
    if (!*name || strchr(name, ','))
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%.100s' cannot be the name of a partition", name);
    if (partition->flags & ~(uint32_t)PARTITION_FLAGS)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the partition '%.100s' has an unknown flag", name);
    QB_TRY(qb_check_not_negative(partition->max_time, "max_time", err));
    QB_TRY(qb_check_not_negative(partition->max_nodes, "max_nodes", err));
    QB_TRY(qb_check_finite(partition->tier, "a partition's tier", err));
    return qb_check_not_negative(partition->priority, "a partition's priority",
                                 err);
}

qbid_status_t qbid_cluster_set_partition(qbid_cluster_t *cluster,
                                         const qbid_partition_t *partition,
                                         qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    qbid_partition_t ours;
    QB_TRY(qb_record_read(&ours, sizeof ours, partition, QB_PARTITION_SIZE_1_1,
                          "partition", err));
    QB_TRY(check_partition(&ours, err));
    uint64_t key = qb_hash_text(ours.name);
    size_t index = qb_cluster_index(&cluster->partition_index, key);
    if (index != QB_NONE) {
        ours.name = cluster->partitions[index].is.name;
        cluster->partitions[index].is = ours;
        return QBID_OK;
    }
    index = cluster->partition_count;
    if (index == QBID_MAX_PARTITIONS)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "there are already %d partitions, the limit",
                       QBID_MAX_PARTITIONS);
    ours.name = qb_slab_text(&cluster->slab, ours.name);
    if (!ours.name || !qb_table_reserve(&cluster->partition_index, 1) ||
        !qb_reserve(cluster->partitions, cluster->partition_capacity,
                    index + 1))
        return qb_fail_memory(err);
    qb_cluster_enter(&cluster->partition_index, key, index);
    cluster->partitions[cluster->partition_count++] =
        (qb_cluster_partition_t){.is = ours};
    return QBID_OK;
}

qbid_status_t qbid_cluster_add_to_partition(qbid_cluster_t *cluster,
                                            const char *partition,
                                            const char *nodes,
                                            qbid_error_t *err)
{
    if (!cluster || !partition)
        return qb_fail_null(err);
    uint32_t index =
        qb_cluster_index(&cluster->partition_index, qb_hash_text(partition));
    if (index == QB_NONE)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "the cluster has no partition '%.100s'", partition);
    return add_to_set(cluster, &cluster->partitions[index].nodes, nodes, err);
}

qbid_status_t qbid_cluster_partition(const qbid_cluster_t *cluster,
                                     size_t index, qbid_partition_t *partition,
                                     qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(partition, QB_PARTITION_SIZE_1_1, "partition", err));
    if (index >= cluster->partition_count)
        return QBID_DONE;
    qb_record_write(partition, &cluster->partitions[index].is,
                    sizeof *partition);
    return QBID_OK;
}

bool qbid_cluster_in_partition(const qbid_cluster_t *cluster, size_t index,
                               size_t node)
{
    return cluster && index < cluster->partition_count &&
           qb_node_set_has(&cluster->partitions[index].nodes, node);
}

static qbid_status_t check_reservation(const qbid_cluster_t *cluster,
                                       const qbid_reservation_t *reservation,
                                       qbid_error_t *err)
{
    if (reservation->flags)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the reservation has an unknown flag");
    QB_TRY(qb_check_time(reservation->start, "the window's start", err));
    QB_TRY(qb_check_finite(reservation->end, "the window's end", err));
    if (reservation->end <= reservation->start)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the window ends at %.15g, not after its start at %.15g",
                       reservation->end, reservation->start);
    if (cluster->reservation_count == QBID_MAX_RESERVATIONS)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "there are already %d reservations, the limit",
                       QBID_MAX_RESERVATIONS);
    return QBID_OK;
}

static qbid_status_t choose_what(qbid_cluster_t *cluster, const char *nodes,
                                 qb_cluster_reservation_t *added,
                                 qbid_error_t *err)
{
    qbid_reservation_t *is = &added->is;
    is->resource = qb_or_empty(is->resource);
    if (!*is->resource && (nodes || cluster->node_count)) {
        is->resource = "";
        is->amount = 0;
        return add_to_set(cluster, &added->nodes, nodes, err);
    }
    if (nodes)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a reservation takes nodes or a resource, not both");
    if (!*is->resource) {
        is->resource = "cpu";
        is->amount = QB_MAX_CPUS;
    }
    QB_TRY(
        qb_cluster_need_resource(cluster, is->resource, &added->resource, err));
    is->resource = cluster->resources[added->resource].name;
    return qb_cluster_check_amount(is->resource, is->amount, err);
}

qbid_status_t
qbid_cluster_add_reservation(qbid_cluster_t *cluster,
                             const qbid_reservation_t *reservation,
                             const char *nodes, qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    qb_cluster_reservation_t added = {.resource = QB_NONE};
    QB_TRY(qb_record_read(&added.is, sizeof added.is, reservation,
                          QB_RESERVATION_SIZE_1_1, "reservation", err));
    QB_TRY(check_reservation(cluster, &added.is, err));
    QB_TRY(choose_what(cluster, nodes, &added, err));
    added.is.name = qb_slab_text(&cluster->slab, added.is.name);
    if (!added.is.name ||
        !qb_reserve(cluster->reservations, cluster->reservation_capacity,
                    cluster->reservation_count + 1))
        return qb_fail_memory(err);
    added.name = *added.is.name ? qb_hash_text(added.is.name) : 0;
    qb_cluster_reservation_t *all = cluster->reservations;
    size_t place = cluster->reservation_count++;
    for (; place > 0 && all[place - 1].is.start > added.is.start; place--)
        all[place] = all[place - 1];
    all[place] = added;
    return QBID_OK;
}

void qb_cluster_drop_reservation(qbid_cluster_t *cluster, size_t index)
{
    qb_cluster_reservation_t *dropped = &cluster->reservations[index];
    qb_slab_give_text(&cluster->slab, dropped->is.name);
    qb_slab_give(&cluster->slab, dropped->nodes.bits,
                 dropped->nodes.words * sizeof(uint64_t));
    memmove(dropped, dropped + 1,
            (--cluster->reservation_count - index) * sizeof *dropped);
}

qbid_status_t qbid_cluster_reservation(const qbid_cluster_t *cluster,
                                       size_t index,
                                       qbid_reservation_t *reservation,
                                       qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(reservation, QB_RESERVATION_SIZE_1_1, "reservation",
                           err));
    if (index >= cluster->reservation_count)
        return QBID_DONE;
    qb_record_write(reservation, &cluster->reservations[index].is,
                    sizeof *reservation);
    return QBID_OK;
}

bool qbid_cluster_in_reservation(const qbid_cluster_t *cluster, size_t index,
                                 size_t node)
{
    return cluster && index < cluster->reservation_count &&
           qb_node_set_has(&cluster->reservations[index].nodes, node);
}
