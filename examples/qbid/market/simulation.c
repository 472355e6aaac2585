/* The loop over time, which carries notices to those whom they concern. */
#include "common/errors.h"
#include "market/run.h"

#include <math.h>

#define JOBS_PER_REPORT 1024

/* With nothing running, bids that rest this long will never trade. */
#define DEADLOCK (30 * 24 * HOUR)

/* Without a quote clock, each answer is news that calls for the next. */
#define MAX_ANSWERS_AT_ONCE 16

static void open_market(run_t *run)
{
    const experiment_t *experiment = run->experiment;
    qbid_notice_t notice = {.size = sizeof notice};

    run->market = make_market(experiment, run->plan.mechanism);
    if (qbid_market_advance(run->market, experiment->workload.origin, &notice,
                            &run->err) != QBID_DONE)
        die_input("%s", run->err.message);
    for (uint32_t i = 0; i < experiment->machines; i++) {
        const qbid_resource_t *resource =
            experiment->providers ? experiment->providers->pdata[i] : NULL;
        check_input(qbid_market_add_provider(run->market, resource, &run->err),
                    &run->err);
    }
}

run_t *run_new(const experiment_t *experiment, run_plan_t plan)
{
    run_t *run = g_new(run_t, 1);

    *run = (run_t){
        .experiment = experiment,
        .plan = plan,
        .is_auction = g_str_equal(plan.mechanism, "cda"),
        .gives_choice = g_str_equal(plan.mechanism, "dlgm"),
        .detailed = experiment->detailed && !plan.baseline &&
                    plan.seed == experiment->first_seed,
        .offers = g_new(qbid_offer_t, experiment->machines),
        .entries = g_new(entry_t, experiment->workload.count),
        .last_end = experiment->workload.origin,
        .texts = g_string_chunk_new(BUFSIZ),
        .refused_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .class_names = g_hash_table_new(g_int64_hash, g_int64_equal),
    };
    check_input(qbid_job_new(&run->job, &run->err), &run->err);
    open_market(run);
    sellers_open(run);
    buyers_open(run);
    audience_open(run);
    return run;
}

static void start_job(run_t *run, const qbid_notice_t *notice)
{
    entry_t *entry = &run->entries[notice->tag];

    entry->start = notice->time;
    entry->provider = (uint32_t)notice->provider;
    run->running_jobs++;
    buyers_start(run, entry);
    if (run->is_auction)
        sellers_sell(run, entry, notice->provider);
}

static void end_job(run_t *run, const qbid_notice_t *notice)
{
    entry_t *entry = &run->entries[notice->tag];

    entry->ending = notice->outcome->ending;
    entry->end = run->last_end = notice->time;
    entry->paid = notice->outcome->paid;
    run->running_jobs -= !isnan(entry->start);
    run->open_jobs--;
    buyers_finish(run, entry, notice->outcome);
    sellers_finish(run, entry, notice);
}

/* False if there is no notice by then. */
static bool take_notice(run_t *run, double until)
{
    qbid_notice_t notice = {.size = sizeof notice};
    qbid_status_t status =
        qbid_market_advance(run->market, until, &notice, &run->err);

    if (status == QBID_DONE)
        return false;
    check_input(status, &run->err);
    if (notice.kind == QBID_NOTICE_STARTED)
        start_job(run, &notice);
    else if (notice.kind == QBID_NOTICE_ENDED)
        end_job(run, &notice);
    else if (notice.kind == QBID_NOTICE_PUBLIC)
        audience_hear(run, notice.event);
    return true;
}

/* Traders answer once they have heard all that happens at one moment. */
static void let_traders_answer(run_t *run)
{
    double now = qbid_market_now(run->market);

    for (int round = 0; run->heard_news; round++) {
        while (take_notice(run, now)) {
        }
        run->heard_news = false;
        if (round < MAX_ANSWERS_AT_ONCE)
            audience_answer(run);
        while (take_notice(run, now)) {
        }
    }
}

static bool step(run_t *run, double until)
{
    if (!take_notice(run, until))
        return false;
    let_traders_answer(run);
    return true;
}

static void withdraw_open_jobs(run_t *run)
{
    for (size_t i = 0; i < run->experiment->workload.count; i++)
        if (run->entries[i].ending == ENDING_OPEN)
            check_input(qbid_market_withdraw(
                            run->market, run->entries[i].in_market, &run->err),
                        &run->err);
    while (take_notice(run, qbid_market_now(run->market))) {
    }
}

static void finish_open_jobs(run_t *run)
{
    double last_arrival = qbid_market_now(run->market);

    while (run->open_jobs) {
        double until = INFINITY;
        if (run->is_auction && !run->running_jobs)
            until = MAX(last_arrival, run->last_end) + DEADLOCK;
        if (!step(run, until))
            withdraw_open_jobs(run);
    }
}

void run_simulate(run_t *run, void (*report)(void *data, size_t jobs),
                  void *data)
{
    const experiment_t *experiment = run->experiment;
    size_t count = experiment->workload.count;
    arrivals_t arrivals = arrivals_begin(&experiment->workload, run->plan.seed,
                                         experiment->machines,
                                         experiment->consumers.members->len);

    for (size_t i = 0; i < count; i++) {
        run->entries[i] = (entry_t){.arrival = arrivals_next(&arrivals),
                                    .bid = NAN,
                                    .start = NAN,
                                    .end = NAN,
                                    .paid = NAN,
                                    .ending = ENDING_OPEN};
        while (step(run, run->entries[i].arrival.release)) {
        }
        if (!run->is_auction)
            sellers_reconsider(run);
        buyers_submit(run, i);
        if ((i + 1) % JOBS_PER_REPORT == 0)
            report(data, JOBS_PER_REPORT);
    }
    finish_open_jobs(run);
    sellers_close(run);
    report(data, count % JOBS_PER_REPORT);
}

void run_store_learners(const run_t *run, qbid_bundle_t *state)
{
    const char *mechanism = run->plan.mechanism;

    for (uint32_t i = 0; i < run->experiment->consumers.members->len; i++)
        store_strategy(state, mechanism, SIDE_BUYER, i,
                       run->buyers[i].strategy);
    for (uint32_t i = 0; run->sellers && i < run->experiment->machines; i++)
        if (run->sellers[i].strategy)
            store_strategy(state, mechanism, SIDE_SELLER, i,
                           run->sellers[i].strategy);
    if (run->profiler)
        store_profiler(state, mechanism, run->profiler);
}

void run_free(run_t *run)
{
    for (uint32_t i = 0; i < run->experiment->consumers.members->len; i++) {
        qbid_strategy_free(run->buyers[i].strategy);
        g_queue_clear(&run->buyers[i].waiting);
    }
    for (uint32_t i = 0; run->sellers && i < run->experiment->machines; i++)
        qbid_strategy_free(run->sellers[i].strategy);
    audience_close(run);
    qbid_market_free(run->market);
    qbid_job_free(run->job);
    qbid_profiler_free(run->profiler);
    qbid_forecast_free(run->forecast);
    g_hash_table_unref(run->refused_ids);
    g_hash_table_unref(run->class_names);
    g_string_chunk_free(run->texts);
    g_free(run->buyers);
    g_free(run->sellers);
    g_free(run->offers);
    g_free(run->entries);
    g_free(run);
}
