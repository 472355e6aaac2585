/*
 * The Decentralized Local Greedy Mechanism of Heydenreich, Müller and Uetz.
 * Each machine orders its queue by bid per declared second, and whoever delays
 * a waiting job pays that job its bid for the delay.
 */
#include "market/exclusive.h"
#include "market/offers.h"

#include <math.h>

typedef struct dlgm {
    double release_factor;
    bool competitive_release;
} dlgm_t;

static const qb_option_t schema[] = {
    {.name = "release-factor",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(dlgm_t, release_factor),
     .high = 100,
     .help = "Hold a job until the clock reaches this many times its declared "
             "duration."},
    {.name = "competitive-release",
     .type = QB_OPTION_SWITCH,
     .offset = offsetof(dlgm_t, competitive_release),
     .high = 1,
     .help = "In place of release-factor, use the one that gives the "
             "competitive ratio of 3.281 for the number of machines."},
    {0},
};

static double release_date(const qbid_market_t *market, double duration)
{
    const dlgm_t *dlgm = market->state;
    double m = market->machine_count;

    if (!dlgm->competitive_release)
        return dlgm->release_factor * duration;
    return (sqrt(17 * m * m - 2 * m + 1) - m + 1) / (4 * m) * duration;
}

static double priority(const qb_market_terms_t *terms)
{
    return terms->bid / terms->duration;
}

static void quote_batch(const qbid_market_t *market,
                        const qb_market_request_t *request, uint32_t first,
                        uint32_t count, qb_market_offers_t *offers)
{
    const qb_market_terms_t terms = request->terms;
    const qb_market_machine_t *machines = &market->machines[first];
    double hours = qb_hours(terms.duration);
    qb_market_slot_t queues[QB_PROBE_BATCH];
    qb_market_position_t positions[QB_PROBE_BATCH];

    for (uint32_t i = 0; i < count; i++)
        queues[i] = machines[i].queue;
    qb_queue_probe(&market->queues, queues, count, priority(&terms), positions);
    for (uint32_t i = 0; i < count; i++) {
        if (!qb_fits(market, &request->fit, first + i))
            continue;
        qb_market_quote_t offer = {
            .wait = qb_exclusive_remaining(&machines[i], market->now) +
                    positions[i].work_ahead,
            .span = terms.duration,
            .payment = hours * (positions[i].bids_behind + machines[i].ask),
            .price = machines[i].ask,
        };
        if (qb_can_pay(&terms, offer.payment))
            qb_offers_add(offers, market, &terms, first + i, offer);
    }
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    for (uint32_t i = 0; i < market->machine_count; i += QB_PROBE_BATCH) {
        uint32_t left = market->machine_count - i;
        quote_batch(market, request, i,
                    left < QB_PROBE_BATCH ? left : QB_PROBE_BATCH, offers);
    }
}

static void describe(const qbid_market_t *market,
                     const qb_market_request_t *truthful,
                     qbid_context_t *context)
{
    qb_market_offers_t offers = QB_NO_OFFERS;

    if (!truthful)
        return;
    quote(market, truthful, &offers);
    context->present |= QBID_CONTEXT_QUOTED_COST | QBID_CONTEXT_PRICE;
    context->quoted_cost = offers.best_cost;
    context->price =
        qb_max(offers.best_cost / qb_hours(truthful->terms.duration) -
                   truthful->terms.valuation,
               0);
}

/*
 * A job past its declared time delays the whole queue, and pays for that as a
 * newcomer would, while its money lasts. Call this before the queue changes.
 */
static void settle_overrun(qbid_market_t *market, qb_market_machine_t *machine)
{
    double overrun =
        market->now - qb_max(machine->booked_until, machine->settled);

    machine->settled = market->now;
    if (overrun <= 0 || !machine->running)
        return;

    qb_market_job_t *job = &market->jobs[machine->running];
    double owed =
        qb_hours(overrun) * qb_queue_bids(&market->queues, machine->queue);
    double spare = job->terms.max_payment - job->compensation -
                   job->rate * qb_hours(job->terms.duration);
    double paid = qb_min(owed, spare);
    if (paid <= 0)
        return;
    job->compensation += paid;
    qb_queue_delay(&market->queues, machine->queue, overrun * (paid / owed));
}

static void place(qbid_market_t *market, qb_market_slot_t slot, uint32_t index)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *machine = &market->machines[index];
    double key = priority(&job->terms);
    qb_market_position_t position;

    settle_overrun(market, machine);
    qb_queue_probe(&market->queues, &machine->queue, 1, key, &position);
    job->compensation = qb_hours(job->terms.duration) * position.bids_behind;
    job->rate = machine->ask;
    qb_exclusive_join(market, slot, index, key);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    const qb_market_job_t *job = &market->jobs[slot];

    settle_overrun(market, &market->machines[job->machine]);
    if (job->stage == QBID_STAGE_WAITING)
        qb_exclusive_dequeue(market, slot);
}

static void ask(qbid_market_t *market, uint32_t machine, bool asking,
                double price)
{
    (void)asking;
    market->machines[machine].ask = price;
}

const qb_market_mechanism_t qb_dlgm = {
    .name = "dlgm",
    .schema = schema,
    .state_size = sizeof(dlgm_t),
    .execution = &qb_exclusive,
    .gives_choice = true,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = qb_exclusive_start_next,
    .release_date = release_date,
    .describe = describe,
    .ask = ask,
};
