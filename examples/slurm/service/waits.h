/* When waiting jobs should start, as learned from the starts that were seen. */
#ifndef SLURM_SERVICE_WAITS_H
#define SLURM_SERVICE_WAITS_H

#include "slurm/service/model.h"

/* `changes` are the tracker's, and the snapshot's `job` describes this one. */
void waits_follow(snapshot_t *snapshot, const slurm_job_t *job,
                  uint32_t changes);

/* Of a waiting job, or of an array's next task. Either is NAN if unknown. */
void waits_forecast(model_t *model, const slurm_job_t *job, double *start,
                    double *bound);

#endif
