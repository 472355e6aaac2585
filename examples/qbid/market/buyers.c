/* The consumers' loop: forecast, bid, take an offer, and learn. */
#include "common/errors.h"
#include "log/tasks.h"
#include "market/run.h"

#include <inttypes.h>
#include <math.h>

#define CLASS_NAME_SIZE 128

static bool is_constrained(const experiment_t *experiment)
{
    return experiment->policy || experiment->budget > 0;
}

static void open_buyer(run_t *run, uint32_t member)
{
    const experiment_t *experiment = run->experiment;
    buyer_t *buyer = &run->buyers[member];
    bool truthful = run->plan.baseline ||
                    group_is(group_of(&experiment->consumers, member), "truth");
    bool has_prices =
        run->gives_choice && (run->sellers || experiment->providers);

    buyer->strategy = make_strategy(experiment, &run->plan, SIDE_BUYER, member);
    buyer->plain = truthful && !is_constrained(experiment) && !has_prices;
    check_input(qbid_strategy_set_policy(buyer->strategy, experiment->policy,
                                         &run->err),
                &run->err);
    check_input(qbid_strategy_set_budget(
                    buyer->strategy,
                    experiment->budget > 0 ? experiment->budget : INFINITY,
                    &run->err),
                &run->err);
    if (experiment->workload.log)
        qbid_strategy_set_time_zone(buyer->strategy, log_zone_offset,
                                    experiment->workload.log);
}

void buyers_open(run_t *run)
{
    const experiment_t *experiment = run->experiment;

    run->buyers = g_new0(buyer_t, experiment->consumers.members->len);
    for (uint32_t i = 0; i < experiment->consumers.members->len; i++)
        open_buyer(run, i);
    if (experiment->durations != DURATIONS_PROFILER)
        return;
    run->profiler = make_profiler(experiment, &run->plan);
    check_input(qbid_forecast_new(&run->forecast, &run->err), &run->err);
    if (experiment->workload.log)
        qbid_profiler_set_time_zone(run->profiler, log_zone_offset,
                                    experiment->workload.log);
}

static void set_number(run_t *run, qbid_job_number_t field, double value)
{
    check_input(qbid_job_set_number(run->job, field, value, &run->err),
                &run->err);
}

/* What the job's own description says comes first. */
static void set_default(run_t *run, qbid_job_number_t field, double value)
{
    if (value > 0)
        set_number(run, field, qbid_job_number(run->job, field, value));
}

static void set_job_text(run_t *run, qbid_job_text_t field, const char *text)
{
    check_input(qbid_job_set_text(run->job, field, text, &run->err), &run->err);
}

static double forecast_duration(run_t *run, size_t index)
{
    const workload_t *workload = &run->experiment->workload;
    entry_t *entry = &run->entries[index];

    if (workload->generator) {
        char user[16];
        g_snprintf(user, sizeof user, "%" PRIu32, entry->arrival.consumer);
        set_job_text(run, QBID_JOB_USER, user);
    }
    check_input(submit_task(run->profiler, run->job,
                            workload_task(workload, index),
                            entry->arrival.release, run->forecast,
                            &entry->in_profiler, &run->err),
                &run->err);
    return qbid_forecast_wall_time(run->forecast);
}

static void describe_job(run_t *run, size_t index)
{
    const experiment_t *experiment = run->experiment;
    entry_t *entry = &run->entries[index];

    workload_describe_job(&experiment->workload, index, &run->job);
    entry->declared = entry->arrival.run_time;
    if (experiment->durations == DURATIONS_PROFILER)
        entry->declared = forecast_duration(run, index);
    else if (experiment->durations == DURATIONS_REQUESTED)
        entry->declared =
            qbid_job_number(run->job, QBID_JOB_WALL_TIME, entry->declared);
    set_number(run, QBID_JOB_DURATION, entry->declared);
    set_number(run, QBID_JOB_VALUATION, entry->arrival.valuation);
    set_default(run, QBID_JOB_MAX_BID,
                experiment->max_bid * entry->arrival.valuation);
    set_default(run, QBID_JOB_BID_VALIDITY, experiment->validity);
}

