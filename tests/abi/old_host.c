/*
 * A host that was compiled against the headers of 1.0, on today's library. Each
 * record ends where memory does, so touching one byte past it is a crash.
 */
#include "support/support.h"

#include <qbid/qbid.h>

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(QBID_VERSION_NUMBER == 10000, "these must be the kept headers");

static void *at_the_edge(const void *contents, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED &&
              mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - size, contents, size);
}

#define RECORD(type, ...)                                            \
    ((type *)at_the_edge(&(type){.size = sizeof(type), __VA_ARGS__}, \
                         sizeof(type)))

#define EMPTY(type) \
    ((type *)at_the_edge(&(type){.size = sizeof(type)}, sizeof(type)))

/* What a host does that keeps a record which it was lent. */
#define COPY(record) ((__typeof__(record))at_the_edge(record, sizeof *(record)))

static qbid_job_t *make_job(void)
{
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, "ada", &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_CPUS, 2, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 7200, &error));
    assert_ok(qbid_job_set_number(job, QBID_JOB_VALUATION, 4, &error));
    return job;
}

static qbid_outcome_t *ran(double start, double end)
{
    return RECORD(qbid_outcome_t,
                  .present = QBID_OUTCOME_SUBMIT | QBID_OUTCOME_START |
                             QBID_OUTCOME_END,
                  .submit = start, .start = start, .end = end);
}

START_TEST(it_forecasts)
{
    qbid_job_t *job = make_job();
    qbid_profiler_t *profiler = NULL;
    qbid_forecast_t *forecast = NULL;
    assert_ok(qbid_profiler_new(NULL, NULL, &profiler, &error));
    assert_ok(qbid_forecast_new(&forecast, &error));
    for (int hour = 0; hour < 50; hour++) {
        qbid_ticket_t ticket = 0;
        double now = 3600.0 * hour;
        assert_ok(qbid_profiler_submit(profiler, job, now, forecast, &ticket,
                                       &error));
        assert_ok(qbid_profiler_finish(profiler, ticket, ran(now, now + 600),
                                       &error));
    }
    ck_assert_double_eq_tol(qbid_forecast_wall_time(forecast), 600, 60);

    qbid_profiler_info_t *info = EMPTY(qbid_profiler_info_t);
    assert_ok(qbid_profiler_info(profiler, info, &error));
    ck_assert_uint_eq(info->learned, 50);
    qbid_evidence_t *evidence = EMPTY(qbid_evidence_t);
    size_t count = 0;
    assert_ok(qbid_profiler_evidence(profiler, job, 180000, evidence,
                                     sizeof *evidence, 1, &count, &error));
    ck_assert(count == 1 && evidence->run_time == 600);
    qbid_option_info_t *option = EMPTY(qbid_option_info_t);
    assert_ok(qbid_profiler_option(NULL, 0, option, &error));
    ck_assert_str_ne(option->name, "");

    void *bytes = NULL;
    size_t size = 0;
    qbid_state_info_t *state = EMPTY(qbid_state_info_t);
    assert_ok(qbid_profiler_save(profiler, &bytes, &size, &error));
    assert_ok(qbid_state_inspect(bytes, size, state, &error));
    ck_assert_int_eq(state->kind, QBID_STATE_PROFILER);
    qbid_free(bytes);
    qbid_forecast_free(forecast);
    qbid_profiler_free(profiler);
    qbid_job_free(job);
}
END_TEST

START_TEST(it_learns_from_a_log_that_has_fields_it_does_not_know)
{
    const char log[] =
        "JobID|User|Submit|Eligible|Start|End|State|NNodes|AllocTRES\n"
        "7|ada|2024-01-01T00:00:00|2024-01-01T00:01:00|2024-01-01T00:02:00|"
        "2024-01-01T00:12:00|OUT_OF_MEMORY|2|cpu=4,mem=8G,node=2,gres/gpu=1\n";
    qbid_job_t *job = make_job();
    qbid_trace_t *trace = NULL;
    qbid_outcome_t *outcome = EMPTY(qbid_outcome_t);
    assert_ok(qbid_trace_open(write_scratch("log", log, strlen(log)), NULL,
                              &trace, &error));
    assert_ok(qbid_trace_next(trace, job, outcome, &error));
    ck_assert(outcome->run_time == 600 && outcome->ending == QBID_FAILED);
    ck_assert_uint_lt(outcome->present, 2 * QBID_OUTCOME_PROVIDER);

    qbid_profiler_t *profiler = NULL;
    assert_ok(qbid_profiler_new(NULL, NULL, &profiler, &error));
    assert_ok(qbid_profiler_learn(profiler, job, outcome, &error));

    qbid_trace_info_t *info = EMPTY(qbid_trace_info_t);
    qbid_trace_skips_t *skips = EMPTY(qbid_trace_skips_t);
    assert_ok(qbid_trace_info(trace, info, &error));
    assert_ok(qbid_trace_skips(trace, QBID_SKIP_DAMAGED, skips, &error));
    ck_assert(info->jobs == 1 && skips->count == 0);
    ck_assert_str_eq(info->format, "sacct");
    qbid_profiler_free(profiler);
    qbid_trace_free(trace);
    qbid_job_free(job);
}
END_TEST

