#include "profile/jobs/seen.h"

#include "core/collections/array.h"
#include "core/numeric.h"

#include <float.h>
#include <stdlib.h>

bool qb_profile_seen_init(qb_profile_seen_t *seen, size_t window)
{
    *seen = (qb_profile_seen_t){.window = window, .horizon = -DBL_MAX};
    qb_table_init(&seen->keys, 0);
    return qb_table_reserve(&seen->keys, window) &&
           qb_reserve(seen->by_end.entries, seen->by_end.capacity, window);
}

void qb_profile_seen_release(qb_profile_seen_t *seen)
{
    qb_table_release(&seen->keys);
    free(seen->by_end.entries);
}

size_t qb_profile_seen_bytes(const qb_profile_seen_t *seen)
{
    return qb_table_bytes(&seen->keys) +
           seen->by_end.capacity * sizeof(qb_heap_entry_t);
}

bool qb_profile_seen_has(const qb_profile_seen_t *seen, uint64_t key)
{
    return key && qb_table_find(&seen->keys, key);
}

void qb_profile_seen_enter(qb_profile_seen_t *seen, uint64_t key, double end)
{
    if (!key || qb_profile_seen_has(seen, key))
        return;
    if (seen->by_end.count == seen->window) {
        qb_heap_entry_t earliest = seen->by_end.entries[0];
        seen->horizon = qb_max(seen->horizon, qb_min(end, earliest.key));
        if (end < earliest.key)
            return;
        qb_table_remove(&seen->keys, qb_table_find(&seen->keys, earliest.tie));
        qb_heap_remove(&seen->by_end, 1);
    }
    qb_table_add(&seen->keys, key);
    qb_heap_put(&seen->by_end, (qb_heap_entry_t){.key = end, .tie = key});
}

void qb_profile_put_seen(qb_writer_t *writer, const qb_profile_seen_t *seen)
{
    qb_put_f64(writer, seen->horizon);
    qb_put_u32(writer, (uint32_t)seen->by_end.count);
    for (size_t i = 0; i < seen->by_end.count; i++) {
        qb_put_u64(writer, seen->by_end.entries[i].tie);
        qb_put_f64(writer, seen->by_end.entries[i].key);
    }
}

void qb_profile_get_seen(qb_reader_t *reader, qb_profile_seen_t *seen)
{
    seen->horizon = qb_get_f64(reader);
    size_t count =
        qb_get_count(reader, sizeof(uint64_t) + sizeof(double), seen->window);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        qb_profile_seen_enter(seen, key, qb_get_f64(reader));
    }
}
