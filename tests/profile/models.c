/* The baselines, the evolved model, and what every model must keep to. */
#include "profile/helpers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define JOBS 300
#define DAY 86400.0

static const char *const learners[] = {NULL, "evolved"};

static qbid_status_t try_new(const char *model, const char *settings,
                             qbid_profiler_t **profiler)
{
    qbid_options_t *options = make_options(settings);
    qbid_status_t status = qbid_profiler_new(model, options, profiler, &error);
    qbid_options_free(options);
    return status;
}

START_TEST(wrong_models_and_options_are_named)
{
    qbid_profiler_t *profiler = NULL;
    assert_fails(try_new("oracle", "", &profiler), QBID_ERR_INVALID,
                 "evolved, last2, request");
    assert_fails(try_new("last2", "memory=5", &profiler), QBID_ERR_INVALID,
                 "'memory'");
    assert_fails(try_new("evolved", "memory=0", &profiler), QBID_ERR_INVALID,
                 "'memory'");
    ck_assert_ptr_null(profiler);
}

START_TEST(options_are_described_with_their_defaults_and_values)
{
    qbid_profiler_t *profiler = make_profiler("evolved", "memory=7");
    ck_assert_str_eq(qbid_profiler_model(profiler), "evolved");
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t i = 0; strcmp(info.name, "memory") != 0; i++)
        assert_ok(qbid_profiler_option("evolved", i, &info, &error));
    ck_assert_str_eq(info.fallback, "20");
    info.name[0] = '\0';
    for (size_t i = 0; strcmp(info.name, "memory") != 0; i++)
        assert_ok(qbid_profiler_setting(profiler, i, &info, &error));
    ck_assert_str_eq(info.fallback, "7");
    ck_assert_int_eq(qbid_profiler_option(NULL, 99, &info, NULL), QBID_DONE);
    ck_assert_int_eq(qbid_profiler_setting(profiler, 99, &info, NULL),
                     QBID_DONE);
    qbid_profiler_free(profiler);
}

START_TEST(request_believes_the_user)
{
    qbid_profiler_t *profiler = make_profiler("request", "");
    run_job(profiler, JOB("ada", .request = 500), 0, 5);
    ck_assert_double_eq(estimate(profiler, JOB("ada", NULL, 500, 4), 9), 500);
    ck_assert_double_eq(qbid_forecast_bound(shared_forecast()), 500);
    ck_assert_double_eq(qbid_forecast_cpu_time(shared_forecast()), 2000);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 9), 3600);
    qbid_profiler_free(profiler);
}

START_TEST(last2_is_the_mean_of_the_last_two_within_the_request)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    const sketch_t job = JOB("ada", .request = 1000);
    run_job(profiler, job, 0, 101);
    ck_assert_double_eq(estimate(profiler, job, 200), 1000);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 200), 101);
    run_job(profiler, job, 200, 200);
    ck_assert_double_eq(estimate(profiler, job, 500), 150.5);
    run_job(profiler, job, 500, 1030);
    ck_assert_double_eq(estimate(profiler, job, 2000), 600);
    ck_assert_double_eq(estimate(profiler, JOB("ada", .request = 60), 2000),
                        60);
    ck_assert_double_eq(estimate(profiler, JOB("bob", .request = 900), 2000),
                        900);
    qbid_profiler_free(profiler);
}

START_TEST(last2_keeps_the_share_of_time_that_processors_were_busy)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    qbid_outcome_t *outcome = ran(0, 0, 100);
    outcome->present |= QBID_OUTCOME_CPU_TIME;
    outcome->cpu_time = 100;
    assert_ok(qbid_profiler_learn(profiler, job_from(JOB("ada", .cpus = 4)),
                                  outcome, &error));
    estimate(profiler, JOB("ada", .cpus = 8), 100);
    ck_assert_double_eq(qbid_forecast_cpu_time(shared_forecast()), 200);
    qbid_profiler_free(profiler);
}

START_TEST(the_bound_holds_for_jobs_with_no_request)
{
    qbid_profiler_t *profiler = make_profiler(qbid_profiler_name(_i), "");
    qbid_random_t random;
    qbid_random_seed(&random, 3, 0);
    for (int i = 0; i < 2000; i++)
        run_job(profiler, JOB("ada"), i * DAY,
                ceil(exp(11 * qbid_random_uniform(&random))));
    ck_assert_double_ge(info_of(profiler).coverage, 0.95);
    qbid_profiler_free(profiler);
}

