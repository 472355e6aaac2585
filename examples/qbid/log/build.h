/* What the loader and the generator use to put a log together. */
#ifndef LOG_BUILD_H
#define LOG_BUILD_H

#include "log/log.h"

/* A log with no jobs yet. Text 0 is "". */
log_t *log_new(void);

/* Appends a job of which nothing is known. Both may move the jobs. */
log_job_t *log_add_job(log_t *log);
void log_resize(log_t *log, size_t count);

/* Appends a copy of the text to the log's `texts` or `users`. */
uint32_t log_add_text(log_t *log, GPtrArray *list, const char *text);

/* Counts more skipped records, taking over the description of the first. */
void log_add_skips(log_t *log, const char *reason, uint64_t count, char *first);

void log_sort(log_t *log);

/* Replaces the identifiers by 1, 2, 3 and so on. */
void log_number_jobs(log_t *log);

/* Takes the zone over. NULL is UTC. */
void log_set_zone(log_t *log, GTimeZone *zone);

/* Which records of one file can be the same job. */
typedef enum repeats {
    REPEATS_NONE,  /* A table may give an array's tasks equal rows. */
    REPEATS_EXACT, /* Files that were joined with cat may overlap. */
    REPEATS_ANY    /* sacct lists a job in each period that it touches. */
} repeats_t;

/*
 * Keeps one record of a job that is there twice, a finished one if there is
 * any. `repeats` has an entry for each file.
 */
void log_drop_duplicates(log_t *log, char *const *files,
                         const repeats_t *repeats);

#endif
