/* A small table in memory, read with the parts that read a log's tables. */
#include "core/collections/array.h"
#include "trace/notation.h"
#include "trace/source.h"
#if QB_HAVE_CSV
#include "trace/table/quoted.h"
#endif

#include <math.h>
#include <qbid/sheet.h>
#include <stdlib.h>

#define MAX_MIB 8
#define MAX_ROWS 100000
#define MAX_CELLS 2000000
#define MAX_COLUMNS 1000
#define MAX_TITLE_ROWS 50

typedef struct qb_sheet_row {
    size_t line, width;
    char **cells; /* In one block with their text. */
} qb_sheet_row_t;

struct qbid_sheet {
    qb_sheet_row_t *rows;
    size_t count, capacity, cell_count;
    qb_decimal_mark_t mark;
    char name[];
};

#define fail_at_line(sheet, line, err, status, ...) \
    qb_fail_at(err, status, ((qb_place_t){(sheet)->name, line, 0}), __VA_ARGS__)

static void clear_rows(qbid_sheet_t *sheet)
{
    while (sheet->count)
        free(sheet->rows[--sheet->count].cells);
    sheet->cell_count = 0;
}

void qbid_sheet_free(qbid_sheet_t *sheet)
{
    if (!sheet)
        return;
    clear_rows(sheet);
    free(sheet->rows);
    free(sheet);
}

size_t qbid_sheet_rows(const qbid_sheet_t *sheet)
{
    return sheet ? sheet->count : 0;
}

size_t qbid_sheet_width(const qbid_sheet_t *sheet, size_t row)
{
    return row < qbid_sheet_rows(sheet) ? sheet->rows[row].width : 0;
}

size_t qbid_sheet_line(const qbid_sheet_t *sheet, size_t row)
{
    return row < qbid_sheet_rows(sheet) ? sheet->rows[row].line : 0;
}

const char *qbid_sheet_cell(const qbid_sheet_t *sheet, size_t row,
                            size_t column)
{
    return column < qbid_sheet_width(sheet, row)
               ? sheet->rows[row].cells[column]
               : "";
}

qbid_status_t qbid_sheet_number(const qbid_sheet_t *sheet, size_t row,
                                size_t column, double *value, qbid_error_t *err)
{
    if (!sheet || !value)
        return qb_fail_null(err);
    const char *cell = qbid_sheet_cell(sheet, row, column);
    const char *heading = qbid_sheet_cell(sheet, 0, column);
    size_t line = qbid_sheet_line(sheet, row);
    if (!*cell)
        return fail_at_line(sheet, line, err, QBID_ERR_FORMAT,
                            "'%.60s' is empty", heading);
    qb_notation_t notation = {.mark = sheet->mark};
    qb_parsed_t parsed =
        qb_parse_typed_number(qb_span_of(cell), &notation, value);
    if (parsed == QB_PARSED)
        return QBID_OK;
    return fail_at_line(
        sheet, line, err, QBID_ERR_FORMAT, "'%.60s' under '%.60s' %s", cell,
        heading,
        parsed == QB_MALFORMED
            ? "is not a number"
            : "could have thousands or decimals; write it "
              "without a thousands mark, or with a fourth decimal");
}

#if QB_HAVE_CSV
static qb_decimal_mark_t find_decimal_mark(const qbid_sheet_t *sheet,
                                           char separator)
{
    bool shown[QB_MARK_COMMA + 1] = {false};
    for (size_t row = 1; row < sheet->count; row++)
        for (size_t column = 0; column < sheet->rows[row].width; column++) {
            qb_notation_t notation = {0};
            double value = 0;
            qb_span_t cell = qb_span_of(sheet->rows[row].cells[column]);
            if (qb_parse_typed_number(cell, &notation, &value) == QB_PARSED)
                shown[notation.mark] = true;
        }
    if (shown[QB_MARK_COMMA])
        return shown[QB_MARK_POINT] ? QB_MARK_UNKNOWN : QB_MARK_COMMA;
    return shown[QB_MARK_POINT] || separator == ',' ? QB_MARK_POINT
                                                    : QB_MARK_UNKNOWN;
}

