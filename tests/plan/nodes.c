/* Where jobs go, and which can never run. */
#include "plan/helpers.h"

static qbid_planner_t *planner;

/* Three plain nodes, one with much memory, and one with two types of GPU. */
static qbid_cluster_t *make_mixed_cluster(void)
{
    qbid_cluster_t *cluster = make_cluster("g", 8, 64);
    assert_ok(qbid_cluster_add_nodes(cluster, "big", 8, 512, &error));
    assert_ok(qbid_cluster_add_nodes(cluster, "a,b,c", 8, 64, &error));
    assert_ok(
        qbid_cluster_set_node_resource(cluster, "g", "gpu:a100", 2, &error));
    assert_ok(
        qbid_cluster_set_node_resource(cluster, "g", "gpu:v100", 2, &error));
    assert_ok(qbid_cluster_set_node_features(cluster, "b", "rome,ib", &error));
    assert_ok(qbid_cluster_set_node_features(cluster, "c", "milan", &error));
    assert_ok(qbid_cluster_set_total(cluster, "license:x", 2, &error));
    add_partition(cluster, NULL, .name = "all",
                  .flags = QBID_PARTITION_DEFAULT);
    add_partition(cluster, "a", .name = "brief", .max_time = 600);
    add_partition(cluster, "b,c", .name = "whole", .max_nodes = 1,
                  .flags = QBID_PARTITION_EXCLUSIVE);
    return cluster;
}

static void open_planner(void)
{
    planner = plan_on("easy", "", make_mixed_cluster());
}

static void close_planner(void)
{
    qbid_planner_free(planner);
}

#define assert_on(key, nodes) ck_assert_str_eq(nodes_of(planner, key), nodes)

START_TEST(small_jobs_share_a_node_and_leave_the_scarce_ones)
{
    for (uint64_t key = 1; key <= 3; key++)
        submit(planner, 0, key, 3, 100);
    submit(planner, 0, 4, 2, 100);
    submit(planner, 0, 5, 8, 100);
    submit(planner, 0, 6, 8, 100);
    assert_starts(planner, 0, "1 2 3 4 5 6");
    const char *const expected[] = {"a", "a", "b", "a", "c", "big"};
    for (uint64_t key = 1; key <= 6; key++)
        assert_on(key, expected[key - 1]);
}
END_TEST

START_TEST(a_job_spreads_only_if_it_must_or_may)
{
    submit(planner, 0, 1, 25, 100, .nodes = 5);
    submit(planner, 0, 2, 6, 100);
    submit(planner, 0, 3, 6, 50, .spreads = true);
    assert_starts(planner, 0, "1 3");
    assert_on(3, "a b");
    ck_assert_double_eq(qbid_planner_node_share(planner, 3, 1, "cpu"), 3);
    finish(planner, 50, 3);
    finish(planner, 50, 1);
    submit(planner, 50, 4, 20, 100);
    assert_starts(planner, 50, "2 4");
    assert_on(2, "a");
    assert_on(4, "b c a big");
}
END_TEST

START_TEST(unequal_nodes_take_unequal_parts)
{
    qbid_cluster_t *cluster = make_cluster("small", 4, 0);
    assert_ok(qbid_cluster_add_nodes(cluster, "large", 16, 0, &error));
    assert_ok(qbid_planner_set_cluster(planner, cluster, &error));
    qbid_cluster_free(cluster);
    submit(planner, 0, 1, 19, 100, .nodes = 2);
    assert_starts(planner, 0, "1");
    assert_on(1, "large small");
    ck_assert_double_eq(qbid_planner_node_share(planner, 1, 1, "cpu"), 3);
}
END_TEST

START_TEST(requests_may_be_for_each_node)
{
    submit(planner, 0, 1, 12, 100,
           .named = {{"cpu", 4, QBID_PER_NODE}, {"memory", 60, QBID_PER_NODE}});
    assert_starts(planner, 0, "1");
    assert_on(1, "a b c");
    ck_assert_double_eq(qbid_planner_node_share(planner, 1, 2, "memory"), 60);
    ck_assert_double_eq(qbid_planner_node_share(planner, 1, 3, "memory"), 0);
}
END_TEST

START_TEST(a_job_that_lacks_a_gpu_holds_up_no_other)
{
    submit(planner, 0, 1, 1, 100, .gpus = 3);
    submit(planner, 0, 2, 1, 100, .named = {{"gpu:a100", 1}});
    submit(planner, 0, 3, 1, 100, .named = {{"gpu:v100", 1}});
    submit(planner, 0, 4, 8, 1000);
    assert_starts(planner, 0, "1 4 3");
    ck_assert_double_eq(qbid_planner_node_share(planner, 1, 0, "gpu:a100"), 2);
    ck_assert(qbid_planner_is_backfilled(planner, 3) &&
              !qbid_planner_is_backfilled(planner, 4));
}
END_TEST

