#include "market/agenda.h"

#include "core/array.h"

#include <math.h>
#include <stdlib.h>

bool qb_agenda_reserve(qb_agenda_t *agenda, size_t count)
{
    if (!qb_reserve(agenda->heap, agenda->heap_capacity, count) ||
        !qb_reserve(agenda->places, agenda->place_capacity, count))
        return false;
    while (agenda->owners < count)
        agenda->places[agenda->owners++] = 0;
    return true;
}

void qb_agenda_release(qb_agenda_t *agenda)
{
    free(agenda->heap);
    free(agenda->places);
}

static bool is_sooner(const qb_timer_t *one, const qb_timer_t *other)
{
    if (one->time != other->time)
        return one->time < other->time;
    if (one->kind != other->kind)
        return one->kind < other->kind;
    return one->rank < other->rank;
}

static void put(qb_agenda_t *agenda, size_t index, const qb_timer_t *timer)
{
    agenda->heap[index] = *timer;
    agenda->places[timer->owner] = (uint32_t)index + 1;
}

/* Stores a timer where it belongs, starting from a free place. */
static void sift(qb_agenda_t *agenda, size_t hole, qb_timer_t timer)
{
    const qb_timer_t *heap = agenda->heap;

    while (hole && is_sooner(&timer, &heap[(hole - 1) / 2])) {
        put(agenda, hole, &heap[(hole - 1) / 2]);
        hole = (hole - 1) / 2;
    }
    for (size_t child; (child = 2 * hole + 1) < agenda->count; hole = child) {
        if (child + 1 < agenda->count)
            child += is_sooner(&heap[child + 1], &heap[child]);
        if (!is_sooner(&heap[child], &timer))
            break;
        put(agenda, hole, &heap[child]);
    }
    put(agenda, hole, &timer);
}

void qb_agenda_set(qb_agenda_t *agenda, qb_timer_t timer)
{
    uint32_t place = agenda->places[timer.owner];

    if (isinf(timer.time))
        qb_agenda_cancel(agenda, timer.owner);
    else if (place)
        sift(agenda, place - 1, timer);
    else
        sift(agenda, agenda->count++, timer);
}

void qb_agenda_cancel(qb_agenda_t *agenda, uint32_t owner)
{
    uint32_t place = agenda->places[owner];

    if (!place)
        return;
    agenda->places[owner] = 0;
    if (place - 1 < --agenda->count)
        sift(agenda, place - 1, agenda->heap[agenda->count]);
}
