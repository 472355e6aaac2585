#include "market/harness.h"

#define MECHANISMS 6

START_TEST(each_task_runs_and_ends_once)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 4);
    const fate_t *array = submit(h, (order_t){0, 1, 2, .tasks = 20, .id = "a"});
    const fate_t *child = submit(h, (order_t){0, 1, 2, .after = "a"});

    ck_assert_int_eq(job_info(h, array).stage, QBID_STAGE_HELD);
    assert_fails(
        qbid_market_complete(h->market, array->ticket, QBID_COMPLETED, &error),
        QBID_ERR_REFUSED, "is an array's");
    run_until(h, INFINITY);
    ck_assert_int_eq(array->starts, 20);
    ck_assert_int_eq(array->completions, 20);
    ck_assert_uint_eq(array->tasks_ended, (1U << 20) - 1);
    assert_near(array->end, 5);
    assert_near(child->start, 5);
    assert_fails(qbid_market_withdraw(h->market, array->ticket, &error),
                 QBID_ERR_NOT_FOUND, "has ended");
    close_market(h);
}
END_TEST

START_TEST(a_throttle_limits_the_tasks_that_run)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 4);
    const fate_t *array =
        submit(h, (order_t){0, 1, 2, .tasks = 7, .throttle = 2});

    while (step(h, INFINITY))
        ck_assert_int_le(array->starts - array->ends, 2);
    assert_near(array->end, 4);
    close_market(h);
}
END_TEST

START_TEST(withdrawing_an_array_ends_every_task_and_its_dependents)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 2);
    const fate_t *array =
        submit(h, (order_t){0, 1, 2, .tasks = 9, .throttle = 2, .id = "a"});
    const fate_t *child = submit(h, (order_t){0, 1, 2, .after = "a"});

    run_until(h, 1.5);
    assert_ok(qbid_market_withdraw(h->market, array->ticket, &error));
    run_until(h, INFINITY);
    ck_assert_int_eq(array->completions, 2);
    ck_assert_int_eq(array->ends, 9);
    ck_assert_uint_eq(array->tasks_ended, (1U << 9) - 1);
    assert_near(array->end, 1.5);
    ck_assert_int_eq(child->ending, QBID_CANCELLED);
    close_market(h);
}
END_TEST

START_TEST(tasks_that_have_not_started_in_time_expire)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 1);
    const fate_t *array = submit(
        h, (order_t){0, 1, 2, .tasks = 9, .throttle = 1, .validity = 2.5});

    run_until(h, INFINITY);
    ck_assert_int_eq(array->completions, 3);
    ck_assert_int_eq(array->ends, 9);
    close_market(h);
}
END_TEST

START_TEST(a_run_time_reaches_the_tasks_that_have_started)
{
    harness_t *h = open_market(qbid_market_name(_i), "", 2);
    const fate_t *array = submit(
        h, (order_t){0, 1, 2, .run_time = INFINITY, .tasks = 4, .throttle = 2});

    run_until(h, 1);
    assert_ok(
        qbid_market_complete_after(h->market, array->ticket, 3 * HOUR, &error));
    run_until(h, INFINITY);
    assert_near(array->end, 6);
    close_market(h);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_task_runs_and_ends_once, 0, MECHANISMS);
    tcase_add_loop_test(tests, a_throttle_limits_the_tasks_that_run, 0,
                        MECHANISMS);
    tcase_add_loop_test(tests,
                        withdrawing_an_array_ends_every_task_and_its_dependents,
                        0, MECHANISMS);
    tcase_add_loop_test(tests, tasks_that_have_not_started_in_time_expire, 0,
                        MECHANISMS);
    tcase_add_loop_test(tests, a_run_time_reaches_the_tasks_that_have_started,
                        0, MECHANISMS);
}
