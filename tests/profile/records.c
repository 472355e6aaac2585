/* Learning from logs: causally, and each job once. */
#include "profile/helpers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define JOBS 600

static qbid_status_t replay(qbid_profiler_t *profiler, const char *id,
                            const qbid_outcome_t *outcome)
{
    return qbid_profiler_replay(profiler, job_from(JOB("ada", id)), outcome,
                                shared_forecast(), &error);
}

static qbid_status_t learn(qbid_profiler_t *profiler, const char *id,
                           const qbid_outcome_t *outcome)
{
    return qbid_profiler_learn(profiler, job_from(JOB("ada", id)), outcome,
                               &error);
}

static uint64_t learned_in_the_end(qbid_profiler_t *profiler)
{
    assert_ok(qbid_profiler_advance(profiler, INFINITY, &error));
    return info_of(profiler).learned;
}

START_TEST(an_outcome_is_visible_from_its_end)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    assert_ok(replay(profiler, "1", ran(0, 40, 60)));
    assert_ok(replay(profiler, "2", ran(99, 99, 500)));
    ck_assert_double_eq(qbid_forecast_wall_time(shared_forecast()), 3600);
    assert_ok(replay(profiler, "3", ran(100, 100, 900)));
    ck_assert_double_eq(qbid_forecast_wall_time(shared_forecast()), 60);
    assert_ok(qbid_profiler_advance(profiler, 599, &error));
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 599), (60 + 500) / 2.0);
    qbid_profiler_free(profiler);
}

/* Gives every job that is unfinished at `cut` another future. */
static void rewrite_future(entry_t *entries, double cut)
{
    for (size_t i = 0; i < JOBS; i++) {
        qbid_outcome_t *outcome = &entries[i].outcome;
        if (outcome->end <= cut)
            continue;
        if (outcome->start > cut)
            outcome->start += 77;
        outcome->end = fmax(cut + 1, outcome->start) + (double)(i % 7) * 333;
        outcome->cpu_time = 1;
        outcome->ending = i % 2 ? QBID_FAILED : QBID_INTERRUPTED;
    }
}

START_TEST(no_forecast_depends_on_the_future)
{
    const char *model = qbid_profiler_name(_i);
    double original[JOBS], rewritten[JOBS];
    entry_t *entries = make_log(JOBS, 1);
    qbid_profiler_t *profiler = make_profiler(model, "");
    replay_all(profiler, entries, JOBS, original);
    qbid_profiler_free(profiler);

    /* Each earlier cut leaves the past of the original log alone. */
    for (size_t cut = JOBS - 100; cut > 0; cut -= 100) {
        rewrite_future(entries, entries[cut].outcome.submit);
        profiler = make_profiler(model, "");
        replay_all(profiler, entries, JOBS, rewritten);
        qbid_profiler_free(profiler);
        ck_assert_mem_eq(original, rewritten, (cut + 1) * sizeof(double));
    }
    size_t changed = 0;
    for (size_t i = 0; i < JOBS; i++)
        changed += original[i] != rewritten[i];
    ck_assert(changed > 0 || strcmp(model, "request") == 0);
    free(entries);
}

START_TEST(overlapping_logs_give_what_one_log_does)
{
    entry_t *entries = make_log(JOBS, 2);
    const char *model = qbid_profiler_name(_i);
    qbid_profiler_t *once = make_profiler(model, "window=50");
    qbid_profiler_t *twice = make_profiler(model, "window=50");
    replay_all(once, entries, JOBS, NULL);

    replay_all(twice, entries, 400, NULL);
    size_t known = 0, too_old = 0;
    for (size_t i = 200; i < 400; i++) {
        qbid_status_t status = qbid_profiler_replay(
            twice, job_of(&entries[i]), &entries[i].outcome, NULL, NULL);
        known += status == QBID_ERR_REFUSED;
        too_old += status == QBID_ERR_LIMIT;
    }
    ck_assert(known >= 50 && too_old > 0 && known + too_old == 200);
    replay_all(twice, entries + 400, JOBS - 400, NULL);

    assert_same_state(once, twice);
    qbid_profiler_free(once);
    qbid_profiler_free(twice);
    free(entries);
}

