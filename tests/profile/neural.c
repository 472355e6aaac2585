/* What the neural model learns, on jobs whose true run times are known. */
#include "profile/helpers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOUR 3600.0
#define ADA JOB(.user = "ada", .request = 10 * HOUR)
#define BOB JOB(.user = "bob", .request = 10 * HOUR)

#define assert_near(value, wanted, share) \
    ck_assert_double_eq_tol(value, wanted, (share) * (wanted))

static qbid_profiler_t *profiler;
static qbid_random_t dice;
static double now;

static void make_site(void)
{
    profiler = make_profiler("neural", "");
    qbid_random_seed(&dice, 1, 0);
    now = 1e9;
}

static void free_site(void)
{
    qbid_profiler_free(profiler);
}

static qbid_job_t *named(sketch_t sketch, const char *name)
{
    qbid_job_t *job = job_from(sketch);
    assert_ok(qbid_job_set_text(job, QBID_JOB_NAME, name, &error));
    return job;
}

static const qbid_forecast_t *ask(const qbid_job_t *job)
{
    assert_ok(
        qbid_profiler_predict(profiler, job, now, shared_forecast(), &error));
    return shared_forecast();
}

static double guess(const qbid_job_t *job)
{
    return qbid_forecast_wall_time(ask(job));
}

/* Runs a job with no start call, and then lets a few minutes pass. */
static void run_to(const qbid_job_t *job, qbid_outcome_t *outcome)
{
    qbid_ticket_t ticket;
    assert_ok(qbid_profiler_submit(profiler, job, now, shared_forecast(),
                                   &ticket, &error));
    assert_ok(qbid_profiler_finish(profiler, ticket, outcome, &error));
    now = outcome->end + 300;
}

static void run(const qbid_job_t *job, double run_time, qbid_ending_t ending)
{
    qbid_outcome_t outcome = QBID_OUTCOME(ending, now, now + run_time);
    run_to(job, &outcome);
}

static void repeat(sketch_t sketch, int times, double run_time,
                   qbid_ending_t ending)
{
    for (int i = 0; i < times; i++)
        run(job_from(sketch), run_time, ending);
}

/* Its logarithm is uniform. */
static double between(double low, double high)
{
    return low * pow(high / low, qbid_random_uniform(&dice));
}

START_TEST(every_kernel_gives_the_same_bits)
{
    enum {
        JOBS = 1500
    };
    static const char *const kernels[] = {"kernel=avx2", "kernel=avx512"};
    static double wanted[JOBS];
    static double marks[JOBS];
    entry_t *entries = make_log(JOBS, 3);
    qbid_profiler_t *portable = make_profiler("neural", "kernel=portable");
    replay_all(portable, entries, JOBS, wanted);
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        qbid_options_t *options = make_options(kernels[i]);
        qbid_profiler_t *other = NULL;
        qbid_status_t status =
            qbid_profiler_new("neural", options, &other, &error);
        qbid_options_free(options);
        if (status == QBID_ERR_UNSUPPORTED)
            continue;
        assert_ok(status);
        replay_all(other, entries, JOBS, marks);
        ck_assert_mem_eq(marks, wanted, sizeof wanted);
        assert_same_state(portable, other);
        qbid_profiler_free(other);
    }
    qbid_profiler_free(portable);
    free(entries);
}
END_TEST

START_TEST(a_saved_model_with_a_full_memory_continues_alike)
{
    enum {
        BEFORE = 5000,
        AFTER = 300
    };
    entry_t *entries = make_log(BEFORE + AFTER, 4);
    replay_all(profiler, entries, BEFORE, NULL);
    qbid_profiler_t *twin = NULL;
    assert_ok(qbid_profiler_clone(profiler, &twin, &error));
    replay_all(profiler, entries + BEFORE, AFTER, NULL);
    replay_all(twin, entries + BEFORE, AFTER, NULL);
    assert_same_state(profiler, twin);
    qbid_profiler_free(twin);
    free(entries);
}
END_TEST

