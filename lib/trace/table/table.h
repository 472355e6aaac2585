/*
 * A table with a column for each field. Its format only has to split records
 * into cells, and keeps a qb_log_table_t at the start of its state.
 */
#ifndef QB_TRACE_TABLE_H
#define QB_TRACE_TABLE_H

#include "trace/table/layout.h"
#include "trace/table/row.h"

/*
 * Splits the record whose first line is in the table's `text` into its cells.
 * Moves the cursor past any further lines. While `width` is 0, it is a header.
 */
typedef qbid_status_t (*qb_split_fn)(qbid_trace_t *trace, qb_cursor_t *cursor);

typedef struct qb_log_table {
    qb_split_fn split;
    char delimiter[QB_MAX_DELIMITER + 1];
    char padding; /* What a spreadsheet made its rows equally long with. */
    bool guarded; /* Texts may have a ' in front, against formulas. */

    uint64_t header_hash;
    size_t width;
    size_t least; /* Cells up to the last that has a heading. */
    bool is_free[QB_MAX_COLUMNS];
    qb_dialect_t dialect;
    qb_field_t fields[QB_FIELDS + 1]; /* Those it has, then QB_FIELD_NONE. */
    qb_row_t row;
    bool started, has_rows;
    bool has_notation, has_units; /* The first rows were studied for them. */

    char *text;
    size_t length, capacity;
    qb_span_t cells[QB_MAX_COLUMNS];
    size_t count; /* May be above QB_MAX_COLUMNS. */
} qb_log_table_t;

/* Finds the delimiter in the matched line. */
void qb_log_table_find_delimiter(qbid_trace_t *trace, qb_cursor_t matched);

/* Reads the header. Set `split` first. */
qbid_status_t qb_log_table_start(qbid_trace_t *trace, qb_cursor_t matched);
qbid_status_t qb_log_table_next(qbid_trace_t *trace, qb_entry_t *entry);
void qb_log_table_release(void *state);

static inline qb_span_t qb_log_table_text(const qb_log_table_t *table)
{
    return (qb_span_t){table->text, table->length};
}

static inline void qb_log_table_add_cell(qb_log_table_t *table, qb_span_t cell)
{
    if (table->count < QB_MAX_COLUMNS)
        table->cells[table->count] = cell;
    table->count++;
}

/* Whether the cells fill the columns, give or take empty ones at the end. */
bool qb_log_table_fits(const qb_log_table_t *table);

/* Like qb_source_peek(), but the end of the log is an empty line. */
qbid_status_t qb_log_table_peek(qbid_trace_t *trace, qb_cursor_t *cursor,
                                qb_span_t *line);

/* Appends a line break and a line to `text`, which may move. */
qbid_status_t qb_log_table_join(qbid_trace_t *trace, qb_span_t line);

#endif
