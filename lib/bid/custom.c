/* A host's own strategy, through callbacks. */
#include "bid/kind.h"
#include "core/error.h"
#include "core/record.h"

typedef struct custom {
    qbid_strategy_callbacks_t callbacks;
    void *data;
} custom_t;

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const custom_t *custom = self->state;
    return custom->callbacks.price(custom->data, order->host_job,
                                   &order->decision, context);
}

static double rate_offer(const qbid_strategy_t *self,
                         const qb_bid_order_t *order, const qbid_offer_t *offer,
                         double utility)
{
    const custom_t *custom = self->state;
    if (!custom->callbacks.rate_offer)
        return utility;
    return custom->callbacks.rate_offer(custom->data, &order->decision, offer,
                                        utility);
}

static void observe(qbid_strategy_t *self, const qbid_event_t *event,
                    bool active)
{
    const custom_t *custom = self->state;
    custom->callbacks.observe(custom->data, event, active);
}

static qbid_status_t learn(qbid_strategy_t *self, const qb_bid_order_t *order,
                           const qb_bid_result_t *result, qbid_error_t *err)
{
    const custom_t *custom = self->state;
    (void)err;
    if (custom->callbacks.learn)
        custom->callbacks.learn(custom->data, &order->decision,
                                result->utility);
    return QBID_OK;
}

const qb_strategy_kind_t qb_bid_custom_kind = {
    .name = "custom",
    .size = sizeof(custom_t),
    .price = price,
    .rate_offer = rate_offer,
    .observe = observe,
    .learn = learn,
};

qbid_status_t
qbid_strategy_new_custom(const qbid_strategy_callbacks_t *callbacks, void *data,
                         const qbid_options_t *options, qbid_strategy_t **out,
                         qbid_error_t *err)
{
    custom_t custom = {.data = data};
    QB_TRY(qb_record_read(&custom.callbacks, sizeof custom.callbacks, callbacks,
                          QB_STRATEGY_CALLBACKS_SIZE_1_0, "callbacks", err));
    if (!custom.callbacks.price)
        return qb_fail(err, QBID_ERR_INVALID, "callbacks: price is NULL");
    if (!out)
        return qb_fail_null(err);
    QB_TRY(qb_strategy_create(&qb_bid_custom_kind, options, out, err));
    *(custom_t *)(*out)->state = custom;
    (*out)->listens = custom.callbacks.observe != NULL;
    return QBID_OK;
}
