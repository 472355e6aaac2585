/* Replays of small workloads whose scores can be worked out by hand. */
#include "support/support.h"

#include <qbid/random.h>
#include <qbid/scoring.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static qbid_workload_t *workload;
static qbid_profiler_t *profiler;
static qbid_scoring_t *scoring;

static void tear_down(void)
{
    qbid_scoring_free(scoring);
    qbid_profiler_free(profiler);
    qbid_workload_free(workload);
    scoring = NULL, profiler = NULL, workload = NULL;
}

/* Each row is "id,submit,start,end,requested,memory,used memory", by one user.
 */
static void load(const char *rows)
{
    qbid_workload_builder_t *builder = NULL;
    qbid_job_t *job = NULL;
    assert_ok(qbid_workload_builder_new(NULL, NULL, &builder, &error));
    assert_ok(qbid_job_new(&job, &error));
    while (*rows) {
        char id[8] = {*rows}, *next = (char *)rows + 1;
        double cells[6] = {0};
        for (size_t i = 0; *next == ','; i++)
            cells[i] = (double)strtoll(next + 1, &next, 10);
        rows = next + (*next == ' ');
        qbid_job_reset(job);
        assert_ok(qbid_job_set_text(job, QBID_JOB_ID, id, &error));
        if (cells[3] > 0)
            assert_ok(
                qbid_job_set_number(job, QBID_JOB_WALL_TIME, cells[3], &error));
        if (cells[4] > 0)
            assert_ok(qbid_job_set_number(job, QBID_JOB_MEMORY,
                                          cells[4] * 0x1p20, &error));
        qbid_outcome_t outcome =
            QBID_OUTCOME(QBID_COMPLETED, cells[1], cells[2]);
        outcome.present |= QBID_OUTCOME_SUBMIT | QBID_OUTCOME_MEMORY;
        outcome.submit = cells[0];
        outcome.memory = cells[5] * 0x1p20;
        assert_ok(
            qbid_workload_builder_add_job(builder, job, &outcome, &error));
    }
    qbid_workload_free(workload);
    assert_ok(qbid_workload_build(builder, &workload, &error));
    qbid_workload_builder_free(builder);
    qbid_job_free(job);
}

/* Goes on with the profiler of the last replay, if there is one. */
static qbid_scoring_info_t replay(const char *model, const char *settings)
{
    if (!profiler)
        assert_ok(qbid_profiler_new(model, NULL, &profiler, &error));
    qbid_options_t *options = make_options(settings);
    qbid_scoring_free(scoring);
    assert_ok(qbid_scoring_new(workload, profiler, options, &scoring, &error));
    qbid_options_free(options);
    assert_ok(qbid_scoring_step(scoring, 1, &error));
    ck_assert_int_eq(qbid_scoring_step(scoring, SIZE_MAX, &error), QBID_DONE);
    qbid_scoring_info_t info = {.size = sizeof info};
    assert_ok(qbid_scoring_info(scoring, &info, &error));
    return info;
}

static double predicted(size_t job)
{
    return qbid_scoring_column(scoring, QBID_SCORING_PREDICTED)[job];
}

/* c is submitted before b ends, so it gets its request. d gets 200 s. */
static const char four_jobs[] =
    "a,0,0,100,400 b,200,200,500,400 c,300,600,1100,400 d,600,600,700,800 "
    "e,700,700,700,400 f,800,800,810";

START_TEST(scores_are_those_worked_out_by_hand)
{
    load(four_jobs);
    qbid_scoring_info_t info =
        replay("last2", "requested-only=true calibrate=true");
    ck_assert(info.scored == 4 && info.never_ran == 1 && info.no_request == 1);
    ck_assert_uint_eq(info.within[0], 4);
    ck_assert(predicted(2) == 400 && predicted(3) == 200 &&
              isnan(predicted(4)));

    qbid_score_t score = {.size = sizeof score};
    assert_ok(qbid_scoring_score(scoring, NULL, 0, &score, &error));
    ck_assert_double_eq(score.accuracy, (0.25 + 0.75 + 1 + 0.5) / 4);
    ck_assert_double_eq(score.mean_error, (300 + 100 + 0 + 100) / 4.0);
    ck_assert_double_eq(score.request_accuracy, (0.25 + 0.75 + 1 + 0.125) / 4);
    ck_assert(score.coverage == 1 && score.tightness == 1);
    ck_assert(isnan(score.cpu_accuracy));

    const uint32_t some[] = {3, 4, 6};
    assert_ok(qbid_scoring_score(scoring, some, 2, &score, &error));
    ck_assert(score.jobs == 1 && score.accuracy == 0.5);
    assert_fails(qbid_scoring_score(scoring, some, 3, &score, &error),
                 QBID_ERR_INVALID, "index 6");
}

