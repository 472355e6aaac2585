/*
 * The adaptive strategy: a contextual bandit over multiples of the valuation
 * for each of the policy's classes, or pacing where there is an allowance, and
 * a reputation for each provider.
 */
#include "bid/adaptive/pacing.h"
#include "bid/adaptive/price_model.h"
#include "bid/adaptive/reputation.h"
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/state/table_codec.h"

#include <stdlib.h>

typedef struct adaptive {
    qb_bid_exploration_t exploration;
    uint32_t max_classes;
    qb_table_t classes; /* Of class_t, under an order's group. */
    qb_bid_reputations_t reputations;
    qb_bid_pacing_t pacing;
} adaptive_t;

/* Too large to lie in a table that doubles. */
typedef struct job_class {
    qb_bid_model_t *model;
} class_t;

static const qb_option_t schema[] = {
    {"exploration", QB_OPTION_NUMBER, offsetof(adaptive_t, exploration.rate), 1,
     0, 10, "how readily it tries a price that it is unsure of", NULL},
    {"caution", QB_OPTION_COUNT, offsetof(adaptive_t, exploration.caution), 128,
     1, 1e9,
     "the outcomes that it needs for each step below the valuation, in a "
     "market without congestion",
     NULL},
    {"reserve", QB_OPTION_NUMBER, offsetof(adaptive_t, pacing.reserve), 21600,
     0, 1e9,
     "under an allowance, a job that was nearly free counts as having paid its "
     "bid for this many seconds; 0 spends all the money",
     NULL},
    {"max-classes", QB_OPTION_COUNT, offsetof(adaptive_t, max_classes), 64, 1,
     65536,
     "the most of a policy's classes to keep, at 30 KB each; the longest idle "
     "go first",
     NULL},
    {0},
};

static qbid_status_t start(qbid_strategy_t *self, qbid_error_t *err)
{
    adaptive_t *adaptive = self->state;
    (void)err;
    qb_table_init(&adaptive->classes, sizeof(class_t));
    qb_bid_reputations_init(&adaptive->reputations);
    return QBID_OK;
}

static void release(qbid_strategy_t *self)
{
    adaptive_t *adaptive = self->state;
    for (class_t *one = qb_table_oldest(&adaptive->classes); one;
         one = qb_table_next(&adaptive->classes, one))
        free(one->model);
    qb_table_release(&adaptive->classes);
    qb_table_release(&adaptive->reputations.table);
}

static size_t extra_bytes(const qbid_strategy_t *self)
{
    const adaptive_t *adaptive = self->state;
    return qb_table_bytes(&adaptive->classes) +
           adaptive->classes.count * sizeof(qb_bid_model_t) +
           qb_table_bytes(&adaptive->reputations.table);
}

static qbid_status_t prepare(qbid_strategy_t *self, qb_bid_order_t *order,
                             qbid_error_t *err)
{
    adaptive_t *adaptive = self->state;
    qb_table_t *classes = &adaptive->classes;
    if (qb_bid_order_has_allowance(order))
        return QBID_OK;
    class_t *known = qb_table_find(classes, order->group);
    if (known) {
        qb_table_touch(classes, known);
        return QBID_OK;
    }
    class_t fresh = {0};
    if (classes->count >= adaptive->max_classes)
        fresh = *(class_t *)qb_table_oldest(classes);
    else if (qb_table_reserve(classes, 1))
        fresh.model = malloc(sizeof *fresh.model);
    if (!fresh.model)
        return qb_fail_memory(err);
    qb_bid_model_init(fresh.model, qb_bid_sells(self));
    *(class_t *)qb_table_use(classes, order->group, adaptive->max_classes) =
        fresh;
    return QBID_OK;
}

