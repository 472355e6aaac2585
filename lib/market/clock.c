/* Moving a market's clock, one timer at a time. */
#include "core/error.h"
#include "core/record.h"
#include "market/lifecycle.h"
#include "market/offers.h"

#include <math.h>

static qbid_status_t release(qbid_market_t *market, qb_market_slot_t slot,
                             qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;
    const qb_market_job_t *job = &market->jobs[slot];
    qb_market_request_t request = {
        job->terms, market->fit_groups.items[job->fit_group].fit,
        market->jobs[job->parent ? job->parent : slot].description};
    qb_market_offers_t offers = QB_NO_OFFERS;

    mechanism->quote(market, &request, &offers);
    if (offers.status == QBID_ERR_NOMEM)
        return qb_fail_memory(err);

    bool placed = offers.count || !mechanism->gives_choice;
    if (placed && mechanism->prepare) {
        qbid_status_t status =
            mechanism->prepare(market, &request, &offers, job->ticket, NULL);
        if (status == QBID_ERR_NOMEM)
            return qb_fail_memory(err);
        placed = status == QBID_OK;
    }
    if (placed)
        qb_market_place(market, slot, offers.best);
    else
        qb_market_end(market, slot, QBID_CANCELLED); /* It can afford none. */
    return QBID_OK;
}

/* What is due for an array happens to one task at a time. */
static qbid_status_t step_array(qbid_market_t *market, qb_market_slot_t slot,
                                qb_market_timer_kind_t kind, qbid_error_t *err)
{
    qb_market_slot_t task = market->jobs[slot].array.first_task;

    if (kind != QB_TIMER_ABANDON || !task) {
        QB_TRY(qb_market_reserve_job(market, err));
        task = qb_market_add_task(market, slot);
    }
    if (kind != QB_TIMER_RELEASE) {
        qb_market_end(market, task,
                      kind == QB_TIMER_EXPIRE ? QBID_EXPIRED : QBID_CANCELLED);
        return QBID_OK;
    }
    qb_market_detach(market, slot);
    qb_market_hold(market, slot);
    qb_market_hold(market, task);
    return QBID_OK;
}

static qbid_status_t fire(qbid_market_t *market, qb_market_timer_t timer,
                          qbid_error_t *err)
{
    bool is_machines = timer.owner % 2;
    qb_market_slot_t slot =
        is_machines ? market->machines[timer.owner / 2].due : timer.owner / 2;

    if (timer.kind == QB_TIMER_IDLE || timer.kind >= QB_TIMER_PLAN)
        return market->mechanism->wake(market, &timer, err);
    if (market->jobs[slot].array.tasks)
        return step_array(market, slot, timer.kind, err);
    if (timer.kind == QB_TIMER_RELEASE)
        return release(market, slot, err);
    if (timer.kind == QB_TIMER_SPENT)
        market->mechanism->execution->reweigh(market, slot, QB_LEAST_BID);
    else
        qb_market_end(market, slot,
                      timer.kind == QB_TIMER_FINISH   ? QBID_COMPLETED
                      : timer.kind == QB_TIMER_EXPIRE ? QBID_EXPIRED
                                                      : QBID_CANCELLED);
    return QBID_OK;
}

/*
 * Whether a timer could come back for ever without bringing a job nearer to its
 * end: sellers may go on changing their asks, and a planner its expectations.
 */
static bool is_endless(const qbid_market_t *market, qb_market_timer_t timer)
{
    if (timer.owner == QB_CLOCK_OWNER)
        return !market->job_counts[QBID_STAGE_WAITING];
    if (timer.kind != QB_TIMER_PLAN || timer.time == market->now)
        return false;

    const qb_market_machine_t *machine = &market->machines[timer.owner / 2];
    return machine->running || !machine->jobs;
}

static bool is_due(const qbid_market_t *market, double until)
{
    const qb_heap_t *heap = &market->timers.heap;

    if (!heap->count || heap->entries[0].key > until)
        return false;
    for (size_t i = 0; isinf(until) && i < heap->count; i++)
        if (!is_endless(market, qb_timers_at(&market->timers, i)))
            return true;
    return !isinf(until);
}

static void give_notice(qbid_market_t *market, qbid_notice_t *notice)
{
    qb_market_pending_notice_t *lent = &market->lent;

    *lent = market->notices[market->notices_given++];
    if (market->notices_given == market->notice_count)
        market->notices_given = market->notice_count = 0;
    if (lent->notice.kind == QBID_NOTICE_ENDED)
        lent->notice.outcome = &lent->outcome;
    else if (lent->notice.kind == QBID_NOTICE_PUBLIC)
        lent->notice.event = &lent->event;
    qb_record_write(notice, &lent->notice, sizeof lent->notice);
}

qbid_status_t qbid_market_advance(qbid_market_t *market, double until,
                                  qbid_notice_t *notice, qbid_error_t *err)
{
    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(notice, QB_NOTICE_SIZE_1_0, "notice", err));
    if (until != INFINITY)
        QB_TRY(qb_check_time(until, "time", err));
    if (until < market->now)
        return qb_fail(err, QBID_ERR_INVALID,
                       "time %.17g is before the market's clock, %.17g", until,
                       market->now);

    /* An empty list of notices has room for those of one timer. */
    while (!market->notice_count) {
        if (!is_due(market, until)) {
            if (until != INFINITY)
                market->now = until;
            return QBID_DONE;
        }

        qb_market_timer_t timer = qb_timers_at(&market->timers, 0);
        market->now = timer.time;
        qb_timers_cancel(&market->timers, timer.owner);

        qbid_status_t status = fire(market, timer, err);
        if (status != QBID_OK) {
            qb_timers_set(&market->timers, timer);
            return status;
        }
    }
    give_notice(market, notice);
    return QBID_OK;
}

double qbid_market_now(const qbid_market_t *market)
{
    return market ? market->now : 0;
}

double qbid_market_next_event(const qbid_market_t *market)
{
    if (!market)
        return INFINITY;
    if (market->notice_count)
        return market->now;
    return market->timers.heap.count ? market->timers.heap.entries[0].key
                                     : INFINITY;
}
