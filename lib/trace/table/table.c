#include "trace/table/table.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "trace/table/durations.h"

#include <stdlib.h>

/* How far to look for signs of how dates and numbers are written. */
#define USUAL_PREVIEW ((size_t)32 << 10)
#define LONGEST_PREVIEW (QB_MAX_RECORD / 2)

/* Looking for a header is slow, so it stops in a log that is all damage. */
#define MAX_FALSE_HEADERS 100

void qb_log_table_release(void *state)
{
    qb_log_table_t *table = state;
    free(table->text);
}

static qbid_status_t append(qbid_trace_t *trace, qb_span_t text)
{
    qb_log_table_t *table = trace->state;
    if (!qb_reserve(table->text, table->capacity,
                    table->length + text.length + 1))
        return qb_fail_memory(&trace->error);
    memcpy(table->text + table->length, text.text, text.length);
    table->length += text.length;
    return QBID_OK;
}

qbid_status_t qb_log_table_join(qbid_trace_t *trace, qb_span_t line)
{
    QB_TRY(append(trace, qb_span_of("\n")));
    return append(trace, line);
}

qbid_status_t qb_log_table_peek(qbid_trace_t *trace, qb_cursor_t *cursor,
                                qb_span_t *line)
{
    *line = qb_span_of("");
    qbid_status_t status = qb_source_peek(&trace->source, cursor, line);
    return status == QBID_DONE ? QBID_OK : status;
}

/* Makes the line at the cursor the start of the record in hand. */
static qbid_status_t begin_record(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_log_table_t *table = trace->state;
    qb_span_t line;
    QB_TRY(qb_source_peek(&trace->source, cursor, &line));
    trace->line = trace->source.lines + cursor->lines;
    table->length = 0;
    table->count = 0;
    while (table->padding && qb_span_last(line) == table->padding)
        line.length--;
    QB_TRY(append(trace, line));
    if (cursor->had_quotes) {
        table->length = 0;
        for (size_t i = 0; i < line.length; i += 1 + (line.text[i] == '"'))
            table->text[table->length++] = line.text[i];
    }
    return QBID_OK;
}

static bool is_empty_from(const qb_log_table_t *table, size_t first)
{
    for (size_t i = first; i < table->count; i++)
        if (i >= QB_MAX_COLUMNS || !qb_span_is_blank(table->cells[i]))
            return false;
    return true;
}

bool qb_log_table_fits(const qb_log_table_t *table)
{
    return table->count >= table->least && is_empty_from(table, table->width);
}

static bool has_any(qb_span_t text, bool (*test)(char))
{
    for (size_t i = 0; i < text.length; i++)
        if (test(text.text[i]))
            return true;
    return false;
}

static qb_span_t unguard(qb_span_t text)
{
    bool guarded = text.length > 1 && text.text[0] == '\'' &&
                   qb_span_find(qb_span_of("=+-@\t\r'"), text.text[1]);
    return qb_span_after(text, guarded);
}

static void list_fields(qb_log_table_t *table)
{
    qb_field_t *next = table->fields;
    for (qb_field_t field = 0; field < QB_FIELDS; field++)
        if (table->dialect.columns[field].present)
            *next++ = field;
    *next = QB_FIELD_NONE;
    qb_row_clear(&table->row);
}

static const qb_row_t *pick_cells(qb_log_table_t *table)
{
    qb_row_t *row = &table->row;
    row->last = QB_FIELD_NONE;
    for (const qb_field_t *next = table->fields; *next != QB_FIELD_NONE;
         next++) {
        const qb_field_t field = *next;
        const qb_column_t *column = &table->dialect.columns[field];
        qb_span_t cell = table->cells[column->index];
        /* CSV has quotes to say that spaces belong to a text. */
        bool verbatim = table->guarded && field <= QB_FIELD_EXECUTABLE;
        row->cells[field] = verbatim ? unguard(cell) : qb_trim_blanks(cell);
        if (column->index + 1 == table->count)
            row->last = field;
    }
    return row;
}

/* Splits a record ahead. QB_SKIPPED if it does not fit the table. */
static qbid_status_t preview_row(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    qb_log_table_t *table = trace->state;
    QB_TRY(begin_record(trace, cursor));
    QB_TRY(table->split(trace, cursor));
    if (!qb_log_table_fits(table))
        return QB_SKIPPED;
    pick_cells(table);
    return QBID_OK;
}

