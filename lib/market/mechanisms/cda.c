/*
 * The continuous double auction. Each waiting job has a bid and each idle
 * machine an ask, in order of price and then time. An order that reaches the
 * best opposite one trades at the price of the one that rested.
 */
#include "market/index.h"
#include "market/lifecycle.h"
#include "market/mechanisms/exclusive.h"
#include "market/offers.h"

/* Traders that have not moved after so many repeats are not going to. */
#define MAX_IDLE_TICKS 64

typedef struct cda {
    double reserve, quote_clock;
    double last_trade;
    bool has_traded;
    uint64_t asks;
    uint32_t idle_ticks;
} cda_t;

static const qb_option_t schema[] = {
    {.name = "reserve",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(cda_t, reserve),
     .high = 1e18,
     .help = "Raise lower bids to this price per hour, and refuse a job whose "
             "highest bid is below it."},
    {.name = "quote-clock",
     .type = QB_OPTION_NUMBER,
     .offset = offsetof(cda_t, quote_clock),
     .fallback = 120,
     .high = 1e9,
     .help = "Seconds between repeats of the best unmatched quotes. At 0 "
             "nothing is repeated, and a changed quote is published at once."},
    {0},
};

static double reserve(const qbid_market_t *market)
{
    const cda_t *cda = market->state;
    return cda->reserve;
}

/* The best bid that a machine can serve, or of all for QB_NO_MACHINE; or 0. */
static qb_market_slot_t best_bid(const qbid_market_t *market, uint32_t machine)
{
    qb_market_slot_t best = 0;

    for (size_t i = 0; i < market->fit_groups.count; i++) {
        const qb_fit_group_t *group = &market->fit_groups.items[i];
        if (!group->book || (machine != QB_NO_MACHINE &&
                             !qb_fits(market, &group->fit, machine)))
            continue;
        qb_market_slot_t first = qb_queue_first(&market->queues, group->book);
        if (!best || qb_queue_precedes(&market->queues, first, best))
            best = first;
    }
    return best;
}

static qb_market_keys_t keys(const qbid_market_t *market, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];

    return (qb_market_keys_t){
        .least = machine->in_book ? machine->ask : INFINITY,
        .tie = machine->in_book ? (double)machine->ask_arrival : INFINITY};
}

static double ask_of(const qbid_market_t *market,
                     const qb_market_request_t *request, uint32_t index)
{
    const qb_market_machine_t *machine = &market->machines[index];

    if (!machine->in_book ||
        (request && !qb_fits(market, &request->fit, index)))
        return INFINITY;
    return machine->ask;
}

/* The best ask of the machines that fit, or of all for NULL. */
static uint32_t best_ask(const qbid_market_t *market,
                         const qb_market_request_t *request)
{
    return qb_index_best(market, request, qb_index_least, ask_of);
}

static qbid_event_t describe_book(const qbid_market_t *market,
                                  qb_market_slot_t bid, uint32_t ask)
{
    qbid_event_t event = {.size = sizeof event,
                          .present = QBID_EVENT_HAS_TIME,
                          .time = market->now};

    if (bid) {
        event.present |= QBID_EVENT_HAS_BEST_BID;
        event.best_bid = market->jobs[bid].terms.bid;
    }
    if (ask != QB_NO_MACHINE) {
        event.present |= QBID_EVENT_HAS_BEST_ASK;
        event.best_ask = market->machines[ask].ask;
    }
    return event;
}

/* Call this before the book changes. */
static void publish(qbid_market_t *market, qbid_event_kind_t kind, double price)
{
    qbid_event_t event = describe_book(market, best_bid(market, QB_NO_MACHINE),
                                       best_ask(market, NULL));
    event.kind = kind;
    event.price = price;
    qb_market_publish(market, &event);
}

static void set_clock(qbid_market_t *market)
{
    const cda_t *cda = market->state;

    qb_timers_set(&market->timers,
                  (qb_market_timer_t){.time = market->now + cda->quote_clock,
                                      .owner = QB_CLOCK_OWNER,
                                      .kind = QB_TIMER_CLOCK});
}

