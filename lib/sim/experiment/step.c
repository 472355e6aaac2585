/* The loop over time, which carries notices to those whom they concern. */
#include "sim/experiment/run.h"

/* With nothing running, bids that rest this long will never trade. */
#define DEADLOCK (30 * QB_SECONDS_PER_DAY)

/* Without a quote clock, each answer is news that calls for the next. */
#define MAX_ANSWERS_AT_ONCE 16

/* A trader with nothing to trade follows the trades, but not the quotes. */
static qbid_status_t broadcast(qbid_experiment_t *run,
                               const qbid_event_t *event)
{
    bool for_all =
        event->kind != QBID_EVENT_BID && event->kind != QBID_EVENT_ASK;
    size_t count = 0;

    for (size_t i = 0; run->buyers.listens && i < run->buyers.count; i++) {
        qb_experiment_agent_t *buyer = &run->buyers.agents[i];
        run->listeners[count] = buyer->strategy;
        run->active[count] = qb_buyer_oldest(buyer) != NULL;
        count += buyer->listens && (for_all || run->active[count]);
    }
    for (size_t i = 0; run->sellers.listens && i < qb_experiment_followers(run);
         i++) {
        const qb_experiment_agent_t *seller = qb_experiment_follower(run, i);
        run->listeners[count] = seller->strategy;
        run->active[count] = seller->ticket != 0;
        count += seller->listens && (for_all || run->active[count]);
    }
    return count ? qbid_strategy_broadcast(run->listeners, run->active, count,
                                           event, &run->err)
                 : QBID_OK;
}

static qbid_status_t hear(qbid_experiment_t *run, const qbid_event_t *event)
{
    if (event->time >= run->period_end) {
        QB_TRY(broadcast(run, &(qbid_event_t){.size = sizeof *event,
                                              .kind = QBID_EVENT_PERIOD}));
        run->period_end = qb_experiment_period_end(event->time);
    }
    run->heard_news = true;
    return broadcast(run, event);
}

static qbid_status_t answer(qbid_experiment_t *run)
{
    QB_TRY(qb_sellers_revise(run));
    if (!run->buyers.listens)
        return QBID_OK;

    qbid_context_t context = qb_experiment_context(run, NULL);
    for (size_t i = 0; i < run->buyers.count; i++)
        QB_TRY(qb_buyer_revise(run, &run->buyers.agents[i], &context));
    return QBID_OK;
}

/* QBID_DONE if there is no notice by then. */
static qbid_status_t take_notice(qbid_experiment_t *run, double until)
{
    qbid_notice_t notice = {.size = sizeof notice};

    QB_TRY(qbid_market_advance(run->market, until, &notice, &run->err));
    if (notice.kind == QBID_NOTICE_PUBLIC)
        return hear(run, notice.event);
    if (notice.tag >= run->info.arrived ||
        notice.task >= run->entries[notice.tag].record.tasks)
        return qb_fail(&run->err, QBID_ERR_INVALID,
                       "the market has a job that is not the experiment's");

    qb_experiment_entry_t *entry = &run->entries[notice.tag + notice.task];
    if (notice.kind == QBID_NOTICE_STARTED) {
        entry->record.start = notice.time;
        entry->record.provider = (double)notice.provider;
        run->running_jobs++;
        QB_TRY(qb_buyer_start(run, entry));
        return run->gives_choice ? QBID_OK
                                 : qb_seller_sell(run, entry, notice.provider);
    }
    entry->record.ending = notice.outcome->ending;
    entry->record.end = run->last_end = notice.time;
    entry->record.paid = notice.outcome->paid;
    run->running_jobs -= !isnan(entry->record.start);
    run->open_jobs--;
    QB_TRY(qb_buyer_finish(run, entry, notice.outcome));
    return qb_seller_finish(run, entry, &notice);
}

static qbid_status_t take_notices_now(qbid_experiment_t *run)
{
    double now = qbid_market_now(run->market);
    qbid_status_t status = QBID_OK;

    while (status == QBID_OK)
        status = take_notice(run, now);
    return status == QBID_DONE ? QBID_OK : status;
}

/* Traders answer once they have heard all that happens at one moment. */
static qbid_status_t advance(qbid_experiment_t *run, double until)
{
    QB_TRY(take_notice(run, until));
    for (int round = 0; run->heard_news; round++) {
        QB_TRY(take_notices_now(run));
        run->heard_news = false;
        if (round < MAX_ANSWERS_AT_ONCE)
            QB_TRY(answer(run));
        QB_TRY(take_notices_now(run));
    }
    return QBID_OK;
}

static qbid_status_t arrive(qbid_experiment_t *run)
{
    qb_experiment_entry_t *entry = &run->entries[run->info.arrived];
    double now = entry->record.release;
    qbid_status_t status = QBID_OK;

    while (status == QBID_OK)
        status = advance(run, now);
    if (status != QBID_DONE)
        return status;
    /* Sellers that hear no news may give up an unsold ask once an hour. */
    if (!run->is_auction && run->sellers.count &&
        now >= run->sellers_revised + QB_SECONDS_PER_HOUR) {
        run->sellers_revised = now;
        QB_TRY(qb_sellers_revise(run));
    }
    run->info.arrived += entry->record.tasks;
    return qb_buyer_submit(run, entry);
}

static qbid_status_t withdraw_open_jobs(qbid_experiment_t *run)
{
    for (size_t i = 0; i < run->info.jobs; i++)
        if (run->entries[i].record.ending == QBID_UNFINISHED)
            QB_TRY(qbid_market_withdraw(run->market, run->entries[i].in_market,
                                        &run->err));
    return take_notices_now(run);
}

static qbid_status_t step(qbid_experiment_t *run, size_t jobs)
{
    for (; jobs && run->info.arrived < run->info.jobs; jobs--)
        QB_TRY(arrive(run));
    if (run->info.arrived < run->info.jobs)
        return QBID_OK;

    double last_arrival = qbid_market_now(run->market);
    while (run->open_jobs) {
        double until = INFINITY;
        if (run->is_auction && !run->running_jobs)
            until = qb_max(last_arrival, run->last_end) + DEADLOCK;

        qbid_status_t status = advance(run, until);
        QB_TRY(status == QBID_DONE ? withdraw_open_jobs(run) : status);
    }
    for (size_t i = 0; i < run->sellers.count; i++) {
        const qb_experiment_agent_t *seller = &run->sellers.agents[i];
        if (seller->ticket)
            QB_TRY(qbid_strategy_cancel(seller->strategy, seller->ticket,
                                        &run->err));
    }
    return QBID_DONE;
}

qbid_status_t qbid_experiment_step(qbid_experiment_t *run, size_t jobs,
                                   qbid_error_t *err)
{
    if (!run)
        return qb_fail_null(err);
    if (run->status == QBID_OK)
        run->status = step(run, jobs);
    if (err && run->status != QBID_OK && run->status != QBID_DONE)
        *err = run->err;
    return run->status;
}
