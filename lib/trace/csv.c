/* CSV with a header, as programs and spreadsheets write it. */
#include "core/array.h"
#include "trace/formats.h"
#include "trace/sheet.h"

#include <csv.h>
#include <stdlib.h>

#define GROWTH ((size_t)256 << 10)

typedef struct csv {
    qb_sheet_t sheet;
    struct csv_parser parser;
    char *cells; /* Their text, with the quotes taken off. */
    size_t length, capacity;
    size_t rows;
    bool has_returns; /* The header ends in CR LF. */
    bool out_of_memory;
} csv_t;

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)following;
    qb_layout_t layout = qb_find_layout(line, trace->columns);
    return layout.quoted ? layout.match : QB_NO_MATCH;
}

/* The cells' text may yet move, so each notes only its length. */
static void keep_cell(void *bytes, size_t size, void *data)
{
    csv_t *csv = data;
    if (csv->sheet.count >= QB_MAX_COLUMNS)
        size = 0;
    if (!qb_reserve(csv->cells, csv->capacity, csv->length + size + 1)) {
        csv->out_of_memory = true;
        return;
    }
    if (size)
        memcpy(csv->cells + csv->length, bytes, size);
    csv->length += size;
    qb_sheet_add_cell(&csv->sheet, (qb_span_t){NULL, size});
}

static void end_row(int terminator, void *data)
{
    (void)terminator;
    ((csv_t *)data)->rows++;
}

static void place_cells(csv_t *csv)
{
    const char *text = csv->cells;
    for (size_t i = 0; i < csv->sheet.count && i < QB_MAX_COLUMNS; i++) {
        csv->sheet.cells[i].text = text;
        text += csv->sheet.cells[i].length;
    }
}

static bool feed(csv_t *csv, qb_span_t text)
{
    return csv_parse(&csv->parser, text.text, text.length, keep_cell, end_row,
                     csv) == text.length;
}

/* A carriage return in a name is kept, unless the file ends lines with them. */
static qb_span_t line_end(const csv_t *csv, qb_cursor_t cursor)
{
    return qb_span_of(cursor.had_return && !csv->has_returns ? "\r\n" : "\n");
}

/* Feeds lines until the row ends. QBID_DONE if a quote is never closed. */
static qbid_status_t parse_row(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    csv_t *csv = trace->state;
    qb_span_t line = qb_sheet_text(&csv->sheet);
    for (int lines = 1; feed(csv, line) && feed(csv, line_end(csv, *cursor)) &&
                        csv->rows == 0 && lines < QB_MAX_RECORD_LINES;
         lines++)
        QB_TRY(qb_source_peek(&trace->source, cursor, &line));
    if (csv->out_of_memory || csv_error(&csv->parser) == CSV_ENOMEM)
        return qb_fail_memory(&trace->error);
    return QBID_OK;
}

static qbid_status_t split(qbid_trace_t *trace, qb_cursor_t *cursor)
{
    csv_t *csv = trace->state;
    qb_sheet_t *sheet = &csv->sheet;
    if (qb_span_is_blank(qb_sheet_text(sheet)))
        return QBID_OK;
    if (sheet->width == 0)
        csv->has_returns = cursor->had_return;
    csv->length = csv->rows = 0;
    csv->out_of_memory = false;
    qb_cursor_t ahead = *cursor;
    qbid_status_t status = parse_row(trace, &ahead);
    bool parsed = csv->rows == 1 && csv_error(&csv->parser) == CSV_SUCCESS;
    csv_fini(&csv->parser, NULL, NULL, NULL);
    if (status == QBID_DONE && cursor->unterminated && !trace->previewing)
        return qb_truncated(trace);
    if (status != QBID_DONE)
        QB_TRY(status);

    place_cells(csv);
    bool one_line = ahead.lines == cursor->lines;
    if (parsed && (sheet->width == 0 || qb_sheet_fits(sheet) ||
                   (one_line && !sheet->dialect.from_slurm))) {
        *cursor = ahead;
        return QBID_OK;
    }
    /* Then its quotes are just characters, as from sacct --delimiter=,. */
    return qb_split_bare(trace, cursor);
}

static int is_padding(unsigned char c)
{
    return c == ' ';
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    csv_t *csv = trace->state;
    if (!csv->sheet.started) {
        csv_init(&csv->parser, CSV_STRICT);
        csv_set_space_func(&csv->parser, is_padding);
        csv_set_blk_size(&csv->parser, GROWTH);
    }
    csv->sheet.split = split;
    csv->sheet.guarded = true;
    qb_sheet_find_delimiter(trace, matched);
    csv_set_delim(&csv->parser, (unsigned char)csv->sheet.delimiter[0]);
    return qb_sheet_start(trace, matched);
}

static void release(void *state)
{
    csv_t *csv = state;
    csv_free(&csv->parser);
    free(csv->cells);
    qb_sheet_release(&csv->sheet);
}

const qb_log_format_t qb_csv_format = {
    .name = "csv",
    .match = match,
    .state_size = sizeof(csv_t),
    .start = start,
    .next = qb_sheet_next,
    .release = release,
};
