#include "profile/ledger.h"

#include "core/array.h"
#include "core/numeric.h"

#include <float.h>
#include <stdlib.h>

bool qb_ledger_init(qb_ledger_t *ledger, size_t window)
{
    *ledger = (qb_ledger_t){.window = window, .horizon = -DBL_MAX};
    qb_table_init(&ledger->keys, 0);
    return qb_table_reserve(&ledger->keys, window) &&
           qb_reserve(ledger->by_end.entries, ledger->by_end.capacity, window);
}

void qb_ledger_release(qb_ledger_t *ledger)
{
    qb_table_release(&ledger->keys);
    free(ledger->by_end.entries);
}

size_t qb_ledger_bytes(const qb_ledger_t *ledger)
{
    return qb_table_bytes(&ledger->keys) +
           ledger->by_end.capacity * sizeof(qb_heap_entry_t);
}

bool qb_ledger_has(const qb_ledger_t *ledger, uint64_t key)
{
    return key && qb_table_find(&ledger->keys, key);
}

void qb_ledger_enter(qb_ledger_t *ledger, uint64_t key, double end)
{
    if (!key || qb_ledger_has(ledger, key))
        return;
    if (ledger->by_end.count == ledger->window) {
        qb_heap_entry_t earliest = ledger->by_end.entries[0];
        ledger->horizon = qb_max(ledger->horizon, qb_min(end, earliest.key));
        if (end < earliest.key)
            return;
        qb_table_remove(&ledger->keys,
                        qb_table_find(&ledger->keys, earliest.tie));
        qb_heap_remove(&ledger->by_end, 1);
    }
    qb_table_add(&ledger->keys, key);
    qb_heap_put(&ledger->by_end, (qb_heap_entry_t){.key = end, .tie = key});
}

void qb_put_ledger(qb_writer_t *writer, const qb_ledger_t *ledger)
{
    qb_put_f64(writer, ledger->horizon);
    qb_put_u32(writer, (uint32_t)ledger->by_end.count);
    for (size_t i = 0; i < ledger->by_end.count; i++) {
        qb_put_u64(writer, ledger->by_end.entries[i].tie);
        qb_put_f64(writer, ledger->by_end.entries[i].key);
    }
}

void qb_get_ledger(qb_reader_t *reader, qb_ledger_t *ledger)
{
    ledger->horizon = qb_get_f64(reader);
    size_t count =
        qb_get_count(reader, sizeof(uint64_t) + sizeof(double), ledger->window);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        qb_ledger_enter(ledger, key, qb_get_f64(reader));
    }
}
