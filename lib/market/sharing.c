#include "market/sharing.h"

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

/* Of the machines that fit and take the bid; of all for NULL. */
static uint32_t least_loaded(const qbid_market_t *market,
                             const qb_market_request_t *request)
{
    const qb_market_machine_t *machines = market->machines;
    uint32_t best = QB_NO_MACHINE;

    for (uint32_t i = 0; i < market->machine_count; i++) {
        if (best != QB_NO_MACHINE &&
            machines[i].total_bids >= machines[best].total_bids)
            continue;
        if (!request || (qb_fits(market, &request->fit, i) &&
                         machines[i].reserve <= request->terms.bid))
            best = i;
    }
    return best;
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
    qb_market_slot_t *first = &market->machines[machine].running;

    job->rate = job->terms.bid;
    job->next = *first;
    if (*first)
        market->jobs[*first].previous = slot;
    *first = slot;
    qb_market_assign(market, slot, machine);
    qb_market_start(market, slot);
    qb_market_set_job_timer(
        market, slot, QB_TIMER_SPENT,
        market->now + QB_SECONDS_PER_HOUR * job->terms.max_payment / job->rate);
}

void qb_sharing_part(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    if (job->previous)
        market->jobs[job->previous].next = job->next;
    else
        market->machines[job->machine].running = job->next;
    if (job->next)
        market->jobs[job->next].previous = job->previous;
}

void qb_sharing_provider_added(qbid_market_t *market, uint32_t machine)
{
    market->machines[machine].charges_booked = false;
}
