/* Carrying a double auction's public events to the traders. */
#include "common/errors.h"
#include "market/run.h"

#include <math.h>

/* Some traders think in trading periods, which this market does not have. */
#define PERIOD HOUR

static bool listens(run_t *run, const qbid_strategy_t *strategy)
{
    qbid_strategy_info_t info = {.size = sizeof info};

    if (!run->is_auction || !strategy)
        return false;
    check_input(qbid_strategy_info(strategy, &info, &run->err), &run->err);
    return info.listens;
}

void audience_open(run_t *run)
{
    audience_t *audience = &run->audience;

    audience->buyers = g_ptr_array_new();
    audience->sellers = g_ptr_array_new();
    for (uint32_t i = 0; i < run->experiment->consumers.members->len; i++) {
        run->buyers[i].listens = listens(run, run->buyers[i].strategy);
        if (run->buyers[i].listens)
            g_ptr_array_add(audience->buyers, &run->buyers[i]);
    }
    for (uint32_t i = 0; run->sellers && i < run->experiment->machines; i++)
        if (listens(run, run->sellers[i].strategy))
            g_ptr_array_add(audience->sellers, &run->sellers[i]);

    size_t size = audience->buyers->len + audience->sellers->len;
    audience->hearing = g_new(qbid_strategy_t *, size);
    audience->active = g_new(bool, size);
}

void audience_close(run_t *run)
{
    g_ptr_array_unref(run->audience.buyers);
    g_ptr_array_unref(run->audience.sellers);
    g_free(run->audience.hearing);
    g_free(run->audience.active);
}

static double period_end(double time)
{
    return (floor(time / PERIOD) + 1) * PERIOD;
}

qbid_context_t run_context(run_t *run, const qbid_job_t *job)
{
    qbid_context_t context = {.size = sizeof context};

    check_input(qbid_market_context(run->market, job, &context, &run->err),
                &run->err);
    if (run->is_auction) {
        context.present |= QBID_CONTEXT_PERIOD_LEFT;
        context.period_left =
            CLAMP((period_end(context.now) - context.now) / PERIOD, 0, 1);
    }
    return context;
}

/* A trader with nothing to trade follows the trades, but not the quotes. */
static void broadcast(run_t *run, const qbid_event_t *event)
{
    audience_t *audience = &run->audience;
    bool for_all =
        event->kind != QBID_EVENT_BID && event->kind != QBID_EVENT_ASK;
    size_t count = 0;

    for (size_t i = 0; i < audience->buyers->len; i++) {
        buyer_t *buyer = audience->buyers->pdata[i];
        audience->hearing[count] = buyer->strategy;
        audience->active[count] = buyer_oldest_waiting(buyer) != NULL;
        count += for_all || audience->active[count];
    }
    for (size_t i = 0; i < audience->sellers->len; i++) {
        const seller_t *seller = audience->sellers->pdata[i];
        audience->hearing[count] = seller->strategy;
        audience->active[count] = seller->ticket != 0;
        count += for_all || audience->active[count];
    }
    if (count)
        check_input(qbid_strategy_broadcast(audience->hearing, audience->active,
                                            count, event, &run->err),
                    &run->err);
}

void audience_hear(run_t *run, const qbid_event_t *event)
{
    if (event->time >= run->audience.period_end) {
        broadcast(run, &(qbid_event_t){.size = sizeof *event,
                                       .kind = QBID_EVENT_PERIOD});
        run->audience.period_end = period_end(event->time);
    }
    broadcast(run, event);
    run->heard_news = true;
}

void audience_answer(run_t *run)
{
    qbid_context_t context = run_context(run, NULL);

    sellers_revise(run, &context);
    if (!run->audience.buyers->len)
        return;
    context = run_context(run, NULL);
    for (size_t i = 0; i < run->audience.buyers->len; i++)
        buyer_revise(run, run->audience.buyers->pdata[i], &context);
}
