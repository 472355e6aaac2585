/* The replay of a log's real starts: what it scores, and that it is causal. */
#include "helpers.h"

#define JOBS 900

typedef struct record {
    const char *user;
    double cpus, submit, start, end; /* NAN for what never happened. */
} record_t;

static qbid_workload_t *build(const record_t *records, size_t count)
{
    qbid_workload_builder_t *builder = NULL;
    qbid_workload_t *workload = NULL;
    assert_ok(qbid_workload_builder_new(NULL, NULL, &builder, &error));
    for (const record_t *record = records; record < records + count; record++) {
        bool started = !isnan(record->start), ended = !isnan(record->end);
        qbid_outcome_t outcome = {.size = sizeof outcome,
                                  .present =
                                      QBID_OUTCOME_SUBMIT |
                                      (started ? QBID_OUTCOME_START : 0) |
                                      (ended ? QBID_OUTCOME_END : 0),
                                  .ending = !ended    ? QBID_UNFINISHED
                                            : started ? QBID_COMPLETED
                                                      : QBID_CANCELLED,
                                  .submit = record->submit,
                                  .start = started ? record->start : 0,
                                  .end = ended ? record->end : 0};
        assert_ok(qbid_workload_builder_add_job(
            builder, describe(record->user, record->cpus, 10 * HOUR), &outcome,
            &error));
    }
    assert_ok(qbid_workload_build(builder, &workload, &error));
    qbid_workload_builder_free(builder);
    return workload;
}

static qbid_scoring_t *replay(const qbid_workload_t *workload,
                              qbid_waits_t *waits, size_t jobs_per_step)
{
    qbid_scoring_t *scoring = NULL;
    assert_ok(qbid_scoring_new_waits(workload, waits, NULL, &scoring, &error));
    qbid_status_t status = QBID_OK;
    while (status == QBID_OK)
        status = qbid_scoring_step(scoring, jobs_per_step, &error);
    ck_assert_int_eq(status, QBID_DONE);
    return scoring;
}

START_TEST(baselines_and_scores_are_as_worked_out_by_hand)
{
    const record_t records[] = {{"ada", 4, 0, 600, 1600},
                                {"ada", 4, 700, 1900, 2000},
                                {"bob", 1, 800, NAN, 900},
                                {"ada", 2, 2000, 2060, NAN},
                                {"bob", 1, 2100, NAN, NAN}};
    qbid_waits_t *waits = make_waits("");
    qbid_workload_t *workload = build(records, 5);
    qbid_scoring_t *scoring = replay(workload, waits, 2);
    const double *actual = qbid_scoring_column(scoring, QBID_SCORING_ACTUAL);
    ck_assert(actual[0] == 600 && actual[1] == 1200 && actual[3] == 60);
    ck_assert(isnan(actual[2]) && isnan(actual[4]));
    /* The first job fills the pool until its limit. */
    ck_assert_double_eq(
        qbid_scoring_column(scoring, QBID_SCORING_PLANNED_BY_REQUESTS)[1],
        600 + 10 * HOUR - 700);

    /* The last waits are 0, 600 and 1200, and 300 is the least that counts. */
    qbid_score_t score = {.size = sizeof score};
    assert_ok(qbid_scoring_score_column(scoring, QBID_SCORING_LAST_WAIT, NULL,
                                        0, &score, &error));
    ck_assert_double_eq_tol(score.accuracy, (0.5 + 0.5 + 0.25) / 3, 1e-12);
    ck_assert_double_eq_tol(score.mean_error, (300 + 600 + 900) / 3.0, 1e-9);
    assert_fails(qbid_scoring_score_column(scoring, (qbid_scoring_column_t)8,
                                           NULL, 0, &score, &error),
                 QBID_ERR_INVALID, "no column 8");
    qbid_scoring_info_t info = {.size = sizeof info};
    assert_ok(qbid_scoring_info(scoring, &info, &error));
    ck_assert(info.scored == 3 && info.never_ran == 1 && info.unfinished == 1);
    ck_assert(info_of(waits).waiting == 0 && info_of(waits).running == 0);
    qbid_scoring_free(scoring);

    scoring = replay(workload, waits, 10);
    assert_ok(qbid_scoring_info(scoring, &info, &error));
    ck_assert(info.repeated == 5 && info_of(waits).started == 3);
    qbid_scoring_free(scoring);
    qbid_workload_free(workload);
    free_waits(waits);
}

