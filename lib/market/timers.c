#include "market/timers.h"

#include "core/collections/array.h"

#include <math.h>
#include <stdlib.h>

/* A tie in the heap is the kind above the rank. */
#define RANK_BITS 56

bool qb_timers_reserve(qb_timers_t *timers, size_t count)
{
    size_t capacity = timers->capacity;

    if (!qb_reserve(timers->heap.entries, timers->heap.capacity, count) ||
        !qb_reserve(timers->places, timers->capacity, count))
        return false;
    /* The heap points at the places, which may have moved. */
    for (size_t i = 0; capacity != timers->capacity && i < timers->owners; i++)
        if (timers->places[i])
            timers->heap.entries[timers->places[i] - 1].place =
                &timers->places[i];
    while (timers->owners < count)
        timers->places[timers->owners++] = 0;
    return true;
}

void qb_timers_release(qb_timers_t *timers)
{
    free(timers->heap.entries);
    free(timers->places);
}

void qb_timers_set(qb_timers_t *timers, qb_market_timer_t timer)
{
    uint64_t tie = (uint64_t)timer.kind << RANK_BITS | timer.rank;

    if (isinf(timer.time))
        qb_timers_cancel(timers, timer.owner);
    else
        qb_heap_put(
            &timers->heap,
            (qb_heap_entry_t){timer.time, tie, &timers->places[timer.owner]});
}

qb_market_timer_t qb_timers_at(const qb_timers_t *timers, size_t index)
{
    const qb_heap_entry_t *entry = &timers->heap.entries[index];

    return (qb_market_timer_t){
        .time = entry->key,
        .rank = entry->tie & ((UINT64_C(1) << RANK_BITS) - 1),
        .owner = (uint32_t)(entry->place - timers->places),
        .kind = (qb_market_timer_kind_t)(entry->tie >> RANK_BITS)};
}