START_TEST(a_constant_input_gives_finite_forecasts)
{
    qbid_profiler_t *profiler = make_profiler(learners[_i], "");
    run_job(profiler, JOB("ada", NULL, 100, 1), 0, 50);
    run_job(profiler, JOB("ada", NULL, 200, 1), 1000, 90);
    run_job(profiler, JOB("ada", NULL, 400, 1), 2000, 210);
    for (int cpus = 1; cpus <= 2; cpus++) {
        double seconds = estimate(profiler, JOB("ada", NULL, 300, cpus), 3000);
        ck_assert(seconds >= 1 && seconds <= 300);
    }
    assert_fails(qbid_job_set_number(job_from(JOB("ada")), QBID_JOB_WALL_TIME,
                                     NAN, &error),
                 QBID_ERR_INVALID, "wall_time");
    qbid_profiler_free(profiler);
}

START_TEST(forecasts_are_seconds_that_rise_with_the_request)
{
    qbid_profiler_t *profiler = make_profiler(learners[_i], "");
    const double requests[] = {100, 1000, 10000};
    for (int i = 0; i < 3; i++)
        run_job(profiler, JOB("ada", .request = requests[i]), i * DAY,
                requests[i] / 2);
    double last = 1;
    for (int i = 0; i < 3; i++) {
        double next =
            estimate(profiler, JOB("ada", .request = requests[i]), 3 * DAY);
        ck_assert_double_gt(next, last);
        last = next;
    }
    ck_assert_double_gt(last, 1000);
    qbid_profiler_free(profiler);
}

static void mark_forecasts(qbid_profiler_t *profiler, double *marks)
{
    entry_t *entries = make_log(JOBS, 4);
    replay_all(profiler, entries, JOBS, marks);
    free(entries);
    qbid_profiler_free(profiler);
}

/* NOLINTBEGIN(cert-msc30-c): the host's rand() is what is being tested. */
START_TEST(the_seed_alone_decides_and_the_hosts_rand_is_left_alone)
{
    double first[JOBS], again[JOBS], other[JOBS];
    srand(7);
    int expected = rand();
    srand(7);
    mark_forecasts(make_profiler(learners[_i], "seed=5"), first);
    ck_assert_int_eq(rand(), expected);
    mark_forecasts(make_profiler(learners[_i], "seed=5"), again);
    mark_forecasts(make_profiler(learners[_i], "seed=6"), other);
    ck_assert_mem_eq(first, again, sizeof first);
    ck_assert_mem_ne(first, other, sizeof first);
}
/* NOLINTEND(cert-msc30-c) */

START_TEST(every_kernel_evolves_the_same_bits)
{
    static const char *const kernels[] = {"kernel=portable", "kernel=avx2",
                                          "kernel=avx512"};
    double scalar[JOBS], vector[JOBS];
    mark_forecasts(make_profiler("evolved", "kernel=scalar"), scalar);
    for (int i = 0; i < 3; i++) {
        qbid_profiler_t *profiler = NULL;
        if (try_new("evolved", kernels[i], &profiler) == QBID_ERR_UNSUPPORTED)
            continue;
        ck_assert_str_eq(qbid_profiler_kernel(profiler),
                         strchr(kernels[i], '=') + 1);
        mark_forecasts(profiler, vector);
        ck_assert_mem_eq(scalar, vector, sizeof scalar);
    }
}

START_TEST(evolved_learns_a_habit_and_leans_to_overestimates)
{
    qbid_profiler_t *profiler = make_profiler("evolved", "");
    const sketch_t job = JOB("ada", .request = 1000);
    ck_assert_double_eq(estimate(profiler, job, 0), 1000);
    /* With equal inputs, the best fit is (200 + 2 * 500) / 3. */
    for (int i = 0; i < 100; i++)
        run_job(profiler, job, i * 7 * DAY, i % 2 ? 200 : 500);
    ck_assert_double_eq_tol(estimate(profiler, job, 700 * DAY), 400, 10);
    qbid_profiler_free(profiler);
}

