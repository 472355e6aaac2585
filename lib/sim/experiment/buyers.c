/* The consumers' loop: forecast, bid, take an offer, and learn. */
#include "core/collections/hash.h"
#include "core/text/text.h"
#include "job/job.h"
#include "sim/experiment/run.h"

#include <string.h>

#define TEXT_SIZE 128

/* Listing more offers for each job would take longer than all the rest. */
#define MOST_EQUAL_OFFERS 1024

/* Keeps one copy of each text for as long as the experiment. */
static qbid_status_t keep_text(qbid_experiment_t *run, const char *text,
                               const char **kept)
{
    char **copy = qb_table_find(&run->texts, qb_hash_text(text));

    if (!copy && (copy = qb_table_add(&run->texts, qb_hash_text(text))))
        *copy = qb_copy_text(text, strlen(text));
    *kept = copy ? *copy : NULL;
    return *kept ? QBID_OK : qb_fail_memory(&run->err);
}

/* The profiler must not take jobs of one moment and name for repeats. */
static qbid_status_t forecast_duration(qbid_experiment_t *run,
                                       qb_experiment_entry_t *entry)
{
    qbid_experiment_job_t *record = &entry->record;
    char text[TEXT_SIZE];

    if (run->setup.workload) {
        QB_TRY(qb_workload_set_task_id(qb_experiment_logged(run, entry),
                                       run->job, &run->err));
    } else if (run->setup.jobs && entry != run->entries) {
        qb_format(text, sizeof text, "%.64s#%td", record->id,
                  entry - run->entries);
        QB_TRY(qbid_job_set_text(run->job, QBID_JOB_ID, text, &run->err));
    }
    QB_TRY(qbid_profiler_submit(run->profiler, run->job, record->release,
                                run->forecast, &entry->in_profiler, &run->err));
    record->declared = qbid_forecast_wall_time(run->forecast);
    return qbid_job_set_text(run->job, QBID_JOB_ID, record->id, &run->err);
}

/* What the job's own description says comes first. */
static qbid_status_t set_default(qbid_experiment_t *run,
                                 qbid_job_number_t field, double value)
{
    if (value <= 0 || qb_job_has(run->job, field))
        return QBID_OK;
    return qbid_job_set_number(run->job, field, value, &run->err);
}

static qbid_status_t declare(qbid_experiment_t *run,
                             qb_experiment_entry_t *entry)
{
    qbid_experiment_job_t *record = &entry->record;

    QB_TRY(qb_experiment_describe(run, entry));
    record->declared = record->run_time;
    if (run->profiler)
        QB_TRY(forecast_duration(run, entry));
    else if (run->settings.durations == QB_DECLARE_REQUESTED)
        record->declared =
            qb_job_number(run->job, QBID_JOB_WALL_TIME, record->run_time);
    if (run->setup.site)
        QB_TRY(qb_site_adapt(run->setup.site,
                             &run->setup.site->jobs[entry->source], run->job,
                             NULL, &run->err));
    QB_TRY(qbid_job_set_number(run->job, QBID_JOB_DURATION, record->declared,
                               &run->err));
    QB_TRY(qbid_job_set_number(run->job, QBID_JOB_VALUATION, record->valuation,
                               &run->err));
    QB_TRY(set_default(run, QBID_JOB_MAX_BID,
                       run->settings.max_bid * record->valuation));
    return set_default(run, QBID_JOB_BID_VALIDITY, run->settings.validity);
}

/* The market would say only that the dependency did not complete. */
static qbid_status_t check_dependencies(qbid_experiment_t *run)
{
    const char *id;

    for (size_t i = 0; (id = qbid_job_dependency(run->job, i)); i++)
        if (qb_table_find(&run->refused, qb_hash_text(id)) &&
            (run->job->dependencies[i].condition == QBID_AFTER_DEFAULT ||
             run->job->dependencies[i].condition == QBID_AFTER_SUCCESS))
            return qb_fail(&run->err, QBID_ERR_REFUSED,
                           "its dependency '%.100s' was refused", id);
    return QBID_OK;
}

