/* Tesauro and Bredin's GDX, which holds out while it has chances left. */
#include "bid/belief.h"

/* At the usual discount, further chances are worth under a thousandth. */
#define MAX_CHANCES 100

typedef struct gdx {
    qb_belief_t belief;
    double discount;
    uint32_t chances;
} gdx_t;

static const qb_option_t schema[] = {
    {"discount", QB_OPTION_NUMBER, offsetof(gdx_t, discount), 0.9, 0, 1,
     "what a surplus is worth if it comes one chance later", NULL},
    {"chances", QB_OPTION_COUNT, offsetof(gdx_t, chances), 10, 1, MAX_CHANCES,
     "the chances to quote that are left, if the context does not say", NULL},
    {0},
};

static double price(qbid_strategy_t *self, qb_deal_t *deal,
                    const qbid_context_t *context)
{
    const gdx_t *gdx = self->state;
    qb_outlook_t outlook = {true, gdx->chances, gdx->discount};
    (void)deal;
    if (context->present & QBID_CONTEXT_CHANCES)
        outlook.chances = (uint32_t)qb_clamp(context->chances, 1, MAX_CHANCES);
    return qb_belief_price(self, context, outlook);
}

const qb_strategy_kind_t qb_gdx_kind = {
    .name = "gdx",
    .size = sizeof(gdx_t),
    .schema = schema,
    .write = qb_belief_write,
    .read = qb_belief_read,
    .price = price,
    .observe = qb_belief_observe,
};
