/* Reading the parts of a saved job. */
#ifndef QB_PLAN_FIELDS_H
#define QB_PLAN_FIELDS_H

#include "plan/types.h"

/* Bounds every saved number, with room for products such as weights. */
#define QB_PLAN_LARGEST 1e60

/* The flags of a job's history. */
enum {
    QB_PLAN_HAS_PRIORITY = 1,
    QB_PLAN_IS_SAMPLE = 2
};

typedef struct qb_plan_loader {
    qb_reader_t *reader;
    qbid_planner_t *planner;
    const qbid_cluster_t *saved; /* To which the numbers in the state refer. */
    bool is_pool;                /* The layout is that of 1.0. */
    qbid_error_t *err;
} qb_plan_loader_t;

/* Each refuses the job with that key if the planner's cluster lacks a name. */
qbid_status_t qb_plan_get_request(const qb_plan_loader_t *loader, uint64_t key,
                                  qb_request_t *request);
qbid_status_t qb_plan_get_partition(const qb_plan_loader_t *loader,
                                    uint64_t key, uint32_t *partition);
qbid_status_t qb_plan_get_claim(const qb_plan_loader_t *loader, uint64_t key,
                                qb_claim_t *claim);

void qb_plan_get_pool_request(qb_reader_t *reader, qb_request_t *request);
void qb_plan_get_history(qb_reader_t *reader, qb_plan_history_t *history);

/* The request, the deadline, the score and the forecast. */
void qb_plan_get_terms(qb_reader_t *reader, bool is_pool, qb_plan_job_t *job);

#endif
