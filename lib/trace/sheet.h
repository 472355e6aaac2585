/*
 * A table with a column for each field. Its format only has to split records
 * into cells, and keeps a qb_sheet_t at the start of its state.
 */
#ifndef QB_SHEET_H
#define QB_SHEET_H

#include "trace/layout.h"
#include "trace/row.h"

/* The most lines that a record may take. */
#define QB_MAX_RECORD_LINES 256

/*
 * Splits the record whose first line is in the sheet's `text` into its cells.
 * Moves the cursor past any further lines. While `width` is 0, it is a header.
 */
typedef qbid_status_t (*qb_split_fn)(qbid_trace_t *trace, qb_cursor_t *cursor);

typedef struct qb_sheet {
    qb_split_fn split;
    char delimiter[QB_MAX_DELIMITER + 1];
    bool guarded; /* Texts may have a ' in front, against formulas. */

    size_t width;
    size_t least; /* Cells up to the last that has a heading. */
    bool is_free[QB_MAX_COLUMNS];
    qb_dialect_t dialect;
    bool started, previewed, has_rows;

    char *text;
    size_t length, capacity;
    qb_span_t cells[QB_MAX_COLUMNS];
    size_t count; /* May be above QB_MAX_COLUMNS. */
} qb_sheet_t;

/* Finds the delimiter in the matched line. */
void qb_sheet_find_delimiter(qbid_trace_t *trace, qb_cursor_t matched);

/* Reads the header. Set `split` first. */
qbid_status_t qb_sheet_start(qbid_trace_t *trace, qb_cursor_t matched);
qbid_status_t qb_sheet_next(qbid_trace_t *trace, qb_entry_t *entry);
void qb_sheet_release(void *state);

static inline qb_span_t qb_sheet_text(const qb_sheet_t *sheet)
{
    return (qb_span_t){sheet->text, sheet->length};
}

static inline void qb_sheet_add_cell(qb_sheet_t *sheet, qb_span_t cell)
{
    if (sheet->count < QB_MAX_COLUMNS)
        sheet->cells[sheet->count] = cell;
    sheet->count++;
}

/* Whether the cells fill the columns, give or take empty ones at the end. */
bool qb_sheet_fits(const qb_sheet_t *sheet);

/* Like qb_source_peek(), but the end of the log is an empty line. */
qbid_status_t qb_sheet_peek(qbid_trace_t *trace, qb_cursor_t *cursor,
                            qb_span_t *line);

/* Appends a line break and a line to `text`, which may move. */
qbid_status_t qb_sheet_join(qbid_trace_t *trace, qb_span_t line);

/* The way that sacct delimits cells: with nothing quoted or escaped. */
qbid_status_t qb_split_bare(qbid_trace_t *trace, qb_cursor_t *cursor);

#endif
