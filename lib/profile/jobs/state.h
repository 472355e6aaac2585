/* Saving and loading a profiler's open jobs. */
#ifndef QB_PROFILE_JOBS_STATE_H
#define QB_PROFILE_JOBS_STATE_H

#include "profile/handle.h"

void qb_profile_put_job(qb_writer_t *writer, const qbid_profiler_t *profiler,
                        qb_profile_job_t *job);

/* Its user must have been read. False if memory runs out. */
bool qb_profile_get_job(qb_reader_t *reader, qbid_profiler_t *profiler);

#endif
