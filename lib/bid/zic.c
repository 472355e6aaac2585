/* Gode and Sunder's zero-intelligence trader: any price that makes no loss. */
#include "bid/trader.h"

static double price(qbid_strategy_t *self, qb_deal_t *deal,
                    const qbid_context_t *context)
{
    qb_span_t range = {deal->decision.lowest, self->limit};
    (void)context;
    if (qb_sells(self))
        range = (qb_span_t){self->limit, qb_top_price(self, 0)};
    return qb_span_draw(range, &self->random);
}

const qb_strategy_kind_t qb_zic_kind = {.name = "zic", .price = price};
