/* Making, setting up and describing a strategy. */
#include "bid/classes.h"
#include "bid/ledger.h"
#include "core/record.h"
#include "core/text/text.h"
#include "job/job.h"

#include <stdlib.h>
#include <string.h>

/* The first is the default. */
static const qb_strategy_kind_t *const kinds[] = {
    &qb_bid_adaptive_kind, &qb_bid_truth_kind, &qb_bid_q_kind,
    &qb_bid_zip_kind,      &qb_bid_zic_kind,   &qb_bid_gd_kind,
    &qb_bid_mgd_kind,      &qb_bid_gdx_kind,   &qb_bid_kaplan_kind,
    &qb_bid_aa_kind,
};

static const char *const sides[] = {"buyer", "seller", NULL};

#define SETTING(field) offsetof(qb_strategy_settings_t, field)

const qb_option_t qb_strategy_schema[] = {
    {"side", QB_OPTION_CHOICE, SETTING(side), QB_BID_BUYER, 0, 0,
     "whether it bids for jobs or asks for a machine", sides},
    {"seed", QB_OPTION_SEED, SETTING(seed), 0, 0, 0,
     "starts its random numbers; with 0 they follow from the jobs that it sees",
     NULL},
    {"min-price", QB_OPTION_NUMBER, SETTING(min_price), 0, 0, QB_MAX_MAGNITUDE,
     "the market's lowest price per hour", NULL},
    {"max-price", QB_OPTION_NUMBER, SETTING(max_price), 0, 0, QB_MAX_MAGNITUDE,
     "the market's highest price per hour, or 0 if it has none", NULL},
    {"tick", QB_OPTION_NUMBER, SETTING(tick), 0, 0, QB_MAX_MAGNITUDE,
     "the step between prices, or 0; bids round down and asks up", NULL},
    {"patience", QB_OPTION_NUMBER, SETTING(patience), 3600, 0, QB_MAX_MAGNITUDE,
     "seconds after which a learning seller gives up an ask", NULL},
    {"headroom", QB_OPTION_NUMBER, SETTING(headroom), 50, 1, 1e6,
     "under a budget, the most that a job may pay in all, as a multiple of its "
     "price for the declared duration",
     NULL},
    {"max-tickets", QB_OPTION_COUNT, SETTING(max_tickets), 100000, 1, 1e8,
     "the most open tickets; the oldest expire first", NULL},
    {0},
};

const qb_strategy_kind_t *qb_strategy_find_kind(const char *name)
{
    for (size_t i = 0; i < QB_COUNT(kinds); i++)
        if (!name || qb_is_word(name, strlen(name), kinds[i]->name))
            return kinds[i];
    return NULL;
}

static qbid_status_t refuse_name(const char *name, qbid_error_t *err)
{
    char known[sizeof err->message / 2] = "";
    for (size_t i = 0; qbid_strategy_name(i); i++)
        qb_format_add_name(known, sizeof known, qbid_strategy_name(i));
    return qb_fail(err, QBID_ERR_INVALID,
                   "unknown strategy '%.100s'; there are %s", name, known);
}

qbid_strategy_t *qb_strategy_allocate(const qb_strategy_kind_t *kind)
{
    qbid_strategy_t *self = calloc(1, sizeof *self + kind->size);
    if (self) {
        self->kind = kind;
        self->state = self + 1;
        self->listens = kind->observe != NULL;
        self->budget = INFINITY;
        self->factor = self->money_value = 1;
        qb_table_init(&self->orders, sizeof(qb_bid_order_t));
    }
    return self;
}

qbid_status_t qb_strategy_start(qbid_strategy_t *self, qbid_error_t *err)
{
    const qb_strategy_settings_t *settings = &self->settings;
    if (settings->max_price > 0 && settings->min_price > settings->max_price)
        return qb_fail(err, QBID_ERR_INVALID,
                       "option 'min-price': %g is above max-price, which is %g",
                       settings->min_price, settings->max_price);
    self->sign = qb_bid_sells(self) ? -1 : 1;
    self->tickets.history = settings->seed;
    qbid_random_seed(&self->random, settings->seed, 0);
    return self->kind->start ? self->kind->start(self, err) : QBID_OK;
}

qbid_status_t qb_strategy_create(const qb_strategy_kind_t *kind,
                                 const qbid_options_t *options,
                                 qbid_strategy_t **out, qbid_error_t *err)
{
    qbid_strategy_t *self = qb_strategy_allocate(kind);
    if (!self)
        return qb_fail_memory(err);
    const qb_settings_t parts[] = {
        {kind->schema, self->state},
        {kind->part_schema, (char *)self->state + kind->part_offset},
        {qb_strategy_schema, &self->settings},
    };
    qbid_status_t status =
        qb_options_apply(options, parts, QB_COUNT(parts), err);
    if (status == QBID_OK)
        status = qb_strategy_start(self, err);
    if (status == QBID_OK)
        *out = self;
    else
        qbid_strategy_free(self);
    return status;
}

const char *qbid_strategy_name(size_t index)
{
    const qb_strategy_kind_t *kind =
        index < QB_COUNT(kinds) ? kinds[index] : NULL;
    return kind ? kind->name : NULL;
}