/* NULL if the class has made way for another since the order was opened. */
static qb_bid_model_t *model_of(const adaptive_t *adaptive,
                                const qb_bid_order_t *order)
{
    const class_t *known = qb_table_find(&adaptive->classes, order->group);
    return known ? known->model : NULL;
}

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    adaptive_t *adaptive = self->state;
    (void)context;
    if (qb_bid_order_has_allowance(order))
        return qb_bid_pacing_price(&adaptive->pacing, order);
    qb_bid_model_t *model = model_of(adaptive, order);
    if (!model)
        return order->decision.valuation;
    return qb_bid_model_price(model, self, order, adaptive->exploration);
}

/* A tier's wait depends on the load; a timed offer has allowed for it. */
static uint64_t reputation_key(const qb_bid_order_t *order, uint64_t provider,
                               bool is_timed)
{
    if (is_timed)
        return provider;
    double load = qb_bid_context_load(&order->context);
    uint64_t level = (uint64_t)(load >= 1) + (load >= 2);
    return qb_hash_add(qb_hash_add(order->group, provider), level);
}

static double rate_offer(const qbid_strategy_t *self,
                         const qb_bid_order_t *order, const qbid_offer_t *offer,
                         double utility)
{
    const adaptive_t *adaptive = self->state;
    bool is_timed = qb_bid_offer_is_timed(offer);
    double shortfall = qb_bid_reputation_shortfall(
        &adaptive->reputations,
        reputation_key(order, offer->provider, is_timed), is_timed);
    return utility - shortfall * order->decision.valuation;
}

static qbid_status_t learn(qbid_strategy_t *self, const qb_bid_order_t *order,
                           const qb_bid_result_t *result, qbid_error_t *err)
{
    adaptive_t *adaptive = self->state;
    if (order->has_offer &&
        !qb_bid_reputation_learn(
            &adaptive->reputations,
            reputation_key(order, order->provider, order->offer_is_timed),
            order->offer_is_timed,
            (order->offer_utility - result->utility) /
                order->decision.valuation))
        return qb_fail_memory(err);
    qb_bid_model_t *model = model_of(adaptive, order);
    if (qb_bid_order_has_allowance(order))
        qb_bid_pacing_learn(&adaptive->pacing, order, result->paid);
    else if (model)
        qb_bid_model_learn(model, self, order, result);
    return QBID_OK;
}

static void write_class(qb_writer_t *writer, const void *record)
{
    const class_t *one = record;
    qb_bid_model_write(one->model, writer);
}

static qbid_status_t read_class(void *record, void *data, qb_reader_t *reader,
                                qbid_error_t *err)
{
    class_t *one = record;
    (void)data;
    one->model = malloc(sizeof *one->model);
    if (!one->model)
        return qb_fail_memory(err);
    qb_bid_model_read(one->model, reader);
    return QBID_OK;
}

static void write_adaptive(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const adaptive_t *adaptive = self->state;
    qb_put_table(writer, &adaptive->classes, write_class);
    qb_bid_pacing_write(&adaptive->pacing, writer);
    qb_bid_reputations_write(&adaptive->reputations, writer);
}

static qbid_status_t read_adaptive(qbid_strategy_t *self, qb_reader_t *reader,
                                   qbid_error_t *err)
{
    adaptive_t *adaptive = self->state;
    QB_TRY(qb_get_table(reader, &adaptive->classes, adaptive->max_classes,
                        read_class, NULL, err));
    if (reader->version > 1)
        qb_bid_pacing_read(&adaptive->pacing, reader);
    return qb_bid_reputations_read(&adaptive->reputations, reader, err);
}

const qb_strategy_kind_t qb_bid_adaptive_kind = {
    .name = "adaptive",
    .size = sizeof(adaptive_t),
    .schema = schema,
    .keeps_price = true,
    .start = start,
    .release = release,
    .extra_bytes = extra_bytes,
    .write = write_adaptive,
    .read = read_adaptive,
    .prepare = prepare,
    .price = price,
    .rate_offer = rate_offer,
    .learn = learn,
};
