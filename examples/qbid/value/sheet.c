#include "value/sheet.h"

#include "common/errors.h"
#include "value/number.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MAX_BYTES (8 << 20)
#define MAX_ROWS 100000
#define MAX_CELLS 2000000
#define MAX_COLUMNS 1000
#define MAX_TITLE_ROWS 50
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct splitter {
    GArray *rows;
    GPtrArray *cells;
    unsigned line, row_line;
    size_t cell_count;
} splitter_t;

/* Also Excel's hint, which names the separator. */
static bool is_comment(const char *line)
{
    return (line[0] == '#' && (line[1] == ' ' || line[1] == '#')) ||
           g_str_has_prefix(line, "sep=");
}

static size_t line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    if (text[length] == '\r' && text[length + 1] == '\n')
        length++;
    return length + (text[length] != '\0');
}

static char *read_text(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        die_input("%s: cannot open: %s", path, g_strerror(errno));
    char *text = g_malloc(MAX_BYTES + 1);
    size_t size = fread(text, 1, MAX_BYTES + 1, file);
    if (ferror(file))
        die_input("%s: cannot read: %s", path, g_strerror(errno));
    if (file != stdin)
        fclose(file);
    if (size > MAX_BYTES)
        die_input("%s: larger than the limit of %d MiB", path, MAX_BYTES >> 20);
    if (size == 0)
        die_input("%s: the file is empty", path);
    text[size] = '\0';

    const char *end = NULL;
    if (!g_utf8_validate(text, (gssize)size, &end)) {
        unsigned line = 1;
        for (const char *at = text; at < end; at++)
            line += *at == '\n';
        die_input("%s:%u: not UTF-8 text; save the file as \"CSV UTF-8\"", path,
                  line);
    }
    return text;
}

/* Also trims the spaces that g_strstrip() does not know, such as U+00A0. */
static char *trimmed(const char *text, size_t size)
{
    const char *end = text + size;
    while (text < end && g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    while (text < end &&
           g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return g_strndup(text, (size_t)(end - text));
}

static void add_cell(void *text, size_t size, void *data)
{
    splitter_t *splitter = data;
    if (splitter->cells->len == 0)
        splitter->row_line = splitter->line;
    if (splitter->cells->len <= MAX_COLUMNS)
        g_ptr_array_add(splitter->cells, trimmed(size ? text : "", size));
    splitter->cell_count++;
}

static void end_row(int terminator, void *data)
{
    splitter_t *splitter = data;
    GPtrArray *cells = splitter->cells;
    (void)terminator;
    while (cells->len && !*(char *)cells->pdata[cells->len - 1])
        g_ptr_array_remove_index(cells, cells->len - 1);
    if (!cells->len)
        return;
    row_t row = {.line = splitter->row_line, .count = cells->len};
    g_ptr_array_add(cells, NULL);
    row.cells = (char **)g_ptr_array_steal(cells, NULL);
    g_array_append_val(splitter->rows, row);
}

static void release_row(void *row)
{
    g_strfreev(((row_t *)row)->cells);
}

static int is_blank(unsigned char byte)
{
    return byte == ' ';
}

/* Stops after `most` rows, or at the limit on cells, which sets *is_cut. */
static GArray *split(const char *text, char separator, size_t most,
                     bool *is_cut)
{
    splitter_t splitter = {.rows = g_array_new(false, false, sizeof(row_t)),
                           .cells = g_ptr_array_new_with_free_func(g_free)};
    struct csv_parser parser;
    g_array_set_clear_func(splitter.rows, release_row);
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_blank);
    while (*text && splitter.rows->len <= most &&
           splitter.cell_count <= MAX_CELLS) {
        size_t length = line_length(text);
        splitter.line++;
        if (!is_comment(text) && csv_parse(&parser, text, length, add_cell,
                                           end_row, &splitter) != length)
            die_input("%s", csv_strerror(csv_error(&parser)));
        text += length;
    }
    csv_fini(&parser, add_cell, end_row, &splitter);
    csv_free(&parser);
    g_ptr_array_unref(splitter.cells);
    *is_cut = splitter.rows->len > most || splitter.cell_count > MAX_CELLS;
    return splitter.rows;
}

/* The index of the header among the first rows, or -1. */
static int find_header(const char *text, char separator,
                       header_test_fn is_header)
{
    bool is_cut = false;
    GArray *rows = split(text, separator, MAX_TITLE_ROWS + 2, &is_cut);
    int found = -1;
    for (guint i = 0; found < 0 && i < MIN(rows->len, MAX_TITLE_ROWS); i++)
        if (is_header(&g_array_index(rows, row_t, i), rows->len - i))
            found = (int)i;
    g_array_unref(rows);
    return found;
}

/* A cell past the last heading means that a separator has split a value. */
static void check_rows(sheet_t *sheet)
{
    const row_t *header = sheet_row(sheet, 0);
    if (sheet->rows->len == 1)
        die_input("%s:%u: there are no rows below the header", sheet->path,
                  header->line);
    if (header->count > MAX_COLUMNS)
        die_input("%s:%u: more than the limit of %d columns", sheet->path,
                  header->line, MAX_COLUMNS);
    for (guint i = 1; i < sheet->rows->len; i++) {
        const row_t *row = sheet_row(sheet, i);
        if (row->count > header->count)
            die_input("%s:%u: %u cells under %u headings; put quotes around a "
                      "value that contains the separator",
                      sheet->path, row->line, row->count, header->count);
    }
}

/* Files that were joined end to end repeat their header. */
static void drop_repeated_headers(GArray *rows)
{
    row_t *all = &g_array_index(rows, row_t, 0);
    guint kept = 1;
    for (guint i = 1; i < rows->len; i++) {
        row_t row = all[i];
        if (!g_strv_equal((const char *const *)row.cells,
                          (const char *const *)all[0].cells)) {
            all[i] = all[kept];
            all[kept++] = row;
        }
    }
    g_array_remove_range(rows, kept, rows->len - kept);
}

sheet_t sheet_read(const char *path, header_test_fn is_header,
                   const char *expected)
{
    char *whole = read_text(path);
    const char *text = whole;
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);

    sheet_t sheet = {.path = path};
    int header = -1;
    for (const char *next = "\t;,|"; *next && header < 0; next++) {
        sheet.separator = *next;
        header = find_header(text, *next, is_header);
    }
    if (header < 0)
        die_input("%s: found no header; expected %s", path, expected);
    bool is_cut = false;
    sheet.rows =
        split(text, sheet.separator, (size_t)header + 1 + MAX_ROWS, &is_cut);
    g_free(whole);
    if (is_cut)
        die_input("%s: more than the limit of %d rows or %d cells", path,
                  MAX_ROWS, MAX_CELLS);
    g_array_remove_range(sheet.rows, 0, (guint)header);
    drop_repeated_headers(sheet.rows);
    check_rows(&sheet);
    sheet.decimal_mark = find_decimal_mark(&sheet);
    return sheet;
}

