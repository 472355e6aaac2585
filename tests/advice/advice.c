/* Advice on jobs whose needs are known. */
#include "support/support.h"

#include <qbid/advice.h>
#include <qbid/profiler.h>
#include <qbid/random.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define HOUR 3600.0
#define DAY (24 * HOUR)
#define GIB 0x1p30

static qbid_advisor_t *advisor;
static qbid_job_t *job;
static qbid_random_t dice;
static double now;

static void name(const char *user, const char *title)
{
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, user, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, title, &error));
}

static void set_up(void)
{
    assert_ok(qbid_advisor_new(NULL, &advisor, &error));
    assert_ok(qbid_job_new(&job, &error));
    name("ada", "fit");
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 4, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, DAY, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_MEMORY, 64 * GIB, &error));
    qbid_random_seed(&dice, 1, 0);
    now = 1.7e9;
}

static void tear_down(void)
{
    qbid_advisor_free(advisor);
    qbid_job_free(job);
}

static qbid_outcome_t outcome_of(qbid_ending_t ending, double seconds,
                                 double bytes)
{
    qbid_outcome_t outcome = QBID_OUTCOME(ending, now, now + seconds);
    outcome.present |= QBID_OUTCOME_SUBMIT | QBID_OUTCOME_MEMORY;
    outcome.submit = now;
    outcome.memory = bytes;
    return outcome;
}

static void run(int count, qbid_ending_t ending, double seconds, double bytes)
{
    for (int i = 0; i < count; i++) {
        qbid_outcome_t outcome = outcome_of(ending, seconds, bytes);
        assert_ok(qbid_advisor_replay(advisor, job, &outcome, &error));
        now += 2 * DAY;
    }
}

static qbid_advice_t advise(void)
{
    qbid_advice_t advice = {.size = sizeof advice};
    assert_ok(qbid_advisor_advance(advisor, now, &error));
    assert_ok(qbid_advisor_advise(advisor, job, now, &advice, &error));
    return advice;
}

static qbid_advisor_info_t info(void)
{
    qbid_advisor_info_t found = {.size = sizeof found};
    assert_ok(qbid_advisor_advance(advisor, INFINITY, &error));
    assert_ok(qbid_advisor_info(advisor, &found, &error));
    return found;
}

START_TEST(a_steady_job_is_advised_to_ask_for_less_and_its_waste_is_counted)
{
    run(9, QBID_COMPLETED, HOUR, 2 * GIB);
    qbid_advice_t advice = advise();
    ck_assert(advice.time.verdict == QBID_ADVICE_WITHHELD &&
              advice.time.advised == 0 && advice.memory.advised == 0);
    run(41, QBID_COMPLETED, HOUR, 2 * GIB);
    advice = advise();
    ck_assert_str_eq(qbid_verdict_name((qbid_verdict_t)advice.time.verdict),
                     "lower");
    ck_assert(advice.time.advised > 1.25 * HOUR &&
              advice.time.advised <= 3.5 * HOUR);
    ck_assert(advice.memory.advised > 2.5 * GIB &&
              advice.memory.advised <= 6 * GIB);
    ck_assert(advice.time.peak == HOUR && advice.memory.peak == 2 * GIB);
    const qbid_usage_t *usage = &advice.time.usage;
    ck_assert(usage->jobs == 50 && usage->advised == 40 && !usage->too_little);
    ck_assert(usage->requested == 50 * 4 * DAY && usage->used == 50 * 4 * HOUR);
    ck_assert(usage->freed > 40 * 4 * 15 * HOUR &&
              usage->freed < 40 * 4 * 23 * HOUR);
    ck_assert_double_eq(advice.memory.usage.used, 50 * 2 * GIB * HOUR);
}

START_TEST(a_job_that_outgrows_its_advice_counts_once_and_raises_it)
{
    run(40, QBID_COMPLETED, HOUR, 2 * GIB);
    run(1, QBID_COMPLETED, 6 * HOUR, 12 * GIB);
    qbid_advisor_info_t all = info();
    ck_assert(all.advised == 31 && all.cut_short == 1 &&
              all.time.too_little == 1 && all.memory.too_little == 1);
    ck_assert(advise().time.advised > 6 * HOUR &&
              advise().memory.advised > 12 * GIB);
}

