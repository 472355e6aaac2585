/*
 * Forecasts in each job's AdminComment. They reach users through squeue, so
 * Slurm itself decides who sees them.
 */
#ifndef SLURM_SERVICE_COMMENTS_H
#define SLURM_SERVICE_COMMENTS_H

#include "slurm/service/model.h"

/*
 * Writes those that are missing or out of date, while calls are left. `cursor`
 * carries the place in a long queue from one cycle to the next.
 */
void comments_write(model_t *model, const lifts_t *lifts, size_t *cursor);

#endif