/* The market never saw a refused job, so it cannot know who depends on one. */
static qbid_status_t check_dependencies(run_t *run)
{
    const char *id;

    for (size_t i = 0; (id = qbid_job_dependency(run->job, i)); i++)
        if (g_hash_table_contains(run->refused_ids, id)) {
            g_snprintf(run->err.message, sizeof run->err.message,
                       "its dependency '%s' was refused", id);
            return QBID_ERR_REFUSED;
        }
    return QBID_OK;
}

static void note_class(run_t *run, const buyer_t *buyer, entry_t *entry)
{
    char name[CLASS_NAME_SIZE];

    if (g_hash_table_contains(run->class_names, &entry->job_class))
        return;
    check_input(qbid_strategy_class_name(buyer->strategy, entry->in_buyer, name,
                                         sizeof name, &run->err),
                &run->err);
    g_hash_table_insert(run->class_names, &entry->job_class,
                        g_string_chunk_insert(run->texts, name));
}

static void note_decision(run_t *run, const buyer_t *buyer, entry_t *entry)
{
    qbid_decision_t decision = {.size = sizeof decision};

    check_input(qbid_strategy_decision(buyer->strategy, entry->in_buyer,
                                       &decision, &run->err),
                &run->err);
    /* Strategies may give one number to different classes. */
    entry->job_class =
        decision.job_class * MAX_GROUPS +
        group_index_of(&run->experiment->consumers, entry->arrival.consumer);
    entry->explored = decision.explored;
    if (run->detailed)
        note_class(run, buyer, entry);
    /* So that the market raises no bid past what policy and budget allow. */
    if (is_constrained(run->experiment) && decision.highest > 0)
        set_number(run, QBID_JOB_MAX_BID, decision.highest);
}

static qbid_status_t make_bid(run_t *run, buyer_t *buyer, entry_t *entry,
                              qbid_bid_t *bid)
{
    qbid_context_t context = {.size = sizeof context,
                              .present = QBID_CONTEXT_NOW,
                              .now = entry->arrival.release};

    if (!buyer->plain)
        context = run_context(run, run->job);

    qbid_status_t status = qbid_strategy_bid(
        buyer->strategy, run->job, &context, bid, &entry->in_buyer, &run->err);
    if (status != QBID_OK && status != QBID_DONE)
        return status;
    if (!buyer->plain)
        note_decision(run, buyer, entry);
    return QBID_OK;
}

static qbid_status_t choose_provider(run_t *run, buyer_t *buyer,
                                     const entry_t *entry,
                                     const qbid_bid_t *bid, uint64_t *provider)
{
    size_t count = 0;
    size_t chosen = 0;

    *provider = QBID_ANY_PROVIDER;
    if (!run->gives_choice || buyer->plain)
        return QBID_OK;

    qbid_status_t status = qbid_market_quote(
        run->market, run->job, bid, run->offers, sizeof *run->offers,
        run->experiment->machines, &count, &run->err);
    if (status != QBID_OK || !count)
        return status;
    status = qbid_strategy_select_offer(buyer->strategy, entry->in_buyer,
                                        run->offers, sizeof *run->offers, count,
                                        &chosen, &run->err);
    if (status == QBID_OK)
        *provider = run->offers[chosen].provider;
    return status;
}

/* A full market turns a job away; that is a result, not a fault in the input.
 */
static qbid_status_t accept_job(run_t *run, size_t index, const qbid_bid_t *bid,
                                uint64_t provider)
{
    qbid_status_t status =
        qbid_market_accept(run->market, run->job, bid, provider, index,
                           &run->entries[index].in_market, &run->err);

    return status == QBID_ERR_LIMIT ? QBID_ERR_REFUSED : status;
}

static void note_acceptance(run_t *run, buyer_t *buyer, entry_t *entry)
{
    qbid_market_job_info_t info = {.size = sizeof info};

    check_input(qbid_market_complete_after(run->market, entry->in_market,
                                           entry->arrival.run_time, &run->err),
                &run->err);
    check_input(
        qbid_market_job_info(run->market, entry->in_market, &info, &run->err),
        &run->err);
    entry->bid = info.bid;
    run->open_jobs++;
    if (run->gives_choice && info.provider != QBID_ANY_PROVIDER)
        sellers_sell(run, entry, info.provider);
    if (buyer->listens && info.stage == QBID_STAGE_WAITING)
        g_queue_push_tail(&buyer->waiting, entry);
}

