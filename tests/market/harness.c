#include "market/harness.h"

#include <stdlib.h>

harness_t *harness_for(qbid_market_t *market)
{
    harness_t *harness = calloc(1, sizeof *harness);

    harness->market = market;
    assert_ok(qbid_job_new(&harness->job, &error));
    return harness;
}

harness_t *open_market(const char *mechanism, const char *settings,
                       int machines)
{
    qbid_options_t *options = make_options(settings);
    qbid_market_t *market = NULL;

    assert_ok(qbid_market_new(mechanism, options, &market, &error));
    for (int i = 0; i < machines; i++)
        assert_ok(qbid_market_add_provider(market, NULL, &error));
    qbid_options_free(options);
    return harness_for(market);
}

void close_market(harness_t *harness)
{
    qbid_market_free(harness->market);
    qbid_job_free(harness->job);
    free(harness);
}

void add_machine(harness_t *harness, double cpus, double cost, double reserve,
                 qbid_charging_t charging)
{
    const struct {
        qbid_resource_number_t field;
        double value;
    } numbers[] = {{QBID_RESOURCE_CPUS, cpus},
                   {QBID_RESOURCE_COST, cost},
                   {QBID_RESOURCE_RESERVE_PRICE, reserve}};
    qbid_resource_t *resource = NULL;

    assert_ok(qbid_resource_new(&resource, &error));
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].value > 0)
            assert_ok(qbid_resource_set_number(resource, numbers[i].field,
                                               numbers[i].value, &error));
    assert_ok(qbid_resource_set_charging(resource, charging, &error));
    assert_ok(qbid_market_add_provider(harness->market, resource, &error));
    qbid_resource_free(resource);
}

void add_sized_machine(harness_t *harness, double cpus, double memory,
                       double gpus, double nodes)
{
    const double numbers[] = {[QBID_RESOURCE_CPUS] = cpus,
                              [QBID_RESOURCE_NODES] = nodes,
                              [QBID_RESOURCE_GPUS] = gpus,
                              [QBID_RESOURCE_MEMORY] = memory};
    qbid_resource_t *resource = NULL;

    assert_ok(qbid_resource_new(&resource, &error));
    for (int i = 0; i <= QBID_RESOURCE_MEMORY; i++)
        if (numbers[i] > 0)
            assert_ok(
                qbid_resource_set_number(resource, i, numbers[i], &error));
    assert_ok(qbid_market_add_provider(harness->market, resource, &error));
    qbid_resource_free(resource);
}

void ask(harness_t *harness, uint64_t provider, double price)
{
    qbid_bid_t order = QBID_BID(price);
    assert_ok(qbid_market_ask(harness->market, provider, &order, &error));
}

static void record(harness_t *harness, const qbid_notice_t *notice)
{
    fate_t *job = &harness->jobs[notice->tag];

    if (notice->event) {
        if (harness->event_count < MAX_EVENTS)
            harness->events[harness->event_count] = *notice->event;
        harness->event_count++;
    } else if (notice->kind == QBID_NOTICE_STARTED) {
        job->starts++;
        job->start = notice->time / HOUR;
        job->provider = notice->provider;
    } else {
        job->ends++;
        job->completions += notice->outcome->ending == QBID_COMPLETED;
        job->tasks_ended |= UINT64_C(1) << notice->outcome->task % 64;
        ck_assert(notice->task == notice->outcome->task);
        ck_assert(!notice->array || !job->ticket ||
                  notice->array == job->ticket);
        job->ending = notice->outcome->ending;
        job->end = notice->outcome->end / HOUR;
        job->paid += notice->outcome->paid;
        job->run_time = notice->outcome->run_time / HOUR;
        job->earned += notice->earned;
    }
}

bool step(harness_t *harness, double until)
{
    qbid_notice_t notice = {.size = sizeof notice};
    qbid_status_t status =
        qbid_market_advance(harness->market, until * HOUR, &notice, &error);

    if (status == QBID_DONE)
        return false;
    assert_ok(status);
    record(harness, &notice);
    return true;
}