void sheet_release(sheet_t *sheet)
{
    g_array_unref(sheet->rows);
}

bool cell_is_one_of(const char *cell, const char *const *words)
{
    GString *letters = g_string_new(NULL);
    for (; *cell; cell++)
        if (!g_ascii_isspace(*cell) && !strchr("_.?():", *cell) &&
            (*cell != '-' || !letters->len))
            g_string_append_c(letters, g_ascii_tolower(*cell));
    bool is_found = g_strv_contains(words, letters->str);
    g_string_free(letters, true);
    return is_found;
}

bool is_aside(const char *heading)
{
    static const char *const asides[] = {
        "",           "#",       "id",    "no",      "profile",
        "respondent", "note",    "notes", "comment", "comments",
        "remark",     "remarks", NULL};
    return cell_is_one_of(heading, asides);
}

int row_find(const row_t *header, const char *const *words)
{
    for (unsigned column = 0; column < header->count; column++)
        if (cell_is_one_of(header->cells[column], words))
            return (int)column;
    return -1;
}

char *name_key(const char *name)
{
    char *folded = g_utf8_casefold(name, -1);
    char *key = g_utf8_normalize(folded, -1, G_NORMALIZE_ALL);
    char *kept = key;
    for (const char *at = key; *at; at++)
        if (!g_ascii_isspace(*at) && *at != '_')
            *kept++ = *at;
    if (kept > key + 1 && kept[-1] == '.')
        kept--;
    *kept = '\0';
    g_free(folded);
    return key;
}

void die_in_cell(const sheet_t *sheet, const row_t *row, size_t column,
                 const char *problem)
{
    const char *cell = row_cell(row, column);
    const char *heading = row_cell(sheet_row(sheet, 0), column);
    if (!*cell)
        die_input("%s:%u: '%.60s' is empty", sheet->path, row->line, heading);
    die_input("%s:%u: '%.60s' under '%.60s' %s", sheet->path, row->line, cell,
              heading, problem);
}