static void note_activity(qbid_market_t *market)
{
    cda_t *cda = market->state;

    cda->idle_ticks = 0;
    if (cda->quote_clock > 0 && !market->timers.places[QB_CLOCK_OWNER])
        set_clock(market);
}

/*
 * Were every changed quote published at once, each would make all the traders
 * change theirs, without end. So changes wait for the clock.
 */
static bool publishes_now(const qbid_market_t *market, bool replaces)
{
    const cda_t *cda = market->state;
    return !replaces || cda->quote_clock == 0;
}

static void trade(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine, double price)
{
    cda_t *cda = market->state;

    cda->last_trade = price;
    cda->has_traded = true;
    market->machines[machine].in_book = false;
    market->jobs[slot].rate = price;
    qb_market_assign(market, slot, machine);
    qb_exclusive_start(market, slot);
}

static qb_market_slot_t *book_of(qbid_market_t *market, qb_market_slot_t slot)
{
    return &market->fit_groups.items[market->jobs[slot].fit_group].book;
}

static void enter_bid(qbid_market_t *market, qb_market_slot_t slot,
                      uint32_t machine, bool replaces)
{
    qb_market_job_t *job = &market->jobs[slot];

    note_activity(market);
    if (machine != QB_NO_MACHINE) {
        publish(market, QBID_EVENT_ASK_TAKEN, market->machines[machine].ask);
        trade(market, slot, machine, market->machines[machine].ask);
        return;
    }
    job->bid_published = publishes_now(market, replaces);
    if (job->bid_published)
        publish(market, QBID_EVENT_BID, job->terms.bid);
    qb_queue_insert(&market->queues, book_of(market, slot), slot,
                    job->terms.bid, 0, 0);
}

static void enter_ask(qbid_market_t *market, uint32_t index, bool replaces)
{
    cda_t *cda = market->state;
    qb_market_machine_t *machine = &market->machines[index];
    qb_market_slot_t slot = best_bid(market, index);

    note_activity(market);
    if (slot && market->jobs[slot].terms.bid >= machine->ask) {
        publish(market, QBID_EVENT_BID_TAKEN, market->jobs[slot].terms.bid);
        qb_queue_remove(&market->queues, book_of(market, slot), slot);
        trade(market, slot, index, market->jobs[slot].terms.bid);
        return;
    }
    machine->ask_published = publishes_now(market, replaces);
    if (machine->ask_published)
        publish(market, QBID_EVENT_ASK, machine->ask);
    machine->in_book = true;
    machine->ask_arrival = cda->asks++;
    qb_index_update(market, index);
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    const qb_market_terms_t *terms = &request->terms;
    uint32_t machine = best_ask(market, request);

    if (machine == QB_NO_MACHINE || market->machines[machine].ask > terms->bid)
        return;

    double price = market->machines[machine].ask;
    qb_offers_add(
        offers, market, terms, machine,
        (qb_market_quote_t){.span = terms->duration,
                            .payment = price * qb_hours(terms->duration),
                            .price = price});
}

static void place(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine)
{
    enter_bid(market, slot, machine, false);
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    if (market->jobs[slot].stage != QBID_STAGE_WAITING)
        return;
    qb_queue_remove(&market->queues, book_of(market, slot), slot);
    note_activity(market);
}

static void rebid(qbid_market_t *market, qb_market_slot_t slot, double price)
{
    qb_market_job_t *job = &market->jobs[slot];

    if (price == job->terms.bid)
        return;
    qb_queue_remove(&market->queues, book_of(market, slot), slot);
    job->terms.bid = price;

    qb_market_request_t request = {
        job->terms, market->fit_groups.items[job->fit_group].fit};
    enter_bid(market, slot, qb_best_machine(market, &request), true);
}

