#include "market/lifecycle.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/record.h"
#include "market/index.h"

#include <inttypes.h>
#include <math.h>

/* A step ends a job and starts the next, or publishes a trade and starts it. */
#define NOTICES_PER_STEP 2

bool qb_market_reserve_notices(qbid_market_t *market, size_t more)
{
    return qb_reserve(market->notices, market->notice_capacity,
                      market->notice_count + NOTICES_PER_STEP + more);
}

static qb_market_pending_notice_t *add_notice(qbid_market_t *market,
                                              qbid_notice_kind_t kind)
{
    qb_market_pending_notice_t *pending =
        &market->notices[market->notice_count++];

    pending->notice = (qbid_notice_t){.size = sizeof pending->notice,
                                      .kind = kind,
                                      .time = market->now,
                                      .provider = QBID_ANY_PROVIDER};
    return pending;
}

static qb_market_pending_notice_t *add_job_notice(qbid_market_t *market,
                                                  qbid_notice_kind_t kind,
                                                  const qb_market_job_t *job)
{
    qb_market_pending_notice_t *pending = add_notice(market, kind);

    pending->notice.ticket = job->ticket;
    pending->notice.tag = job->tag;
    pending->notice.array = job->parent ? market->jobs[job->parent].ticket : 0;
    pending->notice.task = job->task;
    if (job->stage == QBID_STAGE_RUNNING)
        pending->notice.provider = job->machine;
    return pending;
}

void qb_market_publish(qbid_market_t *market, const qbid_event_t *event)
{
    add_notice(market, QBID_NOTICE_PUBLIC)->event = *event;
}

qbid_status_t qb_market_reserve_job(qbid_market_t *market, qbid_error_t *err)
{
    if (market->free_slot)
        return QBID_OK;
    if (market->last_slot == QB_MAX_SLOT)
        return qb_fail(err, QBID_ERR_LIMIT, "the market already holds %u jobs",
                       QB_MAX_SLOT);

    qb_market_slot_t slot = market->last_slot + 1;
    if (!qb_reserve(market->jobs, market->job_capacity, (size_t)slot + 1) ||
        !qb_queues_reserve(&market->queues, (size_t)slot + 1) ||
        !qb_timers_reserve(&market->timers, (size_t)qb_job_owner(slot) + 1))
        return qb_fail_memory(err);
    return QBID_OK;
}

qbid_ticket_t qb_market_next_ticket(const qbid_market_t *market)
{
    return (market->serial + 1) << QB_SLOT_BITS |
           (market->free_slot ? market->free_slot : market->last_slot + 1);
}

qb_market_slot_t qb_market_add_job(qbid_market_t *market,
                                   const qb_market_terms_t *terms,
                                   uint32_t fit_group, uint64_t tag)
{
    qbid_ticket_t ticket = qb_market_next_ticket(market);
    qb_market_slot_t slot = (qb_market_slot_t)(ticket & QB_MAX_SLOT);

    if (market->free_slot)
        market->free_slot = market->jobs[slot].on_machine.next;
    else
        market->last_slot++;
    market->serial++;
    market->jobs[slot] = (qb_market_job_t){
        .ticket = ticket,
        .tag = tag,
        .terms = *terms,
        .stage = QBID_STAGE_HELD,
        .machine = QB_NO_MACHINE,
        .fit_group = fit_group,
        .submit = market->now,
        .run_time = INFINITY,
        .share = 1,
    };
    market->job_counts[QBID_STAGE_HELD]++;
    market->fit_groups.items[fit_group].jobs++;
    return slot;
}

qb_market_slot_t qb_market_add_task(qbid_market_t *market,
                                    qb_market_slot_t array)
{
    qb_market_job_t *parent = &market->jobs[array];
    qb_market_slot_t slot = qb_market_add_job(market, &parent->terms,
                                              parent->fit_group, parent->tag);
    qb_market_job_t *task = &market->jobs[slot];

    task->submit = parent->submit;
    task->run_time = parent->run_time;
    task->name = parent->name;
    task->parent = array;
    task->task = parent->array.made++;
    parent->array.open++;
    qb_market_link(market, &parent->array.first_task, slot, QB_IN_ARRAY);
    return slot;
}

void qb_market_detach(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_graph_detach(&market->graph, market->jobs[slot].waiter);
    market->jobs[slot].waiter = NULL;
}

static void forget_description(qb_market_job_t *job)
{
    qbid_job_free(job->description);
    job->description = NULL;
}

static void remove_job(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];

    qb_market_detach(market, slot);
    forget_description(job);
    qb_timers_cancel(&market->timers, qb_job_owner(slot));
    market->job_counts[job->stage]--;
    market->fit_groups.items[job->fit_group].jobs--;
    job->ticket = 0;
    job->on_machine.next = market->free_slot;
    market->free_slot = slot;
}

qbid_status_t qb_market_check_provider(const qbid_market_t *market,
                                       uint64_t provider, qbid_error_t *err)
{
    if (provider < market->machine_count)
        return QBID_OK;
    return qb_fail(err, QBID_ERR_NOT_FOUND,
                   "there is no provider %" PRIu64 ": the market has %" PRIu32,
                   provider, market->machine_count);
}

static void set_stage(qbid_market_t *market, qb_market_job_t *job,
                      qbid_stage_t stage)
{
    market->job_counts[job->stage]--;
    market->job_counts[stage]++;
    job->stage = stage;
}

void qb_market_set_job_timer(qbid_market_t *market, qb_market_slot_t slot,
                             qb_market_timer_kind_t kind, double time)
{
    qb_timers_set(
        &market->timers,
        (qb_market_timer_t){.time = time,
                            .rank = market->jobs[slot].ticket >> QB_SLOT_BITS,
                            .owner = qb_job_owner(slot),
                            .kind = kind});
}