void run_until(harness_t *harness, double until)
{
    while (step(harness, until)) {
    }
}

static void set_number(qbid_job_t *job, qbid_job_number_t field, double value)
{
    if (value > 0)
        assert_ok(qbid_job_set_number(job, field, value, &error));
}

void prepare(harness_t *harness, order_t order)
{
    qbid_job_t *job = harness->job;

    run_until(harness, order.release);
    qbid_job_reset(job);
    set_number(job, QBID_JOB_DURATION, order.duration * HOUR);
    set_number(job, QBID_JOB_VALUATION, order.valuation);
    set_number(job, QBID_JOB_BID_VALIDITY, order.validity * HOUR);
    set_number(job, QBID_JOB_MAX_BID, order.max_bid);
    set_number(job, QBID_JOB_CPUS, order.cpus);
    set_number(job, QBID_JOB_MEMORY, order.memory);
    set_number(job, QBID_JOB_GPUS, order.gpus);
    set_number(job, QBID_JOB_WALL_TIME, order.wall_time * HOUR);
    set_number(job, QBID_JOB_EARLIEST_START, order.earliest * HOUR);
    set_number(job, QBID_JOB_TASKS, order.tasks);
    set_number(job, QBID_JOB_MAX_RUNNING_TASKS, order.throttle);
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, order.user, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_ID, order.id, &error));
    if (order.after)
        assert_ok(qbid_job_add_dependency_on(job, order.after, order.condition,
                                             &error));
    harness->bid =
        (qbid_bid_t)QBID_BID(order.bid > 0 ? order.bid : order.valuation);
    if (order.max_payment > 0) {
        harness->bid.present = QBID_BID_MAX_PAYMENT;
        harness->bid.max_payment = order.max_payment;
    }
}

qbid_status_t try_submit(harness_t *harness, order_t order, uint64_t provider)
{
    fate_t *job = &harness->jobs[harness->job_count];
    double run_time = order.run_time > 0 ? order.run_time : order.duration;

    prepare(harness, order);

    qbid_status_t status =
        qbid_market_accept(harness->market, harness->job, &harness->bid,
                           provider, harness->job_count, &job->ticket, &error);
    if (status != QBID_OK)
        return status;
    harness->job_count++;
    job->order = order;
    if (isfinite(run_time))
        assert_ok(qbid_market_complete_after(harness->market, job->ticket,
                                             run_time * HOUR, &error));
    return QBID_OK;
}

fate_t *submit(harness_t *harness, order_t order)
{
    assert_ok(try_submit(harness, order, QBID_ANY_PROVIDER));
    return &harness->jobs[harness->job_count - 1];
}

size_t quote(harness_t *harness, order_t order, qbid_offer_t *offers)
{
    size_t count = 0;

    prepare(harness, order);
    assert_ok(qbid_market_quote(harness->market, harness->job, &harness->bid,
                                offers, sizeof *offers, 8, &count, &error));
    return count;
}

qbid_context_t context_for(harness_t *harness, order_t order)
{
    qbid_context_t context = {.size = sizeof context};

    prepare(harness, order);
    assert_ok(
        qbid_market_context(harness->market, harness->job, &context, &error));
    return context;
}

qbid_market_job_info_t job_info(const harness_t *harness, const fate_t *job)
{
    qbid_market_job_info_t info = {.size = sizeof info};

    assert_ok(
        qbid_market_job_info(harness->market, job->ticket, &info, &error));
    return info;
}

qbid_market_provider_info_t provider_info(const harness_t *harness,
                                          uint64_t provider)
{
    qbid_market_provider_info_t info = {.size = sizeof info};

    assert_ok(
        qbid_market_provider_info(harness->market, provider, &info, &error));
    return info;
}

double utility(const fate_t *job)
{
    return -job->order.valuation * (job->end - job->order.release) - job->paid;
}

double total_utility(const harness_t *harness)
{
    double total = 0;

    for (size_t i = 0; i < harness->job_count; i++)
        total += utility(&harness->jobs[i]);
    return total;
}
