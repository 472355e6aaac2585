/* A job as the models see it. */
#ifndef QB_PROFILE_QUERY_H
#define QB_PROFILE_QUERY_H

#include "profile/handle.h"

/* The caller fills in `in_flight`. */
qb_profile_query_t qb_profile_query_make(const qbid_profiler_t *profiler,
                                         const qbid_job_t *job, double now);

/* The same query, but for memory. */
qb_profile_query_t qb_profile_query_memory(qb_profile_query_t query);

/* For a job that has a ticket. */
qb_profile_query_t qb_profile_query_again(const qbid_profiler_t *profiler,
                                          const qb_profile_job_t *job,
                                          size_t target, double now);

uint64_t qb_profile_user_key(const qbid_job_t *job);

/* From a model's units to the host's. */
void qb_profile_convert(qbid_forecast_t *forecast, size_t target);

#endif