static int32_t hours_east(double time, void *hours)
{
    (void)time;
    return 3600 * *(int *)hours;
}

START_TEST(evolved_goes_by_the_local_time_of_day)
{
    qbid_profiler_t *profiler = make_profiler("evolved", "");
    const sketch_t job = JOB("ada", .request = 1000);
    for (int day = 0; day < 150; day++) {
        run_job(profiler, job, (day + 0.25) * DAY, 100);
        run_job(profiler, job, (day + 0.75) * DAY, 900);
    }
    ck_assert_double_eq_tol(estimate(profiler, job, 150.25 * DAY), 100, 60);
    int hours = 12;
    qbid_profiler_set_time_zone(profiler, hours_east, &hours);
    qbid_profiler_t *copy = NULL;
    assert_ok(qbid_profiler_clone(profiler, &copy, &error));
    ck_assert_double_eq_tol(estimate(copy, job, 150.25 * DAY), 900, 60);
    qbid_profiler_free(copy);
    qbid_profiler_free(profiler);
}

static double wild(qbid_random_t *random)
{
    static const double values[] = {1e-18, 1e-3, 1, 2, 3600, 1e9, 1e18};
    return values[qbid_random_below(random, sizeof values / sizeof *values)];
}

START_TEST(wild_values_give_sound_forecasts_and_state)
{
    qbid_profiler_t *profiler = make_profiler(qbid_profiler_name(_i), "");
    const qbid_forecast_t *forecast = shared_forecast();
    qbid_random_t random;
    qbid_random_seed(&random, 5, 0);
    for (int i = 0; i < 1000; i++) {
        double request = i % 5 ? wild(&random) : 0, cpus = wild(&random);
        double now = fmin(wild(&random), QBID_MAX_TIME) * (i % 3 ? 1 : -1);
        const sketch_t job = JOB("ada", NULL, request, cpus);
        double predicted = estimate(profiler, job, now);
        qbid_ticket_t ticket = submit(profiler, job, now);
        double bound = qbid_forecast_bound(forecast);
        ck_assert_double_eq(qbid_forecast_wall_time(forecast), predicted);
        ck_assert(predicted >= (request > 0 ? fmin(1, request) : 1));
        ck_assert(isfinite(bound) && (request == 0 || bound <= request));
        ck_assert(predicted <= bound);
        ck_assert(isfinite(qbid_forecast_cpu_time(forecast)));
        qbid_outcome_t outcome = {.size = sizeof outcome,
                                  .present = QBID_OUTCOME_RUN_TIME |
                                             QBID_OUTCOME_CPU_TIME};
        outcome.run_time = wild(&random);
        outcome.cpu_time = wild(&random);
        if (i % 7)
            assert_ok(qbid_profiler_finish(profiler, ticket, &outcome, &error));
        if (i % 50 == 0) {
            qbid_profiler_t *copy = NULL;
            assert_ok(qbid_profiler_clone(profiler, &copy, &error));
            qbid_profiler_free(copy);
        }
    }
    qbid_profiler_free(profiler);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, wrong_models_and_options_are_named);
    tcase_add_test(tests, options_are_described_with_their_defaults_and_values);
    tcase_add_test(tests, request_believes_the_user);
    tcase_add_test(tests, last2_is_the_mean_of_the_last_two_within_the_request);
    tcase_add_test(tests,
                   last2_keeps_the_share_of_time_that_processors_were_busy);
    tcase_add_loop_test(tests, the_bound_holds_for_jobs_with_no_request, 0,
                        model_count());
    add_cases(tests, a_constant_input_gives_finite_forecasts, learners);
    add_cases(tests, forecasts_are_seconds_that_rise_with_the_request,
              learners);
    add_cases(tests, the_seed_alone_decides_and_the_hosts_rand_is_left_alone,
              learners);
    tcase_add_test(tests, every_kernel_evolves_the_same_bits);
    tcase_add_test(tests, evolved_learns_a_habit_and_leans_to_overestimates);
    tcase_add_test(tests, evolved_goes_by_the_local_time_of_day);
    tcase_add_loop_test(tests, wild_values_give_sound_forecasts_and_state, 0,
                        model_count());
}
