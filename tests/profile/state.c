/* Saving, loading and damage. */
#include "profile/helpers.h"
#include "support/checksum.h"

#include <qbid/state.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define JOBS 600

START_TEST(save_load_and_continue_equals_one_run)
{
    entry_t *entries = make_log(JOBS, 6);
    double whole[JOBS], parts[JOBS];
    qbid_profiler_t *steady = make_profiler(qbid_profiler_name(_i), "seed=9");
    replay_all(steady, entries, JOBS, whole);

    const char *path = scratch_path("state");
    qbid_profiler_t *profiler = make_profiler(qbid_profiler_name(_i), "seed=9");
    for (size_t done = 0; done < JOBS; done += 75) {
        assert_ok(qbid_profiler_save_file(profiler, path, &error));
        qbid_profiler_free(profiler);
        assert_ok(qbid_profiler_load_file(path, &profiler, &error));
        replay_all(profiler, entries + done, 75, parts + done);
    }
    ck_assert_mem_eq(whole, parts, sizeof whole);
    assert_same_state(steady, profiler);
    qbid_profiler_free(steady);
    qbid_profiler_free(profiler);
    free(entries);
}

START_TEST(a_clone_goes_its_own_way)
{
    qbid_profiler_t *profiler = make_profiler("last2", ""), *copy = NULL;
    qbid_ticket_t ticket = submit(profiler, JOB("ada"), 0);
    assert_ok(qbid_profiler_clone(profiler, &copy, &error));
    assert_ok(qbid_profiler_finish(profiler, ticket, ran(0, 0, 10), &error));
    assert_ok(qbid_profiler_finish(copy, ticket, ran(0, 0, 20), &error));
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 30), 10);
    ck_assert_double_eq(estimate(copy, JOB("ada"), 30), 20);
    qbid_profiler_free(profiler);
    qbid_profiler_free(copy);
}

static qbid_ticket_t array;

/* Small state with something in every section. The caller frees it. */
static unsigned char *small_state(const char *model, size_t *size)
{
    qbid_profiler_t *profiler = make_profiler(
        model, strcmp(model, "evolved") == 0 ? "window=2 population=2 memory=2"
                                             : "window=2");
    run_job(profiler, JOB("ada", "1", 100), 0, 10);
    run_job(profiler, JOB("ada", "2"), 20, 10);
    qbid_outcome_t *measured = ran(30, 30, 5);
    measured->present |= QBID_OUTCOME_MEMORY;
    measured->memory = GIB;
    assert_ok(
        qbid_profiler_learn(profiler, job_from(JOB("ada")), measured, &error));
    array = submit(profiler, JOB("ada", "3", .tasks = 40), 40);
    assert_ok(qbid_profiler_start(profiler, array, 7, 41, &error));
    assert_ok(qbid_profiler_replay(profiler, job_from(JOB("bob", "4", 100)),
                                   ran(50, 60, 10), NULL, &error));
    void *bytes = NULL;
    assert_ok(qbid_profiler_save(profiler, &bytes, size, &error));
    qbid_profiler_free(profiler);
    return bytes;
}

START_TEST(every_truncation_and_flipped_bit_is_refused)
{
    size_t size = 0;
    unsigned char *bytes = small_state("last2", &size);
    qbid_profiler_t *profiler = NULL;
    for (size_t length = 1; length < size; length++)
        assert_fails(qbid_profiler_load(bytes, length, &profiler, &error),
                     QBID_ERR_FORMAT, "truncated");
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        assert_fails(qbid_profiler_load(bytes, size, &profiler, &error),
                     QBID_ERR_FORMAT, bit < 64 ? "not a libqbid" : "damaged");
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    ck_assert_ptr_null(profiler);
    qbid_free(bytes);
}

static void exercise(qbid_profiler_t *profiler)
{
    qbid_ticket_t due = 0;
    qbid_profiler_start(profiler, array, 1, 70, NULL);
    qbid_profiler_finish(profiler, array, ran(40, 41, 30), NULL);
    qbid_profiler_refresh_next(profiler, 80, shared_forecast(), &due, NULL);
    qbid_profiler_refresh(profiler, array, 80, shared_forecast(), NULL);
    qbid_profiler_predict_memory(profiler, job_from(JOB("ada")), 80,
                                 shared_forecast(), NULL);
    qbid_profiler_cancel(profiler, array, NULL);
    assert_ok(qbid_profiler_advance(profiler, INFINITY, &error));
    qbid_profiler_learn(profiler, job_from(JOB("ada", "5")), ran(80, 80, 5),
                        NULL);
    double seconds = estimate(profiler, JOB("ada", .request = 100), 100);
    ck_assert(seconds >= 1 && seconds <= 100);
}

