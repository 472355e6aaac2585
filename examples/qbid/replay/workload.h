/* The jobs of a log that can be scheduled again, and the machine for them. */
#ifndef REPLAY_WORKLOAD_H
#define REPLAY_WORKLOAD_H

#include "log/log.h"

typedef struct replay_job {
    const log_job_t *record;
    double cpus, request;
    double run_time; /* At most the request. */
    uint32_t task;   /* From number_tasks(). */
} replay_job_t;

typedef enum omission {
    OMIT_OTHER_QUEUE,
    OMIT_NEVER_RAN,
    OMIT_NO_REQUEST,
    OMIT_TOO_WIDE,
    OMISSIONS
} omission_t;

typedef struct workload {
    const log_t *log;
    replay_job_t *jobs; /* In submit order. */
    size_t count;
    double cpus;
    const char *cpus_source; /* "option", "header" or "peak use". */
    double assumed_request;  /* For jobs without one; 0 if none needed it. */
    size_t omitted[OMISSIONS];
} workload_t;

typedef struct selection {
    double cpus;       /* 0 takes it from the log. */
    const char *queue; /* NULL for all. */
    bool all_jobs;     /* Also those without a requested time. */
} selection_t;

/* Reports what it leaves out. Leaves with a message if that is everything. */
workload_t workload_select(const log_t *log, const selection_t *selection);

void workload_clear(workload_t *workload);

/* The "workload" member of the result. */
json_t *workload_describe(const workload_t *workload);

#endif