static qbid_status_t note_decision(qbid_experiment_t *run,
                                   const qb_experiment_agent_t *buyer,
                                   qb_experiment_entry_t *entry)
{
    qbid_decision_t decision = {.size = sizeof decision};
    char name[TEXT_SIZE];

    QB_TRY(qbid_strategy_decision(buyer->strategy, entry->in_buyer, &decision,
                                  &run->err));
    entry->record.explored = decision.explored;
    if (run->settings.classes) {
        QB_TRY(qbid_strategy_class_name(buyer->strategy, entry->in_buyer, name,
                                        sizeof name, &run->err));
        QB_TRY(keep_text(run, name, &entry->record.job_class));
    }
    /* So that the market raises no bid past what policy and budget allow. */
    if ((run->setup.policy || run->settings.budget > 0) && decision.highest > 0)
        return qbid_job_set_number(run->job, QBID_JOB_MAX_BID, decision.highest,
                                   &run->err);
    return QBID_OK;
}

/* Without a choice, a job takes the offer that costs it least. */
static bool has_choice(const qbid_experiment_t *run)
{
    if (run->on_cluster)
        return run->info.machines > 1;
    return run->gives_choice && (run->info.machines <= MOST_EQUAL_OFFERS ||
                                 run->setup.providers || run->sellers.count);
}

static qbid_status_t choose_provider(qbid_experiment_t *run,
                                     qb_experiment_agent_t *buyer,
                                     const qb_experiment_entry_t *entry,
                                     const qbid_bid_t *bid, uint64_t *provider)
{
    size_t count = 0;
    size_t chosen = 0;

    QB_TRY(qbid_market_quote(run->market, run->job, bid, run->offers,
                             sizeof *run->offers, run->info.machines, &count,
                             &run->err));
    if (!count)
        return QBID_OK;
    QB_TRY(qbid_strategy_select_offer(buyer->strategy, entry->in_buyer,
                                      run->offers, sizeof *run->offers, count,
                                      &chosen, &run->err));
    *provider = run->offers[chosen].provider;
    return QBID_OK;
}

static qbid_status_t enter_market(qbid_experiment_t *run,
                                  qb_experiment_agent_t *buyer,
                                  qb_experiment_entry_t *entry)
{
    qbid_bid_t bid = {.size = sizeof bid};
    uint64_t provider = QBID_ANY_PROVIDER;
    qbid_context_t context = {.size = sizeof context,
                              .present = QBID_CONTEXT_NOW,
                              .now = entry->record.release};

    QB_TRY(check_dependencies(run));
    if (!buyer->plain)
        context = qb_experiment_context(run, run->job);

    qbid_status_t status = qbid_strategy_bid(
        buyer->strategy, run->job, &context, &bid, &entry->in_buyer, &run->err);
    if (status != QBID_OK && status != QBID_DONE)
        return status;
    if (!buyer->plain)
        QB_TRY(note_decision(run, buyer, entry));
    if (run->on_cluster && run->settings.baseline)
        bid.price = 0;
    if (!buyer->plain && has_choice(run))
        QB_TRY(choose_provider(run, buyer, entry, &bid, &provider));
    /* A log has no dependencies, so the market need not remember its names. */
    if (run->setup.workload && !run->setup.workload->original_count)
        QB_TRY(qbid_job_set_text(run->job, QBID_JOB_ID, NULL, &run->err));
    status = qbid_market_accept(run->market, run->job, &bid, provider,
                                (uint64_t)(entry - run->entries),
                                &entry->in_market, &run->err);
    /* A full market turns a job away; that is a result, not a fault. */
    return status == QBID_ERR_LIMIT ? QBID_ERR_REFUSED : status;
}

static qbid_status_t note_refusal(qbid_experiment_t *run,
                                  qb_experiment_agent_t *buyer,
                                  qb_experiment_entry_t *entry)
{
    entry->record.ending = QBID_CANCELLED;
    QB_TRY(keep_text(run, run->err.message, &entry->record.refusal));
    if (run->setup.jobs) {
        uint64_t id = qb_hash_text(entry->record.id);
        if (!qb_table_find(&run->refused, id) &&
            !qb_table_add(&run->refused, id))
            return qb_fail_memory(&run->err);
        if (qbid_market_end_outside(run->market, entry->record.id, false,
                                    &run->err) == QBID_ERR_NOMEM)
            return QBID_ERR_NOMEM;
    }
    if (entry->in_buyer)
        QB_TRY(
            qbid_strategy_cancel(buyer->strategy, entry->in_buyer, &run->err));
    if (entry->in_profiler)
        QB_TRY(
            qbid_profiler_cancel(run->profiler, entry->in_profiler, &run->err));
    return QBID_OK;
}

