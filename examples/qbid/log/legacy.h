/* The jobs of a log as an array, for commands that do not use its workload. */
#ifndef LOG_LEGACY_H
#define LOG_LEGACY_H

#include <qbid/workload.h>

#define LOG_MAX_JOBS QBID_MAX_WORKLOAD_JOBS

typedef struct log log_t;
typedef const char *log_text_t;

/* Times are seconds. A number that the log does not give is NAN. */
typedef struct log_job {
    const char *id;
    double submit; /* Always known. */
    double start, end;
    double run_time; /* NAN unless it started and ended; may be 0. */
    double cpu_time;
    double requested; /* Wall time, above 0; INFINITY if it had no limit. */
    double requested_cpu_time;
    float requested_cpus, given_cpus; /* See log_job_cpus(). */
    float nodes, gpus;
    double memory, used_memory; /* Bytes in all. */
    uint32_t user;              /* Below the log's user_count. */
    log_text_t group, project, queue, name, executable, qos;
    uint32_t tasks; /* Above 1 for a range of array tasks in one record. */
    qbid_ending_t ending;
} log_job_t;

void log_copy_jobs(log_t *log);

const char *log_text(const log_t *log, log_text_t text);

/* The user's name; "" where the log gives none. */
const char *log_user(const log_t *log, uint32_t user);

/* The processors that it asked for, else those it was given, else 1. */
double log_job_cpus(const log_job_t *job);

/* For a replay: the logged start, or else the submit time. */
double log_job_start(const log_job_t *job);

/* For a replay: the logged end, or else the run time after the start. */
double log_job_end(const log_job_t *job);

/*
 * Resets `out` and sets what was known at submit. Where the log has no
 * requested processors, those given stand in. Fails only for lack of memory.
 */
qbid_status_t log_fill_job(const log_t *log, const log_job_t *job,
                           qbid_job_t *out, qbid_error_t *err);

/* With a run time, it has log_job_start() and log_job_end() as well. */
qbid_outcome_t log_outcome(const log_job_t *job);

#endif
