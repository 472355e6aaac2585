#include "support/support.h"

#include <qbid/forecast.h>
#include <qbid/random.h>

#include <math.h>

static qbid_forecast_t *forecast;

static void make_forecast(void)
{
    assert_ok(qbid_forecast_new(&forecast, &error));
}

static void free_forecast(void)
{
    qbid_forecast_free(forecast);
}

static qbid_status_t set_two(double low_level, double low, double high_level,
                             double high, double limit)
{
    const double levels[] = {low_level, high_level};
    const double times[] = {low, high};
    return qbid_forecast_set_quantiles(forecast, levels, times, 2, limit,
                                       &error);
}

START_TEST(an_empty_or_missing_forecast_gives_zeros)
{
    const qbid_forecast_t *empty = _i ? forecast : NULL;
    ck_assert_double_eq(qbid_forecast_wall_time(empty), 0);
    ck_assert_double_eq(qbid_forecast_cpu_time(empty), 0);
    ck_assert_double_eq(qbid_forecast_bound(empty), 0);
    ck_assert_double_eq(qbid_forecast_limit(empty), 0);
    ck_assert_double_eq(qbid_forecast_mean(empty), 0);
    ck_assert_double_eq(qbid_forecast_mean_inverse(empty), 0);
    ck_assert_double_eq(qbid_forecast_quantile(empty, 0.5), 0);
    ck_assert_double_eq(qbid_forecast_running_quantile(empty, 5, 0.5), 0);
    ck_assert_double_eq(qbid_forecast_remaining(empty, 5), 0);
}
END_TEST

START_TEST(one_number_is_every_quantile)
{
    assert_ok(qbid_forecast_set_wall_time(forecast, 100.1, 1000, &error));
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 0), 100.1);
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 1), 100.1);
    ck_assert_double_eq(qbid_forecast_bound(forecast), 100.1);
    ck_assert_double_eq(qbid_forecast_mean(forecast), 100.1);
    ck_assert_double_eq(qbid_forecast_limit(forecast), 1000);
    ck_assert_double_eq_tol(qbid_forecast_remaining(forecast, 40), 60.1, 1e-9);

    assert_ok(qbid_forecast_set_wall_time(forecast, 100, 4, &error));
    ck_assert_double_eq(qbid_forecast_wall_time(forecast), 4);
    ck_assert_double_eq(qbid_forecast_mean_inverse(forecast), 0.1);
}
END_TEST

START_TEST(a_job_that_outlives_its_forecast_runs_to_its_limit_or_doubles)
{
    assert_ok(qbid_forecast_set_wall_time(forecast, 100, 1000, &error));
    ck_assert_double_eq(qbid_forecast_remaining(forecast, 150), 850);
    ck_assert_double_eq(qbid_forecast_remaining(forecast, 1200), 0);
    assert_ok(qbid_forecast_set_wall_time(forecast, 100, 0, &error));
    ck_assert_double_eq(qbid_forecast_remaining(forecast, 150), 150);
}
END_TEST

START_TEST(a_uniform_distribution_has_its_textbook_figures)
{
    assert_ok(set_two(0, 5, 1, 105, 0));
    ck_assert_double_eq(qbid_forecast_wall_time(forecast), 55);
    ck_assert_double_eq(qbid_forecast_mean(forecast), 55);
    ck_assert_double_eq_tol(qbid_forecast_bound(forecast), 100, 1e-4);
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 0.25), 30);
    ck_assert_double_eq_tol(qbid_forecast_mean_inverse(forecast),
                            (0.5 + log(10.5)) / 100, 1e-12);
    ck_assert_double_eq_tol(qbid_forecast_running_quantile(forecast, 65, 0.25),
                            75, 1e-9);
    ck_assert_double_eq_tol(qbid_forecast_remaining(forecast, 65), 20, 1e-9);
}
END_TEST

START_TEST(the_top_rises_to_the_limit_and_the_bottom_is_flat)
{
    assert_ok(set_two(0.25, 100, 0.75, 300, 700));
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 0.1), 100);
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 0.875), 500);
    ck_assert_double_eq(qbid_forecast_mean(forecast), 25 + 100 + 125);
    assert_ok(set_two(0.25, 100, 0.75, 300, 0));
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 0.875), 300);
    assert_ok(set_two(0.25, 100, 0.75, 300, 200));
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 0.75), 200);
}
END_TEST

