/* Writing a planner's state. Its orders are rebuilt from the jobs. */
#ifndef QB_PLAN_SAVE_H
#define QB_PLAN_SAVE_H

#include "core/state/codec.h"

/* Of the sections "PLAN" and "JOBS". Version 1 is a pool, as 1.0 wrote it. */
#define QB_PLAN_STATE_VERSION 2

void qb_plan_write(const void *handle, qb_writer_t *writer);

#endif