static bool add_row(qbid_sheet_t *sheet, size_t line, qb_span_t *cells,
                    size_t count)
{
    size_t width = 0, bytes = 0;
    for (size_t i = 0; i < count; i++) {
        cells[i].length = strnlen(cells[i].text, cells[i].length);
        cells[i] = qb_trim_blanks(cells[i]);
        bytes += cells[i].length + 1;
        width = cells[i].length ? i + 1 : width;
    }
    if (width == 0)
        return true;
    if (!qb_reserve(sheet->rows, sheet->capacity, sheet->count + 1))
        return false;
    char **block = malloc(width * sizeof *block + bytes);
    if (!block)
        return false;
    char *end = (char *)(block + width);
    for (size_t i = 0; i < width; i++) {
        block[i] = end;
        end = mempcpy(end, cells[i].text, cells[i].length);
        *end++ = '\0';
    }
    sheet->rows[sheet->count++] = (qb_sheet_row_t){line, width, block};
    return true;
}

/* Also Excel's hint, which names the separator, and Markdown's fence. */
static bool is_comment(qb_span_t line)
{
    return qb_span_starts(line, "# ") || qb_span_starts(line, "##") ||
           qb_span_starts(line, "sep=") || qb_span_starts(line, "```");
}

/* Stops after `most` rows, or with QBID_ERR_FORMAT at a quote left open. */
static qbid_status_t split_rows(qbid_sheet_t *sheet, qb_source_t *source,
                                qb_csv_splitter_t *splitter, char separator,
                                size_t most)
{
    clear_rows(sheet);
    qb_cursor_t cursor = {0};
    qb_span_t text;
    while (sheet->count < most && sheet->cell_count <= MAX_CELLS &&
           qb_source_peek(source, &cursor, &text) == QBID_OK) {
        if (qb_span_is_blank(text) || is_comment(text))
            continue;
        size_t line = (size_t)cursor.lines;
        bool parsed = false;
        if (qb_csv_split(splitter, source, text, separator, &cursor, &parsed) ==
                QBID_ERR_NOMEM ||
            !add_row(sheet, line, splitter->cells,
                     splitter->count < splitter->most ? splitter->count
                                                      : splitter->most))
            return qb_fail_memory(source->err);
        if (!parsed)
            return fail_at_line(
                sheet, line, source->err, QBID_ERR_FORMAT,
                "a quote is never closed, or a line end is out of place");
        sheet->cell_count += splitter->count;
    }
    return QBID_OK;
}

static bool same_row(const qb_sheet_row_t *a, const qb_sheet_row_t *b)
{
    for (size_t i = 0; a->width == b->width && i < a->width; i++)
        if (strcmp(a->cells[i], b->cells[i]) != 0)
            return false;
    return a->width == b->width;
}

/* Drops the titles, and the headers of files that were joined end to end. */
static void start_at(qbid_sheet_t *sheet, size_t header)
{
    for (size_t i = 0; i < header; i++)
        free(sheet->rows[i].cells);
    const qb_sheet_row_t headings = sheet->rows[0] = sheet->rows[header];
    size_t kept = 1;
    for (size_t i = header + 1; i < sheet->count; i++)
        if (same_row(&headings, &sheet->rows[i]))
            free(sheet->rows[i].cells);
        else
            sheet->rows[kept++] = sheet->rows[i];
    sheet->count = kept;
}

/* A cell past the last heading means that a separator has split a value. */
static qbid_status_t check_rows(const qbid_sheet_t *sheet, qbid_error_t *err)
{
    size_t width = qbid_sheet_width(sheet, 0), line = qbid_sheet_line(sheet, 0);
    if (sheet->count == 1)
        return fail_at_line(sheet, line, err, QBID_ERR_FORMAT,
                            "there are no rows below the header");
    if (width > MAX_COLUMNS)
        return fail_at_line(sheet, line, err, QBID_ERR_LIMIT,
                            "more than the limit of %d columns", MAX_COLUMNS);
    for (size_t i = 1; i < sheet->count; i++)
        if (sheet->rows[i].width > width)
            return fail_at_line(sheet, sheet->rows[i].line, err,
                                QBID_ERR_FORMAT,
                                "%zu cells under %zu headings; put quotes "
                                "around a value that contains the separator",
                                sheet->rows[i].width, width);
    return QBID_OK;
}

