/* The calls of a learner of waits: their errors, limits and saved state. */
#include "helpers.h"

START_TEST(a_job_waits_runs_and_frees_its_key)
{
    qbid_waits_t *waits = make_waits("");
    assert_ok(qbid_waits_submit(waits, 7, job, NULL, 0, NULL, &error));
    assert_fails(qbid_waits_submit(waits, 7, job, NULL, 1, NULL, &error),
                 QBID_ERR_REFUSED, "key 7");
    ck_assert_uint_eq(info_of(waits).waiting, 1);
    assert_ok(qbid_waits_start(waits, 7, 10, &error));
    assert_fails(qbid_waits_start(waits, 7, 11, &error), QBID_ERR_REFUSED,
                 "running");
    assert_fails(qbid_waits_refresh(waits, 7, NULL, 11, forecast, &error),
                 QBID_ERR_REFUSED, "running");
    qbid_waits_info_t info = info_of(waits);
    ck_assert(info.waiting == 0 && info.running == 1);
    ck_assert(info.started == 1 && info.covered == 1);
    assert_ok(qbid_waits_finish(waits, 7, 20, &error));
    assert_fails(qbid_waits_finish(waits, 7, 20, &error), QBID_ERR_NOT_FOUND,
                 "key 7");
    assert_ok(qbid_waits_submit(waits, 7, job, NULL, 30, NULL, &error));
    free_waits(waits);
}

START_TEST(bad_input_and_questions_change_nothing)
{
    qbid_waits_t *waits = make_waits(""), *before = NULL;
    feed(waits, 0, 30);
    assert_ok(qbid_waits_clone(waits, &before, &error));
    qbid_wait_hints_t hints = QBID_WAIT_HINTS;
    assert_fails(qbid_waits_submit(waits, 99, job, &hints, NAN, NULL, &error),
                 QBID_ERR_INVALID, "now");
    assert_fails(qbid_waits_start(waits, 29, INFINITY, &error),
                 QBID_ERR_INVALID, "now");
    assert_ok(qbid_waits_predict(waits, job, &hints, 12000, forecast, &error));
    hints.alone = NAN;
    assert_fails(qbid_waits_submit(waits, 99, job, &hints, 0, NULL, &error),
                 QBID_ERR_INVALID, "not a number");
    hints.run_time = -1;
    assert_fails(qbid_waits_predict(waits, job, &hints, 0, forecast, &error),
                 QBID_ERR_INVALID, "run time");
    hints.size = 8;
    assert_fails(qbid_waits_refresh(waits, 29, &hints, 0, forecast, &error),
                 QBID_ERR_INVALID, "hints");
    assert_fails(qbid_waits_predict(waits, NULL, NULL, 0, forecast, &error),
                 QBID_ERR_INVALID, "NULL");
    assert_same_state(waits, before);
    qbid_waits_free(before);
    free_waits(waits);
}

static double wild(qbid_random_t *random)
{
    static const double values[] = {1e-18, 1e-3, 1, 299, 301, 1e5, 1e10, 1e18};
    return values[qbid_random_below(random, sizeof values / sizeof *values)];
}

START_TEST(any_figures_give_an_ordered_forecast_and_state_that_loads)
{
    qbid_waits_t *waits = make_waits(_i ? "resolution=1" : ""), *copy = NULL;
    qbid_random_t random;
    qbid_random_seed(&random, 5, 0);
    for (uint64_t key = 0; key < 600; key++) {
        double now = fmin(wild(&random), 1e10) * (key % 5 ? 1 : -1);
        qbid_wait_hints_t hints = {sizeof hints,  0,        wild(&random),
                                   wild(&random), INFINITY, -wild(&random),
                                   wild(&random)};
        describe(key % 2 ? "ada" : "", wild(&random), wild(&random));
        assert_ok(
            qbid_waits_submit(waits, key, job, &hints, now, forecast, &error));
        qbid_waits_refresh(waits, key / 2, &hints, now, forecast, NULL);
        double estimate = qbid_forecast_estimate(forecast), last = 0;
        ck_assert(estimate >= 1 && estimate <= qbid_forecast_bound(forecast));
        ck_assert(qbid_forecast_bound(forecast) <= 91 * 24 * HOUR);
        ck_assert(isfinite(qbid_forecast_mean(forecast)));
        for (int i = 0; i <= 20; i++) {
            ck_assert(qbid_forecast_quantile(forecast, i / 20.0) >= last);
            last = qbid_forecast_quantile(forecast, i / 20.0);
        }
        qbid_waits_start(waits, key - qbid_random_below(&random, 4), now, NULL);
        qbid_waits_finish(waits, key - qbid_random_below(&random, 9), now,
                          NULL);
    }
    assert_ok(qbid_waits_clone(waits, &copy, &error));
    qbid_waits_free(copy);
    free_waits(waits);
}

