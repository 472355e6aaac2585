/*
 * What is free from now on, in the whole cluster and on each node.
 *
 * Running jobs only give back, so what is free can fall only where a booking or
 * a reservation begins. The timeline keeps a checkpoint at each such place, and
 * a job fits if it fits at its start and at the checkpoints that it reaches.
 * Bookings last from qb_timeline_begin() to qb_timeline_end().
 */
#ifndef QB_CLUSTER_TIMELINE_H
#define QB_CLUSTER_TIMELINE_H

#include "cluster/timeline/snapshots.h"
#include "cluster/tree.h"
#include "core/collections/heap.h"

/* The changes of holds have lower ties, which are the callers'. */
#define QB_FIRST_BOOKING_TIE ((uint64_t)1 << 63)

typedef enum qb_view {
    QB_BY_FORECASTS,
    QB_BY_REQUESTS,
    QB_VIEWS,
    QB_AT_RESERVATIONS = QB_VIEWS /* Their checkpoints, which go by requests. */
} qb_view_t;

/* The time, which is the node's rank, at which a claim begins or ends. */
typedef struct qb_timeline_change {
    qb_tree_node_t node;
    const qb_claim_t *claim;
    bool frees;
} qb_timeline_change_t;

/* A claim that holds from now on. */
typedef struct qb_hold {
    qb_claim_t claim;
    qb_timeline_change_t ends[QB_VIEWS];
} qb_hold_t;

typedef struct qb_checkpoint {
    struct qb_checkpoint *next;
    double time;
    double from;    /* The time, rounded down to the booking's resolution. */
    double promise; /* A request that passes this reaches it in any case. */
    qb_view_t view;
    int64_t free[]; /* By resource, or for a node by column. */
} qb_checkpoint_t;

typedef struct qb_booking {
    struct qb_booking *next;
    qb_claim_t claim;
    qb_timeline_change_t changes[QB_VIEWS][2];
    qb_demand_t demand; /* Of a reservation of a resource. */
    qb_need_t need;
} qb_booking_t;

/* A job that is looking for room. */
typedef struct qb_query {
    const qb_demand_t *demand;
    double lengths[QB_VIEWS]; /* Seconds that it is taken to run. */
    uint32_t max_nodes;       /* May be below the demand's. */
    const uint64_t *avoid;    /* Nodes that it must not take, or NULL. */
    int64_t headroom; /* Processors that it must leave free if it starts now. */
} qb_query_t;

typedef struct qb_step {
    double time;
    bool frees;
    qb_claim_t claim;
} qb_step_t;

#define QB_MAX_FINDINGS 64

/* That a search found no start before a time. */
typedef struct qb_finding {
    qb_query_t query;
    double from, earliest;
} qb_finding_t;

/* The first changes of one view side by side, where searches read them fast. */
typedef struct qb_steps {
    qb_step_t *all;
    size_t count, capacity;
    bool valid;
    qb_view_t view;
    const qb_tree_node_t *rest; /* The first change that is not among them. */
    /* In a pool, where the last search stopped; no demand if that is void. */
    qb_query_t last;
    double from, stop;
    size_t applied;
    size_t findings; /* How many searches on nodes have left one. */
} qb_steps_t;

/* The state of a search, for each node. */
typedef struct qb_node_scratch {
    uint64_t copied; /* The search for which its future row holds. */
    uint32_t pieces;
    uint32_t tier;
    bool stale;
} qb_node_scratch_t;

typedef struct qb_timeline {
    const qb_machine_t *machine;
    qb_slab_t *slab;
    double now;
    int64_t used[QBID_MAX_RESOURCES];
    int64_t withheld[QBID_MAX_RESOURCES]; /* By reservations, now. */
    int64_t *free;                        /* A row for each node. */
    uint64_t *open, *idle; /* Nodes that are up with some or all processors. */
    int64_t open_cpus;     /* Those processors. */
    qb_tree_t changes[QB_VIEWS];
    uint64_t serial;
    qb_steps_t steps;
    /* These two hold while the steps are valid. New findings replace old. */
    qb_snapshots_t snapshots;
    qb_finding_t findings[QB_MAX_FINDINGS];

    qb_booking_t *bookings;
    qb_checkpoint_t *checkpoints; /* In order of time. */
    qb_checkpoint_t **node_checkpoints;
    uint64_t *booked; /* The nodes that have any. */
    bool failed;      /* Memory has run out since the beginning. */

    /* What a search leaves behind for the booking or placement after it. */
    uint64_t search;
    int64_t future_total[QBID_MAX_RESOURCES];
    int64_t *future;
    const int64_t *base; /* The rows of the nodes that it has not copied. */
    qb_node_scratch_t *scratch;
    uint64_t *usable, *fitting;
    uint32_t *list; /* Of nodes. */
    size_t listed;
    qb_heap_t heap;
} qb_timeline_t;

