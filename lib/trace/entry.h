/* One job as a reader found it, on its way to the host. */
#ifndef QB_TRACE_ENTRY_H
#define QB_TRACE_ENTRY_H

#include "core/text/span.h"
#include "job/job.h"

#include <math.h>
#include <qbid/trace.h>

/* Past this, a duration is a marker such as 2^32 - 2, or damage. */
#define QB_MAX_LOGGED_DURATION 1e9

/* A number that the log does not give is NAN, and a text is empty. */
typedef struct qb_entry {
    qb_span_t texts[QB_JOB_TEXTS];
    /* What it asked for. The two limits are INFINITY if there was none. */
    double wall_limit, cpu_limit, cpus, nodes, gpus, memory, tasks;
    /* What became of it. */
    double submit, start, end, run_time, cpu_time, given_cpus, used_memory;
    qbid_ending_t ending;
} qb_entry_t;

static inline double qb_known_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

void qb_entry_clear(qb_entry_t *entry);

/* For a settled entry. Fails only for lack of memory. */
qbid_status_t qb_entry_to_job(const qb_entry_t *entry, qbid_job_t *job,
                              qbid_error_t *err);
qbid_outcome_t qb_entry_to_outcome(const qb_entry_t *entry);

#endif
