/* Jobs that wait for others, which they name by identifier. */
#ifndef QB_DEPENDENCY_H
#define QB_DEPENDENCY_H

#include "core/table.h"
#include "market/queue.h"

#include <qbid/market.h>

/* A job's place among the dependencies. */
typedef struct qb_ties {
    uint64_t name;
    uint32_t first_waiter; /* An edge, from 1. */
    uint32_t awaited;      /* Its dependencies that are still in the market. */
    bool named, abandoned;
} qb_ties_t;

typedef struct qb_edge {
    qbid_ticket_t waiter;
    uint32_t next;
} qb_edge_t;

typedef struct qb_dependencies {
    qb_table_t names;    /* The slots of the jobs in the market. */
    qb_table_t failures; /* The latest jobs that did not complete. */
    qb_edge_t *edges;
    size_t edge_capacity;
    uint32_t last_edge, free_edge, edges_in_use;
} qb_dependencies_t;

void qb_dependencies_init(qb_dependencies_t *dependencies);
void qb_dependencies_release(qb_dependencies_t *dependencies);

/* Counts those that a job must wait for. Refuses it if one has failed. */
qbid_status_t qb_dependencies_check(const qb_dependencies_t *dependencies,
                                    const qbid_job_t *job, uint32_t *awaited,
                                    qbid_error_t *err);

/* After this, linking the job and its end cannot fail. */
bool qb_dependencies_reserve(qb_dependencies_t *dependencies,
                             const qbid_job_t *job, uint32_t awaited);

void qb_dependencies_link(qbid_market_t *market, qb_slot_t slot,
                          const qbid_job_t *job);

/* Tells those that wait for a job that it has ended. */
void qb_dependencies_resolve(qbid_market_t *market, qb_slot_t slot,
                             bool completed);

#endif
