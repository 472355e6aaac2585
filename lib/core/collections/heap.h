/* A binary min-heap whose entries can be moved and removed. */
#ifndef QB_CORE_HEAP_H
#define QB_CORE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct qb_heap_entry {
    double key;
    uint64_t tie; /* Unique, so that the order never depends on history. */
    /* The heap keeps the entry's position from 1 here, or 0. May be NULL. */
    size_t *place;
} qb_heap_entry_t;

/* All zeros is empty. Reserve with qb_reserve(heap.entries, heap.capacity, n).
 */
typedef struct qb_heap {
    qb_heap_entry_t *entries; /* The least is first. */
    size_t count, capacity;
} qb_heap_t;

/* Moves the entry if it is in the heap. Else adds it, into reserved room. */
void qb_heap_put(qb_heap_t *heap, qb_heap_entry_t entry);

/* Removes the entry at a position from 1; 0 does nothing. */
void qb_heap_remove(qb_heap_t *heap, size_t place);

/* The structure whose `member` is the place of the least entry. */
#define qb_heap_first(heap, type, member)                \
    ((type *)(void *)((char *)(heap)->entries[0].place - \
                      offsetof(type, member)))

#endif
