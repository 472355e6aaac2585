/*
 * Borissov and Wirström's Q-Strategy. A state is a job's class, and an action
 * is the bid in percent of the valuation, or the cost in percent of the ask.
 */
#include "bid/classes.h"
#include "bid/kind.h"
#include "bid/q/qtable.h"
#include "core/error.h"
#include "core/random.h"
#include "core/state/table_codec.h"

#define PERCENT 100
#define MAX_CEILING 40
#define MAX_PROVIDERS 65536

enum {
    LOGARITHMIC,
    EXACT,
    TOLERANCE
};

typedef struct q {
    double epsilon, scale, ceiling, tolerance;
    int classes;
    qbid_qtable_t table;
    qb_bid_centres_t centres;
    qb_table_t providers; /* Those that it has used. */
} q_t;

static const char *const class_names[] = {"logarithmic", "exact", "tolerance",
                                          NULL};

static const qb_option_t schema[] = {
    {"epsilon", QB_OPTION_NUMBER, offsetof(q_t, epsilon), 0.1, 0, 1,
     "the chance to explore, for a bid and for an offer", NULL},
    {"scale", QB_OPTION_NUMBER, offsetof(q_t, scale), 0.5, 0.01, 1,
     "explore bids from this share of the valuation, or asks up to the cost "
     "divided by it",
     NULL},
    {"ceiling", QB_OPTION_NUMBER, offsetof(q_t, ceiling), 1, 1, MAX_CEILING,
     "explore bids up to this multiple of the valuation, where the job's "
     "highest bid allows",
     NULL},
    {"classes", QB_OPTION_CHOICE, offsetof(q_t, classes), LOGARITHMIC, 0, 0,
     "which jobs share experience, unless a policy says", class_names},
    {"tolerance", QB_OPTION_NUMBER, offsetof(q_t, tolerance), 0.5, 0.001, 1000,
     "with classes=tolerance, the share by which durations and valuations may "
     "differ from those of a class's first job",
     NULL},
    {0},
};

static qbid_status_t start(qbid_strategy_t *self, qbid_error_t *err)
{
    q_t *q = self->state;
    (void)err;
    self->factor = q->ceiling;
    qb_qtable_init(&q->table);
    qb_bid_centres_init(&q->centres, q->tolerance,
                        q->table.settings.max_states);
    qb_table_init(&q->providers, 0);
    return QBID_OK;
}

static void release(qbid_strategy_t *self)
{
    q_t *q = self->state;
    qb_qtable_release(&q->table);
    qb_table_release(&q->centres.table);
    qb_table_release(&q->providers);
}

static size_t extra_bytes(const qbid_strategy_t *self)
{
    const q_t *q = self->state;
    return qb_qtable_bytes(&q->table) + qb_table_bytes(&q->centres.table) +
           qb_table_bytes(&q->providers);
}

static qbid_status_t classify(qbid_strategy_t *self, qb_bid_order_t *order,
                              qbid_error_t *err)
{
    q_t *q = self->state;
    uint64_t *job_class = &order->decision.job_class;
    if (q->classes == EXACT)
        *job_class = qb_bid_exact_class(order);
    if (q->classes == TOLERANCE &&
        !qb_bid_tolerance_class(&q->centres, order, job_class))
        return qb_fail_memory(err);
    return QBID_OK;
}

static qbid_status_t prepare(qbid_strategy_t *self, qb_bid_order_t *order,
                             qbid_error_t *err)
{
    (void)err;
    qb_bid_order_t *previous = qb_table_find(&self->orders, self->last_ticket);
    if (previous && !previous->has_next_class) {
        previous->next_class = order->decision.job_class;
        previous->has_next_class = true;
    }
    return QBID_OK;
}

static void name_class(const qbid_strategy_t *self, const qb_bid_order_t *order,
                       char *text, size_t size)
{
    const q_t *q = self->state;
    if (q->classes == EXACT)
        qb_bid_name_exact_class(order, text, size);
    else if (q->classes == TOLERANCE)
        qb_bid_name_tolerance_class(&q->centres, order, text, size);
    else
        qb_bid_name_logarithmic_class(order, text, size);
}

/* The first algorithm. */
static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const q_t *q = self->state;
    qbid_decision_t *decision = &order->decision;
    uint32_t action = PERCENT;
    (void)context;
    decision->explored = qb_random_uniform(&self->random) < q->epsilon;
    order->explores_offers = qb_random_uniform(&self->random) < q->epsilon;
    if (decision->explored) {
        double top = qb_bid_sells(self)
                         ? 1
                         : qb_clamp(order->cap / decision->valuation, q->scale,
                                    q->ceiling);
        double share =
            q->scale + qb_random_uniform(&self->random) * (top - q->scale);
        action = (uint32_t)round(PERCENT * share);
    } else {
        qb_qtable_best(&q->table, decision->job_class, &action);
    }
    double share = (double)action / PERCENT;
    return qb_bid_sells(self) ? decision->valuation / share
                              : decision->valuation * share;
}

