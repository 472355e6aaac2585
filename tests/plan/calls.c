/* The contract of the calls, whatever the planner. */
#include "plan/helpers.h"

START_TEST(planners_and_their_options_are_listed)
{
    ck_assert_str_eq(qbid_planner_name(0), "default");
    ck_assert_ptr_nonnull(qbid_planner_name(PLANNERS - 1));
    ck_assert_ptr_null(qbid_planner_name(PLANNERS));
    qbid_option_info_t info = {.size = sizeof info};
    assert_ok(qbid_planner_option("slurm", 0, &info, &error));
    ck_assert_str_eq(info.name, "head-start");
    ck_assert_int_eq(qbid_planner_option(NULL, 99, &info, &error), QBID_DONE);
    assert_fails(qbid_planner_option("fifo", 0, &info, &error),
                 QBID_ERR_INVALID, "unknown planner 'fifo'");
}
END_TEST

START_TEST(unknown_names_and_options_are_rejected)
{
    qbid_planner_t *planner = NULL;
    assert_fails(qbid_planner_new("EASY", NULL, &planner, &error),
                 QBID_ERR_INVALID, "choose from default, easy, easy++");
    qbid_options_t *options = make_options("head-start=5");
    assert_fails(qbid_planner_new("easy", options, &planner, &error),
                 QBID_ERR_INVALID, "head-start");
    ck_assert_ptr_null(planner);
    qbid_options_free(options);
}
END_TEST