START_TEST(a_second_replay_of_a_log_scores_nothing)
{
    load(four_jobs);
    ck_assert_uint_eq(replay("last2", "").scored, 5);
    qbid_scoring_info_t info = replay("last2", "");
    ck_assert(info.scored == 0 && info.repeated == 6);
}

/* c starts after the last submit, at the very moment at which b ends. */
START_TEST(a_forecast_at_the_start_sees_the_ends_up_to_then)
{
    load("a,0,0,100,900 c,10,500,600,900 b,20,200,500,900");
    ck_assert_uint_eq(replay("last2", "at=start").scored, 3);
    ck_assert(predicted(0) == 900 && predicted(2) == 900 &&
              predicted(1) == 200);
    qbid_profiler_info_t info = {.size = sizeof info};
    assert_ok(qbid_profiler_info(profiler, &info, &error));
    ck_assert_uint_eq(info.learned, 0);
}

START_TEST(memory_is_scored_in_bytes_where_it_was_measured)
{
    load("a,0,0,10,99,800,100 b,20,20,30,99,800,0 c,40,40,50,99,800,300 "
         "d,60,60,90,99,400,500");
    qbid_scoring_info_t info = replay("last2", "target=memory");
    ck_assert(info.scored == 3 && info.not_measured == 1);
    ck_assert(predicted(3) == 200 * 0x1p20 && isnan(predicted(1)));
    ck_assert_double_eq(qbid_scoring_column(scoring, QBID_SCORING_ACTUAL)[3],
                        400 * 0x1p20);
    qbid_score_t score = {.size = sizeof score};
    assert_ok(qbid_scoring_score(scoring, NULL, 0, &score, &error));
    ck_assert_double_eq(score.accuracy, (0.125 + 0.375 + 0.5) / 3);
    ck_assert(score.usage_coverage == 1 && score.held == 1);
}

/* Logs that are cut by end time: x was submitted before a ended. */
START_TEST(a_job_from_before_a_learned_outcome_is_learned_but_not_scored)
{
    load("a,0,0,100 b,200,200,210");
    replay("last2", "");
    load("x,50,50,1000 y,2000,2000,2010");
    qbid_scoring_info_t info = replay("last2", "");
    ck_assert(info.late == 1 && info.scored == 1);
    ck_assert_double_eq(predicted(1), (10 + 950) / 2.0);
}

static const char *const moments[] = {"at=submit", "at=start", "target=memory",
                                      "target=memory at=start"};

/* Makes every outcome after `cut` a different one. */
static void load_random(double cut, double factor)
{
    static char rows[30000];
    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    for (int i = 0, length = 0; i < 400; i++) {
        int start = 50 * i + (int)qbid_random_below(&random, 2000);
        int run_time = 100 + (int)qbid_random_below(&random, 900);
        run_time *= start + run_time > cut ? (int)factor : 1;
        length += snprintf(rows + length, sizeof rows - (size_t)length,
                           "j,%d,%d,%d,9000,9000,%d ", 50 * i, start,
                           start + run_time, run_time);
    }
    load(rows);
}

START_TEST(no_forecast_depends_on_a_later_outcome)
{
    const double cut = 10000;
    double before[400];
    load_random(cut, 1);
    replay("neural", moments[_i]);
    memcpy(before, qbid_scoring_column(scoring, QBID_SCORING_PREDICTED),
           sizeof before);
    tear_down();
    load_random(cut, 3);
    replay("neural", moments[_i]);
    int changed = 0;
    for (size_t i = 0; i < 400; i++) {
        double moment = qbid_workload_number(
            workload, i, _i % 2 ? QBID_COLUMN_START : QBID_COLUMN_SUBMIT);
        ck_assert(moment > cut || predicted(i) == before[i]);
        changed += predicted(i) != before[i];
    }
    ck_assert_int_gt(changed, 100);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_test(tests, scores_are_those_worked_out_by_hand);
    tcase_add_test(tests, a_forecast_at_the_start_sees_the_ends_up_to_then);
    tcase_add_test(tests, memory_is_scored_in_bytes_where_it_was_measured);
    tcase_add_test(
        tests, a_job_from_before_a_learned_outcome_is_learned_but_not_scored);
    add_cases(tests, no_forecast_depends_on_a_later_outcome, moments);
    tcase_add_test(tests, a_second_replay_of_a_log_scores_nothing);
}
