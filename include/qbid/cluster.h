/**
 * @file
 * A cluster as its administrator describes it: nodes, counted resources,
 * partitions, reservations, limits and shares. It holds no jobs. Give it to a
 * planner with qbid_planner_set_cluster().
 *
 * A resource belongs either to nodes or to the whole cluster. "cpu", "memory"
 * and "disk" (both in bytes), "gpu" and "power" (watts) match a job's plain
 * numbers. "gpu:a100" is a type of "gpu". Any other name is the host's own,
 * such as "license:matlab". A pool of processors is a cluster with a total of
 * "cpu" and no nodes.
 *
 * Nodes are named by host lists such as "n[001-100],big1", in which NULL means
 * every node. They are numbered from 0 in the order in which they were added.
 * A name that is not known gives QBID_ERR_NOT_FOUND, with that name.
 */
#ifndef QBID_CLUSTER_H
#define QBID_CLUSTER_H

#include <qbid/job.h>

QBID_BEGIN_DECLS

/** The most nodes of a cluster. @since 1.1 */
#define QBID_MAX_NODES 1000000

/** The most resources of a cluster. @since 1.1 */
#define QBID_MAX_RESOURCES 1024

/** The most of its resources that may belong to nodes. @since 1.1 */
#define QBID_MAX_NODE_RESOURCES 64

/** The most partitions of a cluster. @since 1.1 */
#define QBID_MAX_PARTITIONS 4096

/** The most reservations of a cluster. @since 1.1 */
#define QBID_MAX_RESERVATIONS 1000

/** The most levels of accounts. @since 1.1 */
#define QBID_MAX_ACCOUNT_DEPTH 32

/** The description of a cluster. @since 1.1 */
typedef struct qbid_cluster qbid_cluster_t;

/** Whether a node takes jobs. @since 1.1 */
typedef enum qbid_node_state {
    QBID_NODE_UP = 0,       /**< It does. */
    QBID_NODE_DRAINING = 1, /**< Its jobs go on, and it takes no new ones. */
    /** It takes none. The host ends or requeues the jobs that it had. */
    QBID_NODE_DOWN = 2
} qbid_node_state_t;

/** The bits of a partition's `flags`. @since 1.1 */
enum {
    /** It takes the jobs that name no partition. Without one, all do. */
    QBID_PARTITION_DEFAULT = 1 << 0,
    QBID_PARTITION_EXCLUSIVE = 1 << 1, /**< Its jobs take whole nodes. */
    QBID_PARTITION_DOWN = 1 << 2       /**< It takes jobs, and starts none. */
};

/** A set of nodes that jobs ask for by name. @since 1.1 */
typedef struct qbid_partition {
    uint32_t size;    /**< sizeof this record. */
    uint32_t flags;   /**< QBID_PARTITION_DEFAULT and the like. */
    const char *name; /**< Not empty, and without a comma. */
    double max_time;  /**< The longest request in seconds; 0 for any. */
    double max_nodes; /**< The most nodes of one job; 0 for any. */
    double tier;      /**< The jobs of a higher tier go first. */
    double priority;  /**< Slurm's PriorityJobFactor, for the site planner. */
} qbid_partition_t;

/**
 * Nodes, or an amount of a cluster-wide resource, that are set aside for a
 * time. No other job is proposed that, by its request, would need them then.
 * A job that gives the name as its QBID_JOB_RESERVATION runs on those nodes and
 * within that time. Maintenance is a reservation that no job names.
 *
 * @since 1.1
 */
typedef struct qbid_reservation {
    uint32_t size;        /**< sizeof this record. */
    uint32_t flags;       /**< 0. */
    const char *name;     /**< NULL or "" if it needs none. */
    const char *resource; /**< NULL or "" if it takes nodes. */
    double amount;        /**< Of that resource. */
    double start;         /**< When it begins. */
    double end;           /**< When it ends. */
} qbid_reservation_t;

/**
 * The most of something that some running jobs may hold together.
 *
 * Four selectors say which jobs. NULL or "" takes the jobs of all together, a
 * name takes the jobs of that one, and "*" gives each its own limit unless a
 * limit with its name replaces that. So `.user = "*", .qos = "long"` limits
 * each user's jobs in one QOS. A named account includes those below it.
 *
 * @since 1.1
 */
