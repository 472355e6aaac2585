#include "support/support.h"

#include <qbid/experiment.h>
#include <qbid/mechanism.h>

#include <math.h>

#define HOUR 3600.0
#define SMALL "workload=wave count=300 machines=3"
#define SETUP(...)                                                      \
    ((qbid_experiment_setup_t){.size = sizeof(qbid_experiment_setup_t), \
                               __VA_ARGS__})

static qbid_status_t try_open(qbid_experiment_setup_t setup,
                              const char *settings, qbid_experiment_t **out)
{
    qbid_options_t *options = make_options(settings);
    qbid_status_t status = qbid_experiment_new(&setup, options, out, &error);

    qbid_options_free(options);
    return status;
}

static qbid_experiment_t *run(qbid_experiment_setup_t setup,
                              const char *settings)
{
    qbid_experiment_t *experiment = NULL;

    assert_ok(try_open(setup, settings, &experiment));
    ck_assert_int_eq(qbid_experiment_step(experiment, SIZE_MAX, &error),
                     QBID_DONE);
    return experiment;
}

static qbid_experiment_score_t score_of(const qbid_experiment_t *experiment,
                                        size_t group)
{
    qbid_experiment_score_t score = {.size = sizeof score};

    assert_ok(qbid_experiment_score(experiment, group, &score, &error));
    return score;
}

/* Releases the experiment. */
static double cost_of(qbid_experiment_t *experiment)
{
    double cost = score_of(experiment, QBID_ALL_GROUPS).cost;

    qbid_experiment_free(experiment);
    return cost;
}

static qbid_experiment_job_t job_at(const qbid_experiment_t *experiment,
                                    size_t index)
{
    qbid_experiment_job_t job = {.size = sizeof job};

    assert_ok(qbid_experiment_job(experiment, index, &job, &error));
    return job;
}

START_TEST(scores_and_columns_follow_from_the_records)
{
    qbid_experiment_t *experiment =
        run(SETUP(.consumers = "truth=2, Q:epsilon=0.5"), SMALL);
    qbid_experiment_group_t group = {.size = sizeof group};
    double paid[300], waits[2], cost = 0, weighted = 0, longest = 0, jobs = 0;

    assert_ok(qbid_experiment_group(experiment, 1, &group, &error));
    ck_assert_str_eq(group.label, "q:epsilon=0.5");
    ck_assert(group.count == 48 && group.first == 2 && !group.sells);
    ck_assert_str_eq(qbid_experiment_column_name(0), "consumer");
    assert_ok(qbid_experiment_column(experiment, "paid", paid, 300, &error));
    assert_fails(qbid_experiment_column(experiment, "paid", paid, 299, &error),
                 QBID_ERR_INVALID, "300 jobs");
    assert_fails(qbid_experiment_column(experiment, "fee", paid, 300, &error),
                 QBID_ERR_INVALID, "'fee'");
    for (size_t i = 0; i < 300; i++) {
        qbid_experiment_job_t job = job_at(experiment, i);
        ck_assert_double_eq(paid[i], job.paid);
        longest = fmax(longest, job.start - job.release);
        if (job.consumer < 2)
            continue;
        jobs++;
        cost += job.valuation * (job.end - job.release) / HOUR + job.paid;
        weighted += job.valuation * (job.start - job.release) / HOUR;
    }
    ck_assert_double_eq_tol(score_of(experiment, 1).cost, cost / jobs, 1e-9);
    ck_assert_double_eq_tol(score_of(experiment, 1).weighted_wait,
                            weighted / jobs, 1e-9);
    assert_ok(qbid_experiment_waits(experiment, waits, 2, &error));
    ck_assert_double_eq_tol(waits[1], longest, 1e-6);
    ck_assert_double_eq(waits[1],
                        score_of(experiment, QBID_ALL_GROUPS).max_wait);
    qbid_experiment_free(experiment);
}
END_TEST

START_TEST(small_steps_give_the_result_of_one)
{
    qbid_experiment_info_t info = {.size = sizeof info};
    qbid_experiment_t *experiment = NULL;

    assert_ok(try_open(SETUP(.mechanism = "cda"), SMALL, &experiment));
    assert_ok(qbid_experiment_step(experiment, 7, &error));
    assert_ok(qbid_experiment_info(experiment, &info, &error));
    ck_assert(info.arrived == 7 && info.jobs == 300 && info.has_sellers);
    while (qbid_experiment_step(experiment, 7, &error) == QBID_OK) {
    }
    ck_assert_double_eq(cost_of(experiment),
                        cost_of(run(SETUP(.mechanism = "cda"), SMALL)));
}
END_TEST

static double times(void *factor, const qbid_job_t *job,
                    const qbid_decision_t *terms, const qbid_context_t *context)
{
    (void)job, (void)context;
    return *(double *)factor * terms->valuation;
}

static void first_come(void *data, const qbid_round_t *round,
                       qbid_award_t *award)
{
    (void)data;
    award->ticket = round->jobs[0].ticket;
    award->provider = round->providers[0].provider;
}