START_TEST(features_partitions_and_exclusive_nodes_are_kept_to)
{
    submit(planner, 0, 1, 1, 100, .features = "rome&ib");
    submit(planner, 0, 2, 1, 100, .features = "rome&milan|milan");
    submit(planner, 0, 3, 1, 100, .queue = "whole, brief");
    submit(planner, 0, 4, 1, 100, .exclusive = true);
    submit(planner, 0, 5, 1, 100, .memory = 100);
    assert_starts(planner, 0, "1 2 3 4");
    assert_on(1, "b");
    assert_on(2, "c");
    ck_assert_str_eq(qbid_planner_partition(planner, 3), "brief");
    assert_on(4, "big");
}
END_TEST

START_TEST(a_job_that_can_never_run_is_told_what_is_short)
{
    const struct {
        wanted_t job;
        const char *message;
    } refused[] = {
        {{1, 41}, "41 processors"},
        {{1, 1, .memory = 600}, "600 of 'memory' on 1 node"},
        {{1, 9, .nodes = 1}, "9 of 'cpu' on 1 node"},
        {{1, 1, .gpus = 5}, "5 of 'gpu'"},
        {{1, 1, .gpus = 1, .memory = 100}, "beside its other requests"},
        {{1, 1, .named = {{"gpu:a100", 3}}}, "'gpu:a100'"},
        {{1, 1, .named = {{"license:x", 3}}},
         "3 of 'license:x', and the machine has 2"},
        {{1, 6, .nodes = 6}, "6 nodes"},
        {{1, 2, .nodes = 2, .queue = "whole"}, "2 nodes"},
        {{1, 9, .queue = "whole"}, "in partition 'whole'"},
        {{1, 1, .gpus = 1, .queue = "brief"},
         "'gpu' on 1 node, and the nodes in partition 'brief'"},
        {{1, 1, 601, .queue = "brief"}, "600 s that partition 'brief' allows"},
        {{1, 1, .features = "rome&milan"}, "features 'rome&milan'"},
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_fails(offer(planner, 0, &refused[i].job), QBID_ERR_REFUSED,
                     refused[i].message);
    assert_fails(try_submit(planner, 0, 1, .queue = "all,lnog"),
                 QBID_ERR_NOT_FOUND, "partition 'lnog'");
    assert_fails(try_submit(planner, 0, 1, .named = {{"fpga", 1}}),
                 QBID_ERR_NOT_FOUND, "resource 'fpga'");
    assert_fails(try_submit(planner, 0, 1, .reservation = "r"),
                 QBID_ERR_NOT_FOUND, "reservation 'r'");
    assert_fails(
        qbid_planner_set_node_state(planner, "a,z", QBID_NODE_DOWN, &error),
        QBID_ERR_NOT_FOUND, "node 'z'");
    submit(planner, 0, 1, 1, 100);
    assert_starts(planner, 0, "1");
    assert_on(1, "a");
}
END_TEST

START_TEST(a_pool_takes_no_notice_of_what_it_does_not_count)
{
    qbid_planner_t *pool = make_planner("easy", "", 4);
    submit(pool, 0, 1, 2, 100, .nodes = 9, .gpus = 2, .queue = "x",
           .features = "y", .named = {{"license:z", 1}});
    assert_ok(qbid_planner_set_total(pool, "license:z", 1, &error));
    submit(pool, 0, 2, 1, 100, .named = {{"license:z", 1}});
    submit(pool, 0, 3, 1, 100, .named = {{"license:z", 1}});
    assert_ok(
        qbid_planner_set_node_state(pool, NULL, QBID_NODE_DRAINING, &error));
    assert_starts(pool, 0, "");
    assert_ok(qbid_planner_set_node_state(pool, NULL, QBID_NODE_UP, &error));
    assert_starts(pool, 0, "1 2");
    ck_assert_str_eq(nodes_of(pool, 1), "");
    qbid_planner_free(pool);
}
END_TEST

START_TEST(a_job_whose_nodes_are_down_holds_up_no_other)
{
    assert_ok(
        qbid_planner_set_node_state(planner, "a", QBID_NODE_DOWN, &error));
    submit(planner, 0, 1, 40, 100);
    submit(planner, 0, 2, 8, 1000);
    assert_starts(planner, 0, "2");
    assert_on(2, "b");
    ck_assert_int_eq(listed(planner, 0, 1).reason, QBID_REASON_UNAVAILABLE);
    finish(planner, 10, 2);
    assert_ok(qbid_planner_set_node_state(planner, "a", QBID_NODE_UP, &error));
    assert_starts(planner, 10, "1");
}
END_TEST

START_TEST(a_reservation_is_for_the_jobs_that_name_it)
{
    qbid_reservation_t course = {sizeof course, .name = "course", .start = 100,
                                 .end = 500};
    assert_ok(qbid_planner_add_reservation(planner, &course, "a,b", &error));
    submit(planner, 0, 1, 8, 101);
    submit(planner, 0, 2, 8, 100);
    submit(planner, 0, 3, 16, 400, .reservation = "course");
    assert_fails(try_submit(planner, 0, 4, 1, 401, .reservation = "course"),
                 QBID_ERR_REFUSED, "'course'");
    assert_starts(planner, 0, "1 2");
    assert_on(1, "c");
    assert_on(2, "a");
    ck_assert_double_eq(listed(planner, 0, 3).start, 100);
    finish(planner, 50, 2);
    ck_assert_double_eq(wake_time(planner, 50), 100);
    assert_starts(planner, 100, "3");
    assert_ok(qbid_planner_remove_reservation(planner, "course", &error));
    assert_fails(qbid_planner_remove_reservation(planner, "course", &error),
                 QBID_ERR_NOT_FOUND, "'course'");
}
END_TEST

START_TEST(each_reservation_keeps_one_more_job_from_delay)
{
    qbid_planner_t *pool = make_planner("easy", _i ? "reservations=2" : "", 10);
    submit(pool, 0, 1, 7, 100);
    submit(pool, 0, 2, 6, 100);
    submit(pool, 0, 3, 10, 100);
    submit(pool, 0, 4, 3, 201);
    submit(pool, 0, 5, 3, 200);
    assert_starts(pool, 0, _i ? "1 5" : "1 4");
    qbid_planner_free(pool);
}
END_TEST

START_TEST(jobs_stay_on_their_nodes_in_a_new_cluster)
{
    submit(planner, 0, 1, 8, 100, .features = "milan");
    submit(planner, 0, 2, 32, 100, .earliest = 10);
    assert_starts(planner, 0, "1");
    qbid_cluster_t *cluster = make_mixed_cluster();
    assert_ok(qbid_cluster_remove_nodes(cluster, "g", &error));
    assert_ok(qbid_planner_set_cluster(planner, cluster, &error));
    assert_on(1, "c");
    assert_starts(planner, 10, "");
    assert_ok(qbid_cluster_remove_nodes(cluster, "c", &error));
    assert_fails(qbid_planner_set_cluster(planner, cluster, &error),
                 QBID_ERR_REFUSED, "job 1 needs the node 'c'");
    finish(planner, 20, 1);
    assert_starts(planner, 20, "2");
    qbid_cluster_free(cluster);
}
END_TEST

/*
 * Each small job is forecast at a minute, and uses all of its hour. They end in
 * turn, so that the two nodes that are forecast to be free first always change.
 */
START_TEST(no_wrong_forecast_starves_a_wide_job)
{
    qbid_planner_t *ours =
        plan_on("default", "max-patience=3600", make_cluster("n[1-4]", 2, 0));
    double ends[1000] = {0};
    double start = INFINITY;
    for (uint64_t step = 1; step < 1000 && isinf(start); step++) {
        double now = 100 * (double)step;
        for (uint64_t key = 1; key < step; key++)
            if (ends[key] == now)
                finish(ours, now, key);
        if (step == 50)
            submit(ours, now, 0, 4, HOUR, .nodes = 2);
        if (step % 4 == 1)
            submit(ours, now, step, 1, HOUR, .forecast = 60);
        qbid_plan_t plan = {.size = sizeof plan};
        assert_ok(qbid_planner_plan(ours, now, &plan, &error));
        for (uint32_t i = 0; i < plan.count; i++) {
            assert_ok(qbid_planner_start(ours, plan.keys[i], now, &error));
            ends[plan.keys[i]] = now + HOUR;
            start = plan.keys[i] ? start : now;
        }
    }
    /* The promise of 2.2 hours, and the longest request. */
    ck_assert_double_le(start, 5000 + 3.2 * HOUR);
    qbid_planner_free(ours);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_planner, close_planner);
    tcase_add_test(tests, small_jobs_share_a_node_and_leave_the_scarce_ones);
    tcase_add_test(tests, a_job_spreads_only_if_it_must_or_may);
    tcase_add_test(tests, unequal_nodes_take_unequal_parts);
    tcase_add_test(tests, requests_may_be_for_each_node);
    tcase_add_test(tests, a_job_that_lacks_a_gpu_holds_up_no_other);
    tcase_add_test(tests, features_partitions_and_exclusive_nodes_are_kept_to);
    tcase_add_test(tests, a_job_that_can_never_run_is_told_what_is_short);
    tcase_add_test(tests, a_pool_takes_no_notice_of_what_it_does_not_count);
    tcase_add_test(tests, a_job_whose_nodes_are_down_holds_up_no_other);
    tcase_add_test(tests, a_reservation_is_for_the_jobs_that_name_it);
    tcase_add_loop_test(tests, each_reservation_keeps_one_more_job_from_delay,
                        0, 2);
    tcase_add_test(tests, jobs_stay_on_their_nodes_in_a_new_cluster);
    tcase_add_test(tests, no_wrong_forecast_starves_a_wide_job);
}
