#include "trace/sheet.h"

#include "core/array.h"
#include "trace/slurm.h"

#include <stdlib.h>

/* How far to look for signs of how dates and numbers are written. */
#define USUAL_PREVIEW ((size_t)32 << 10)
#define LONGEST_PREVIEW (QB_MAX_RECORD / 2)

/* Looking for a header is slow, so it stops in a log that is all damage. */
#define MAX_FALSE_HEADERS 100

void qb_sheet_release(void *state)
{
    qb_sheet_t *sheet = state;
    free(sheet->text);
}

static qbid_status_t append(qbid_trace_t *trace, qb_span_t text)
{
    qb_sheet_t *sheet = trace->state;
    if (!qb_reserve(sheet->text, sheet->capacity,
                    sheet->length + text.length + 1))
        return qb_fail_memory(&trace->error);
    memcpy(sheet->text + sheet->length, text.text, text.length);
    sheet->length += text.length;
    return QBID_OK;
}

qbid_status_t qb_sheet_join(qbid_trace_t *trace, qb_span_t line)
{
    QB_TRY(append(trace, qb_span_of("\n")));
    return append(trace, line);
}

qbid_status_t qb_sheet_peek(qbid_trace_t *trace, qb_cursor_t *cursor,
                            qb_span_t *line)
{
    *line = qb_span_of("");
    qbid_status_t status = qb_source_peek(&trace->source, cursor, line);
    return status == QBID_DONE ? QBID_OK : status;
}

/* Makes the line at the cursor the start of the record in hand. */
static qbid_status_t begin_record(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_sheet_t *sheet = trace->state;
    qb_span_t line;
    QB_TRY(qb_source_peek(&trace->source, cursor, &line));
    trace->line = trace->source.lines + cursor->lines;
    sheet->length = 0;
    sheet->count = 0;
    return append(trace, line);
}

static bool is_empty_from(const qb_sheet_t *sheet, size_t first)
{
    for (size_t i = first; i < sheet->count; i++)
        if (i >= QB_MAX_COLUMNS || !qb_span_is_blank(sheet->cells[i]))
            return false;
    return true;
}

bool qb_sheet_fits(const qb_sheet_t *sheet)
{
    return sheet->count >= sheet->least && is_empty_from(sheet, sheet->width);
}

static qb_span_t unguard(qb_span_t text)
{
    bool guarded = text.length > 1 && text.text[0] == '\'' &&
                   qb_span_find(qb_span_of("=+-@\t\r'"), text.text[1]);
    return qb_span_after(text, guarded);
}

static qb_row_t pick_cells(const qb_sheet_t *sheet)
{
    qb_row_t row = qb_empty_row();
    for (int field = 0; field < QB_FIELDS; field++) {
        const qb_column_t *column = &sheet->dialect.columns[field];
        if (!column->present)
            continue;
        qb_span_t cell = sheet->cells[column->index];
        /* CSV has quotes to say that spaces belong to a text. */
        bool verbatim = sheet->guarded && field <= QB_FIELD_EXECUTABLE;
        row.cells[field] = verbatim ? unguard(cell) : qb_span_trim(cell);
        if (column->index + 1 == sheet->count)
            row.last = (qb_field_t)field;
    }
    return row;
}

static qbid_status_t preview_rows(qbid_trace_t *trace)
{
    qb_sheet_t *sheet = trace->state;
    qb_cursor_t cursor = {0};
    bool in_doubt = false;
    while (cursor.offset < (in_doubt ? LONGEST_PREVIEW : USUAL_PREVIEW)) {
        QB_TRY(begin_record(trace, &cursor));
        qbid_status_t status = sheet->split(trace, &cursor);
        if (status == QB_SKIPPED ||
            (status == QBID_OK && !qb_sheet_fits(sheet)))
            continue;
        QB_TRY(status);
        qb_dialect_t *dialect = &sheet->dialect;
        qb_date_order_t order = dialect->date_order;
        qb_decimal_mark_t mark = dialect->notation.mark;
        qb_row_t row = pick_cells(sheet);
        bool ambiguous = qb_dialect_study(dialect, &row);
        bool learned =
            order != dialect->date_order || mark != dialect->notation.mark;
        in_doubt = !learned && (in_doubt || ambiguous);
    }
    return QBID_OK;
}

static qbid_status_t preview(qbid_trace_t *trace)
{
    trace->previewing = true;
    qbid_status_t status = preview_rows(trace);
    trace->previewing = false;
    return status == QBID_DONE ? QBID_OK : status;
}

static qbid_status_t check_essentials(qbid_trace_t *trace,
                                      const qb_headings_t *headings)
{
    const char *lack = qb_headings_lack(headings);
    if (!lack)
        return QBID_OK;
    if (headings->from_slurm)
        return qb_refuse(trace, "no column gives the %s; run: %s", lack,
                         QB_SACCT_COMMAND);
    return qb_refuse(trace,
                     "no column gives the %s; if it has another heading, name "
                     "it, as in --columns submit=Queued,runtime=Took",
                     lack);
}

