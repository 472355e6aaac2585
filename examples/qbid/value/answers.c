#include "value/answers.h"

#include "common/errors.h"
#include "log/input.h"

#include <string.h>

answers_t answers_read(const char *path, qbid_header_fn is_header,
                       const char *expected)
{
    answers_t answers = {.path = path};
    input_t *input = input_open(path);
    qbid_error_t err;
    qbid_status_t status = qbid_sheet_read(path, input_read, is_header, input,
                                           &answers.sheet, &err);
    input_close(input);
    if (status == QBID_ERR_REFUSED)
        die_input("%s; expected %s", err.message, expected);
    check_input(status, &err);
    answers.rows = qbid_sheet_rows(answers.sheet);
    answers.columns = qbid_sheet_width(answers.sheet, 0);
    for (size_t row = 0; row < answers.rows; row++)
        for (size_t i = 0; i < qbid_sheet_width(answers.sheet, row); i++)
            if (!g_utf8_validate(qbid_sheet_cell(answers.sheet, row, i), -1,
                                 NULL))
                die_in_row(&answers, row,
                           "not UTF-8 text; save the file as \"CSV UTF-8\"");
    return answers;
}

double answers_number(const answers_t *answers, size_t row, size_t column)
{
    double value = 0;
    qbid_error_t err;
    check_input(qbid_sheet_number(answers->sheet, row, column, &value, &err),
                &err);
    return value;
}

void die_in_row(const answers_t *answers, size_t row, const char *pattern, ...)
{
    char problem[600];
    va_list args;
    va_start(args, pattern);
    g_vsnprintf(problem, sizeof problem, pattern, args);
    va_end(args);
    die_input("%s:%zu: %s", answers->path, qbid_sheet_line(answers->sheet, row),
              problem);
}

void die_in_cell(const answers_t *answers, size_t row, size_t column,
                 const char *problem)
{
    const char *cell = qbid_sheet_cell(answers->sheet, row, column);
    const char *heading = qbid_sheet_cell(answers->sheet, 0, column);
    if (!*cell)
        die_in_row(answers, row, "'%.60s' is empty", heading);
    die_in_row(answers, row, "'%.60s' under '%.60s' %s", cell, heading,
               problem);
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

bool is_remark_heading(const char *heading)
{
    static const char *const headings[] = {
        "",           "#",       "id",    "no",      "profile",
        "respondent", "note",    "notes", "comment", "comments",
        "remark",     "remarks", NULL};
    return cell_is_one_of(heading, headings);
}

int find_column(const qbid_sheet_t *sheet, size_t row, const char *const *words)
{
    for (size_t column = 0; column < qbid_sheet_width(sheet, row); column++)
        if (cell_is_one_of(qbid_sheet_cell(sheet, row, column), words))
            return (int)column;
    return -1;
}

char *name_key(const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return g_strdup(name);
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

names_t names_new(void)
{
    return (names_t){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_ptr_array_new()};
}

void names_release(names_t *names)
{
    g_hash_table_unref(names->numbers);
    g_ptr_array_unref(names->spellings);
}

unsigned names_number(names_t *names, const answers_t *answers, size_t row,
                      size_t column)
{
    const char *name = qbid_sheet_cell(answers->sheet, row, column);
    if (!*name)
        die_in_cell(answers, row, column, "is empty");
    char *key = name_key(name);
    unsigned number =
        GPOINTER_TO_UINT(g_hash_table_lookup(names->numbers, key));
    if (!number) {
        g_ptr_array_add(names->spellings, (char *)name);
        number = names->spellings->len;
    }
    g_hash_table_insert(names->numbers, key, GUINT_TO_POINTER(number));
    return number - 1;
}
