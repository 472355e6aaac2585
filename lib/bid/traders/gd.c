/*
 * Gjerstad and Dickhaut's trader, which judges from recent orders the chance
 * that a price trades, and quotes the price of the highest expected surplus.
 * MGD (Tesauro and Das) bounds that chance by the previous period's trades, and
 * GDX (Tesauro and Bredin) also holds out while it has chances to quote left.
 */
#include "bid/traders/trader.h"

#define REMEMBERED_ORDERS 64
/* At the usual discount, further chances are worth under a thousandth. */
#define MAX_CHANCES 100
#define SAVED_ORDER_SIZE 11
#define MAX_STEPS 512
#define STEPS_WITHOUT_TICK 64
#define MAX_PROSPECTS (MAX_STEPS + REMEMBERED_ORDERS + 4)

typedef struct past_order {
    double price; /* Times the trader's sign. */
    uint8_t age;  /* Orders remembered since. */
    bool own_side, accepted;
} past_order_t;

typedef struct gd {
    past_order_t orders[REMEMBERED_ORDERS]; /* By price. */
    size_t count;
    qb_bid_periods_t periods;
    double discount; /* GDX's; the others look one chance ahead. */
    uint32_t chances;
} gd_t;

static const qb_option_t gdx_schema[] = {
    {"discount", QB_OPTION_NUMBER, offsetof(gd_t, discount), 0.9, 0, 1,
     "what a surplus is worth if it comes one chance later", NULL},
    {"chances", QB_OPTION_COUNT, offsetof(gd_t, chances), 10, 1, MAX_CHANCES,
     "the chances to quote that are left, if the context does not say", NULL},
    {0},
};

/* A price worth quoting. */
typedef struct prospect {
    double price, chance, surplus;
} prospect_t;

typedef struct knot {
    double price, chance;
} knot_t;

/* The chance of a trade as a curve over signed prices, from no chance to
 * certainty. */
typedef struct curve {
    knot_t knots[REMEMBERED_ORDERS + 2];
    size_t count;
    qb_bid_span_t bounds; /* No chance below, and certainty above. */
} curve_t;

static void remember(gd_t *gd, past_order_t order)
{
    size_t kept = 0;
    for (size_t i = 0; i < gd->count; i++)
        if (++gd->orders[i].age < REMEMBERED_ORDERS &&
            kept < REMEMBERED_ORDERS - 1)
            gd->orders[kept++] = gd->orders[i];
    size_t at = kept;
    for (; at > 0 && gd->orders[at - 1].price > order.price; at--)
        gd->orders[at] = gd->orders[at - 1];
    gd->orders[at] = order;
    gd->count = kept + 1;
}

/* Marks the latest resting order like this one as accepted. */
static bool accept(gd_t *gd, past_order_t taken)
{
    for (size_t i = gd->count; i-- > 0;) {
        past_order_t *order = &gd->orders[i];
        if (order->price == taken.price && order->own_side == taken.own_side &&
            !order->accepted) {
            order->accepted = true;
            return true;
        }
    }
    return false;
}

static bool improves_book(const qbid_event_t *event)
{
    if (event->repeated)
        return false;
    if (event->kind == QBID_EVENT_BID)
        return !(event->present & QBID_EVENT_HAS_BEST_BID) ||
               event->price > event->best_bid;
    return event->kind == QBID_EVENT_ASK &&
           (!(event->present & QBID_EVENT_HAS_BEST_ASK) ||
            event->price < event->best_ask);
}

static void observe(qbid_strategy_t *self, const qbid_event_t *event,
                    bool active)
{
    gd_t *gd = self->state;
    past_order_t order = {.price = self->sign * event->price,
                          .own_side = qb_bid_is_own_side(self, event),
                          .accepted = qb_bid_is_trade(event)};
    (void)active;
    qb_bid_periods_observe(&gd->periods, event);
    if (order.accepted ? !accept(gd, order) : improves_book(event))
        remember(gd, order);
}

static bool is_against(const past_order_t *order)
{
    return order->own_side && !order->accepted;
}

/* Knots at the remembered prices that lie strictly between the two ends. */
static void place_knots(const gd_t *gd, double impossible, double sure,
                        curve_t *curve)
{
    unsigned in_favour = 0;
    unsigned against = 0;
    for (size_t i = 0; i < gd->count; i++)
        against += is_against(&gd->orders[i]);

    curve->count = 0;
    curve->knots[curve->count++] = (knot_t){impossible, 0};
    for (size_t i = 0; i < gd->count;) {
        double price = gd->orders[i].price;
        unsigned against_here = 0;
        for (; i < gd->count && gd->orders[i].price == price; i++) {
            against_here += is_against(&gd->orders[i]);
            in_favour += !is_against(&gd->orders[i]);
        }
        if (price > impossible && price < sure)
            curve->knots[curve->count++] = (knot_t){
                price,
                in_favour ? (double)in_favour / (in_favour + against) : 0};
        against -= against_here;
    }
    curve->knots[curve->count++] = (knot_t){sure, 1};
}