typedef struct qbid_limit {
    uint32_t size;         /**< sizeof this record. */
    uint32_t flags;        /**< 0. */
    const char *user;      /**< Compared with QBID_JOB_USER. */
    const char *account;   /**< Compared with QBID_JOB_PROJECT. */
    const char *qos;       /**< Compared with QBID_JOB_QOS. */
    const char *partition; /**< The partition that a job runs in. */
    /** A resource, or "jobs", or "nodes" for the sum of the jobs' nodes. */
    const char *resource;
    double amount; /**< INFINITY for no limit. */
} qbid_limit_t;

/**
 * An account, or a user in an account, in the tree of fair shares. Those that a
 * job names and the tree lacks count as having one share.
 *
 * @since 1.1
 */
typedef struct qbid_share {
    uint32_t size;       /**< sizeof this record. */
    uint32_t flags;      /**< 0. */
    const char *account; /**< NULL or "" is the root. */
    const char *user;    /**< NULL or "" for the account itself. */
    const char *parent;  /**< Of an account; NULL or "" is the root. */
    double shares;       /**< Relative to those of its siblings; at least 0. */
} qbid_share_t;

/** How much a cluster holds. @since 1.1 */
typedef struct qbid_cluster_info {
    uint32_t size;         /**< sizeof this record. */
    uint32_t nodes;        /**< Nodes, in any state. */
    uint32_t resources;    /**< Resources, with "cpu" and "power". */
    uint32_t partitions;   /**< Partitions. */
    uint32_t reservations; /**< Reservations. */
    uint32_t limits;       /**< Limits. */
    uint32_t shares;       /**< Accounts and users in the tree of shares. */
    uint32_t qos;          /**< Qualities of service with a priority. */
} qbid_cluster_info_t;

/**
 * Create a cluster with no processors and no power cap.
 *
 * @param out Receives the cluster. Release it with qbid_cluster_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_new(qbid_cluster_t **out,
                                        qbid_error_t *err);

/**
 * Create a copy of a cluster.
 *
 * @param out Receives the copy. Release it with qbid_cluster_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_clone(const qbid_cluster_t *cluster,
                                          qbid_cluster_t **out,
                                          qbid_error_t *err);

/** Release a cluster. @since 1.1 */
QBID_API void qbid_cluster_free(qbid_cluster_t *cluster);

/**
 * Count what a cluster holds.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_info(const qbid_cluster_t *cluster,
                                         qbid_cluster_info_t *info,
                                         qbid_error_t *err);

/**
 * Add equal nodes, which are up and in no partition.
 *
 * @param nodes  A host list of new names.
 * @param cpus   Processors of each, above 0.
 * @param memory Bytes of each. Memory is not counted if no node has any.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_add_nodes(qbid_cluster_t *cluster,
                                              const char *nodes, double cpus,
                                              double memory, qbid_error_t *err);

/**
 * Remove nodes, also from partitions and reservations. The others are numbered
 * anew, in the same order.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_remove_nodes(qbid_cluster_t *cluster,
                                                 const char *nodes,
                                                 qbid_error_t *err);

/**
 * Say how much of a resource each of some nodes has. A node has at least as
 * much "gpu" as its types of GPU add up to.
 *
 * @return As qbid_cluster_remove_nodes(), or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_node_resource(qbid_cluster_t *cluster,
                                                      const char *nodes,
                                                      const char *resource,
                                                      double amount,
                                                      qbid_error_t *err);

/**
 * Replace the features of some nodes.
 *
 * @param features Such as "rome,ib"; NULL or "" for none.
 * @return As qbid_cluster_remove_nodes().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_node_features(qbid_cluster_t *cluster,
                                                      const char *nodes,
                                                      const char *features,
                                                      qbid_error_t *err);

/**
 * Set the state of some nodes.
 *
 * @return As qbid_cluster_remove_nodes().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_node_state(qbid_cluster_t *cluster,
                                                   const char *nodes,
                                                   qbid_node_state_t state,
                                                   qbid_error_t *err);

/**
 * Find a node's number.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOT_FOUND.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_find_node(const qbid_cluster_t *cluster,
                                              const char *name, uint32_t *node,
                                              qbid_error_t *err);

/** A node's name; NULL past the last. @since 1.1 */
QBID_API const char *qbid_cluster_node_name(const qbid_cluster_t *cluster,
                                            size_t node);

/** How much of a resource a node has; 0 if either is unknown. @since 1.1 */
QBID_API double qbid_cluster_node_resource(const qbid_cluster_t *cluster,
                                           size_t node, const char *resource);

