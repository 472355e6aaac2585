/* Splitting CSV, whose records go on over line ends while a quote is open. */
#ifndef QB_TRACE_QUOTED_H
#define QB_TRACE_QUOTED_H

#include "trace/source.h"

#include <csv.h>

typedef struct qb_csv_splitter {
    struct csv_parser parser;
    bool keeps_returns; /* A carriage return at a line's end is in the cell. */
    qb_span_t *cells;   /* The caller's, with room for `most`. */
    size_t most, count; /* The count may be above that. */
    char *text;         /* Of the cells, with the quotes taken off. */
    size_t length, capacity;
    size_t records;
    bool out_of_memory;
} qb_csv_splitter_t;

/* With `strict`, a quote inside a cell that has none around it is malformed. */
void qb_csv_init(qb_csv_splitter_t *splitter, qb_span_t *cells, size_t most,
                 bool strict);
void qb_csv_release(qb_csv_splitter_t *splitter);

/*
 * Splits the record that starts with `line`, which the cursor has just passed,
 * and moves the cursor past its other lines. QBID_DONE if the text ends first.
 */
qbid_status_t qb_csv_split(qb_csv_splitter_t *splitter, qb_source_t *source,
                           qb_span_t line, char delimiter, qb_cursor_t *cursor,
                           bool *well_formed);

#endif
