#include "state/survey.h"

#include "state/learners.h"

#include <qbid/qbid.h>

static void holds(survey_t *survey, const char *name, double value)
{
    survey->findings[survey->count++] = (finding_t){name, value, false};
}

static void forecasts(survey_t *survey, const char *name, double value)
{
    survey->findings[survey->count++] = (finding_t){name, value, true};
}

static void survey_profiler(survey_t *survey, void *profiler)
{
    qbid_profiler_info_t info = {.size = sizeof info};
    qbid_profiler_info(profiler, &info, NULL);
    holds(survey, "users", info.users);
    holds(survey, "in_flight", (double)info.in_flight);
    holds(survey, "submitted", (double)info.submitted);
    holds(survey, "learned", (double)info.learned);
    holds(survey, "accuracy", info.accuracy);
    holds(survey, "last_end", info.last_end);

    /* Each user with each of their two kinds of job. */
    static const char *const names[] = {"ada_solve", "ada_mesh", "bob_solve",
                                        "bob_mesh"};
    static const unsigned steps[] = {40, 41, 42, 45};
    qbid_forecast_t *forecast = NULL;
    qbid_forecast_new(&forecast, NULL);
    for (size_t i = 0; i < 4; i++) {
        qbid_job_t *job = job_of(steps[i]);
        qbid_profiler_predict(profiler, job, time_of(FIXTURE_STEPS), forecast,
                              NULL);
        forecasts(survey, names[i], qbid_forecast_wall_time(forecast));
        qbid_job_free(job);
    }
    qbid_forecast_free(forecast);
}

static bool add_entry(const qbid_qentry_t *entry, void *data)
{
    double *sums = data;
    sums[0] += (double)entry->visits;
    sums[1] += entry->value * (double)(3 * entry->state + entry->action + 1);
    return true;
}

static void survey_qtable(survey_t *survey, void *table)
{
    double sums[2] = {0};
    qbid_qtable_each(table, add_entry, sums);
    holds(survey, "states", (double)qbid_qtable_states(table));
    holds(survey, "visits", sums[0]);
    holds(survey, "weighted_values", sums[1]);
}

/* Some strategies bid at random, so it takes the mean of many bids. */
static double mean_bid(void *strategy)
{
    enum {
        BIDS = 2000
    };
    const qbid_context_t context = {.size = sizeof context,
                                    .present = QBID_CONTEXT_NOW |
                                               QBID_CONTEXT_BEST_ASK,
                                    .now = time_of(FIXTURE_STEPS),
                                    .best_ask = 4};
    qbid_job_t *job = job_of(FIXTURE_STEPS);
    double sum = 0;
    for (int i = 0; i < BIDS; i++) {
        qbid_bid_t bid = {.size = sizeof bid};
        qbid_ticket_t ticket = 0;
        qbid_strategy_bid(strategy, job, &context, &bid, &ticket, NULL);
        qbid_strategy_cancel(strategy, ticket, NULL);
        sum += bid.price;
    }
    qbid_job_free(job);
    return sum / BIDS;
}

static void survey_strategy(survey_t *survey, void *strategy)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    qbid_strategy_info(strategy, &info, NULL);
    holds(survey, "bids", (double)info.bids);
    holds(survey, "learned", (double)info.learned);
    holds(survey, "tickets", (double)info.tickets);
    holds(survey, "budget", info.budget);
    holds(survey, "committed", info.committed);
    forecasts(survey, "mean_bid", mean_bid(strategy));
}

static void survey_planner(survey_t *survey, void *planner)
{
    qbid_planner_info_t info = {.size = sizeof info};
    qbid_planner_info(planner, &info, NULL);
    holds(survey, "waiting", info.waiting);
    holds(survey, "running", info.running);
    holds(survey, "users", info.users);
    holds(survey, "cpus", info.cpus);
    holds(survey, "used_cpus", info.used_cpus);
    holds(survey, "watts", info.watts);
    holds(survey, "charge",
          qbid_planner_charge(planner, time_of(FIXTURE_STEPS)));

    qbid_job_t *job = job_of(FIXTURE_STEPS);
    qbid_outcome_t outcome = outcome_of(FIXTURE_STEPS);
    double satisfaction = 0, keys = 0;
    qbid_planner_satisfaction(planner, job, &outcome, &satisfaction, NULL);
    forecasts(survey, "satisfaction", satisfaction);
    qbid_job_free(job);
    for (unsigned key = 1; key <= FIXTURE_STEPS; key++)
        if (qbid_planner_cancel(planner, key, time_of(FIXTURE_STEPS), NULL) ==
            QBID_OK)
            keys += key;
    holds(survey, "sum_of_keys", keys);
}

