/* First in, first out: the baseline that ignores bids. */
#include "market/exclusive.h"
#include "market/offers.h"

#include <math.h>

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    uint32_t soonest = QB_NO_MACHINE;
    qb_market_quote_t best = {.wait = INFINITY,
                              .span = request->terms.duration};

    for (uint32_t i = 0; i < market->machine_count && best.wait > 0; i++) {
        const qb_market_machine_t *machine = &market->machines[i];
        double wait = qb_exclusive_remaining(machine, market->now) +
                      qb_queue_work(&market->queues, machine->queue);
        if (wait < best.wait && qb_fits(market, &request->fit, i)) {
            best.wait = wait;
            soonest = i;
        }
    }
    qb_offers_add(offers, market, &request->terms, soonest, best);
}

static void place(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine)
{
    /* Under equal keys, a queue keeps the order of arrival. */
    qb_exclusive_join(market, slot, machine, 0);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    if (market->jobs[slot].stage == QBID_STAGE_WAITING)
        qb_exclusive_dequeue(market, slot);
}

const qb_market_mechanism_t qb_fifo = {
    .name = "fifo",
    .execution = &qb_exclusive,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = qb_exclusive_start_next,
};
