/* Released fixtures were made by these scripts, so change no step of one. */
#include "state/scripts.h"

#include <qbid/qbid.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEP_SECONDS 600.0

double time_of(unsigned step)
{
    return 1.7e9 + STEP_SECONDS * step;
}

qbid_ticket_t *ticket_of(exercise_t *exercise, unsigned step)
{
    return &exercise->tickets[step % (LAG + 1)];
}

qbid_job_t *job_of(unsigned step)
{
    char id[16];
    snprintf(id, sizeof id, "%u", step);
    qbid_job_t *job = NULL;
    if (qbid_job_new(&job, NULL) != QBID_OK)
        abort();
    qbid_job_set_text(job, QBID_JOB_ID, id, NULL);
    qbid_job_set_text(job, QBID_JOB_USER, step % 3 ? "ada" : "bob", NULL);
    qbid_job_set_text(job, QBID_JOB_NAME, step % 2 ? "mesh" : "solve", NULL);
    qbid_job_set_number(job, QBID_JOB_WALL_TIME, 1800 << step % 2, NULL);
    qbid_job_set_number(job, QBID_JOB_CPUS, 1 + step % 4, NULL);
    qbid_job_set_number(job, QBID_JOB_VALUATION, 5 + step % 2, NULL);
    qbid_job_set_number(job, QBID_JOB_MAX_BID, 12, NULL);
    return job;
}

qbid_outcome_t outcome_of(unsigned step)
{
    double start = time_of(step) + 100 * (step % 5);
    double end = start + (step % 2 ? 300 : 1200) + 7 * (step % 11);
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, start, end);
    outcome.present |= QBID_OUTCOME_SUBMIT | QBID_OUTCOME_PAID;
    outcome.submit = time_of(step);
    outcome.paid = 0.25 * (step % 4);
    return outcome;
}

qbid_status_t create_profiler(const char *variant, void **handle)
{
    qbid_options_t *options = NULL;
    qbid_profiler_t *profiler = NULL;
    qbid_options_new(&options, NULL);
    qbid_options_set(options, "window", "16", NULL);
    if (strcmp(variant, "evolved") == 0)
        qbid_options_set(options, "population", "10", NULL);
    qbid_status_t status = qbid_profiler_new(variant, options, &profiler, NULL);
    qbid_options_free(options);
    *handle = profiler;
    return status;
}

/* Odd jobs come from a log, and even ones from a live host. */
double step_profiler(exercise_t *exercise, unsigned step)
{
    void *profiler = exercise->handle;
    qbid_job_t *job = job_of(step);
    qbid_forecast_t *forecast = NULL;
    qbid_forecast_new(&forecast, NULL);
    qbid_outcome_t outcome = outcome_of(step);
    if (step % 2) {
        qbid_profiler_replay(profiler, job, &outcome, forecast, NULL);
        outcome = outcome_of(step - LAG);
        qbid_profiler_finish(profiler, *ticket_of(exercise, step - LAG),
                             &outcome, NULL);
    } else {
        qbid_profiler_submit(profiler, job, time_of(step), forecast,
                             ticket_of(exercise, step), NULL);
        qbid_profiler_start(profiler, *ticket_of(exercise, step), 0,
                            outcome.start, NULL);
    }
    double figure = qbid_forecast_wall_time(forecast) +
                    qbid_forecast_bound(forecast) / 3 +
                    qbid_forecast_mean(forecast) / 7;
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return figure;
}

qbid_status_t create_qtable(const char *variant, void **handle)
{
    (void)variant;
    qbid_qtable_t *table = NULL;
    qbid_status_t status = qbid_qtable_new(NULL, &table, NULL);
    *handle = table;
    return status;
}

double step_qtable(exercise_t *exercise, unsigned step)
{
    void *table = exercise->handle;
    uint64_t next = (step + 1) % 5;
    qbid_qentry_t best = {.size = sizeof best};
    qbid_qtable_update(table, step % 5, step % 3, step % 7, &next, NULL);
    qbid_qtable_best_action(table, next, &best, NULL);
    return best.value + best.action;
}

qbid_status_t create_strategy(const char *variant, void **handle)
{
    qbid_strategy_t *strategy = NULL;
    qbid_status_t status = qbid_strategy_new(variant, NULL, &strategy, NULL);
    qbid_strategy_set_budget(strategy, 1000, NULL);
    *handle = strategy;
    return status;
}