qbid_status_t qbid_strategy_option(const char *name, size_t index,
                                   qbid_option_info_t *info, qbid_error_t *err)
{
    const qb_strategy_kind_t *kind = qb_strategy_find_kind(name);
    if (!kind)
        return refuse_name(name, err);
    const qb_option_t *schemas[] = {kind->schema, kind->part_schema,
                                    qb_strategy_schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}

qbid_status_t qbid_strategy_new(const char *name, const qbid_options_t *options,
                                qbid_strategy_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    const qb_strategy_kind_t *kind = qb_strategy_find_kind(name);
    return kind ? qb_strategy_create(kind, options, out, err)
                : refuse_name(name, err);
}

void qbid_strategy_free(qbid_strategy_t *strategy)
{
    if (!strategy)
        return;
    if (strategy->kind->release)
        strategy->kind->release(strategy);
    for (qb_bid_order_t *order = qb_table_oldest(&strategy->orders); order;
         order = qb_table_next(&strategy->orders, order))
        qb_bid_order_release(order, &strategy->jobs);
    qb_table_release(&strategy->orders);
    qb_bid_job_pool_release(&strategy->jobs);
    qbid_policy_free(strategy->policy);
    free(strategy);
}

qbid_status_t qbid_strategy_set_policy(qbid_strategy_t *strategy,
                                       const qbid_policy_t *policy,
                                       qbid_error_t *err)
{
    if (!strategy)
        return qb_fail_null(err);
    qbid_policy_t *copy = NULL;
    if (policy) {
        QB_TRY(qb_bid_require_buyer(strategy, "take a policy", err));
        QB_TRY(qbid_policy_clone(policy, &copy, err));
    }
    qbid_policy_free(strategy->policy);
    strategy->policy = copy;
    return QBID_OK;
}

void qbid_strategy_set_time_zone(qbid_strategy_t *strategy,
                                 qbid_time_zone_fn zone, void *data)
{
    if (strategy)
        strategy->zone = (qb_zone_t){zone, data};
}

qbid_status_t qbid_strategy_set_budget(qbid_strategy_t *strategy, double money,
                                       qbid_error_t *err)
{
    if (!strategy)
        return qb_fail_null(err);
    QB_TRY(qb_bid_require_buyer(strategy, "have a budget", err));
    if (money != INFINITY)
        QB_TRY(qb_check_finite(money, "budget", err));
    strategy->budget = money;
    return QBID_OK;
}

qbid_status_t qbid_strategy_set_epoch(qbid_strategy_t *strategy, uint32_t epoch,
                                      qbid_error_t *err)
{
    if (!strategy)
        return qb_fail_null(err);
    return qb_tickets_set_epoch(&strategy->tickets, epoch, err);
}

qbid_status_t qbid_strategy_decision(const qbid_strategy_t *strategy,
                                     qbid_ticket_t ticket,
                                     qbid_decision_t *decision,
                                     qbid_error_t *err)
{
    qb_bid_order_t *order = NULL;
    QB_TRY(qb_record_check(decision, QB_DECISION_SIZE_1_0, "decision", err));
    QB_TRY(qb_bid_ledger_find(strategy, ticket, &order, err));
    qb_record_write(decision, &order->decision, sizeof order->decision);
    return QBID_OK;
}

void qb_strategy_name_class(const qbid_strategy_t *self,
                            const qb_bid_order_t *order, char *text,
                            size_t size)
{
    if (order->group)
        qb_format(text, size, "%s", order->group_name);
    else if (self->kind->name_class)
        self->kind->name_class(self, order, text, size);
    else
        qb_bid_name_logarithmic_class(order, text, size);
}

qbid_status_t qbid_strategy_class_name(const qbid_strategy_t *strategy,
                                       qbid_ticket_t ticket, char *text,
                                       size_t size, qbid_error_t *err)
{
    qb_bid_order_t *order = NULL;
    if (!text || !size)
        return qb_fail(err, QBID_ERR_INVALID, "there is no room for the name");
    QB_TRY(qb_bid_ledger_find(strategy, ticket, &order, err));
    qb_strategy_name_class(strategy, order, text, size);
    return QBID_OK;
}

static size_t count_bytes(const qbid_strategy_t *self)
{
    size_t bytes = sizeof *self + self->kind->size +
                   qb_table_bytes(&self->orders) +
                   self->jobs.made * sizeof(qbid_job_t);
    return bytes +
           (self->kind->extra_bytes ? self->kind->extra_bytes(self) : 0);
}

qbid_status_t qbid_strategy_info(const qbid_strategy_t *strategy,
                                 qbid_strategy_info_t *info, qbid_error_t *err)
{
    if (!strategy)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_STRATEGY_INFO_SIZE_1_0, "info", err));
    qbid_strategy_info_t ours = {
        .sells = qb_bid_sells(strategy),
        .listens = strategy->listens,
        .epoch = strategy->tickets.epoch,
        .bids = strategy->bids,
        .learned = strategy->learned,
        .tickets = strategy->orders.count,
        .expired = strategy->expired,
        .bytes = count_bytes(strategy),
        .budget = strategy->budget,
        .committed = strategy->committed,
        .factor = strategy->factor,
        .money_value = strategy->money_value,
    };
    qb_format(ours.name, sizeof ours.name, "%s", strategy->kind->name);
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}