static void note_refusal(run_t *run, const buyer_t *buyer, size_t index)
{
    const workload_t *workload = &run->experiment->workload;
    entry_t *entry = &run->entries[index];

    entry->ending = ENDING_REFUSED;
    entry->refusal = g_string_chunk_insert_const(run->texts, run->err.message);
    if (workload->documents)
        g_hash_table_add(run->refused_ids,
                         (char *)workload_job_id(workload, index));
    if (entry->in_buyer)
        check_input(
            qbid_strategy_cancel(buyer->strategy, entry->in_buyer, &run->err),
            &run->err);
    if (entry->in_profiler)
        check_input(
            qbid_profiler_cancel(run->profiler, entry->in_profiler, &run->err),
            &run->err);
}

void buyers_submit(run_t *run, size_t index)
{
    entry_t *entry = &run->entries[index];
    buyer_t *buyer = &run->buyers[entry->arrival.consumer];
    qbid_bid_t bid = {.size = sizeof bid};
    uint64_t provider = QBID_ANY_PROVIDER;

    describe_job(run, index);

    qbid_status_t status = check_dependencies(run);
    if (status == QBID_OK)
        status = make_bid(run, buyer, entry, &bid);
    if (status == QBID_OK)
        status = choose_provider(run, buyer, entry, &bid, &provider);
    if (status == QBID_OK)
        status = accept_job(run, index, &bid, provider);
    if (status == QBID_ERR_REFUSED) {
        note_refusal(run, buyer, index);
        return;
    }
    check_input(status, &run->err);
    note_acceptance(run, buyer, entry);
}

/* The profiler forgets jobs that wait too long, or too many at once. */
static void check_profiler(run_t *run, qbid_status_t status)
{
    if (status != QBID_ERR_NOT_FOUND)
        check_input(status, &run->err);
}

void buyers_start(run_t *run, entry_t *entry)
{
    if (run->profiler)
        check_profiler(run,
                       qbid_profiler_start(run->profiler, entry->in_profiler, 0,
                                           entry->start, &run->err));
}

/* The market gives the times; only the log knows how the job ended. */
static void teach_profiler(run_t *run, const entry_t *entry,
                           qbid_outcome_t outcome)
{
    const workload_t *workload = &run->experiment->workload;

    if (workload->log && !workload->run_as_requested &&
        outcome.ending == QBID_COMPLETED) {
        qbid_outcome_t logged =
            log_outcome(workload->records->pdata[entry - run->entries]);
        outcome.ending = logged.ending;
        outcome.present |= logged.present & QBID_OUTCOME_CPU_TIME;
        outcome.cpu_time = logged.cpu_time;
    }
    check_profiler(run, qbid_profiler_finish(run->profiler, entry->in_profiler,
                                             &outcome, &run->err));
}

void buyers_finish(run_t *run, entry_t *entry, const qbid_outcome_t *outcome)
{
    buyer_t *buyer = &run->buyers[entry->arrival.consumer];

    check_input(qbid_strategy_update(buyer->strategy, entry->in_buyer, outcome,
                                     &run->err),
                &run->err);
    if (run->profiler)
        teach_profiler(run, entry, *outcome);
}

entry_t *buyer_oldest_waiting(buyer_t *buyer)
{
    entry_t *entry;

    while ((entry = g_queue_peek_head(&buyer->waiting)) &&
           (entry->ending != ENDING_OPEN || !isnan(entry->start)))
        g_queue_pop_head(&buyer->waiting);
    return entry;
}

void buyer_revise(run_t *run, buyer_t *buyer, const qbid_context_t *context)
{
    entry_t *entry = buyer_oldest_waiting(buyer);
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_market_job_info_t info = {.size = sizeof info};

    if (!entry)
        return;

    qbid_status_t status = qbid_strategy_revise(
        buyer->strategy, entry->in_buyer, context, &bid, &run->err);
    if (status == QBID_OK)
        status =
            qbid_market_rebid(run->market, entry->in_market, &bid, &run->err);
    /* It abstains, or another's answer has just started the job. */
    if (status == QBID_DONE || status == QBID_ERR_REFUSED)
        return;
    check_input(status, &run->err);
    check_input(
        qbid_market_job_info(run->market, entry->in_market, &info, &run->err),
        &run->err);
    entry->bid = info.bid;
}
