/* The adaptive-aggressive trader of Vytelingum, Cliff and Jennings. */
#include "bid/traders/trader.h"
#include "core/error.h"

#include <string.h>

#define WINDOW 5 /* Trades in the estimate of the equilibrium. */
#define WEIGHT_DECAY 0.9
#define APPROACH 3 /* A quote closes this fraction of the gap: a third. */
#define RELATIVE_STEP 0.05
#define ABSOLUTE_STEP 0.01
#define THETA_MIN (-8.0)
#define THETA_MAX 2.0
#define LINEAR_THETA 1e-6 /* Nearer to 0, the curve is a straight line. */

typedef struct aa {
    qb_bid_span_t short_rates, long_rates;
    double first_aggressiveness, first_theta;

    double short_rate, long_rate;
    double aggressiveness; /* From -1, for profit, to 1, for a sure trade. */
    double theta;          /* The shape of the target against it. */
    double trades[WINDOW]; /* The latest first. */
    uint32_t trade_count;
    double equilibrium;
    qb_bid_span_t volatilities; /* The least and the greatest so far. */
    bool has_volatility;
} aa_t;

#define NUMBER(name, field, fallback, low, high, help)                      \
    {                                                                       \
        name, QB_OPTION_NUMBER, offsetof(aa_t, field), fallback, low, high, \
            help, NULL                                                      \
    }

static const qb_option_t schema[] = {
    NUMBER("beta1-min", short_rates.low, 0.2, 0, 1,
           "the least learning rate of aggressiveness"),
    NUMBER("beta1-max", short_rates.high, 0.6, 0, 1,
           "the greatest learning rate of aggressiveness"),
    NUMBER("beta2-min", long_rates.low, 0.2, 0, 1,
           "the least learning rate of theta"),
    NUMBER("beta2-max", long_rates.high, 0.6, 0, 1,
           "the greatest learning rate of theta"),
    NUMBER("aggressiveness", first_aggressiveness, 0, -1, 1,
           "the aggressiveness at the start"),
    NUMBER("theta", first_theta, -4, THETA_MIN, THETA_MAX,
           "the shape of the target's curve at the start"),
    {0},
};

static qbid_status_t start(qbid_strategy_t *self, qbid_error_t *err)
{
    aa_t *aa = self->state;
    QB_TRY(qb_bid_span_check(aa->short_rates, "beta1", err));
    QB_TRY(qb_bid_span_check(aa->long_rates, "beta2", err));
    aa->short_rate = qb_bid_span_draw(aa->short_rates, &self->random);
    aa->long_rate = qb_bid_span_draw(aa->long_rates, &self->random);
    aa->aggressiveness = aa->first_aggressiveness;
    aa->theta = aa->first_theta;
    return QBID_OK;
}

static double curve(double theta, double x)
{
    if (fabs(theta) < LINEAR_THETA)
        return x;
    return (qb_exp(theta * x) - 1) / (qb_exp(theta) - 1);
}

/* Where the curve reaches `part` of `whole`, within [0, 1]. */
static double invert_curve(double theta, double part, double whole)
{
    if (part == 0)
        return 0;
    if (fabs(part) >= fabs(whole))
        return 1;
    double share = fabs(part / whole);
    if (fabs(theta) < LINEAR_THETA)
        return share;
    return qb_log(1 + share * (qb_exp(theta) - 1)) / theta;
}

/* The target at an aggressiveness of 0. */
static double neutral_price(const qbid_strategy_t *self, const aa_t *aa)
{
    return qb_bid_sells(self) ? qb_max(self->limit, aa->equilibrium)
                              : qb_min(self->limit, aa->equilibrium);
}

/* The target at an aggressiveness of -1. */
static double most_passive_price(const qbid_strategy_t *self, const aa_t *aa)
{
    return qb_bid_sells(self) ? qb_bid_top_price(self, aa->equilibrium) : 0;
}

static double target_price(const qbid_strategy_t *self, const aa_t *aa)
{
    double neutral = neutral_price(self, aa);
    double end =
        aa->aggressiveness >= 0 ? self->limit : most_passive_price(self, aa);
    return neutral +
           (end - neutral) * curve(aa->theta, fabs(aa->aggressiveness));
}

/* Before the first trade: a little past the best order of the other side. */
static double opening_target(const qbid_strategy_t *self, double offered)
{
    double past =
        offered + self->sign * (RELATIVE_STEP * offered + ABSOLUTE_STEP);
    return self->sign * past < self->sign * self->limit ? past : self->limit;
}

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    const aa_t *aa = self->state;
    double offered = qb_bid_best_opposite(self, context);
    double target = aa->trade_count ? target_price(self, aa)
                                    : opening_target(self, offered);
    if (self->sign * offered <= self->sign * target)
        return offered;

    double rival = qb_bid_best_own(self, context);
    if (isnan(rival))
        rival = qb_bid_sells(self) ? most_passive_price(self, aa)
                                   : order->decision.lowest;
    if (self->sign * target <= self->sign * rival)
        return QB_BID_ABSTAIN;
    return qb_bid_round_price(self, rival + (target - rival) / APPROACH,
                              -self->sign);
}

