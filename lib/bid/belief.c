#include "bid/belief.h"

#define SAVED_ORDER_SIZE 11
#define MAX_STEPS 512
#define STEPS_WITHOUT_TICK 64
#define MAX_PROSPECTS (MAX_STEPS + QB_REMEMBERED_ORDERS + 4)

/* A price worth quoting. */
typedef struct prospect {
    double price, chance, surplus;
} prospect_t;

typedef struct knot {
    double price, chance;
} knot_t;

/* The belief as a curve over signed prices, from no chance to certainty. */
typedef struct curve {
    knot_t knots[QB_REMEMBERED_ORDERS + 2];
    size_t count;
    qb_span_t bounds; /* No chance below, and certainty above. */
} curve_t;

static void remember(qb_belief_t *belief, qb_order_t order)
{
    size_t kept = 0;
    for (size_t i = 0; i < belief->count; i++)
        if (++belief->orders[i].age < QB_REMEMBERED_ORDERS &&
            kept < QB_REMEMBERED_ORDERS - 1)
            belief->orders[kept++] = belief->orders[i];
    size_t at = kept;
    for (; at > 0 && belief->orders[at - 1].price > order.price; at--)
        belief->orders[at] = belief->orders[at - 1];
    belief->orders[at] = order;
    belief->count = kept + 1;
}

/* Marks the latest resting order like this one as accepted. */
static bool accept(qb_belief_t *belief, qb_order_t taken)
{
    for (size_t i = belief->count; i-- > 0;) {
        qb_order_t *order = &belief->orders[i];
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

void qb_belief_observe(qbid_strategy_t *self, const qbid_event_t *event,
                       bool active)
{
    qb_belief_t *belief = self->state;
    qb_order_t order = {.price = self->sign * event->price,
                        .own_side = qb_is_own_side(self, event),
                        .accepted = qb_is_trade(event)};
    (void)active;
    qb_periods_observe(&belief->periods, event);
    if (order.accepted ? !accept(belief, order) : improves_book(event))
        remember(belief, order);
}

static bool is_against(const qb_order_t *order)
{
    return order->own_side && !order->accepted;
}

/* Knots at the remembered prices that lie strictly between the two ends. */
static void place_knots(const qb_belief_t *belief, double hopeless, double sure,
                        curve_t *curve)
{
    unsigned in_favour = 0;
    unsigned against = 0;
    for (size_t i = 0; i < belief->count; i++)
        against += is_against(&belief->orders[i]);

    curve->count = 0;
    curve->knots[curve->count++] = (knot_t){hopeless, 0};
    for (size_t i = 0; i < belief->count;) {
        double price = belief->orders[i].price;
        unsigned against_here = 0;
        for (; i < belief->count && belief->orders[i].price == price; i++) {
            against_here += is_against(&belief->orders[i]);
            in_favour += !is_against(&belief->orders[i]);
        }
        if (price > hopeless && price < sure)
            curve->knots[curve->count++] = (knot_t){
                price,
                in_favour ? (double)in_favour / (in_favour + against) : 0};
        against -= against_here;
    }
    curve->knots[curve->count++] = (knot_t){sure, 1};
}

static void draw_curve(const qbid_strategy_t *self,
                       const qbid_context_t *context, bool bounded,
                       curve_t *curve)
{
    const qb_belief_t *belief = self->state;
    double highest_seen = qb_max(context->best_bid, context->best_ask);
    if (belief->count) {
        size_t dearest = qb_sells(self) ? 0 : belief->count - 1;
        highest_seen =
            qb_max(highest_seen, fabs(belief->orders[dearest].price));
    }
    double top = qb_top_price(self, highest_seen);
    double hopeless = qb_sells(self) ? -top : 0;
    double sure = self->sign * qb_best_opposite(self, context);
    if (isnan(sure))
        sure = qb_sells(self) ? 0 : top;
    place_knots(belief, hopeless, sure, curve);
    curve->bounds = bounded && belief->periods.has_previous
                        ? qb_periods_signed(&belief->periods, self->sign)
                        : (qb_span_t){-INFINITY, INFINITY};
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
                             const qbid_context_t *context, bool bounded,
                             prospect_t prospects[MAX_PROSPECTS])
{
    curve_t curve;
    draw_curve(self, context, bounded, &curve);
    double limit = self->sign * self->limit;
    double last = qb_min(curve.knots[curve.count - 1].price, limit);
    double price =
        qb_max(self->sign * qb_best_own(self, context), curve.knots[0].price);
    double tick = self->settings.tick;
    double step = (last - price) / (tick > 0 ? MAX_STEPS : STEPS_WITHOUT_TICK);
    if (tick > 0) {
        step = tick * ceil(step / tick);
        price = self->sign * qb_round_price(self, fabs(price), self->sign);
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

double qb_belief_price(const qbid_strategy_t *self,
                       const qbid_context_t *context, qb_outlook_t outlook)
{
    prospect_t prospects[MAX_PROSPECTS];
    size_t count = list_prospects(self, context, outlook.bounded, prospects);
    if (!count)
        return QB_ABSTAIN;

    /* Backwards from the last chance, after which a miss is worth nothing. */
    double worth = 0;
    size_t best = count - 1;
    for (uint32_t left = 1; left <= outlook.chances; left++) {
        double miss = outlook.discount * worth;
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

void qb_belief_write(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const qb_belief_t *belief = self->state;
    qb_periods_write(&belief->periods, writer);
    qb_put_u32(writer, (uint32_t)belief->count);
    for (size_t i = 0; i < belief->count; i++) {
        const qb_order_t *order = &belief->orders[i];
        qb_put_f64(writer, order->price);
        qb_put_u8(writer, order->age);
        qb_put_u8(writer, order->own_side);
        qb_put_u8(writer, order->accepted);
    }
}

qbid_status_t qb_belief_read(qbid_strategy_t *self, qb_reader_t *reader,
                             qbid_error_t *err)
{
    qb_belief_t *belief = self->state;
    (void)err;
    qb_periods_read(&belief->periods, reader);
    belief->count =
        qb_get_count(reader, SAVED_ORDER_SIZE, QB_REMEMBERED_ORDERS);
    for (size_t i = 0; i < belief->count; i++) {
        qb_order_t *order = &belief->orders[i];
        order->price = qb_get_f64(reader);
        order->age = qb_get_u8(reader);
        order->own_side = qb_get_u8(reader) != 0;
        order->accepted = qb_get_u8(reader) != 0;
        qb_require(reader, i == 0 || order[-1].price <= order->price,
                   "a trader's memory is out of order");
    }
    return QBID_OK;
}
