/* Finding the jobs in what sacct --json writes, however long their steps. */
#ifndef QB_TRACE_SACCT_JSON_WALK_H
#define QB_TRACE_SACCT_JSON_WALK_H

#include "trace/formats/json_stream.h"

/* All zeros at the start of the file. */
typedef struct qb_sacct_json_walk {
    enum {
        QB_JSON_OUTSIDE,
        QB_JSON_IN_DOCUMENT,
        QB_JSON_IN_JOBS
    } place;
    bool found_jobs;
    qb_excerpt_t excerpt; /* The members of the job that are read. */
    double used_memory;   /* Of its largest step; 0 if none says. */
    bool step_out_of_memory;
} qb_sacct_json_walk_t;

/* Takes the next job into the excerpt. QBID_DONE after the last. */
qbid_status_t qb_sacct_json_walk(qbid_trace_t *trace,
                                 qb_sacct_json_walk_t *walk);

#endif