/* The cells are headings. */
static qbid_status_t name_columns(qbid_trace_t *trace)
{
    qb_sheet_t *sheet = trace->state;
    if (sheet->count > QB_MAX_COLUMNS)
        return qb_fail_at(&trace->error, QBID_ERR_LIMIT,
                          ((qb_place_t){trace->name, trace->line, 0}),
                          "the table has more than %d columns", QB_MAX_COLUMNS);
    qb_dialect_t *dialect = &sheet->dialect;
    memset(dialect->columns, 0, sizeof dialect->columns);
    qb_headings_t headings = {0};
    sheet->width = sheet->count;
    for (size_t i = 0; i < sheet->width; i++) {
        qb_span_t heading = qb_span_trim(sheet->cells[i]);
        qb_meaning_t meaning =
            qb_headings_add(&headings, heading, trace->columns);
        qb_dialect_add(dialect, i, heading, meaning);
        sheet->is_free[i] =
            meaning.content == QB_FREE ||
            (meaning.content == QB_LIST && sheet->delimiter[0] == ',');
        if (heading.length)
            sheet->least = i + 1;
    }
    dialect->from_slurm = headings.from_slurm;
    return check_essentials(trace, &headings);
}

/* A heading that the host explained and the table lacks is likely a slip. */
static qbid_status_t check_explained(qbid_trace_t *trace)
{
    const qb_sheet_t *sheet = trace->state;
    qb_span_t absent = qb_columns_absent(
        trace->columns, sheet->cells,
        sheet->count < QB_MAX_COLUMNS ? sheet->count : QB_MAX_COLUMNS);
    if (absent.length)
        return qb_refuse(trace, "no column has the heading '%.*s'",
                         QB_SHOW(absent));
    return QBID_OK;
}

static qbid_status_t read_header(qbid_trace_t *trace, qb_cursor_t cursor)
{
    qb_sheet_t *sheet = trace->state;
    sheet->width = sheet->least = sheet->count = 0;
    if (qb_columns_are_listed(trace->columns) && sheet->delimiter[0]) {
        for (qb_span_t rest = qb_span_of(trace->columns); rest.length;)
            qb_sheet_add_cell(sheet, qb_columns_take(&rest));
        return name_columns(trace);
    }
    QB_TRY(begin_record(trace, &cursor));
    QB_TRY(sheet->split(trace, &cursor));
    qb_source_advance(&trace->source, cursor);
    QB_TRY(check_explained(trace));
    return name_columns(trace);
}

void qb_sheet_find_delimiter(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_sheet_t *sheet = trace->state;
    qb_span_t rest =
        qb_span_after(qb_source_window(&trace->source), matched.offset);
    qb_span_t line = qb_span_take(&rest, trace->source.newline);
    qb_layout_t layout = qb_find_layout(line, trace->columns);
    if (layout.match != QB_NO_MATCH)
        qb_format(sheet->delimiter, sizeof sheet->delimiter, "%.*s",
                  QB_SHOW(layout.delimiter));
}

qbid_status_t qb_sheet_start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_sheet_t *sheet = trace->state;
    if (!sheet->started)
        qb_dialect_init(&sheet->dialect, trace);
    sheet->started = true;
    if (sheet->delimiter[0] == ';')
        sheet->dialect.notation.usual = QB_MARK_COMMA;
    return read_header(trace, matched);
}

static bool has_digit(qb_span_t text)
{
    for (size_t i = 0; i < text.length; i++)
        if (qb_is_digit(text.text[i]))
            return true;
    return false;
}

/*
 * A line without a digit is no job. It may be the header of another export,
 * which was appended. `handled` says whether the line was taken.
 */
static qbid_status_t take_heading(qbid_trace_t *trace, qb_cursor_t cursor,
                                  bool *handled)
{
    const qb_sheet_t *sheet = trace->state;
    if (qb_columns_are_listed(trace->columns) && sheet->delimiter[0]) {
        *handled = !sheet->has_rows;
        if (*handled)
            qb_source_advance(&trace->source, cursor);
        return QBID_OK;
    }
    if (trace->skips[QBID_SKIP_DAMAGED].count >
        trace->info.jobs + MAX_FALSE_HEADERS)
        return QBID_OK;
    qb_span_t following;
    QB_TRY(qb_sheet_peek(trace, &cursor, &following));
    *handled = trace->format->match(trace, qb_sheet_text(sheet), following) ==
               QB_MATCH;
    return *handled ? trace->format->start(trace, (qb_cursor_t){0}) : QBID_OK;
}

/* Leaves no cells for a line that holds no record. */
static qbid_status_t take_record(qbid_trace_t *trace)
{
    qb_sheet_t *sheet = trace->state;
    qb_cursor_t cursor = {0};
    QB_TRY(begin_record(trace, &cursor));
    qbid_status_t status = QBID_OK;
    if (!qb_span_is_blank(qb_sheet_text(sheet))) {
        bool handled = false;
        if (!has_digit(qb_sheet_text(sheet)))
            QB_TRY(take_heading(trace, cursor, &handled));
        if (handled) {
            sheet->count = 0;
            return QBID_OK;
        }
        sheet->has_rows = true;
        status = sheet->split(trace, &cursor);
    }
    if (status == QBID_ERR_NOMEM)
        return status;
    trace->unterminated = cursor.unterminated;
    qb_source_advance(&trace->source, cursor);
    return status;
}

qbid_status_t qb_sheet_next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_sheet_t *sheet = trace->state;
    if (!sheet->previewed)
        QB_TRY(preview(trace));
    sheet->previewed = true;
    do
        QB_TRY(take_record(trace));
    while (is_empty_from(sheet, 0));

    if (sheet->count < sheet->least)
        return qb_too_short(trace, "it has %zu fields instead of %zu",
                            sheet->count, sheet->least);
    if (!qb_sheet_fits(sheet))
        return qb_damaged(trace, "it has %zu fields instead of %zu",
                          sheet->count, sheet->width);
    qb_row_t row = pick_cells(sheet);
    return qb_row_read(trace, &sheet->dialect, &row, entry);
}