static qbid_status_t submit(qbid_experiment_t *run,
                            qb_experiment_entry_t *entry)
{
    qb_experiment_agent_t *buyer = &run->buyers.agents[entry->record.consumer];
    qbid_market_job_info_t info = {.size = sizeof info};

    QB_TRY(declare(run, entry));

    qbid_status_t status = enter_market(run, buyer, entry);
    if (status == QBID_ERR_REFUSED)
        return note_refusal(run, buyer, entry);
    QB_TRY(status);
    QB_TRY(qbid_market_complete_after(run->market, entry->in_market,
                                      entry->record.run_time, &run->err));
    QB_TRY(
        qbid_market_job_info(run->market, entry->in_market, &info, &run->err));
    entry->record.bid = info.bid;
    run->open_jobs += entry->record.tasks;
    if (buyer->listens && info.stage == QBID_STAGE_WAITING) {
        *(buyer->first_waiting ? &buyer->last_waiting->next_waiting
                               : &buyer->first_waiting) = entry;
        buyer->last_waiting = entry;
    }
    if (run->gives_choice && info.provider != QBID_ANY_PROVIDER)
        return qb_seller_sell(run, entry, info.provider);
    return QBID_OK;
}

qbid_status_t qb_buyer_submit(qbid_experiment_t *run,
                              qb_experiment_entry_t *entry)
{
    qbid_status_t status = submit(run, entry);

    for (uint32_t task = 1; task < entry->record.tasks; task++) {
        entry[task] = *entry;
        entry[task].record.task = task;
    }
    return status;
}

/* The profiler forgets jobs that wait too long, or too many at once. */
static qbid_status_t unless_forgotten(qbid_status_t status)
{
    return status == QBID_ERR_NOT_FOUND ? QBID_OK : status;
}

qbid_status_t qb_buyer_start(qbid_experiment_t *run,
                             const qb_experiment_entry_t *entry)
{
    if (!run->profiler)
        return QBID_OK;
    return unless_forgotten(qbid_profiler_start(
        run->profiler, entry->in_profiler, entry->record.task,
        entry->record.start, &run->err));
}

qbid_status_t qb_buyer_finish(qbid_experiment_t *run,
                              const qb_experiment_entry_t *entry,
                              const qbid_outcome_t *outcome)
{
    qbid_outcome_t seen = *outcome;

    QB_TRY(qbid_strategy_update(
        run->buyers.agents[entry->record.consumer].strategy, entry->in_buyer,
        outcome, &run->err));
    if (!run->profiler)
        return QBID_OK;
    /* The market gives the times; only the log knows how the job ended. */
    if (run->setup.workload && !run->settings.run_as_requested &&
        seen.ending == QBID_COMPLETED) {
        qbid_outcome_t logged =
            qb_workload_outcome(qb_experiment_logged(run, entry));
        seen.ending = logged.ending;
        seen.present |= logged.present & QBID_OUTCOME_CPU_TIME;
        seen.cpu_time = logged.cpu_time;
    }
    return unless_forgotten(qbid_profiler_finish(
        run->profiler, entry->in_profiler, &seen, &run->err));
}

qb_experiment_entry_t *qb_buyer_oldest(qb_experiment_agent_t *buyer)
{
    qb_experiment_entry_t *entry;

    while ((entry = buyer->first_waiting) &&
           (entry->record.ending != QBID_UNFINISHED ||
            !isnan(entry->record.start)))
        buyer->first_waiting = entry->next_waiting;
    return entry;
}

qbid_status_t qb_buyer_revise(qbid_experiment_t *run,
                              qb_experiment_agent_t *buyer,
                              const qbid_context_t *context)
{
    qb_experiment_entry_t *entry = qb_buyer_oldest(buyer);
    qbid_bid_t bid = {.size = sizeof bid};
    qbid_market_job_info_t info = {.size = sizeof info};

    if (!entry)
        return QBID_OK;

    qbid_status_t status = qbid_strategy_revise(
        buyer->strategy, entry->in_buyer, context, &bid, &run->err);
    if (status == QBID_OK)
        status =
            qbid_market_rebid(run->market, entry->in_market, &bid, &run->err);
    /* It abstains, or another's answer has just started the job. */
    if (status == QBID_DONE || status == QBID_ERR_REFUSED)
        return QBID_OK;
    QB_TRY(status);
    QB_TRY(
        qbid_market_job_info(run->market, entry->in_market, &info, &run->err));
    entry->record.bid = info.bid;
    return QBID_OK;
}