static size_t saved_size(const qbid_waits_t *waits)
{
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_waits_save(waits, &bytes, &size, &error));
    qbid_free(bytes);
    return size;
}

START_TEST(memory_stops_growing_when_no_job_is_ever_heard_of_again)
{
    qbid_waits_t *waits = make_waits("max-jobs=20 max-groups=50");
    size_t size = 0;
    for (unsigned n = 0; n < 6000; n++) {
        char user[16];
        format_plainly(user, sizeof user, "u%u", n);
        assert_ok(qbid_waits_submit(waits, n, describe(user, 1, HOUR), NULL, n,
                                    NULL, &error));
        size = n == 4500 ? saved_size(waits) : size;
    }
    ck_assert_uint_le(saved_size(waits), size + 1000);
    qbid_waits_info_t info = info_of(waits);
    ck_assert(info.waiting == 20 && info.forgotten == 5980);
    assert_ok(
        qbid_waits_submit(waits, 0, job, NULL, 91 * 24 * HOUR, NULL, &error));
    ck_assert_uint_eq(info_of(waits).waiting, 1);
    free_waits(waits);
}

START_TEST(a_saved_learner_goes_on_exactly)
{
    qbid_waits_t *waits = make_waits("max-groups=30 resolution=60"),
                 *loaded = NULL;
    feed(waits, 0, 200);
    const char *path = scratch_path("waits.state");
    assert_ok(qbid_waits_save_file(waits, path, &error));
    assert_ok(qbid_waits_load_file(path, &loaded, &error));
    ck_assert(info_of(loaded).resolution == 60 && info_of(loaded).waiting > 0);
    feed(waits, 200, 100);
    feed(loaded, 200, 100);
    assert_same_state(waits, loaded);
    qbid_waits_free(loaded);

    size_t size = 0;
    char *bytes = read_whole(path, &size);
    qbid_state_info_t info = {.size = sizeof info};
    assert_ok(qbid_state_inspect(bytes, size, &info, &error));
    ck_assert_int_eq(info.kind, QBID_STATE_WAITS);
    ck_assert_int_eq(qbid_waits_load(bytes, size - 1, &loaded, NULL),
                     QBID_ERR_FORMAT);
    free(bytes);
    free_waits(waits);
}

START_TEST(every_kernel_gives_the_same_bits)
{
    qbid_waits_t *fastest = make_waits("");
    qbid_waits_t *portable = make_waits("kernel=portable");
    feed(fastest, 0, 200);
    feed(portable, 0, 200);
    assert_same_state(fastest, portable);
    qbid_option_info_t option = {.size = sizeof option};
    assert_ok(qbid_waits_option(1, &option, &error));
    ck_assert_str_eq(option.name, "resolution");
    qbid_waits_free(portable);
    free_waits(fastest);
}

static int32_t an_hour_east(double time, void *data)
{
    (void)time;
    ++*(int *)data;
    return 3600;
}

START_TEST(a_clone_keeps_the_time_zone)
{
    qbid_waits_t *waits = make_waits(""), *copy = NULL;
    int calls = 0;
    qbid_waits_set_time_zone(waits, an_hour_east, &calls);
    assert_ok(qbid_waits_clone(waits, &copy, &error));
    assert_ok(qbid_waits_predict(copy, job, NULL, 0, forecast, &error));
    ck_assert_int_eq(calls, 1);
    qbid_waits_free(copy);
    free_waits(waits);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_waits_runs_and_frees_its_key);
    tcase_add_test(tests, bad_input_and_questions_change_nothing);
    tcase_add_loop_test(
        tests, any_figures_give_an_ordered_forecast_and_state_that_loads, 0, 2);
    tcase_add_test(tests,
                   memory_stops_growing_when_no_job_is_ever_heard_of_again);
    tcase_add_test(tests, a_saved_learner_goes_on_exactly);
    tcase_add_test(tests, every_kernel_gives_the_same_bits);
    tcase_add_test(tests, a_clone_keeps_the_time_zone);
}
