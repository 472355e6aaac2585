/* What the reader of one format implements, and what it may use. */
#ifndef QB_TRACE_READER_H
#define QB_TRACE_READER_H

#include "core/text/names.h"
#include "trace/date.h"
#include "trace/entry.h"
#include "trace/nodes.h"
#include "trace/source.h"

#define QB_SKIP_REASONS (QBID_SKIP_CONTINUATION + 1)

/* Passes up from qb_skip() as an error would, but ends only that record. */
#define QB_SKIPPED QBID_ERR_REFUSED

typedef enum qb_match {
    QB_NO_MATCH,
    QB_WEAK_MATCH, /* Taken only if no line matches better. */
    QB_MATCH
} qb_match_t;

typedef struct qb_log_format {
    const char *name;
    /* Whether a line near the top, with the one after it, is of this format. */
    qb_match_t (*match)(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following);
    size_t state_size; /* Of `state`, which starts as zeros. */
    /* Optional. `matched` is the place of the line that was recognised. */
    qbid_status_t (*start)(qbid_trace_t *trace, qb_cursor_t matched);
    /*
     * Reads one record into a cleared entry, whose texts it lends until the
     * next call. QBID_OK, QB_SKIPPED, QBID_DONE or an error. Both this and
     * `start` are called again after they ran out of memory.
     */
    qbid_status_t (*next)(qbid_trace_t *trace, qb_entry_t *entry);
    void (*release)(void *state); /* Optional; frees what `state` points to. */
} qb_log_format_t;

typedef struct qb_trace_settings {
    int date_order;   /* A qb_date_order_t value. */
    int decimal_mark; /* A qb_decimal_mark_t value. */
} qb_trace_settings_t;

/* A job, which is held until the next is read, since its steps may follow. */
typedef struct qb_held_job {
    qbid_job_t *job; /* Is exchanged for the host's. */
    qbid_outcome_t outcome;
    qb_node_list_t nodes;
    uint64_t line;
    double requested_cpus; /* NAN where those that it was given stand in. */
    bool resized;
    bool takes_steps; /* No other job, sound or not, has come since. */
} qb_held_job_t;

struct qbid_trace {
    char *name;
    qb_trace_settings_t settings;
    char *columns; /* As the host named them, or NULL. */
    qb_zone_cache_t clock;

    qb_source_t source;
    const qb_log_format_t *format;
    void *state;
    uint64_t line;     /* Where the record in hand starts. */
    bool unterminated; /* That record ends the log without a line end. */
    bool previewing;   /* It will be read again, so skips do not count. */
    bool started;      /* The format is ready to give records. */
    bool has_entry;    /* `entry` is read, and not yet held. */
    bool has_job;      /* `held` is not yet given. */
    qb_entry_t entry;
    qb_held_job_t held;
    qbid_status_t ahead; /* Why no entry follows the one that is held. */

    qb_names_t ignored; /* The headings of columns that are not read. */
    bool accounts_are_users;

    qbid_trace_info_t info;
    qbid_trace_skips_t skips[QB_SKIP_REASONS];
    qbid_status_t status; /* Only a lack of memory can be overcome. */
    qbid_error_t error;
};

qbid_status_t qb_trace_read_options(const qbid_options_t *options,
                                    qb_trace_settings_t *settings,
                                    qbid_error_t *err);

/* Takes the next line that is not blank, as the record in hand. */
qbid_status_t qb_next_line(qbid_trace_t *trace, qb_span_t *line);

void qb_count_skip(qbid_trace_t *trace, qbid_skip_reason_t reason,
                   const char *pattern, ...) QB_PRINTF(3, 4);

/* Adds what a step used, and whether that was too much, to the last job. */
void qb_count_step(qbid_trace_t *trace, const qb_entry_t *step);

#define qb_skip(trace, reason, ...) \
    (qb_count_skip(trace, reason, __VA_ARGS__), QB_SKIPPED)
#define qb_damaged(trace, ...) qb_skip(trace, QBID_SKIP_DAMAGED, __VA_ARGS__)

/* Ends the whole log, at the record in hand. */
#define qb_refuse(trace, ...)                    \
    qb_fail_at(&(trace)->error, QBID_ERR_FORMAT, \
               ((qb_place_t){(trace)->name, (trace)->line, 0}), __VA_ARGS__)

#define qb_truncated(trace)                                               \
    qb_refuse(trace, "the file is truncated: it ends in the middle of a " \
                     "record")

/* For a record that lacks its last part. */
#define qb_too_short(trace, ...)                 \
    ((trace)->unterminated ? qb_truncated(trace) \
                           : qb_damaged(trace, __VA_ARGS__))

/* For a value that makes no sense; `name` and `value` are spans. */
#define qb_bad_value(trace, name, value, problem) \
    qb_damaged(trace, "%.*s '%.*s' %s", QB_SHOW(name), QB_SHOW(value), problem)

#endif
