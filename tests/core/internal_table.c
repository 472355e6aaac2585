#include "support/support.h"

#include "core/collections/table.h"

#include <qbid/random.h>

#include <string.h>

#define KEYS 100

static void assert_order(const qb_table_t *table, const uint64_t *order,
                         size_t count)
{
    size_t i = 0;
    for (const uint64_t *record = qb_table_oldest(table); record;
         record = qb_table_next(table, record), i++)
        if (i == count || qb_table_key(record) != order[i] ||
            *record != 3 * order[i])
            ck_abort_msg("record %zu is wrong", i);
    ck_assert(i == count && table->count == count);
}

START_TEST(a_table_behaves_as_a_list_in_order_of_use)
{
    qb_table_t table;
    qb_table_init(&table, sizeof(uint64_t));
    uint64_t order[KEYS];
    size_t count = 0;
    qbid_random_t random;
    qbid_random_seed(&random, 11, 0);
    for (int step = 0; step < 3000; step++) {
        uint64_t key = qbid_random_below(&random, KEYS);
        size_t at = 0;
        while (at < count && order[at] != key)
            at++;
        uint64_t *record = qb_table_find(&table, key);
        ck_assert_int_eq(record != NULL, at < count);

        bool removes = record && qbid_random_below(&random, 2);
        if (record)
            memmove(order + at, order + at + 1, (--count - at) * sizeof *order);
        if (!removes)
            order[count++] = key;

        if (removes)
            qb_table_remove(&table, record);
        else if (record)
            qb_table_touch(&table, record);
        else
            *(uint64_t *)qb_table_add(&table, key) += 3 * key;
        assert_order(&table, order, count);
    }
    /* Removed entries are used again. */
    ck_assert_uint_le(table.capacity, 128);
    qb_table_release(&table);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_table_behaves_as_a_list_in_order_of_use);
}