START_TEST(an_identifier_may_come_round_again)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    assert_ok(learn(profiler, "1", ran(10, 10, 5)));
    assert_fails(learn(profiler, "1", ran(10.5, 11, 5)), QBID_ERR_REFUSED,
                 "job '1'");
    assert_ok(learn(profiler, "1", ran(11, 11, 5)));
    assert_ok(learn(profiler, "2", ran(10, 10, 5)));
    /* Without an identifier or a submit time, a job is always new. */
    qbid_outcome_t undated = {.size = sizeof undated,
                              .present = QBID_OUTCOME_RUN_TIME,
                              .run_time = 7};
    for (int i = 0; i < 2; i++) {
        assert_ok(learn(profiler, NULL, ran(10, 10, 5)));
        assert_ok(learn(profiler, "3", &undated));
    }
    ck_assert_uint_eq(info_of(profiler).learned, 7);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 100), 7);
    qbid_profiler_free(profiler);
}

START_TEST(the_window_goes_by_the_end_of_a_job)
{
    qbid_profiler_t *profiler = make_profiler("last2", "window=3");
    assert_ok(learn(profiler, "misdated", ran(4e9, 4e9, 1)));
    assert_ok(learn(profiler, "a", ran(100, 100, 10)));
    assert_ok(learn(profiler, "b", ran(200, 200, 10)));
    ck_assert_double_eq(info_of(profiler).horizon, -DBL_MAX);
    assert_ok(learn(profiler, "c", ran(300, 300, 10)));
    ck_assert_double_eq(info_of(profiler).horizon, 110);

    assert_fails(learn(profiler, "a", ran(100, 100, 10)), QBID_ERR_LIMIT,
                 "before the last 3");
    assert_fails(learn(profiler, "b", ran(200, 200, 10)), QBID_ERR_REFUSED,
                 "already");
    assert_ok(learn(profiler, "long", ran(0, 0, 400)));
    assert_ok(learn(profiler, "late", ran(250, 250, 10)));
    assert_fails(learn(profiler, "late", ran(250, 250, 10)), QBID_ERR_LIMIT,
                 "late");
    qbid_profiler_free(profiler);
}

START_TEST(a_job_unfinished_in_one_log_ends_in_the_next)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    assert_ok(replay(profiler, "1", unfinished(0)));
    assert_fails(replay(profiler, "1", unfinished(0)), QBID_ERR_REFUSED, "'1'");
    ck_assert_uint_eq(learned_in_the_end(profiler), 0);

    ck_assert_int_eq(replay(profiler, "1", ran(0, 50, 70)), QBID_DONE);
    assert_fails(replay(profiler, "1", ran(0, 50, 70)), QBID_ERR_REFUSED,
                 "'1'");
    ck_assert_uint_eq(learned_in_the_end(profiler), 1);
    assert_fails(replay(profiler, "1", unfinished(0)), QBID_ERR_REFUSED, "'1'");
    ck_assert_uint_eq(info_of(profiler).submitted, 1);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 200), 70);
    qbid_profiler_free(profiler);
}

START_TEST(each_run_of_a_requeued_job_counts_once)
{
    qbid_outcome_t runs[] = {*ran(0, 10, 5), *ran(0, 20, 5), *ran(0, 30, 50)};
    runs[0].ending = runs[1].ending = QBID_INTERRUPTED;
    qbid_profiler_t *profiler = make_profiler("last2", "");
    assert_ok(replay(profiler, "1", unfinished(0)));
    ck_assert_int_eq(replay(profiler, "1", &runs[0]), QBID_DONE);
    assert_ok(replay(profiler, "1", &runs[2]));
    assert_ok(replay(profiler, "1", &runs[1]));
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < 3; i++)
            assert_fails(replay(profiler, "1", &runs[i]), QBID_ERR_REFUSED,
                         "1");
        ck_assert_uint_eq(learned_in_the_end(profiler), 3);
    }
    ck_assert_uint_eq(info_of(profiler).in_flight, 0);
    qbid_profiler_free(profiler);
}