static void survey_valuation(survey_t *survey, void *valuation)
{
    qbid_estimate_t estimate = {.size = sizeof estimate};
    qbid_valuation_estimate(valuation, &estimate, NULL);
    holds(survey, "decisions", estimate.decisions);
    holds(survey, "above", estimate.above);
    forecasts(survey, "valuation", estimate.valuation);
}

static void survey_bundle(survey_t *survey, void *bundle)
{
    size_t size = 0;
    const unsigned char *odd = qbid_bundle_get(bundle, "odd", &size);
    holds(survey, "odd", odd && size == 1 ? *odd : -1);
    const void *bytes = qbid_bundle_get(bundle, "profiler", &size);
    qbid_profiler_t *profiler = NULL;
    if (qbid_profiler_load(bytes, size, &profiler, NULL) == QBID_OK)
        survey_profiler(survey, profiler);
    qbid_profiler_free(profiler);
}

static void survey_market(survey_t *survey, void *market)
{
    qbid_market_provider_info_t info = {.size = sizeof info};
    qbid_market_provider_info(market, 0, &info, NULL);
    holds(survey, "now", qbid_market_now(market));
    holds(survey, "jobs", info.jobs);
    holds(survey, "busy", info.busy);
    holds(survey, "revenue", info.revenue);

    qbid_notice_t notice = {.size = sizeof notice};
    double tags = 0;
    while (qbid_market_advance(market, time_of(1000), &notice, NULL) == QBID_OK)
        tags += notice.kind == QBID_NOTICE_ENDED ? (double)notice.tag : 0;
    holds(survey, "sum_of_tags", tags);
}

static void survey_steering(survey_t *survey, void *steering)
{
    qbid_steering_info_t info = {.size = sizeof info};
    qbid_steering_info(steering, &info, NULL);
    holds(survey, "chosen", (double)info.chosen);
    holds(survey, "started", (double)info.started);
    holds(survey, "max_delay", info.max_delay);
}

static void survey_tracker(survey_t *survey, void *tracker)
{
    double keys = 0;
    for (unsigned key = 1; key <= FIXTURE_STEPS; key++)
        keys += qbid_tracker_has(tracker, key) ? key : 0;
    holds(survey, "sum_of_keys", keys);
}

static void survey_waits(survey_t *survey, void *waits)
{
    qbid_waits_info_t info = {.size = sizeof info};
    qbid_waits_info(waits, &info, NULL);
    holds(survey, "waiting", (double)info.waiting);
    holds(survey, "running", (double)info.running);
    holds(survey, "started", (double)info.started);

    qbid_job_t *job = job_of(FIXTURE_STEPS);
    qbid_forecast_t *forecast = NULL;
    qbid_forecast_new(&forecast, NULL);
    qbid_waits_predict(waits, job, NULL, time_of(FIXTURE_STEPS), forecast,
                       NULL);
    forecasts(survey, "wait", qbid_forecast_estimate(forecast));
    qbid_forecast_free(forecast);
    qbid_job_free(job);
}

static void survey_allowances(survey_t *survey, void *allowances)
{
    qbid_balance_t balance = {.size = sizeof balance};
    qbid_allowances_balance(allowances, "ada", time_of(FIXTURE_STEPS), &balance,
                            NULL);
    holds(survey, "jobs", balance.jobs);
    holds(survey, "available", balance.available);
    holds(survey, "held", balance.held);
    holds(survey, "spent", balance.spent);
}

static void survey_advisor(survey_t *survey, void *advisor)
{
    qbid_advisor_info_t info = {.size = sizeof info};
    qbid_advisor_info(advisor, &info, NULL);
    holds(survey, "kinds", info.kinds);
    holds(survey, "jobs", (double)info.time.jobs);
    holds(survey, "used", info.time.used);
    holds(survey, "last_end", info.last_end);
}

survey_t survey_of(qbid_state_kind_t kind, void *handle)
{
    static void (*const surveyors[])(survey_t *, void *) = {
        [QBID_STATE_PROFILER] = survey_profiler,
        [QBID_STATE_QTABLE] = survey_qtable,
        [QBID_STATE_STRATEGY] = survey_strategy,
        [QBID_STATE_PLANNER] = survey_planner,
        [QBID_STATE_VALUATION] = survey_valuation,
        [QBID_STATE_BUNDLE] = survey_bundle,
        [QBID_STATE_MARKET] = survey_market,
        [QBID_STATE_STEERING] = survey_steering,
        [QBID_STATE_TRACKER] = survey_tracker,
        [QBID_STATE_WAITS] = survey_waits,
        [QBID_STATE_ALLOWANCES] = survey_allowances,
        [QBID_STATE_ADVISOR] = survey_advisor};
    survey_t survey = {0};
    surveyors[kind](&survey, handle);
    return survey;
}
