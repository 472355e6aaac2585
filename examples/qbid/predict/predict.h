/* Asking a profiler about one job. */
#ifndef PREDICT_PREDICT_H
#define PREDICT_PREDICT_H

#include "common/results.h"

#include <qbid/profiler.h>

#include <glib.h>

typedef struct question {
    qbid_job_t *job;
    double at;      /* NAN for the end of the last learned job. */
    double elapsed; /* NAN if it is not running. */
    GArray *levels; /* Of double: the quantiles to give. */
    size_t most_evidence;
} question_t;

/* First lets the profiler learn what it has held back. */
json_t *predict_answer(qbid_profiler_t *profiler, const question_t *question);

void predict_print(const json_t *answer);

#endif
