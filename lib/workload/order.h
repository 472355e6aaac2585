/* From jobs in the order of their files to a workload's order. */
#ifndef QB_WORKLOAD_ORDER_H
#define QB_WORKLOAD_ORDER_H

#include "workload/workload.h"

/* Which records of one source can be the same job. */
typedef enum qb_repeats {
    QB_REPEATS_NONE,  /* A table may give an array's tasks equal rows. */
    QB_REPEATS_EXACT, /* Files that were joined with cat may overlap. */
    QB_REPEATS_ANY    /* sacct lists a job in each period that it touches. */
} qb_repeats_t;

typedef struct qb_workload_source {
    const char *name;
    qb_repeats_t repeats;
} qb_workload_source_t;

/*
 * Sorts the jobs, drops the duplicates, numbers the tasks and completes `info`.
 * `sources` has an entry for each job's `file`. A failure changes nothing.
 */
qbid_status_t qb_workload_order(qbid_workload_t *workload,
                                const qb_workload_source_t *sources,
                                qbid_error_t *err);

#endif