static qbid_status_t study_notation(qbid_trace_t *trace)
{
    qb_log_table_t *table = trace->state;
    qb_dialect_t *dialect = &table->dialect;
    qb_cursor_t cursor = {0};
    bool in_doubt = false;
    while (cursor.offset < (in_doubt ? LONGEST_PREVIEW : USUAL_PREVIEW)) {
        qbid_status_t status = preview_row(trace, &cursor);
        if (status == QB_SKIPPED)
            continue;
        QB_TRY(status);
        qb_date_order_t order = dialect->date_order;
        qb_decimal_mark_t mark = dialect->notation.mark;
        bool ambiguous = qb_dialect_study(dialect, &table->row);
        bool learned =
            order != dialect->date_order || mark != dialect->notation.mark;
        in_doubt = !learned && (in_doubt || ambiguous);
    }
    return QBID_OK;
}

/* Stops at what may be the header of another export, with units of its own. */
static qbid_status_t gather_units(qbid_trace_t *trace,
                                  qb_duration_study_t *study)
{
    qb_log_table_t *table = trace->state;
    qb_dialect_t *dialect = &table->dialect;
    bool needs_runs = qb_durations_need_study(dialect);
    qb_cursor_t cursor = {0};
    dialect->ids_are_floats = true;
    while (cursor.offset <
           (needs_runs && !study->runs ? LONGEST_PREVIEW : USUAL_PREVIEW)) {
        qbid_status_t status = preview_row(trace, &cursor);
        qb_span_t text = qb_log_table_text(table);
        if (status == QBID_DONE ||
            (!has_any(text, qb_is_digit) && has_any(text, qb_is_letter)))
            break;
        if (status == QB_SKIPPED)
            continue;
        QB_TRY(status);
        QB_TRY(qb_dialect_study_labels(dialect, trace, &table->row));
        qb_durations_study(study, (qb_cells_t){trace, dialect, &table->row});
    }
    return QBID_OK;
}

static qbid_status_t study_units(qbid_trace_t *trace)
{
    qb_log_table_t *table = trace->state;
    qb_dialect_t *dialect = &table->dialect;
    qb_duration_study_t study = {0};
    QB_TRY(gather_units(trace, &study));
    if (dialect->run_time_may_be_limit && 2 * study.agreeing <= study.runs) {
        dialect->run_time_may_be_limit = false;
        qb_dialect_move(dialect, QB_FIELD_RUN_TIME, QB_FIELD_WALL_LIMIT);
        list_fields(table);
        study = (qb_duration_study_t){0};
        QB_TRY(gather_units(trace, &study));
    }
    qb_durations_conclude(&study, dialect);
    return QBID_OK;
}

static qbid_status_t preview(qbid_trace_t *trace)
{
    qb_log_table_t *table = trace->state;
    trace->previewing = true;
    qbid_status_t status =
        table->has_notation ? QBID_OK : study_notation(trace);
    table->has_notation = status == QBID_OK || status == QBID_DONE;
    if (table->has_notation)
        status = study_units(trace);
    table->has_units = status == QBID_OK;
    trace->previewing = false;
    return status;
}

/* The cells are headings. */
static qbid_status_t name_columns(qbid_trace_t *trace)
{
    qb_log_table_t *table = trace->state;
    if (table->count > QB_MAX_COLUMNS)
        return qb_fail_at(&trace->error, QBID_ERR_LIMIT,
                          ((qb_place_t){trace->name, trace->line, 0}),
                          "the table has more than %d columns", QB_MAX_COLUMNS);
    qb_content_t contents[QB_MAX_COLUMNS];
    QB_TRY(qb_dialect_name_columns(&table->dialect, trace, table->cells,
                                   table->count, contents));
    table->width = table->count;
    for (size_t i = 0; i < table->width; i++) {
        table->is_free[i] =
            contents[i] == QB_FREE ||
            (contents[i] == QB_LIST && table->delimiter[0] == ',');
        if (!qb_span_is_blank(table->cells[i]))
            table->least = i + 1;
    }
    list_fields(table);
    table->has_units = false;
    return QBID_OK;
}

/* A heading that the host explained and the table lacks is likely a slip. */
static qbid_status_t check_explained(qbid_trace_t *trace)
{
    const qb_log_table_t *table = trace->state;
    qb_span_t absent = qb_columns_absent(
        trace->columns, table->cells,
        table->count < QB_MAX_COLUMNS ? table->count : QB_MAX_COLUMNS);
    if (absent.length)
        return qb_refuse(trace, "no column has the heading '%.*s'",
                         QB_SHOW(absent));
    return QBID_OK;
}

