/* Takes over the state and the journal that release 1.0 wrote. */
#ifndef SLURM_STATE_MIGRATION_H
#define SLURM_STATE_MIGRATION_H

#include "slurm/state/state.h"

#define LAYOUT_1_0 "slurm adapter 1"

/* The state must have the bundle's profiler and strategies, and nothing else.
 */
bool migrate(state_t *state, const config_t *config,
             const qbid_bundle_t *bundle, const char *journal,
             qbid_error_t *err);

/* Closes an inherited job's tickets, and forgets it. */
void inherited_job_drop(state_t *state, const inherited_job_t *job);

#endif