/* `timeline` is all zeros. False if memory runs out. */
bool qb_timeline_init(qb_timeline_t *timeline, const qb_machine_t *machine,
                      qb_slab_t *slab);
void qb_timeline_release(qb_timeline_t *timeline);

/* Follows a change of the nodes' states. */
void qb_timeline_refresh(qb_timeline_t *timeline);

static inline int64_t qb_timeline_free(const qb_timeline_t *timeline,
                                       uint32_t resource)
{
    return timeline->machine->total[resource] - timeline->used[resource] -
           timeline->withheld[resource];
}

/* What a node has free at the time that the last search has reached. */
static inline const int64_t *
qb_timeline_searched_row(const qb_timeline_t *timeline, uint32_t node)
{
    bool copied = timeline->scratch[node].copied == timeline->search;
    return (copied ? timeline->future : timeline->base) +
           node * timeline->machine->width;
}

/* Processors that a job could take now. */
static inline int64_t qb_timeline_spare_cpus(const qb_timeline_t *timeline)
{
    if (timeline->machine->nodes)
        return timeline->open_cpus - timeline->withheld[QB_CPU];
    return timeline->machine->closed ? 0 : qb_timeline_free(timeline, QB_CPU);
}

static inline const qb_timeline_change_t *
qb_change_of(const qb_tree_node_t *node)
{
    return node ? qb_tree_record(node, qb_timeline_change_t, node) : NULL;
}

/* Gives a claim room for its nodes. False if memory runs out. */
bool qb_claim_reserve(qb_timeline_t *timeline, qb_claim_t *claim, size_t count);
void qb_claim_release(qb_timeline_t *timeline, qb_claim_t *claim);

/* Takes a hold's claim, whether or not it fits, until a time in each view. */
void qb_timeline_hold(qb_timeline_t *timeline, qb_hold_t *hold,
                      const double ends[QB_VIEWS], uint64_t tie);
void qb_timeline_let_go(qb_timeline_t *timeline, qb_hold_t *hold);
void qb_timeline_move_end(qb_timeline_t *timeline, qb_hold_t *hold,
                          qb_view_t view, double end);

/* Enters the reservations of resources. */
void qb_timeline_begin(qb_timeline_t *timeline, double now);

/* Drops every booking. False if memory ran out since the beginning. */
bool qb_timeline_end(qb_timeline_t *timeline);

/* Whether a job that starts at a time would reach a checkpoint. */
static inline bool qb_reaches(const qb_checkpoint_t *checkpoint,
                              const qb_query_t *query, double start)
{
    double request = query->lengths[QB_BY_REQUESTS];
    double length = checkpoint->view == QB_BY_FORECASTS
                        ? query->lengths[QB_BY_FORECASTS]
                        : request;
    return checkpoint->time > start && (checkpoint->from - start < length ||
                                        checkpoint->promise - start < request);
}

/* Takes a claim that begins at `start` from the checkpoints that it reaches. */
void qb_timeline_debit(qb_timeline_t *timeline, const qb_query_t *query,
                       const qb_claim_t *claim, double start, unsigned views);

/* The terms of a booking. */
typedef struct qb_booking_terms {
    qb_view_t view;
    double from, horizon; /* Its start lies between them, and after now. */
    double promise;       /* As in a checkpoint; INFINITY for none. */
    double resolution;    /* Seconds to which it is rounded out; 0 for none. */
    bool whole_nodes;
    bool repeats; /* The job is booked in the other view too. */
} qb_booking_terms_t;

/* Books what a search has just found. It takes over the claim. */
void qb_timeline_book(qb_timeline_t *timeline, const qb_query_t *query,
                      const qb_booking_terms_t *terms, double start,
                      qb_claim_t *claim);

#endif