/* The second algorithm. Where all providers are known, they all tie. */
static double rate_offer(const qbid_strategy_t *self,
                         const qb_bid_order_t *order, const qbid_offer_t *offer,
                         double utility)
{
    const q_t *q = self->state;
    (void)utility;
    return order->explores_offers &&
           !qb_table_find(&q->providers, offer->provider);
}

static qbid_status_t take_offer(qbid_strategy_t *self, uint64_t provider,
                                qbid_error_t *err)
{
    q_t *q = self->state;
    return qb_table_use(&q->providers, provider, MAX_PROVIDERS)
               ? QBID_OK
               : qb_fail_memory(err);
}

static qbid_status_t learn(qbid_strategy_t *self, const qb_bid_order_t *order,
                           const qb_bid_result_t *result, qbid_error_t *err)
{
    q_t *q = self->state;
    const qbid_decision_t *decision = &order->decision;
    double share = qb_bid_sells(self) ? decision->valuation / decision->price
                                      : decision->price / decision->valuation;
    uint32_t action =
        (uint32_t)round(PERCENT * qb_clamp(share, 0, MAX_CEILING));

    /* In a wide class, an action would look good for having met small jobs. */
    double reward = result->utility;
    if (q->classes != EXACT || order->group)
        reward /= decision->valuation *
                  (qb_bid_sells(self) ? 1 : qb_bid_order_hours(order));
    QB_TRY(qbid_qtable_update(
        &q->table, decision->job_class, action,
        qb_clamp(reward, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE),
        order->has_next_class ? &order->next_class : NULL, err));
    char *name = qb_qtable_name(&q->table, decision->job_class);
    if (!*name)
        qb_strategy_name_class(self, order, name, QB_QTABLE_NAME_SIZE);
    return QBID_OK;
}

static void write_q(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const q_t *q = self->state;
    qb_qtable_write(&q->table, writer);
    qb_bid_centres_write(&q->centres, writer);
    qb_put_table(writer, &q->providers, NULL);
}

static qbid_status_t read_q(qbid_strategy_t *self, qb_reader_t *reader,
                            qbid_error_t *err)
{
    q_t *q = self->state;
    QB_TRY(qb_qtable_read(&q->table, reader, err));
    QB_TRY(qb_bid_centres_read(&q->centres, reader, err));
    return qb_get_table(reader, &q->providers, MAX_PROVIDERS, NULL, NULL, err);
}

const qb_strategy_kind_t qb_bid_q_kind = {
    .name = "q",
    .size = sizeof(q_t),
    .schema = schema,
    .part_schema = qb_qtable_schema,
    .part_offset = offsetof(q_t, table.settings),
    .keeps_price = true,
    .start = start,
    .release = release,
    .extra_bytes = extra_bytes,
    .write = write_q,
    .read = read_q,
    .classify = classify,
    .prepare = prepare,
    .price = price,
    .name_class = name_class,
    .rate_offer = rate_offer,
    .take_offer = take_offer,
    .learn = learn,
};

const qbid_qtable_t *qbid_strategy_qtable(const qbid_strategy_t *strategy)
{
    if (!strategy || strategy->kind != &qb_bid_q_kind)
        return NULL;
    const q_t *q = strategy->state;
    return &q->table;
}

qbid_status_t qbid_strategy_set_qtable(qbid_strategy_t *strategy,
                                       const qbid_qtable_t *table,
                                       qbid_error_t *err)
{
    if (!strategy || !table)
        return qb_fail_null(err);
    if (strategy->kind != &qb_bid_q_kind)
        return qb_fail(err, QBID_ERR_INVALID,
                       "'%s' has no Q-table; only 'q' has",
                       strategy->kind->name);
    q_t *q = strategy->state;
    if (table->states.count > q->table.settings.max_states)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the table has %zu states, and max-states is %u",
                       table->states.count, q->table.settings.max_states);
    qbid_qtable_t *copy = NULL;
    QB_TRY(qbid_qtable_clone(table, &copy, err));
    qb_table_t replaced = q->table.states;
    q->table.states = copy->states;
    copy->states = replaced;
    qbid_qtable_free(copy);
    return QBID_OK;
}
