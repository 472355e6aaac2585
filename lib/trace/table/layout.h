/* Recognising the first line of a table, and its delimiter. */
#ifndef QB_TRACE_LAYOUT_H
#define QB_TRACE_LAYOUT_H

#include "trace/reader.h"
#include "trace/table/columns.h"

#define QB_MAX_COLUMNS 512
#define QB_MAX_DELIMITER 15

/* What some headings name. */
typedef struct qb_headings {
    uint64_t fields; /* A bit for each. */
    size_t known;
    bool from_slurm, from_database;
} qb_headings_t;

typedef struct qb_layout {
    qb_match_t match;
    qb_span_t delimiter;
    bool quoted; /* CSV, as opposed to sacct's bare delimiters. */
} qb_layout_t;

qb_meaning_t qb_headings_add(qb_headings_t *headings, qb_span_t heading,
                             const char *columns);

/* The words for what a log needs and the headings lack, or NULL. */
const char *qb_headings_lack(const qb_headings_t *headings);

qb_match_t qb_headings_match(const qb_headings_t *headings);

/* The line is a header, or else a row if the host listed the columns. */
qb_layout_t qb_find_layout(qb_span_t line, const char *columns);

/* Takes a cell off `rest`, whose text becomes NULL with the last one. */
static inline qb_span_t qb_take_cell(qb_span_t *rest, qb_span_t delimiter)
{
    qb_span_t cell = *rest;
    const char *found = qb_span_search(cell, delimiter);
    if (found) {
        cell = qb_span_between(cell.text, found);
        *rest = qb_span_after(*rest, cell.length + delimiter.length);
    } else {
        *rest = (qb_span_t){NULL, 0};
    }
    return cell;
}

size_t qb_count_cells(qb_span_t line, qb_span_t delimiter);

#endif