START_TEST(it_plans_one_pool)
{
    qbid_job_t *job = make_job();
    qbid_planner_t *planner = NULL;
    qbid_plan_t *plan = EMPTY(qbid_plan_t);
    assert_ok(qbid_planner_new(qbid_planner_name((size_t)_i), NULL, &planner,
                               &error));
    assert_ok(qbid_planner_set_capacity(planner, 3, &error));
    assert_ok(qbid_planner_submit(planner, 1, job, NULL, 0, &error));
    assert_ok(qbid_planner_submit(planner, 2, job, NULL, 1, &error));
    for (unsigned started = 1; started <= 2; started++) {
        double now = 1000.0 * started;
        assert_ok(qbid_planner_plan(planner, now, plan, &error));
        ck_assert_uint_eq(plan->count, 1);
        uint64_t key = plan->keys[0];
        assert_ok(qbid_planner_start(planner, key, now, &error));
        qbid_planner_info_t *info = EMPTY(qbid_planner_info_t);
        assert_ok(qbid_planner_info(planner, info, &error));
        ck_assert(info->used_cpus == 2 && info->waiting == 2 - started);
        assert_ok(qbid_planner_finish(planner, key, now + 600, &error));
        assert_ok(
            qbid_planner_report(planner, job, ran(now, now + 600), 1, &error));
    }
    qbid_planner_free(planner);
    qbid_job_free(job);
}
END_TEST

static double bid_three(void *data, const qbid_job_t *job,
                        const qbid_decision_t *terms,
                        const qbid_context_t *context)
{
    (void)data, (void)job, (void)terms, (void)context;
    return 3;
}

static void keep_utility(void *data, const qbid_decision_t *decision,
                         double utility)
{
    (void)decision;
    *(double *)data = utility;
}

START_TEST(it_trades_with_its_own_strategy)
{
    qbid_job_t *job = make_job();
    qbid_market_t *market = NULL;
    qbid_strategy_t *strategy = NULL;
    double utility = 0;
    assert_ok(qbid_market_new("dlgm", NULL, &market, &error));
    assert_ok(qbid_market_add_provider(market, NULL, &error));
    assert_ok(qbid_strategy_new_custom(RECORD(qbid_strategy_callbacks_t,
                                              .price = bid_three,
                                              .learn = keep_utility),
                                       &utility, NULL, &strategy, &error));

    qbid_context_t *context = EMPTY(qbid_context_t);
    qbid_bid_t *bid = EMPTY(qbid_bid_t);
    qbid_offer_t *offer = EMPTY(qbid_offer_t);
    qbid_decision_t *decision = EMPTY(qbid_decision_t);
    qbid_ticket_t bidding = 0, placed = 0;
    size_t count = 0, chosen = 1;
    assert_ok(qbid_market_context(market, job, context, &error));
    assert_ok(qbid_strategy_bid(strategy, job, context, bid, &bidding, &error));
    assert_ok(qbid_strategy_decision(strategy, bidding, decision, &error));
    ck_assert(bid->price == 3 && decision->price == 3);
    assert_ok(qbid_market_quote(market, job, bid, offer, sizeof *offer, 1,
                                &count, &error));
    assert_ok(qbid_strategy_select_offer(
        strategy, bidding, offer, sizeof *offer, count, &chosen, &error));
    ck_assert(count == 1 && chosen == 0 && offer->completion == 7200);
    assert_ok(qbid_market_accept(market, job, bid, offer->provider, 9, &placed,
                                 &error));
    assert_ok(qbid_market_complete_after(market, placed, 1800, &error));
    qbid_market_job_info_t *placement = EMPTY(qbid_market_job_info_t);
    assert_ok(qbid_market_job_info(market, placed, placement, &error));
    ck_assert_double_eq(placement->bid, 3);

    qbid_notice_t *notice = EMPTY(qbid_notice_t);
    while (qbid_market_advance(market, INFINITY, notice, &error) == QBID_OK)
        if (notice->kind == QBID_NOTICE_ENDED)
            assert_ok(qbid_strategy_update(strategy, bidding,
                                           COPY(notice->outcome), &error));
    /* Half an hour at a valuation of 4, and nobody was delayed. */
    ck_assert_double_eq(utility, -2);

    qbid_market_provider_info_t *provider = EMPTY(qbid_market_provider_info_t);
    qbid_strategy_info_t *info = EMPTY(qbid_strategy_info_t);
    assert_ok(qbid_market_provider_info(market, 0, provider, &error));
    assert_ok(qbid_strategy_info(strategy, info, &error));
    ck_assert(provider->busy == 1800 && info->learned == 1);
    qbid_strategy_free(strategy);
    qbid_market_free(market);
    qbid_job_free(job);
}
END_TEST

