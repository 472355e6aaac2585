/* A binary min-heap whose entries can be moved and removed. */
#ifndef QB_RANKING_H
#define QB_RANKING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct qb_rank {
    double key;
    uint64_t tie; /* Unique, so that the order never depends on history. */
    /* The heap keeps the entry's position from 1 here, or 0. May be NULL. */
    size_t *place;
} qb_rank_t;

/* All zeros is empty. Reserve with qb_reserve(heap.ranks, heap.capacity, n). */
typedef struct qb_ranking {
    qb_rank_t *ranks; /* The least is first. */
    size_t count, capacity;
} qb_ranking_t;

/* Moves the entry if it is in the heap. Else adds it, into reserved room. */
void qb_ranking_put(qb_ranking_t *heap, qb_rank_t rank);

/* Removes the entry at a position from 1; 0 does nothing. */
void qb_ranking_remove(qb_ranking_t *heap, size_t place);

/* The structure whose `member` is the place of the least entry. */
#define qb_ranking_first(heap, type, member) \
    ((type *)(void *)((char *)(heap)->ranks[0].place - offsetof(type, member)))

#endif