static qbid_status_t take_rows(qbid_sheet_t *sheet, qb_source_t *source,
                               qb_csv_splitter_t *splitter, char separator,
                               size_t header)
{
    const size_t most = header + 1 + MAX_ROWS;
    QB_TRY(split_rows(sheet, source, splitter, separator, most + 1));
    if (sheet->count > most || sheet->cell_count > MAX_CELLS)
        return fail_at_line(sheet, 0, source->err, QBID_ERR_LIMIT,
                            "more than the limit of %d rows or %d cells",
                            MAX_ROWS, MAX_CELLS);
    start_at(sheet, header);
    sheet->mark = find_decimal_mark(sheet, separator);
    return check_rows(sheet, source->err);
}

static qbid_status_t find_rows(qbid_sheet_t *sheet, qb_source_t *source,
                               qb_csv_splitter_t *splitter,
                               qbid_header_fn is_header, void *data)
{
    for (const char *separator = "\t;,|"; *separator; separator++) {
        if (split_rows(sheet, source, splitter, *separator,
                       MAX_TITLE_ROWS + 1) == QBID_ERR_NOMEM)
            return QBID_ERR_NOMEM;
        for (size_t row = 0; row < sheet->count && row < MAX_TITLE_ROWS; row++)
            if (is_header ? is_header(sheet, row, data)
                          : sheet->rows[row].width > 1)
                return take_rows(sheet, source, splitter, *separator, row);
    }
    return fail_at_line(sheet, 0, source->err, QBID_ERR_REFUSED,
                        "found no header");
}

static qbid_status_t fill(qbid_sheet_t *sheet, qb_source_t *source,
                          qbid_header_fn is_header, void *data)
{
    QB_TRY(qb_source_start(source));
    while (!source->ended && source->end <= (size_t)MAX_MIB << 20)
        QB_TRY(qb_source_widen(source));
    if (source->end > (size_t)MAX_MIB << 20)
        return fail_at_line(sheet, 0, source->err, QBID_ERR_LIMIT,
                            "larger than the limit of %d MiB", MAX_MIB);
    qb_span_t cells[MAX_COLUMNS + 1];
    qb_csv_splitter_t splitter;
    qb_csv_init(&splitter, cells, QB_COUNT(cells), false);
    qbid_status_t status = find_rows(sheet, source, &splitter, is_header, data);
    qb_csv_release(&splitter);
    return status;
}
#else
static qbid_status_t fill(qbid_sheet_t *sheet, qb_source_t *source,
                          qbid_header_fn is_header, void *data)
{
    (void)is_header;
    (void)data;
    return fail_at_line(sheet, 0, source->err, QBID_ERR_UNSUPPORTED,
                        "this build of libqbid does not read CSV");
}
#endif

/* Without `read`, the name is a path. */
static qbid_status_t make(const char *name, qbid_read_fn read,
                          qbid_header_fn is_header, void *data,
                          qbid_sheet_t **out, qbid_error_t *err)
{
    qbid_sheet_t *sheet = calloc(1, sizeof *sheet + strlen(name) + 1);
    if (!sheet)
        return qb_fail_memory(err);
    memcpy(sheet->name, name, strlen(name) + 1);
    qbid_error_t problem;
    qb_source_t source = {
        .name = name, .err = &problem, .read = read, .data = data};
    qbid_status_t status = read ? QBID_OK : qb_source_open(&source, &problem);
    if (status == QBID_OK)
        status = fill(sheet, &source, is_header, data);
    qb_source_release(&source);
    if (status == QBID_OK) {
        *out = sheet;
        return QBID_OK;
    }
    qbid_sheet_free(sheet);
    if (err)
        *err = problem;
    return status;
}

qbid_status_t qbid_sheet_load(const char *path, qbid_header_fn is_header,
                              void *data, qbid_sheet_t **out, qbid_error_t *err)
{
    return path && out ? make(path, NULL, is_header, data, out, err)
                       : qb_fail_null(err);
}

qbid_status_t qbid_sheet_read(const char *name, qbid_read_fn read,
                              qbid_header_fn is_header, void *data,
                              qbid_sheet_t **out, qbid_error_t *err)
{
    return name && read && out ? make(name, read, is_header, data, out, err)
                               : qb_fail_null(err);
}
