#include "market/exclusive.h"

#include "market/lifecycle.h"

#include <math.h>

static double work(const qbid_market_t *market, qb_market_slot_t slot)
{
    return market->now - market->jobs[slot].start;
}

static double speed(const qbid_market_t *market, qb_market_slot_t slot)
{
    (void)market;
    (void)slot;
    return 1;
}

static void retime(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    qb_market_expect(market, job->machine, slot, job->start + job->run_time);
}

const qb_market_execution_t qb_exclusive = {
    .work = work, .speed = speed, .retime = retime};

void qb_exclusive_start(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *machine = &market->machines[job->machine];

    machine->running = slot;
    machine->started = market->now;
    machine->booked_until = market->now + job->terms.duration;
    qb_market_start(market, slot);
    retime(market, slot);
}

void qb_exclusive_join(qbid_market_t *market, qb_market_slot_t slot,
                       uint32_t machine, double key)
{
    const qb_market_terms_t *terms = &market->jobs[slot].terms;

    qb_market_assign(market, slot, machine);
    if (market->machines[machine].running)
        qb_queue_insert(&market->queues, &market->machines[machine].queue, slot,
                        key, terms->duration, terms->bid);
    else
        qb_exclusive_start(market, slot);
}

void qb_exclusive_dequeue(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_slot_t *queue = &market->machines[job->machine].queue;
    double delay = qb_queue_remove(&market->queues, queue, slot);

    job->compensation -= job->terms.bid * qb_hours(delay);
}

void qb_exclusive_start_next(qbid_market_t *market, uint32_t machine)
{
    qb_market_slot_t next =
        qb_queue_first(&market->queues, market->machines[machine].queue);

    if (!next) {
        qb_exclusive_stop(market, machine);
        return;
    }
    qb_exclusive_dequeue(market, next);
    qb_exclusive_start(market, next);
}

void qb_exclusive_stop(qbid_market_t *market, uint32_t machine)
{
    market->machines[machine].running = 0;
    qb_market_expect(market, machine, 0, INFINITY);
}
