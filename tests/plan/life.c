/* What can happen to a job between its submit and its end. */
#include "plan/helpers.h"

static qbid_planner_t *planner;

static void open_planner(void)
{
    planner = plan_on("easy", "", make_cluster("a,b", 4, 0));
}

static void close_planner(void)
{
    qbid_planner_free(planner);
}

START_TEST(time_on_hold_does_not_add_to_the_age)
{
    submit(planner, 0, 1, 8, 100);
    submit(planner, 15, 2, 8, 100);
    assert_ok(qbid_planner_hold(planner, 1, 20, &error));
    ck_assert_str_eq(proposed(planner, 20), "2");
    ck_assert_int_eq(listed(planner, 20, 1).reason, QBID_REASON_HELD);
    assert_ok(qbid_planner_release(planner, 1, 30, &error));
    ck_assert_double_eq(listed(planner, 30, 1).eligible, 10);
    assert_starts(planner, 30, "1");
    assert_fails(qbid_planner_hold(planner, 1, 30, &error), QBID_ERR_REFUSED,
                 "already started");
}
END_TEST

START_TEST(a_requeued_job_keeps_its_age_and_its_dependents_wait)
{
    submit(planner, 0, 1, 8, 100, .id = "p");
    submit(planner, 0, 2, 1, 100, .after = {"p"});
    assert_starts(planner, 0, "1");
    submit(planner, 5, 3, 8, 100);
    assert_ok(qbid_planner_requeue(planner, 1, 50, &error));
    ck_assert_int_eq(listed(planner, 50, 2).reason, QBID_REASON_DEPENDENCY);
    ck_assert_double_eq(listed(planner, 50, 2).start, 150);
    assert_starts(planner, 50, "1");
}
END_TEST

START_TEST(a_changed_job_keeps_its_age_and_a_bad_change_changes_nothing)
{
    submit(planner, 0, 1, 4, 1000);
    assert_starts(planner, 0, "1");
    submit(planner, 1, 2, 8, 100, .id = "mine");
    submit(planner, 2, 3, 4, 2000);
    qbid_job_t *narrow = make_job(&(wanted_t){.cpus = 4, .request = 3000});
    qbid_job_t *wide = make_job(&(wanted_t){.cpus = 9});
    assert_fails(qbid_planner_change(planner, 2, wide, NULL, 3, &error),
                 QBID_ERR_REFUSED, "too wide");
    assert_starts(planner, 3, "");
    assert_ok(qbid_planner_change(planner, 1, narrow, NULL, 3, &error));
    ck_assert_str_eq(proposed(planner, 3), "3");
    assert_ok(qbid_planner_change(planner, 2, narrow, NULL, 3, &error));
    ck_assert_str_eq(listed(planner, 3, 2).id, "mine");
    assert_starts(planner, 3, "2");
    qbid_job_free(narrow);
    qbid_job_free(wide);
}
END_TEST

START_TEST(a_new_forecast_opens_a_gap)
{
    qbid_planner_t *pool = make_planner("default", "", 2);
    submit(pool, 0, 1, 1, 100);
    assert_starts(pool, 0, "1");
    submit(pool, 0, 2, 2, 10);
    submit(pool, 0, 3, 1, 1000);
    assert_starts(pool, 0, "");
    qbid_forecast_t *forecast = make_forecast(50, 1000);
    assert_ok(qbid_planner_set_forecast(pool, 3, forecast, &error));
    assert_starts(pool, 0, "3");
    qbid_forecast_free(forecast);
    qbid_planner_free(pool);
}
END_TEST

/* The job has 1 of its 8 hours left, so one of 7 hours must not pass the head.
 */