START_TEST(a_machine_of_unknown_size_is_not_full_until_a_job_waits)
{
    record_t records[40];
    for (int i = 0; i < 40; i++)
        records[i] = (record_t){"ada", 4, 100.0 * i, 100.0 * i + 1, 9 * HOUR};
    qbid_waits_t *waits = make_waits("");
    qbid_workload_t *workload = build(records, 40);
    qbid_scoring_t *scoring = replay(workload, waits, 40);
    for (int i = 0; i < 40; i++)
        ck_assert_double_le(
            qbid_scoring_column(scoring, QBID_SCORING_PREDICTED)[i], 600);
    qbid_scoring_free(scoring);
    qbid_workload_free(workload);
    free_waits(waits);
}

static void make_log(record_t *records, qbid_random_t *random)
{
    static const char *const users[] = {"ada", "bob", "eve", "kim"};
    for (size_t i = 0; i < JOBS; i++) {
        record_t *record = &records[i];
        size_t user = qbid_random_below(random, 4);
        *record = (record_t){users[user], 1 << user, 500.0 * (double)i};
        record->start = record->submit + floor(HOUR * (double)user *
                                               qbid_random_exponential(random));
        record->end =
            record->start + 1 + floor(HOUR * qbid_random_exponential(random));
    }
}

/* Changes all that had not happened by the cut, and the later jobs' sizes. */
static void rewrite_future(record_t *records, double cut, qbid_random_t *random)
{
    for (record_t *record = records; record < records + JOBS; record++) {
        double later = fmax(record->submit, cut) + 1 +
                       floor(9 * HOUR * qbid_random_uniform(random));
        uint64_t fate = qbid_random_below(random, 8);
        if (record->submit > cut)
            record->cpus *= 100;
        if (record->start > cut)
            record->start = fate < 2 ? NAN : later;
        if (record->end > cut)
            record->end = fate % 4 == 0 ? NAN : later + (double)fate * 100;
    }
}

START_TEST(no_forecast_depends_on_what_happened_after_it)
{
    static record_t records[JOBS];
    qbid_random_t random;
    qbid_random_seed(&random, (uint64_t)_i, 0);
    qbid_waits_t *waits[] = {make_waits(""), make_waits("")};
    size_t last = 200 + 250 * (size_t)_i;
    make_log(records, &random);
    qbid_workload_t *logs[2] = {build(records, JOBS)};
    rewrite_future(records, records[last].submit, &random);
    logs[1] = build(records, JOBS);
    qbid_scoring_t *runs[] = {replay(logs[0], waits[0], JOBS),
                              replay(logs[1], waits[1], 7)};

    static const qbid_scoring_column_t columns[] = {
        QBID_SCORING_PREDICTED, QBID_SCORING_BOUND, QBID_SCORING_PLANNED,
        QBID_SCORING_PLANNED_BY_REQUESTS, QBID_SCORING_LAST_WAIT};
    for (size_t c = 0; c < sizeof columns / sizeof *columns; c++) {
        const double *one = qbid_scoring_column(runs[0], columns[c]);
        const double *other = qbid_scoring_column(runs[1], columns[c]);
        size_t changed = 0;
        for (size_t i = 0; i < JOBS; i++) {
            bool differs = !isnan(records[i].start) && one[i] != other[i];
            ck_assert_msg(i > last || !differs, "job %zu saw the future", i);
            changed += differs;
        }
        ck_assert_uint_gt(changed, 20);
    }
    for (int i = 0; i < 2; i++) {
        qbid_scoring_free(runs[i]);
        qbid_workload_free(logs[i]);
    }
    qbid_waits_free(waits[1]);
    free_waits(waits[0]);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, baselines_and_scores_are_as_worked_out_by_hand);
    tcase_add_test(tests,
                   a_machine_of_unknown_size_is_not_full_until_a_job_waits);
    tcase_add_loop_test(tests, no_forecast_depends_on_what_happened_after_it, 0,
                        3);
}
