/* Limits, fair share and the host's priorities. */
#include "plan/helpers.h"

static qbid_cluster_t *make_accounts(double cpus)
{
    const qbid_share_t shares[] = {
        {sizeof *shares, .account = "science", .shares = 3},
        {sizeof *shares, .account = "arts", .shares = 1},
        {sizeof *shares, .account = "physics", .parent = "science",
         .shares = 1},
        {sizeof *shares, .account = "physics", .user = "ann", .shares = 1},
        {sizeof *shares, .account = "physics", .user = "bob", .shares = 1},
        {sizeof *shares, .account = "arts", .user = "cy", .shares = 1},
        {sizeof *shares, .account = "arts", .user = "di", .shares = 1},
    };
    qbid_cluster_t *cluster = make_cluster("n", cpus, 0);
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++)
        assert_ok(qbid_cluster_set_share(cluster, &shares[i], &error));
    return cluster;
}

START_TEST(a_job_at_its_limit_holds_up_no_other)
{
    qbid_planner_t *planner = make_planner("easy", "", 10);
    set_limit(planner, .user = "*", .resource = "jobs", .amount = 1);
    set_limit(planner, .user = "bob", .resource = "jobs", .amount = 2);
    submit(planner, 0, 1, 1, 100, .user = "ann");
    submit(planner, 0, 2, 10, 100, .user = "ann");
    for (uint64_t key = 3; key <= 5; key++)
        submit(planner, 0, key, 1, 1000, .user = "bob");
    ck_assert_double_eq(listed(planner, 0, 5).start, 1100);
    assert_starts(planner, 0, "1 3 4");
    qbid_queued_t job = listed(planner, 0, 5);
    ck_assert(job.reason == QBID_REASON_LIMIT && job.start == 1100);
    set_limit(planner, .user = "bob", .resource = "jobs", .amount = INFINITY);
    assert_starts(planner, 0, "5");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(limits_select_by_account_qos_and_partition)
{
    qbid_cluster_t *cluster = make_accounts(100);
    add_partition(cluster, NULL, .name = "main",
                  .flags = QBID_PARTITION_DEFAULT);
    add_partition(cluster, NULL, .name = "debug");
    qbid_planner_t *planner = plan_on("easy", "", cluster);
    set_limit(planner, .account = "science", .resource = "cpu", .amount = 5);
    set_limit(planner, .user = "*", .qos = "long", .resource = "jobs",
              .amount = 1);
    set_limit(planner, .partition = "debug", .resource = "nodes", .amount = 1);
    submit(planner, 0, 1, 3, 100, .account = "physics");
    submit(planner, 0, 2, 3, 100, .account = "science");
    submit(planner, 0, 3, 1, 100, .user = "cy", .qos = "long");
    submit(planner, 0, 4, 1, 100, .user = "cy", .qos = "long");
    submit(planner, 0, 5, 1, 100, .user = "di", .qos = "long");
    submit(planner, 0, 6, 1, 100, .user = "cy", .queue = "debug");
    submit(planner, 0, 7, 1, 100, .user = "di", .queue = "debug");
    submit(planner, 0, 8, 1, 100, .user = "di", .queue = "debug,main");
    assert_starts(planner, 0, "1 3 5 6 8");
    assert_fails(try_submit(planner, 0, 9, 6, .account = "physics"),
                 QBID_ERR_REFUSED, "6 of 'cpu', and a limit allows 5");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(smaller_jobs_under_its_limit_do_not_starve_a_job)
{
    qbid_planner_t *planner = make_planner("default", "", 100);
    set_limit(planner, .user = "*", .resource = "cpu", .amount = 2);
    submit(planner, 0, 1, 1, DAY, .user = "ann");
    assert_starts(planner, 0, "1");
    submit(planner, 0, 2, 2, 100, .user = "ann");
    submit(planner, 3 * HOUR, 3, 1, 100, .user = "ann");
    submit(planner, 3 * HOUR, 4, 1, 100, .user = "bob");
    assert_starts(planner, 3 * HOUR, "4");
    qbid_planner_free(planner);
}
END_TEST

static void add_usage(qbid_planner_t *planner, const char *user,
                      const char *account, double usage, double time)
{
    assert_ok(
        qbid_planner_add_usage(planner, user, account, usage, time, &error));
}

/* Science has 3/4 of the shares and 2/3 of the usage, so both its users lead.
 */
START_TEST(fair_tree_ranks_accounts_before_their_users)
{
    qbid_planner_t *planner =
        plan_on("default", "fair-share=on", make_accounts(1));
    add_usage(planner, "ann", "physics", 190, 0);
    add_usage(planner, "bob", "physics", 10, 0);
    add_usage(planner, "cy", "arts", 50, 0);
    add_usage(planner, "di", "arts", 50, 0);
    submit(planner, 0, 1, 1, 10, .user = "cy", .account = "arts");
    submit(planner, 0, 2, 1, 1000, .user = "ann", .account = "physics");
    ck_assert_str_eq(proposed(planner, 0), "2");
    ck_assert_double_eq(qbid_planner_fair_share(planner, "bob", "physics"), 1);
    ck_assert_double_eq(qbid_planner_fair_share(planner, "ann", "physics"),
                        0.75);
    ck_assert_double_eq(qbid_planner_fair_share(planner, "cy", "arts"), 0.5);
    ck_assert_double_eq(qbid_planner_fair_share(planner, "di", "arts"), 0.5);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(usage_halves_in_a_half_life)
{
    qbid_planner_t *planner =
        make_planner("default", "fair-share=on half-life=1000", 1);
    add_usage(planner, "ann", NULL, 100, 0);
    add_usage(planner, "bob", NULL, 26, 2000);
    add_usage(planner, "cy", NULL, 24, 2000);
    proposed(planner, 2000);
    ck_assert_double_eq_tol(qbid_planner_fair_share(planner, "ann", NULL),
                            2.0 / 3, 1e-9);
    ck_assert_double_eq(qbid_planner_fair_share(planner, "cy", NULL), 1);
    qbid_planner_free(planner);
}
END_TEST

/* The share of two days on 8 processors that goes to a user of split jobs. */
static double share_of_splitter(const char *options)
{
    qbid_planner_t *planner = make_planner("default", options, 8);
    submit(planner, 0, 0, 8, HOUR, .user = "whole", .tasks = 100);
    submit(planner, 0, 1000, 1, HOUR / 4, .user = "split", .tasks = 3200);
    uint64_t running[8];
    uint32_t count = 0;
    double split_time = 0;
    for (double now = 0; now < 2 * DAY;) {
        qbid_plan_t plan = {.size = sizeof plan};
        assert_ok(qbid_planner_plan(planner, now, &plan, &error));
        for (count = 0; count < plan.count; count++) {
            running[count] = plan.keys[count];
            assert_ok(qbid_planner_start(planner, running[count], now, &error));
        }
        ck_assert(count == 1 || count == 8);
        split_time += count == 8 ? HOUR / 4 : 0;
        now += count == 8 ? HOUR / 4 : HOUR;
        while (count > 0)
            finish(planner, now, running[--count]);
    }
    qbid_planner_free(planner);
    return split_time / (2 * DAY);
}

START_TEST(splitting_a_job_buys_nothing_under_fair_share)
{
    ck_assert_double_eq(share_of_splitter("overdue-first=off"), 1);
    ck_assert_double_eq_tol(share_of_splitter("fair-share=on"), 0.5, 0.02);
}
END_TEST

START_TEST(a_job_that_takes_every_gpu_is_a_wide_one)
{
    qbid_cluster_t *cluster = make_cluster("n", 16, 0);
    assert_ok(qbid_cluster_set_node_resource(cluster, "n", "gpu", 2, &error));
    qbid_planner_t *planner = plan_on("default", "", cluster);
    submit(planner, 0, 1, 1, 100, .gpus = 2);
    submit(planner, 0, 2, 12, 100, .gpus = 1);
    ck_assert_double_eq(listed(planner, 0, 1).width, 16);
    ck_assert_double_eq(listed(planner, 0, 2).width, 12);
    assert_starts(planner, 0, "2");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(priorities_and_weights_change_while_jobs_wait)
{
    qbid_planner_t *planner = make_planner("default", "", 1);
    for (uint64_t key = 1; key <= 3; key++)
        submit(planner, 0, key, 1, 100 * (double)key);
    assert_ok(qbid_planner_set_weight(planner, 2, 1.9, &error));
    ck_assert_str_eq(proposed(planner, 0), "1");
    assert_ok(qbid_planner_set_weight(planner, 2, 2.1, &error));
    ck_assert_str_eq(proposed(planner, 0), "2");
    assert_ok(qbid_planner_set_priority(planner, 3, 1, &error));
    ck_assert_str_eq(proposed(planner, 0), "3");
    ck_assert_str_eq(proposed(planner, DAY), "1");
    assert_fails(qbid_planner_set_weight(planner, 2, 0, &error),
                 QBID_ERR_INVALID, "weight");
    qbid_planner_free(planner);
}
END_TEST

static double longest_first_until(const qbid_queued_t *job, double now,
                                  void *data)
{
    return now < *(const double *)data ? job->request : -job->request;
}

START_TEST(the_hosts_rule_is_asked_again_in_each_period)
{
    qbid_planner_t *planner = make_planner("easy", "overdue-first=off", 1);
    double until = 100;
    submit(planner, 0, 1, 1, 200);
    submit(planner, 0, 2, 1, 300);
    qbid_planner_set_priority_rule(planner, longest_first_until, &until);
    ck_assert_str_eq(proposed(planner, 0), "2");
    submit(planner, 0, 3, 1, 400);
    submit(planner, 0, 4, 1, 100);
    ck_assert_str_eq(proposed(planner, 299), "3");
    ck_assert_str_eq(proposed(planner, DAY), "4");
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_at_its_limit_holds_up_no_other);
    tcase_add_test(tests, limits_select_by_account_qos_and_partition);
    tcase_add_test(tests, smaller_jobs_under_its_limit_do_not_starve_a_job);
    tcase_add_test(tests, fair_tree_ranks_accounts_before_their_users);
    tcase_add_test(tests, usage_halves_in_a_half_life);
    tcase_add_test(tests, splitting_a_job_buys_nothing_under_fair_share);
    tcase_add_test(tests, a_job_that_takes_every_gpu_is_a_wide_one);
    tcase_add_test(tests, priorities_and_weights_change_while_jobs_wait);
    tcase_add_test(tests, the_hosts_rule_is_asked_again_in_each_period);
}
