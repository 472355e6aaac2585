/* Choosing a job's nodes, and what it takes on each. */
#ifndef QB_CLUSTER_PLACEMENT_H
#define QB_CLUSTER_PLACEMENT_H

#include "cluster/timeline/timeline.h"

/* The views whose checkpoints a job that starts now must respect. */
#define QB_ALL_VIEWS 7U

/* A query at a time. The nodes have the rows that the last search gave them. */
typedef struct qb_attempt {
    const qb_query_t *query;
    double start;
    unsigned views; /* A bit for each. */
    bool searched;  /* Otherwise they have those of now. */
} qb_attempt_t;

/* The pieces that a node could hold for as long as the job runs. */
uint32_t qb_placement_pieces(const qb_timeline_t *timeline,
                             const qb_attempt_t *attempt, uint32_t node);

/*
 * Chooses among the timeline's listed nodes, whose pieces are in its scratch.
 * Fills the claim unless `request` is NULL. False if they are not enough, or
 * if memory runs out, which the timeline notes.
 */
bool qb_placement_choose(qb_timeline_t *timeline, const qb_attempt_t *attempt,
                         const qb_request_t *request, qb_claim_t *claim);

/* Whether a job fits now. The last two arguments are as above. */
bool qb_placement_now(qb_timeline_t *timeline, const qb_query_t *query,
                      const qb_request_t *request, qb_claim_t *claim);

/* Whether a claim's nodes are up and have what it takes. */
bool qb_placement_holds(const qb_timeline_t *timeline, const qb_claim_t *claim);

/*
 * Fills a claim whether or not it fits. `nodes` may be NULL, and then so is
 * `cpus`. False if memory runs out.
 */
bool qb_placement_force(qb_timeline_t *timeline, const qb_request_t *request,
                        const uint32_t *nodes, const double *cpus, size_t count,
                        qb_claim_t *claim);

#endif
