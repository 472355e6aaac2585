/* Short ways to make and look at jobs. */
#ifndef TESTS_JOB_HELPERS_H
#define TESTS_JOB_HELPERS_H

#include "support/support.h"

#include <qbid/details.h>
#include <qbid/resource.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The caller releases it. */
qbid_job_t *new_job(void);

/* Lent until the next call. */
const char *range_text(const qbid_job_t *job, qbid_range_t range);

#define assert_number(job, field, value) \
    ck_assert_double_eq(qbid_job_number(job, field, -1), value)
#define assert_text(job, field, text) \
    ck_assert_str_eq(qbid_job_text(job, field), text)

#endif
