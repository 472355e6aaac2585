/* Gode and Sunder's zero-intelligence trader: any price that makes no loss. */
#include "bid/traders/trader.h"

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    qb_bid_span_t range = {order->decision.lowest, self->limit};
    (void)context;
    if (qb_bid_sells(self))
        range = (qb_bid_span_t){self->limit, qb_bid_top_price(self, 0)};
    return qb_bid_span_draw(range, &self->random);
}

const qb_strategy_kind_t qb_bid_zic_kind = {.name = "zic", .price = price};
