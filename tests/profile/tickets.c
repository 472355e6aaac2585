/* Submits, starts and outcomes, in every order that a host can bring. */
#include "profile/helpers.h"

#include <math.h>

static qbid_profiler_t *profiler;

static void set_up(void)
{
    profiler = make_profiler("last2", "");
}

static void tear_down(void)
{
    qbid_profiler_free(profiler);
}

static qbid_status_t finish_task(qbid_ticket_t ticket, uint32_t task,
                                 double run_time)
{
    qbid_outcome_t *outcome = ran(0, 0, run_time);
    outcome->task = task;
    return qbid_profiler_finish(profiler, ticket, outcome, &error);
}

START_TEST(a_ticket_is_used_once)
{
    qbid_ticket_t ticket = submit(profiler, JOB("ada", .request = 100), 0);
    ck_assert_uint_ne(ticket, 0);
    assert_ok(qbid_profiler_start(profiler, ticket, 0, 0, &error));
    assert_fails(qbid_profiler_start(profiler, ticket, 0, 1, &error),
                 QBID_ERR_REFUSED, "already started");
    assert_ok(finish_task(ticket, 0, 50));

    assert_fails(finish_task(ticket, 0, 50), QBID_ERR_NOT_FOUND, "ticket");
    assert_fails(qbid_profiler_start(profiler, ticket, 0, 1, &error),
                 QBID_ERR_NOT_FOUND, "ticket");
    assert_fails(qbid_profiler_cancel(profiler, ticket, &error),
                 QBID_ERR_NOT_FOUND, "ticket");
    assert_fails(finish_task(0, 0, 50), QBID_ERR_NOT_FOUND, "ticket");
    ck_assert_uint_eq(info_of(profiler).learned, 1);
}

START_TEST(late_outcomes_take_their_place_by_their_end)
{
    qbid_ticket_t tickets[3];
    for (int i = 0; i < 3; i++)
        tickets[i] = submit(profiler, JOB("ada", .request = 1000), 0);
    assert_ok(finish_task(tickets[2], 0, 300));
    assert_ok(finish_task(tickets[1], 0, 200));
    assert_ok(finish_task(tickets[0], 0, 100));
    ck_assert_double_eq(estimate(profiler, JOB("ada", .request = 1000), 400),
                        250);
    ck_assert_double_eq(info_of(profiler).last_end, 300);
}

START_TEST(an_array_has_one_ticket_and_one_outcome_for_each_task)
{
    const uint32_t tasks = _i ? 5000 : 3;
    qbid_ticket_t ticket =
        submit(profiler, JOB("ada", "7", .request = 100, .tasks = tasks), 0);
    ck_assert_uint_eq(info_of(profiler).in_flight, tasks);
    assert_fails(finish_task(ticket, tasks, 10), QBID_ERR_INVALID, "no task");
    for (uint32_t task = tasks - 1; task > 0; task--) {
        assert_ok(finish_task(ticket, task, 10));
        assert_fails(finish_task(ticket, task, 99), QBID_ERR_REFUSED,
                     "already ended");
    }
    assert_fails(qbid_profiler_start(profiler, ticket, 1, 0, &error),
                 QBID_ERR_REFUSED, "already ended");
    assert_ok(finish_task(ticket, 0, 10));
    assert_fails(finish_task(ticket, 0, 10), QBID_ERR_NOT_FOUND, "ticket");
    ck_assert_uint_eq(info_of(profiler).learned, tasks);
    ck_assert_uint_eq(info_of(profiler).in_flight, 0);
}

START_TEST(the_largest_array_is_taken)
{
    qbid_ticket_t ticket =
        submit(profiler, JOB("ada", .tasks = QBID_MAX_TASKS), 0);
    assert_ok(finish_task(ticket, QBID_MAX_TASKS - 1, 10));
    ck_assert_uint_eq(info_of(profiler).in_flight, QBID_MAX_TASKS - 1);
}

