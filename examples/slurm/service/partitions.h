/* The size of each partition, and where a priority could preempt a job. */
#ifndef SLURM_SERVICE_PARTITIONS_H
#define SLURM_SERVICE_PARTITIONS_H

#include "slurm/client/jobs.h"
#include "slurm/client/site.h"

typedef struct partition {
    uint32_t number; /* In the order in which Slurm lists them. */
    double nodes, cpus, memory, gpus;
    double tier;
    bool can_be_preempted;
    bool may_preempt; /* Its jobs may end others, or are ranked for that. */
} partition_t;

typedef struct partitions {
    GHashTable *by_name;
    /* The names of the QOS that cannot preempt; NULL if no QOS does. */
    GHashTable *harmless_qos;
} partitions_t;

/* They borrow from the site. */
partitions_t partitions_of(const site_t *site);
void partitions_release(partitions_t *partitions);

/* Why no priority may be changed on this cluster, or NULL. */
const char *site_obstacle(const site_t *site);

/* Whether a higher priority for a job could lead to the end of another. */
bool job_may_preempt(const partitions_t *partitions, const slurm_job_t *job);

typedef struct job_size {
    double cpus;    /* Counting whole nodes and --mincpus. */
    double share;   /* Of its partition's scarcest resource, in (0, 1]. */
    uint32_t queue; /* A number for that partition. */
} job_size_t;

/* In the first partition that the job names. */
job_size_t job_size(const partitions_t *partitions, const slurm_job_t *job);

#endif