START_TEST(the_hosts_handles_take_the_place_of_built_in_ones)
{
    qbid_strategy_callbacks_t own = {.size = sizeof own, .price = times};
    qbid_mechanism_callbacks_t rule = {.size = sizeof rule,
                                       .allocate = first_come};
    qbid_strategy_t *strategies[] = {NULL, NULL};
    qbid_market_t *market = NULL;
    qbid_profiler_t *profiler = NULL;
    double factor = 0.5;

    assert_ok(
        qbid_strategy_new_custom(&own, &factor, NULL, strategies, &error));
    assert_ok(qbid_market_new_custom(&rule, NULL, &market, &error));
    assert_ok(qbid_profiler_new("last2", NULL, &profiler, &error));
    ck_assert_double_eq(
        cost_of(
            run(SETUP(.consumers = "own=1,truth=1", .strategies = strategies),
                SMALL)),
        cost_of(run(SETUP(.consumers = "truth:factor=0.5=1,truth=1"), SMALL)));
    ck_assert_double_eq_tol(cost_of(run(SETUP(.market = market), SMALL)),
                            cost_of(run(SETUP(.mechanism = "fifo"), SMALL)),
                            1e-9);
    ck_assert_double_eq(
        cost_of(run(SETUP(.profiler = profiler), SMALL)),
        cost_of(run(SETUP(.model = "last2"), SMALL " durations=profiler")));
    qbid_profiler_free(profiler);
    qbid_market_free(market);
    qbid_strategy_free(strategies[0]);
}
END_TEST

START_TEST(a_price_that_is_nan_stops_the_experiment)
{
    qbid_strategy_callbacks_t own = {.size = sizeof own, .price = times};
    qbid_strategy_t *strategies[] = {NULL, NULL};
    qbid_experiment_t *experiment = NULL;
    double factor = NAN;

    assert_ok(
        qbid_strategy_new_custom(&own, &factor, NULL, strategies, &error));
    assert_ok(try_open(SETUP(.consumers = "own=1", .strategies = strategies),
                       SMALL, &experiment));
    for (int i = 0; i < 2; i++)
        assert_fails(qbid_experiment_step(experiment, 1, &error),
                     QBID_ERR_INVALID, "price");
    qbid_experiment_free(experiment);
    qbid_strategy_free(strategies[0]);
}
END_TEST

START_TEST(a_summary_has_totals_means_and_paired_gains)
{
    qbid_experiment_score_t scores[] = {
        {sizeof *scores, .jobs = 5, .cost = 90},
        {sizeof *scores, .jobs = 6, .cost = 210}};
    qbid_experiment_score_t baselines[] = {{sizeof *scores, .cost = 100},
                                           {sizeof *scores, .cost = 200}};
    qbid_experiment_score_t mean = {.size = sizeof mean}, margin = mean;

    assert_ok(qbid_experiment_summarise(scores, baselines, sizeof *scores, 2,
                                        &mean, &margin, &error));
    ck_assert(mean.jobs == 11 && mean.cost == 150 && mean.seeds_won == 1);
    ck_assert_double_eq(mean.gain, (10 - 5) / 2.0);
    ck_assert_double_eq_tol(margin.gain, 12.706 * 7.5, 1e-9);
}
END_TEST

START_TEST(learners_go_on_from_a_bundle)
{
    qbid_experiment_t *first = run(SETUP(.consumers = "q=1"), SMALL);
    qbid_experiment_t *wrong = NULL;
    qbid_bundle_t *bundle = NULL;

    assert_ok(qbid_bundle_new(&bundle, &error));
    assert_ok(qbid_experiment_save_learners(first, bundle, &error));
    ck_assert_str_eq(qbid_bundle_name(bundle, 0), "dlgm/buyer/0");
    ck_assert_double_ne(
        cost_of(run(SETUP(.consumers = "q=1", .learners = bundle), SMALL)),
        cost_of(first));
    assert_fails(try_open(SETUP(.consumers = "zip=1", .learners = bundle),
                          SMALL, &wrong),
                 QBID_ERR_FORMAT, "'q' there");
    qbid_bundle_free(bundle);
}
END_TEST

START_TEST(an_array_has_a_record_for_each_task_and_holds_no_money)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    qbid_strategy_t *strategies[] = {NULL, NULL};
    qbid_job_t *array = NULL;

    assert_ok(qbid_strategy_new("truth", NULL, strategies, &error));
    assert_ok(qbid_job_new(&array, &error));
    assert_ok(qbid_job_set_number(array, QBID_JOB_DURATION, HOUR, &error));
    assert_ok(qbid_job_set_number(array, QBID_JOB_VALUATION, 2, &error));
    assert_ok(qbid_job_set_number(array, QBID_JOB_TASKS, 100, &error));

    const qbid_job_t *jobs[] = {array, NULL};
    qbid_experiment_t *experiment =
        run(SETUP(.mechanism = qbid_market_name(_i), .jobs = jobs,
                  .consumers = "own=1", .strategies = strategies),
            "budget=1e6 durations=profiler");
    ck_assert_double_eq(score_of(experiment, 0).completed, 100);
    ck_assert_uint_eq(job_at(experiment, 99).task, 99);
    assert_ok(qbid_strategy_info(strategies[0], &info, &error));
    ck_assert(info.tickets == 0 && info.committed == 0);
    qbid_experiment_free(experiment);
    qbid_strategy_free(strategies[0]);
    qbid_job_free(array);
}
END_TEST

