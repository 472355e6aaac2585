#include "replay/helpers.h"

#include <math.h>

static qbid_wait_stats_t *run(const qbid_site_t *site, const char *name,
                              qbid_replay_t **replay)
{
    qbid_planner_t *planner = NULL;
    qbid_wait_stats_t *waits = NULL;
    if (name)
        assert_ok(qbid_site_planner(site, name, NULL, &planner, &error));
    assert_ok(qbid_replay_new(site, planner, NULL, NULL, replay, &error));
    assert_ok(qbid_replay_run(*replay, INFINITY, &error));
    assert_ok(qbid_wait_stats_new(site, &waits, &error));
    assert_ok(qbid_wait_stats_add(waits, *replay, NULL, &error));
    qbid_planner_free(planner);
    return waits;
}

START_TEST(a_model_of_inferred_nodes_matches_its_log)
{
    qbid_workload_t *workload = load_text(log_with_hosts);
    qbid_site_t *site = make_site(workload, "");
    const qbid_cluster_t *cluster = qbid_site_config(site)->cluster;
    ck_assert_str_eq(site_info(site).cpus_source, "node lists");
    ck_assert_double_eq(qbid_cluster_total(cluster, "gpu"), 2);
    ck_assert_str_eq(qbid_site_ignored(site, 0), "license:x");
    ck_assert_ptr_null(qbid_site_refusal(site, 0, NULL));

    qbid_replay_t *replays[2];
    qbid_wait_stats_t *logged = run(site, NULL, &replays[0]);
    qbid_wait_stats_t *model = run(site, "site", &replays[1]);
    size_t count = 0;
    const uint32_t *nodes = qbid_replay_nodes(replays[1], 4, &count);
    ck_assert_uint_eq(count, 1);
    ck_assert_str_eq(qbid_cluster_node_name(cluster, nodes[0]), "g1");
    qbid_trust_t trust = {.size = sizeof trust};
    assert_ok(qbid_wait_stats_trust(logged, model, &trust, &error));
    ck_assert_int_eq(trust.verdict, QBID_TRUST_CLOSE);
    ck_assert_double_eq(trust.ratio, 1);
    ck_assert_int_eq(
        qbid_wait_verdict(qbid_wait_stats_group(logged, QBID_BY_PARTITION, 1),
                          qbid_wait_stats_group(model, QBID_BY_PARTITION, 1)),
        QBID_TRUST_CLOSE);
    /* After 300 s, ann has had two thirds of the use and bob one. */
    ck_assert_double_eq(job_figure(replays[1], QBID_REPLAY_UNDER_SHARE, 3), 0);
    ck_assert_double_eq(job_figure(replays[1], QBID_REPLAY_UNDER_SHARE, 4), 1);
    qbid_wait_stats_free(logged);
    qbid_wait_stats_free(model);
    qbid_replay_free(replays[0]);
    qbid_replay_free(replays[1]);
    qbid_site_free(site);
    qbid_workload_free(workload);
}
END_TEST

START_TEST(the_tree_of_shares_decides_who_is_under_theirs)
{
    qbid_workload_t *workload = load_text(log_with_hosts);
    qbid_cluster_t *cluster = NULL;
    assert_ok(qbid_cluster_new(&cluster, &error));
    assert_ok(qbid_cluster_set_total(cluster, "cpu", 12, &error));
    const qbid_share_t shares[] = {
        {sizeof *shares, 0, "large", NULL, NULL, 3},
        {sizeof *shares, 0, "small", NULL, NULL, 1},
        {sizeof *shares, 0, "large", "ann", NULL, 1},
        {sizeof *shares, 0, "small", "bob", NULL, 9},
    };
    for (size_t i = 0; i < 4; i++)
        assert_ok(qbid_cluster_set_share(cluster, &shares[i], &error));
    qbid_site_t *site = NULL;
    qbid_replay_t *replay = NULL;
    assert_ok(qbid_site_new(
        workload, &(qbid_site_config_t){sizeof(qbid_site_config_t), 0, cluster},
        NULL, NULL, &site, &error));
    assert_ok(qbid_replay_new(site, NULL, NULL, NULL, &replay, &error));
    ck_assert_double_eq(job_figure(replay, QBID_REPLAY_UNDER_SHARE, 3), 1);
    ck_assert_double_eq(job_figure(replay, QBID_REPLAY_UNDER_SHARE, 4), 0);
    qbid_replay_free(replay);
    qbid_site_free(site);
    qbid_cluster_free(cluster);
    qbid_workload_free(workload);
}
END_TEST