START_TEST(jobs_that_never_ran_are_not_learned)
{
    qbid_ticket_t array = submit(profiler, JOB("ada", .tasks = 4), 0);
    assert_ok(finish_task(array, 2, 0));
    assert_ok(qbid_profiler_cancel(profiler, array, &error));
    qbid_outcome_t withdrawn = {.size = sizeof withdrawn,
                                .ending = QBID_CANCELLED};
    assert_ok(qbid_profiler_finish(profiler, submit(profiler, JOB("ada"), 0),
                                   &withdrawn, &error));
    qbid_profiler_info_t info = info_of(profiler);
    ck_assert_uint_eq(info.submitted, 5);
    ck_assert_uint_eq(info.never_ran, 5);
    ck_assert_uint_eq(info.learned, 0);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 1), 3600);
}

START_TEST(an_announced_start_need_not_be_repeated)
{
    qbid_ticket_t ticket = submit(profiler, JOB("ada"), 0);
    assert_ok(qbid_profiler_start(profiler, ticket, 0, 30, &error));
    qbid_outcome_t outcome = {
        .size = sizeof outcome, .present = QBID_OUTCOME_END, .end = 100};
    assert_ok(qbid_profiler_finish(profiler, ticket, &outcome, &error));
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 100), 70);
}

START_TEST(bad_input_changes_nothing)
{
    qbid_ticket_t ticket = submit(profiler, JOB("ada", .request = 100), 0);
    qbid_profiler_t *before = NULL;
    assert_ok(qbid_profiler_clone(profiler, &before, &error));

    qbid_ticket_t untouched = 77;
    qbid_job_t *job = job_from(JOB("bob"));
    assert_fails(
        qbid_profiler_submit(profiler, job, NAN, NULL, &untouched, &error),
        QBID_ERR_INVALID, "now");
    assert_fails(qbid_profiler_predict(profiler, job, INFINITY,
                                       shared_forecast(), &error),
                 QBID_ERR_INVALID, "now");
    assert_fails(qbid_profiler_start(profiler, ticket, 0, NAN, &error),
                 QBID_ERR_INVALID, "now");
    assert_fails(qbid_profiler_advance(profiler, NAN, &error), QBID_ERR_INVALID,
                 "now");
    assert_fails(finish_task(ticket, 0, -5), QBID_ERR_INVALID, "negative");
    assert_fails(finish_task(ticket, 0, NAN), QBID_ERR_INVALID, "end");
    assert_fails(qbid_profiler_finish(profiler, ticket, unfinished(0), &error),
                 QBID_ERR_INVALID, "unfinished");
    assert_fails(qbid_profiler_learn(profiler, job, unfinished(0), &error),
                 QBID_ERR_INVALID, "unfinished");
    qbid_outcome_t undated = QBID_OUTCOME(QBID_COMPLETED, 0, 10);
    assert_fails(qbid_profiler_replay(profiler, job, &undated, NULL, &error),
                 QBID_ERR_INVALID, "submit time");

    ck_assert_uint_eq(untouched, 77);
    assert_same_state(profiler, before);
    qbid_profiler_free(before);
}

START_TEST(a_time_on_another_clock_is_refused)
{
    const double now = 1790000000;
    qbid_ticket_t ticket = submit(profiler, JOB("ada"), now), other = 0;
    qbid_outcome_t from_zero = QBID_OUTCOME(QBID_COMPLETED, 0, 600);
    qbid_outcome_t set_back = QBID_OUTCOME(QBID_COMPLETED, now - 9, now - 3);
    assert_fails(qbid_profiler_submit(profiler, job_from(JOB("ada")),
                                      1000 * now, NULL, &other, &error),
                 QBID_ERR_INVALID, "times are in seconds");
    assert_fails(qbid_profiler_finish(profiler, ticket, &from_zero, &error),
                 QBID_ERR_INVALID, "long before its submit");
    assert_ok(qbid_profiler_finish(profiler, ticket, &set_back, &error));
    ck_assert_uint_eq(info_of(profiler).learned, 1);
}
END_TEST

