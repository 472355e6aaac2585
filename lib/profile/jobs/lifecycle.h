/* A job from its submit to its end, on input that has been checked. */
#ifndef QB_PROFILE_LIFECYCLE_H
#define QB_PROFILE_LIFECYCLE_H

#include "profile/handle.h"

/*
 * Takes a job in, or fails for lack of memory and changes nothing. `forecasts`
 * has one for each target; that of memory is empty until `has_memory`.
 * `logged` is the outcome if the job comes from a log, and else NULL.
 */
qbid_status_t qb_profile_job_open(qbid_profiler_t *profiler,
                                  qb_profile_query_t *query,
                                  const qb_profile_report_t *logged,
                                  qbid_forecast_t *forecasts,
                                  qb_profile_job_t **out, qbid_error_t *err);
void qb_profile_job_set_id(qb_profile_job_t *job, const char *id);
void qb_profile_job_refresh(qbid_profiler_t *profiler, qb_profile_job_t *job,
                            size_t target, double now,
                            qbid_forecast_t *forecast);
void qb_profile_job_start(qbid_profiler_t *profiler, qb_profile_job_t *job,
                          uint32_t task, double now);

/*
 * These two may remove the job. With `may_rerun`, the ticket of a task that was
 * interrupted stays, in case it is requeued.
 */
void qb_profile_job_finish(qbid_profiler_t *profiler, qb_profile_job_t *job,
                           uint32_t task, const qb_profile_report_t *report,
                           bool may_rerun);
void qb_profile_job_drop(qbid_profiler_t *profiler, qb_profile_job_t *job);

/* Delivers the held starts and outcomes that are due by `now`. */
void qb_profile_deliver(qbid_profiler_t *profiler, double now);

#endif