/*
 * The log that a site of 256 processors would write. With `overlap`, one job in
 * 50 is logged as starting at its submit.
 */
static qbid_workload_t *log_of(const char *settings, uint64_t seed,
                               bool overlap)
{
    qbid_workload_t *jobs = NULL;
    assert_ok(qbid_workload_generate(3000, seed, &jobs, &error));
    qbid_site_t *site = make_site(jobs, "cpus=256");
    qbid_options_t *options = make_options(settings);
    qbid_planner_t *planner = NULL;
    qbid_replay_t *replay = NULL;
    qbid_workload_builder_t *builder = NULL;
    qbid_job_t *job = NULL;
    assert_ok(qbid_site_planner(site, "site", options, &planner, &error));
    assert_ok(qbid_replay_new(site, planner, NULL, NULL, &replay, &error));
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    assert_ok(qbid_workload_builder_new(NULL, NULL, &builder, &error));
    assert_ok(qbid_job_new(&job, &error));
    for (size_t i = 0; i < site_info(site).jobs; i++) {
        double start = job_figure(replay, QBID_REPLAY_START, i);
        double submit = job_figure(replay, QBID_REPLAY_SUBMIT, i);
        double early = overlap && i % 50 == 0 ? start - submit : 0;
        qbid_outcome_t outcome =
            QBID_OUTCOME(QBID_COMPLETED, start - early,
                         job_figure(replay, QBID_REPLAY_END, i) - early);
        outcome.present |= QBID_OUTCOME_SUBMIT;
        outcome.submit = submit;
        assert_ok(qbid_workload_job(
            jobs, (size_t)job_figure(replay, QBID_REPLAY_RECORD, i), job, NULL,
            &error));
        assert_ok(
            qbid_workload_builder_add_job(builder, job, &outcome, &error));
    }
    qbid_workload_t *log = NULL;
    assert_ok(qbid_workload_build(builder, &log, &error));
    qbid_job_free(job);
    qbid_workload_builder_free(builder);
    qbid_replay_free(replay);
    qbid_planner_free(planner);
    qbid_options_free(options);
    qbid_site_free(site);
    qbid_workload_free(jobs);
    return log;
}

START_TEST(the_size_and_the_priority_are_found_again)
{
    bool fair_share = _i % 2;
    qbid_workload_t *log =
        log_of(fair_share ? "weight-age=1000 weight-fair-share=20000" : "",
               1 + (uint64_t)_i, _i >= 2);
    qbid_site_t *site = make_site(log, "");
    qbid_site_info_t info = site_info(site);
    ck_assert_double_eq_tol(info.cpus, 256, _i >= 2 ? 51 : 1);
    ck_assert_int_eq(info.fair_share_weight > 0, fair_share);
    ck_assert_double_eq_tol((double)info.fitted_jobs, (double)info.jobs / 2,
                            50);
    qbid_site_free(site);
    qbid_workload_free(log);
}
END_TEST

START_TEST(bad_configurations_are_refused)
{
    qbid_workload_t *workload = load_text(log_with_hosts);
    qbid_site_t *site = make_site(workload, "");
    qbid_site_t *other = NULL;
    qbid_site_config_t config = *qbid_site_config(site);
    config.outage_count = 1;
    config.outages = &(qbid_outage_t){0, 1, "n9"};
    assert_fails(qbid_site_vary(site, &config, NULL, &other, &error),
                 QBID_ERR_NOT_FOUND, "n9");
    config.outages = &(qbid_outage_t){1, 0, NULL};
    assert_fails(qbid_site_new(workload, &config, NULL, NULL, &other, &error),
                 QBID_ERR_INVALID, "ends before");
    qbid_options_t *options = make_options("right-size=0.5");
    assert_fails(qbid_site_vary(site, NULL, options, &other, &error),
                 QBID_ERR_INVALID, "cut jobs short");
    ck_assert_ptr_null(other);
    ck_assert_ptr_null(qbid_cause_text(QBID_CAUSE_SIZE | QBID_CAUSE_NODES));
    qbid_options_free(options);
    qbid_site_free(site);
    qbid_workload_free(workload);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_model_of_inferred_nodes_matches_its_log);
    tcase_add_test(tests, the_tree_of_shares_decides_who_is_under_theirs);
    tcase_add_loop_test(tests, the_size_and_the_priority_are_found_again, 0, 4);
    tcase_add_test(tests, bad_configurations_are_refused);
}
