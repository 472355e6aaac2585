/* Writes the excerpts that the submit hook reads. */
#ifndef SLURM_STATE_PUBLISH_H
#define SLURM_STATE_PUBLISH_H

#include "slurm/state/state.h"

/* Writes those of the users who have news, or all. */
bool publish_excerpts(const config_t *config, state_t *state, bool all,
                      qbid_error_t *err);

#endif
