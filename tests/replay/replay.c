#include "replay/helpers.h"

#include <math.h>

static qbid_workload_t *workload;
static qbid_site_t *site;
static qbid_planner_t *planner;
static qbid_replay_t *replay;

static void set_up(void)
{
    workload = load_text(small_log);
    site = make_site(workload, "cpus=10");
    assert_ok(qbid_site_planner(site, "easy", NULL, &planner, &error));
    assert_ok(qbid_replay_new(site, planner, NULL, NULL, &replay, &error));
}

static void tear_down(void)
{
    qbid_replay_free(replay);
    qbid_planner_free(planner);
    qbid_site_free(site);
    qbid_workload_free(workload);
}

static qbid_wait_stats_t *score(const qbid_replay_t *run)
{
    qbid_wait_stats_t *waits = NULL;
    assert_ok(qbid_wait_stats_new(site, &waits, &error));
    assert_ok(qbid_wait_stats_add(waits, run, NULL, &error));
    return waits;
}

START_TEST(easy_gives_the_schedule_worked_out_on_paper)
{
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    const double expected[][4] = {{0, 1, 2, 3},
                                  {0, 0, 10, 20},
                                  {0, 100, 10, 300},
                                  {100, 300, 60, 700},
                                  {6, 8, 4, 3}};
    for (qbid_replay_column_t column = 0; column <= QBID_REPLAY_CPUS;
         column++) {
        double values[4];
        assert_ok(qbid_replay_column(replay, column, 0, 4, values, &error));
        for (size_t job = 0; job < 4; job++)
            ck_assert_double_eq(values[job], expected[column][job]);
    }
    ck_assert_int_eq(qbid_replay_step(replay, &error), QBID_DONE);
    ck_assert_double_eq_tol(site_info(site).load, 3600.0 / (10 * 420), 1e-12);
}
END_TEST

START_TEST(a_host_can_stop_at_any_moment)
{
    assert_ok(qbid_replay_step(replay, &error));
    assert_ok(qbid_replay_run(replay, 15, &error));
    qbid_replay_info_t info = {.size = sizeof info};
    assert_ok(qbid_replay_info(replay, &info, &error));
    ck_assert_uint_eq(info.submitted, 3);
    ck_assert_double_eq(info.next, 20);
    ck_assert_double_nan(job_figure(replay, QBID_REPLAY_START, 1));
}
END_TEST

START_TEST(the_scores_are_those_of_the_schedule)
{
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    qbid_wait_stats_t *waits = score(replay);
    const qbid_wait_group_t *all =
        qbid_wait_stats_group(waits, QBID_ALL_JOBS, 0);
    ck_assert_double_eq(all->wait.mean, 95);
    ck_assert_double_eq(all->longest, 280);
    ck_assert_double_eq_tol(all->slowdown.mean, (1 + 1.5 + 1 + 1.7) / 4, 1e-12);
    ck_assert_double_eq(
        qbid_wait_stats_group(waits, QBID_BY_PERCENTILE, 1)->wait.mean, 280);
    ck_assert_str_eq(qbid_wait_stats_group(waits, QBID_BY_CPUS, 2)->name,
                     "5-10");
    ck_assert_double_eq(
        qbid_wait_stats_group(waits, QBID_BY_CPUS, 2)->wait.mean, 50);
    /* Mark 14 is 128 s. */
    ck_assert_double_eq(
        qbid_wait_stats_group(waits, QBID_WAITED_BEYOND, 14)->jobs.mean, 1);
    ck_assert_ptr_null(qbid_wait_stats_group(waits, QBID_BY_USER, 3));
    qbid_wait_stats_free(waits);
}
END_TEST

START_TEST(users_are_compared_in_order_of_gain)
{
    qbid_replay_t *logged = NULL;
    assert_ok(qbid_replay_new(site, NULL, NULL, NULL, &logged, &error));
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    qbid_wait_stats_t *before = score(logged);
    qbid_wait_stats_t *after = score(replay);
    qbid_wait_change_t changes[3];
    size_t count = 0;
    assert_ok(qbid_wait_stats_compare(before, after, QBID_BY_USER, changes,
                                      sizeof *changes, 3, &count, &error));
    ck_assert_uint_eq(count, 3);
    const char *names[] = {"2", "1", "3"};
    for (int i = 0; i < 3; i++) {
        ck_assert_str_eq(changes[i].after->name, names[i]);
        ck_assert_int_eq(changes[i].direction, i - 1);
    }
    qbid_wait_stats_free(before);
    qbid_wait_stats_free(after);
    qbid_replay_free(logged);
}
END_TEST

