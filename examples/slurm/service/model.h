/* Slurm's nodes and jobs in the library's planner, built anew in each cycle. */
#ifndef SLURM_SERVICE_MODEL_H
#define SLURM_SERVICE_MODEL_H

#include "slurm/service/lifts.h"

#include <qbid/queue.h>

typedef struct model {
    snapshot_t *snapshot;
    qbid_planner_t *planner; /* Its keys are those of task_key(). */
    bool *may_lift;          /* For each of the snapshot's jobs. */
    unsigned spare_tasks;    /* How many more tasks of arrays it will take. */
    unsigned eligible;       /* Waiting records that Slurm could start. */
    unsigned preemptors;     /* Those of them that could preempt. */
} model_t;

/* Release the model also after a failure. */
bool model_build(model_t *model, snapshot_t *snapshot, const lifts_t *lifts,
                 qbid_error_t *err);
void model_release(model_t *model);

/* Appends the lifts, as qbid_lift_t. */
bool model_choose(model_t *model, GArray *chosen, qbid_error_t *err);

/* The plan for a waiting job, or an array's next task; INFINITY if unknown. */
qbid_start_estimate_t model_estimate(model_t *model, const slurm_job_t *job);

#endif