START_TEST(a_planner_without_a_machine_says_how_to_give_it_one)
{
    qbid_planner_t *planner = NULL;
    assert_ok(qbid_planner_new(NULL, NULL, &planner, &error));
    ck_assert_str_eq(info_of(planner).name, "default");
    assert_fails(try_submit(planner, 0, 1), QBID_ERR_REFUSED,
                 "qbid_planner_set_capacity");
    ck_assert_double_infinite(wake_time(planner, 0));
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_plan_only_proposes)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 2);
    submit(planner, 0, 1, 2, 10);
    submit(planner, 0, 2, 2, 500);
    ck_assert_str_eq(proposed(planner, 0), "1");
    ck_assert_str_eq(proposed(planner, 5), "1");
    ck_assert_uint_eq(info_of(planner).waiting, 2);
    assert_ok(qbid_planner_start(planner, 2, 5, &error));
    ck_assert_str_eq(proposed(planner, 5), "");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(the_host_may_overbook_and_overrun)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 2);
    for (uint64_t key = 1; key <= 3; key++)
        submit(planner, 0, key, 2, 10);
    assert_ok(qbid_planner_start(planner, 1, 0, &error));
    assert_ok(qbid_planner_start(planner, 2, 0, &error));
    ck_assert_double_eq(info_of(planner).used_cpus, 4);
    finish(planner, 5, 1);
    assert_starts(planner, DAY, "");
    ck_assert_double_gt(wake_time(planner, QBID_MAX_TIME), QBID_MAX_TIME);
    finish(planner, 0, 2);
    assert_starts(planner, 0, "3");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_time_in_milliseconds_is_refused)
{
    const double milliseconds = 1790000000000;
    qbid_planner_t *planner = make_planner("default", "", 2);
    qbid_plan_t plan = {.size = sizeof plan};
    submit(planner, 0, 1, 2, 10);
    assert_fails(qbid_planner_plan(planner, milliseconds, &plan, &error),
                 QBID_ERR_INVALID, "times are in seconds");
    assert_fails(qbid_planner_start(planner, 1, milliseconds, &error),
                 QBID_ERR_INVALID, "times are in seconds");
    assert_starts(planner, 0, "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(calls_out_of_turn_change_nothing)
{
    qbid_planner_t *planner = make_planner("easy", "max-jobs=1", 2);
    submit(planner, 0, 7);
    assert_fails(try_submit(planner, 0, 7), QBID_ERR_INVALID, "already in use");
    assert_fails(try_submit(planner, 0, 8), QBID_ERR_LIMIT, "max-jobs");
    assert_fails(qbid_planner_finish(planner, 7, 0, &error), QBID_ERR_REFUSED,
                 "has not started");
    assert_fails(qbid_planner_start(planner, 7, NAN, &error), QBID_ERR_INVALID,
                 "now");
    assert_starts(planner, 0, "7");
    assert_fails(qbid_planner_start(planner, 7, 0, &error), QBID_ERR_REFUSED,
                 "already started");
    finish(planner, 1, 7);
    assert_fails(qbid_planner_finish(planner, 7, 1, &error), QBID_ERR_NOT_FOUND,
                 "key 7");
    assert_fails(qbid_planner_cancel(planner, 7, 1, &error), QBID_ERR_NOT_FOUND,
                 "key 7");
    submit(planner, 1, 7);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(an_empty_forecast_and_an_unsized_plan_are_rejected)
{
    qbid_planner_t *planner = make_planner("easy", "", 2);
    qbid_job_t *job = make_job(&(wanted_t){0});
    qbid_forecast_t *forecast = NULL;
    assert_ok(qbid_forecast_new(&forecast, &error));
    assert_fails(qbid_planner_submit(planner, 1, job, forecast, 0, &error),
                 QBID_ERR_INVALID, "never filled");
    qbid_plan_t plan = {0};
    assert_fails(qbid_planner_plan(planner, 0, &plan, &error), QBID_ERR_INVALID,
                 "size");
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(null_arguments_are_errors)
{
    const qbid_status_t statuses[] = {
        qbid_planner_new(NULL, NULL, NULL, NULL),
        qbid_planner_info(NULL, NULL, NULL),
        qbid_planner_set_capacity(NULL, 1, NULL),
        qbid_planner_set_power_cap(NULL, 1, NULL),
        qbid_planner_set_store(NULL, 1, 1, 0, NULL),
        qbid_planner_set_recharge(NULL, NULL, 1, 1, 0, NULL),
        qbid_planner_add_maintenance(NULL, 0, 1, 1, NULL),
        qbid_planner_set_policy(NULL, NULL, NULL),
        qbid_planner_submit(NULL, 1, NULL, NULL, 0, NULL),
        qbid_planner_plan(NULL, 0, NULL, NULL),
        qbid_planner_start(NULL, 1, 0, NULL),
        qbid_planner_finish(NULL, 1, 0, NULL),
        qbid_planner_cancel(NULL, 1, 0, NULL),
        qbid_planner_report(NULL, NULL, NULL, 1, NULL),
        qbid_planner_satisfaction(NULL, NULL, NULL, NULL, NULL),
        qbid_planner_priority(NULL, NULL, NULL, 0, NULL, NULL),
        qbid_planner_save(NULL, NULL, NULL, NULL),
        qbid_planner_clone(NULL, NULL, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        ck_assert_int_eq(statuses[i], QBID_ERR_INVALID);
    qbid_planner_clear_maintenance(NULL);
    qbid_planner_set_time_zone(NULL, NULL, NULL);
    qbid_planner_free(NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_time_in_milliseconds_is_refused);
    tcase_add_test(tests, planners_and_their_options_are_listed);
    tcase_add_test(tests, unknown_names_and_options_are_rejected);
    tcase_add_test(tests, a_planner_without_a_machine_says_how_to_give_it_one);
    tcase_add_loop_test(tests, a_plan_only_proposes, 0, PLANNERS);
    tcase_add_loop_test(tests, the_host_may_overbook_and_overrun, 0, PLANNERS);
    tcase_add_test(tests, calls_out_of_turn_change_nothing);
    tcase_add_test(tests, an_empty_forecast_and_an_unsized_plan_are_rejected);
    tcase_add_test(tests, null_arguments_are_errors);
}
