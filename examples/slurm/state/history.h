/* Learning from jobs that ended while the service was not looking. */
#ifndef SLURM_STATE_HISTORY_H
#define SLURM_STATE_HISTORY_H

#include "slurm/client/run.h"
#include "slurm/state/state.h"

#include <qbid/workload.h>

typedef struct history_counts {
    uint64_t learned;
    uint64_t known;     /* Or too old to tell. */
    uint64_t not_run;   /* They had no whole run. */
    uint64_t strangers; /* Their users have no uid here. */
} history_counts_t;

/* What sacct knows of the jobs that ended in a time. NULL in `out` if none. */
bool history_read(client_t *client, double from, double until,
                  qbid_workload_t **out, qbid_error_t *err);

/* The workload may be NULL. No job counts twice. */
bool history_learn(state_t *state, const qbid_workload_t *workload, double now,
                   history_counts_t *counts, qbid_error_t *err);

/* From when to ask sacct, so as to miss no job since the last look. */
double history_resume_time(const state_t *state, double now);

/* Learns waits from the jobs that were submitted after all that it knows. */
bool history_learn_waits(state_t *state, const qbid_workload_t *workload,
                         qbid_error_t *err);

#endif
