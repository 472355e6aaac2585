/* Gathering the offers of a mechanism, in the loop over its machines. */
#ifndef QB_MARKET_OFFERS_H
#define QB_MARKET_OFFERS_H

#include "core/record.h"
#include "market/state.h"

#define QB_NO_OFFERS \
    ((qb_market_offers_t){.only = QB_NO_MACHINE, .best = QB_NO_MACHINE})

static inline double qb_quote_cost(const qb_market_terms_t *terms,
                                   const qb_market_quote_t *quote)
{
    return qb_hours(terms->valuation) * (quote->wait + quote->span) +
           quote->payment;
}

static inline void qb_offers_add(qb_market_offers_t *offers,
                                 const qbid_market_t *market,
                                 const qb_market_terms_t *terms,
                                 uint32_t machine, qb_market_quote_t quote)
{
    double cost = qb_quote_cost(terms, &quote);

    if (offers->only != QB_NO_MACHINE && offers->only != machine)
        return;
    if (!offers->count || cost < offers->best_cost) {
        offers->best = machine;
        offers->best_cost = cost;
        offers->best_quote = quote;
    }
    if (offers->records) {
        qbid_offer_t offer = {
            .present = QBID_OFFER_START | QBID_OFFER_COMPLETION |
                       QBID_OFFER_PAYMENT | QBID_OFFER_PRICE,
            .provider = machine,
            .start = market->now + quote.wait,
            .completion = market->now + quote.wait + quote.span,
            .payment = quote.payment,
            .price = quote.price,
        };
        qb_record_write_at(offers->records, offers->stride, offers->count,
                           &offer, sizeof offer);
    }
    offers->count++;
}

/* The machine whose offer costs least; QB_NO_MACHINE if there is none. */
static inline uint32_t qb_best_machine(const qbid_market_t *market,
                                       const qb_market_request_t *request)
{
    qb_market_offers_t offers = QB_NO_OFFERS;
    market->mechanism->quote(market, request, &offers);
    return offers.best;
}

#endif
