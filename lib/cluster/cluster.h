/* A cluster's description, for the modules above. */
#ifndef QB_CLUSTER_CLUSTER_H
#define QB_CLUSTER_CLUSTER_H

#include "cluster/bits.h"
#include "cluster/slab.h"
#include "core/collections/table.h"
#include "core/record_sizes.h"
#include "core/state/codec.h"

#include <qbid/cluster.h>

#define QB_PARTITION_SIZE_1_1 QB_SIZE_THROUGH(qbid_partition_t, priority)
#define QB_RESERVATION_SIZE_1_1 QB_SIZE_THROUGH(qbid_reservation_t, end)
#define QB_LIMIT_SIZE_1_1 QB_SIZE_THROUGH(qbid_limit_t, amount)
#define QB_SHARE_SIZE_1_1 QB_SIZE_THROUGH(qbid_share_t, shares)
#define QB_CLUSTER_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_cluster_info_t, qos)

/* Every cluster has these two resources. */
#define QB_CPU 0
#define QB_POWER 1

/* What a limit can count besides resources. */
#define QB_LIMIT_JOBS QBID_MAX_RESOURCES
#define QB_LIMIT_NODES (QBID_MAX_RESOURCES + 1)

/* In place of an index. */
#define QB_NONE UINT32_MAX

#define QB_MAX_CPUS 1e9
#define QB_MAX_WATTS 1e12

typedef struct qb_cluster_node {
    const char *name, *features;
    qbid_node_state_t state;
} qb_cluster_node_t;

typedef struct qb_cluster_resource {
    const char *name;
    double scale; /* Whole units of the timeline in one of the host's. */
    double total; /* If it is not on nodes. */
    bool on_nodes, is_gpu_type;
    double *amounts; /* Of the first `capacity` nodes; the others have none. */
    size_t capacity;
} qb_cluster_resource_t;

/* The nodes past its words are not in it. */
typedef struct qb_node_set {
    uint64_t *bits;
    size_t words;
} qb_node_set_t;

typedef struct qb_cluster_partition {
    qbid_partition_t is;
    qb_node_set_t nodes;
} qb_cluster_partition_t;

typedef struct qb_cluster_reservation {
    qbid_reservation_t is;
    uint64_t name;     /* Its hash, or 0. */
    uint32_t resource; /* QB_NONE if it takes nodes. */
    qb_node_set_t nodes;
} qb_cluster_reservation_t;

enum {
    QB_BY_USER,
    QB_BY_ACCOUNT,
    QB_BY_QOS,
    QB_BY_PARTITION,
    QB_SELECTORS
};

/* A selector is one of these, or else the hash of a name. */
#define QB_SELECT_ALL 0
#define QB_SELECT_EACH 1

typedef struct qb_cluster_limit {
    qbid_limit_t is;
    uint32_t resource;
    uint32_t next; /* With the same selectors, or QB_NONE. */
} qb_cluster_limit_t;

typedef struct qb_cluster_qos {
    const char *name;
    double priority;
} qb_cluster_qos_t;

/* Its texts lie in the slab, and its tables give indices by hashes. */
struct qbid_cluster {
    qb_slab_t slab;
    qb_cluster_node_t *nodes;
    qb_cluster_resource_t *resources;
    qb_cluster_partition_t *partitions;
    qb_cluster_reservation_t *reservations; /* In order of their starts. */
    qb_cluster_limit_t *limits;
    qbid_share_t *shares;
    size_t node_count, resource_count, partition_count, reservation_count;
    size_t limit_count, share_count;
    size_t node_capacity, resource_capacity, partition_capacity;
    size_t reservation_capacity, limit_capacity, share_capacity;
    qb_cluster_qos_t *qos;
    size_t qos_count, qos_capacity;
    qb_table_t node_index, resource_index, partition_index, limit_index;
    qb_table_t share_index, qos_index;
};

static inline const char *qb_or_empty(const char *text)
{
    return text ? text : "";
}

static inline uint64_t qb_node_set_word(const qb_node_set_t *set, size_t word)
{
    return word < set->words ? set->bits[word] : 0;
}

static inline bool qb_node_set_has(const qb_node_set_t *set, size_t node)
{
    return qb_node_set_word(set, node / 64) >> node % 64 & 1;
}

/* QB_NONE if the table lacks the key. */
static inline uint32_t qb_cluster_index(const qb_table_t *table, uint64_t key)
{
    const uint32_t *index = qb_table_find(table, key);
    return index ? *index : QB_NONE;
}

/* The table has room. */
static inline void qb_cluster_enter(qb_table_t *table, uint64_t key,
                                    size_t index)
{
    *(uint32_t *)qb_table_add(table, key) = (uint32_t)index;
}

/* QB_NONE if there is none. */
uint32_t qb_cluster_find_resource(const qbid_cluster_t *cluster,
                                  const char *name);

/* As above, but fails with the name. */
qbid_status_t qb_cluster_need_resource(const qbid_cluster_t *cluster,
                                       const char *name, uint32_t *index,
                                       qbid_error_t *err);

/* Checks the name and the amount of a resource that may be new. */
qbid_status_t qb_cluster_check_amount(const char *name, double amount,
                                      qbid_error_t *err);

/* Makes room for two more resources. */
qbid_status_t qb_cluster_reserve_resources(qbid_cluster_t *cluster,
                                           const char *name, qbid_error_t *err);

/* Finds a resource, or adds it into reserved room. */
qb_cluster_resource_t *qb_cluster_add_resource(qbid_cluster_t *cluster,
                                               const char *name);

/* A GPU's types count towards "gpu". */
double qb_cluster_node_amount(const qbid_cluster_t *cluster, size_t node,
                              uint32_t resource);
double qb_cluster_total(const qbid_cluster_t *cluster, uint32_t resource);

/* The numbers of a host list's nodes, in its order. The caller frees them. */
qbid_status_t qb_cluster_find_nodes(const qbid_cluster_t *cluster,
                                    const char *list, uint32_t **nodes,
                                    size_t *count, qbid_error_t *err);

void qb_cluster_drop_reservation(qbid_cluster_t *cluster, size_t index);

/* The key of the limits with some selectors, in `limit_index`. */
uint64_t qb_limit_key(const uint64_t selectors[QB_SELECTORS]);

/* The key in `share_index`, from the hashes of the names. */
uint64_t qb_share_key(uint64_t account, uint64_t user);

/* An account's parent; NULL for the root. */
const char *qb_cluster_parent(const qbid_cluster_t *cluster,
                              const char *account);

void qb_put_cluster(qb_writer_t *writer, const qbid_cluster_t *cluster);

/* Fills a new cluster. False if memory runs out. */
bool qb_get_cluster(qb_reader_t *reader, qbid_cluster_t *cluster);

/* For numbers that may be infinite. */
void qb_put_unbounded(qb_writer_t *writer, double value);
double qb_get_unbounded(qb_reader_t *reader, double low, double high);

#endif