START_TEST(crashes_and_unmeasured_jobs_are_no_evidence)
{
    run(30, _i ? QBID_FAILED : QBID_CANCELLED, 5, GIB);
    ck_assert_int_eq(advise().time.verdict, QBID_ADVICE_WITHHELD);
    run(30, QBID_COMPLETED, 20 * HOUR, 0);
    qbid_advice_t advice = advise();
    ck_assert(advice.time.verdict == QBID_ADVICE_KEEP &&
              advice.time.advised == DAY);
    ck_assert_int_eq(advice.memory.verdict, QBID_ADVICE_WITHHELD);
}

START_TEST(jobs_that_ran_short_are_advised_to_ask_for_more)
{
    run(20, QBID_COMPLETED, HOUR, GIB);
    run(1, QBID_TIMED_OUT, DAY, GIB);
    ck_assert_int_eq(advise().time.verdict, QBID_ADVICE_KEEP);
    run(1, QBID_TIMED_OUT, DAY, GIB);
    ck_assert(advise().time.verdict == QBID_ADVICE_RAISE &&
              advise().time.advised == 2 * DAY);
    ck_assert_int_eq(advise().memory.verdict, QBID_ADVICE_LOWER);

    qbid_outcome_t outcome = outcome_of(QBID_FAILED, 60, _i ? 70 * GIB : GIB);
    outcome.present |= _i ? 0 : QBID_OUTCOME_OUT_OF_MEMORY;
    assert_ok(qbid_advisor_learn(advisor, job, &outcome, &error));
    ck_assert(advise().memory.verdict == QBID_ADVICE_RAISE &&
              advise().memory.advised == 128 * GIB);
}

START_TEST(advice_is_never_below_the_bound_and_is_seldom_too_little)
{
    qbid_profiler_t *profiler = NULL;
    qbid_forecast_t *forecast = NULL;
    assert_ok(qbid_profiler_new(NULL, NULL, &profiler, &error));
    assert_ok(qbid_forecast_new(&forecast, &error));
    for (int i = 0; i < 1500; i++) {
        qbid_advice_t advice = advise();
        qbid_outcome_t outcome = outcome_of(
            QBID_COMPLETED, 600 * exp(0.7 * qbid_random_normal(&dice)),
            GIB * exp(0.3 * qbid_random_normal(&dice)));
        assert_ok(
            qbid_profiler_replay(profiler, job, &outcome, forecast, &error));
        assert_ok(qbid_advisor_replay(advisor, job, &outcome, &error));
        if (advice.time.verdict != QBID_ADVICE_WITHHELD)
            ck_assert_double_ge(advice.time.advised,
                                qbid_forecast_bound(forecast));
        now += 600 * qbid_random_uniform(&dice);
    }
    qbid_advisor_info_t all = info();
    ck_assert(all.advised > 1400 && all.cut_short <= all.advised / 100);
    ck_assert_double_gt(all.time.freed / all.time.requested, 0.8);
    qbid_forecast_free(forecast);
    qbid_profiler_free(profiler);
}

START_TEST(a_short_log_gives_close_advice_even_for_a_new_size)
{
    run(15, QBID_COMPLETED, HOUR, 2 * GIB);
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, _i ? 6 : 4, &error));
    qbid_advice_t advice = advise();
    ck_assert(advice.time.verdict == QBID_ADVICE_LOWER &&
              advice.memory.verdict == QBID_ADVICE_LOWER);
    ck_assert(advice.time.advised > 1.25 * HOUR &&
              advice.time.advised <= (_i ? 12 : 3) * HOUR);
    ck_assert(advice.time.evidence == 15 &&
              advice.time.usage.jobs == (_i ? 0 : 15));
    name("ada", "another");
    ck_assert_int_eq(advise().time.verdict, QBID_ADVICE_WITHHELD);
}

START_TEST(only_so_many_jobs_follow_advice_at_once)
{
    run(100, QBID_COMPLETED, HOUR, GIB);
    uint64_t before = info().advised;
    qbid_outcome_t outcome = outcome_of(QBID_COMPLETED, 20 * HOUR, 50 * GIB);
    for (int i = 0; i < 500; i++)
        assert_ok(qbid_advisor_replay(advisor, job, &outcome, &error));
    ck_assert_int_eq(advise().memory.verdict, QBID_ADVICE_WITHHELD);
    ck_assert_uint_eq(info().advised - before, QBID_ADVICE_JOBS);
    ck_assert_uint_eq(info().cut_short, QBID_ADVICE_JOBS);
}

