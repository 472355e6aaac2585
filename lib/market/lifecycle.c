#include "market/lifecycle.h"

#include "core/array.h"
#include "core/error.h"
#include "core/record.h"
#include "market/dependency.h"

#include <inttypes.h>
#include <math.h>

/* A step ends a job and starts the next, or publishes a trade and starts it. */
#define NOTICES_PER_STEP 2

bool qb_market_reserve_notices(qbid_market_t *market)
{
    return qb_reserve(market->notices, market->notice_capacity,
                      market->notice_count + NOTICES_PER_STEP);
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

qb_market_slot_t qb_market_add_job(qbid_market_t *market,
                                   const qb_market_terms_t *terms,
                                   uint32_t fit_group, uint64_t tag)
{
    qb_market_slot_t slot = market->free_slot;

    if (slot)
        market->free_slot = market->jobs[slot].next;
    else
        slot = ++market->last_slot;
    market->jobs[slot] = (qb_market_job_t){
        .ticket = ++market->serial << QB_SLOT_BITS | slot,
        .tag = tag,
        .terms = *terms,
        .stage = QBID_STAGE_HELD,
        .machine = QB_NO_MACHINE,
        .fit_group = fit_group,
        .submit = market->now,
        .run_time = INFINITY,
    };
    market->job_counts[QBID_STAGE_HELD]++;
    market->fit_groups.items[fit_group].jobs++;
    return slot;
}

static void remove_job(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];

    qb_timers_cancel(&market->timers, qb_job_owner(slot));
    market->job_counts[job->stage]--;
    market->fit_groups.items[job->fit_group].jobs--;
    job->ticket = 0;
    job->next = market->free_slot;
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

void qb_market_hold(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    double release = qb_max(job->terms.release, market->now);

    if (job->ties.abandoned)
        qb_market_set_job_timer(market, slot, QB_TIMER_ABANDON, market->now);
    else if (!job->ties.awaited && release <= job->terms.expiry)
        qb_market_set_job_timer(market, slot, QB_TIMER_RELEASE, release);
    else
        qb_market_set_job_timer(market, slot, QB_TIMER_EXPIRE,
                                job->terms.expiry);
}

void qb_market_place(qbid_market_t *market, qb_market_slot_t slot,
                     uint32_t machine)
{
    qb_market_job_t *job = &market->jobs[slot];

    set_stage(market, job, QBID_STAGE_WAITING);
    qb_market_set_job_timer(market, slot, QB_TIMER_EXPIRE, job->terms.expiry);
    market->mechanism->place(market, slot, machine);
}

void qb_market_assign(qbid_market_t *market, qb_market_slot_t slot,
                      uint32_t machine)
{
    market->jobs[slot].machine = machine;
    if (!market->machines[machine].jobs++)
        market->machines[machine].busy_since = market->now;
}

void qb_market_start(qbid_market_t *market, qb_market_slot_t slot)
{
    qb_market_job_t *job = &market->jobs[slot];

    qb_timers_cancel(&market->timers, qb_job_owner(slot));
    set_stage(market, job, QBID_STAGE_RUNNING);
    job->start = market->now;
    add_job_notice(market, QBID_NOTICE_STARTED, job);
}

void qb_market_expect(qbid_market_t *market, uint32_t machine,
                      qb_market_slot_t slot, double time)
{
    market->machines[machine].due = slot;
    qb_timers_set(&market->timers,
                  (qb_market_timer_t){.time = qb_max(time, market->now),
                                      .rank = machine,
                                      .owner = qb_machine_owner(machine),
                                      .kind = QB_TIMER_FINISH});
}

/* Takes a job off its machine's books, and returns what the provider earns. */
static double check_out(qbid_market_t *market, const qb_market_job_t *job)
{
    if (job->machine == QB_NO_MACHINE)
        return 0;

    qb_market_machine_t *machine = &market->machines[job->machine];
    if (!--machine->jobs)
        machine->busy += market->now - machine->busy_since;
    if (job->stage != QBID_STAGE_RUNNING)
        return 0;

    double charged = market->now - job->start;
    if (machine->charges_booked)
        charged = qb_max(charged, job->terms.duration);
    double spare = qb_max(job->terms.max_payment - job->compensation, 0);
    double earned = qb_min(job->rate * qb_hours(charged), spare);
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
    report_end(market, job, ending, work, check_out(market, job));
    qb_dependencies_resolve(market, slot,
                            ending == QBID_COMPLETED || ending == QBID_ENDED,
                            qb_market_hold);
    remove_job(market, slot);
    if (ran)
        mechanism->vacated(market, machine);
}