/** A node's features, or "". Never NULL. @since 1.1 */
QBID_API const char *qbid_cluster_node_features(const qbid_cluster_t *cluster,
                                                size_t node);

/** A node's state; QBID_NODE_DOWN past the last. @since 1.1 */
QBID_API qbid_node_state_t
qbid_cluster_node_state(const qbid_cluster_t *cluster, size_t node);

/**
 * Say how much the whole cluster has of a resource that belongs to no node:
 * licences, a cap on "power", or the "cpu" of a pool.
 *
 * @param amount At least 0; INFINITY if there is no end to it.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_total(qbid_cluster_t *cluster,
                                              const char *resource,
                                              double amount, qbid_error_t *err);

/** The total of a resource, on nodes or not; 0 if unknown. @since 1.1 */
QBID_API double qbid_cluster_total(const qbid_cluster_t *cluster,
                                   const char *resource);

/**
 * A resource's name; NULL past the last.
 *
 * @param on_nodes Receives whether it belongs to nodes. May be NULL.
 * @since 1.1
 */
QBID_API const char *qbid_cluster_resource(const qbid_cluster_t *cluster,
                                           size_t index, bool *on_nodes);

/**
 * Add a partition with no nodes, or change the one of that name. Partitions may
 * overlap. In a pool, each partition has the whole pool. A cluster without
 * partitions takes no notice of QBID_JOB_QUEUE.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_partition(
    qbid_cluster_t *cluster, const qbid_partition_t *partition,
    qbid_error_t *err);

/**
 * Put nodes into a partition, beside those that it has.
 *
 * @return As qbid_cluster_remove_nodes().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_add_to_partition(qbid_cluster_t *cluster,
                                                     const char *partition,
                                                     const char *nodes,
                                                     qbid_error_t *err);

/**
 * Read a partition, in the order added.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_partition(const qbid_cluster_t *cluster,
                                              size_t index,
                                              qbid_partition_t *partition,
                                              qbid_error_t *err);

/** Whether the partition at an index has a node. @since 1.1 */
QBID_API bool qbid_cluster_in_partition(const qbid_cluster_t *cluster,
                                        size_t index, size_t node);

/**
 * Add a reservation. Those of a resource add up where they overlap.
 *
 * @param nodes Its nodes, if it names no resource. NULL is the whole cluster,
 *              or the whole pool.
 * @return As qbid_cluster_set_node_resource().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_add_reservation(
    qbid_cluster_t *cluster, const qbid_reservation_t *reservation,
    const char *nodes, qbid_error_t *err);

/**
 * Read a reservation, in order of their starts.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_reservation(const qbid_cluster_t *cluster,
                                                size_t index,
                                                qbid_reservation_t *reservation,
                                                qbid_error_t *err);

/** Whether the reservation at an index has a node. @since 1.1 */
QBID_API bool qbid_cluster_in_reservation(const qbid_cluster_t *cluster,
                                          size_t index, size_t node);

/**
 * Add a limit, or change the one with the same selectors and resource.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_NOT_FOUND for
 *         an unknown partition or resource.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_limit(qbid_cluster_t *cluster,
                                              const qbid_limit_t *limit,
                                              qbid_error_t *err);

/**
 * Read a limit, in the order added. Its texts are never NULL.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_limit(const qbid_cluster_t *cluster,
                                          size_t index, qbid_limit_t *limit,
                                          qbid_error_t *err);

/**
 * Add an account or a user to the tree of shares, or change its shares. Add an
 * account before what is in it. An account keeps its first parent.
 *
 * @return As qbid_cluster_set_node_resource().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_share(qbid_cluster_t *cluster,
                                              const qbid_share_t *share,
                                              qbid_error_t *err);

/**
 * Read an account or a user, in the order added. Its texts are never NULL.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_share(const qbid_cluster_t *cluster,
                                          size_t index, qbid_share_t *share,
                                          qbid_error_t *err);

/**
 * Give a quality of service a priority, for the site planner. Others have 0.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_cluster_set_qos(qbid_cluster_t *cluster,
                                            const char *name, double priority,
                                            qbid_error_t *err);

/**
 * The name of a quality of service, in the order added; NULL past the last.
 *
 * @param priority Receives its priority. May be NULL.
 * @since 1.1
 */
QBID_API const char *qbid_cluster_qos(const qbid_cluster_t *cluster,
                                      size_t index, double *priority);

QBID_END_DECLS

#endif
