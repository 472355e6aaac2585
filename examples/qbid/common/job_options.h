/* Describing a job on the command line: --user, --walltime, --cpus and so on.
 */
#ifndef COMMON_JOB_OPTIONS_H
#define COMMON_JOB_OPTIONS_H

#include <qbid/job.h>

#include <glib.h>

typedef enum job_fields {
    JOB_REQUEST,          /* Who asks for what. */
    JOB_REQUEST_AND_TERMS /* Also its valuation, highest bid and deadline. */
} job_fields_t;

#define JOB_OPTION_COUNT 28

/* All zeros at first. */
typedef struct job_options {
    char *values[JOB_OPTION_COUNT];
    char **requests;
    gboolean exclusive;
} job_options_t;

GOptionGroup *job_option_group(job_options_t *options, job_fields_t fields);

bool job_options_given(const job_options_t *options);

/* Sets the fields that were given, or leaves with bad usage. */
void job_options_apply(const job_options_t *options, qbid_job_t *job);

void job_options_clear(job_options_t *options);

#endif