static const double requests[] = {0, 0.25, 1, 2, 61.5, HOUR, 4e7, 1e15};

START_TEST(a_forecast_is_ordered_and_within_the_request)
{
    sketch_t job = JOB(.user = "ada", .request = requests[_i]);
    double most = job.request > 0 ? job.request : INFINITY;
    for (int i = 0; i < 40; i++) {
        const qbid_forecast_t *forecast = ask(job_from(job));
        double time = fmin(1, most);
        ck_assert_double_ge(qbid_forecast_wall_time(forecast), time);
        ck_assert_double_ge(qbid_forecast_bound(forecast),
                            qbid_forecast_wall_time(forecast));
        ck_assert_double_le(qbid_forecast_bound(forecast), most);
        for (int percent = 0; percent <= 100; percent += 4) {
            double next = qbid_forecast_quantile(forecast, percent / 100.0);
            ck_assert(next >= time && next <= most);
            time = next;
        }
        run(job_from(job), between(0.1, 1e6), QBID_COMPLETED);
    }
}
END_TEST

START_TEST(an_untrained_model_follows_a_users_first_jobs)
{
    sketch_t job = JOB(.user = "ada", .request = _i ? 10 * HOUR : 0);
    repeat(job, 3, 777, QBID_COMPLETED);
    ck_assert_double_eq(guess(job_from(job)), 777);
}
END_TEST

START_TEST(a_stranger_gets_what_the_site_has_shown)
{
    for (int i = 0; i < 400; i++) {
        char user[16];
        (void)snprintf(user, sizeof user, "user%d", i);
        repeat(JOB(.user = user, .request = 10 * HOUR), 1, between(550, 650),
               QBID_COMPLETED);
    }
    assert_near(guess(job_from(ADA)), 600, 0.25);
}
END_TEST

START_TEST(the_distribution_matches_the_true_one)
{
    enum {
        JOBS = 2000
    };
    int covered = 0, below_first = 0, below_third = 0;
    double bounds = 0;
    for (int i = 0; i < JOBS; i++) {
        double run_time = between(100, 1000);
        run(job_from(ADA), run_time, QBID_COMPLETED);
        below_first +=
            run_time <= qbid_forecast_quantile(shared_forecast(), 0.25);
        below_third +=
            run_time <= qbid_forecast_quantile(shared_forecast(), 0.75);
        covered += run_time <= qbid_forecast_bound(shared_forecast());
        bounds += log(qbid_forecast_bound(shared_forecast())) / JOBS;
    }
    ck_assert_int_ge(covered, JOBS * 95 / 100);
    ck_assert_double_lt(exp(bounds), 1500);
    const qbid_forecast_t *forecast = ask(job_from(ADA));
    ck_assert_double_eq_tol(below_first, 0.25 * JOBS, 0.03 * JOBS);
    ck_assert_double_eq_tol(below_third, 0.75 * JOBS, 0.03 * JOBS);
    assert_near(qbid_forecast_mean(forecast), 900 / log(10), 0.2);
    assert_near(qbid_forecast_mean_inverse(forecast), 0.009 / log(10), 0.2);
}
END_TEST

START_TEST(a_job_past_the_short_mode_is_expected_to_reach_the_long_one)
{
    for (int i = 0; i < 600; i++)
        run(job_from(ADA), qbid_random_uniform(&dice) < 0.75 ? 20 : 5000,
            QBID_COMPLETED);
    assert_near(qbid_forecast_quantile(ask(job_from(ADA)), 0.4), 20, 0.05);
    assert_near(qbid_forecast_remaining(ask(job_from(ADA)), 1000), 4000, 0.05);
}
END_TEST

