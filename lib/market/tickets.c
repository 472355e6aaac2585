/* The calls on a job that is in the market. */
#include "core/error.h"
#include "core/record.h"
#include "job/offer.h"
#include "market/lifecycle.h"

#include <inttypes.h>

static qbid_status_t look_up(const qbid_market_t *market, qbid_ticket_t ticket,
                             qb_market_slot_t *slot, qbid_error_t *err)
{
    uint64_t serial = ticket >> QB_SLOT_BITS;

    *slot = qb_market_find(market, ticket);
    if (*slot)
        return QBID_OK;
    return qb_fail(err, QBID_ERR_NOT_FOUND, "ticket %" PRIu64 " %s", ticket,
                   serial && serial <= market->serial
                       ? "is used: its job has ended"
                       : "was never issued by this market");
}

static qbid_status_t end(qbid_market_t *market, qb_market_slot_t slot,
                         qbid_ending_t ending, qbid_error_t *err)
{
    if (!qb_market_reserve_notices(market, 0))
        return qb_fail_memory(err);
    qb_market_end(market, slot, ending);
    return QBID_OK;
}

qbid_status_t qbid_market_withdraw(qbid_market_t *market, qbid_ticket_t ticket,
                                   qbid_error_t *err)
{
    qb_market_slot_t slot;

    if (!market)
        return qb_fail_null(err);
    QB_TRY(look_up(market, ticket, &slot, err));
    if (!market->jobs[slot].array.tasks)
        return end(market, slot, QBID_CANCELLED, err);
    market->jobs[slot].array.withdrawn = true;
    qb_market_hold(market, slot);
    return QBID_OK;
}

qbid_status_t qbid_market_complete(qbid_market_t *market, qbid_ticket_t ticket,
                                   qbid_ending_t ending, qbid_error_t *err)
{
    qb_market_slot_t slot;

    if (!market)
        return qb_fail_null(err);
    if (!qbid_ending_name(ending) || ending == QBID_EXPIRED ||
        ending == QBID_UNFINISHED)
        return qb_fail(err, QBID_ERR_INVALID,
                       "%d is not a way for a running job to end", (int)ending);
    QB_TRY(look_up(market, ticket, &slot, err));
    if (market->jobs[slot].array.tasks)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "ticket %" PRIu64
                       " is an array's; each task has its own, in its notices",
                       ticket);
    if (market->jobs[slot].stage != QBID_STAGE_RUNNING)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "ticket %" PRIu64 ": its job has not started, and can "
                       "only be withdrawn",
                       ticket);
    return end(market, slot, ending, err);
}

static void set_run_time(qbid_market_t *market, qb_market_slot_t slot,
                         double run_time)
{
    market->jobs[slot].run_time = run_time;
    if (market->jobs[slot].stage == QBID_STAGE_RUNNING)
        market->mechanism->execution->retime(market, slot);
}

qbid_status_t qbid_market_complete_after(qbid_market_t *market,
                                         qbid_ticket_t ticket, double run_time,
                                         qbid_error_t *err)
{
    qb_market_slot_t slot;

    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_check_not_negative(run_time, "run time", err));
    QB_TRY(look_up(market, ticket, &slot, err));
    set_run_time(market, slot, run_time);
    for (slot = market->jobs[slot].array.first_task; slot;
         slot = market->jobs[slot].in_array.next)
        set_run_time(market, slot, run_time);
    return QBID_OK;
}

qbid_status_t qbid_market_rebid(qbid_market_t *market, qbid_ticket_t ticket,
                                const qbid_bid_t *bid, qbid_error_t *err)
{
    qbid_bid_t ours;
    qb_market_slot_t slot;

    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_bid_read(&ours, bid, err));
    QB_TRY(look_up(market, ticket, &slot, err));

    const qb_market_job_t *job = &market->jobs[slot];
    if (!market->mechanism->rebid || job->stage != QBID_STAGE_WAITING)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "ticket %" PRIu64 ": its job is not in an order book",
                       ticket);
    if (!qb_market_reserve_notices(market, 0))
        return qb_fail_memory(err);

    const qb_fit_t *fit = &market->fit_groups.items[job->fit_group].fit;
    double price = qb_min(ours.price, job->terms.max_payment /
                                          qb_hours(job->terms.duration));
    market->mechanism->rebid(
        market, slot, qb_max(price, qb_market_reserve_price(market, fit)));
    return QBID_OK;
}

qbid_status_t qbid_market_job_info(const qbid_market_t *market,
                                   qbid_ticket_t ticket,
                                   qbid_market_job_info_t *info,
                                   qbid_error_t *err)
{
    qb_market_slot_t slot;

    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_MARKET_JOB_INFO_SIZE_1_0, "job info", err));
    QB_TRY(look_up(market, ticket, &slot, err));

    const qb_market_job_t *job = &market->jobs[slot];
    qbid_market_job_info_t ours = {
        .size = sizeof ours,
        .stage = job->stage,
        .provider =
            job->machine == QB_NO_MACHINE ? QBID_ANY_PROVIDER : job->machine,
        .bid = job->terms.bid,
    };
    if (job->stage == QBID_STAGE_RUNNING) {
        ours.speed = market->mechanism->execution->speed(market, slot);
        ours.work = market->mechanism->execution->work(market, slot);
    }
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}

bool qbid_market_fits(const qbid_market_t *market, qbid_ticket_t ticket,
                      uint64_t provider)
{
    qb_market_slot_t slot = market ? qb_market_find(market, ticket) : 0;

    return slot && provider < market->machine_count &&
           qb_fits(market,
                   &market->fit_groups.items[market->jobs[slot].fit_group].fit,
                   (uint32_t)provider);
}
