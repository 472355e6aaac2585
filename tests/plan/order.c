/* Which jobs each planner starts, in cases worked out on paper. */
#include "plan/helpers.h"

#include <string.h>

/* Job 1 holds 6 of 10 processors until 100 s; job 2 needs 8. */
static qbid_planner_t *with_blocked_head(const char *name)
{
    qbid_planner_t *planner = make_planner(name, "", 10);
    submit(planner, 0, 1, 6, 100);
    assert_starts(planner, 0, "1");
    submit(planner, 0, 2, 8, 100);
    return planner;
}

START_TEST(easy_backfills_what_cannot_delay_the_head)
{
    qbid_planner_t *planner = with_blocked_head("easy");
    submit(planner, 0, 3, 3, 101, .forecast = 1);
    submit(planner, 0, 4, 2, 1000); /* Takes the two that the head leaves. */
    submit(planner, 0, 5, 1, 1000);
    submit(planner, 0, 6, 2, 100);
    assert_starts(planner, 0, "4 6");
    finish(planner, 100, 1);
    finish(planner, 100, 6);
    assert_starts(planner, 100, "2");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(easy_plus_backfills_by_estimates_shortest_first)
{
    qbid_planner_t *planner = with_blocked_head("easy++");
    submit(planner, 0, 3, 3, 1000, .forecast = 90);
    submit(planner, 0, 4, 3, 1000, .forecast = 20);
    assert_starts(planner, 0, "4");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(easy_plus_extends_by_the_published_steps_up_to_the_request)
{
    qbid_planner_t *planner = make_planner("easy++", "", 1);
    submit(planner, 0, 1, 1, 5000, .forecast = 10);
    submit(planner, 0, 2, 1, 5000);
    assert_starts(planner, 0, "1");
    const double ends[] = {10, 70, 370, 1270, 3070, 5000};
    double now = 0;
    for (size_t i = 0; i < 6; i++) {
        now = wake_time(planner, now);
        ck_assert_double_eq(now, ends[i]);
    }
    ck_assert_double_gt(wake_time(planner, 5000), 5000);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(default_starts_the_smallest_area_first)
{
    qbid_planner_t *planner = make_planner("default", "", 4);
    submit(planner, 0, 1, 4, HOUR, .forecast = 300);
    submit(planner, 0, 2, 2, HOUR, .forecast = 500);
    submit(planner, 0, 3, 2, HOUR, .forecast = 100);
    assert_starts(planner, 0, "3 2");
    qbid_planner_free(planner);
}
END_TEST

/* Short jobs arrive without end, and two always overlap. */
START_TEST(a_wide_job_starts_under_a_stream_of_short_ones)
{
    qbid_planner_t *planner =
        make_planner(qbid_planner_name((size_t)_i), "", 2);
    submit(planner, 0, 1, 1, 600, .forecast = 10);
    assert_starts(planner, 0, "1");
    submit(planner, 0, 0, 2, 1800);
    enum {
        STEPS = 1000
    };
    double starts[STEPS] = {NAN, 0};
    size_t step = 2;
    for (; isnan(starts[0]) && step < STEPS; step++) {
        double now = 300 * (double)(step - 1);
        for (size_t key = 1; key < step; key++)
            if (starts[key] + 600 == now)
                finish(planner, now, key);
        starts[step] = NAN;
        submit(planner, now, step, 1, 600, .forecast = 10);
        qbid_plan_t plan = {.size = sizeof plan};
        assert_ok(qbid_planner_plan(planner, now, &plan, &error));
        for (uint32_t i = 0; i < plan.count; i++) {
            starts[plan.keys[i]] = now;
            assert_ok(qbid_planner_start(planner, plan.keys[i], now, &error));
        }
    }
    /* easy++ trusts its estimates, so it alone can be fooled for ever. */
    if (strcmp(qbid_planner_name((size_t)_i), "easy++") == 0)
        ck_assert_double_nan(starts[0]);
    else
        ck_assert_double_lt(starts[0], DAY);
    qbid_planner_free(planner);
}
END_TEST

static void run_alone(qbid_planner_t *planner, double end, double cpus,
                      double run_time)
{
    submit(planner, end - run_time, 1, cpus);
    assert_starts(planner, end - run_time, "1");
    finish(planner, end, 1);
}

START_TEST(the_patience_follows_the_run_times_within_bounds)
{
    qbid_planner_t *planner =
        make_planner("default", "patience=2 max-patience=100000", 10);
    submit(planner, 0, 9, 10, 1000 * DAY);
    assert_ok(qbid_planner_cancel(planner, 9, 0, &error));
    ck_assert_double_eq(info_of(planner).patience, HOUR);
    run_alone(planner, DAY, 2, 8 * HOUR);
    ck_assert_double_eq_tol(info_of(planner).patience, 16 * HOUR, 1e-6);
    /* The first job's 16 processor hours have faded to 8, as many as these. */
    run_alone(planner, 91 * DAY, 4, 2 * HOUR);
    ck_assert_double_eq_tol(info_of(planner).patience, 10 * HOUR, 1e-6);
    run_alone(planner, 200 * DAY, 10, 30 * DAY);
    ck_assert_double_eq(info_of(planner).patience, 100000);
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_wide_job_that_has_waited_takes_a_drained_machine)
{
    qbid_planner_t *planner = make_planner("default", "", 10);
    submit(planner, 0, 1, 6, DAY);
    submit(planner, 0, 2, 5, 60);
    ck_assert_str_eq(proposed(planner, 0.29 * HOUR), "2");
    ck_assert_str_eq(proposed(planner, 0.31 * HOUR), "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(an_overdue_job_goes_before_a_smaller_one)
{
    qbid_planner_t *planner = make_planner("default", "max-patience=1000", 2);
    submit(planner, 0, 1, 1, 500);
    submit(planner, 999, 2, 2, 5);
    ck_assert_str_eq(proposed(planner, 999), "2");
    ck_assert_str_eq(proposed(planner, 1000), "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(long_jobs_leave_headroom_when_they_backfill)
{
    qbid_planner_t *planner = make_planner("default", "headroom=0.1", 100);
    submit(planner, 0, 1, 80, 2 * DAY);
    assert_starts(planner, 0, "1");
    submit(planner, 0, 2, 100, 10);
    submit(planner, 0, 3, 11, DAY);
    assert_starts(planner, 0, "");
    submit(planner, 0, 4, 10, DAY);
    assert_starts(planner, 0, "4");
    submit(planner, 0, 5, 10, 101);
    assert_starts(planner, 0, "5");
    qbid_planner_free(planner);
}
END_TEST

/* Only the headroom of 10 processors is free, and long jobs may not use it. */
static qbid_planner_t *with_long_burst(double cpus)
{
    qbid_planner_t *planner = make_planner("default", "", 1000);
    submit(planner, 0, 1001, 990, 2 * DAY);
    assert_starts(planner, 0, "1001");
    submit(planner, 0, 1002, 1000, 10);
    for (uint64_t key = 1; key <= 300; key++)
        submit(planner, 0, key, cpus, DAY, .user = "ada");
    return planner;
}

START_TEST(samples_of_a_long_burst_use_the_headroom)
{
    qbid_planner_t *planner = with_long_burst(2), *copy = NULL;
    assert_ok(qbid_planner_clone(planner, &copy, &error));
    assert_starts(planner, 0, "64 256");
    assert_starts(copy, 0, "64 256");
    qbid_planner_free(planner);
    qbid_planner_free(copy);
}
END_TEST

START_TEST(a_wide_job_is_no_sample)
{
    qbid_planner_t *planner = with_long_burst(3);
    assert_starts(planner, 0, "");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_user_cannot_have_samples_again_and_again)
{
    qbid_planner_t *planner = with_long_burst(1);
    assert_starts(planner, 0, "64 256");
    /* Two run and 61 wait, so the next job is the 64th again. */
    for (uint64_t key = 62; key <= 300; key++)
        if (key != 64 && key != 256)
            assert_ok(qbid_planner_cancel(planner, key, 0, &error));
    submit(planner, 0, 301, 1, DAY, .user = "ada");
    assert_starts(planner, 0, "");
    qbid_planner_free(planner);
}
END_TEST

static double priority_of(const qbid_planner_t *planner, double cpus,
                          double request)
{
    qbid_job_t *job = make_job(&(wanted_t){0, cpus, request});
    double priority = NAN;
    assert_ok(qbid_planner_priority(planner, job, NULL, 0, &priority, &error));
    qbid_job_free(job);
    return priority;
}

START_TEST(the_priority_is_bounded_and_favours_small_jobs)
{
    qbid_planner_t *planner = NULL;
    assert_ok(qbid_planner_new(NULL, NULL, &planner, &error));
    ck_assert_double_le(priority_of(planner, 1e-9, 1e-9), 1);
    ck_assert_double_gt(priority_of(planner, 1, 10),
                        priority_of(planner, 1, 60));
    ck_assert_double_gt(priority_of(planner, 1, HOUR),
                        priority_of(planner, 64, HOUR));
    ck_assert_double_ge(priority_of(planner, 1e18, 1e18), 0);
    ck_assert_double_eq(priority_of(planner, 1, 0),
                        priority_of(planner, 1, HOUR));
    qbid_planner_free(planner);
}
END_TEST

START_TEST(slurm_gives_a_head_start_that_age_overtakes)
{
    qbid_planner_t *planner = make_planner("slurm", "head-start=1000", 1);
    double lead =
        1000 * (priority_of(planner, 1, 10) - priority_of(planner, 1, DAY));
    submit(planner, 0, 1, 1, DAY);
    submit(planner, lead - 1, 2, 1, DAY, .forecast = 10);
    submit(planner, lead + 1, 3, 1, DAY, .forecast = 10);
    assert_starts(planner, 1000, "2");
    finish(planner, 1010, 2);
    assert_starts(planner, 1010, "1");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(slurm_backfills_by_requests)
{
    qbid_planner_t *planner = with_blocked_head("slurm");
    submit(planner, 0, 3, 3, 2000, .forecast = 1900);
    assert_starts(planner, 0, "");
    qbid_planner_free(planner);
}
END_TEST

START_TEST(a_job_without_a_request_is_planned_by_its_forecast)
{
    qbid_planner_t *planner = with_blocked_head("easy");
    submit(planner, 0, 3, 3);
    submit(planner, 0, 4, 3, .forecast = 50);
    assert_starts(planner, 0, "4");
    ck_assert_double_eq(wake_time(planner, 0), 50);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, easy_backfills_what_cannot_delay_the_head);
    tcase_add_test(tests, easy_plus_backfills_by_estimates_shortest_first);
    tcase_add_test(tests,
                   easy_plus_extends_by_the_published_steps_up_to_the_request);
    tcase_add_test(tests, default_starts_the_smallest_area_first);
    tcase_add_loop_test(tests, a_wide_job_starts_under_a_stream_of_short_ones,
                        0, PLANNERS);
    tcase_add_test(tests, the_patience_follows_the_run_times_within_bounds);
    tcase_add_test(tests, a_wide_job_that_has_waited_takes_a_drained_machine);
    tcase_add_test(tests, an_overdue_job_goes_before_a_smaller_one);
    tcase_add_test(tests, long_jobs_leave_headroom_when_they_backfill);
    tcase_add_test(tests, samples_of_a_long_burst_use_the_headroom);
    tcase_add_test(tests, a_wide_job_is_no_sample);
    tcase_add_test(tests, a_user_cannot_have_samples_again_and_again);
    tcase_add_test(tests, the_priority_is_bounded_and_favours_small_jobs);
    tcase_add_test(tests, slurm_gives_a_head_start_that_age_overtakes);
    tcase_add_test(tests, slurm_backfills_by_requests);
    tcase_add_test(tests, a_job_without_a_request_is_planned_by_its_forecast);
}