static void draw_curve(const qbid_strategy_t *self,
                       const qbid_context_t *context, curve_t *curve)
{
    const gd_t *gd = self->state;
    double highest_seen = qb_max(context->best_bid, context->best_ask);
    if (gd->count) {
        size_t dearest = qb_bid_sells(self) ? 0 : gd->count - 1;
        highest_seen = qb_max(highest_seen, fabs(gd->orders[dearest].price));
    }
    double top = qb_bid_top_price(self, highest_seen);
    double impossible = qb_bid_sells(self) ? -top : 0;
    double sure = self->sign * qb_bid_best_opposite(self, context);
    if (isnan(sure))
        sure = qb_bid_sells(self) ? 0 : top;
    place_knots(gd, impossible, sure, curve);
    curve->bounds = self->kind != &qb_bid_gd_kind && gd->periods.has_previous
                        ? qb_bid_periods_signed(&gd->periods, self->sign)
                        : (qb_bid_span_t){-INFINITY, INFINITY};
}

/* `upper` is the first knot at or above the price. */
static double chance_at(const curve_t *curve, size_t upper, double price)
{
    const knot_t *to = &curve->knots[upper];
    const knot_t *from = to - 1;
    if (price >= curve->knots[curve->count - 1].price ||
        price > curve->bounds.high)
        return 1;
    if (price < curve->bounds.low || price <= curve->knots[0].price)
        return 0;
    double x = (price - from->price) / (to->price - from->price);
    return from->chance + (to->chance - from->chance) * x * x * (3 - 2 * x);
}

/* Profitable prices, by rising chance and falling surplus. */
static size_t list_prospects(const qbid_strategy_t *self,
                             const qbid_context_t *context,
                             prospect_t prospects[MAX_PROSPECTS])
{
    curve_t curve;
    draw_curve(self, context, &curve);
    double limit = self->sign * self->limit;
    double last = qb_min(curve.knots[curve.count - 1].price, limit);
    double price = qb_max(self->sign * qb_bid_best_own(self, context),
                          curve.knots[0].price);
    double tick = self->settings.tick;
    double step = (last - price) / (tick > 0 ? MAX_STEPS : STEPS_WITHOUT_TICK);
    if (tick > 0) {
        step = tick * ceil(step / tick);
        price = self->sign * qb_bid_round_price(self, fabs(price), self->sign);
    }

    size_t count = 0;
    size_t upper = 1;
    for (size_t tried = 0; price < last && tried < MAX_PROSPECTS; tried++) {
        while (upper < curve.count - 1 && curve.knots[upper].price <= price)
            upper++;
        /* Stopping at each knot finds a jump that is narrower than a step. */
        price = qb_min(qb_min(price + step, curve.knots[upper].price), last);
        double chance = chance_at(&curve, upper, price);
        if (price < limit && chance > (count ? prospects[count - 1].chance : 0))
            prospects[count++] =
                (prospect_t){fabs(price), chance, limit - price};
    }
    return count;
}

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const gd_t *gd = self->state;
    uint32_t chances = gd->chances ? gd->chances : 1;
    (void)order;
    if (gd->chances && (context->present & QBID_CONTEXT_CHANCES))
        chances = (uint32_t)qb_clamp(context->chances, 1, MAX_CHANCES);
    prospect_t prospects[MAX_PROSPECTS];
    size_t count = list_prospects(self, context, prospects);
    if (!count)
        return QB_BID_ABSTAIN;

    /* Backwards from the last chance, after which a miss is worth nothing. */
    double worth = 0;
    size_t best = count - 1;
    for (uint32_t left = 1; left <= chances; left++) {
        double miss = gd->discount * worth;
        double gain = -INFINITY;
        /* The more a miss is worth, the less keen the best price. */
        for (size_t i = best + 1; i-- > 0;) {
            double expected =
                prospects[i].chance * (prospects[i].surplus - miss);
            if (expected >= gain) {
                gain = expected;
                best = i;
            }
        }
        worth = miss + gain;
    }
    return prospects[best].price;
}

static void write_gd(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const gd_t *gd = self->state;
    qb_bid_periods_write(&gd->periods, writer);
    qb_put_u32(writer, (uint32_t)gd->count);
    for (size_t i = 0; i < gd->count; i++) {
        const past_order_t *order = &gd->orders[i];
        qb_put_f64(writer, order->price);
        qb_put_u8(writer, order->age);
        qb_put_u8(writer, order->own_side);
        qb_put_u8(writer, order->accepted);
    }
}

static qbid_status_t read_gd(qbid_strategy_t *self, qb_reader_t *reader,
                             qbid_error_t *err)
{
    gd_t *gd = self->state;
    (void)err;
    qb_bid_periods_read(&gd->periods, reader);
    gd->count = qb_get_count(reader, SAVED_ORDER_SIZE, REMEMBERED_ORDERS);
    for (size_t i = 0; i < gd->count; i++) {
        past_order_t *order = &gd->orders[i];
        order->price = qb_get_f64(reader);
        order->age = qb_get_u8(reader);
        order->own_side = qb_get_u8(reader) != 0;
        order->accepted = qb_get_u8(reader) != 0;
        qb_require(reader, i == 0 || order[-1].price <= order->price,
                   "a trader's memory is out of order");
    }
    return QBID_OK;
}

#define GD_FAMILY                                                             \
    .size = sizeof(gd_t), .write = write_gd, .read = read_gd, .price = price, \
    .observe = observe

const qb_strategy_kind_t qb_bid_gd_kind = {.name = "gd", GD_FAMILY};
const qb_strategy_kind_t qb_bid_mgd_kind = {.name = "mgd", GD_FAMILY};
const qb_strategy_kind_t qb_bid_gdx_kind = {
    .name = "gdx", .schema = gdx_schema, GD_FAMILY};
