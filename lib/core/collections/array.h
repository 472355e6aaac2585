/* Growing an array that the caller keeps as a pointer and a capacity. */
#ifndef QB_CORE_ARRAY_H
#define QB_CORE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* `items` is the address of the array's pointer. */
bool qb_array_grow(void *items, size_t *capacity, size_t needed,
                   size_t item_size);

/*
 * Makes room for `needed` items, at least doubling. False, with nothing
 * changed, if memory runs out. `items` and `capacity` are lvalues.
 */
#define qb_reserve(items, capacity, needed)                                   \
    ((needed) <= (capacity) || qb_array_grow(&(items), &(capacity), (needed), \
                                             sizeof(__typeof__(*(items)))))

/* Sorts upwards. No value may be NaN. */
void qb_sort_numbers(double *values, size_t count);

#endif
