/*
 * Records of one size under 64-bit keys, kept in order of use, so that the
 * longest idle can go first and iteration never depends on a hash.
 *
 * A pointer to a record holds until the next add or reserve. Records are
 * aligned to 8 bytes.
 */
#ifndef QB_CORE_TABLE_H
#define QB_CORE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct qb_table {
    size_t count;
    size_t stride; /* Bytes of a record with its links. */
    size_t capacity, used;
    unsigned char *entries;
    uint32_t *buckets;              /* One per entry of capacity. */
    uint32_t oldest, newest, spare; /* Entry numbers from 1; 0 is none. */
} qb_table_t;

/* Allocates nothing. */
void qb_table_init(qb_table_t *table, size_t record_size);

/* Frees the table's memory and leaves it empty. Accepts an all-zero table. */
void qb_table_release(qb_table_t *table);

/* After this, the next `extra` adds cannot fail. False if memory runs out. */
bool qb_table_reserve(qb_table_t *table, size_t extra);

/* NULL if the key is absent. */
void *qb_table_find(const qb_table_t *table, uint64_t key);

/* Adds a zeroed record, as the newest, under an absent key. NULL if no memory.
 */
void *qb_table_add(qb_table_t *table, uint64_t key);

void qb_table_remove(qb_table_t *table, void *record);

/* Makes a record the newest. */
void qb_table_touch(qb_table_t *table, void *record);

/*
 * The record under a key, as the newest. A new one is zeroed and, past `most`,
 * replaces the oldest. NULL if memory runs out.
 */
void *qb_table_use(qb_table_t *table, uint64_t key, size_t most);

/* Iteration from the oldest to the newest; NULL at the end. */
void *qb_table_oldest(const qb_table_t *table);
void *qb_table_next(const qb_table_t *table, const void *record);

uint64_t qb_table_key(const void *record);

size_t qb_table_bytes(const qb_table_t *table);

#endif
