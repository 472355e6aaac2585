#include "market/mechanisms/sharing.h"

#include "market/index.h"
#include "market/lifecycle.h"
#include "market/offers.h"

const qb_option_t qb_sharing_schema[] = {
    {.name = "reserve",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(qb_sharing_t, reserve),
     .high = 1e18,
     .help = "Raise lower bids to this price per hour, and refuse a job whose "
             "highest bid is below it."},
    {0},
};

double qb_sharing_reserve(const qbid_market_t *market)
{
    const qb_sharing_t *sharing = market->state;
    return qb_max(sharing->reserve, QB_LEAST_BID);
}

qb_market_keys_t qb_sharing_keys(const qbid_market_t *market, uint32_t machine)
{
    return (qb_market_keys_t){.least = market->machines[machine].total_bids,
                              .tie = machine};
}

static double bids_on(const qbid_market_t *market,
                      const qb_market_request_t *request, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];

    if (request && (!qb_fits(market, &request->fit, index) ||
                    machine->reserve > request->terms.bid))
        return INFINITY;
    return machine->total_bids;
}

/* Of the machines that fit and take the bid; of all for NULL. */
static uint32_t least_loaded(const qbid_market_t *market,
                             const qb_market_request_t *request)
{
    return qb_index_best(market, request, qb_index_least, bids_on);
}

void qb_sharing_quote(const qbid_market_t *market,
                      const qb_market_request_t *request, qb_share_fn share,
                      qb_market_offers_t *offers)
{
    const qb_market_terms_t *terms = &request->terms;
    uint32_t machine = least_loaded(market, request);
    qb_market_quote_t quote = {.span = terms->duration, .price = terms->bid};

    /* With one offer, its terms matter only to a host that lists it. */
    if (offers->records)
        quote.span /= share(market, &market->machines[machine], terms->bid);
    quote.payment = terms->bid * qb_hours(quote.span);
    qb_offers_add(offers, market, terms, machine, quote);
}

void qb_sharing_describe(const qbid_market_t *market,
                         const qb_market_request_t *truthful,
                         qbid_context_t *context)
{
    uint32_t machine = least_loaded(market, truthful);

    if (machine == QB_NO_MACHINE)
        return;
    context->present |= QBID_CONTEXT_PRICE;
    context->price = market->machines[machine].total_bids;
}

void qb_sharing_join(qbid_market_t *market, qb_market_slot_t slot,
                     uint32_t machine)
{
    qb_market_job_t *job = &market->jobs[slot];

    job->rate = job->terms.bid;
    qb_market_assign(market, slot, machine);
    qb_market_start(market, slot);
    qb_market_set_job_timer(
        market, slot, QB_TIMER_SPENT,
        market->now + QB_SECONDS_PER_HOUR * job->terms.max_payment / job->rate);
}

void qb_sharing_expect(qbid_market_t *market, uint32_t machine,
                       qb_market_slot_t slot, double time)
{
    market->machines[machine].due = slot;
    qb_market_set_machine_timer(market, machine, QB_TIMER_FINISH, time);
    qb_index_update(market, machine);
}

void qb_sharing_provider_added(qbid_market_t *market, uint32_t machine)
{
    market->machines[machine].charges_booked = false;
}
