/*
 * What is free at some later times, kept up to date through a round, so that a
 * search need not step through the ends of all running jobs again.
 */
#ifndef QB_CLUSTER_SNAPSHOTS_H
#define QB_CLUSTER_SNAPSHOTS_H

#include "cluster/timeline/demand.h"

#define QB_MAX_SNAPSHOTS 32

typedef struct qb_snapshot {
    double time;
    size_t steps;    /* How many there are up to that time, and at it. */
    int64_t *totals; /* By resource. It owns the memory of the next two. */
    int64_t *rows;   /* One for each node. */
    uint64_t *open;  /* Has every node that is up with some processors. */
    size_t capacity;
} qb_snapshot_t;

typedef struct qb_snapshots {
    qb_snapshot_t all[QB_MAX_SNAPSHOTS]; /* In order of time. */
    size_t count;
} qb_snapshots_t;

void qb_snapshots_release(qb_snapshots_t *snapshots);

/* Appends a copy of `model`. NULL if there is no room or no memory. */
qb_snapshot_t *qb_snapshots_add(qb_snapshots_t *snapshots,
                                const qb_machine_t *machine,
                                const qb_snapshot_t *model);

/* The last that is not after a time, or NULL. */
const qb_snapshot_t *qb_snapshots_find(const qb_snapshots_t *snapshots,
                                       double time);

/* Takes a claim from a snapshot, or gives it back. */
void qb_snapshot_apply(qb_snapshot_t *snapshot, const qb_machine_t *machine,
                       const qb_claim_t *claim, bool frees);

#endif
