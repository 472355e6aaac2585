/* What a job asks for in all, however it was asked. */
#ifndef QB_JOB_NEEDS_H
#define QB_JOB_NEEDS_H

#include <qbid/job.h>

/* Of a named resource, with its types: "gpu:a100" counts towards "gpu". */
double qb_job_requested(const qbid_job_t *job, const char *name);

/*
 * Processors, memory, GPUs or power: the greater of the plain number and the
 * named requests. NAN if the job has neither.
 */
double qb_job_total(const qbid_job_t *job, qbid_job_number_t field);

#endif
