/* One job as a reader found it, on its way to the host. */
#ifndef QB_TRACE_ENTRY_H
#define QB_TRACE_ENTRY_H

#include "core/text/span.h"
#include "job/job.h"

#include <math.h>
#include <qbid/trace.h>

/* Past these, a value is a marker such as 2^32 - 2, or damage. */
#define QB_MAX_LOGGED_DURATION 1e9
#define QB_MAX_LOGGED_COUNT 1e9

/* Times on different hosts' clocks may be so many seconds apart. */
#define QB_MAX_CLOCK_SKEW 300

/* Sizes in all; memory is in bytes. */
typedef struct qb_amounts {
    double cpus, nodes, gpus, memory;
} qb_amounts_t;

#define QB_NO_AMOUNTS      \
    {                      \
        NAN, NAN, NAN, NAN \
    }

/* A request by name: the kind "gpu:" or "license:", and then its own. */
typedef struct qb_entry_request {
    const char *kind;
    qb_span_t name;
    double amount;
} qb_entry_request_t;

/* A number that the log does not give is NAN, and a text is empty. */
typedef struct qb_entry {
    qb_span_t texts[QB_JOB_TEXTS];
    qb_span_t node_list; /* In its format's own spelling. */
    qb_amounts_t asked, given;
    double wall_limit, cpu_limit; /* INFINITY if there was none. */
    double tasks;
    double submit, eligible, start, end, run_time, cpu_time, used_memory;
    qbid_ending_t ending;
    bool exclusive, out_of_memory;
    bool resized; /* It goes on in another record, with another size. */
    size_t request_count;
    qb_entry_request_t requests[QBID_MAX_REQUESTS];
} qb_entry_t;

static inline double qb_known_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

/* Gives the value for an outcome's field, and sets its bit unless it is NAN. */
static inline double qb_outcome_note(uint32_t *present, uint32_t bit,
                                     double value)
{
    *present |= isnan(value) ? 0 : bit;
    return isnan(value) ? 0 : value;
}

void qb_entry_clear(qb_entry_t *entry);

/* Fills in what is unknown from another source. */
void qb_amounts_complete(qb_amounts_t *amounts, qb_amounts_t other);

/* Adds to any earlier amount. Passes over a name that no job could hold. */
void qb_entry_add_request(qb_entry_t *entry, const char *kind, qb_span_t name,
                          double amount);

/* For a settled entry. Fails only for lack of memory. */
qbid_status_t qb_entry_to_job(const qb_entry_t *entry, qbid_job_t *job,
                              qbid_error_t *err);
qbid_outcome_t qb_entry_to_outcome(const qb_entry_t *entry);

#endif
