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

#include "log/read.h"

#include <jansson.h>
#include <qbid/workload.h>

typedef struct log {
    qbid_workload_t *workload;
    qbid_workload_info_t info;
    char *title; /* "KTH.swf.gz", "20260101 and 30 more", "a generated log" */
    bool synthetic;      /* Generated; a command's output should say so. */
    bool relative_times; /* Counted from the log's start, not from 1970. */
    time_zone_t
        *time_zone; /* --time-zone, else the log's, else the machine's. */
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

void log_free(log_t *log);

/*
 * Remarks on a log without processors, or leaves with bad input if it has no
 * nodes either and the result would mean nothing without sizes.
 */
void log_check_sizes(const log_t *log, bool are_essential);

/* Remarks on a log without users. */
void log_check_users(const log_t *log);

/* Title, format, size and skipped records: the "log" member of --json. */
json_t *log_describe(const log_t *log);

#endif
