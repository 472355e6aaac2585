/* Reading a small log whole, to assert on what came out. */
#ifndef TESTS_TRACE_READING_H
#define TESTS_TRACE_READING_H

#include "support/support.h"

#include <math.h>
#include <qbid/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEPT_JOBS 16
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIB 1048576.0

/* 2 March 2026, 09:00 UTC. */
#define MONDAY 1772442000.0

/* How the next reading is set up; it clears this again. */
extern struct setup {
    const char *columns, *options;
    qbid_time_zone_fn zone;
} setup;

/* The last reading. Jobs past KEPT_JOBS are only counted. */
extern struct reading {
    size_t count;
    qbid_job_t *jobs[KEPT_JOBS];
    qbid_outcome_t outcomes[KEPT_JOBS];
    qbid_trace_skips_t skips[QBID_SKIP_CONTINUATION + 1];
    char nodes[KEPT_JOBS][64];
    char ignored[256]; /* Headings, each with a ';' after it. */
    qbid_trace_info_t info;
} got;

/* Each gives QBID_OK if it reached the end. The log's name is "log". */
qbid_status_t read_bytes(const void *bytes, size_t size);
qbid_status_t read_text(const char *text);
qbid_status_t read_fixture(const char *name);

/* The caller frees the result. */
unsigned char *gzipped(const char *text, size_t *size);

/* Whether this build reads the format. */
bool has_format(const char *name);

/* -1 stands for an absent value in these. */
#define NUMBER(job, field) qbid_job_number(got.jobs[job], QBID_JOB_##field, -1)
#define OUTCOME(job, bit, member)                                              \
    (got.outcomes[job].present & QBID_OUTCOME_##bit ? got.outcomes[job].member \
                                                    : -1)

#define assert_number(job, field, value) \
    ck_assert_double_eq(NUMBER(job, field), value)
#define assert_text(job, field, value) \
    ck_assert_str_eq(qbid_job_text(got.jobs[job], QBID_JOB_##field), value)
#define assert_outcome(job, bit, member, value) \
    ck_assert_double_eq(OUTCOME(job, bit, member), value)
#define assert_ending(job, value) \
    ck_assert_int_eq(got.outcomes[job].ending, value)
#define assert_times(job, submitted, started, ended, ran) \
    do {                                                  \
        assert_outcome(job, SUBMIT, submit, submitted);   \
        assert_outcome(job, START, start, started);       \
        assert_outcome(job, END, end, ended);             \
        assert_outcome(job, RUN_TIME, run_time, ran);     \
    } while (0)

void assert_skips(qbid_skip_reason_t reason, unsigned count, unsigned line,
                  const char *words);

#endif