START_TEST(names_that_differ_in_a_counter_count_as_one)
{
    for (int i = 0; i < 200; i++) {
        bool meshing = qbid_random_uniform(&dice) < 0.5;
        char name[32];
        (void)snprintf(name, sizeof name, "case%d_%s", i,
                       meshing ? "mesh" : "solve");
        run(named(ADA, name), meshing ? 60 : 9000, QBID_COMPLETED);
    }
    ck_assert_double_eq(guess(named(ADA, "case1000_mesh")), 60);
    ck_assert_double_eq(guess(named(ADA, "case1000_solve")), 9000);
}
END_TEST

START_TEST(cpu_time_follows_how_busy_the_processors_were)
{
    sketch_t job = JOB(.user = "ada", .request = HOUR, .cpus = 8);
    for (int i = 0; i < 10; i++) {
        qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, now, now + 1000);
        outcome.present |= QBID_OUTCOME_CPU_TIME;
        outcome.cpu_time = 2000;
        run_to(job_from(job), &outcome);
    }
    assert_near(qbid_forecast_cpu_time(ask(job_from(job))), 2000, 0.01);
}
END_TEST

START_TEST(evidence_names_the_jobs_that_resemble_this_one)
{
    for (int i = 0; i < 6; i++) {
        run(named(JOB(.user = "ada", .request = HOUR, .cpus = 4), "fit"), 500,
            QBID_COMPLETED);
        run(named(ADA, "plot"), 9, QBID_FAILED);
    }
    qbid_evidence_t top = {.size = sizeof top};
    size_t count = 0;
    assert_ok(qbid_profiler_evidence(
        profiler, named(JOB(.user = "ada", .request = HOUR, .cpus = 4), "fit"),
        now, &top, sizeof top, 1, &count, &error));
    ck_assert_uint_eq(count, 1);
    ck_assert_double_eq(top.run_time, 500);
    ck_assert_double_eq(top.requested, HOUR);
    ck_assert_double_eq(top.cpus, 4);
    ck_assert_int_eq(top.ending, QBID_COMPLETED);
    ck_assert(top.weight > 0.1 && top.weight < 1);
}
END_TEST

START_TEST(node_failures_do_not_shorten_the_forecast)
{
    repeat(ADA, 20, 8000, QBID_COMPLETED);
    repeat(ADA, 200, 30, QBID_INTERRUPTED);
    ck_assert_double_eq(guess(job_from(ADA)), 8000);
}
END_TEST

START_TEST(a_late_node_failure_rules_out_shorter_times)
{
    repeat(ADA, 300, 5 * HOUR, QBID_INTERRUPTED);
    ck_assert_double_gt(qbid_forecast_quantile(ask(job_from(ADA)), 0.2),
                        4 * HOUR);
}
END_TEST

START_TEST(a_few_cancellations_do_not_shorten_the_forecast)
{
    repeat(ADA, 20, 8000, QBID_COMPLETED);
    repeat(ADA, 5, 30, QBID_CANCELLED);
    ck_assert_double_eq(guess(job_from(ADA)), 8000);
}
END_TEST

START_TEST(a_job_that_timed_out_needs_more_than_it_had)
{
    repeat(JOB(.user = "ada", .request = HOUR), 5, HOUR, QBID_TIMED_OUT);
    ck_assert_double_eq(guess(job_from(JOB(.user = "ada", .request = HOUR))),
                        HOUR);
    ck_assert_double_gt(
        guess(job_from(JOB(.user = "ada", .request = 3 * HOUR))), 1.1 * HOUR);
}
END_TEST

static void run_array(sketch_t sketch, const char *name, double low,
                      double high)
{
    qbid_ticket_t ticket;
    assert_ok(qbid_profiler_submit(profiler, named(sketch, name), now,
                                   shared_forecast(), &ticket, &error));
    for (uint32_t task = 0; task < sketch.tasks; task++) {
        qbid_outcome_t outcome =
            QBID_OUTCOME(QBID_COMPLETED, now, now + between(low, high));
        outcome.task = task;
        assert_ok(qbid_profiler_finish(profiler, ticket, &outcome, &error));
    }
    now += high;
}

