#include "trace/table/bare.h"

/* The cell in column `wide` takes in `surplus` delimiters. */
static void cut(qb_log_table_t *table, size_t wide, size_t surplus)
{
    const qb_span_t delimiter = qb_span_of(table->delimiter);
    qb_span_t rest = qb_log_table_text(table);
    for (table->count = 0; rest.text;) {
        qb_span_t cell = qb_take_cell(&rest, delimiter);
        for (size_t i = 0; table->count == wide && i < surplus; i++)
            cell = qb_span_between(cell.text,
                                   qb_span_end(qb_take_cell(&rest, delimiter)));
        qb_log_table_add_cell(table, cell);
    }
}

/* Whether a line has several cells, or starts with a job's identifier. */
static bool resembles_record(const qb_log_table_t *table, qb_span_t line,
                             qb_cursor_t after)
{
    size_t cells = qb_count_cells(line, qb_span_of(table->delimiter));
    return cells > 2 || (qb_is_digit(qb_span_first(line)) &&
                         (cells > 1 || after.unterminated));
}

/* A record that lacks cells goes on while its last line stops in free text. */
static qbid_status_t join_inside(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_log_table_t *table = trace->state;
    size_t count = table->count;
    for (int lines = 1; lines < QB_MAX_RECORD_LINES && count < table->width &&
                        table->is_free[count - 1];
         lines++) {
        qb_cursor_t ahead = *cursor;
        qb_span_t line;
        QB_TRY(qb_log_table_peek(trace, &ahead, &line));
        size_t more = qb_count_cells(line, qb_span_of(table->delimiter));
        if (ahead.lines == cursor->lines || more >= table->width)
            break;
        QB_TRY(qb_log_table_join(trace, line));
        count += more - 1;
        *cursor = ahead;
    }
    table->count = count;
    return QBID_OK;
}

/*
 * Nothing tells the rest of the last cell from a stray line, so such lines are
 * counted: each one for a name, and once for a comment or a script.
 */
static qbid_status_t join_after(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_log_table_t *table = trace->state;
    const qb_cursor_t before = *cursor;
    const size_t length = table->length;
    while (cursor->lines - before.lines < QB_MAX_RECORD_LINES) {
        qb_cursor_t ahead = *cursor;
        qb_span_t line;
        QB_TRY(qb_log_table_peek(trace, &ahead, &line));
        if (qb_span_is_blank(line) || qb_span_starts(line, "```") ||
            resembles_record(table, line, ahead))
            break;
        QB_TRY(qb_log_table_join(trace, line));
        *cursor = ahead;
    }
    const qb_column_t *name = &table->dialect.columns[QB_FIELD_NAME];
    uint64_t lines = cursor->lines - before.lines;
    if (lines > 1 && !(name->present && name->index + 1 == table->width))
        lines = 1;
    const uint64_t record_line = trace->line;
    trace->line = trace->source.lines + before.lines + 1;
    for (uint64_t i = 0; i < lines; i++)
        qb_count_skip(
            trace, QBID_SKIP_CONTINUATION,
            "'%.*s' is no record, unless it is the rest of the text above it",
            QB_SHOW(qb_span_after(qb_log_table_text(table), length + 1)));
    trace->line = record_line;
    return QBID_OK;
}

static qbid_status_t absorb_surplus(qbid_trace_t *trace)
{
    qb_log_table_t *table = trace->state;
    size_t candidates = 0;
    size_t wide = 0;
    for (size_t i = 0; i < table->width; i++)
        if (table->is_free[i]) {
            candidates++;
            wide = i;
        }
    if (candidates > 1 && !qb_log_table_fits(table))
        return qb_skip(
            trace, QBID_SKIP_AMBIGUOUS,
            "any of %zu text columns may hold a '%s'; run sacct with "
            "--delimiter='^|^'",
            candidates, table->delimiter);
    if (candidates == 1)
        cut(table, wide, table->count - table->width);
    return QBID_OK;
}

qbid_status_t qb_split_bare(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_log_table_t *table = trace->state;
    cut(table, 0, 0);
    if (table->width == 0 || (table->guarded && !table->dialect.from_slurm))
        return QBID_OK;
    size_t length = table->length;

    QB_TRY(join_inside(trace, cursor));
    if (table->count >= table->width && table->is_free[table->width - 1])
        QB_TRY(join_after(trace, cursor));
    if (table->length != length)
        cut(table, 0, 0);
    return table->count > table->width ? absorb_surplus(trace) : QBID_OK;
}
