/* Forecasts of peak memory. */
#include "profile/helpers.h"

#include <stdlib.h>

#define ADA(bytes) JOB("ada", .request = 3600, .memory = (bytes))

static qbid_profiler_t *profiler;
static double now;

static void tear_down(void)
{
    qbid_profiler_free(profiler);
}

static void run(sketch_t job, double used, uint32_t more)
{
    qbid_ticket_t ticket = submit(profiler, job, now);
    qbid_outcome_t *outcome = ran(now, now, 600);
    outcome->present |= QBID_OUTCOME_MEMORY | more;
    outcome->memory = used;
    assert_ok(qbid_profiler_finish(profiler, ticket, outcome, &error));
    now += 1000;
}

static const qbid_forecast_t *ask(sketch_t job)
{
    assert_ok(qbid_profiler_predict_memory(profiler, job_from(job), now,
                                           shared_forecast(), &error));
    return shared_forecast();
}

static const struct {
    const char *model;
    double request, used;
} cases[] = {{"neural", 16 * GIB, 3 * GIB},
             {"neural", 0, 2.5 * MIB},
             {"neural", 0, 40000 * GIB},
             {"last2", 16 * GIB, 3 * GIB}};

START_TEST(memory_is_forecast_in_bytes_from_the_jobs_that_were_measured)
{
    profiler = make_profiler(cases[_i].model, "");
    sketch_t job = ADA(cases[_i].request);
    for (int i = 0; i < 12; i++)
        run(job, i % 2 ? 0 : cases[_i].used, 0);
    const qbid_forecast_t *forecast = ask(job);
    ck_assert_double_eq_tol(qbid_forecast_estimate(forecast) / cases[_i].used,
                            1, 0.001);
    ck_assert_double_eq_tol(
        qbid_forecast_quantile(forecast, 0.5) / cases[_i].used, 1, 0.05);
    ck_assert_double_ge(qbid_forecast_bound(forecast), cases[_i].used);
    ck_assert_double_eq(qbid_forecast_limit(forecast), cases[_i].request);
    ck_assert_double_eq(estimate(profiler, job, now), 600);

    /* The first was submitted before any outcome told of memory. */
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_memory_info(profiler, &info, &error));
    ck_assert(info.learned == 5 && info.submitted == 12);
    qbid_memory_evidence_t evidence[8];
    size_t count = 0;
    assert_ok(qbid_profiler_memory_evidence(profiler, job_from(job), now,
                                            evidence, sizeof *evidence, 8,
                                            &count, &error));
    ck_assert_uint_eq(count, _i < 3 ? 6 : 2);
    ck_assert(evidence->used == cases[_i].used &&
              evidence->requested == cases[_i].request &&
              !evidence->out_of_memory);
}

/* The last sample of its memory was taken long before it was killed. */
START_TEST(a_job_that_ran_out_of_memory_needs_more_than_it_had)
{
    profiler = make_profiler("neural", "");
    for (int i = 0; i < 6; i++)
        run(ADA(4 * GIB), _i * GIB, QBID_OUTCOME_OUT_OF_MEMORY);
    ck_assert_double_eq(qbid_forecast_estimate(ask(ADA(4 * GIB))), 4 * GIB);
    ck_assert_double_gt(qbid_forecast_estimate(ask(ADA(16 * GIB))), 4.4 * GIB);
    qbid_memory_evidence_t top;
    size_t count = 0;
    assert_ok(qbid_profiler_memory_evidence(profiler, job_from(ADA(4 * GIB)),
                                            now, &top, sizeof top, 1, &count,
                                            &error));
    ck_assert(top.out_of_memory && top.used == 4 * GIB);
}

START_TEST(the_bound_holds_and_frees_most_of_a_large_request)
{
    profiler = make_profiler("neural", "");
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (int i = 0; i < 1000; i++)
        run(ADA(64 * GIB), (2 + qbid_random_uniform(&random)) * GIB, 0);
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_memory_info(profiler, &info, &error));
    ck_assert(info.coverage >= 0.95 && info.tightness < 0.1);
    ck_assert_double_eq_tol(info.mean_error, GIB / 4, GIB / 10);
}

START_TEST(learning_memory_changes_no_forecast_of_time)
{
    enum {
        JOBS = 300
    };
    entry_t *entries = make_log(JOBS, 2);
    profiler = make_profiler("neural", "");
    qbid_profiler_t *plain = make_profiler("neural", "learn-memory=false");
    replay_all(profiler, entries, JOBS, NULL);
    replay_all(plain, entries, JOBS, NULL);
    ck_assert_double_eq(info_of(profiler).accuracy, info_of(plain).accuracy);
    ck_assert_double_eq(info_of(profiler).tightness, info_of(plain).tightness);
    assert_fails(qbid_profiler_predict_memory(plain, job_from(ADA(0)), 0,
                                              shared_forecast(), &error),
                 QBID_ERR_UNSUPPORTED, "learn-memory");
    qbid_profiler_free(plain);
    free(entries);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    add_cases(tests,
              memory_is_forecast_in_bytes_from_the_jobs_that_were_measured,
              cases);
    tcase_add_loop_test(
        tests, a_job_that_ran_out_of_memory_needs_more_than_it_had, 0, 2);
    tcase_add_test(tests, the_bound_holds_and_frees_most_of_a_large_request);
    tcase_add_test(tests, learning_memory_changes_no_forecast_of_time);
}