START_TEST(on_a_cluster_the_logs_users_bid_within_their_allowances)
{
    qbid_workload_t *log = NULL;
    double jobs[1024] = {0}, paid[1024] = {0}, valuations = 0;

    assert_ok(qbid_workload_generate(3000, 1, &log, &error));

    qbid_experiment_setup_t setup =
        SETUP(.mechanism = "cluster", .workload = log,
              .consumers = "truth:factor=3");
    qbid_experiment_t *bids =
        run(setup, "allowance=0.01 savings=1000 valuation-spread=0.5");
    qbid_experiment_t *known = run(
        SETUP(.mechanism = "cluster", .workload = log, .consumers = "truth"),
        "allowance=0");
    qbid_experiment_t *none = run(setup, "baseline=on");
    double count = score_of(bids, 0).jobs;
    for (size_t i = 0; i < (size_t)count; i++) {
        qbid_experiment_job_t job = job_at(bids, i);
        jobs[job.consumer]++;
        paid[job.consumer] += job.paid;
        valuations += job.valuation;
    }
    ck_assert_double_eq_tol(valuations / count, 1, 0.05);
    /* They start with all of it, and get a little more on the way. */
    for (size_t user = 0; user < 1024; user++)
        ck_assert_double_le(paid[user], 1.2 * 0.01 * jobs[user]);
    ck_assert_double_gt(score_of(bids, 0).paid, 0.002);
    ck_assert_double_eq(score_of(none, 0).paid, 0);
    ck_assert_double_lt(score_of(known, 0).weighted_wait,
                        score_of(none, 0).weighted_wait);
    qbid_experiment_free(bids);
    qbid_experiment_free(known);
    qbid_experiment_free(none);
    qbid_workload_free(log);
}
END_TEST

START_TEST(a_large_auction_serves_every_job)
{
    qbid_experiment_t *experiment = run(
        SETUP(.mechanism = "cda"), "workload=steady count=4000 machines=700");

    ck_assert_double_eq(score_of(experiment, QBID_ALL_GROUPS).completed, 4000);
    ck_assert_double_lt(score_of(experiment, QBID_ALL_GROUPS).wait, HOUR / 2);
    qbid_experiment_free(experiment);
}
END_TEST

START_TEST(a_wrong_setup_is_named)
{
    const char *settings[] = {"cda.reserve=2", NULL};
    const char *compared[] = {"cda", NULL};
    qbid_option_info_t info = {.size = sizeof info};
    qbid_experiment_t *out = NULL;

    assert_fails(try_open(SETUP(.consumers = "own"), "", &out),
                 QBID_ERR_INVALID, "no strategy");
    assert_fails(try_open(SETUP(.settings = settings), "", &out),
                 QBID_ERR_INVALID, "cda.reserve");
    assert_fails(try_open(SETUP(), "cpus=8", &out), QBID_ERR_INVALID,
                 "'cluster'");
    assert_fails(try_open(SETUP(.consumers = "truth:factor=2"), "", &out),
                 QBID_ERR_INVALID, "max-bid");
    assert_fails(try_open(SETUP(.consumers = "q:ceiling=3"), "max-bid=2", &out),
                 QBID_ERR_INVALID, "max-bid");
    ck_assert_ptr_null(out);
    assert_ok(
        try_open(SETUP(.settings = settings, .compared = compared), "", &out));
    assert_ok(qbid_experiment_option(0, &info, &error));
    ck_assert_str_eq(info.name, "workload");
    qbid_experiment_free(out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, scores_and_columns_follow_from_the_records);
    tcase_add_test(tests, small_steps_give_the_result_of_one);
    tcase_add_test(tests, the_hosts_handles_take_the_place_of_built_in_ones);
    tcase_add_test(tests, a_price_that_is_nan_stops_the_experiment);
    tcase_add_test(tests, a_summary_has_totals_means_and_paired_gains);
    tcase_add_test(tests, learners_go_on_from_a_bundle);
    tcase_add_loop_test(
        tests, an_array_has_a_record_for_each_task_and_holds_no_money, 0, 6);
    tcase_add_test(tests,
                   on_a_cluster_the_logs_users_bid_within_their_allowances);
    tcase_add_test(tests, a_large_auction_serves_every_job);
    tcase_add_test(tests, a_wrong_setup_is_named);
}
