/* A host's own mechanism, which is asked whenever a job could start. */
#include "core/collections/array.h"
#include "core/error.h"
#include "core/record.h"
#include "market/lifecycle.h"
#include "market/market.h"
#include "market/mechanisms/exclusive.h"

#include <inttypes.h>
#include <stdlib.h>

#define CALLBACKS_SIZE_1_1 QB_SIZE_THROUGH(qbid_mechanism_callbacks_t, allocate)

typedef struct custom {
    qbid_mechanism_callbacks_t callbacks;
    void *data;
    qb_market_slot_t *slots;
    qbid_waiting_job_t *jobs;
    qbid_idle_provider_t *providers;
    size_t slot_capacity, job_capacity, provider_capacity;
} custom_t;

static void release(qbid_market_t *market)
{
    custom_t *custom = market->state;

    free(custom->slots);
    free(custom->jobs);
    free(custom->providers);
}

static void ask_host_at(qbid_market_t *market, double time)
{
    qb_timers_set(&market->timers, (qb_market_timer_t){.time = time,
                                                       .owner = QB_CLOCK_OWNER,
                                                       .kind = QB_TIMER_PLAN});
}

static void quote(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers)
{
    (void)market;
    (void)request;
    (void)offers;
}

static void changed(qbid_market_t *market, uint32_t machine)
{
    (void)machine;
    ask_host_at(market, market->now);
}

static void place(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine)
{
    qb_queue_insert(&market->queues, &market->book, slot, 0, 0, 0);
    changed(market, machine);
}

static qb_market_slot_t *queue_of(qbid_market_t *market, qb_market_slot_t slot)
{
    return market->jobs[slot].stage == QBID_STAGE_WAITING ? &market->book
                                                          : NULL;
}

static void leave(qbid_market_t *market, qb_market_slot_t slot)
{
    if (queue_of(market, slot))
        qb_queue_remove(&market->queues, &market->book, slot);
    ask_host_at(market, market->now);
}

static void ask(qbid_market_t *market, uint32_t machine, bool asking,
                double price)
{
    (void)asking;
    market->machines[machine].ask = price;
    changed(market, machine);
}

static void rebid(qbid_market_t *market, qb_market_slot_t slot, double price)
{
    market->jobs[slot].terms.bid = price;
    ask_host_at(market, market->now);
}

/* False if memory runs out. With no idle provider, it lists no job. */
static bool list_round(const qbid_market_t *market, qbid_round_t *round)
{
    custom_t *custom = market->state;
    size_t waiting = market->job_counts[QBID_STAGE_WAITING];

    if (!qb_reserve(custom->slots, custom->slot_capacity, waiting) ||
        !qb_reserve(custom->jobs, custom->job_capacity, waiting) ||
        !qb_reserve(custom->providers, custom->provider_capacity,
                    market->machine_count))
        return false;
    round->jobs = custom->jobs;
    round->providers = custom->providers;
    for (uint32_t i = 0; waiting && i < market->machine_count; i++)
        if (!market->machines[i].running)
            custom->providers[round->provider_count++] =
                (qbid_idle_provider_t){i, market->machines[i].ask};
    if (round->provider_count)
        round->job_count = qb_queue_list(&market->queues, market->book,
                                         -INFINITY, custom->slots, waiting);
    for (size_t i = 0; i < round->job_count; i++) {
        const qb_market_job_t *job = &market->jobs[custom->slots[i]];
        custom->jobs[i] =
            (qbid_waiting_job_t){job->ticket,         job->tag,
                                 job->submit,         job->terms.bid,
                                 job->terms.duration, job->terms.max_payment};
    }
    return true;
}

static qbid_status_t start(qbid_market_t *market, const qbid_award_t *award,
                           qbid_error_t *err)
{
    qb_market_slot_t slot = qb_market_find(market, award->ticket);

    QB_TRY(qb_check_not_negative(award->price, "the mechanism's price", err));
    QB_TRY(qb_check_not_negative(award->fee, "the mechanism's fee", err));
    if (!slot || !queue_of(market, slot))
        return qb_fail(err, QBID_ERR_INVALID,
                       "the mechanism chose ticket %" PRIu64
                       ", which is not waiting",
                       award->ticket);
    if (!qbid_market_fits(market, award->ticket, award->provider) ||
        market->machines[award->provider].running)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the mechanism chose provider %" PRIu64
                       ", which is not idle or does not fit the job",
                       award->provider);
    leave(market, slot);
    market->jobs[slot].rate = award->price;
    market->jobs[slot].fee = award->fee;
    qb_market_assign(market, slot, (uint32_t)award->provider);
    qb_exclusive_start(market, slot);
    return QBID_OK;
}

static qbid_status_t wake(qbid_market_t *market, const qb_market_timer_t *timer,
                          qbid_error_t *err)
{
    const custom_t *custom = market->state;
    qbid_round_t round = {
        .size = sizeof round, .now = timer->time, .market = market};
    qbid_award_t award = {.size = sizeof award};

    if (!list_round(market, &round))
        return qb_fail_memory(err);
    if (!round.job_count)
        return QBID_OK;
    if (!custom->callbacks.allocate)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a custom market that was loaded needs "
                       "qbid_market_set_callbacks()");
    custom->callbacks.allocate(custom->data, &round, &award);
    if (award.ticket)
        return start(market, &award, err);
    if (award.wake == 0 || award.wake == INFINITY)
        return QBID_OK;
    QB_TRY(qb_check_time(award.wake, "the mechanism's time to wake", err));
    if (award.wake <= market->now)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the mechanism's time to wake is not after the clock's");
    ask_host_at(market, award.wake);
    return QBID_OK;
}

const qb_market_mechanism_t qb_custom_market = {
    .name = "custom",
    .state_size = sizeof(custom_t),
    .execution = &qb_exclusive,
    .quote = quote,
    .place = place,
    .leave = leave,
    .vacated = changed,
    .release = release,
    .queue_of = queue_of,
    .provider_added = changed,
    .ask = ask,
    .rebid = rebid,
    .wake = wake,
};

qbid_status_t
qbid_market_set_callbacks(qbid_market_t *market,
                          const qbid_mechanism_callbacks_t *callbacks,
                          void *data, qbid_error_t *err)
{
    qbid_mechanism_callbacks_t ours;

    if (!market)
        return qb_fail_null(err);
    QB_TRY(qb_record_read(&ours, sizeof ours, callbacks, CALLBACKS_SIZE_1_1,
                          "callbacks", err));
    if (!ours.allocate)
        return qb_fail(err, QBID_ERR_INVALID, "callbacks: allocate is NULL");
    if (market->mechanism != &qb_custom_market)
        return qb_fail(err, QBID_ERR_REFUSED, "%s is a built-in mechanism",
                       market->mechanism->name);

    custom_t *custom = market->state;
    custom->callbacks = ours;
    custom->data = data;
    return QBID_OK;
}

qbid_status_t
qbid_market_new_custom(const qbid_mechanism_callbacks_t *callbacks, void *data,
                       qbid_market_t **out, qbid_error_t *err)
{
    qbid_market_t *market = NULL;

    if (!out)
        return qb_fail_null(err);
    QB_TRY(qb_market_make(&qb_custom_market, NULL, &market, err));

    qbid_status_t status =
        qbid_market_set_callbacks(market, callbacks, data, err);
    if (status == QBID_OK)
        *out = market;
    else
        qbid_market_free(market);
    return status;
}
