#include "plan/helpers.h"
#include "plan/lineup.h"

#include <qbid/random.h>

#define SLOTS 2000

static qb_slot_t slot_number(size_t number)
{
    size_t rank = number / 3;
    return (qb_slot_t){.order = {0, (double)rank, number},
                       .key = number,
                       .cpus = (double)(number * 7 % 101),
                       .hope = (double)(number * 13 % 89),
                       .limit = (double)(number * 17 % 97)};
}

static bool agrees(const qb_lineup_t *lineup, const bool present[SLOTS])
{
    qb_cursor_t cursor = {0};
    for (size_t number = 0; number < SLOTS; number++) {
        if (!present[number])
            continue;
        const qb_block_t *block = &lineup->blocks[cursor.block];
        const qb_slot_t *slot = qb_lineup_next(lineup, &cursor);
        if (!slot || slot->key != number || block->least_cpus > slot->cpus ||
            block->least_hope > slot->hope || block->least_limit > slot->limit)
            return false;
    }
    return !qb_lineup_next(lineup, &cursor);
}

/* It fills and drains in turn, and must stay within the room reserved. */
START_TEST(a_lineup_agrees_with_a_plain_array)
{
    qb_lineup_t lineup = {0};
    ck_assert(qb_lineup_reserve(&lineup, SLOTS));
    bool present[SLOTS] = {false};
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (int step = 0; step < 60000; step++) {
        size_t number = (size_t)qbid_random_below(&random, SLOTS);
        bool wanted = step / 15000 % 2 == 0;
        qb_slot_t slot = slot_number(number);
        if (wanted && !present[number])
            qb_lineup_insert(&lineup, &slot);
        else if (!wanted && present[number])
            qb_lineup_remove(&lineup, slot.order);
        present[number] = wanted;
        if (step % 100 == 0)
            ck_assert(agrees(&lineup, present) &&
                      lineup.used <= 2 * (lineup.count / 32) + 1);
    }
    qb_lineup_release(&lineup);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_lineup_agrees_with_a_plain_array);
}
