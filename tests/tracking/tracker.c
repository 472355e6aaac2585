#include "support/support.h"

#include <qbid/random.h>
#include <qbid/tracker.h>

#include <stdio.h>

enum {
    ARRIVED = QBID_TRACKED_ARRIVED,
    STARTED = QBID_TRACKED_STARTED,
    ENDED = QBID_TRACKED_ENDED,
    REPLACED = QBID_TRACKED_REPLACED
};

static qbid_tracker_t *tracker;
static qbid_profiler_t *profiler;
static qbid_job_t *job;

static void set_up(void)
{
    assert_ok(qbid_tracker_new(&tracker, &error));
    assert_ok(qbid_profiler_new("last2", NULL, &profiler, &error));
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "alice", &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 1000, &error));
}

static void tear_down(void)
{
    qbid_job_free(job);
    qbid_profiler_free(profiler);
    qbid_tracker_free(tracker);
}

static qbid_outcome_t waits(double submit)
{
    return (qbid_outcome_t){.size = sizeof(qbid_outcome_t),
                            .present = QBID_OUTCOME_SUBMIT,
                            .ending = QBID_UNFINISHED,
                            .submit = submit};
}

static qbid_outcome_t runs(double submit)
{
    qbid_outcome_t state = waits(submit);
    state.present |= QBID_OUTCOME_START;
    state.start = submit + 1;
    return state;
}

static qbid_outcome_t ran(double submit, double seconds, qbid_ending_t ending)
{
    qbid_outcome_t state = runs(submit);
    state.present |= QBID_OUTCOME_END;
    state.end = state.start + seconds;
    state.ending = ending;
    return state;
}

static void name_job(uint64_t key)
{
    char id[24];
    snprintf(id, sizeof id, "%u", (unsigned)key);
    assert_ok(qbid_job_set_text(job, QBID_JOB_ID, id, &error));
}

static uint32_t see(uint64_t key, qbid_outcome_t state)
{
    uint32_t changes = 0;
    name_job(key);
    assert_ok(qbid_tracker_see(tracker, profiler, key, job, &state, 500,
                               &changes, &error));
    return changes;
}

/* The sum of the keys that have vanished. */
static uint64_t sweep(void)
{
    uint64_t key = 0, sum = 0;
    while (qbid_tracker_sweep(tracker, profiler, 500, &key, &error) == QBID_OK)
        sum += key;
    return sum;
}

static qbid_profiler_info_t info(void)
{
    qbid_profiler_info_t figures = {.size = sizeof figures};
    assert_ok(qbid_profiler_info(profiler, &figures, &error));
    return figures;
}

static double estimate(uint64_t key)
{
    return qbid_forecast_wall_time(qbid_tracker_forecast(tracker, key));
}

static void save_and_load(void)
{
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_tracker_save(tracker, &bytes, &size, &error));
    qbid_tracker_free(tracker);
    assert_ok(qbid_tracker_load(bytes, size, &tracker, &error));
    qbid_free(bytes);
}

START_TEST(each_step_of_a_job_is_reported_once)
{
    ck_assert_uint_eq(see(1, waits(0)), ARRIVED);
    ck_assert_uint_eq(see(1, waits(0)), 0);
    ck_assert_uint_eq(see(1, runs(0)), STARTED);
    ck_assert_uint_eq(see(1, ran(0, 50, QBID_COMPLETED)), ENDED);
    ck_assert_uint_eq(see(1, ran(0, 50, QBID_COMPLETED)), 0);
    ck_assert_uint_eq(see(2, runs(0)), ARRIVED | STARTED);
    ck_assert_uint_eq(see(3, ran(0, 50, QBID_COMPLETED)), ARRIVED | ENDED);
    ck_assert(info().learned == 2 && info().in_flight == 1);
    ck_assert_ptr_null(qbid_tracker_forecast(tracker, 1));
}
END_TEST

