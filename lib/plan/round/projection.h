/*
 * When waiting jobs should start. The first are booked on the timeline. The
 * others queue behind the work that is ahead of them, as if it were a fluid.
 */
#ifndef QB_PLAN_PROJECTION_H
#define QB_PLAN_PROJECTION_H

#include "plan/round/scan.h"

typedef struct qb_projection {
    qb_round_t *round;
    qb_scan_t scan;
    double last_overdue;
    const qb_tree_node_t *ending; /* The first run that it has not looked at. */
} qb_projection_t;

qb_projection_t qb_projection_begin(qb_round_t *round);

/* The overdue jobs by age, and then the others by priority, each once. */
qb_plan_entry_t *qb_projection_next(qb_projection_t *projection);

/* When a reason should let an entry start. Under a limit, it takes its turn. */
double qb_projection_allowed_from(qb_projection_t *projection,
                                  const qb_plan_entry_t *entry,
                                  qbid_reason_t reason);

/* The share that an entry would fill of the lane of another. */
double qb_projection_share(const qb_round_t *round,
                           const qb_plan_entry_t *entry,
                           const qb_plan_entry_t *in_lane);

/* Why an entry waits that passes qb_round_check(). Begin a new pass first. */
qbid_reason_t qb_projection_lack(qb_round_t *round,
                                 const qb_plan_entry_t *entry);

/* Calls `visit` with each waiting job in order, until it returns false. */
void qb_projection_list(qb_round_t *round,
                        bool (*visit)(void *data, const qb_plan_job_t *job,
                                      qbid_reason_t reason, double start),
                        void *data);

#endif
