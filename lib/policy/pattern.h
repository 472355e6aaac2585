/* A policy's regular expressions, through PCRE2 with bounded work. */
#ifndef QB_POLICY_PATTERN_H
#define QB_POLICY_PATTERN_H

#include "core/error.h"
#include "core/text/span.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* All zeros is an empty list. */
typedef struct qb_policy_patterns {
    pcre2_general_context *memory;
    pcre2_code **compiled;
    size_t count, capacity;
} qb_policy_patterns_t;

/* Appends a pattern. `place` is where its first character stands. */
qbid_status_t qb_policy_patterns_add(qb_policy_patterns_t *patterns,
                                     const char *text, size_t length,
                                     bool any_case, qb_place_t place,
                                     qbid_error_t *err);

qbid_status_t qb_policy_patterns_match(const qb_policy_patterns_t *patterns,
                                       size_t index, qb_span_t subject,
                                       bool *matches, qbid_error_t *err);

void qb_policy_patterns_release(qb_policy_patterns_t *patterns);

#endif
