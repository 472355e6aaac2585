/* A job from its submit to its end, on input that has been checked. */
#ifndef QB_PROFILE_LIFECYCLE_H
#define QB_PROFILE_LIFECYCLE_H

#include "profile/handle.h"

/* Once the reserve succeeds, the open cannot fail. */
qbid_status_t qb_profile_job_reserve(qbid_profiler_t *profiler,
                                     const qb_profile_query_t *query,
                                     qbid_error_t *err);
qb_profile_job_t *qb_profile_job_open(qbid_profiler_t *profiler,
                                      qb_profile_query_t *query,
                                      qbid_forecast_t *forecast);
void qb_profile_job_set_id(qb_profile_job_t *job, const char *id);
void qb_profile_job_start(qbid_profiler_t *profiler, qb_profile_job_t *job,
                          uint32_t task, double now);
/* These two may remove the job. */
void qb_profile_job_finish(qbid_profiler_t *profiler, qb_profile_job_t *job,
                           uint32_t task, const qb_profile_report_t *report);
void qb_profile_job_drop(qbid_profiler_t *profiler, qb_profile_job_t *job);
/* Delivers the held starts and outcomes that are due by `now`. */
void qb_profile_deliver(qbid_profiler_t *profiler, double now);

#endif
