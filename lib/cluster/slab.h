/*
 * Memory for many small records. What is given back is used again, so a steady
 * state does not allocate, and releasing the slab frees all of it at once.
 */
#ifndef QB_CLUSTER_SLAB_H
#define QB_CLUSTER_SLAB_H

#include <stdbool.h>
#include <stddef.h>

#define QB_SLAB_CLASSES 256

/* All zeros is an empty slab. */
typedef struct qb_slab {
    void *chunks;
    unsigned char *next;
    size_t left, total;
    void *spare[QB_SLAB_CLASSES];
} qb_slab_t;

void qb_slab_release(qb_slab_t *slab);

/* After this, small records of so many bytes in all need no allocation. */
bool qb_slab_reserve(qb_slab_t *slab, size_t bytes);

/* Zeroed and aligned to 16 bytes; NULL if memory runs out. */
void *qb_slab_take(qb_slab_t *slab, size_t size);

/* `size` is as when it was taken. Accepts NULL. */
void qb_slab_give(qb_slab_t *slab, void *record, size_t size);

/* A copy of a text; NULL if memory runs out. */
const char *qb_slab_text(qb_slab_t *slab, const char *text);

/* Accepts NULL. */
void qb_slab_give_text(qb_slab_t *slab, const char *text);

#endif