START_TEST(kinds_are_listed_and_the_longest_idle_goes_first)
{
    qbid_advisor_free(advisor);
    qbid_options_t *options = make_options("max-kinds=2 least-jobs=3");
    assert_ok(qbid_advisor_new(options, &advisor, &error));
    qbid_options_free(options);
    qbid_advisor_set_time_zone(advisor, NULL, NULL);
    char user[300] = "";
    memset(user, 'u', sizeof user - 1);
    const char *const titles[] = {"mesh", "run_1", "plot", "run_22", "run_3"};
    for (size_t i = 0; i < 5; i++) {
        name(user, titles[i]);
        run(1, QBID_COMPLETED, 60, GIB);
    }
    ck_assert(info().kinds == 2 && info().forgotten_kinds == 1);
    uint64_t cursor = 0;
    for (size_t i = 2; i < 5; i += 2) {
        assert_ok(qbid_advisor_next_kind(advisor, &cursor, job, &error));
        ck_assert_str_eq(qbid_job_text(job, QBID_JOB_NAME), titles[i]);
        ck_assert_uint_eq(advise().time.evidence, i - 1);
    }
    ck_assert_int_eq(qbid_advisor_next_kind(advisor, &cursor, job, &error),
                     QBID_DONE);
    ck_assert_int_ne(advise().time.verdict, QBID_ADVICE_WITHHELD);
    user[sizeof user - 2] = 'v';
    name(user, "run_3");
    ck_assert_uint_eq(advise().time.evidence, 0);
    qbid_option_info_t option = {.size = sizeof option};
    assert_ok(qbid_advisor_option(0, &option, &error));
    ck_assert_str_eq(option.name, "least-jobs");
}

START_TEST(finished_jobs_may_come_in_any_order_but_only_once)
{
    for (int i = 12; i > 0; i--) {
        char id[16];
        snprintf(id, sizeof id, "%d", i);
        assert_ok(qbid_job_set_text(job, QBID_JOB_ID, id, &error));
        now -= DAY;
        qbid_outcome_t outcome = outcome_of(QBID_COMPLETED, HOUR, GIB);
        assert_ok(qbid_advisor_learn(advisor, job, &outcome, &error));
        assert_fails(qbid_advisor_learn(advisor, job, &outcome, &error),
                     QBID_ERR_REFUSED, "already known");
    }
    ck_assert(advise().time.evidence == 12 && info().advised == 0);
}

START_TEST(a_saved_advisor_goes_on_as_it_would_have)
{
    run(30, QBID_COMPLETED, HOUR, 2 * GIB);
    const char *path = scratch_path("advisor");
    qbid_advisor_t *both[2] = {advisor};
    assert_ok(qbid_advisor_save_file(advisor, path, &error));
    assert_ok(qbid_advisor_load_file(path, &both[1], &error));
    void *bytes[2];
    size_t sizes[2];
    for (size_t i = 0; i < 2; i++) {
        advisor = both[i];
        now = 1.8e9;
        run(5, QBID_COMPLETED, 5 * HOUR, GIB);
        assert_ok(qbid_advisor_save(advisor, &bytes[i], &sizes[i], &error));
    }
    ck_assert_uint_eq(info().time.jobs, 35);
    ck_assert_uint_eq(sizes[0], sizes[1]);
    ck_assert_mem_eq(bytes[0], bytes[1], sizes[0]);
    qbid_advisor_free(both[0]);
    assert_fails(qbid_advisor_load(bytes[0], sizes[0] - 1, &both[0], &error),
                 QBID_ERR_FORMAT, "truncated");
    qbid_free(bytes[0]);
    qbid_free(bytes[1]);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(
        tests,
        a_steady_job_is_advised_to_ask_for_less_and_its_waste_is_counted);
    tcase_add_test(tests,
                   a_job_that_outgrows_its_advice_counts_once_and_raises_it);
    tcase_add_loop_test(tests, crashes_and_unmeasured_jobs_are_no_evidence, 0,
                        2);
    tcase_add_loop_test(tests, jobs_that_ran_short_are_advised_to_ask_for_more,
                        0, 2);
    tcase_add_test(tests,
                   advice_is_never_below_the_bound_and_is_seldom_too_little);
    tcase_add_loop_test(
        tests, a_short_log_gives_close_advice_even_for_a_new_size, 0, 2);
    tcase_add_test(tests, only_so_many_jobs_follow_advice_at_once);
    tcase_add_test(tests, kinds_are_listed_and_the_longest_idle_goes_first);
    tcase_add_test(tests, finished_jobs_may_come_in_any_order_but_only_once);
    tcase_add_test(tests, a_saved_advisor_goes_on_as_it_would_have);
}
