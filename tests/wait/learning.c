/* What a learner of waits finds out about made-up schedulers. */
#include "helpers.h"

static double estimate_for(const qbid_waits_t *waits, const qbid_job_t *asked,
                           const qbid_wait_hints_t *hints, double now)
{
    assert_ok(qbid_waits_predict(waits, asked, hints, now, forecast, &error));
    return qbid_forecast_estimate(forecast);
}

static void assert_near(double value, double expected, double factor)
{
    ck_assert_msg(value < expected * factor && value > expected / factor,
                  "%g is not near %g", value, expected);
}

static void pass_through(qbid_waits_t *waits, const qbid_wait_hints_t *hints,
                         double now, double wait)
{
    assert_ok(qbid_waits_submit(waits, 1, job, hints, now, forecast, &error));
    assert_ok(qbid_waits_start(waits, 1, now + wait, &error));
    assert_ok(qbid_waits_finish(waits, 1, now + wait + 60, &error));
}

START_TEST(a_new_learner_goes_by_the_plan)
{
    qbid_waits_t *waits = make_waits("");
    describe("ada", 4, HOUR);
    ck_assert_double_le(estimate_for(waits, job, NULL, 0), 600);
    qbid_wait_hints_t hints = {sizeof hints, 0,        0,       5 * HOUR,
                               5 * HOUR,     5 * HOUR, 5 * HOUR};
    assert_near(estimate_for(waits, job, &hints, 0), 5 * HOUR, 1.3);
    free_waits(waits);
}

START_TEST(it_says_which_of_two_shapes_starts_sooner)
{
    qbid_waits_t *waits = make_waits("");
    for (int n = 0; n < 400; n++) {
        bool is_wide = n % 3 == 0;
        describe("ada", is_wide ? 8 : 2, is_wide ? HOUR : 4 * HOUR);
        pass_through(waits, NULL, n * 7 * HOUR, is_wide ? 6 * HOUR : 20);
    }
    double now = 400 * 7 * HOUR;
    ck_assert_double_eq(
        estimate_for(waits, describe("ada", 2, 4 * HOUR), NULL, now), 20);
    ck_assert_double_eq(qbid_forecast_bound(forecast), 300);
    assert_near(estimate_for(waits, describe("ada", 8, HOUR), NULL, now),
                6 * HOUR, 1.1);
    free_waits(waits);
}

/* Only one of the host's four plans comes true, and no past wait helps. */
START_TEST(it_finds_the_plan_that_the_scheduler_follows)
{
    qbid_waits_t *waits = make_waits("");
    qbid_random_t random;
    qbid_random_seed(&random, 3, 0);
    describe("ada", 4, HOUR);
    double accuracy = 0;
    for (int n = 0; n < 600; n++) {
        double now = n * 30 * HOUR, starts[4];
        for (int i = 0; i < 4; i++)
            starts[i] = now + 600 * pow(100, qbid_random_uniform(&random));
        qbid_wait_hints_t hints = {sizeof hints, 0,         0,        starts[0],
                                   starts[1],    starts[2], starts[3]};
        double wait = starts[_i] - now;
        pass_through(waits, &hints, now, wait);
        double ratio = qbid_forecast_estimate(forecast) / wait;
        accuracy += n >= 500 ? fmin(ratio, 1 / ratio) / 100 : 0;
    }
    ck_assert_double_gt(accuracy, 0.85);
    free_waits(waits);
}

START_TEST(jobs_that_still_wait_are_evidence)
{
    qbid_waits_t *waits = make_waits("");
    describe("ada", 4, HOUR);
    for (int n = 0; n < 300; n++)
        pass_through(waits, NULL, n * 600.0, 10);
    ck_assert_double_eq(estimate_for(waits, job, NULL, 300 * 600), 10);
    for (int n = 300; n < 400; n++)
        assert_ok(qbid_waits_submit(waits, (uint64_t)n, job, NULL, n * 600.0,
                                    NULL, &error));
    ck_assert_double_gt(estimate_for(waits, job, NULL, 400 * 600), 5 * HOUR);
    free_waits(waits);
}

START_TEST(a_waiting_job_is_told_what_is_left)
{
    qbid_waits_t *waits = make_waits("");
    describe("ada", 4, HOUR);
    for (int n = 0; n < 500; n++) {
        double now = n * 11 * HOUR, age = (1 + n % 8) * HOUR;
        assert_ok(qbid_waits_submit(waits, 1, job, NULL, now, NULL, &error));
        assert_ok(
            qbid_waits_refresh(waits, 1, NULL, now + age, forecast, &error));
        if (n >= 480)
            assert_near(qbid_forecast_estimate(forecast), 10 * HOUR - age, 1.2);
        assert_ok(qbid_waits_start(waits, 1, now + 10 * HOUR, &error));
        assert_ok(qbid_waits_finish(waits, 1, now + 10.5 * HOUR, &error));
    }
    free_waits(waits);
}

START_TEST(the_bound_covers_nine_in_ten_random_waits)
{
    qbid_waits_t *waits = make_waits("");
    qbid_random_t random;
    qbid_random_seed(&random, 4, 0);
    describe("ada", 4, HOUR);
    uint64_t covered = 0;
    for (int n = 0; n < 2000; n++) {
        double wait = HOUR * qbid_random_exponential(&random);
        pass_through(waits, NULL, n * 20 * HOUR, wait);
        covered += wait <= qbid_forecast_bound(forecast);
    }
    ck_assert(covered > 0.88 * 2000 && covered < 0.95 * 2000);
    ck_assert_uint_eq(info_of(waits).covered, covered);
    /* The 0.9 quantile of that distribution is ln 10 hours. */
    assert_near(qbid_forecast_bound(forecast), 2.303 * HOUR, 1.4);
    free_waits(waits);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_new_learner_goes_by_the_plan);
    tcase_add_test(tests, it_says_which_of_two_shapes_starts_sooner);
    tcase_add_loop_test(tests, it_finds_the_plan_that_the_scheduler_follows, 0,
                        4);
    tcase_add_test(tests, jobs_that_still_wait_are_evidence);
    tcase_add_test(tests, a_waiting_job_is_told_what_is_left);
    tcase_add_test(tests, the_bound_covers_nine_in_ten_random_waits);
}
