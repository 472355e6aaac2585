#include "core/collections/array.h"

#include <stdlib.h>
#include <string.h>

#define SMALLEST_CAPACITY 4

bool qb_array_grow(void *items, size_t *capacity, size_t needed,
                   size_t item_size)
{
    size_t wanted = *capacity ? 2 * *capacity : SMALLEST_CAPACITY;
    if (wanted < needed)
        wanted = needed;
    size_t bytes;
    if (__builtin_mul_overflow(wanted, item_size, &bytes))
        return false;

    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, bytes);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void qb_sort_numbers(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
}