void qb_market_set_machine_timer(qbid_market_t *market, uint32_t machine,
                                 qb_market_timer_kind_t kind, double time)
{
    qb_timers_set(&market->timers,
                  (qb_market_timer_t){.time = qb_max(time, market->now),
                                      .rank = qb_machine_rank(machine, 0),
                                      .owner = qb_machine_owner(machine),
                                      .kind = kind});
}

void qb_market_hold(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    const qb_market_array_t *array = &job->array;
    double release = qb_max(job->terms.release, market->now);

    if (array->withdrawn || (job->waiter && job->waiter->broken))
        qb_market_set_job_timer(market, slot, QB_TIMER_ABANDON, market->now);
    else if (array->tasks && array->made == array->tasks)
        qb_timers_cancel(&market->timers, qb_job_owner(slot));
    else if (qb_graph_is_free(job->waiter) && release <= job->terms.expiry &&
             (!array->tasks || array->open < array->throttle))
        qb_market_set_job_timer(market, slot, QB_TIMER_RELEASE, release);
    else
        qb_market_set_job_timer(market, slot, QB_TIMER_EXPIRE,
                                qb_max(job->terms.expiry, market->now));
}

void qb_market_place(qbid_market_t *market, qb_market_slot_t slot,
                     uint32_t machine)
{
    qb_market_job_t *job = &market->jobs[slot];

    qb_market_detach(market, slot);
    forget_description(job);
    set_stage(market, job, QBID_STAGE_WAITING);
    qb_market_set_job_timer(market, slot, QB_TIMER_EXPIRE, job->terms.expiry);
    market->mechanism->place(market, slot, machine);
}

void qb_market_assign(qbid_market_t *market, qb_market_slot_t slot,
                      uint32_t machine)
{
    market->jobs[slot].machine = machine;
    market->machines[machine].jobs++;
}

static void change_load(const qbid_market_t *market,
                        qb_market_machine_t *machine, double share)
{
    machine->busy = qb_market_busy(market, machine);
    machine->busy_since = market->now;
    machine->load = machine->running ? machine->load + share : 0;
}

void qb_market_start(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];

    qb_timers_cancel(&market->timers, qb_job_owner(slot));
    set_stage(market, job, QBID_STAGE_RUNNING);
    job->start = market->now;
    qb_market_link(market, &market->machines[job->machine].running, slot,
                   QB_ON_MACHINE);
    change_load(market, &market->machines[job->machine], job->share);
    add_job_notice(market, QBID_NOTICE_STARTED, job);
}

/* Takes a job off its machine's books, and returns what the provider earns. */
static double check_out(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    if (job->machine == QB_NO_MACHINE)
        return 0;

    qb_market_machine_t *machine = &market->machines[job->machine];
    machine->jobs--;
    if (job->stage != QBID_STAGE_RUNNING)
        return 0;
    qb_market_unlink(market, &machine->running, slot, QB_ON_MACHINE);
    change_load(market, machine, -job->share);

    double charged = market->now - job->start;
    if (machine->charges_booked)
        charged = qb_max(charged, job->terms.duration);
    double spare = qb_max(job->terms.max_payment - job->compensation, 0);
    double earned = qb_min(job->rate * qb_hours(charged) + job->fee, spare);
    machine->revenue += earned;
    return earned;
}

static void report_end(qbid_market_t *market, const qb_market_job_t *job,
                       qbid_ending_t ending, double work, double earned)
{
    qb_market_pending_notice_t *pending =
        add_job_notice(market, QBID_NOTICE_ENDED, job);
    qbid_outcome_t *outcome = &pending->outcome;

    pending->notice.earned = earned;
    *outcome = (qbid_outcome_t){
        /* It is lent, and a 1.0 host copies only so much before passing it on.
         */
        .size = QB_OUTCOME_SIZE_1_0,
        .present = QBID_OUTCOME_SUBMIT | QBID_OUTCOME_END | QBID_OUTCOME_PAID,
        .ending = ending,
        .task = job->task,
        .submit = job->submit,
        .end = market->now,
        .paid = qb_min(job->compensation + earned, job->terms.max_payment),
    };
    if (job->stage != QBID_STAGE_RUNNING)
        return;
    outcome->present |=
        QBID_OUTCOME_START | QBID_OUTCOME_RUN_TIME | QBID_OUTCOME_PROVIDER;
    outcome->start = job->start;
    outcome->run_time = qb_clamp(work, 0, market->now - job->start);
    outcome->provider = job->machine;
}

static void leave_array(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_slot_t parent = market->jobs[slot].parent;
    qb_market_array_t *array = &market->jobs[parent].array;

    qb_market_unlink(market, &array->first_task, slot, QB_IN_ARRAY);
    if (--array->open == 0 && array->made == array->tasks)
        remove_job(market, parent);
    else
        qb_market_hold(market, parent);
}

void qb_market_end(qbid_market_t *market, qb_market_slot_t slot,
                   qbid_ending_t ending)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;
    const qb_market_job_t *job = &market->jobs[slot];
    bool ran = job->stage == QBID_STAGE_RUNNING;
    uint32_t machine = job->machine;
    double work = ran ? mechanism->execution->work(market, slot) : 0;

    if (job->stage != QBID_STAGE_HELD)
        mechanism->leave(market, slot);
    report_end(market, job, ending, work, check_out(market, slot));
    remove_job(market, slot);
    if (job->parent)
        leave_array(market, slot);
    qb_graph_leave(&market->graph, job->name, 1,
                   ending == QBID_COMPLETED || ending == QBID_ENDED);
    if (ran)
        mechanism->vacated(market, machine);
    if (machine != QB_NO_MACHINE)
        qb_index_update(market, machine);
}