static int32_t count_calls(double time, void *calls)
{
    (void)time;
    ++*(int *)calls;
    return 0;
}

START_TEST(the_hosts_profiler_learns_in_the_hosts_time_zone)
{
    qbid_profiler_t *profiler = NULL;
    assert_ok(qbid_profiler_new(NULL, NULL, &profiler, &error));
    qbid_replay_free(replay);
    assert_ok(qbid_replay_new(site, planner, profiler, NULL, &replay, &error));
    int calls = 0;
    qbid_replay_set_time_zone(replay, count_calls, &calls);
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_info(profiler, &info, &error));
    ck_assert_uint_eq(info.learned, 4);
    ck_assert_int_ge(calls, 4);
    qbid_profiler_free(profiler);
}
END_TEST

static void forecast_by_key(uint64_t key, const qbid_job_t *job, double now,
                            qbid_forecast_t *forecast, void *data)
{
    (void)key, (void)now, (void)data;
    double request = qbid_job_number(job, QBID_JOB_WALL_TIME, 0);
    ck_assert_double_eq(qbid_forecast_wall_time(forecast), request);
    assert_ok(qbid_forecast_set_wall_time(forecast, key == 3 ? 30 : request,
                                          request, &error));
}

static void add_run_time(uint64_t key, const qbid_outcome_t *outcome, void *sum)
{
    (void)key;
    *(double *)sum += outcome->end - outcome->start;
}

START_TEST(the_hosts_own_forecasts_reach_the_planner)
{
    qbid_replay_free(replay);
    qbid_planner_free(planner);
    assert_ok(qbid_site_planner(site, "easy++", NULL, &planner, &error));
    assert_ok(qbid_replay_new(site, planner, NULL, NULL, &replay, &error));
    double sum = 0;
    const qbid_replay_hooks_t hooks = {sizeof hooks, 0, &sum, forecast_by_key,
                                       add_run_time};
    assert_ok(qbid_replay_set_hooks(replay, &hooks, &error));
    assert_ok(qbid_replay_run(replay, INFINITY, &error));
    /* The last job now seems to end before the second can start. */
    ck_assert_double_eq(job_figure(replay, QBID_REPLAY_START, 3), 60);
    ck_assert_double_eq(sum, 100 + 200 + 50 + 400);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    double values[2];
    assert_fails(
        qbid_replay_column(replay, QBID_REPLAY_START, 3, 2, values, &error),
        QBID_ERR_INVALID, "only 4 jobs");
    assert_fails(qbid_replay_column(replay, 99, 0, 1, values, &error),
                 QBID_ERR_INVALID, "no column 99");
    qbid_site_t *other = make_site(workload, "cpus=7");
    ck_assert_uint_eq(site_info(other).too_wide, 1);
    qbid_wait_stats_t *waits = NULL;
    assert_ok(qbid_wait_stats_new(other, &waits, &error));
    assert_fails(qbid_wait_stats_add(waits, replay, NULL, &error),
                 QBID_ERR_INVALID, "another site");
    qbid_wait_stats_free(waits);
    qbid_site_free(other);
}
END_TEST

START_TEST(a_job_that_the_host_gave_the_planner_is_an_error)
{
    qbid_job_t *job = NULL;
    qbid_replay_t *second = NULL;
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(qbid_planner_submit(planner, 1000, job, NULL, 0, &error));
    assert_fails(qbid_replay_new(site, planner, NULL, NULL, &second, &error),
                 QBID_ERR_INVALID, "holds no jobs");
    assert_fails(qbid_replay_run(replay, INFINITY, &error), QBID_ERR_INVALID,
                 "not the replay's");
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, easy_gives_the_schedule_worked_out_on_paper);
    tcase_add_test(tests, a_job_that_the_host_gave_the_planner_is_an_error);
    tcase_add_test(tests, a_host_can_stop_at_any_moment);
    tcase_add_test(tests, the_scores_are_those_of_the_schedule);
    tcase_add_test(tests, users_are_compared_in_order_of_gain);
    tcase_add_test(tests, the_hosts_profiler_learns_in_the_hosts_time_zone);
    tcase_add_test(tests, the_hosts_own_forecasts_reach_the_planner);
    tcase_add_test(tests, bad_arguments_are_refused);
}
