/*
 * A cluster in the form in which it is planned. Amounts are whole units, which
 * are bytes or thousandths, so sums are exact.
 */
#ifndef QB_CLUSTER_MACHINE_H
#define QB_CLUSTER_MACHINE_H

#include "cluster/cluster.h"

#include <math.h>

#define QB_THOUSANDTHS 1000

/* The total of a resource without end. Twice as much still fits. */
#define QB_ENDLESS ((int64_t)1 << 61)

/* Keeps 1.1, whose product with 1000 is a hair above 1100, at 1100. */
#define QB_ROUNDING_SLACK 1e-6

/* The column of a resource that is not on nodes. */
#define QB_NO_COLUMN UINT8_MAX

/* Nodes with the same resources and features. */
typedef struct qb_node_kind {
    uint32_t sample; /* One of them. */
    uint32_t first_span, spans;
} qb_node_kind_t;

/* The nodes of one kind in one word of a set. */
typedef struct qb_node_span {
    uint64_t bits;
    uint32_t word;
    uint32_t tier; /* Rises with how scarce such nodes should be taken to be. */
} qb_node_span_t;

typedef struct qb_machine {
    qbid_cluster_t *cluster; /* Owned. */
    bool described;          /* Whether the host gave the cluster. */
    bool closed;             /* A pool that is down or draining. */
    uint64_t epoch;          /* Counts the changes of what is in service. */
    size_t nodes, words;
    size_t width;      /* A node's resources. Column 0 is its processors. */
    int64_t *capacity; /* A row for each node. */
    uint64_t *up;
    int64_t cpus_up;
    qb_node_kind_t *kinds;
    qb_node_span_t *spans; /* By tier, and within that by kind. */
    size_t kind_count, span_count;
    uint32_t gpu;       /* The resource, or QB_NONE. */
    uint64_t gpu_types; /* A bit for each of their columns. */
    uint8_t column_of[QBID_MAX_RESOURCES];
    int64_t total[QBID_MAX_RESOURCES];
    /* Of each reservation's resource, what all of them take at its start. */
    int64_t reserved[QBID_MAX_RESERVATIONS];
} qb_machine_t;

/* Units, rounded so that no limit can be passed. */
static inline int64_t qb_units_needed(double amount, double scale)
{
    if (!(amount > 0))
        return 0;
    double units = ceil(amount * scale - QB_ROUNDING_SLACK);
    return units >= (double)QB_ENDLESS ? QB_ENDLESS
           : units < 1                 ? 1
                                       : (int64_t)units;
}

static inline int64_t qb_units_given(double amount, double scale)
{
    double units = floor(amount * scale + QB_ROUNDING_SLACK);
    return units >= (double)QB_ENDLESS ? QB_ENDLESS : (int64_t)units;
}

static inline const int64_t *qb_machine_row(const qb_machine_t *machine,
                                            size_t node)
{
    return machine->capacity + node * machine->width;
}

/* Takes over the cluster, also on failure. `machine` is all zeros. */
qbid_status_t qb_machine_init(qb_machine_t *machine, qbid_cluster_t *cluster,
                              qbid_error_t *err);
void qb_machine_release(qb_machine_t *machine);

/* Follows a change of the cluster's states, totals or reservations. */
void qb_machine_refresh(qb_machine_t *machine);

/* The units of its resource that a reservation takes. */
int64_t qb_machine_withheld(const qb_machine_t *machine,
                            const qb_cluster_reservation_t *reservation);

#endif
