/* A profiler's sections, for a handle that holds one and saves it with its own.
 */
#ifndef QB_PROFILE_STATE_H
#define QB_PROFILE_STATE_H

#include "core/state/container.h"

extern const qb_state_type_t qb_profiler_state_type;

#endif
