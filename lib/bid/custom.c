/* A host's own strategy, through callbacks. */
#include "bid/kind.h"
#include "core/error.h"
#include "core/record.h"
#include "core/text/text.h"
#include "job/offer.h"

#include <stdlib.h>

typedef struct custom {
    qbid_strategy_callbacks_t callbacks;
    void *data;
    uint32_t context_size; /* As the host knows it. */
    char *saved; /* The host's bytes, from a load until it takes them. */
    size_t saved_size;
} custom_t;

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const custom_t *custom = self->state;
    qbid_context_t lent = {.size = custom->context_size};
    qb_context_write(&lent, context);
    return custom->callbacks.price(custom->data, order->host_job,
                                   &order->decision, &lent);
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

static void see_outcome(qbid_strategy_t *self, const qb_bid_order_t *order,
                        const qbid_outcome_t *outcome, double utility)
{
    const custom_t *custom = self->state;
    qbid_outcome_t lent = *outcome;
    lent.size = sizeof lent;
    if (custom->callbacks.learn_outcome)
        custom->callbacks.learn_outcome(custom->data, &order->decision, &lent,
                                        utility);
}

static void release(qbid_strategy_t *self)
{
    custom_t *custom = self->state;
    free(custom->saved);
}

bool qb_strategy_can_save(const qbid_strategy_t *self)
{
    const custom_t *custom = self->state;
    return self->kind != &qb_bid_custom_kind || self->lacks_callbacks ||
           custom->callbacks.save;
}

static void write_custom(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const custom_t *custom = self->state;
    size_t size = custom->saved_size;
    const void *bytes = self->lacks_callbacks
                            ? custom->saved
                            : custom->callbacks.save(custom->data, &size);
    writer->failed |= !bytes;
    qb_put_u32(writer, (uint32_t)size);
    qb_put_bytes(writer, bytes, size);
}

static qbid_status_t read_custom(qbid_strategy_t *self, qb_reader_t *reader,
                                 qbid_error_t *err)
{
    custom_t *custom = self->state;
    self->lacks_callbacks = true;
    custom->saved_size = qb_get_count(reader, 1, SIZE_MAX);
    const char *bytes = (const char *)qb_borrow(reader, custom->saved_size);
    if (!bytes)
        return QBID_OK;
    custom->saved = qb_copy_text(bytes, custom->saved_size);
    return custom->saved ? QBID_OK : qb_fail_memory(err);
}

const qb_strategy_kind_t qb_bid_custom_kind = {
    .name = "custom",
    .size = sizeof(custom_t),
    .release = release,
    .write = write_custom,
    .read = read_custom,
    .price = price,
    .rate_offer = rate_offer,
    .observe = observe,
    .learn = learn,
    .see_outcome = see_outcome,
};

static qbid_status_t read_callbacks(custom_t *custom,
                                    const qbid_strategy_callbacks_t *callbacks,
                                    qbid_error_t *err)
{
    QB_TRY(qb_record_read(&custom->callbacks, sizeof custom->callbacks,
                          callbacks, QB_STRATEGY_CALLBACKS_SIZE_1_0,
                          "callbacks", err));
    if (!custom->callbacks.price)
        return qb_fail(err, QBID_ERR_INVALID, "callbacks: price is NULL");
    /* A host of 1.0 may copy the context that it is lent, and pass it back. */
    custom->context_size = callbacks->size > QB_STRATEGY_CALLBACKS_SIZE_1_0
                               ? QB_SIZE_THROUGH(qbid_context_t, max_balance)
                               : QB_CONTEXT_SIZE_1_0;
    return QBID_OK;
}

static void attach(qbid_strategy_t *self, const custom_t *custom)
{
    release(self);
    *(custom_t *)self->state = *custom;
    self->listens = custom->callbacks.observe != NULL;
    self->lacks_callbacks = false;
}

qbid_status_t
qbid_strategy_new_custom(const qbid_strategy_callbacks_t *callbacks, void *data,
                         const qbid_options_t *options, qbid_strategy_t **out,
                         qbid_error_t *err)
{
    custom_t custom = {.data = data};
    QB_TRY(read_callbacks(&custom, callbacks, err));
    if (!out)
        return qb_fail_null(err);
    QB_TRY(qb_strategy_create(&qb_bid_custom_kind, options, out, err));
    attach(*out, &custom);
    return QBID_OK;
}

qbid_status_t
qbid_strategy_set_callbacks(qbid_strategy_t *strategy,
                            const qbid_strategy_callbacks_t *callbacks,
                            void *data, qbid_error_t *err)
{
    custom_t custom = {.data = data};
    if (!strategy)
        return qb_fail_null(err);
    if (strategy->kind != &qb_bid_custom_kind)
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%s' is built in, and takes no callbacks",
                       strategy->kind->name);
    QB_TRY(read_callbacks(&custom, callbacks, err));
    const custom_t *loaded = strategy->state;
    if (loaded->saved_size && !custom.callbacks.load)
        return qb_fail(err, QBID_ERR_INVALID,
                       "callbacks: load is NULL, but the host saved %zu bytes",
                       loaded->saved_size);
    if (loaded->saved && custom.callbacks.load &&
        !custom.callbacks.load(data, loaded->saved, loaded->saved_size))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "the host's load callback refused the saved bytes");
    attach(strategy, &custom);
    return QBID_OK;
}
