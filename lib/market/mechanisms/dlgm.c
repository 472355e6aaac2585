/*
 * The Decentralized Local Greedy Mechanism of Heydenreich, Müller and Uetz.
 * Each machine orders its queue by bid per declared second, and whoever delays
 * a waiting job pays that job its bid for the delay.
 */
#include "market/index.h"
#include "market/mechanisms/exclusive.h"
#include "market/mechanisms/packing.h"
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

static double priority(const qb_market_terms_t *terms, double share)
{
    return terms->bid / (share * terms->duration);
}

static qb_market_quote_t offer_at(const qbid_market_t *market,
                                  const qb_market_terms_t *terms,
                                  const qb_market_machine_t *machine,
                                  qb_market_position_t position, double share)
{
    return (qb_market_quote_t){
        .wait =
            qb_exclusive_remaining(machine, market->now) + position.work_ahead,
        .span = terms->duration,
        .payment = share * qb_hours(terms->duration) *
                   (position.bids_behind + machine->ask),
        .price = share * machine->ask,
    };
}

static qb_market_quote_t offer_of(const qbid_market_t *market,
                                  const qb_market_terms_t *terms,
                                  uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];
    double share = qb_packing_share(market, index, terms);
    qb_market_position_t position;

    qb_queue_probe(&market->queues, &machine->queue, 1, priority(terms, share),
                   &position);

    qb_market_quote_t offer = offer_at(market, terms, machine, position, share);
    if (market->settings.multiple_jobs)
        offer.wait =
            qb_packing_wait(market, machine, terms, priority(terms, share));
    return offer;
}

static void quote_one(const qbid_market_t *market,
                      const qb_market_request_t *request, uint32_t index,
                      qb_market_offers_t *offers)
{
    if (index == QB_NO_MACHINE || !qb_fits(market, &request->fit, index))
        return;

    qb_market_quote_t offer = offer_of(market, &request->terms, index);
    if (qb_can_pay(&request->terms, offer.payment))
        qb_offers_add(offers, market, &request->terms, index, offer);
}

/* For machines that run one job at a time, and so share the job's key. */
static void quote_batch(const qbid_market_t *market,
                        const qb_market_request_t *request, uint32_t first,
                        qb_market_offers_t *offers)
{
    const qb_market_terms_t terms = request->terms;
    const qb_market_machine_t *machines = &market->machines[first];
    uint32_t left = market->machine_count - first;
    uint32_t count = left < QB_PROBE_BATCH ? left : QB_PROBE_BATCH;
    qb_market_slot_t queues[QB_PROBE_BATCH] = {0};
    qb_market_position_t positions[QB_PROBE_BATCH];

    for (uint32_t i = 0; i < count; i++)
        queues[i] = machines[i].queue;
    qb_queue_probe(&market->queues, queues, count, priority(&terms, 1),
                   positions);
    for (uint32_t i = 0; i < count; i++) {
        qb_market_quote_t offer =
            offer_at(market, &terms, &machines[i], positions[i], 1);
        if (qb_fits(market, &request->fit, first + i) &&
            qb_can_pay(&terms, offer.payment))
            qb_offers_add(offers, market, &terms, first + i, offer);
    }
}

static qb_market_keys_t keys(const qbid_market_t *market, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];
    qb_market_slot_t head = qb_queue_first(&market->queues, machine->queue);
    qb_market_keys_t own = {
        .least = machine->running ? machine->booked_until : -INFINITY,
        .tie = index,
        .queued_free = head ? machine->booked_until : INFINITY,
        .head_bid = head ? market->jobs[head].terms.bid : INFINITY,
        .ask = machine->ask};

    own.least += head ? market->jobs[head].terms.duration : 0;
    return own;
}

