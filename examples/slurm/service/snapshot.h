/* What one cycle of the service works on. */
#ifndef SLURM_SERVICE_SNAPSHOT_H
#define SLURM_SERVICE_SNAPSHOT_H

#include "slurm/service/partitions.h"
#include "slurm/state/state.h"

typedef struct snapshot {
    double now;
    const config_t *config;
    state_t *state;
    const site_t *site;
    GHashTable *fair_shares; /* See site_read_fair_shares(). May be NULL. */
    partitions_t partitions;
    slurm_jobs_t jobs;
    bool can_lift;      /* By the mode and by Slurm's settings. */
    qbid_job_t *job;    /* Room to describe one job at a time. */
    unsigned new_waits; /* Jobs that this cycle has shown to the waits. */
} snapshot_t;

#endif
