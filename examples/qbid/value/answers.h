/* A user's answers in a table: its headings, names and numbers. */
#ifndef VALUE_ANSWERS_H
#define VALUE_ANSWERS_H

#include <glib.h>
#include <qbid/sheet.h>

typedef struct answers {
    const char *path;
    qbid_sheet_t *sheet; /* Release it with qbid_sheet_free(). */
    size_t rows, columns;
} answers_t;

/* Leaves with a message that says what was `expected` if it finds no header. */
answers_t answers_read(const char *path, qbid_header_fn is_header,
                       const char *expected);

/* Leaves with a message unless the cell holds one number beyond doubt. */
double answers_number(const answers_t *answers, size_t row, size_t column);

_Noreturn void die_in_row(const answers_t *answers, size_t row,
                          const char *pattern, ...) G_GNUC_PRINTF(3, 4);
_Noreturn void die_in_cell(const answers_t *answers, size_t row, size_t column,
                           const char *problem);

/* Whether a cell is one of the words, but for case, spaces and punctuation. */
bool cell_is_one_of(const char *cell, const char *const *words);

/* Whether a heading is empty, or is that of row numbers or remarks. */
bool is_remark_heading(const char *heading);

/* The first column whose cell in a row is one of the words, or -1. */
int find_column(const qbid_sheet_t *sheet, size_t row,
                const char *const *words);

/* Equal for names that differ only in case, spacing or form. Use g_free. */
char *name_key(const char *name);

/* Names, numbered in the order in which they first appear. */
typedef struct names {
    GHashTable *numbers;  /* From 1, by name_key(). */
    GPtrArray *spellings; /* The first of each, lent by the sheet. */
} names_t;

names_t names_new(void);
void names_release(names_t *names);

/* The number of a cell's name, new or not. Leaves if the cell is empty. */
unsigned names_number(names_t *names, const answers_t *answers, size_t row,
                      size_t column);

#endif
