#include "bid/helpers.h"

static qbid_qtable_t *make_table(const char *settings)
{
    qbid_options_t *options = make_options(settings);
    qbid_qtable_t *table = NULL;
    assert_ok(qbid_qtable_new(options, &table, &error));
    qbid_options_free(options);
    return table;
}

static void reward(qbid_qtable_t *table, uint64_t state, uint32_t action,
                   double amount)
{
    assert_ok(qbid_qtable_update(table, state, action, amount, NULL, &error));
}

static double value_of(const qbid_qtable_t *table, uint64_t state,
                       uint32_t action)
{
    qbid_qentry_t entry = {.size = sizeof entry};
    assert_ok(qbid_qtable_get(table, state, action, &entry, &error));
    return entry.value;
}

START_TEST(a_value_is_the_mean_of_its_rewards)
{
    qbid_qtable_t *table = make_table("");
    qbid_qentry_t entry = {.size = sizeof entry};
    reward(table, 7, 3, -10);
    reward(table, 7, 3, -20);
    reward(table, 7, 3, -60);
    assert_ok(qbid_qtable_get(table, 7, 3, &entry, &error));
    assert_near(entry.value, -30);
    ck_assert(entry.visits == 3 && entry.state == 7 && entry.action == 3);
    ck_assert_int_eq(qbid_qtable_get(table, 7, 4, &entry, &error), QBID_DONE);
    ck_assert_int_eq(qbid_qtable_get(table, 8, 3, &entry, &error), QBID_DONE);
    qbid_qtable_free(table);
}
END_TEST

START_TEST(a_fixed_rate_moves_part_of_the_way)
{
    qbid_qtable_t *table = make_table("alpha=0.5 per-visit=no");
    reward(table, 1, 1, -40);
    assert_near(value_of(table, 1, 1), -20);
    reward(table, 1, 1, -30);
    assert_near(value_of(table, 1, 1), -25);
    qbid_qtable_free(table);
}
END_TEST

START_TEST(the_rate_per_visit_stops_falling_at_alpha)
{
    qbid_qtable_t *table = make_table("alpha=0.5");
    reward(table, 1, 1, 8);
    reward(table, 1, 1, 0);
    reward(table, 1, 1, 0);
    assert_near(value_of(table, 1, 1), 2);
    qbid_qtable_free(table);
}
END_TEST

START_TEST(the_next_state_counts_at_a_discount)
{
    qbid_qtable_t *table = make_table("gamma=0.9");
    uint64_t known = 2;
    uint64_t unknown = 3;
    reward(table, known, 1, -50);
    reward(table, known, 2, -10);
    assert_ok(qbid_qtable_update(table, 1, 1, -1, &known, &error));
    assert_ok(qbid_qtable_update(table, 1, 2, -1, &unknown, &error));
    assert_near(value_of(table, 1, 1), -10);
    assert_near(value_of(table, 1, 2), -1);
    qbid_qtable_free(table);
}
END_TEST

START_TEST(only_tried_actions_are_ranked_and_ties_go_to_the_lowest)
{
    qbid_qtable_t *table = make_table("");
    qbid_qentry_t best = {.size = sizeof best};
    ck_assert_int_eq(qbid_qtable_best_action(table, 1, &best, &error),
                     QBID_DONE);
    reward(table, 1, 90, -5);
    reward(table, 1, 50, -9);
    reward(table, 1, 70, -5);
    assert_ok(qbid_qtable_best_action(table, 1, &best, &error));
    ck_assert_uint_eq(best.action, 70);
    qbid_qtable_free(table);
}
END_TEST

/* Appends the state and the action as two digits, and stops at three entries.
 */
static bool note_entry(const qbid_qentry_t *entry, void *data)
{
    uint64_t *digits = data;
    *digits = *digits * 100 + entry->state * 10 + entry->action;
    return *digits < 100000;
}

START_TEST(the_longest_idle_state_goes_first)
{
    qbid_qtable_t *table = make_table("max-states=2");
    uint64_t digits = 0;
    reward(table, 1, 5, 0);
    reward(table, 2, 5, 0);
    reward(table, 1, 4, 0);
    reward(table, 3, 7, 0);
    reward(table, 3, 6, 0);
    qbid_qtable_each(table, note_entry, &digits);
    ck_assert_uint_eq(qbid_qtable_states(table), 2);
    ck_assert_uint_eq(digits, 141536);
    qbid_qtable_free(table);
}
END_TEST

START_TEST(bad_input_is_refused_and_changes_nothing)
{
    qbid_options_t *options = make_options("alpha=1.5");
    qbid_qtable_t *table = NULL;
    qbid_option_info_t info = {.size = sizeof info};
    assert_fails(qbid_qtable_new(options, &table, &error), QBID_ERR_INVALID,
                 "'alpha'");
    qbid_options_free(options);
    assert_ok(qbid_qtable_option(0, &info, &error));
    ck_assert_str_eq(info.name, "alpha");

    table = make_table("");
    assert_fails(qbid_qtable_update(table, 1, 1, NAN, NULL, &error),
                 QBID_ERR_INVALID, "reward");
    ck_assert_uint_eq(qbid_qtable_states(table), 0);
    for (uint32_t action = 0; action < QBID_MAX_ACTIONS; action++)
        reward(table, 1, action, 0);
    assert_fails(
        qbid_qtable_update(table, 1, QBID_MAX_ACTIONS, 0, NULL, &error),
        QBID_ERR_LIMIT, "4096 actions");
    qbid_qtable_free(table);
}
END_TEST

START_TEST(copies_keep_values_visits_and_options)
{
    qbid_qtable_t *tables[4] = {make_table("alpha=0.4")};
    void *bytes = NULL;
    size_t size = 0;
    reward(tables[0], 1, 1, 10);
    reward(tables[0], 1, 1, 30);
    assert_ok(qbid_qtable_clone(tables[0], &tables[1], &error));
    assert_ok(qbid_qtable_save(tables[0], &bytes, &size, &error));
    assert_ok(qbid_qtable_load(bytes, size, &tables[2], &error));
    assert_ok(qbid_qtable_save_file(tables[0], scratch_path("q"), &error));
    assert_ok(qbid_qtable_load_file(scratch_path("q"), &tables[3], &error));
    for (size_t i = 0; i < 4; i++) {
        reward(tables[i], 1, 1, 0);
        assert_near(value_of(tables[i], 1, 1), 12);
        qbid_qtable_free(tables[i]);
    }
    qbid_free(bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_value_is_the_mean_of_its_rewards);
    tcase_add_test(tests, a_fixed_rate_moves_part_of_the_way);
    tcase_add_test(tests, the_rate_per_visit_stops_falling_at_alpha);
    tcase_add_test(tests, the_next_state_counts_at_a_discount);
    tcase_add_test(tests,
                   only_tried_actions_are_ranked_and_ties_go_to_the_lowest);
    tcase_add_test(tests, the_longest_idle_state_goes_first);
    tcase_add_test(tests, bad_input_is_refused_and_changes_nothing);
    tcase_add_test(tests, copies_keep_values_visits_and_options);
}