START_TEST(damage_under_a_right_checksum_does_no_harm)
{
    size_t size = 0, refused = 0;
    unsigned char *bytes = small_state(qbid_profiler_name(_i), &size);
    /* A large state is mostly weights, of which a sample will do. */
    size_t stride = 1 + size / 2500 * 13;
    for (size_t at = HEADER_SIZE; at < size - CHECKSUM_SIZE; at += stride) {
        unsigned char change = at % 2 ? 0x7f : 0xc1;
        bytes[at] ^= change;
        reseal(bytes, size);
        qbid_profiler_t *profiler = NULL;
        if (qbid_profiler_load(bytes, size, &profiler, NULL) == QBID_OK)
            exercise(profiler);
        else
            refused++;
        qbid_profiler_free(profiler);
        bytes[at] ^= change;
    }
    ck_assert_uint_gt(refused, 0);
    qbid_free(bytes);
}

START_TEST(a_model_of_a_later_release_is_named)
{
    size_t size = 0;
    unsigned char *bytes = small_state("last2", &size);
    char *name = memmem(bytes, size, "last2", 5);
    name[4] = '3';
    reseal(bytes, size);
    qbid_profiler_t *profiler = NULL;
    assert_fails(qbid_profiler_load(bytes, size, &profiler, &error),
                 QBID_ERR_UNSUPPORTED, "'last3'");
    qbid_free(bytes);
}

static qbid_profiler_t *load_1_0(void)
{
    qbid_profiler_t *profiler = NULL;
    assert_ok(qbid_profiler_load_file(
        fixture_path("state-1/profiler-neural.state"), &profiler, &error));
    return profiler;
}

/* Today's network has more inputs than that of 1.0, and its state more parts.
 */
START_TEST(a_network_of_1_0_forecasts_as_before_and_goes_on)
{
    qbid_profiler_t *old = load_1_0(), *profiler = NULL;
    qbid_job_t *job = job_from(JOB("ada", "40", 1800, 1));
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, "solve", &error));
    qbid_forecast_t *forecast = shared_forecast();
    const double now = 1.7e9 + 40 * 600;
    assert_ok(qbid_profiler_predict(old, job, now, forecast, &error));
    /* These figures were printed by release 1.0. */
    ck_assert_double_eq(qbid_forecast_wall_time(forecast), 1239);
    ck_assert_double_eq_tol(qbid_forecast_mean(forecast), 1211.171, 0.01);

    qbid_outcome_t *outcome = ran(now, now, 1200);
    outcome->present |= QBID_OUTCOME_MEMORY;
    outcome->memory = GIB;
    assert_ok(qbid_profiler_learn(old, job, outcome, &error));
    assert_ok(qbid_profiler_clone(old, &profiler, &error));
    assert_ok(qbid_profiler_predict_memory(profiler, job, now + 1200, forecast,
                                           &error));
    ck_assert_double_eq_tol(qbid_forecast_estimate(forecast), GIB, 0.01 * GIB);
    ck_assert_uint_ge(info_of(profiler).learned, 39);
    qbid_profiler_free(old);
    qbid_profiler_free(profiler);
}

START_TEST(an_excerpt_forecasts_for_its_users_alone)
{
    entry_t *entries = make_log(JOBS, 6);
    qbid_profiler_t *whole = make_profiler(qbid_profiler_name(_i), ""),
                    *part = NULL;
    replay_all(whole, entries, 100, NULL);
    assert_ok(qbid_profiler_advance(whole, INFINITY, &error));
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_profiler_save_excerpt(whole,
                                         (const char *[]){"u3", "nobody", "u3"},
                                         3, &bytes, &size, &error));
    assert_ok(qbid_profiler_load(bytes, size, &part, &error));
    ck_assert_uint_eq(info_of(part).users, 1);
    ck_assert_double_eq(estimate(part, JOB("u3", .request = 7200), 1.8e9),
                        estimate(whole, JOB("u3", .request = 7200), 1.8e9));
    ck_assert_double_eq(estimate(part, JOB("u1", .request = 7200), 1.8e9),
                        estimate(whole, JOB("nobody", .request = 7200), 1.8e9));
    qbid_free(bytes);
    qbid_profiler_free(whole);
    qbid_profiler_free(part);
    free(entries);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_network_of_1_0_forecasts_as_before_and_goes_on);
    tcase_add_loop_test(tests, an_excerpt_forecasts_for_its_users_alone, 0,
                        model_count());
    tcase_add_loop_test(tests, save_load_and_continue_equals_one_run, 0,
                        model_count());
    tcase_add_test(tests, a_clone_goes_its_own_way);
    tcase_add_test(tests, every_truncation_and_flipped_bit_is_refused);
    tcase_add_loop_test(tests, damage_under_a_right_checksum_does_no_harm, 0,
                        model_count());
    tcase_add_test(tests, a_model_of_a_later_release_is_named);
}
