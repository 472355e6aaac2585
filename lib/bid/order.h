/* An open bid or ask: what a strategy keeps under a ticket. */
#ifndef QB_BID_ORDER_H
#define QB_BID_ORDER_H

#include "core/numeric.h"
#include "core/state/codec.h"

#include <qbid/strategy.h>

#include <math.h>

/* For saved sums and variances: a product of three is still finite. */
#define QB_BID_MAX_SUM 1e100

#define QB_BID_GROUP_NAME_SIZE 48

typedef struct qb_bid_order {
    qbid_decision_t decision;
    qbid_context_t context; /* When the price was chosen. */
    double cap;             /* The highest bid, whatever the budget. */
    double held;            /* Money for each task that is left. */
    double longest;         /* Seconds: its wall time, or else its duration. */
    double validity, cpus;  /* The job's, or 0. */
    double money_value;     /* The valuation that a unit of money is worth. */

    uint64_t group; /* The hash of the policy's class; 0 if it gave none. */
    char group_name[QB_BID_GROUP_NAME_SIZE];
    uint64_t next_class; /* Of the order after this one. */
    bool has_next_class;
    bool explores_offers;

    bool has_offer;
    bool offer_is_timed;
    uint64_t provider;
    double offer_payment, offer_utility;

    uint32_t tasks, tasks_left;
    uint32_t samples;                /* Tasks whose outcome is learned from. */
    double utility, flow_time, paid; /* Summed over those. */
    unsigned char *ended;            /* A bit for each task of an array. */

    const qbid_job_t *host_job; /* The host's job, during the first bid only. */
    qbid_job_t *job;            /* A copy, if the policy scores. */
} qb_bid_order_t;

static inline double qb_bid_order_hours(const qb_bid_order_t *order)
{
    return order->decision.duration / QB_SECONDS_PER_HOUR;
}

/* When the price was chosen; NAN if the host did not say. */
static inline double qb_bid_order_time(const qb_bid_order_t *order)
{
    return order->context.present & QBID_CONTEXT_NOW ? order->context.now : NAN;
}

static inline bool qb_bid_order_has_allowance(const qb_bid_order_t *order)
{
    return (order->context.present & QBID_CONTEXT_BALANCE) != 0;
}

/* Job handles for reuse, so that a steady stream of bids does not allocate. */
typedef struct qb_bid_job_pool {
    qbid_job_t **spare; /* Has room for all that were ever made. */
    size_t spare_count, capacity, made;
} qb_bid_job_pool_t;

/* Copies what a policy can see of a job into the order. */
qbid_status_t qb_bid_order_keep_job(qb_bid_order_t *order,
                                    const qbid_job_t *job,
                                    qb_bid_job_pool_t *pool, qbid_error_t *err);

/* Makes room to mark an array's tasks as ended. */
qbid_status_t qb_bid_order_track_tasks(qb_bid_order_t *order,
                                       qbid_error_t *err);

void qb_bid_order_release(qb_bid_order_t *order, qb_bid_job_pool_t *pool);
void qb_bid_job_pool_release(qb_bid_job_pool_t *pool);

void qb_bid_order_write(const qb_bid_order_t *order, qb_writer_t *writer);
qbid_status_t qb_bid_order_read(qb_bid_order_t *order, qb_bid_job_pool_t *pool,
                                qb_reader_t *reader, qbid_error_t *err);

#endif
