/* The bound of the neural model, where a miss costs most. */
#include "profile/helpers.h"

#include <stdio.h>

#define HOUR 3600.0
#define DAY (24 * HOUR)
#define ADA JOB("ada", .request = DAY)

static qbid_profiler_t *profiler;
static qbid_random_t dice;
static double now;

static double bound(void)
{
    return qbid_forecast_bound(shared_forecast());
}

static qbid_ticket_t forecast(sketch_t job)
{
    qbid_ticket_t ticket = 0;
    assert_ok(qbid_profiler_submit(profiler, job_from(job), now,
                                   shared_forecast(), &ticket, &error));
    return ticket;
}

/* Returns whether the bound covered it. */
static bool run(sketch_t job, double run_time)
{
    qbid_ticket_t ticket = forecast(job);
    assert_ok(qbid_profiler_finish(profiler, ticket, ran(now, now, run_time),
                                   &error));
    now += run_time + 300;
    return run_time <= bound();
}

/* At this site a first job runs for most of a day, and bursts are short. */
static void make_site(void)
{
    profiler = make_profiler("neural", "");
    qbid_random_seed(&dice, 1, 0);
    now = 1e9;
    for (int i = 0; i < 120; i++) {
        char user[16];
        snprintf(user, sizeof user, "user%d", i);
        qbid_ticket_t tickets[10];
        for (int job = 0; job < 10; job++)
            tickets[job] = forecast(JOB(user, .request = DAY));
        for (int job = 0; job < 10; job++)
            assert_ok(qbid_profiler_finish(
                profiler, tickets[job],
                ran(now, now, job && i % 4 == 0 ? 23 : 20 * HOUR), &error));
        now += DAY;
        run(ADA, 590 + 20 * qbid_random_uniform(&dice));
    }
}

static void free_site(void)
{
    qbid_profiler_free(profiler);
}

START_TEST(a_newcomers_burst_is_forecast_like_a_first_job)
{
    forecast(JOB("new", .request = DAY));
    double first = qbid_forecast_wall_time(shared_forecast());
    ck_assert_double_gt(first, 10 * HOUR);
    int covered = 0;
    for (int i = 0; i < 1000; i++) {
        forecast(JOB("new", .request = DAY));
        ck_assert_double_eq(qbid_forecast_wall_time(shared_forecast()), first);
        covered += bound() >= 22 * HOUR;
    }
    ck_assert_int_ge(covered, 990);
}

START_TEST(a_burst_ten_times_longer_than_usual_is_covered)
{
    forecast(ADA);
    ck_assert_double_eq_tol(qbid_forecast_wall_time(shared_forecast()), 600,
                            20);
    int covered = 0;
    for (int i = 0; i < 100; i++) {
        /* At once, or one every half minute, or as an array. */
        now += _i == 1 ? 30 : 0;
        forecast(JOB("ada", .request = DAY, .tasks = _i == 2 ? 100 : 1));
        covered += bound() >= 6000;
    }
    ck_assert_int_ge(covered, 90);
}

START_TEST(the_bound_of_a_burst_tightens_as_its_jobs_end)
{
    qbid_ticket_t tickets[100];
    for (int i = 0; i < 100; i++)
        tickets[i] = forecast(ADA);
    ck_assert_double_eq(bound(), DAY);
    for (int i = 0; i < 10; i++)
        assert_ok(qbid_profiler_finish(profiler, tickets[i], ran(now, now, 600),
                                       &error));
    assert_ok(qbid_profiler_refresh(profiler, tickets[99], now + 600,
                                    shared_forecast(), &error));
    ck_assert(bound() >= 600 && bound() < DAY / 2);
}

START_TEST(a_sibling_that_outlives_the_usual_raises_the_bound)
{
    assert_ok(qbid_profiler_start(profiler, forecast(ADA), 0, now, &error));
    now += 5 * HOUR;
    forecast(ADA);
    ck_assert_double_ge(bound(), 10 * HOUR);
}

/* One job in forty has most of the work, so covering 95% of jobs is no use. */
START_TEST(rare_long_jobs_are_covered_if_they_hold_the_work)
{
    double work = 0, covered = 0;
    for (int i = 0; i < 1500; i++) {
        double run_time = qbid_random_below(&dice, 40)
                              ? 60
                              : 10 * HOUR * (1 + qbid_random_uniform(&dice));
        work += run_time;
        covered += run(JOB("bob", .request = 3 * DAY, .cpus = 512), run_time)
                       ? run_time
                       : 0;
    }
    ck_assert_double_ge(covered / work, 0.93);
}

START_TEST(a_new_profiler_soon_gives_a_steady_job_a_close_bound)
{
    qbid_profiler_free(profiler);
    profiler = make_profiler("neural", "");
    double usual = _i ? 2 : HOUR;
    for (int i = 0; i < 40; i++)
        run(ADA, usual * (1 + 0.1 * qbid_random_uniform(&dice)));
    ck_assert_double_le(bound(), 3 * usual);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_site, free_site);
    tcase_add_test(tests, a_newcomers_burst_is_forecast_like_a_first_job);
    tcase_add_loop_test(tests, a_burst_ten_times_longer_than_usual_is_covered,
                        0, 3);
    tcase_add_test(tests, the_bound_of_a_burst_tightens_as_its_jobs_end);
    tcase_add_test(tests, a_sibling_that_outlives_the_usual_raises_the_bound);
    tcase_add_loop_test(
        tests, a_new_profiler_soon_gives_a_steady_job_a_close_bound, 0, 2);
    tcase_add_test(tests, rare_long_jobs_are_covered_if_they_hold_the_work);
}
