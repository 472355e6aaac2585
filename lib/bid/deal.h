/* What a strategy keeps under an open ticket. */
#ifndef QB_DEAL_H
#define QB_DEAL_H

#include "core/codec.h"

#include <qbid/strategy.h>

#define QB_GROUP_NAME_SIZE 48

typedef struct qb_deal {
    qbid_decision_t decision;
    qbid_context_t context; /* When the price was chosen. */
    double cap;             /* The highest bid, whatever the budget. */
    double held;            /* Money for each task that is left. */
    double longest;         /* Seconds: its wall time, or else its duration. */
    double validity, cpus;  /* The job's, or 0. */

    uint64_t group; /* The hash of the policy's class; 0 if it gave none. */
    char group_name[QB_GROUP_NAME_SIZE];
    uint64_t next_class; /* Of the deal after this one. */
    bool has_next_class;
    bool explores_offers;

    bool has_offer;
    bool offer_is_timed;
    uint64_t provider;
    double offer_payment, offer_utility;

    uint32_t tasks, tasks_left;
    uint32_t lessons;                /* Tasks whose outcome teaches. */
    double utility, flow_time, paid; /* Summed over those. */
    unsigned char *ended;            /* A bit for each task of an array. */

    const qbid_job_t *subject; /* The host's job, during the first bid only. */
    qbid_job_t *job;           /* A copy, if the policy scores. */
} qb_deal_t;

/* Job handles for reuse, so that a steady stream of bids does not allocate. */
typedef struct qb_job_pool {
    qbid_job_t **spare; /* Has room for all that were ever made. */
    size_t spare_count, capacity, made;
} qb_job_pool_t;

/* Copies what a policy can see of a job into the deal. */
qbid_status_t qb_deal_keep_job(qb_deal_t *deal, const qbid_job_t *job,
                               qb_job_pool_t *pool, qbid_error_t *err);

/* Makes room to mark an array's tasks as ended. */
qbid_status_t qb_deal_track_tasks(qb_deal_t *deal, qbid_error_t *err);

void qb_deal_release(qb_deal_t *deal, qb_job_pool_t *pool);
void qb_job_pool_release(qb_job_pool_t *pool);

void qb_deal_write(const qb_deal_t *deal, qb_writer_t *writer);
qbid_status_t qb_deal_read(qb_deal_t *deal, qb_job_pool_t *pool,
                           qb_reader_t *reader, qbid_error_t *err);

#endif
