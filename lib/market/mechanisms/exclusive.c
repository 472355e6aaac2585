#include "market/mechanisms/exclusive.h"

#include "market/index.h"
#include "market/lifecycle.h"
#include "market/mechanisms/packing.h"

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

    qb_timers_set(&market->timers,
                  (qb_market_timer_t){
                      .time = qb_max(job->start + job->run_time, market->now),
                      .rank = qb_machine_rank(job->machine, job->ticket),
                      .owner = qb_job_owner(slot),
                      .kind = QB_TIMER_FINISH});
}

const qb_market_execution_t qb_exclusive = {
    .work = work, .speed = speed, .retime = retime};

void qb_exclusive_start(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *machine = &market->machines[job->machine];

    if (market->settings.multiple_jobs)
        qb_packing_take(machine, &job->terms, 1);
    machine->started = market->now;
    machine->booked_until = market->now + job->terms.duration;
    qb_market_start(market, slot);
    retime(market, slot);
    qb_index_update(market, job->machine);
}

void qb_exclusive_join(qbid_market_t *market, qb_market_slot_t slot,
                       uint32_t machine, double key)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *target = &market->machines[machine];

    qb_market_assign(market, slot, machine);
    if (!target->running && !target->queue) {
        qb_exclusive_start(market, slot);
        return;
    }
    qb_queue_insert(&market->queues, &target->queue, slot, key,
                    job->share * job->terms.duration, job->terms.bid);
    if (market->settings.multiple_jobs)
        qb_exclusive_start_next(market, machine);
    qb_index_update(market, machine);
}

/* Takes a waiting job out of its queue. It collects for all its delays. */
static void dequeue(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_slot_t *queue = &market->machines[job->machine].queue;
    double delay = qb_queue_remove(&market->queues, queue, slot);

    job->compensation -= job->terms.bid * qb_hours(delay);
}

/* More may start, but one step has room only for the notice of one. */
static void look_again(qbid_market_t *market, uint32_t machine)
{
    if (market->settings.multiple_jobs && market->machines[machine].queue)
        qb_market_set_machine_timer(market, machine, QB_TIMER_IDLE,
                                    market->now);
}

void qb_exclusive_leave(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    if (job->stage == QBID_STAGE_WAITING) {
        dequeue(market, slot);
        look_again(market, job->machine);
    } else if (market->settings.multiple_jobs) {
        qb_packing_take(&market->machines[job->machine], &job->terms, -1);
    }
}

void qb_exclusive_start_next(qbid_market_t *market, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];
    qb_market_slot_t next = qb_queue_first(&market->queues, machine->queue);

    if (!next || (machine->running &&
                  !(market->settings.multiple_jobs &&
                    qb_packing_has_room(machine, &market->jobs[next].terms))))
        return;
    dequeue(market, next);
    qb_exclusive_start(market, next);
    look_again(market, index);
}

qbid_status_t qb_exclusive_wake(qbid_market_t *market,
                                const qb_market_timer_t *timer,
                                qbid_error_t *err)
{
    (void)err;
    qb_exclusive_start_next(market, timer->owner / 2);
    return QBID_OK;
}

qb_market_slot_t *qb_exclusive_queue_of(qbid_market_t *market,
                                        qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    if (job->stage != QBID_STAGE_WAITING || job->machine == QB_NO_MACHINE)
        return NULL;
    return &market->machines[job->machine].queue;
}
