#include "plan/lineup.h"

#include "core/array.h"
#include "core/numeric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Any two neighbouring blocks hold more than this, which bounds their count. */
#define HALF (QB_BLOCK_SLOTS / 2)

void qb_lineup_release(qb_lineup_t *lineup)
{
    free(lineup->blocks);
    free(lineup->pages);
}

bool qb_lineup_reserve(qb_lineup_t *lineup, size_t total)
{
    size_t blocks = 2 * (total / HALF) + 1;
    return qb_reserve(lineup->blocks, lineup->block_capacity, blocks) &&
           qb_reserve(lineup->pages, lineup->page_capacity, blocks);
}

static bool precedes(const qb_order_t *a, const qb_order_t *b)
{
    if (a->standing != b->standing)
        return a->standing > b->standing;
    return a->rank != b->rank ? a->rank < b->rank : a->serial < b->serial;
}

static qb_slot_t *slots_of(qb_lineup_t *lineup, size_t block)
{
    return lineup->pages[lineup->blocks[block].page];
}

/* The last block that does not begin after `order`, or else the first. */
static size_t find_block(const qb_lineup_t *lineup, const qb_order_t *order)
{
    size_t low = 0;
    size_t high = lineup->used;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (precedes(order, &qb_lineup_slots(lineup, middle)->order))
            high = middle;
        else
            low = middle;
    }
    return low;
}

/* The first slot that does not precede `order`. */
static size_t find_slot(const qb_slot_t *slots, size_t count,
                        const qb_order_t *order)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (precedes(&slots[middle].order, order))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void include(qb_block_t *block, const qb_slot_t *slot)
{
    block->least_cpus = qb_min(block->least_cpus, slot->cpus);
    block->least_hope = qb_min(block->least_hope, slot->hope);
    block->least_limit = qb_min(block->least_limit, slot->limit);
}

static void summarise(qb_lineup_t *lineup, size_t index)
{
    qb_block_t block = lineup->blocks[index];
    const qb_slot_t *slots = slots_of(lineup, index);
    block.least_cpus = block.least_hope = block.least_limit = INFINITY;
    for (size_t i = 0; i < block.count; i++)
        include(&block, &slots[i]);
    lineup->blocks[index] = block;
}

static void open_block(qb_lineup_t *lineup, size_t index)
{
    qb_block_t *blocks = lineup->blocks;
    if (lineup->used == lineup->made) {
        blocks[lineup->made].page = (uint32_t)lineup->made;
        lineup->made++;
    }
    uint32_t page = blocks[lineup->used].page;
    memmove(blocks + index + 1, blocks + index,
            (lineup->used - index) * sizeof *blocks);
    blocks[index] = (qb_block_t){page, 0, INFINITY, INFINITY, INFINITY};
    lineup->used++;
}

static void close_block(qb_lineup_t *lineup, size_t index)
{
    qb_block_t *blocks = lineup->blocks;
    qb_block_t spare = blocks[index];
    lineup->used--;
    memmove(blocks + index, blocks + index + 1,
            (lineup->used - index) * sizeof *blocks);
    blocks[lineup->used] = spare;
}

static void split(qb_lineup_t *lineup, size_t index)
{
    open_block(lineup, index + 1);
    memcpy(slots_of(lineup, index + 1), slots_of(lineup, index) + HALF,
           HALF * sizeof(qb_slot_t));
    lineup->blocks[index].count = lineup->blocks[index + 1].count = HALF;
    summarise(lineup, index);
    summarise(lineup, index + 1);
}

/* Moves the next block into this one, if there is one and both are small. */
static void merge(qb_lineup_t *lineup, size_t index)
{
    qb_block_t *block = &lineup->blocks[index];
    if (index + 1 >= lineup->used || block[0].count + block[1].count > HALF)
        return;
    memcpy(slots_of(lineup, index) + block[0].count,
           slots_of(lineup, index + 1), block[1].count * sizeof(qb_slot_t));
    block[0].count += block[1].count;
    close_block(lineup, index + 1);
    summarise(lineup, index);
}

void qb_lineup_insert(qb_lineup_t *lineup, const qb_slot_t *slot)
{
    if (lineup->used == 0)
        open_block(lineup, 0);
    size_t index = find_block(lineup, &slot->order);
    if (lineup->blocks[index].count == QB_BLOCK_SLOTS) {
        split(lineup, index);
        index = find_block(lineup, &slot->order);
    }
    qb_block_t *block = &lineup->blocks[index];
    qb_slot_t *slots = slots_of(lineup, index);
    size_t place = find_slot(slots, block->count, &slot->order);
    memmove(slots + place + 1, slots + place,
            (block->count - place) * sizeof *slots);
    slots[place] = *slot;
    block->count++;
    include(block, slot);
    lineup->count++;
}

void qb_lineup_remove(qb_lineup_t *lineup, qb_order_t order)
{
    size_t index = find_block(lineup, &order);
    qb_block_t *block = &lineup->blocks[index];
    qb_slot_t *slots = slots_of(lineup, index);
    size_t place = find_slot(slots, block->count, &order);
    block->count--;
    lineup->count--;
    memmove(slots + place, slots + place + 1,
            (block->count - place) * sizeof *slots);
    if (block->count == 0) {
        close_block(lineup, index);
        return;
    }
    summarise(lineup, index);
    merge(lineup, index);
    if (index > 0)
        merge(lineup, index - 1);
}
