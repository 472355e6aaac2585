#include "core/collections/heap.h"

static bool precedes(const qb_heap_entry_t *a, const qb_heap_entry_t *b)
{
    return a->key < b->key || (a->key == b->key && a->tie < b->tie);
}

static void store(qb_heap_t *heap, size_t index, qb_heap_entry_t entry)
{
    heap->entries[index] = entry;
    if (entry.place)
        *entry.place = index + 1;
}

/* Carries a hole up or down to where `entry` belongs, and fills it. */
static void settle(qb_heap_t *heap, size_t hole, qb_heap_entry_t entry)
{
    while (hole > 0 && precedes(&entry, &heap->entries[(hole - 1) / 2])) {
        store(heap, hole, heap->entries[(hole - 1) / 2]);
        hole = (hole - 1) / 2;
    }
    for (size_t child = 2 * hole + 1; child < heap->count;
         child = 2 * hole + 1) {
        if (child + 1 < heap->count &&
            precedes(&heap->entries[child + 1], &heap->entries[child]))
            child++;
        if (!precedes(&heap->entries[child], &entry))
            break;
        store(heap, hole, heap->entries[child]);
        hole = child;
    }
    store(heap, hole, entry);
}

void qb_heap_put(qb_heap_t *heap, qb_heap_entry_t entry)
{
    bool present = entry.place && *entry.place;
    settle(heap, present ? *entry.place - 1 : heap->count++, entry);
}

void qb_heap_remove(qb_heap_t *heap, size_t place)
{
    if (!place)
        return;
    if (heap->entries[place - 1].place)
        *heap->entries[place - 1].place = 0;
    heap->count--;
    if (place <= heap->count)
        settle(heap, place - 1, heap->entries[heap->count]);
}
