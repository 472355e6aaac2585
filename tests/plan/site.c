/* The model of Slurm. The expected values follow its documentation. */
#include "plan/helpers.h"

START_TEST(gaps_are_filled_only_by_the_periodic_pass)
{
    qbid_planner_t *planner = make_planner("site", _i ? "backfill=off" : "", 4);
    submit(planner, 1, 1, 3, 1000, .forecast = 10);
    submit(planner, 1, 2, 4, 100);
    submit(planner, 1, 3, 1, 2000, .forecast = 5);
    submit(planner, 1, 4, 1, 500);
    assert_starts(planner, 1, "1");
    ck_assert_double_eq(wake_time(planner, 1), _i ? INFINITY : 30);
    assert_starts(planner, 29, "");
    ck_assert_str_eq(proposed(planner, 30), _i ? "" : "4");
    assert_starts(planner, 30, _i ? "" : "4");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_main_pass_gives_up_on_a_partition_and_its_nodes)
{
    qbid_cluster_t *cluster = make_cluster("a,b,c", 4, 0);
    add_partition(cluster, "a", .name = "one");
    add_partition(cluster, "a,b", .name = "two");
    add_partition(cluster, "c", .name = "urgent", .tier = 2);
    assert_ok(qbid_cluster_set_total(cluster, "license:x", 1, &error));
    qbid_planner_t *planner = plan_on("site", "", cluster);
    submit(planner, 1, 1, 2, 100, .queue = "one");
    submit(planner, 1, 2, 4, 100, .queue = "one");
    submit(planner, 1, 3, 1, 10, .queue = "one");
    submit(planner, 1, 4, 1, 100, .queue = "two", .named = {{"license:x", 1}});
    submit(planner, 1, 5, 1, 100, .queue = "two");
    submit(planner, 1, 6, 1, 100, .queue = "urgent",
           .named = {{"license:x", 1}});
    assert_starts(planner, 1, "6 1 5");
    ck_assert_str_eq(nodes_of(planner, 5), "b");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_backfill_pass_keeps_whole_nodes)
{
    qbid_planner_t *planner =
        plan_on(_i ? "easy" : "site", "", make_cluster("n", 8, 0));
    submit(planner, 0, 1, 6, 600);
    submit(planner, 0, 2, 4, 600);
    submit(planner, 0, 3, 2, 6000);
    assert_starts(planner, 0, _i ? "1 3" : "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(each_backfill_parameter_has_its_effect)
{
    static const struct {
        const char *options, *started;
    } cases[] = {
        {"bf-resolution=1", "1 4 5 6"}, {"", "1 5 6"},
        {"bf-window=600", "1 3 4 5"},   {"bf-max-job-test=4", "1 5"},
        {"bf-max-job-part=3", "1"},     {"bf-max-job-user=3", "1 6"},
        {"bf-max-job-start=1", "1 5"},
    };
    qbid_planner_t *planner = make_planner("site", cases[_i].options, 10);
    submit(planner, 0, 1, 7, 630, .user = "ann");
    submit(planner, 0, 2, 10, 100, .user = "ann");
    submit(planner, 0, 3, 1, 5000, .user = "ann");
    submit(planner, 0, 4, 1, 620, .user = "ann");
    submit(planner, 0, 5, 1, 100, .user = "ann");
    submit(planner, 0, 6, 1, 100, .user = "bob");
    assert_starts(planner, 0, cases[_i].started);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(an_event_tries_only_the_first_jobs)
{
    qbid_planner_t *planner =
        make_planner("site", "queue-depth=2 backfill=off", 10);
    submit(planner, 1, 0, 1, 100, .tasks = 5);
    ck_assert_double_eq(wake_time(planner, 1), 60);
    assert_starts(planner, 1, "1 2");
    assert_starts(planner, 60, "3 4 5");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_priority_is_the_sum_of_its_factors)
{
    qbid_cluster_t *cluster = make_cluster("n[1-4]", 8, 0);
    add_partition(cluster, NULL, .name = "low", .priority = 5);
    add_partition(cluster, NULL, .name = "high", .priority = 20);
    assert_ok(qbid_cluster_set_qos(cluster, "normal", 1, &error));
    assert_ok(qbid_cluster_set_qos(cluster, "vip", 10, &error));
    qbid_planner_t *planner =
        plan_on("site",
                "weight-age=1000 max-age=10000 weight-fair-share=400 "
                "weight-size=160 weight-partition=80 weight-qos=50",
                cluster);
    assert_ok(qbid_planner_add_usage(planner, "ann", NULL, 100, 0, &error));
    submit(planner, 0, 1, 8, 100, .nodes = 2, .user = "ann", .queue = "low",
           .qos = "normal");
    submit(planner, 0, 2, 32, 100, .user = "bob", .queue = "high");
    assert_ok(qbid_planner_set_site_factor(planner, 1, 7, &error));
    /* Age 0.3, second of two users, size (2/4 + 8/32) / 2, 5/20 and 1/10. */
    ck_assert_double_eq_tol(listed(planner, 3000, 1).priority,
                            300 + 200 + 60 + 20 + 5 + 7, 1e-9);
    ck_assert_str_eq(proposed(planner, 3000), "2");
    assert_ok(qbid_planner_set_site_factor(planner, 1, 356, &error));
    ck_assert_str_eq(proposed(planner, 3000), "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(age_counts_only_up_to_its_limit)
{
    qbid_planner_t *planner =
        make_planner("site", "weight-age=1000 max-age=3000", 1);
    submit(planner, 0, 1, 1, 100);
    submit(planner, 1500, 2, 1, 100);
    assert_ok(qbid_planner_set_site_factor(planner, 2, 250, &error));
    ck_assert_str_eq(proposed(planner, 3600), "1");
    ck_assert_str_eq(proposed(planner, 3900), "2");
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gaps_are_filled_only_by_the_periodic_pass, 0, 2);
    tcase_add_test(tests, the_main_pass_gives_up_on_a_partition_and_its_nodes);
    tcase_add_loop_test(tests, the_backfill_pass_keeps_whole_nodes, 0, 2);
    tcase_add_loop_test(tests, each_backfill_parameter_has_its_effect, 0, 7);
    tcase_add_test(tests, an_event_tries_only_the_first_jobs);
    tcase_add_test(tests, the_priority_is_the_sum_of_its_factors);
    tcase_add_test(tests, age_counts_only_up_to_its_limit);
}
