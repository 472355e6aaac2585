/* A small table as a person typed it or a spreadsheet saved it. */
#ifndef VALUE_SHEET_H
#define VALUE_SHEET_H

#include <glib.h>
#include <stdbool.h>

typedef struct row {
    unsigned line;
    char **cells; /* Trimmed, without the empty ones at the end. */
    unsigned count;
} row_t;

typedef struct sheet {
    const char *path;
    GArray *rows; /* Of row_t: the header, then every row that is not empty. */
    char separator;
    char decimal_mark; /* As the file's own numbers show it, or 0. */
} sheet_t;

/* Whether the first of these rows is the header that a command expects. */
typedef bool (*header_test_fn)(const row_t *rows, size_t count);

/*
 * Reads CSV from a file or "-", with the separator and the header row that pass
 * the test. Leaves with a message that says what was `expected` if none does.
 */
sheet_t sheet_read(const char *path, header_test_fn is_header,
                   const char *expected);
void sheet_release(sheet_t *sheet);

static inline const row_t *sheet_row(const sheet_t *sheet, size_t index)
{
    return &g_array_index(sheet->rows, row_t, index);
}

/* "" past the end. */
static inline const char *row_cell(const row_t *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

/* Whether only letter case, spaces and punctuation set a cell apart from a
 * word. */
bool cell_is_one_of(const char *cell, const char *const *words);

/* Whether a heading is empty, or is that of row numbers or remarks. */
bool is_aside(const char *heading);

/* The first column whose heading is one of the words, or -1. */
int row_find(const row_t *header, const char *const *words);

/* Equal for names that differ only in case, spacing or Unicode form. Use
 * g_free. */
char *name_key(const char *name);

_Noreturn void die_in_cell(const sheet_t *sheet, const row_t *row,
                           size_t column, const char *problem);

#endif
