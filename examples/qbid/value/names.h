/* Names from a sheet, numbered in the order in which they first appear. */
#ifndef VALUE_NAMES_H
#define VALUE_NAMES_H

#include "value/sheet.h"

typedef struct names {
    GHashTable *numbers;  /* By name_key(). */
    GPtrArray *spellings; /* The first of each, lent by the sheet. */
} names_t;

names_t names_new(void);
void names_release(names_t *names);

/* The number of a cell's name, new or not. Leaves if the cell is empty. */
unsigned names_number(names_t *names, const sheet_t *sheet, const row_t *row,
                      size_t column);

#endif