/* The standing ask returns a step later, so that the host can change it. */
static void vacated(qbid_market_t *market, uint32_t machine)
{
    qb_market_set_machine_timer(market, machine, QB_TIMER_IDLE, market->now);
}

static void provider_added(qbid_market_t *market, uint32_t machine)
{
    enter_ask(market, machine, true);
}

static void ask(qbid_market_t *market, uint32_t index, bool asking,
                double price)
{
    qb_market_machine_t *machine = &market->machines[index];
    bool replaces = machine->in_book;

    if (replaces && asking && price == machine->ask)
        return;
    machine->asking = asking;
    machine->ask = price;
    machine->in_book = false;
    qb_index_update(market, index);
    if (machine->running)
        return;
    qb_timers_cancel(&market->timers, qb_machine_owner(index));
    if (asking)
        enter_ask(market, index, replaces);
}

static void repeat(qbid_market_t *market, qbid_event_t event,
                   qbid_event_kind_t kind, double price, bool *published)
{
    event.kind = kind;
    event.price = price;
    event.repeated = *published;
    *published = true;
    qb_market_publish(market, &event);
}

static void tick(qbid_market_t *market)
{
    cda_t *cda = market->state;
    qb_market_slot_t slot = best_bid(market, QB_NO_MACHINE);
    uint32_t machine = best_ask(market, NULL);
    qbid_event_t book = describe_book(market, slot, machine);

    if (machine != QB_NO_MACHINE)
        repeat(market, book, QBID_EVENT_ASK, book.best_ask,
               &market->machines[machine].ask_published);
    if (slot)
        repeat(market, book, QBID_EVENT_BID, book.best_bid,
               &market->jobs[slot].bid_published);
    if (++cda->idle_ticks < MAX_IDLE_TICKS)
        set_clock(market);
}

static qbid_status_t wake(qbid_market_t *market, const qb_market_timer_t *timer,
                          qbid_error_t *err)
{
    (void)err;
    if (timer->owner == QB_CLOCK_OWNER)
        tick(market);
    else if (market->machines[timer->owner / 2].asking)
        enter_ask(market, timer->owner / 2, false);
    return QBID_OK;
}

static qb_market_slot_t *queue_of(qbid_market_t *market, qb_market_slot_t slot)
{
    return market->jobs[slot].stage == QBID_STAGE_WAITING
               ? book_of(market, slot)
               : NULL;
}

static void transfer(qb_transfer_t io, void *state)
{
    cda_t *cda = state;

    qb_transfer_amount(io, &cda->last_trade);
    qb_transfer_flag(io, &cda->has_traded);
    qb_transfer_u64(io, &cda->asks);
    qb_transfer_u32(io, &cda->idle_ticks, MAX_IDLE_TICKS);
}

static void describe(const qbid_market_t *market,
                     const qb_market_request_t *truthful,
                     qbid_context_t *context)
{
    const cda_t *cda = market->state;
    qb_market_slot_t slot = best_bid(market, QB_NO_MACHINE);
    uint32_t machine = best_ask(market, truthful);

    if (slot) {
        context->present |= QBID_CONTEXT_BEST_BID;
        context->best_bid = market->jobs[slot].terms.bid;
    }
    if (machine != QB_NO_MACHINE) {
        context->present |= QBID_CONTEXT_BEST_ASK | QBID_CONTEXT_PRICE;
        context->best_ask = context->price = market->machines[machine].ask;
    } else if (cda->has_traded) {
        context->present |= QBID_CONTEXT_PRICE;
        context->price = cda->last_trade;
    }
}

const qb_market_mechanism_t qb_cda = {
    .name = "cda",
    .schema = schema,
    .state_size = sizeof(cda_t),
    .execution = &qb_exclusive,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = vacated,
    .provider_added = provider_added,
    .reserve = reserve,
    .describe = describe,
    .ask = ask,
    .rebid = rebid,
    .wake = wake,
    .keys = keys,
    .queue_of = queue_of,
    .transfer = transfer,
};
