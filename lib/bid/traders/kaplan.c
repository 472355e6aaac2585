/* Kaplan's sniper, which lets others haggle and then takes their best order. */
#include "bid/traders/trader.h"

typedef struct kaplan {
    double spread, profit, closing;
    qb_bid_periods_t periods;
} kaplan_t;

static const qb_option_t schema[] = {
    {"spread", QB_OPTION_NUMBER, offsetof(kaplan_t, spread), 0.1, 0, 1,
     "the spread, as a share of the price, under which it strikes", NULL},
    {"profit", QB_OPTION_NUMBER, offsetof(kaplan_t, profit), 0.02, 0, 1,
     "the share of its limit that such a strike must earn", NULL},
    {"closing", QB_OPTION_NUMBER, offsetof(kaplan_t, closing), 0.1, 0, 1,
     "the last share of a period, in which it takes any profit", NULL},
    {0},
};

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const kaplan_t *kaplan = self->state;
    double offered = qb_bid_best_opposite(self, context);
    double profit = self->sign * (self->limit - offered);
    (void)order;
    if (isnan(offered) || profit < 0)
        return QB_BID_ABSTAIN;

    qb_bid_span_t before = qb_bid_periods_signed(&kaplan->periods, self->sign);
    bool has_history = kaplan->periods.has_previous;
    bool is_bargain = has_history && self->sign * offered < before.low;
    bool is_dear = has_history && self->sign * offered > before.high;
    /* False while its own side is empty, since NAN is less than nothing. */
    bool is_close = fabs(offered - qb_bid_best_own(self, context)) <
                    kaplan->spread * offered;
    bool is_late = (context->present & QBID_CONTEXT_PERIOD_LEFT) &&
                   context->period_left < kaplan->closing;
    bool is_worthwhile =
        !is_dear && is_close && profit > kaplan->profit * self->limit;
    return is_bargain || is_worthwhile || is_late ? offered : QB_BID_ABSTAIN;
}

static void observe(qbid_strategy_t *self, const qbid_event_t *event,
                    bool active)
{
    kaplan_t *kaplan = self->state;
    (void)active;
    qb_bid_periods_observe(&kaplan->periods, event);
}

static void write_kaplan(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const kaplan_t *kaplan = self->state;
    qb_bid_periods_write(&kaplan->periods, writer);
}

static qbid_status_t read_kaplan(qbid_strategy_t *self, qb_reader_t *reader,
                                 qbid_error_t *err)
{
    kaplan_t *kaplan = self->state;
    (void)err;
    qb_bid_periods_read(&kaplan->periods, reader);
    return QBID_OK;
}

const qb_strategy_kind_t qb_bid_kaplan_kind = {
    .name = "kaplan",
    .size = sizeof(kaplan_t),
    .schema = schema,
    .write = write_kaplan,
    .read = read_kaplan,
    .price = price,
    .observe = observe,
};
