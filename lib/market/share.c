/*
 * Proportional share, as in Tycoon. A machine's progress is the work that a bid
 * of 1 would have got done. Each job ends at a fixed progress, so the order of
 * ends never changes and no arrival has to visit the other jobs.
 */
#include "market/lifecycle.h"
#include "market/sharing.h"

#include <math.h>

/* Past so many seconds of a newcomer's work, progress is too coarse for it. */
#define MAX_PROGRESS 1e9

static double progress_now(const qbid_market_t *market,
                           const qb_market_machine_t *machine)
{
    if (!machine->queue)
        return 0;
    return machine->progress +
           (market->now - machine->settled) / machine->total_bids;
}

static void catch_up(const qbid_market_t *market, qb_market_machine_t *machine)
{
    machine->progress = progress_now(market, machine);
    machine->settled = market->now;
}

static double final_progress(const qb_market_job_t *job)
{
    return job->mark + job->run_time / job->terms.bid;
}

static void enqueue(qbid_market_t *market, qb_market_machine_t *machine,
                    qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    qb_queue_insert(&market->queues, &machine->queue, slot,
                    -final_progress(job), 0, job->terms.bid);
}

static void expect_next(qbid_market_t *market, uint32_t index)
{
    qb_market_machine_t *machine = &market->machines[index];
    qb_market_slot_t next = qb_queue_first(&market->queues, machine->queue);
    double left = INFINITY;

    machine->total_bids = qb_queue_bids(&market->queues, machine->queue);
    if (next)
        left = (final_progress(&market->jobs[next]) - machine->progress) *
               machine->total_bids;
    qb_market_expect(market, index, next, market->now + left);
}

static void restart_progress(qbid_market_t *market,
                             qb_market_machine_t *machine)
{
    machine->queue = 0;
    for (qb_market_slot_t slot = machine->running; slot;
         slot = market->jobs[slot].next) {
        market->jobs[slot].mark -= machine->progress;
        enqueue(market, machine, slot);
    }
    machine->progress = 0;
}

static void place(qbid_market_t *market, qb_market_slot_t slot, uint32_t index)
{
    qb_market_machine_t *machine = &market->machines[index];
    qb_market_job_t *job = &market->jobs[slot];

    catch_up(market, machine);
    if (machine->progress * job->terms.bid > MAX_PROGRESS)
        restart_progress(market, machine);
    job->mark = machine->progress;
    qb_sharing_join(market, slot, index);
    enqueue(market, machine, slot);
    expect_next(market, index);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_machine_t *machine =
        &market->machines[market->jobs[slot].machine];

    catch_up(market, machine);
    qb_queue_remove(&market->queues, &machine->queue, slot);
    qb_sharing_part(market, slot);
}

static void retime(qbid_market_t *market, qb_market_slot_t slot)
{
    uint32_t index = market->jobs[slot].machine;
    qb_market_machine_t *machine = &market->machines[index];

    catch_up(market, machine);
    qb_queue_remove(&market->queues, &machine->queue, slot);
    enqueue(market, machine, slot);
    expect_next(market, index);
}

static double work(const qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    double progress = progress_now(market, &market->machines[job->machine]);

    return (progress - job->mark) * job->terms.bid;
}

static void reweigh(qbid_market_t *market, qb_market_slot_t slot, double bid)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *machine = &market->machines[job->machine];

    catch_up(market, machine);
    job->mark = machine->progress - work(market, slot) / bid;
    job->terms.bid = bid;
    retime(market, slot);
}

static double speed(const qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    return job->terms.bid / market->machines[job->machine].total_bids;
}

static double newcomer_share(const qbid_market_t *market,
                             const qb_market_machine_t *machine, double bid)
{
    (void)market;
    return bid / (machine->total_bids + bid);
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    qb_sharing_quote(market, request, newcomer_share, offers);
}

static const qb_market_execution_t execution = {
    .work = work, .speed = speed, .retime = retime, .reweigh = reweigh};

const qb_market_mechanism_t qb_share = {
    .name = "share",
    .schema = qb_sharing_schema,
    .state_size = sizeof(qb_sharing_t),
    .execution = &execution,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = expect_next,
    .provider_added = qb_sharing_provider_added,
    .reserve = qb_sharing_reserve,
    .describe = qb_sharing_describe,
};
