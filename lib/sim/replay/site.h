/* The contents of a qbid_site_t. */
#ifndef QB_REPLAY_SITE_H
#define QB_REPLAY_SITE_H

#include "workload/workload.h"

#include <qbid/site.h>

typedef struct qb_replay_job {
    const qb_workload_job_t *record;
    double cpus, request;
    double run_time; /* At most the request. */
} qb_replay_job_t;

struct qbid_site {
    const qbid_workload_t *workload;
    bool all_jobs;
    qb_replay_job_t *jobs; /* In submit order. */
    size_t count, users;
    qbid_site_info_t info;
};

typedef struct qb_replay_pair {
    double key, value;
} qb_replay_pair_t;

/* By key, then by value. */
void qb_replay_sort(qb_replay_pair_t *pairs, size_t count);

#endif