START_TEST(null_arguments_are_refused)
{
    qbid_job_t *job = job_from(JOB("ada"));
    qbid_ticket_t ticket = 0;
    qbid_option_info_t option = {.size = sizeof option};
    qbid_profiler_info_t info = {.size = sizeof info};
    size_t count = 0;
    const qbid_status_t statuses[] = {
        qbid_profiler_new(NULL, NULL, NULL, NULL),
        qbid_profiler_setting(NULL, 0, &option, NULL),
        qbid_profiler_set_epoch(NULL, 1, NULL),
        qbid_profiler_submit(profiler, NULL, 0, NULL, &ticket, NULL),
        qbid_profiler_submit(profiler, job, 0, NULL, NULL, NULL),
        qbid_profiler_start(NULL, 1, 0, 0, NULL),
        qbid_profiler_finish(NULL, 1, ran(0, 0, 1), NULL),
        qbid_profiler_finish(profiler, 1, NULL, NULL),
        qbid_profiler_finish_as(profiler, 1, NULL, ran(0, 0, 1), NULL),
        qbid_profiler_cancel(NULL, 1, NULL),
        qbid_profiler_predict(profiler, job, 0, NULL, NULL),
        qbid_profiler_evidence(profiler, job, 0, NULL, 99, 1, &count, NULL),
        qbid_profiler_learn(profiler, NULL, ran(0, 0, 1), NULL),
        qbid_profiler_replay(NULL, job, ran(0, 0, 1), NULL, NULL),
        qbid_profiler_advance(NULL, 0, NULL),
        qbid_profiler_info(NULL, &info, NULL),
        qbid_profiler_info(profiler, NULL, NULL),
        qbid_profiler_clone(profiler, NULL, NULL)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        ck_assert_msg(statuses[i] == QBID_ERR_INVALID, "call %zu", i);
    ck_assert_ptr_null(qbid_profiler_model(NULL));
    ck_assert_ptr_null(qbid_profiler_kernel(NULL));
    qbid_profiler_set_time_zone(NULL, NULL, NULL);
    qbid_profiler_free(NULL);
}

START_TEST(a_ticket_from_after_a_snapshot_names_no_other_job)
{
    qbid_ticket_t old = submit(profiler, JOB("ada"), 0);
    qbid_profiler_t *snapshot = NULL;
    assert_ok(qbid_profiler_clone(profiler, &snapshot, &error));
    qbid_ticket_t lost = submit(profiler, JOB("ada"), 1);
    if (_i) {
        assert_ok(qbid_profiler_set_epoch(snapshot, 5, &error));
        assert_fails(qbid_profiler_set_epoch(snapshot, 5, &error),
                     QBID_ERR_INVALID, "epoch");
    }
    submit(snapshot, JOB("bob"), 2);
    assert_fails(qbid_profiler_finish(snapshot, lost, ran(1, 2, 5), &error),
                 QBID_ERR_NOT_FOUND, "ticket");
    assert_ok(qbid_profiler_cancel(snapshot, old, &error));
    qbid_profiler_free(snapshot);
}

START_TEST(an_outcome_that_starts_long_before_its_submit_is_refused)
{
    const double now = 1790000000, earlier = now - 3 * 86400;
    qbid_ticket_t ticket = submit(profiler, JOB("ada"), now);
    qbid_outcome_t other = QBID_OUTCOME(QBID_COMPLETED, earlier, now + 60);
    assert_fails(qbid_profiler_start(profiler, ticket, 0, earlier, &error),
                 QBID_ERR_INVALID, "long before");
    assert_fails(qbid_profiler_finish(profiler, ticket, &other, &error),
                 QBID_ERR_INVALID, "long before");
    assert_fails(qbid_profiler_learn(profiler, job_from(JOB("ada")),
                                     ran(now, earlier, 5), &error),
                 QBID_ERR_INVALID, "long before");
    ck_assert_uint_eq(info_of(profiler).learned, 0);
}

static const sketch_t requeued[] = {
    {"ada", "7", .tasks = 2}, {"ada", "7", .tasks = 1}, {"ada", .tasks = 2}};

START_TEST(each_run_of_a_requeued_task_is_learned_once)
{
    qbid_ticket_t ticket = submit(profiler, requeued[_i], 0);
    if (requeued[_i].tasks > 1)
        assert_ok(finish_task(ticket, 1, 0));
    for (int run = 0; run < 2; run++) {
        qbid_outcome_t cut =
            QBID_OUTCOME(QBID_INTERRUPTED, 100 * run, 100 * run + 10);
        assert_ok(qbid_profiler_start(profiler, ticket, 0, cut.start, &error));
        assert_ok(qbid_profiler_finish(profiler, ticket, &cut, &error));
        assert_fails(qbid_profiler_finish(profiler, ticket, &cut, &error),
                     QBID_ERR_REFUSED, "already ended");
        ck_assert_uint_eq(info_of(profiler).in_flight, 0);
    }
    assert_ok(qbid_profiler_finish(profiler, ticket, ran(0, 200, 50), &error));
    assert_fails(finish_task(ticket, 0, 50), QBID_ERR_NOT_FOUND, "ticket");
    ck_assert_uint_eq(info_of(profiler).learned, 3);
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 300), (10 + 50) / 2.0);
}

