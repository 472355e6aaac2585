/* A set of values: the union of some intervals. */
#ifndef QB_JOB_RANGE_H
#define QB_JOB_RANGE_H

#include "core/text/text.h"

#include <qbid/details.h>

/* Above 2^64, which is how a process limit says that there is none. */
#define QB_MAX_WHOLE 1e20

/* All zeros is a range that is unset. */
typedef struct qb_job_range {
    qbid_interval_t *intervals;
    size_t count, capacity;
} qb_job_range_t;

/* As qb_format_number(), with whole numbers in full and XML's INF. */
const char *qb_format_amount(char buffer[QB_NUMBER_SIZE], double value);

/* Checks an interval and adds it. Messages start with `what`. */
qbid_status_t qb_range_add(qb_job_range_t *range, qbid_interval_t interval,
                           const char *what, qbid_error_t *err);

/* Replaces every interval, or changes nothing. */
qbid_status_t qb_range_set(qb_job_range_t *range,
                           const qbid_interval_t *intervals, size_t count,
                           const char *what, qbid_error_t *err);

void qb_range_clear(qb_job_range_t *range);

bool qb_range_contains(const qb_job_range_t *range, double value);

/*
 * The greatest amount in the range that `capacity` can supply, or NAN. A
 * `whole` amount counts things, and is at least 1 where the range allows.
 */
double qb_range_most_within(const qb_job_range_t *range, double capacity,
                            bool whole);

/* The least count in the range, and no less than 1. */
double qb_range_fewest(const qb_job_range_t *range);

/*
 * The least and the greatest of the amounts that the intervals name, or NAN
 * if they name none. An interval with one bound names that bound, and a bound
 * past QB_MAX_MAGNITUDE is none.
 */
double qb_range_least_named(const qb_job_range_t *range, bool whole);
double qb_range_most_named(const qb_job_range_t *range, bool whole);

#endif
