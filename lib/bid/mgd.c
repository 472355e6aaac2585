/* Tesauro and Das's GD, whose belief is bounded by the previous period. */
#include "bid/belief.h"

static double price(qbid_strategy_t *self, qb_deal_t *deal,
                    const qbid_context_t *context)
{
    (void)deal;
    return qb_belief_price(self, context,
                           (qb_outlook_t){.bounded = true, .chances = 1});
}

const qb_strategy_kind_t qb_mgd_kind = {
    .name = "mgd",
    .size = sizeof(qb_belief_t),
    .write = qb_belief_write,
    .read = qb_belief_read,
    .price = price,
    .observe = qb_belief_observe,
};
