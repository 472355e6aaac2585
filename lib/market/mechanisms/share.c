/*
 * Proportional share, as in Tycoon. A machine's progress is the work that a
 * weight of 1 would have got done. Each job ends at a fixed progress, so the
 * order of ends never changes and no arrival has to visit the other jobs.
 */
#include "market/mechanisms/share.h"

#include "market/mechanisms/sharing.h"

#include <math.h>

/* Past so many seconds of a newcomer's work, progress is too coarse for it. */
#define MAX_PROGRESS 1e9

static double progress_now(const qbid_market_t *market,
                           const qb_market_machine_t *machine)
{
    if (!machine->queue)
        return 0;
    return machine->progress +
           (market->now - machine->settled) /
               qb_queue_bids(&market->queues, machine->queue);
}

static void catch_up(const qbid_market_t *market, qb_market_machine_t *machine)
{
    machine->progress = progress_now(market, machine);
    machine->settled = market->now;
}

static double final_progress(const qb_market_job_t *job)
{
    return job->mark + job->run_time / job->weight;
}

/* The queue adds up the bids as its work, and the weights as its bids. */
static void enqueue(qbid_market_t *market, qb_market_machine_t *machine,
                    qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    qb_queue_insert(&market->queues, &machine->queue, slot,
                    -final_progress(job), job->terms.bid, job->weight);
}

void qb_share_expect_next(qbid_market_t *market, uint32_t index)
{
    qb_market_machine_t *machine = &market->machines[index];
    qb_market_slot_t next = qb_queue_first(&market->queues, machine->queue);
    double left = INFINITY;

    machine->total_bids = qb_queue_work(&market->queues, machine->queue);
    if (next)
        left = (final_progress(&market->jobs[next]) - machine->progress) *
               qb_queue_bids(&market->queues, machine->queue);
    qb_sharing_expect(market, index, next, market->now + left);
}

void qb_share_restart(qbid_market_t *market, qb_market_machine_t *machine)
{
    machine->queue = 0;
    for (qb_market_slot_t slot = machine->running; slot;
         slot = market->jobs[slot].on_machine.next) {
        market->jobs[slot].mark -= machine->progress;
        enqueue(market, machine, slot);
    }
    machine->progress = 0;
}

void qb_share_place(qbid_market_t *market, qb_market_slot_t slot,
                    uint32_t index)
{
    qb_market_machine_t *machine = &market->machines[index];
    qb_market_job_t *job = &market->jobs[slot];

    job->weight = qb_share_weight(machine, job->terms.bid);
    catch_up(market, machine);
    if (machine->progress * job->weight > MAX_PROGRESS)
        qb_share_restart(market, machine);
    job->mark = machine->progress;
    qb_sharing_join(market, slot, index);
    enqueue(market, machine, slot);
    qb_share_expect_next(market, index);
}

void qb_share_leave(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_machine_t *machine =
        &market->machines[market->jobs[slot].machine];

    catch_up(market, machine);
    qb_queue_remove(&market->queues, &machine->queue, slot);
}

static void retime(qbid_market_t *market, qb_market_slot_t slot)
{
    uint32_t index = market->jobs[slot].machine;
    qb_market_machine_t *machine = &market->machines[index];

    catch_up(market, machine);
    qb_queue_remove(&market->queues, &machine->queue, slot);
    enqueue(market, machine, slot);
    qb_share_expect_next(market, index);
}

static double work(const qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    double progress = progress_now(market, &market->machines[job->machine]);

    return (progress - job->mark) * job->weight;
}

static void reweigh(qbid_market_t *market, qb_market_slot_t slot, double bid)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *machine = &market->machines[job->machine];

    catch_up(market, machine);
    double weight = qb_share_weight(machine, bid);
    job->mark = machine->progress - work(market, slot) / weight;
    job->terms.bid = bid;
    job->weight = weight;
    retime(market, slot);
}

static double speed(const qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    return job->weight /
           qb_queue_bids(&market->queues, market->machines[job->machine].queue);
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

static qb_market_slot_t *queue_of(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    return job->stage == QBID_STAGE_RUNNING
               ? &market->machines[job->machine].queue
               : NULL;
}

const qb_market_execution_t qb_share_execution = {
    .work = work, .speed = speed, .retime = retime, .reweigh = reweigh};

const qb_market_mechanism_t qb_share = {
    .name = "share",
    .schema = qb_sharing_schema,
    .state_size = sizeof(qb_sharing_t),
    .execution = &qb_share_execution,
    .quote = quote,
    .place = qb_share_place,
    .keys = qb_sharing_keys,
    .queue_of = queue_of,
    .leave = qb_share_leave,
    .vacated = qb_share_expect_next,
    .provider_added = qb_sharing_provider_added,
    .reserve = qb_sharing_reserve,
    .describe = qb_sharing_describe,
};
