/* Making a profiler, from options or from saved state. */
#ifndef QB_PROFILE_PROFILER_H
#define QB_PROFILE_PROFILER_H

#include "profile/handle.h"

extern const qb_option_t qb_profiler_schema[];

/* Between these two the caller fills the settings and kernel. */
qbid_profiler_t *qb_profiler_allocate(const qb_profile_model_t *model);
qbid_status_t qb_profiler_prepare(qbid_profiler_t *profiler, qbid_error_t *err);

#endif