START_TEST(a_waiting_jobs_forecast_follows_its_users_ends)
{
    see(1, runs(0));
    see(2, runs(0));
    see(3, waits(0));
    sweep();
    ck_assert_double_eq(estimate(3), 1000);
    see(1, ran(0, 40, QBID_COMPLETED));
    see(2, ran(0, 60, QBID_COMPLETED));
    see(3, waits(0));
    sweep();
    ck_assert_double_eq(estimate(3), 50);
    save_and_load();
    ck_assert_ptr_null(qbid_tracker_forecast(tracker, 3));
    ck_assert_uint_eq(see(3, waits(0)), 0);
    ck_assert_double_eq(estimate(3), 50);
}
END_TEST

START_TEST(a_changed_or_requeued_job_begins_anew)
{
    see(1, waits(0));
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 300, &error));
    ck_assert_uint_eq(see(1, waits(0)), REPLACED | ARRIVED);
    ck_assert_double_eq(estimate(1), 300);
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 32, &error));
    ck_assert_uint_eq(see(1, runs(0)), STARTED);
    ck_assert_uint_eq(see(1, waits(0)), REPLACED | ARRIVED);
    ck_assert_uint_eq(see(1, ran(0, 9, QBID_INTERRUPTED)), ENDED);
    ck_assert_uint_eq(see(1, ran(20, 9, QBID_COMPLETED)),
                      REPLACED | ARRIVED | ENDED);
    ck_assert(info().learned == 1 && info().in_flight == 0);
}
END_TEST

START_TEST(a_job_that_vanishes_is_named_and_withdrawn)
{
    see(1, waits(0));
    see(2, runs(0));
    see(4, ran(0, 9, QBID_COMPLETED));
    see(8, waits(0));
    ck_assert_uint_eq(sweep(), 0);
    see(8, waits(0));
    ck_assert_uint_eq(sweep(), 1 + 2);
    ck_assert(qbid_tracker_has(tracker, 8) && !qbid_tracker_has(tracker, 4));
    ck_assert_uint_eq(info().in_flight, 1);
}
END_TEST

/* Snapshots that skip states and go back in time, restarts, and a log. */
START_TEST(no_job_is_learned_twice)
{
    enum {
        JOBS = 30
    };
    qbid_random_t random;
    qbid_random_seed(&random, (uint64_t)_i, 0);
    bool has_ended[JOBS] = {false};
    for (int snapshot = 0; snapshot < 6; snapshot++) {
        for (uint64_t key = 0; key < JOBS; key++) {
            qbid_outcome_t end = ran((double)key, 10, QBID_COMPLETED);
            uint64_t step = qbid_random_below(&random, 8);
            name_job(key);
            if (step == 0)
                qbid_profiler_learn(profiler, job, &end, NULL);
            else if (step < 7)
                see(key, step == 1  ? end
                         : step < 4 ? runs((double)key)
                                    : waits((double)key));
            has_ended[key] |= step <= 1;
        }
        sweep();
        if (qbid_random_below(&random, 2))
            save_and_load();
    }
    uint64_t ended = 0;
    for (int key = 0; key < JOBS; key++)
        ended += has_ended[key];
    sweep();
    ck_assert_uint_eq(info().learned, ended);
    ck_assert_uint_eq(info().in_flight, 0);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    qbid_outcome_t state = QBID_OUTCOME(QBID_COMPLETED, 1, 2);
    assert_fails(
        qbid_tracker_see(tracker, profiler, 1, job, &state, 5, NULL, &error),
        QBID_ERR_INVALID, "needs a submit time");
    state = waits(0);
    assert_ok(qbid_job_set_number(job, QBID_JOB_TASKS, 2, &error));
    assert_fails(
        qbid_tracker_see(tracker, profiler, 1, job, &state, 5, NULL, &error),
        QBID_ERR_INVALID, "each task");
    assert_fails(qbid_tracker_sweep(tracker, NULL, 5, &(uint64_t){0}, &error),
                 QBID_ERR_INVALID, "NULL");
    ck_assert_uint_eq(info().submitted, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, each_step_of_a_job_is_reported_once);
    tcase_add_test(tests, a_waiting_jobs_forecast_follows_its_users_ends);
    tcase_add_test(tests, a_changed_or_requeued_job_begins_anew);
    tcase_add_test(tests, a_job_that_vanishes_is_named_and_withdrawn);
    tcase_add_loop_test(tests, no_job_is_learned_twice, 0, 10);
    tcase_add_test(tests, bad_input_is_refused);
}
