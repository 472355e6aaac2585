/*
 * The providers' agents. In the auction one asks whenever its machine falls
 * idle. In DLGM it posts a new price after each sale.
 */
#include "common/errors.h"
#include "market/run.h"

#include <math.h>

static void post(run_t *run, seller_t *seller, qbid_status_t status,
                 const qbid_bid_t *ask)
{
    /* Only an auction lets a seller stay out; elsewhere it asks its limit. */
    bool abstains = status == QBID_DONE && run->is_auction;
    qbid_bid_t order =
        QBID_BID(status == QBID_DONE ? seller->limit : ask->price);

    if (status != QBID_DONE)
        check_input(status, &run->err);
    if (abstains ? isnan(seller->price) : order.price == seller->price)
        return;
    seller->price = abstains ? NAN : order.price;
    check_input(qbid_market_ask(run->market, (uint64_t)(seller - run->sellers),
                                abstains ? NULL : &order, &run->err),
                &run->err);
}

static void ask_anew(run_t *run, seller_t *seller)
{
    qbid_context_t context = run_context(run, NULL);
    qbid_bid_t ask = {.size = sizeof ask};

    post(run, seller,
         qbid_strategy_ask(seller->strategy, seller->limit, &context, &ask,
                           &seller->ticket, &run->err),
         &ask);
}

void sellers_open(run_t *run)
{
    const experiment_t *experiment = run->experiment;
    qbid_random_t costs;

    if (!run->is_auction && !(run->gives_choice && experiment->sellers_chosen))
        return;
    qbid_random_seed(&costs, run->plan.seed, STREAM_COSTS);
    run->sellers = g_new0(seller_t, experiment->machines);
    for (uint32_t i = 0; i < experiment->machines; i++) {
        seller_t *seller = &run->sellers[i];
        double drawn = LOWEST_COST + (HIGHEST_COST - LOWEST_COST) *
                                         qbid_random_uniform(&costs);
        seller->strategy =
            make_strategy(experiment, &run->plan, SIDE_SELLER, i);
        if (!seller->strategy)
            continue;
        seller->limit = stated_cost(experiment, i);
        if (seller->limit <= 0)
            seller->limit = seller->drawn_cost = drawn;
        ask_anew(run, seller);
    }
}

void sellers_sell(run_t *run, entry_t *entry, uint64_t provider)
{
    seller_t *seller = run->sellers ? &run->sellers[provider] : NULL;

    if (!seller || !seller->strategy)
        return;
    entry->provider = (uint32_t)provider;
    entry->in_seller = seller->ticket;
    seller->ticket = 0;
    if (!run->is_auction)
        ask_anew(run, seller);
}

void sellers_finish(run_t *run, entry_t *entry, const qbid_notice_t *notice)
{
    if (!entry->in_seller)
        return;

    seller_t *seller = &run->sellers[entry->provider];
    qbid_outcome_t sale = *notice->outcome;
    sale.present &= ~(uint32_t)QBID_OUTCOME_SUBMIT;
    sale.submit = 0;
    sale.paid = notice->earned;
    check_input(isnan(entry->start)
                    ? qbid_strategy_cancel(seller->strategy, entry->in_seller,
                                           &run->err)
                    : qbid_strategy_update(seller->strategy, entry->in_seller,
                                           &sale, &run->err),
                &run->err);
    if (run->is_auction)
        ask_anew(run, seller);
}

void sellers_revise(run_t *run, const qbid_context_t *context)
{
    for (uint32_t i = 0; i < run->experiment->machines; i++) {
        seller_t *seller = &run->sellers[i];
        qbid_bid_t ask = {.size = sizeof ask};
        if (seller->ticket)
            post(run, seller,
                 qbid_strategy_revise(seller->strategy, seller->ticket, context,
                                      &ask, &run->err),
                 &ask);
    }
}

void sellers_close(run_t *run)
{
    for (uint32_t i = 0; run->sellers && i < run->experiment->machines; i++)
        if (run->sellers[i].ticket)
            check_input(qbid_strategy_cancel(run->sellers[i].strategy,
                                             run->sellers[i].ticket, &run->err),
                        &run->err);
}

void sellers_reconsider(run_t *run)
{
    double now = qbid_market_now(run->market);

    if (!run->sellers || now < run->sellers_revised + HOUR)
        return;

    qbid_context_t context = run_context(run, NULL);
    run->sellers_revised = now;
    sellers_revise(run, &context);
}
