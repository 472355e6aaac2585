#include "steering/helpers.h"

/* Four of eight processors are free until 1000, when job 2 should take all. */
static void open_gap(const char *settings)
{
    open_site(NULL, 8, settings);
    run((test_job_t){1, 4, 5000, 1000});
    submit((test_job_t){2, 8, 9000, 9000});
}

static void save_and_load(void)
{
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_steering_save(steering, &bytes, &size, &error));
    qbid_steering_free(steering);
    assert_ok(qbid_steering_load(bytes, size, &steering, &error));
    qbid_free(bytes);
}

START_TEST(the_smallest_jobs_that_should_end_in_time_are_lifted)
{
    open_gap("");
    submit((test_job_t){3, 1, 9000, 1500, 1});
    submit((test_job_t){4, 3, 9000, 900, 2});
    submit((test_job_t){5, 2, 9000, 50, 3});
    submit((test_job_t){6, 1, 9000, 20, 4});
    ck_assert_str_eq(choose(10, NULL), "6 5");
}
END_TEST

static double share_of_known_job(uint64_t key, void *data)
{
    (void)data;
    ck_assert(key == 10 || key == 20 || key == 30);
    return 1;
}

START_TEST(a_job_that_the_scheduler_starts_itself_is_not_lifted)
{
    open_site(NULL, 8, "");
    submit((test_job_t){10, 4, 5000, 1000});
    submit((test_job_t){20, 8, 9000, 9000, 1});
    submit((test_job_t){30, 4, 9000, 50, 2});
    qbid_steering_hooks_t hooks = {.size = sizeof hooks,
                                   .fair_share = share_of_known_job};
    ck_assert_str_eq(choose(10, &hooks), "30");
}
END_TEST

START_TEST(no_request_passes_the_deadline)
{
    open_gap("max-delay=7000");
    submit((test_job_t){3, 1, 6991, 10, 1});
    submit((test_job_t){4, 1, 6990, 20, 2});
    ck_assert_str_eq(choose(10, NULL), "4");
}
END_TEST

static bool refuse_job_3(uint64_t key, void *data)
{
    (void)data;
    return key != 3;
}

static double favour_job_5(uint64_t key, void *data)
{
    (void)data;
    return key == 5 ? 1 : 0.1;
}

START_TEST(the_host_bars_jobs_and_gives_fair_shares)
{
    open_gap("");
    submit((test_job_t){3, 4, 9000, 10, 1});
    submit((test_job_t){4, 4, 9000, 50, 2});
    submit((test_job_t){5, 4, 9000, 60, 3});
    qbid_steering_hooks_t hooks = {.size = sizeof hooks,
                                   .may_lift = refuse_job_3,
                                   .fair_share = favour_job_5};
    ck_assert_str_eq(choose(10, &hooks), "5");
}
END_TEST

START_TEST(a_weight_wins_the_gap)
{
    open_gap("max-lifts=1");
    submit((test_job_t){3, 1, 9000, 50, 1});
    submit((test_job_t){4, 1, 9000, 90, 2});
    assert_ok(qbid_planner_set_weight(planner, 4, 2, &error));
    ck_assert_str_eq(choose(10, NULL), "4");
}
END_TEST

START_TEST(a_job_that_does_not_start_is_tried_ever_more_rarely)
{
    open_gap("");
    submit((test_job_t){3, 1, 9000, 10, 1});
    char tries[40] = "";
    for (int cycle = 0; cycle < 20; cycle++) {
        tries[cycle] = *choose(10 + 10 * cycle, NULL) ? 'x' : '.';
        save_and_load();
    }
    ck_assert_str_eq(tries, "x..x....x........x..");
    ck_assert(steering_info().refused == 4 && steering_info().started == 0);
}
END_TEST

