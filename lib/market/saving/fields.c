#include "market/saving/fields.h"

#include "core/error.h"
#include "core/record_sizes.h"

static void transfer_amounts(qb_transfer_t io, double *const *amounts)
{
    for (; *amounts; amounts++)
        qb_transfer_amount(io, *amounts);
}

static void transfer_numbers(qb_transfer_t io, double *const *numbers)
{
    for (; *numbers; numbers++)
        qb_transfer_number(io, *numbers);
}

/* Gives what was read, or else the value itself. */
static uint32_t transfer_enum(qb_transfer_t io, uint32_t value, uint32_t most)
{
    qb_transfer_u32(io, &value, most);
    return value;
}

void qb_transfer_machine(qb_transfer_t io, qb_market_machine_t *machine)
{
    bool *const flags[] = {&machine->asking,        &machine->in_book,
                           &machine->ask_published, &machine->charges_booked,
                           &machine->crowded,       &machine->sized};

    for (size_t i = 0; i < QB_COUNT(flags); i++)
        qb_transfer_flag(io, flags[i]);
    qb_transfer_u32(io, &machine->due, QB_MAX_SLOT);
    qb_transfer_u64(io, &machine->ask_arrival);
    transfer_amounts(io, (double *const[]){&machine->ask, &machine->total_bids,
                                           &machine->tilt, &machine->drift_left,
                                           &machine->cost, &machine->reserve,
                                           &machine->revenue,
                                           &machine->used[QB_PACK_CPUS],
                                           &machine->used[QB_PACK_MEMORY],
                                           &machine->used[QB_PACK_GPUS], NULL});
    transfer_numbers(
        io,
        (double *const[]){&machine->started, &machine->booked_until,
                          &machine->progress, &machine->settled, &machine->load,
                          &machine->busy, &machine->busy_since, NULL});
}

void qb_transfer_job(qb_transfer_t io, qb_market_job_t *job)
{
    qb_market_terms_t *terms = &job->terms;

    qb_transfer_u64(io, &job->tag);
    qb_transfer_u64(io, &job->name);
    job->stage =
        (qbid_stage_t)transfer_enum(io, job->stage, QBID_STAGE_RUNNING);
    qb_transfer_u32(io, &job->machine, QB_NO_MACHINE);
    qb_transfer_u32(io, &job->fit_group, UINT32_MAX);
    qb_transfer_u32(io, &job->parent, QB_MAX_SLOT);
    qb_transfer_u32(io, &job->task, QBID_MAX_TASKS - 1);
    qb_transfer_u32(io, &job->array.tasks, QBID_MAX_TASKS);
    qb_transfer_u32(io, &job->array.made, job->array.tasks);
    qb_transfer_u32(io, &job->array.throttle, job->array.tasks);
    qb_transfer_flag(io, &job->array.withdrawn);
    qb_transfer_flag(io, &job->bid_published);
    qb_transfer_positive(io, &terms->duration);
    qb_transfer_positive(io, &job->share);
    qb_transfer_within(io, &terms->max_payment, 0, INFINITY);
    qb_transfer_within(io, &terms->expiry, 0, INFINITY);
    qb_transfer_within(io, &job->run_time, 0, INFINITY);
    for (size_t i = 0; i < QB_PACK_RESOURCES; i++)
        qb_transfer_within(io, &terms->needs[i], 0, INFINITY);
    transfer_amounts(io, (double *const[]){&terms->bid, &terms->highest_bid,
                                           &terms->valuation, &job->speed,
                                           &job->weight, &job->rate, &job->fee,
                                           NULL});
    transfer_numbers(io, (double *const[]){&terms->release, &job->mark,
                                           &job->submit, &job->start,
                                           &job->compensation, NULL});
}

void qb_transfer_timer(qb_transfer_t io, qb_market_timer_t *timer)
{
    qb_transfer_within(io, &timer->time, 0, DBL_MAX);
    qb_transfer_u64(io, &timer->rank);
    qb_transfer_u32(io, &timer->owner, UINT32_MAX);
    timer->kind =
        (qb_market_timer_kind_t)transfer_enum(io, timer->kind, QB_TIMER_CLOCK);
}

static void transfer_outcome(qb_transfer_t io, qbid_outcome_t *outcome)
{
    outcome->size = QB_OUTCOME_SIZE_1_0;
    qb_transfer_u32(io, &outcome->present, 2 * QBID_OUTCOME_PROVIDER - 1);
    outcome->ending =
        (int32_t)transfer_enum(io, (uint32_t)outcome->ending, QBID_ENDED);
    qb_transfer_u32(io, &outcome->task, QBID_MAX_TASKS - 1);
    qb_transfer_u64(io, &outcome->provider);
    transfer_numbers(io, (double *const[]){&outcome->submit, &outcome->start,
                                           &outcome->end, &outcome->run_time,
                                           &outcome->paid, NULL});
}

static void transfer_event(qb_transfer_t io, qbid_event_t *event)
{
    event->size = sizeof *event;
    qb_transfer_u32(io, &event->present, 2 * QBID_EVENT_HAS_BEST_ASK - 1);
    event->kind =
        (int32_t)transfer_enum(io, (uint32_t)event->kind, QBID_EVENT_PERIOD);
    qb_transfer_u32(io, &event->repeated, 1);
    transfer_amounts(io, (double *const[]){&event->price, &event->time,
                                           &event->best_bid, &event->best_ask,
                                           NULL});
}

void qb_transfer_notice(qb_transfer_t io, qb_market_pending_notice_t *pending)
{
    qbid_notice_t *notice = &pending->notice;
    uint64_t *const numbers[] = {&notice->ticket, &notice->tag,
                                 &notice->provider, &notice->array,
                                 &notice->task};

    notice->kind =
        (int32_t)transfer_enum(io, (uint32_t)notice->kind, QBID_NOTICE_PUBLIC);
    for (size_t i = 0; i < QB_COUNT(numbers); i++)
        qb_transfer_u64(io, numbers[i]);
    transfer_amounts(io,
                     (double *const[]){&notice->time, &notice->earned, NULL});
    if (notice->kind == QBID_NOTICE_ENDED)
        transfer_outcome(io, &pending->outcome);
    else if (notice->kind == QBID_NOTICE_PUBLIC)
        transfer_event(io, &pending->event);
}