static qbid_status_t read_header(qbid_trace_t *trace, qb_cursor_t cursor)
{
    qb_log_table_t *table = trace->state;
    table->width = table->least = table->count = 0;
    table->header_hash = 0;
    if (qb_columns_are_listed(trace->columns) && table->delimiter[0]) {
        for (qb_span_t rest = qb_span_of(trace->columns); rest.length;)
            qb_log_table_add_cell(table, qb_columns_take(&rest));
        return name_columns(trace);
    }
    QB_TRY(begin_record(trace, &cursor));
    QB_TRY(table->split(trace, &cursor));
    QB_TRY(check_explained(trace));
    QB_TRY(name_columns(trace));
    table->header_hash = qb_hash_bytes(table->text, table->length);
    qb_source_advance(&trace->source, cursor);
    return QBID_OK;
}

void qb_log_table_find_delimiter(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_log_table_t *table = trace->state;
    qb_span_t rest =
        qb_span_after(qb_source_window(&trace->source), matched.offset);
    qb_span_t line = qb_span_take(&rest, trace->source.newline);
    qb_unquote_line(&line);
    qb_layout_t layout = qb_find_layout(line, trace->columns);
    char last = qb_span_last(qb_span_trim(line));
    bool padded =
        (last == ',' || last == ';') && !qb_span_find(layout.delimiter, last);
    table->padding = (char)(padded ? last : '\0');
    if (layout.match != QB_NO_MATCH)
        qb_format(table->delimiter, sizeof table->delimiter, "%.*s",
                  QB_SHOW(layout.delimiter));
}

qbid_status_t qb_log_table_start(qbid_trace_t *trace, qb_cursor_t matched)
{
    qb_log_table_t *table = trace->state;
    if (!table->started)
        qb_dialect_init(&table->dialect, trace);
    table->started = true;
    if (table->delimiter[0] == ';')
        table->dialect.notation.usual = QB_MARK_COMMA;
    return read_header(trace, matched);
}

/*
 * A line without a digit is no job. It may be the header of another export,
 * which was appended. `handled` says whether the line was taken.
 */
static qbid_status_t take_heading(qbid_trace_t *trace, qb_cursor_t cursor,
                                  bool *handled)
{
    qb_log_table_t *table = trace->state;
    if (qb_columns_are_listed(trace->columns) && table->delimiter[0]) {
        *handled = !table->has_rows;
        if (*handled)
            qb_source_advance(&trace->source, cursor);
        return QBID_OK;
    }
    if (table->delimiter[0] &&
        qb_hash_bytes(table->text, table->length) == table->header_hash) {
        qb_source_advance(&trace->source, cursor);
        table->has_units = false;
        *handled = true;
        return QBID_OK;
    }
    if (trace->skips[QBID_SKIP_DAMAGED].count >
        trace->info.jobs + MAX_FALSE_HEADERS)
        return QBID_OK;
    qb_span_t following;
    QB_TRY(qb_log_table_peek(trace, &cursor, &following));
    *handled = trace->format->match(trace, qb_log_table_text(table),
                                    following) == QB_MATCH;
    return *handled ? trace->format->start(trace, (qb_cursor_t){0}) : QBID_OK;
}

/* Leaves no cells for a line that holds no record. */
static qbid_status_t take_record(qbid_trace_t *trace)
{
    qb_log_table_t *table = trace->state;
    qb_cursor_t cursor = {0};
    QB_TRY(begin_record(trace, &cursor));
    qbid_status_t status = QBID_OK;
    if (!qb_span_is_blank(qb_log_table_text(table))) {
        bool handled = false;
        if (!has_any(qb_log_table_text(table), qb_is_digit)) {
            QB_TRY(take_heading(trace, cursor, &handled));
        } else if (!table->has_units) {
            QB_TRY(preview(trace));
            handled = true; /* It is taken again, now that it can be read. */
        }
        if (handled) {
            table->count = 0;
            return QBID_OK;
        }
        table->has_rows = true;
        status = table->split(trace, &cursor);
    }
    if (status == QBID_ERR_NOMEM)
        return status;
    trace->unterminated = cursor.unterminated;
    qb_source_advance(&trace->source, cursor);
    return status;
}

qbid_status_t qb_log_table_next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_log_table_t *table = trace->state;
    do
        QB_TRY(take_record(trace));
    while (is_empty_from(table, 0));

    if (table->count < table->least)
        return qb_too_short(trace, "it has %zu fields instead of %zu",
                            table->count, table->least);
    if (!qb_log_table_fits(table))
        return qb_damaged(trace, "it has %zu fields instead of %zu",
                          table->count, table->width);
    return qb_row_read(trace, &table->dialect, pick_cells(table), entry);
}
