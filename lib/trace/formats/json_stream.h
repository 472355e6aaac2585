/*
 * Walks over JSON of any length, to hand small parts of it to a real parser.
 * It only pairs brackets and quotes, and checks nothing else.
 */
#ifndef QB_TRACE_JSON_STREAM_H
#define QB_TRACE_JSON_STREAM_H

#include "trace/reader.h"

/* The most that is kept of one job. */
#define QB_MAX_EXCERPT ((size_t)256 << 10)

typedef struct qb_excerpt {
    char text[QB_MAX_EXCERPT];
    size_t length;
} qb_excerpt_t;

/* Skips white space and commas, and shows the next byte. Or QBID_DONE. */
qbid_status_t qb_json_peek(qbid_trace_t *trace, char *next);

/* Passes the byte that was shown. */
static inline void qb_json_step(qbid_trace_t *trace)
{
    trace->source.begin++;
}

/* Passes a value or a key, and appends it to the excerpt unless that is NULL.
 */
qbid_status_t qb_json_pass(qbid_trace_t *trace, qb_excerpt_t *excerpt);

qbid_status_t qb_excerpt_add(qbid_trace_t *trace, qb_excerpt_t *excerpt,
                             qb_span_t text);

#endif
