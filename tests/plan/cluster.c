/* Describing a cluster, and reading it back. */
#include "plan/helpers.h"

static qbid_cluster_t *cluster;

static void open_cluster(void)
{
    cluster = make_cluster("n[01-70]", 8, 100);
    assert_ok(qbid_cluster_set_node_resource(cluster, "n[69-70]", "gpu:a100", 2,
                                             &error));
    assert_ok(qbid_cluster_set_node_features(cluster, "n70", "ib", &error));
    assert_ok(qbid_cluster_set_node_state(cluster, "n70", QBID_NODE_DRAINING,
                                          &error));
    assert_ok(qbid_cluster_set_total(cluster, "license:x", 3, &error));
    add_partition(cluster, "n[02,70]", .name = "p", .max_time = 60);
    qbid_reservation_t window = {sizeof window, .name = "r", .start = 5,
                                 .end = 9};
    assert_ok(qbid_cluster_add_reservation(cluster, &window, "n70", &error));
    qbid_limit_t limit = {sizeof limit, .user = "*", .resource = "gpu",
                          .amount = 1};
    assert_ok(qbid_cluster_set_limit(cluster, &limit, &error));
    qbid_share_t share = {sizeof share, .account = "a", .shares = 4};
    assert_ok(qbid_cluster_set_share(cluster, &share, &error));
    assert_ok(qbid_cluster_set_qos(cluster, "vip", 7, &error));
}

static void close_cluster(void)
{
    qbid_cluster_free(cluster);
}

static qbid_cluster_info_t counts(void)
{
    qbid_cluster_info_t info = {.size = sizeof info};
    assert_ok(qbid_cluster_info(cluster, &info, &error));
    return info;
}

START_TEST(a_clone_holds_all_that_was_said)
{
    qbid_cluster_t *copy = NULL;
    assert_ok(qbid_cluster_clone(cluster, &copy, &error));
    ck_assert_str_eq(qbid_cluster_node_name(copy, 69), "n70");
    ck_assert_ptr_null(qbid_cluster_node_name(copy, 70));
    ck_assert_str_eq(qbid_cluster_node_features(copy, 69), "ib");
    ck_assert_int_eq(qbid_cluster_node_state(copy, 69), QBID_NODE_DRAINING);
    ck_assert_double_eq(qbid_cluster_node_resource(copy, 68, "gpu"), 2);
    ck_assert(qbid_cluster_total(copy, "cpu") == 560 &&
              qbid_cluster_total(copy, "gpu") == 4);
    bool on_nodes = true;
    ck_assert_str_eq(qbid_cluster_resource(copy, 5, &on_nodes), "license:x");
    ck_assert(!on_nodes && !qbid_cluster_resource(copy, 6, NULL));

    qbid_partition_t partition = {.size = sizeof partition};
    qbid_reservation_t window = {.size = sizeof window};
    qbid_limit_t limit = {.size = sizeof limit};
    qbid_share_t share = {.size = sizeof share};
    double priority = 0;
    assert_ok(qbid_cluster_partition(copy, 0, &partition, &error));
    assert_ok(qbid_cluster_reservation(copy, 0, &window, &error));
    assert_ok(qbid_cluster_limit(copy, 0, &limit, &error));
    assert_ok(qbid_cluster_share(copy, 0, &share, &error));
    ck_assert_str_eq(qbid_cluster_qos(copy, 0, &priority), "vip");
    ck_assert(partition.max_time == 60 && window.end == 9 &&
              limit.amount == 1 && share.shares == 4 && priority == 7);
    ck_assert_str_eq(limit.account, "");
    ck_assert(qbid_cluster_in_partition(copy, 0, 1) &&
              !qbid_cluster_in_partition(copy, 0, 2));
    ck_assert_int_eq(qbid_cluster_limit(copy, 1, &limit, &error), QBID_DONE);
    qbid_cluster_free(copy);
}
END_TEST

START_TEST(the_nodes_that_stay_keep_what_they_have)
{
    assert_ok(qbid_cluster_remove_nodes(cluster, "n[01-10]", &error));
    assert_ok(qbid_cluster_add_nodes(cluster, "n[01-10]", 4, 0, &error));
    uint32_t node = 0;
    assert_ok(qbid_cluster_find_node(cluster, "n70", &node, &error));
    ck_assert_uint_eq(node, 59);
    for (size_t i = 0; i < 70; i++)
        ck_assert(qbid_cluster_in_partition(cluster, 0, i) == (i == 59) &&
                  qbid_cluster_in_reservation(cluster, 0, i) == (i == 59));
    ck_assert_double_eq(qbid_cluster_node_resource(cluster, 59, "gpu:a100"), 2);
    ck_assert(qbid_cluster_total(cluster, "gpu") == 4 &&
              qbid_cluster_total(cluster, "memory") == 6000);
}
END_TEST

START_TEST(a_mistake_is_named_and_changes_nothing)
{
    qbid_cluster_info_t before = counts();
    assert_fails(qbid_cluster_add_nodes(cluster, "x,n05", 1, 0, &error),
                 QBID_ERR_INVALID, "'n05' is listed twice");
    assert_fails(qbid_cluster_add_nodes(cluster, "x", 0, 0, &error),
                 QBID_ERR_INVALID, "processors");
    assert_fails(qbid_cluster_add_nodes(cluster, "x[1-1000000]", 1, 0, &error),
                 QBID_ERR_LIMIT, "limit");
    assert_fails(
        qbid_cluster_set_node_resource(cluster, "n01,x", "fpga", 1, &error),
        QBID_ERR_NOT_FOUND, "node 'x'");
    assert_fails(
        qbid_cluster_set_node_resource(cluster, "n01", "license:x", 1, &error),
        QBID_ERR_INVALID, "whole cluster");
    assert_fails(qbid_cluster_set_total(cluster, "gpu:h100", 1, &error),
                 QBID_ERR_INVALID, "belongs to nodes");
    assert_fails(qbid_cluster_set_total(cluster, "fpga", NAN, &error),
                 QBID_ERR_INVALID, "'fpga'");
    assert_fails(qbid_cluster_add_to_partition(cluster, "q", NULL, &error),
                 QBID_ERR_NOT_FOUND, "partition 'q'");
    qbid_limit_t limit = {sizeof limit, .resource = "cpus"};
    assert_fails(qbid_cluster_set_limit(cluster, &limit, &error),
                 QBID_ERR_NOT_FOUND, "resource 'cpus'");
    qbid_share_t share = {sizeof share, .account = "b", .parent = "c"};
    assert_fails(qbid_cluster_set_share(cluster, &share, &error),
                 QBID_ERR_NOT_FOUND, "account 'c'");
    qbid_cluster_info_t after = counts();
    ck_assert_mem_eq(&before, &after, sizeof before);
    assert_ok(qbid_cluster_add_nodes(cluster, "x", 1, 0, &error));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_cluster, close_cluster);
    tcase_add_test(tests, a_clone_holds_all_that_was_said);
    tcase_add_test(tests, the_nodes_that_stay_keep_what_they_have);
    tcase_add_test(tests, a_mistake_is_named_and_changes_nothing);
}
