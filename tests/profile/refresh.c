/* Forecasting a waiting job again, and finding those that are due. */
#include "profile/helpers.h"

#define ADA JOB("ada", .request = 36000)
#define BOB JOB("bob", .request = 36000)

static qbid_profiler_t *profiler;

static void tear_down(void)
{
    qbid_profiler_free(profiler);
}

/* 0 if none is due. */
static qbid_ticket_t next_due(double now)
{
    qbid_ticket_t ticket = 0;
    qbid_status_t status = qbid_profiler_refresh_next(
        profiler, now, shared_forecast(), &ticket, &error);
    ck_assert_int_eq(status, ticket ? QBID_OK : QBID_DONE);
    return ticket;
}

START_TEST(a_fresh_forecast_knows_the_jobs_that_ended_meanwhile)
{
    profiler = make_profiler(_i ? "last2" : "neural", "");
    qbid_ticket_t waiting = submit(profiler, ADA, 0);
    for (int i = 0; i < 3; i++)
        run_job(profiler, ADA, 1000 * i, 777);
    assert_ok(qbid_profiler_refresh(profiler, waiting, 3000, shared_forecast(),
                                    &error));
    ck_assert_double_eq(qbid_forecast_wall_time(shared_forecast()), 777);
    ck_assert_double_eq(qbid_forecast_limit(shared_forecast()), 36000);
    ck_assert_uint_eq(next_due(3000), 0);
    assert_fails(qbid_profiler_refresh(profiler, waiting + 1, 3000,
                                       shared_forecast(), &error),
                 QBID_ERR_NOT_FOUND, "ticket");
}

START_TEST(only_waiting_jobs_of_users_with_an_end_are_due_and_users_take_turns)
{
    profiler = make_profiler("last2", "");
    qbid_ticket_t ada[4], bob[2];
    for (int i = 0; i < 4; i++)
        ada[i] = submit(profiler, ADA, 0);
    for (int i = 0; i < 2; i++)
        bob[i] = submit(profiler, BOB, 0);
    submit(profiler, JOB("cy"), 0);
    assert_ok(qbid_profiler_start(profiler, ada[0], 0, 1, &error));
    assert_ok(qbid_profiler_cancel(profiler, ada[2], &error));
    ck_assert_uint_eq(next_due(1), 0);
    run_job(profiler, ADA, 1, 10);
    run_job(profiler, BOB, 1, 20);
    submit(profiler, ADA, 25);
    if (_i) {
        qbid_profiler_t *saved = profiler;
        assert_ok(qbid_profiler_clone(saved, &profiler, &error));
        qbid_profiler_free(saved);
    }
    const qbid_ticket_t order[] = {ada[1], bob[0], ada[3], bob[1], 0};
    for (size_t i = 0; i < 5; i++)
        ck_assert_uint_eq(next_due(30), order[i]);
}

START_TEST(an_array_is_due_until_its_last_task_starts)
{
    profiler = make_profiler("last2", "");
    qbid_ticket_t array = submit(profiler, JOB("ada", .tasks = 3), 0);
    for (uint32_t task = 0; task < 3; task++) {
        assert_ok(
            qbid_profiler_start(profiler, array, task, 100 * task, &error));
        run_job(profiler, ADA, 100 * task, 10);
        ck_assert_uint_eq(next_due(100 * task + 10), task < 2 ? array : 0);
    }
}

START_TEST(a_deep_queue_costs_a_bounded_number_of_forecasts)
{
    enum {
        JOBS = 2000
    };
    static qbid_ticket_t tickets[JOBS];
    profiler = make_profiler("last2", "");
    for (int i = 0; i < JOBS; i++)
        tickets[i] = submit(profiler, ADA, 0);
    int forecasts = 0;
    for (int i = 0; i < JOBS; i++) {
        assert_ok(
            qbid_profiler_finish(profiler, tickets[i], ran(0, i, 1), &error));
        while (next_due(i + 1))
            forecasts++;
        if (i == 0)
            ck_assert_int_eq(forecasts, JOBS - 1);
    }
    ck_assert_int_le(forecasts, (1 + 4) * JOBS);
    ck_assert_int_ge(forecasts, 4 * JOBS);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(
        tests, a_fresh_forecast_knows_the_jobs_that_ended_meanwhile, 0, 2);
    tcase_add_loop_test(
        tests,
        only_waiting_jobs_of_users_with_an_end_are_due_and_users_take_turns, 0,
        2);
    tcase_add_test(tests, an_array_is_due_until_its_last_task_starts);
    tcase_add_test(tests, a_deep_queue_costs_a_bounded_number_of_forecasts);
}
