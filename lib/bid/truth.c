/* Truth-telling, and with "factor" any fixed multiple of the truth. */
#include "bid/kind.h"
#include "core/error.h"
#include "job/job.h"

typedef struct truth {
    double factor;
} truth_t;

static const qb_option_t schema[] = {
    {"factor", QB_OPTION_NUMBER, offsetof(truth_t, factor), 1, 0, 1000,
     "the multiple of the valuation or cost to quote", NULL},
    {0},
};

static qbid_status_t start(qbid_strategy_t *self, qbid_error_t *err)
{
    const truth_t *truth = self->state;
    (void)err;
    self->factor = truth->factor;
    return QBID_OK;
}

/* A highest bid that the host has set may cut the factor; a default may not. */
static qbid_status_t prepare(qbid_strategy_t *self, qb_bid_order_t *order,
                             qbid_error_t *err)
{
    if (qb_bid_sells(self) && self->factor < 1)
        return qb_fail(
            err, QBID_ERR_INVALID,
            "option 'factor': %g has no effect, as no ask is below the cost",
            self->factor);
    if (self->factor > 1 && order->host_job &&
        !qb_bid_order_has_allowance(order) &&
        !qb_job_has(order->host_job, QBID_JOB_MAX_BID))
        return qb_fail(err, QBID_ERR_INVALID,
                       "option 'factor': %g has no effect, as the highest bid "
                       "defaults to the valuation; give the job a higher one",
                       self->factor);
    return QBID_OK;
}

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    (void)context;
    return self->factor * order->decision.valuation;
}

const qb_strategy_kind_t qb_bid_truth_kind = {
    .name = "truth",
    .size = sizeof(truth_t),
    .schema = schema,
    .start = start,
    .prepare = prepare,
    .price = price,
};
