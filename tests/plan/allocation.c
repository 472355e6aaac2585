#include "support/allocation.h"
#include "plan/helpers.h"

static void whole_life(void)
{
    qbid_policy_t *policy = NULL;
    assert_ok(qbid_policy_compile("score = -wait", NULL, &policy, &error));
    qbid_job_t *first = make_job(&(wanted_t){.id = "a", .user = "ann"});
    qbid_job_t *second = make_job(&(wanted_t){.after = {"a", "b"}});
    qbid_outcome_t outcome = outcome_of(0, 1, 1);

    qbid_planner_t *planner = NULL;
    PERSIST(qbid_planner_new("satisfaction", NULL, &planner, &error));
    assert_ok(qbid_planner_set_capacity(planner, 2, &error));
    PERSIST(qbid_planner_set_policy(planner, policy, &error));
    PERSIST(qbid_planner_submit(planner, 0, first, NULL, 0, &error));
    for (uint64_t key = 1; key < 40; key++)
        PERSIST(qbid_planner_submit(planner, key, second, NULL, 0, &error));
    PERSIST(qbid_planner_report(planner, first, &outcome, 1, &error));

    void *bytes = NULL;
    size_t size = 0;
    const char *path = scratch_path("planner.state");
    qbid_planner_t *copies[3] = {NULL};
    PERSIST(qbid_planner_save(planner, &bytes, &size, &error));
    PERSIST(qbid_planner_load(bytes, size, &copies[0], &error));
    PERSIST(qbid_planner_save_file(copies[0], path, &error));
    PERSIST(qbid_planner_load_file(path, &copies[1], &error));
    PERSIST(qbid_planner_clone(copies[1], &copies[2], &error));
    assert_starts(copies[2], 0, "0");
    finish(copies[2], 1, 0);
    assert_ok(qbid_planner_end_outside(copies[2], "b", true, 1, &error));
    assert_starts(copies[2], HOUR, "1 2");
    ck_assert_uint_eq(info_of(copies[2]).users, 1);

    for (size_t i = 0; i < 3; i++)
        qbid_planner_free(copies[i]);
    qbid_free(bytes);
    qbid_planner_free(planner);
    qbid_job_free(second);
    qbid_job_free(first);
    qbid_policy_free(policy);
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(whole_life);
}
END_TEST

static qbid_cluster_t *describe_cluster(void)
{
    const qbid_partition_t partition = {sizeof partition, .name = "p"};
    const qbid_reservation_t window = {sizeof window, .name = "r", .start = 500,
                                       .end = 600};
    const qbid_share_t share = {sizeof share, .account = "a", .shares = 1};
    qbid_cluster_t *cluster = NULL;
    qbid_cluster_t *copy = NULL;
    PERSIST(qbid_cluster_new(&cluster, &error));
    PERSIST(qbid_cluster_add_nodes(cluster, "n[1-900]", 2, 8, &error));
    PERSIST(qbid_cluster_set_node_resource(cluster, "n1", "gpu:a", 1, &error));
    PERSIST(qbid_cluster_set_node_features(cluster, "n2", "ib", &error));
    PERSIST(qbid_cluster_set_node_state(cluster, "n3", QBID_NODE_DOWN, &error));
    PERSIST(qbid_cluster_remove_nodes(cluster, "n900", &error));
    PERSIST(qbid_cluster_set_total(cluster, "license:x", 1, &error));
    PERSIST(qbid_cluster_set_partition(cluster, &partition, &error));
    PERSIST(qbid_cluster_add_to_partition(cluster, "p", NULL, &error));
    PERSIST(qbid_cluster_add_reservation(cluster, &window, "n4", &error));
    PERSIST(qbid_cluster_set_share(cluster, &share, &error));
    PERSIST(qbid_cluster_set_qos(cluster, "q", 1, &error));
    PERSIST(qbid_cluster_clone(cluster, &copy, &error));
    qbid_cluster_free(cluster);
    return copy;
}

