#include "core/collections/table.h"

#include "core/collections/hash.h"

#include <stdlib.h>
#include <string.h>

#define SMALLEST_CAPACITY 4
#define LARGEST_CAPACITY ((size_t)1 << 30)

/* What stands in front of each record. Links are entry numbers. */
typedef struct entry {
    uint64_t key;
    uint32_t older, newer;
    uint32_t chained; /* The next in this bucket, or the next spare. */
    uint32_t number;
} entry_t;

static entry_t *entry_at(const qb_table_t *table, uint32_t number)
{
    return (entry_t *)(table->entries + (number - 1) * table->stride);
}

static void *record_at(const qb_table_t *table, uint32_t number)
{
    return number ? entry_at(table, number) + 1 : NULL;
}

static uint32_t *bucket_of(const qb_table_t *table, uint64_t key)
{
    return &table->buckets[qb_hash_mix(key) & (table->capacity - 1)];
}

static void chain(qb_table_t *table, entry_t *entry)
{
    uint32_t *bucket = bucket_of(table, entry->key);
    entry->chained = *bucket;
    *bucket = entry->number;
}

static void link_as_newest(qb_table_t *table, entry_t *entry)
{
    entry->older = table->newest;
    entry->newer = 0;
    if (table->newest)
        entry_at(table, table->newest)->newer = entry->number;
    else
        table->oldest = entry->number;
    table->newest = entry->number;
}

static void unlink_from_order(qb_table_t *table, const entry_t *entry)
{
    if (entry->older)
        entry_at(table, entry->older)->newer = entry->newer;
    else
        table->oldest = entry->newer;
    if (entry->newer)
        entry_at(table, entry->newer)->older = entry->older;
    else
        table->newest = entry->older;
}

void qb_table_init(qb_table_t *table, size_t record_size)
{
    *table =
        (qb_table_t){.stride = sizeof(entry_t) + (record_size + 7) / 8 * 8};
}

void qb_table_release(qb_table_t *table)
{
    free(table->entries);
    free(table->buckets);
    *table = (qb_table_t){.stride = table->stride};
}

bool qb_table_reserve(qb_table_t *table, size_t extra)
{
    if (extra <= table->capacity - table->count)
        return true;
    if (extra > LARGEST_CAPACITY - table->count)
        return false;
    size_t capacity = SMALLEST_CAPACITY, bytes;
    while (capacity < table->count + extra)
        capacity *= 2;
    if (__builtin_mul_overflow(capacity, table->stride, &bytes))
        return false;

    uint32_t *buckets = calloc(capacity, sizeof *buckets);
    unsigned char *entries = buckets ? realloc(table->entries, bytes) : NULL;
    if (!entries) {
        free(buckets);
        return false;
    }
    free(table->buckets);
    table->entries = entries;
    table->buckets = buckets;
    table->capacity = capacity;
    for (uint32_t n = table->oldest; n; n = entry_at(table, n)->newer)
        chain(table, entry_at(table, n));
    return true;
}

void *qb_table_find(const qb_table_t *table, uint64_t key)
{
    uint32_t number = table->count ? *bucket_of(table, key) : 0;
    while (number && entry_at(table, number)->key != key)
        number = entry_at(table, number)->chained;
    return record_at(table, number);
}

void *qb_table_add(qb_table_t *table, uint64_t key)
{
    if (!qb_table_reserve(table, 1))
        return NULL;
    uint32_t number = table->spare;
    if (number)
        table->spare = entry_at(table, number)->chained;
    else
        number = (uint32_t)++table->used;

    entry_t *entry = entry_at(table, number);
    memset(entry, 0, table->stride);
    entry->key = key;
    entry->number = number;
    chain(table, entry);
    link_as_newest(table, entry);
    table->count++;
    return entry + 1;
}

void qb_table_remove(qb_table_t *table, void *record)
{
    entry_t *entry = (entry_t *)record - 1;
    uint32_t *link = bucket_of(table, entry->key);
    while (*link != entry->number)
        link = &entry_at(table, *link)->chained;
    *link = entry->chained;
    unlink_from_order(table, entry);
    entry->chained = table->spare;
    table->spare = entry->number;
    table->count--;
}

void qb_table_touch(qb_table_t *table, void *record)
{
    entry_t *entry = (entry_t *)record - 1;
    unlink_from_order(table, entry);
    link_as_newest(table, entry);
}

void *qb_table_use(qb_table_t *table, uint64_t key, size_t most)
{
    void *record = qb_table_find(table, key);
    if (record) {
        qb_table_touch(table, record);
        return record;
    }
    if (table->count >= most)
        qb_table_remove(table, qb_table_oldest(table));
    return qb_table_add(table, key);
}

void *qb_table_oldest(const qb_table_t *table)
{
    return record_at(table, table->oldest);
}

void *qb_table_next(const qb_table_t *table, const void *record)
{
    return record_at(table, ((const entry_t *)record - 1)->newer);
}

uint64_t qb_table_key(const void *record)
{
    return ((const entry_t *)record - 1)->key;
}

size_t qb_table_bytes(const qb_table_t *table)
{
    return table->capacity * (table->stride + sizeof *table->buckets);
}
