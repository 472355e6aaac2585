/* The contents of a qbid_site_t, and how its jobs look to a planner. */
#ifndef QB_REPLAY_MODEL_H
#define QB_REPLAY_MODEL_H

#include "core/error.h"
#include "workload/workload.h"

#include <qbid/site.h>

/* Further reasons are counted with the last. */
#define QB_SITE_REFUSALS 8

/* The sizes are what the job was given, where that is more than it asked. */
typedef struct qb_replay_job {
    const qb_workload_job_t *record;
    double submit, eligible;
    double cpus, nodes, gpus, memory; /* All but the first are 0 if unknown. */
    double request;
    double run_time;    /* At most the request. */
    uint32_t partition; /* A number in the site's `partitions`. */
    bool under_share;
    bool unfit; /* Only in a what-if, which keeps its original's jobs. */
} qb_replay_job_t;

typedef struct qb_site_refusal {
    uint64_t kind, jobs;
    char first[sizeof(qbid_error_t)];
} qb_site_refusal_t;

struct qbid_site {
    const qbid_workload_t *workload;
    const qbid_site_t *original; /* Itself, unless it is a what-if. */
    qb_replay_job_t *jobs;       /* In submit order. */
    size_t count, users;
    qb_names_t partitions; /* As the log names them. Only in an original. */
    double middle; /* The jobs submitted before it are the earlier half. */
    qbid_site_info_t info;

    qbid_cluster_t *cluster;
    qbid_options_t *scheduler;
    qbid_outage_t *outages;
    size_t outage_capacity;
    qb_arena_t outage_nodes;
    qbid_site_config_t config; /* Points to the above. */
    bool configured;           /* By the host, and not inferred. */

    /* What the cluster can tell apart. A plain pool has only processors. */
    bool plain_pool, has_nodes, has_features, has_partitions, has_memory;
    bool counts_gpus;
    qb_names_t ignored;
    qb_site_refusal_t refusals[QB_SITE_REFUSALS];
};

typedef struct qb_replay_pair {
    double key, value;
} qb_replay_pair_t;

/* By key, then by value. */
void qb_replay_sort(qb_replay_pair_t *pairs, size_t count);

/* From when it was eligible; NAN if the log has no start. */
static inline double qb_site_logged_wait(const qb_replay_job_t *job)
{
    return isnan(job->record->start)
               ? NAN
               : fmax(job->record->start - job->eligible, 0);
}

/* A number among the scheduler's options, or `fallback`. */
double qb_site_setting(const qbid_site_t *site, const char *name,
                       double fallback);

/* Sets each of the options `more`, which may be NULL. */
qbid_status_t qb_site_add_options(qbid_options_t *options,
                                  const qbid_options_t *more,
                                  qbid_error_t *err);

qbid_status_t qb_site_add_outage(qbid_site_t *site, qbid_outage_t outage,
                                 qbid_error_t *err);

/* Call it when the cluster or the scheduler's options have changed. */
void qb_site_review(qbid_site_t *site);

/* The job as its user submitted it. */
qbid_status_t qb_site_describe(const qbid_site_t *site,
                               const qb_replay_job_t *job, qbid_job_t *out,
                               qbid_error_t *err);

/*
 * Changes that description into what the job takes of this cluster. `ignored`
 * collects the names of what was dropped, and may be NULL.
 */
qbid_status_t qb_site_adapt(const qbid_site_t *site, const qb_replay_job_t *job,
                            qbid_job_t *out, qb_names_t *ignored,
                            qbid_error_t *err);

#endif