/* Moves the aggressiveness a little past that which would target `seen`. */
static void adapt_aggressiveness(const qbid_strategy_t *self, aa_t *aa,
                                 double seen, double direction)
{
    double neutral = neutral_price(self, aa);
    double gap = seen - neutral;
    double needed = self->sign * gap >= 0
                        ? invert_curve(aa->theta, gap, self->limit - neutral)
                        : -invert_curve(aa->theta, gap,
                                        most_passive_price(self, aa) - neutral);
    double wanted =
        needed + direction * (RELATIVE_STEP * fabs(needed) + ABSOLUTE_STEP);
    aa->aggressiveness += aa->short_rate * (wanted - aa->aggressiveness);
    aa->aggressiveness = qb_clamp(aa->aggressiveness, -1, 1);
}

static void estimate_equilibrium(aa_t *aa)
{
    double sum = 0;
    double total = 0;
    double weight = 1;
    for (uint32_t age = 0; age < aa->trade_count; age++) {
        sum += weight * aa->trades[age];
        total += weight;
        weight *= WEIGHT_DECAY;
    }
    aa->equilibrium = total > 0 ? sum / total : 0;
}

/* The more volatile the prices, the lower theta and the bolder the targets. */
static void reshape(aa_t *aa)
{
    double squares = 0;
    for (uint32_t age = 0; age < aa->trade_count; age++) {
        double gap = aa->trades[age] - aa->equilibrium;
        squares += gap * gap;
    }
    double volatility = aa->equilibrium > 0
                            ? sqrt(squares / aa->trade_count) / aa->equilibrium
                            : 0;
    qb_bid_span_t *seen = &aa->volatilities;
    seen->low = aa->has_volatility ? qb_min(seen->low, volatility) : volatility;
    seen->high = qb_max(seen->high, volatility);
    aa->has_volatility = true;

    double width = seen->high - seen->low;
    double scaled = width > 0 ? (volatility - seen->low) / width : 0.5;
    double wanted =
        THETA_MAX - (THETA_MAX - THETA_MIN) * scaled * qb_exp(2 * (scaled - 1));
    aa->theta = qb_clamp(aa->theta + aa->long_rate * (wanted - aa->theta),
                         THETA_MIN, THETA_MAX);
}

static void observe(qbid_strategy_t *self, const qbid_event_t *event,
                    bool active)
{
    aa_t *aa = self->state;
    bool is_trade = qb_bid_is_trade(event);
    bool has_limit = self->limit > 0;
    (void)active;
    if (event->kind == QBID_EVENT_PERIOD ||
        (!is_trade && !qb_bid_is_own_side(self, event)))
        return;

    if (has_limit && aa->trade_count) {
        double keenness = self->sign * (target_price(self, aa) - event->price);
        if (is_trade && keenness >= 0)
            adapt_aggressiveness(self, aa, event->price, -1);
        else if (keenness <= 0)
            adapt_aggressiveness(self, aa, event->price, 1);
    }
    if (!is_trade)
        return;
    memmove(aa->trades + 1, aa->trades, (WINDOW - 1) * sizeof *aa->trades);
    aa->trades[0] = event->price;
    aa->trade_count += aa->trade_count < WINDOW;
    estimate_equilibrium(aa);
    if (has_limit)
        reshape(aa);
}

/* The rates are drawn again from the saved seed. */
static void write_aa(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const aa_t *aa = self->state;
    qb_put_f64(writer, aa->aggressiveness);
    qb_put_f64(writer, aa->theta);
    qb_put_u32(writer, aa->trade_count);
    qb_put_f64s(writer, aa->trades, aa->trade_count);
    qb_put_u8(writer, aa->has_volatility);
    qb_put_f64(writer, aa->volatilities.low);
    qb_put_f64(writer, aa->volatilities.high);
}

static qbid_status_t read_aa(qbid_strategy_t *self, qb_reader_t *reader,
                             qbid_error_t *err)
{
    aa_t *aa = self->state;
    (void)err;
    aa->aggressiveness = qb_get_within(reader, -1, 1);
    aa->theta = qb_get_within(reader, THETA_MIN, THETA_MAX);
    aa->trade_count = (uint32_t)qb_get_count(reader, sizeof(double), WINDOW);
    for (uint32_t age = 0; age < aa->trade_count; age++)
        aa->trades[age] = qb_get_amount(reader);
    aa->has_volatility = qb_get_u8(reader) != 0;
    aa->volatilities.low = qb_get_within(reader, 0, QB_BID_MAX_SUM);
    aa->volatilities.high = qb_get_within(reader, 0, QB_BID_MAX_SUM);
    estimate_equilibrium(aa);
    return QBID_OK;
}

const qb_strategy_kind_t qb_bid_aa_kind = {
    .name = "aa",
    .size = sizeof(aa_t),
    .schema = schema,
    .start = start,
    .write = write_aa,
    .read = read_aa,
    .price = price,
    .observe = observe,
};
