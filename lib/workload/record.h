/* From a job and its outcome to a record of a workload. */
#ifndef QB_WORKLOAD_RECORD_H
#define QB_WORKLOAD_RECORD_H

#include "workload/workload.h"

/* Appends a job of which nothing is known, or gives NULL for lack of memory. */
qb_workload_job_t *qb_workload_append(qbid_workload_t *workload);

/* Appends a job that `trace` gave, or the host if that is NULL. */
bool qb_workload_record(qbid_workload_t *workload,
                        const qbid_workload_hooks_t *hooks, qbid_trace_t *trace,
                        const qbid_job_t *job, const qbid_outcome_t *outcome);

#endif
