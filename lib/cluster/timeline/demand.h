/*
 * A request as it would be met in one partition. A job is a number of equal
 * pieces, and a node holds a whole number of them.
 */
#ifndef QB_CLUSTER_DEMAND_H
#define QB_CLUSTER_DEMAND_H

#include "cluster/timeline/request.h"

typedef struct qb_need {
    uint32_t resource;
    uint8_t column;
    int64_t total;    /* What the job counts as holding. */
    int64_t per_node; /* On each of its nodes, beside its pieces. */
    int64_t each;     /* The most that one piece takes. */
} qb_need_t;

typedef struct qb_demand {
    const uint64_t *nodes; /* Those that could hold a piece. */
    uint64_t reservation;  /* The hash of its name, or 0. */
    uint32_t pieces;
    uint32_t min_nodes, max_nodes; /* With as many as pieces, each has one. */
    uint32_t fewest_nodes;
    bool exclusive;
    uint32_t count, on_nodes;
    qb_need_t *needs; /* Those on nodes come first, and "cpu" first of all. */
} qb_demand_t;

/* What a job holds. */
typedef struct qb_claim {
    const qb_demand_t *demand;
    uint32_t count;
    uint32_t *nodes;
    int64_t *amounts; /* A row for each of the nodes. */
} qb_claim_t;

/* How many pieces a node with so much free could hold, up to all. */
static inline uint32_t qb_demand_pieces(const qb_demand_t *demand,
                                        const int64_t *free,
                                        const int64_t *capacity)
{
    if (demand->exclusive && free[0] < capacity[0])
        return 0;
    int64_t pieces = demand->min_nodes == demand->pieces ? 1 : demand->pieces;
    for (uint32_t i = 0; i < demand->on_nodes; i++) {
        const qb_need_t *need = &demand->needs[i];
        int64_t room = free[need->column] - need->per_node;
        if (room < need->each)
            return 0;
        if (pieces > 1 && need->each > 0 && room / need->each < pieces)
            pieces = room / need->each;
    }
    return (uint32_t)pieces;
}

static inline int64_t qb_demand_total(const qb_demand_t *demand,
                                      uint32_t resource)
{
    for (uint32_t i = 0; i < demand->count; i++)
        if (demand->needs[i].resource == resource)
            return demand->needs[i].total;
    return 0;
}

/* Fills a demand without a look at the nodes. Its `needs` has room for all. */
void qb_demand_sketch(const qb_machine_t *machine, const qb_request_t *request,
                      qb_demand_t *demand);

/* The same in a partition, or in QB_NONE. It fills and points to `nodes`. */
void qb_demand_derive(const qb_machine_t *machine, const qb_request_t *request,
                      uint32_t partition, uint64_t *nodes, qb_demand_t *demand);

/* Whether some nodes could hold it if they were idle. */
bool qb_demand_is_possible(const qb_machine_t *machine,
                           const qb_demand_t *demand, const uint64_t *nodes);

/*
 * Refuses a demand that the idle machine could not meet, naming what is short.
 * `scratch` has room for a set of nodes.
 */
qbid_status_t qb_demand_check(const qb_machine_t *machine,
                              const qb_request_t *request, uint32_t partition,
                              const qb_demand_t *demand, uint64_t *scratch,
                              qbid_error_t *err);

/* Whether `a` fits wherever `b` does. Both have the same set of nodes. */
bool qb_demand_is_within(const qb_demand_t *a, const qb_demand_t *b);

/* Whether it is a part of the machine, as a licence is not. */
bool qb_need_is_hardware(const qb_machine_t *machine, const qb_need_t *need);

/* The units of a resource that it could use, on the nodes that are up. */
int64_t qb_demand_in_service(const qb_machine_t *machine,
                             const qb_demand_t *demand, uint32_t resource);

/* Its share of its dominant resource, times the machine's processors. */
double qb_demand_width(const qb_machine_t *machine, const qb_demand_t *demand);

#endif
