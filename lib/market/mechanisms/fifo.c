/* First in, first out: the baseline that ignores bids. */
#include "market/index.h"
#include "market/mechanisms/exclusive.h"
#include "market/mechanisms/packing.h"
#include "market/offers.h"

static qb_market_keys_t keys(const qbid_market_t *market, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];
    double work = qb_queue_work(&market->queues, machine->queue);

    return (qb_market_keys_t){
        .least = machine->running ? machine->booked_until + work : -INFINITY,
        .tie = index};
}

static double least_wait(const qbid_market_t *market,
                         const qb_market_request_t *request,
                         const qb_market_keys_t *below)
{
    (void)request;
    return qb_max(below->least - market->now, 0);
}

static double wait_on(const qbid_market_t *market,
                      const qb_market_request_t *request, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];

    if (!qb_fits(market, &request->fit, index))
        return INFINITY;
    if (market->settings.multiple_jobs)
        return qb_packing_wait(market, machine, &request->terms, 0);
    return qb_exclusive_remaining(machine, market->now) +
           qb_queue_work(&market->queues, machine->queue);
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    uint32_t machine = qb_index_best(market, request, least_wait, wait_on);

    qb_offers_add(offers, market, &request->terms, machine,
                  (qb_market_quote_t){.wait = wait_on(market, request, machine),
                                      .span = request->terms.duration});
}

static void place(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine)
{
    qb_market_job_t *job = &market->jobs[slot];

    job->share = qb_packing_share(market, machine, &job->terms);
    /* Under equal keys, a queue keeps the order of arrival. */
    qb_exclusive_join(market, slot, machine, 0);
}

const qb_market_mechanism_t qb_fifo = {
    .name = "fifo",
    .common_schema = qb_packing_schema,
    .execution = &qb_exclusive,
    .quote = quote,
    .place = place,
    .leave = qb_exclusive_leave,
    .vacated = qb_exclusive_start_next,
    .keys = keys,
    .queue_of = qb_exclusive_queue_of,
    .wake = qb_exclusive_wake,
};