START_TEST(overruns_are_counted_and_cost_their_user_the_next_gap)
{
    open_gap("");
    for (uint64_t key = 3; key < 7; key++)
        submit((test_job_t){key, 1, 90000, 10, 1, "liar"});
    ck_assert_str_eq(choose(10, NULL), "3 4 5 6");
    for (uint64_t key = 3; key < 7; key++)
        assert_ok(qbid_planner_start(planner, key, 10, &error));
    choose(500, NULL);
    ck_assert(steering_info().started == 4 && steering_info().overruns == 0);
    assert_ok(qbid_planner_finish(planner, 1, 505, &error));
    choose(510, NULL);
    save_and_load();
    choose(610, NULL);
    qbid_steering_info_t info = steering_info();
    ck_assert(info.overruns == 4 && info.delayed == 1 &&
              info.restrained_users == 1);
    ck_assert_double_eq(info.delay, 105);

    for (uint64_t key = 3; key < 7; key++)
        assert_ok(qbid_planner_finish(planner, key, 620, &error));
    run((test_job_t){7, 4, 5000, 1000, 620});
    submit((test_job_t){8, 1, 90000, 10, 621, "liar"});
    submit((test_job_t){9, 1, 90000, 10, 622, "honest"});
    ck_assert_str_eq(choose(630, NULL), "9");
}
END_TEST

START_TEST(an_observer_reports_a_job_once)
{
    open_gap("mode=observe");
    submit((test_job_t){3, 4, 9000, 10, 1});
    submit((test_job_t){4, 4, 9000, 20, 2});
    ck_assert_str_eq(choose(10, NULL), "3");
    ck_assert_str_eq(choose(20, NULL), "");
    ck_assert(steering_info().chosen == 1 && steering_info().refused == 0);
}
END_TEST

START_TEST(prioritize_reorders_within_the_head_start)
{
    open_gap("");
    submit((test_job_t){3, 2, 9000, 2000, 1});
    submit((test_job_t){4, 6, 9000, 3000, 100});
    submit((test_job_t){5, 6, 9000, 2000, 102});
    ck_assert_str_eq(choose(200, NULL), "");
    qbid_options_t *options = make_options("mode=prioritize head-start=211");
    assert_ok(qbid_steering_configure(steering, options, &error));
    qbid_options_free(options);
    ck_assert_str_eq(choose(210, NULL), "3 5w 4w");
    assert_ok(qbid_planner_start(planner, 3, 210, &error));
    ck_assert_str_eq(choose(211, NULL), "");
}
END_TEST

START_TEST(bad_input_is_refused)
{
    open_gap("");
    qbid_options_t *options = make_options("mode=fast");
    assert_fails(qbid_steering_configure(steering, options, &error),
                 QBID_ERR_INVALID, "fast");
    qbid_options_free(options);
    size_t count = 0;
    assert_fails(qbid_steering_choose(steering, NULL, 0, NULL, &count, &error),
                 QBID_ERR_INVALID, "NULL");
    qbid_option_info_t info = {.size = sizeof info};
    assert_ok(qbid_steering_option(0, &info, &error));
    ck_assert_str_eq(info.fallback, "backfill");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, close_site);
    tcase_add_test(tests, the_smallest_jobs_that_should_end_in_time_are_lifted);
    tcase_add_test(tests, a_job_that_the_scheduler_starts_itself_is_not_lifted);
    tcase_add_test(tests, no_request_passes_the_deadline);
    tcase_add_test(tests, the_host_bars_jobs_and_gives_fair_shares);
    tcase_add_test(tests, a_weight_wins_the_gap);
    tcase_add_test(tests, a_job_that_does_not_start_is_tried_ever_more_rarely);
    tcase_add_test(tests,
                   overruns_are_counted_and_cost_their_user_the_next_gap);
    tcase_add_test(tests, an_observer_reports_a_job_once);
    tcase_add_test(tests, prioritize_reorders_within_the_head_start);
    tcase_add_test(tests, bad_input_is_refused);
}