static void life_on_nodes(void)
{
    const qbid_limit_t limit = {sizeof limit, .user = "*", .resource = "jobs",
                                .amount = 3};
    qbid_job_t *array = make_job(&(wanted_t){.cpus = 800,
                                             .request = 100,
                                             .user = "ann",
                                             .tasks = 9,
                                             .after = {"x"}});
    qbid_job_t *small =
        make_job(&(wanted_t){.request = 50, .user = "bob", .after = {"x"}});
    qbid_planner_t *planner = make_planner("default", "fair-share=on", 0);
    qbid_cluster_t *cluster = describe_cluster();
    PERSIST(qbid_planner_set_cluster(planner, cluster, &error));
    PERSIST(qbid_planner_submit(planner, 0, array, NULL, 0, &error));
    PERSIST(qbid_planner_set_limit(planner, &limit, &error));
    PERSIST(qbid_planner_end_outside(planner, "x", true, 0, &error));
    PERSIST(qbid_planner_add_usage(planner, "cy", "a", 1, 0, &error));
    PERSIST(
        qbid_planner_restore(planner, 20, small, NULL, 0, "n5", NULL, &error));
    PERSIST(qbid_planner_hold(planner, 2, 0, &error));
    PERSIST(qbid_planner_change(planner, 0, array, NULL, 0, &error));
    PERSIST(qbid_planner_set_cluster(planner, cluster, &error));

    qbid_queued_t jobs[4];
    size_t count = 0;
    qbid_start_estimate_t estimate = {.size = sizeof estimate};
    qbid_plan_t plan = {.size = sizeof plan};
    PERSIST(
        qbid_planner_list(planner, 0, jobs, sizeof *jobs, 4, &count, &error));
    PERSIST(qbid_planner_estimate_new(planner, small, NULL, 1, 0, &estimate,
                                      &error));
    PERSIST(qbid_planner_plan(planner, 0, &plan, &error));
    ck_assert(count == 4 && plan.count == 2 && plan.keys[1] == 3 &&
              estimate.start == 0);
    PERSIST(qbid_planner_start(planner, 3, 0, &error));
    PERSIST(qbid_planner_start_on(planner, 7, "n[1-400]", NULL, 0, &error));
    qbid_planner_t *copy = NULL;
    PERSIST(qbid_planner_clone(planner, &copy, &error));
    qbid_planner_info_t info = info_of(copy);
    ck_assert(info.running == 3 && info.held == 1 && info.waiting == 6);

    qbid_planner_free(copy);
    qbid_planner_free(planner);
    qbid_cluster_free(cluster);
    qbid_job_free(small);
    qbid_job_free(array);
}

START_TEST(every_allocation_may_fail_on_nodes)
{
    fail_each_allocation(life_on_nodes);
}
END_TEST

static size_t drain(qbid_planner_t *planner, const qbid_job_t *job)
{
    for (uint64_t key = 0; key < 300; key++)
        qbid_planner_submit(planner, key, job, NULL, 0, NULL);
    size_t finished = 0;
    qbid_plan_t plan = {.size = sizeof plan};
    while (qbid_planner_plan(planner, 0, &plan, NULL) == QBID_OK &&
           plan.count) {
        qbid_planner_start(planner, plan.keys[0], 0, NULL);
        finished +=
            qbid_planner_finish(planner, plan.keys[0], 0, NULL) == QBID_OK;
    }
    return finished;
}

START_TEST(the_steady_state_does_not_allocate)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 3);
    qbid_job_t *job = make_job(&(wanted_t){.id = "a", .user = "ann"});
    drain(planner, job);
    size_t before = allocation_count();
    size_t finished = drain(planner, job);
    size_t after = allocation_count();
    ck_assert_uint_eq(finished, 300);
    ck_assert_uint_eq(after, before);
    qbid_job_free(job);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_allocation_may_fail);
    tcase_add_test(tests, every_allocation_may_fail_on_nodes);
    tcase_add_loop_test(tests, the_steady_state_does_not_allocate, 0, PLANNERS);
}
