/*
 * Jobs in a sorted order, in blocks, so that a change moves little memory and
 * a search for a job that fits reads it in sequence or skips it by the block.
 */
#ifndef QB_LINEUP_H
#define QB_LINEUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QB_BLOCK_SLOTS 64

/* The highest standing goes first, then the lowest rank, then the oldest. */
typedef struct qb_order {
    double standing, rank;
    uint64_t serial;
} qb_order_t;

/* What a plan must know of a job, without looking it up. */
typedef struct qb_slot {
    qb_order_t order;
    uint64_t key;
    double cpus, power; /* In thousandths. */
    double hope;        /* Seconds within which it may well end. */
    double limit;    /* Waiting: the request. Running: when the request ends. */
    double headroom; /* The share of the machine that it may not backfill. */
} qb_slot_t;

typedef struct qb_block {
    uint32_t page, count;
    double least_cpus, least_hope, least_limit;
} qb_block_t;

/* All zeros is an empty lineup. */
typedef struct qb_lineup {
    size_t count;
    /* The blocks in use, in order, and after them those that are spare. */
    qb_block_t *blocks;
    size_t used, made, block_capacity;
    qb_slot_t (*pages)[QB_BLOCK_SLOTS];
    size_t page_capacity;
} qb_lineup_t;

/* All zeros is the start. It holds until the lineup changes. */
typedef struct qb_cursor {
    size_t block, slot;
} qb_cursor_t;

void qb_lineup_release(qb_lineup_t *lineup);

/* Makes room for `total` slots in all. False if memory runs out. */
bool qb_lineup_reserve(qb_lineup_t *lineup, size_t total);

/* There must be room. */
void qb_lineup_insert(qb_lineup_t *lineup, const qb_slot_t *slot);

/* The slot must be there. */
void qb_lineup_remove(qb_lineup_t *lineup, qb_order_t order);

static inline const qb_slot_t *qb_lineup_slots(const qb_lineup_t *lineup,
                                               size_t block)
{
    return lineup->pages[lineup->blocks[block].page];
}

/* NULL if it is empty. */
static inline const qb_slot_t *qb_lineup_first(const qb_lineup_t *lineup)
{
    return lineup->count ? qb_lineup_slots(lineup, 0) : NULL;
}

/* NULL at the end. */
static inline const qb_slot_t *qb_lineup_next(const qb_lineup_t *lineup,
                                              qb_cursor_t *cursor)
{
    if (cursor->block == lineup->used)
        return NULL;
    const qb_slot_t *slot =
        qb_lineup_slots(lineup, cursor->block) + cursor->slot;
    if (++cursor->slot == lineup->blocks[cursor->block].count)
        *cursor = (qb_cursor_t){cursor->block + 1, 0};
    return slot;
}

#endif