double step_strategy(exercise_t *exercise, unsigned step)
{
    void *strategy = exercise->handle;
    const qbid_event_t event = {.size = sizeof event,
                                .kind = (int32_t)(step % 5),
                                .price = step % 5 < 4 ? 2 + step % 3 : 0};
    const qbid_context_t context = {.size = sizeof context,
                                    .present = QBID_CONTEXT_NOW |
                                               QBID_CONTEXT_BEST_ASK,
                                    .now = time_of(step),
                                    .best_ask = 3 + step % 4};
    const qbid_offer_t offers[] = {
        {.size = sizeof *offers, .present = QBID_OFFER_PRICE, .price = 0.5},
        {.size = sizeof *offers,
         .present = QBID_OFFER_PRICE,
         .provider = 1,
         .price = 1}};
    qbid_job_t *job = job_of(step);
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_ticket_t *ticket = ticket_of(exercise, step);
    size_t chosen = 0;
    qbid_outcome_t outcome = outcome_of(step - LAG);
    qbid_strategy_observe(strategy, &event, true, NULL);
    qbid_strategy_bid(strategy, job, &context, &bid, ticket, NULL);
    qbid_strategy_select_offer(strategy, *ticket, offers, sizeof *offers, 2,
                               &chosen, NULL);
    qbid_status_t status = qbid_strategy_update(
        strategy, *ticket_of(exercise, step - LAG), &outcome, NULL);
    qbid_job_free(job);
    return bid.price + (double)chosen / 3 + status;
}

qbid_status_t create_planner(const char *variant, void **handle)
{
    const double watts[] = {50, 0};
    qbid_planner_t *planner = NULL;
    qbid_status_t status = qbid_planner_new(variant, NULL, &planner, NULL);
    qbid_planner_set_capacity(planner, 6, NULL);
    qbid_planner_set_store(planner, 1e6, 1e6, time_of(0), NULL);
    qbid_planner_set_recharge(planner, watts, 2, 5400, time_of(0), NULL);
    qbid_planner_add_maintenance(planner, time_of(60), time_of(63), 2, NULL);
    *handle = planner;
    return status;
}

double step_planner(exercise_t *exercise, unsigned step)
{
    void *planner = exercise->handle;
    double now = time_of(step), figure = 0;
    qbid_job_t *job = job_of(step);
    qbid_outcome_t outcome = outcome_of(step);
    qbid_planner_report(planner, job, &outcome, 1 - (step % 5) / 5.0, NULL);
    qbid_planner_satisfaction(planner, job, &outcome, &figure, NULL);
    /* Only the jobs that are running can finish; the others refuse. */
    for (unsigned key = step % LAG; key < step; key += LAG)
        qbid_planner_finish(planner, key + 1, now, NULL);
    qbid_job_set_number(job, QBID_JOB_POWER, 10, NULL);
    qbid_planner_submit(planner, step + 1, job, NULL, now, NULL);
    qbid_plan_t plan = {.size = sizeof plan};
    qbid_planner_plan(planner, now, &plan, NULL);
    for (uint32_t i = 0; i < plan.count; i++) {
        figure += (double)plan.keys[i];
        qbid_planner_start(planner, plan.keys[i], now, NULL);
    }
    qbid_job_free(job);
    return figure + qbid_planner_charge(planner, now);
}

qbid_status_t create_valuation(const char *variant, void **handle)
{
    (void)variant;
    qbid_valuation_t *valuation = NULL;
    qbid_status_t status = qbid_valuation_new(NULL, &valuation, NULL);
    *handle = valuation;
    return status;
}

double step_valuation(exercise_t *exercise, unsigned step)
{
    void *valuation = exercise->handle;
    double rate = 1 + step * 7 % 10;
    qbid_estimate_t estimate = {.size = sizeof estimate};
    qbid_valuation_observe(valuation, 3600, rate, rate < 4.5, NULL);
    qbid_valuation_estimate(valuation, &estimate, NULL);
    return estimate.valuation;
}

/* It holds some state, and the pieces of its host's that the steps put. */
qbid_status_t create_bundle(const char *variant, void **handle)
{
    (void)variant;
    qbid_bundle_t *bundle = NULL;
    exercise_t profiler = {0};
    void *bytes = NULL;
    size_t size = 0;
    create_profiler("last2", &profiler.handle);
    for (unsigned step = 0; step < FIXTURE_STEPS; step++)
        step_profiler(&profiler, step);
    qbid_profiler_save(profiler.handle, &bytes, &size, NULL);
    qbid_bundle_new(&bundle, NULL);
    qbid_status_t status =
        qbid_bundle_put(bundle, "profiler", bytes, size, NULL);
    qbid_free(bytes);
    qbid_profiler_free(profiler.handle);
    *handle = bundle;
    return status;
}

double step_bundle(exercise_t *exercise, unsigned step)
{
    void *bundle = exercise->handle;
    const char *name = step % 2 ? "odd" : "even";
    size_t size = 0;
    const unsigned char *old = qbid_bundle_get(bundle, name, &size);
    unsigned char sum = (unsigned char)((old && size ? *old : 0) + step);
    qbid_bundle_put(bundle, name, &sum, 1, NULL);
    return sum;
}
