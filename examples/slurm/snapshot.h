/* A model as a bundle. Its piece "profiler" is an ordinary saved profiler. */
#ifndef SLURM_SNAPSHOT_H
#define SLURM_SNAPSHOT_H

#include "model.h"

#include <qbid/state.h>

/* Each returns NULL on failure. */
qbid_bundle_t *snapshot_take(const model_t *model, qbid_error_t *err);
model_t *snapshot_restore(const qbid_bundle_t *bundle, qbid_error_t *err);

#endif