START_TEST(statistics_compare_forecasts_with_requests)
{
    /* Forecast: 400, 400, then (100 + 400) / 2; and 3600 with no request. */
    run_job(profiler, JOB("ada", .request = 400), 0, 100);
    run_job(profiler, JOB("ada", .request = 400), 1000, 450);
    run_job(profiler, JOB("ada", .request = 1000), 2000, 500);
    run_job(profiler, JOB("bob"), 3000, 3.6e6);

    qbid_profiler_info_t info = info_of(profiler);
    ck_assert_uint_eq(info.users, 2);
    ck_assert_uint_eq(info.learned, 4);
    ck_assert_uint_eq(info.requested, 3);
    ck_assert_double_eq_tol(info.accuracy, (0.25 + 1 + 0.5 + 0.001) / 4, 1e-12);
    ck_assert_double_eq(info.mean_error, (300 + 0 + 250 + 3596400) / 4.0);
    ck_assert_double_eq_tol(info.request_accuracy, (0.25 + 1 + 0.5) / 3, 1e-12);
    ck_assert_double_eq(info.coverage, 0.75);
    ck_assert_double_eq(info.tightness, 1);
}

START_TEST(evidence_fills_records_of_any_stride)
{
    run_job(profiler, JOB("ada", "first", 500, 4), 0, 100);
    run_job(profiler, JOB("ada", "an-identifier-that-is-too-long-to-keep"), 200,
            300);
    struct {
        qbid_evidence_t known;
        double newer;
    } records[3] = {{.newer = 1}, {.newer = 1}, {.newer = 1}};
    size_t count = 0;
    qbid_job_t *job = job_from(JOB("ada"));
    assert_ok(qbid_profiler_evidence(profiler, job, 600, &records->known,
                                     sizeof *records, 3, &count, &error));
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(records[0].known.id, "an-identifier-that-is-too-long-");
    const qbid_evidence_t *first = &records[1].known;
    ck_assert_str_eq(first->id, "first");
    ck_assert(first->weight == 0.5 && first->end == 100 &&
              first->run_time == 100 && first->requested == 500 &&
              first->cpus == 4 && first->size == sizeof *records);
    ck_assert(records[1].newer == 0 && records[2].newer == 1);

    assert_ok(qbid_profiler_evidence(profiler, job, 600, &records->known,
                                     sizeof *records, 1, &count, &error));
    ck_assert_uint_eq(count, 1);
    assert_fails(qbid_profiler_evidence(profiler, job, 600, &records->known, 8,
                                        3, &count, &error),
                 QBID_ERR_INVALID, "stride");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_ticket_is_used_once);
    tcase_add_test(tests, late_outcomes_take_their_place_by_their_end);
    tcase_add_loop_test(
        tests, an_array_has_one_ticket_and_one_outcome_for_each_task, 0, 2);
    tcase_add_test(tests, the_largest_array_is_taken);
    tcase_add_test(tests, jobs_that_never_ran_are_not_learned);
    tcase_add_test(tests, an_announced_start_need_not_be_repeated);
    tcase_add_test(tests, bad_input_changes_nothing);
    tcase_add_test(tests, a_time_on_another_clock_is_refused);
    tcase_add_test(tests, null_arguments_are_refused);
    tcase_add_loop_test(
        tests, a_ticket_from_after_a_snapshot_names_no_other_job, 0, 2);
    tcase_add_test(tests,
                   an_outcome_that_starts_long_before_its_submit_is_refused);
    add_cases(tests, each_run_of_a_requeued_task_is_learned_once, requeued);
    tcase_add_test(tests, statistics_compare_forecasts_with_requests);
    tcase_add_test(tests, evidence_fills_records_of_any_stride);
}