START_TEST(a_restart_keeps_true_starts)
{
    submit(planner, 7 * HOUR, 2, 8, HOUR);
    submit(planner, 7 * HOUR, 3, 4, 7 * HOUR);
    qbid_job_t *job = make_job(&(wanted_t){.cpus = 4, .request = 8 * HOUR});
    if (_i == 0) {
        assert_ok(
            qbid_planner_restore(planner, 1, job, NULL, 0, "b", NULL, &error));
    } else {
        assert_ok(qbid_planner_submit(planner, 1, job, NULL, 7 * HOUR, &error));
        assert_ok(qbid_planner_start_on(planner, 1, "b", (const double[]){4}, 0,
                                        &error));
    }
    ck_assert_str_eq(nodes_of(planner, 1), "b");
    assert_starts(planner, 7 * HOUR, "");
    ck_assert_double_eq(listed(planner, 7 * HOUR, 2).start, 8 * HOUR);
    assert_fails(
        qbid_planner_restore(planner, 9, job, NULL, 0, "a,a", NULL, &error),
        QBID_ERR_INVALID, "twice");
    assert_ok(
        qbid_planner_restore(planner, 9, job, NULL, 0, "a,b", NULL, &error));
    ck_assert_double_eq(qbid_planner_node_share(planner, 9, 0, "cpu"), 3);
    qbid_job_free(job);
}
END_TEST

START_TEST(the_next_right_time_undoes_a_wrong_one)
{
    assert_ok(
        qbid_planner_add_maintenance(planner, 1000, 2000, INFINITY, &error));
    submit(planner, 0, 1, 1, 500);
    assert_starts(planner, 0, "1");
    submit(planner, 0, 2, 1, 1500);
    submit(planner, 0, 3, 1, 10, .earliest = 300);
    ck_assert_str_eq(proposed(planner, 365 * DAY), "2 3");
    if (_i == 1)
        submit(planner, 365 * DAY, 4, 1, 1500);
    qbid_planner_t *copy = NULL;
    assert_ok(qbid_planner_clone(planner, &copy, &error));
    assert_starts(copy, 10, "");
    ck_assert_double_eq(listed(copy, 10, 1).end, 500);
    assert_starts(copy, 300, "3");
    qbid_planner_free(copy);
}
END_TEST

START_TEST(dependencies_go_by_how_a_job_ended)
{
    submit(planner, 0, 1, .id = "p");
    submit(planner, 0, 2, .after = {"p"}, .condition = QBID_AFTER_SUCCESS);
    submit(planner, 0, 3, .after = {"p"}, .condition = QBID_AFTER_FAILURE);
    submit(planner, 0, 4, .after = {"p"});
    assert_starts(planner, 0, "1");
    assert_ok(
        (_i ? qbid_planner_fail : qbid_planner_finish)(planner, 1, 1, &error));
    assert_starts(planner, 1, _i ? "3 4" : "2 4");
    ck_assert_int_eq(listed(planner, 1, _i ? 2 : 3).reason,
                     QBID_REASON_DEPENDENCY_FAILED);
    assert_fails(
        try_submit(planner, 1, 5, .after = {"p"},
                   .condition = _i ? QBID_AFTER_SUCCESS : QBID_AFTER_FAILURE),
        QBID_ERR_REFUSED, "'p'");
}
END_TEST

START_TEST(a_job_waits_for_a_parent_elsewhere_or_submitted_anew)
{
    submit(planner, 0, 1, .after = {"elsewhere"});
    submit(planner, 0, 2, .id = "p");
    submit(planner, 0, 3, .after = {"p"});
    assert_ok(qbid_planner_cancel(planner, 2, 0, &error));
    submit(planner, 0, 2, .id = "p");
    assert_starts(planner, 100 * DAY, "2");
    assert_fails(
        qbid_planner_end_outside(planner, "p", true, 100 * DAY, &error),
        QBID_ERR_REFUSED, "in this planner");
    assert_ok(qbid_planner_end_outside(planner, "elsewhere", true, 100 * DAY,
                                       &error));
    assert_starts(planner, 100 * DAY, "1");
}
END_TEST

