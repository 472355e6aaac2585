/* Moving a market's clock, one timer at a time. */
#include "core/error.h"
#include "core/record.h"
#include "market/lifecycle.h"
#include "market/offers.h"

#include <math.h>

static void release(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];
    qb_market_request_t request = {
        job->terms, market->fit_groups.items[job->fit_group].fit};
    uint32_t machine = qb_best_machine(market, &request);

    if (machine == QB_NO_MACHINE && market->mechanism->gives_choice)
        qb_market_end(market, slot, QBID_CANCELLED); /* It can afford none. */
    else
        qb_market_place(market, slot, machine);
}

static void fire(qbid_market_t *market, qb_market_timer_t timer)
{
    qb_market_slot_t slot = timer.owner / 2;

    market->now = timer.time;
    qb_timers_cancel(&market->timers, timer.owner);
    switch (timer.kind) {
    case QB_TIMER_FINISH:
        qb_market_end(market, market->machines[timer.rank].due, QBID_COMPLETED);
        break;
    case QB_TIMER_SPENT:
        market->mechanism->execution->reweigh(market, slot, QB_LEAST_BID);
        break;
    case QB_TIMER_ABANDON:
        qb_market_end(market, slot, QBID_CANCELLED);
        break;
    case QB_TIMER_RELEASE:
        release(market, slot);
        break;
    case QB_TIMER_EXPIRE:
        qb_market_end(market, slot, QBID_EXPIRED);
        break;
    case QB_TIMER_IDLE:
    case QB_TIMER_CLOCK:
        market->mechanism->wake(market, &timer);
        break;
    }
}

static bool is_due(const qbid_market_t *market, double until)
{
    const qb_heap_t *heap = &market->timers.heap;

    if (!heap->count || heap->entries[0].key > until)
        return false;
    /* Sellers could go on changing their asks for ever, with no job to win. */
    return !isinf(until) || heap->count > 1 ||
           !market->timers.places[QB_CLOCK_OWNER] ||
           market->job_counts[QBID_STAGE_WAITING];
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
        fire(market, qb_timers_at(&market->timers, 0));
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