START_TEST(it_passes_an_auctions_events_on)
{
    qbid_market_t *market = NULL;
    qbid_strategy_t *strategy = NULL;
    assert_ok(qbid_market_new("cda", NULL, &market, &error));
    assert_ok(qbid_market_add_provider(market, NULL, &error));
    assert_ok(qbid_strategy_new("zip", NULL, &strategy, &error));
    assert_ok(
        qbid_market_ask(market, 0, RECORD(qbid_bid_t, .price = 5), &error));

    qbid_notice_t *notice = EMPTY(qbid_notice_t);
    do
        assert_ok(qbid_market_advance(market, 3600, notice, &error));
    while (notice->kind != QBID_NOTICE_PUBLIC);
    ck_assert_double_eq(notice->event->price, 5);
    assert_ok(
        qbid_strategy_observe(strategy, COPY(notice->event), true, &error));
    qbid_strategy_free(strategy);
    qbid_market_free(market);
}
END_TEST

START_TEST(it_describes_jobs_and_applies_a_policy)
{
    qbid_job_t *job = make_job();
    qbid_file_system_t *file_system = EMPTY(qbid_file_system_t);
    qbid_staging_t *staging = EMPTY(qbid_staging_t);
    assert_ok(qbid_job_add_file_system(
        job, RECORD(qbid_file_system_t, .name = "SCRATCH"), &error));
    assert_ok(qbid_job_add_staging(job, RECORD(qbid_staging_t, .file = "mesh"),
                                   &error));
    assert_ok(qbid_job_file_system(job, 0, file_system, &error));
    assert_ok(qbid_job_staging(job, 0, staging, &error));
    ck_assert_str_eq(file_system->name, "SCRATCH");
    ck_assert_str_eq(staging->file, "mesh");

    qbid_policy_t *policy = NULL;
    double price = 0;
    assert_ok(qbid_policy_compile("price = cpus * user_jobs", "site", &policy,
                                  &error));
    assert_ok(qbid_policy_price(
        policy, job,
        RECORD(qbid_facts_t, .present = QBID_FACT_USER_JOBS, .user_jobs = 3),
        &price, &error));
    ck_assert_double_eq(price, 6);
    qbid_policy_free(policy);
    qbid_job_free(job);
}
END_TEST

START_TEST(it_learns_values)
{
    qbid_qtable_t *table = NULL;
    qbid_qentry_t *entry = EMPTY(qbid_qentry_t);
    assert_ok(qbid_qtable_new(NULL, &table, &error));
    assert_ok(qbid_qtable_update(table, 5, 2, 10, NULL, &error));
    assert_ok(qbid_qtable_best_action(table, 5, entry, &error));
    ck_assert(entry->action == 2 && entry->visits == 1);
    qbid_qtable_free(table);

    qbid_valuation_t *valuation = NULL;
    qbid_estimate_t *estimate = EMPTY(qbid_estimate_t);
    assert_ok(qbid_valuation_new(NULL, &valuation, &error));
    assert_ok(qbid_valuation_observe(valuation, 3600, 2, true, &error));
    assert_ok(qbid_valuation_estimate(valuation, estimate, &error));
    ck_assert(estimate->decisions == 1 && estimate->valuation > 2);
    qbid_valuation_free(valuation);

    /* The first attribute adds 3 to a rating, and the second 1. */
    const uint32_t counts[] = {2, 2}, levels[] = {0, 0, 0, 1, 1, 0, 1, 1};
    const double ratings[] = {1, 2, 4, 5};
    double worths[4], weights[2], fit = 0;
    assert_ok(qbid_valuation_conjoint(
        RECORD(qbid_survey_t, .attributes = 2, .profiles = 4,
               .level_counts = counts, .levels = levels, .ratings = ratings),
        worths, weights, &fit, &error));
    ck_assert_double_eq_tol(weights[0], 0.75, 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    enum {
        PLANNERS_OF_1_0 = 5
    };
    tcase_add_test(tests, it_forecasts);
    tcase_add_test(tests,
                   it_learns_from_a_log_that_has_fields_it_does_not_know);
    tcase_add_loop_test(tests, it_plans_one_pool, 0, PLANNERS_OF_1_0);
    tcase_add_test(tests, it_trades_with_its_own_strategy);
    tcase_add_test(tests, it_passes_an_auctions_events_on);
    tcase_add_test(tests, it_describes_jobs_and_applies_a_policy);
    tcase_add_test(tests, it_learns_values);
}