START_TEST(an_array_is_one_entry_with_a_throttle)
{
    submit(planner, 0, 10, 1, 100, .id = "array", .tasks = 1000000,
           .throttle = 3);
    assert_fails(try_submit(planner, 0, 1000010), QBID_ERR_INVALID,
                 "by an array");
    assert_fails(try_submit(planner, 0, 5, .tasks = 5), QBID_ERR_INVALID,
                 "in use");
    submit(planner, 0, 1, .after = {"array"}, .condition = QBID_AFTER_FAILURE);
    assert_ok(qbid_planner_hold(planner, 12, 0, &error));
    assert_starts(planner, 0, "11 13 14");
    qbid_queued_t rest = listed(planner, 0, 15);
    ck_assert(rest.array == 10 && rest.tasks == 999996 &&
              rest.reason == QBID_REASON_THROTTLE);
    ck_assert_uint_eq(info_of(planner).waiting, 999996);
    finish(planner, 1, 13);
    assert_starts(planner, 1, "15");
    assert_ok(qbid_planner_cancel(planner, 10, 2, &error));
    assert_starts(planner, 2, "");
    finish(planner, 3, 11);
    finish(planner, 3, 14);
    finish(planner, 3, 15);
    assert_starts(planner, 3, "1");
    submit(planner, 3, 500);
}
END_TEST

START_TEST(a_change_of_an_array_reaches_all_its_waiting_tasks)
{
    submit(planner, 0, 0, 4, 100, .tasks = 9, .throttle = 1);
    assert_ok(qbid_planner_cancel(planner, 3, 0, &error));
    assert_starts(planner, 0, "1");
    qbid_job_t *job =
        make_job(&(wanted_t){.cpus = 1, .request = 100, .throttle = 4});
    assert_ok(qbid_planner_change(planner, 0, job, NULL, 1, &error));
    assert_starts(planner, 1, "2 4 5");
    qbid_job_free(job);
}
END_TEST

static bool refuse_one(uint64_t key, const uint32_t *nodes, size_t count,
                       void *data)
{
    return key != *(const uint64_t *)data && count == 1 && nodes[0] < 2;
}

START_TEST(a_job_that_the_host_cannot_place_holds_up_no_other)
{
    for (uint64_t key = 1; key <= 4; key++)
        submit(planner, 0, key, 4, 100);
    uint64_t unwanted = 2;
    qbid_planner_set_fit_check(planner, refuse_one, &unwanted);
    assert_ok(qbid_planner_defer(planner, 1, _i ? INFINITY : 50, &error));
    assert_starts(planner, 0, "3 4");
    ck_assert_double_eq(wake_time(planner, 0), _i ? 100 : 50);
    finish(planner, 40, 3);
    assert_starts(planner, 40, _i ? "1" : "");
    assert_starts(planner, 50, _i ? "" : "1");
}
END_TEST

START_TEST(the_list_has_the_order_the_starts_and_the_reasons)
{
    submit(planner, 0, 1, 4, 100, .user = "ann");
    assert_starts(planner, 0, "1");
    submit(planner, 0, 2, 1, 10, .earliest = 77);
    submit(planner, 0, 3, 8, 200);
    submit(planner, 0, 4, 2, 500);
    submit(planner, 0, 5, 2, 50);
    const struct {
        uint64_t key;
        qbid_reason_t reason;
        double start;
    } expected[] = {{3, QBID_REASON_RESOURCES, 100},
                    {4, QBID_REASON_PRIORITY, 300},
                    {5, QBID_REASON_NONE, 0},
                    {2, QBID_REASON_EARLIEST_START, 77},
                    {1, QBID_REASON_RUNNING, 0}};
    qbid_queued_t jobs[5];
    size_t count = 0;
    assert_ok(qbid_planner_list(planner, 0, NULL, 0, 0, &count, &error));
    ck_assert_uint_eq(count, 5);
    assert_ok(
        qbid_planner_list(planner, 0, jobs, sizeof *jobs, 5, &count, &error));
    for (size_t i = 0; i < 5; i++) {
        qbid_start_estimate_t estimate = {.size = sizeof estimate};
        assert_ok(qbid_planner_estimate(planner, expected[i].key, 0, &estimate,
                                        &error));
        ck_assert_uint_eq(jobs[i].key, expected[i].key);
        ck_assert_int_eq(jobs[i].reason, expected[i].reason);
        ck_assert_int_eq(estimate.reason, expected[i].reason);
        ck_assert_double_eq(jobs[i].start, expected[i].start);
        if (expected[i].key != 2)
            ck_assert_double_eq(estimate.start, expected[i].start);
    }
    ck_assert_str_eq(jobs[4].user, "ann");
    ck_assert_str_eq(qbid_reason_text(QBID_REASON_EARLIEST_START),
                     "earliest start");
}
END_TEST

