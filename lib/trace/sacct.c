/* sacct -P, -p and --delimiter, which escape nothing in names and comments. */
#include "trace/formats.h"
#include "trace/sheet.h"

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)following;
    qb_layout_t layout = qb_find_layout(line, trace->columns);
    return layout.quoted ? QB_NO_MATCH : layout.match;
}

/* The cell in column `wide` takes in `surplus` delimiters. */
static void cut(qb_sheet_t *sheet, size_t wide, size_t surplus)
{
    const qb_span_t delimiter = qb_span_of(sheet->delimiter);
    qb_span_t rest = qb_sheet_text(sheet);
    for (sheet->count = 0; rest.text;) {
        qb_span_t cell = qb_take_cell(&rest, delimiter);
        for (size_t i = 0; sheet->count == wide && i < surplus; i++)
            cell = qb_span_between(cell.text,
                                   qb_span_end(qb_take_cell(&rest, delimiter)));
        qb_sheet_add_cell(sheet, cell);
    }
}

/* Whether a line has several cells, or starts with a job's identifier. */
static bool resembles_record(const qb_sheet_t *sheet, qb_span_t line,
                             qb_cursor_t after)
{
    size_t cells = qb_count_cells(line, qb_span_of(sheet->delimiter));
    return cells > 2 || (qb_is_digit(qb_span_first(line)) &&
                         (cells > 1 || after.unterminated));
}

/* A record that lacks cells goes on while its last line stops in free text. */
static qbid_status_t join_inside(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_sheet_t *sheet = trace->state;
    size_t count = sheet->count;
    for (int lines = 1; lines < QB_MAX_RECORD_LINES && count < sheet->width &&
                        sheet->is_free[count - 1];
         lines++) {
        qb_cursor_t ahead = *cursor;
        qb_span_t line;
        QB_TRY(qb_sheet_peek(trace, &ahead, &line));
        size_t more = qb_count_cells(line, qb_span_of(sheet->delimiter));
        if (ahead.lines == cursor->lines || more >= sheet->width)
            break;
        QB_TRY(qb_sheet_join(trace, line));
        count += more - 1;
        *cursor = ahead;
    }
    sheet->count = count;
    return QBID_OK;
}

/*
 * Nothing tells the rest of the last cell from a stray line, so such lines are
 * counted: each one for a name, and once for a comment or a script.
 */
static qbid_status_t join_after(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_sheet_t *sheet = trace->state;
    const qb_cursor_t before = *cursor;
    const size_t length = sheet->length;
    while (cursor->lines - before.lines < QB_MAX_RECORD_LINES) {
        qb_cursor_t ahead = *cursor;
        qb_span_t line;
        QB_TRY(qb_sheet_peek(trace, &ahead, &line));
        if (qb_span_is_blank(line) || qb_span_starts(line, "```") ||
            resembles_record(sheet, line, ahead))
            break;
        QB_TRY(qb_sheet_join(trace, line));
        *cursor = ahead;
    }
    const qb_column_t *name = &sheet->dialect.columns[QB_FIELD_NAME];
    uint64_t lines = cursor->lines - before.lines;
    if (lines > 1 && !(name->present && name->index + 1 == sheet->width))
        lines = 1;
    const uint64_t record_line = trace->line;
    trace->line = trace->source.lines + before.lines + 1;
    for (uint64_t i = 0; i < lines; i++)
        qb_count_skip(
            trace, QBID_SKIP_CONTINUATION,
            "'%.*s' is no record, unless it is the rest of the text above it",
            QB_SHOW(qb_span_after(qb_sheet_text(sheet), length + 1)));
    trace->line = record_line;
    return QBID_OK;
}

static qbid_status_t absorb_surplus(qbid_trace_t *trace)
{
    qb_sheet_t *sheet = trace->state;
    size_t candidates = 0;
    size_t wide = 0;
    for (size_t i = 0; i < sheet->width; i++)
        if (sheet->is_free[i]) {
            candidates++;
            wide = i;
        }
    if (candidates > 1 && !qb_sheet_fits(sheet))
        return qb_skip(
            trace, QBID_SKIP_AMBIGUOUS,
            "any of %zu text columns may hold a '%s'; run sacct with "
            "--delimiter='^|^'",
            candidates, sheet->delimiter);
    if (candidates == 1)
        cut(sheet, wide, sheet->count - sheet->width);
    return QBID_OK;
}

qbid_status_t qb_split_bare(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_sheet_t *sheet = trace->state;
    cut(sheet, 0, 0);
    if (sheet->width == 0 || (sheet->guarded && !sheet->dialect.from_slurm))
        return QBID_OK;
    size_t length = sheet->length;

    QB_TRY(join_inside(trace, cursor));
    if (sheet->count >= sheet->width && sheet->is_free[sheet->width - 1])
        QB_TRY(join_after(trace, cursor));
    if (sheet->length != length)
        cut(sheet, 0, 0);
    return sheet->count > sheet->width ? absorb_surplus(trace) : QBID_OK;
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_sheet_t *sheet = trace->state;
    sheet->split = qb_split_bare;
    qb_sheet_find_delimiter(trace, matched);
    return qb_sheet_start(trace, matched);
}

const qb_log_format_t qb_sacct_format = {
    .name = "sacct",
    .match = match,
    .state_size = sizeof(qb_sheet_t),
    .start = start,
    .next = qb_sheet_next,
    .release = qb_sheet_release,
};
