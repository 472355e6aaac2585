#include "plan/helpers.h"

#include <stdio.h>

static qbid_planner_t *planner;

static void open_planner(void)
{
    planner = make_planner("easy", "dependency-wait=100", 10);
}

static void close_planner(void)
{
    qbid_planner_free(planner);
}

START_TEST(a_job_waits_for_all_of_its_dependencies)
{
    submit(planner, 0, 1, .id = "a");
    submit(planner, 0, 2, .id = "b");
    submit(planner, 0, 3, .after = {"a", "b"});
    ck_assert_uint_eq(info_of(planner).held, 1);
    assert_starts(planner, 0, "1 2");
    finish(planner, 500, 1);
    assert_starts(planner, 500, "");
    assert_ok(qbid_planner_cancel(planner, 2, 600, &error));
    assert_starts(planner, 600, "3");
}
END_TEST

START_TEST(an_array_ends_with_its_last_task)
{
    submit(planner, 0, 1, .id = "array");
    submit(planner, 0, 2, .id = "array");
    submit(planner, 0, 3, .after = {"array", "array"});
    assert_starts(planner, 0, "1 2");
    finish(planner, 1, 2);
    assert_starts(planner, 1, "");
    finish(planner, 2, 1);
    assert_starts(planner, 2, "3");
}
END_TEST

START_TEST(a_dependency_that_has_ended_holds_nothing)
{
    submit(planner, 0, 1, .id = "a");
    assert_starts(planner, 0, "1");
    finish(planner, 1, 1);
    submit(planner, 2, 2, .after = {"a"});
    assert_starts(planner, 2, "2");
}
END_TEST

START_TEST(a_dependency_may_be_submitted_later)
{
    submit(planner, 0, 1, .after = {"a"});
    assert_starts(planner, 0, "");
    submit(planner, 99, 2, .id = "a");
    assert_starts(planner, 99, "2");
    assert_starts(planner, 1000, "");
    finish(planner, 1000, 2);
    assert_starts(planner, 1000, "1");
}
END_TEST

START_TEST(a_dependency_that_never_comes_is_taken_to_have_ended)
{
    submit(planner, 0, 1, .after = {"gone"});
    ck_assert_double_eq(wake_time(planner, 0), 100);
    assert_starts(planner, 99, "");
    assert_starts(planner, 100, "1");
}
END_TEST

START_TEST(cycles_are_refused)
{
    assert_fails(try_submit(planner, 0, 1, .id = "a", .after = {"a"}),
                 QBID_ERR_REFUSED, "dependency cycle");
    submit(planner, 0, 1, .id = "a", .after = {"c"});
    submit(planner, 0, 2, .id = "b", .after = {"a"});
    submit(planner, 0, 3, .id = "other");
    assert_fails(try_submit(planner, 0, 4, .id = "c", .after = {"other", "b"}),
                 QBID_ERR_REFUSED, "'c' would wait for itself through 'b'");
    submit(planner, 0, 4, .id = "c", .after = {"other"});
    assert_starts(planner, 0, "3");
}
END_TEST

START_TEST(a_cancelled_waiter_leaves_nothing_behind)
{
    for (uint64_t key = 1; key <= 3; key++)
        submit(planner, 0, key, .after = {"a"});
    assert_ok(qbid_planner_cancel(planner, 2, 0, &error));
    assert_ok(qbid_planner_cancel(planner, 3, 0, &error));
    ck_assert_double_eq(wake_time(planner, 0), 100);
    assert_ok(qbid_planner_cancel(planner, 1, 0, &error));
    ck_assert_double_infinite(wake_time(planner, 0));
}
END_TEST

START_TEST(the_host_may_start_a_held_job)
{
    submit(planner, 0, 1, .id = "a");
    submit(planner, 0, 2, .after = {"a"});
    assert_ok(qbid_planner_start(planner, 2, 0, &error));
    assert_ok(qbid_planner_cancel(planner, 1, 0, &error));
    assert_starts(planner, 0, "");
    ck_assert_uint_eq(info_of(planner).running, 1);
}
END_TEST

START_TEST(only_the_last_100000_ended_jobs_are_remembered)
{
    qbid_job_t *job = make_job(&(wanted_t){0});
    qbid_status_t status = QBID_OK;
    for (int i = 0; i <= 100000 && status == QBID_OK; i++) {
        char id[16];
        snprintf(id, sizeof id, "%d", i);
        qbid_job_set_text(job, QBID_JOB_ID, id, NULL);
        qbid_planner_submit(planner, 1, job, NULL, 0, NULL);
        status = qbid_planner_cancel(planner, 1, 0, &error);
    }
    assert_ok(status);
    submit(planner, 0, 1, .after = {"0"});
    submit(planner, 0, 2, .after = {"1"});
    assert_starts(planner, 0, "2");
    qbid_job_free(job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_planner, close_planner);
    tcase_add_test(tests, a_job_waits_for_all_of_its_dependencies);
    tcase_add_test(tests, an_array_ends_with_its_last_task);
    tcase_add_test(tests, a_dependency_that_has_ended_holds_nothing);
    tcase_add_test(tests, a_dependency_may_be_submitted_later);
    tcase_add_test(tests, a_dependency_that_never_comes_is_taken_to_have_ended);
    tcase_add_test(tests, cycles_are_refused);
    tcase_add_test(tests, a_cancelled_waiter_leaves_nothing_behind);
    tcase_add_test(tests, the_host_may_start_a_held_job);
    tcase_add_test(tests, only_the_last_100000_ended_jobs_are_remembered);
}