START_TEST(a_large_array_does_not_wipe_out_the_users_other_jobs)
{
    for (int i = 0; i < 8; i++)
        run(named(JOB(.user = "ada", .request = 5 * HOUR), "report"), 7000,
            QBID_COMPLETED);
    sketch_t sweep = JOB(.user = "ada", .request = HOUR, .tasks = 2000);
    run_array(sweep, "sweep", 95, 105);
    assert_near(guess(named(sweep, "sweep")), 100, 0.06);
    assert_near(guess(named(JOB(.user = "ada", .request = 5 * HOUR), "report")),
                7000, 0.01);
}
END_TEST

START_TEST(one_users_wild_flood_leaves_another_alone)
{
    for (int i = 0; i < 300; i++)
        run(job_from(ADA), between(950, 1050), QBID_COMPLETED);
    if (_i)
        run_array(JOB(.user = "bob", .request = 10 * HOUR, .tasks = 20000), "x",
                  1e-3, 1e6);
    else
        for (int i = 0; i < 10000; i++)
            run(job_from(BOB), between(1e-3, 1e6), QBID_COMPLETED);
    assert_near(guess(job_from(ADA)), 1000, 0.06);
    ck_assert_double_lt(qbid_forecast_bound(ask(job_from(ADA))), 1500);
}
END_TEST

static const char *const places[] = {NULL, "brief,main", "main"};

/* The scheduler's log has the queue and the memory that it filled in. */
START_TEST(a_job_that_leaves_its_place_open_keeps_its_evidence)
{
    for (int i = 0; i < 200; i++) {
        qbid_job_t *job = named(
            JOB(.user = "ada", .request = 10 * HOUR, .memory = GIB), "fit");
        assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "main", &error));
        run(job, between(98, 102), QBID_COMPLETED);
    }
    qbid_job_t *job =
        named(JOB(.user = "ada", .request = 10 * HOUR, .memory = GIB), "fit");
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, "main", &error));
    double logged = qbid_forecast_bound(ask(job));
    ck_assert_double_lt(logged, 130);
    assert_ok(qbid_job_set_text(job, QBID_JOB_QUEUE, places[_i], &error));
    if (_i == 2)
        qbid_job_unset_number(job, QBID_JOB_MEMORY);
    ck_assert_double_eq(qbid_forecast_bound(ask(job)), logged);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_site, free_site);
    add_cases(tests, a_job_that_leaves_its_place_open_keeps_its_evidence,
              places);
    tcase_add_test(tests, every_kernel_gives_the_same_bits);
    tcase_add_test(tests, a_saved_model_with_a_full_memory_continues_alike);
    add_cases(tests, a_forecast_is_ordered_and_within_the_request, requests);
    tcase_add_loop_test(tests, an_untrained_model_follows_a_users_first_jobs, 0,
                        2);
    tcase_add_test(tests, a_stranger_gets_what_the_site_has_shown);
    tcase_add_test(tests, the_distribution_matches_the_true_one);
    tcase_add_test(tests,
                   a_job_past_the_short_mode_is_expected_to_reach_the_long_one);
    tcase_add_test(tests, names_that_differ_in_a_counter_count_as_one);
    tcase_add_test(tests, cpu_time_follows_how_busy_the_processors_were);
    tcase_add_test(tests, evidence_names_the_jobs_that_resemble_this_one);
    tcase_add_test(tests, node_failures_do_not_shorten_the_forecast);
    tcase_add_test(tests, a_late_node_failure_rules_out_shorter_times);
    tcase_add_test(tests, a_few_cancellations_do_not_shorten_the_forecast);
    tcase_add_test(tests, a_job_that_timed_out_needs_more_than_it_had);
    tcase_add_test(tests, a_large_array_does_not_wipe_out_the_users_other_jobs);
    tcase_add_loop_test(tests, one_users_wild_flood_leaves_another_alone, 0, 2);
}
