#include "profile/ranking.h"

static bool precedes(const qb_rank_t *a, const qb_rank_t *b)
{
    return a->key < b->key || (a->key == b->key && a->tie < b->tie);
}

static void store(qb_ranking_t *heap, size_t index, qb_rank_t rank)
{
    heap->ranks[index] = rank;
    if (rank.place)
        *rank.place = index + 1;
}

/* Carries a hole up or down to where `rank` belongs, and fills it. */
static void settle(qb_ranking_t *heap, size_t hole, qb_rank_t rank)
{
    while (hole > 0 && precedes(&rank, &heap->ranks[(hole - 1) / 2])) {
        store(heap, hole, heap->ranks[(hole - 1) / 2]);
        hole = (hole - 1) / 2;
    }
    for (size_t child = 2 * hole + 1; child < heap->count;
         child = 2 * hole + 1) {
        if (child + 1 < heap->count &&
            precedes(&heap->ranks[child + 1], &heap->ranks[child]))
            child++;
        if (!precedes(&heap->ranks[child], &rank))
            break;
        store(heap, hole, heap->ranks[child]);
        hole = child;
    }
    store(heap, hole, rank);
}

void qb_ranking_put(qb_ranking_t *heap, qb_rank_t rank)
{
    bool present = rank.place && *rank.place;
    settle(heap, present ? *rank.place - 1 : heap->count++, rank);
}

void qb_ranking_remove(qb_ranking_t *heap, size_t place)
{
    if (!place)
        return;
    if (heap->ranks[place - 1].place)
        *heap->ranks[place - 1].place = 0;
    heap->count--;
    if (place <= heap->count)
        settle(heap, place - 1, heap->ranks[heap->count]);
}
