#include "support/allocation.h"
#include "replay/helpers.h"

#include <math.h>

static qbid_workload_t *workload;
static qbid_options_t *options;

static void replay_and_score(void)
{
    qbid_site_t *site = NULL;
    qbid_planner_t *planner = NULL;
    qbid_profiler_t *profiler = NULL;
    qbid_replay_t *replay = NULL;
    qbid_wait_stats_t *waits = NULL;
    PERSIST(qbid_site_new(workload, NULL, NULL, NULL, &site, &error));
    PERSIST(qbid_site_planner(site, "easy", NULL, &planner, &error));
    PERSIST(qbid_profiler_new("last2", NULL, &profiler, &error));
    PERSIST(qbid_replay_new(site, planner, profiler, options, &replay, &error));
    PERSIST(qbid_replay_run(replay, INFINITY, &error));
    PERSIST(qbid_wait_stats_new(site, &waits, &error));
    PERSIST(qbid_wait_stats_add(waits, replay, NULL, &error));
    size_t count = 0;
    PERSIST(qbid_wait_stats_compare(waits, waits, QBID_BY_USER, NULL,
                                    sizeof(qbid_wait_change_t), 0, &count,
                                    &error));
    ck_assert_uint_eq(count, 3);
    ck_assert_uint_eq(
        qbid_wait_stats_group(waits, QBID_ALL_JOBS, 0)->jobs.count, 1);
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_info(profiler, &info, &error));
    ck_assert_uint_eq(info.submitted, 4);
    ck_assert_uint_eq(info.learned, 4);
    qbid_wait_stats_free(waits);
    qbid_replay_free(replay);
    qbid_profiler_free(profiler);
    qbid_planner_free(planner);
    qbid_site_free(site);
}

static void infer_and_vary(void)
{
    qbid_site_t *site = NULL;
    qbid_site_t *what_if = NULL;
    qbid_planner_t *planner = NULL;
    qbid_replay_t *replay = NULL;
    PERSIST(qbid_site_new(workload, NULL, NULL, NULL, &site, &error));
    qbid_site_config_t config = *qbid_site_config(site);
    config.outages = &(qbid_outage_t){1700000000, 1700000120, "n1"};
    config.outage_count = 1;
    PERSIST(qbid_site_vary(site, &config, NULL, &what_if, &error));
    PERSIST(qbid_site_planner(what_if, "easy", NULL, &planner, &error));
    PERSIST(qbid_replay_new(what_if, planner, NULL, NULL, &replay, &error));
    PERSIST(qbid_replay_run(replay, INFINITY, &error));
    ck_assert_double_eq(site_info(what_if).cpus, 12);
    ck_assert_double_eq(job_figure(replay, QBID_REPLAY_START, 0), 1700000120);
    qbid_replay_free(replay);
    qbid_planner_free(planner);
    qbid_site_free(what_if);
    qbid_site_free(site);
}

START_TEST(an_inference_survives_each_failed_allocation)
{
    workload = load_text(log_with_hosts);
    fail_each_allocation(infer_and_vary);
    qbid_workload_free(workload);
}
END_TEST

START_TEST(a_replay_survives_each_failed_allocation)
{
    workload = load_text(small_log);
    options = make_options("simulate-users=true");
    fail_each_allocation(replay_and_score);
    qbid_options_free(options);
    qbid_workload_free(workload);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_inference_survives_each_failed_allocation);
    tcase_add_test(tests, a_replay_survives_each_failed_allocation);
}
