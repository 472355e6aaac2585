/* A workload's records, which the simulators read directly. */
#ifndef QB_WORKLOAD_WORKLOAD_H
#define QB_WORKLOAD_WORKLOAD_H

#include "core/error.h"
#include "core/text/names.h"

#include <math.h>
#include <qbid/workload.h>

/* Times are seconds. A number that the log does not give is NAN. */
typedef struct qb_workload_job {
    const char *id;
    double submit; /* Always known. */
    double eligible, start, end;
    double run_time; /* NAN unless it started and ended; may be 0. */
    double cpu_time;
    double requested; /* Wall time, above 0; INFINITY if it had no limit. */
    double requested_cpu_time;
    /* Where the log lacks a request for nodes, GPUs or bytes, it is as given.
     */
    double memory, given_memory, used_memory; /* Bytes in all. */
    float requested_cpus, given_cpus;         /* See qb_workload_cpus(). */
    float nodes, given_nodes, gpus, given_gpus;
    uint32_t user; /* A number in `users`. */
    /* Numbers in `texts`: equal texts share one, and "" is 0. */
    uint32_t group, project, queue, name, executable, qos;
    uint32_t features, reservation;
    uint32_t node_list; /* As qbid_hosts_compress() spells it. */
    /* "gpu:a100=2,license:matlab=1", in all; qb_workload_fill() sets them. */
    uint32_t requests;
    uint32_t tasks; /* Above 1 for a range of array tasks in one record. */
    uint32_t task;  /* Tells apart records that share an id; mostly 0. */
    /* From 1 in `originals`, for a host's job with more than a log has. */
    uint32_t original;
    uint32_t file;  /* Which of the sources it came from. */
    uint8_t ending; /* A qbid_ending_t value. */
    bool exclusive, out_of_memory;
    bool resized; /* Slurm went on with it in a record that the log lacks. */
} qb_workload_job_t;

struct qbid_workload {
    qb_workload_job_t *jobs; /* In submit order, ties in file order. */
    size_t count, capacity;  /* At least 1. */
    qb_names_t users, texts;
    qb_arena_t ids;
    qbid_job_t **originals;
    size_t original_count, original_capacity;
    qbid_workload_info_t info;
    qbid_workload_skips_t skips[QBID_SKIP_DUPLICATE + 1];
    size_t skip_count;
    qb_names_t warnings;
    qb_names_t ignored; /* Headings that were not understood. */
};

static inline const char *qb_workload_text(const qbid_workload_t *workload,
                                           uint32_t number)
{
    return workload->texts.items[number];
}

/* "" where the log gives none. Users are numbered below `users.count`. */
static inline const char *qb_workload_user(const qbid_workload_t *workload,
                                           uint32_t number)
{
    return workload->users.items[number];
}

/* The processors that it asked for, else those it was given, else 1. */
static inline double qb_workload_cpus(const qb_workload_job_t *job)
{
    if (!isnan(job->requested_cpus))
        return job->requested_cpus;
    return isnan(job->given_cpus) ? 1 : job->given_cpus;
}

/* The logged start, or else the submit time. */
static inline double qb_workload_start(const qb_workload_job_t *job)
{
    return isnan(job->start) ? job->submit : job->start;
}

/* The logged end, or else the run time after the start. */
static inline double qb_workload_end(const qb_workload_job_t *job)
{
    return isnan(job->end) ? qb_workload_start(job) + job->run_time : job->end;
}

/* Resets `out` and sets what was known at submit. Fails only for memory. */
qbid_status_t qb_workload_fill(const qbid_workload_t *workload,
                               const qb_workload_job_t *job, qbid_job_t *out,
                               qbid_error_t *err);

/*
 * A simulation gives each record a ticket of its own, so a profiler cannot get
 * the task number from the outcome. This puts it into the identifier, "7#123".
 */
qbid_status_t qb_workload_set_task_id(const qb_workload_job_t *job,
                                      qbid_job_t *out, qbid_error_t *err);

/* With a run time, it has a start and an end as well. It has `task` too. */
qbid_outcome_t qb_workload_outcome(const qb_workload_job_t *job);

/* The rest is for this module. */

/* Where a record keeps the number of one of a job's texts. */
typedef struct qb_workload_text_field {
    qbid_job_text_t field;
    size_t offset;
} qb_workload_text_field_t;

#define QB_WORKLOAD_TEXT_FIELDS 8
extern const qb_workload_text_field_t
    qb_workload_text_fields[QB_WORKLOAD_TEXT_FIELDS];

/* The pattern describes the first of them. */
void qb_workload_count_skips(qbid_workload_t *workload,
                             qbid_skip_reason_t reason, uint64_t count,
                             const char *pattern, ...) QB_PRINTF(4, 5);

/* Frees what it points to. */
void qb_workload_release(qbid_workload_t *workload);

#endif