START_TEST(a_job_named_at_its_end_is_recognised_in_a_log)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    /* The hook's clock may be a second off the log's submit time. */
    qbid_ticket_t array = submit(profiler, JOB("ada", .tasks = 2), 99);
    qbid_outcome_t outcome = *ran(100, 100, 30);
    outcome.task = 1;
    assert_ok(qbid_profiler_finish_as(profiler, array, "42", &outcome, &error));
    assert_fails(replay(profiler, "42", ran(100, 100, 30)), QBID_ERR_REFUSED,
                 "'42'");

    /* The other way round: the log comes first, and the ticket just closes. */
    assert_ok(learn(profiler, "41", ran(100, 100, 50)));
    assert_ok(qbid_profiler_finish_as(profiler, array, "41", ran(100, 100, 50),
                                      &error));
    qbid_profiler_info_t info = info_of(profiler);
    ck_assert(info.learned == 2 && info.submitted == 2 && !info.in_flight);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 200), 40);
    qbid_profiler_free(profiler);
}

START_TEST(a_record_ends_the_same_job_in_flight)
{
    qbid_profiler_t *profiler = make_profiler("last2", "");
    qbid_ticket_t ticket = submit(profiler, JOB("ada", "9", .tasks = 2), 5);
    assert_ok(learn(profiler, "9", ran(5, 5, 10)));
    assert_fails(qbid_profiler_finish(profiler, ticket, ran(5, 5, 10), &error),
                 QBID_ERR_REFUSED, "already ended");
    qbid_outcome_t second = *ran(5, 5, 20);
    second.task = 1;
    ck_assert_int_eq(replay(profiler, "9", &second), QBID_DONE);
    assert_fails(learn(profiler, "9", &second), QBID_ERR_REFUSED, "'9'");
    qbid_profiler_info_t info = info_of(profiler);
    ck_assert(info.learned == 2 && info.submitted == 2);
    qbid_profiler_free(profiler);
}

START_TEST(a_job_pushed_out_of_a_replay_is_not_counted_again)
{
    qbid_profiler_t *profiler = make_profiler("last2", "max-jobs=1");
    assert_ok(replay(profiler, "1", ran(0, 0, 100)));
    assert_ok(replay(profiler, "2", ran(1, 1, 100)));
    assert_fails(replay(profiler, "1", ran(0, 0, 100)), QBID_ERR_REFUSED,
                 "'1'");
    ck_assert_uint_eq(info_of(profiler).submitted, 2);
    qbid_profiler_free(profiler);
}

START_TEST(a_record_out_of_order_is_refused)
{
    qbid_profiler_t *profiler = make_profiler("last2", ""), *before = NULL;
    assert_ok(replay(profiler, "1", ran(0, 0, 10)));
    assert_ok(replay(profiler, "3", ran(200, 200, 10)));
    assert_ok(qbid_profiler_clone(profiler, &before, &error));
    assert_fails(replay(profiler, "2", ran(5, 5, 300)), QBID_ERR_INVALID,
                 "out of order");
    assert_same_state(profiler, before);

    /* Another log may begin after a load, a repeat or an advance. */
    assert_ok(replay(before, "2", ran(5, 5, 300)));
    if (_i)
        assert_fails(replay(profiler, "1", ran(0, 0, 10)), QBID_ERR_REFUSED,
                     "'1'");
    else
        assert_ok(qbid_profiler_advance(profiler, 0, &error));
    assert_ok(replay(profiler, "2", ran(5, 5, 300)));
    qbid_profiler_free(profiler);
    qbid_profiler_free(before);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_record_out_of_order_is_refused, 0, 2);
    tcase_add_test(tests, an_outcome_is_visible_from_its_end);
    tcase_add_loop_test(tests, no_forecast_depends_on_the_future, 0,
                        model_count());
    tcase_add_loop_test(tests, overlapping_logs_give_what_one_log_does, 0,
                        model_count());
    tcase_add_test(tests, an_identifier_may_come_round_again);
    tcase_add_test(tests, the_window_goes_by_the_end_of_a_job);
    tcase_add_test(tests, a_job_unfinished_in_one_log_ends_in_the_next);
    tcase_add_test(tests, each_run_of_a_requeued_job_counts_once);
    tcase_add_test(tests, a_job_named_at_its_end_is_recognised_in_a_log);
    tcase_add_test(tests, a_record_ends_the_same_job_in_flight);
    tcase_add_test(tests, a_job_pushed_out_of_a_replay_is_not_counted_again);
}
