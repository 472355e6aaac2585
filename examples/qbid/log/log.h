/*
 * A workload log in memory, for every command that takes one:
 *
 *     log_source_t source = {0};
 *     syntax.group = log_option_group(&source);
 *     parse_arguments(&syntax, argc, argv);
 *     check_usage(log_load(&source, argv + 1, seed, &log, &err), &err);
 *     log_source_clear(&source);
 */
#ifndef LOG_LOG_H
#define LOG_LOG_H

#include <glib.h>
#include <jansson.h>
#include <qbid/trace.h>

/* What the shared options said. All zeros is the default. */
typedef struct log_source {
    char *time_zone;
    char *columns;
    char *date_order, *decimal_mark, *encoding;
    int generate; /* Jobs to make up in place of reading a log, or 0. */
} log_source_t;

/* The most jobs that a log may have. */
#define LOG_MAX_JOBS 30000000

/* A text's number, for log_text(). Equal texts share one, and "" is 0. */
typedef uint32_t log_text_t;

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
    uint32_t file;  /* Which of the files it came from. */
    qbid_ending_t ending;
} log_job_t;

/* The records that were left out for one reason. */
typedef struct log_skips {
    const char *reason;
    uint64_t count;
    char *first; /* "file:line: cause" */
} log_skips_t;

typedef struct log {
    log_job_t *jobs; /* In submit order, ties in file order. */
    size_t count;    /* At least 1. */
    size_t user_count;
    char *title; /* "KTH.swf.gz", "20260101 and 30 more", "a generated log" */
    char *format;
    bool synthetic;      /* Generated; a command's output should say so. */
    bool relative_times; /* Counted from the log's start, not from 1970. */
    double cpus, nodes;  /* The machine's size; 0 if the log does not say. */
    GTimeZone *zone;     /* --time-zone, else the log's, else this machine's. */
    GArray *skips;       /* Of log_skips_t. */
    GArray *storage;     /* Holds `jobs`. */
    GPtrArray *texts, *users;
    GStringChunk *characters;
} log_t;

/* --time-zone, --columns, --generate and the other options for reading. */
GOptionGroup *log_option_group(log_source_t *source);
void log_source_clear(log_source_t *source);

/* For a run without a log: says which of those options were given. */
void log_remark_on_unused(const log_source_t *source);

/*
 * Reads files, and the files in folders, as one log; "-" is standard input.
 * Shows progress on a terminal and reports skipped records on standard error.
 * `seed` is for --generate. QBID_ERR_INVALID means bad usage, such as no file;
 * any other failure is bad input.
 */
qbid_status_t log_load(const log_source_t *source, char *const *paths,
                       uint64_t seed, log_t **out, qbid_error_t *err);

/* Makes up the log of a busy cluster. The same seed gives the same jobs. */
log_t *log_generate(size_t count, uint64_t seed);

void log_free(log_t *log);

/* Title, format, size and skipped records: the "log" member of --json. */
json_t *log_describe(const log_t *log);

/* A qbid_time_zone_fn for the log's zone; pass the log_t as its data. */
int32_t log_zone_offset(double time, void *log);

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