/* A newcomer either waits for a queue's head, or pays it. */
static double least_cost(const qbid_market_t *market,
                         const qb_market_request_t *request,
                         const qb_market_keys_t *below)
{
    const qb_market_terms_t *terms = &request->terms;
    double hours = qb_hours(terms->duration);
    qb_market_quote_t behind = {.wait = qb_max(below->least - market->now, 0),
                                .span = terms->duration,
                                .payment = hours * below->ask};
    qb_market_quote_t ahead = {
        .wait = qb_max(below->queued_free - market->now, 0),
        .span = terms->duration,
        .payment = hours * (below->head_bid + below->ask)};
    double cost = qb_quote_cost(terms, &behind);

    return isinf(ahead.wait) ? cost
                             : qb_min(cost, qb_quote_cost(terms, &ahead));
}

static double cost_on(const qbid_market_t *market,
                      const qb_market_request_t *request, uint32_t index)
{
    qb_market_offers_t offers = QB_NO_OFFERS;

    quote_one(market, request, index, &offers);
    return offers.count ? offers.best_cost : INFINITY;
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    if (offers->only != QB_NO_MACHINE)
        quote_one(market, request, offers->only, offers);
    else if (market->index && !offers->records)
        quote_one(market, request,
                  qb_index_best(market, request, least_cost, cost_on), offers);
    else if (market->settings.multiple_jobs)
        for (uint32_t i = 0; i < market->machine_count; i++)
            quote_one(market, request, i, offers);
    else
        for (uint32_t i = 0; i < market->machine_count; i += QB_PROBE_BATCH)
            quote_batch(market, request, i, offers);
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
 * newcomer would, while its money lasts.
 */
static void charge_overrun(qbid_market_t *market, qb_market_machine_t *machine,
                           qb_market_job_t *job)
{
    double delay =
        job->share * (market->now - qb_max(job->start + job->terms.duration,
                                           machine->settled));
    double owed =
        qb_hours(delay) * qb_queue_bids(&market->queues, machine->queue);
    double spare = job->terms.max_payment - job->compensation -
                   job->rate * qb_hours(job->terms.duration);
    double paid = qb_min(owed, spare);

    if (delay <= 0 || paid <= 0)
        return;
    job->compensation += paid;
    qb_queue_delay(&market->queues, machine->queue, delay * (paid / owed));
}

/* Call this before the queue changes. */
static void settle_overruns(qbid_market_t *market, qb_market_machine_t *machine)
{
    for (qb_market_slot_t slot = machine->queue ? machine->running : 0; slot;
         slot = market->jobs[slot].on_machine.next)
        charge_overrun(market, machine, &market->jobs[slot]);
    machine->settled = market->now;
}

static void place(qbid_market_t *market, qb_market_slot_t slot, uint32_t index)
{
    qb_market_job_t *job = &market->jobs[slot];
    qb_market_machine_t *machine = &market->machines[index];
    qb_market_position_t position;

    job->share = qb_packing_share(market, index, &job->terms);

    double key = priority(&job->terms, job->share);
    settle_overruns(market, machine);
    qb_queue_probe(&market->queues, &machine->queue, 1, key, &position);
    job->compensation =
        job->share * qb_hours(job->terms.duration) * position.bids_behind;
    job->rate = job->share * machine->ask;
    qb_exclusive_join(market, slot, index, key);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    settle_overruns(market, &market->machines[market->jobs[slot].machine]);
    qb_exclusive_leave(market, slot);
}

static void ask(qbid_market_t *market, uint32_t machine, bool asking,
                double price)
{
    (void)asking;
    market->machines[machine].ask = price;
    qb_index_update(market, machine);
}

const qb_market_mechanism_t qb_dlgm = {
    .name = "dlgm",
    .schema = schema,
    .state_size = sizeof(dlgm_t),
    .common_schema = qb_packing_schema,
    .execution = &qb_exclusive,
    .gives_choice = true,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = qb_exclusive_start_next,
    .release_date = release_date,
    .describe = describe,
    .ask = ask,
    .keys = keys,
    .queue_of = qb_exclusive_queue_of,
    .wake = qb_exclusive_wake,
};