START_TEST(odd_arguments_are_clamped)
{
    assert_ok(set_two(0, 10, 1, 20, 0));
    ck_assert_double_eq(qbid_forecast_quantile(forecast, -3), 10);
    ck_assert_double_eq(qbid_forecast_quantile(forecast, 3), 20);
    ck_assert_double_eq(qbid_forecast_quantile(forecast, NAN), 20);
    ck_assert_double_eq(qbid_forecast_remaining(forecast, NAN), 15);
    ck_assert_double_eq(qbid_forecast_remaining(forecast, -8), 15);
    ck_assert(isfinite(qbid_forecast_remaining(forecast, INFINITY)));
}
END_TEST

START_TEST(bad_input_is_named_and_changes_nothing)
{
    static const double many[QBID_MAX_QUANTILES + 1] = {0};
    assert_ok(qbid_forecast_set_wall_time(forecast, 42, 0, &error));
    assert_fails(qbid_forecast_set_wall_time(forecast, 0, 0, &error),
                 QBID_ERR_INVALID, "wall time");
    assert_fails(qbid_forecast_set_wall_time(forecast, 1, NAN, &error),
                 QBID_ERR_INVALID, "limit");
    assert_fails(set_two(0.5, 1, 0.5, 2, 0), QBID_ERR_INVALID, "must rise");
    assert_fails(set_two(0.1, 2, 0.5, 1, 0), QBID_ERR_INVALID, "must not fall");
    assert_fails(set_two(0.1, 1, 95, 2, 0), QBID_ERR_INVALID, "outside [0, 1]");
    assert_fails(set_two(0.1, NAN, 0.5, 2, 0), QBID_ERR_INVALID, "time");
    assert_fails(set_two(0.1, 1, 0.5, 2, -1), QBID_ERR_INVALID, "limit");
    assert_fails(
        qbid_forecast_set_quantiles(forecast, many, many, 0, 0, &error),
        QBID_ERR_INVALID, "needs a quantile");
    assert_fails(qbid_forecast_set_quantiles(forecast, many, many,
                                             QBID_MAX_QUANTILES + 1, 0, &error),
                 QBID_ERR_LIMIT, "31 quantiles");
    assert_fails(
        qbid_forecast_set_quantiles(forecast, NULL, many, 1, 0, &error),
        QBID_ERR_INVALID, "NULL");
    assert_fails(qbid_forecast_set_wall_time(NULL, 1, 0, &error),
                 QBID_ERR_INVALID, "NULL");
    assert_fails(qbid_forecast_new(NULL, &error), QBID_ERR_INVALID, "NULL");
    qbid_forecast_copy(forecast, NULL);
    ck_assert_double_eq(qbid_forecast_wall_time(forecast), 42);
}
END_TEST

START_TEST(quantiles_come_back_and_rise_with_the_time_elapsed)
{
    qbid_random_t random;
    qbid_random_seed(&random, (uint64_t)_i, 0);
    double levels[QBID_MAX_QUANTILES];
    double times[QBID_MAX_QUANTILES];
    double time = 1;
    for (size_t i = 0; i < QBID_MAX_QUANTILES; i++) {
        levels[i] = ((double)i + qbid_random_uniform(&random)) / 31;
        time += floor(4 * qbid_random_uniform(&random)) * 10;
        times[i] = time;
    }
    assert_ok(qbid_forecast_set_quantiles(forecast, levels, times,
                                          QBID_MAX_QUANTILES, 1000, &error));
    for (size_t i = 0; i < QBID_MAX_QUANTILES; i++)
        ck_assert_double_eq(qbid_forecast_quantile(forecast, levels[i]),
                            times[i]);
    double before = 0;
    for (int elapsed = 0; elapsed <= 1000; elapsed += 10) {
        double end = qbid_forecast_running_quantile(forecast, elapsed, 0.3);
        ck_assert(end >= before && end >= elapsed && end <= 1000);
        before = end;
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_forecast, free_forecast);
    tcase_add_loop_test(tests, an_empty_or_missing_forecast_gives_zeros, 0, 2);
    tcase_add_test(tests, one_number_is_every_quantile);
    tcase_add_test(
        tests, a_job_that_outlives_its_forecast_runs_to_its_limit_or_doubles);
    tcase_add_test(tests, a_uniform_distribution_has_its_textbook_figures);
    tcase_add_test(tests, the_top_rises_to_the_limit_and_the_bottom_is_flat);
    tcase_add_test(tests, odd_arguments_are_clamped);
    tcase_add_test(tests, bad_input_is_named_and_changes_nothing);
    tcase_add_loop_test(
        tests, quantiles_come_back_and_rise_with_the_time_elapsed, 0, 5);
}