START_TEST(a_new_job_has_estimates_by_forecasts_and_by_requests)
{
    qbid_planner_t *pool = make_planner("default", "", 1);
    submit(pool, 0, 0, 1, 1000, .forecast = 100);
    assert_starts(pool, 0, "0");
    for (uint64_t key = 1; key <= 10; key++)
        submit(pool, 0, key, 1, 300, .forecast = 20);
    qbid_job_t *job = make_job(&(wanted_t){.request = 500});
    qbid_start_estimate_t estimate = {.size = sizeof estimate};
    assert_ok(
        qbid_planner_estimate_new(pool, job, NULL, 1, 0, &estimate, &error));
    ck_assert(estimate.alone == 100 && estimate.alone_by_requests == 1000);
    ck_assert(estimate.jobs_ahead == 10 && estimate.work_ahead == 200);
    ck_assert_double_eq(estimate.start, 300);
    ck_assert_double_eq(estimate.start_by_requests, 4000);
    assert_ok(
        qbid_planner_estimate_new(pool, job, NULL, 100, 0, &estimate, &error));
    ck_assert(estimate.jobs_ahead == 0 && estimate.start == 100);
    ck_assert_uint_eq(info_of(pool).waiting, 10);
    qbid_job_free(job);
    qbid_planner_free(pool);
}
END_TEST

START_TEST(an_unknown_draw_is_refused_under_a_cap)
{
    submit(planner, 0, 1, 1, 100, .unknown_power = true);
    assert_ok(qbid_planner_set_power_cap(planner, 1, &error));
    assert_fails(try_submit(planner, 0, 2, 8, 100, .unknown_power = true),
                 QBID_ERR_REFUSED, "watts-per-cpu");
    submit(planner, 0, 3, 1, 100);
    assert_starts(planner, 0, "3");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_planner, close_planner);
    tcase_add_test(tests, time_on_hold_does_not_add_to_the_age);
    tcase_add_test(tests, a_requeued_job_keeps_its_age_and_its_dependents_wait);
    tcase_add_test(
        tests, a_changed_job_keeps_its_age_and_a_bad_change_changes_nothing);
    tcase_add_test(tests, a_new_forecast_opens_a_gap);
    tcase_add_loop_test(tests, a_restart_keeps_true_starts, 0, 2);
    tcase_add_loop_test(tests, the_next_right_time_undoes_a_wrong_one, 0, 2);
    tcase_add_loop_test(tests, dependencies_go_by_how_a_job_ended, 0, 2);
    tcase_add_test(tests, a_job_waits_for_a_parent_elsewhere_or_submitted_anew);
    tcase_add_test(tests, an_array_is_one_entry_with_a_throttle);
    tcase_add_test(tests, a_change_of_an_array_reaches_all_its_waiting_tasks);
    tcase_add_loop_test(
        tests, a_job_that_the_host_cannot_place_holds_up_no_other, 0, 2);
    tcase_add_test(tests, the_list_has_the_order_the_starts_and_the_reasons);
    tcase_add_test(tests, a_new_job_has_estimates_by_forecasts_and_by_requests);
    tcase_add_test(tests, an_unknown_draw_is_refused_under_a_cap);
}
