/*
 * The providers' agents. In the auction one asks whenever its machine falls
 * idle. In DLGM it posts a new price after each sale.
 */
#include "sim/experiment/run.h"

/* `status` is what the strategy answered with `ask`. */
static qbid_status_t post(qbid_experiment_t *run, qb_experiment_agent_t *seller,
                          qbid_status_t status, const qbid_bid_t *ask)
{
    /* Only an auction lets a seller stay out; elsewhere it asks its limit. */
    bool abstains = status == QBID_DONE && run->is_auction;
    qbid_bid_t order =
        QBID_BID(status == QBID_DONE ? seller->limit : ask->price);

    if (status != QBID_DONE)
        QB_TRY(status);
    if (abstains ? isnan(seller->price) : order.price == seller->price)
        return QBID_OK;
    seller->price = abstains ? NAN : order.price;
    return qbid_market_ask(run->market,
                           (uint64_t)(seller - run->sellers.agents),
                           abstains ? NULL : &order, &run->err);
}

qbid_status_t qb_seller_ask(qbid_experiment_t *run,
                            qb_experiment_agent_t *seller)
{
    qbid_context_t context = qb_experiment_context(run, NULL);
    qbid_bid_t ask = {.size = sizeof ask};

    return post(run, seller,
                qbid_strategy_ask(seller->strategy, seller->limit, &context,
                                  &ask, &seller->ticket, &run->err),
                &ask);
}

qbid_status_t qb_seller_sell(qbid_experiment_t *run,
                             qb_experiment_entry_t *entry, uint64_t provider)
{
    if (!run->sellers.count || !run->sellers.agents[provider].strategy)
        return QBID_OK;

    qb_experiment_agent_t *seller = &run->sellers.agents[provider];
    entry->seller = (uint32_t)provider;
    entry->in_seller = seller->ticket;
    seller->ticket = 0;
    return run->is_auction ? QBID_OK : qb_seller_ask(run, seller);
}

qbid_status_t qb_seller_finish(qbid_experiment_t *run,
                               const qb_experiment_entry_t *entry,
                               const qbid_notice_t *notice)
{
    if (!entry->in_seller)
        return QBID_OK;

    qb_experiment_agent_t *seller = &run->sellers.agents[entry->seller];
    qbid_outcome_t sale = *notice->outcome;
    sale.present &= ~(uint32_t)QBID_OUTCOME_SUBMIT;
    sale.submit = 0;
    sale.task = 0;
    sale.paid = notice->earned;
    if (isnan(entry->record.start))
        QB_TRY(qbid_strategy_cancel(seller->strategy, entry->in_seller,
                                    &run->err));
    else
        QB_TRY(qbid_strategy_update(seller->strategy, entry->in_seller, &sale,
                                    &run->err));
    return run->is_auction ? qb_seller_ask(run, seller) : QBID_OK;
}

qbid_status_t qb_sellers_revise(qbid_experiment_t *run)
{
    qbid_context_t context = qb_experiment_context(run, NULL);

    for (size_t i = 0; i < qb_experiment_followers(run); i++) {
        qb_experiment_agent_t *seller = qb_experiment_follower(run, i);
        qbid_bid_t ask = {.size = sizeof ask};
        if (seller->ticket)
            QB_TRY(post(run, seller,
                        qbid_strategy_revise(seller->strategy, seller->ticket,
                                             &context, &ask, &run->err),
                        &ask));
    }
    run->first_follower += qb_experiment_followers(run);
    if (run->first_follower >= run->sellers.count)
        run->first_follower -= run->sellers.count;
    return QBID_OK;
}
