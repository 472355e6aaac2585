/* A job as the models see it. */
#ifndef QB_PROFILE_QUERY_H
#define QB_PROFILE_QUERY_H

#include "profile/handle.h"

/* The caller fills in `in_flight`. */
qb_profile_query_t qb_profile_query_make(const qbid_profiler_t *profiler,
                                         const qbid_job_t *job, double now);
uint64_t qb_profile_user_key(const qbid_job_t *job);

#endif
