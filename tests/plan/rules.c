/* The management's policy. */
#include "plan/helpers.h"

START_TEST(admit_refuses_with_the_rule)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 9);
    set_rules(planner,
              "when known(wall_time) and wall_time > 48h: admit = false\n"
              "when user_jobs >= 2: admit = false\n");
    assert_fails(try_submit(planner, 0, 1, 1, 49 * HOUR), QBID_ERR_REFUSED,
                 "wall_time > 48h");
    submit(planner, 0, 1, .user = "ann");
    submit(planner, 0, 2, .user = "ann");
    submit(planner, 0, 3, .user = "bob");
    assert_fails(try_submit(planner, 0, 4, .user = "ann"), QBID_ERR_REFUSED,
                 "user_jobs >= 2");
    assert_ok(qbid_planner_cancel(planner, 1, 0, &error));
    submit(planner, 0, 4, .user = "ann");
    assert_ok(qbid_planner_set_policy(planner, NULL, &error));
    submit(planner, 0, 5, 1, 49 * HOUR, .user = "ann");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_fixed_score_goes_first_until_another_job_is_overdue)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 1);
    set_rules(planner, "when user == \"boss\": score = 10");
    submit(planner, 0, 1, 1, 600, .user = "ann");
    submit(planner, 0, 2, 1, 1200, .user = "boss");
    assert_starts(planner, 0, "2");
    finish(planner, 10 * DAY, 2);
    submit(planner, 10 * DAY, 3, 1, 1200, .user = "boss");
    assert_starts(planner, 10 * DAY, "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_cost_of_waiting_weighs_a_job)
{
    qbid_planner_t *planner = make_planner("default", "", 1);
    set_rules(planner, "price = 2 * valuation\nscore = -price * flow_time");
    submit(planner, 0, 1, 1, 100, .valuation = 1);
    submit(planner, 0, 2, 1, 300, .valuation = 2.9);
    ck_assert_str_eq(proposed(planner, 0), "1");
    submit(planner, 0, 3, 1, 300, .valuation = 3.1);
    ck_assert_str_eq(proposed(planner, 0), "3");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_rule_that_fails_refuses_nothing_silently)
{
    qbid_planner_t *planner = make_planner("default", "", 4);
    set_rules(planner, "score = 1 / (cpus - 2)");
    assert_fails(try_submit(planner, 0, 1, 2), QBID_ERR_INVALID, "site.policy");
    ck_assert_uint_eq(info_of(planner).waiting, 0);
    qbid_planner_free(planner);
}
END_TEST

static int32_t six_hours_east(double time, void *data)
{
    (void)time;
    (void)data;
    return 6 * 3600;
}

START_TEST(rules_see_local_time_also_in_a_clone)
{
    qbid_planner_t *planner = make_planner("default", "", 4);
    set_rules(planner, "when hour >= 8: admit = false");
    submit(planner, 3 * HOUR, 1);
    qbid_planner_set_time_zone(planner, six_hours_east, NULL);
    qbid_planner_t *clone = NULL;
    assert_ok(qbid_planner_clone(planner, &clone, &error));
    assert_fails(try_submit(clone, 3 * HOUR, 2), QBID_ERR_REFUSED, "hour >= 8");
    qbid_planner_free(clone);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, admit_refuses_with_the_rule, 0, PLANNERS);
    tcase_add_loop_test(tests,
                        a_fixed_score_goes_first_until_another_job_is_overdue,
                        0, PLANNERS - 1);
    tcase_add_test(tests, a_cost_of_waiting_weighs_a_job);
    tcase_add_test(tests, a_rule_that_fails_refuses_nothing_silently);
    tcase_add_test(tests, rules_see_local_time_also_in_a_clone);
}
