/* Truth-telling, and with "factor" any fixed multiple of the truth. */
#include "bid/kind.h"

typedef struct truth {
    double factor;
} truth_t;

static const qb_option_t schema[] = {
    {"factor", QB_OPTION_NUMBER, offsetof(truth_t, factor), 1, 0, 1000,
     "the multiple of the valuation or cost to quote", NULL},
    {0},
};

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const truth_t *truth = self->state;
    (void)context;
    return truth->factor * order->decision.valuation;
}

const qb_strategy_kind_t qb_bid_truth_kind = {
    .name = "truth",
    .size = sizeof(truth_t),
    .schema = schema,
    .price = price,
};
