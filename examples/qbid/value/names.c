#include "value/names.h"

names_t names_new(void)
{
    return (names_t){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        g_ptr_array_new()};
}

void names_release(names_t *names)
{
    g_hash_table_unref(names->numbers);
    g_ptr_array_unref(names->spellings);
}

unsigned names_number(names_t *names, const sheet_t *sheet, const row_t *row,
                      size_t column)
{
    if (!*row_cell(row, column))
        die_in_cell(sheet, row, column, "is empty");
    char *key = name_key(row->cells[column]);
    const unsigned *known = g_hash_table_lookup(names->numbers, key);
    if (known) {
        g_free(key);
        return *known;
    }
    unsigned number = names->spellings->len;
    g_hash_table_insert(names->numbers, key, g_memdup2(&number, sizeof number));
    g_ptr_array_add(names->spellings, row->cells[column]);
    return number;
}
