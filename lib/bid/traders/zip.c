/* Cliff's ZIP trader, which moves a profit margin towards public prices. */
#include "bid/traders/trader.h"
#include "core/error.h"

/* A rule's own parameter has this value until an option sets it. */
#define SHARED (-1)
#define MAX_MARGIN 1e9

/* The three occasions on which the margin moves. */
enum {
    RAISE,   /* A trade shows that it could have had a better price. */
    CONCEDE, /* A trade went to a rival with a keener price. */
    COMPETE, /* A rival's keener quote is unmatched. */
    RULES
};

typedef struct rule {
    double beta, gamma, relative, absolute;
} rule_t;

typedef struct zip {
    double limit;  /* The one that `quote` was worked out for. */
    double quote;  /* Rounded, since comparing exact prices stalls a market. */
    double margin; /* The price is limit * (1 + margin). */
    double momentum;
    rule_t rules[RULES];
    qb_bid_span_t margins, betas, gammas;
    double relative, absolute;
} zip_t;

#define NUMBER(name, field, fallback, low, high, help)                       \
    {                                                                        \
        name, QB_OPTION_NUMBER, offsetof(zip_t, field), fallback, low, high, \
            help, NULL                                                       \
    }
#define OVERRIDE(rule, index, field, high)                            \
    NUMBER(rule "-" #field, rules[index].field, SHARED, SHARED, high, \
           #field " for the rule '" rule                              \
                  "' alone; negative for the common one")
#define OVERRIDES(rule, index)                                       \
    OVERRIDE(rule, index, beta, 1), OVERRIDE(rule, index, gamma, 1), \
        OVERRIDE(rule, index, relative, 1),                          \
        OVERRIDE(rule, index, absolute, 1e9)

static const qb_option_t schema[] = {
    NUMBER("margin-min", margins.low, 0.05, 0, 1, "the least first margin"),
    NUMBER("margin-max", margins.high, 0.35, 0, 1, "the greatest first margin"),
    NUMBER("beta-min", betas.low, 0.1, 0, 1, "the least learning rate"),
    NUMBER("beta-max", betas.high, 0.5, 0, 1, "the greatest learning rate"),
    NUMBER("gamma-min", gammas.low, 0, 0, 1, "the least momentum"),
    NUMBER("gamma-max", gammas.high, 0.1, 0, 1, "the greatest momentum"),
    NUMBER("relative", relative, 0.05, 0, 1,
           "the most that a target overshoots a price, as a share of it"),
    NUMBER("absolute", absolute, 0.05, 0, 1e9,
           "the most that it overshoots further, in money per hour"),
    OVERRIDES("raise", RAISE),
    OVERRIDES("concede", CONCEDE),
    OVERRIDES("compete", COMPETE),
    {0},
};

static void inherit(double *parameter, double common)
{
    if (*parameter < 0)
        *parameter = common;
}

static void draw_margin(qbid_strategy_t *self, zip_t *zip)
{
    zip->margin = -self->sign * qb_bid_span_draw(zip->margins, &self->random);
}

/* The drawn parameters land in the settings, and so are saved with them. */
static qbid_status_t start(qbid_strategy_t *self, qbid_error_t *err)
{
    zip_t *zip = self->state;
    QB_TRY(qb_bid_span_check(zip->margins, "margin", err));
    QB_TRY(qb_bid_span_check(zip->betas, "beta", err));
    QB_TRY(qb_bid_span_check(zip->gammas, "gamma", err));

    draw_margin(self, zip);
    double beta = qb_bid_span_draw(zip->betas, &self->random);
    double gamma = qb_bid_span_draw(zip->gammas, &self->random);
    for (int i = 0; i < RULES; i++) {
        inherit(&zip->rules[i].beta, beta);
        inherit(&zip->rules[i].gamma, gamma);
        inherit(&zip->rules[i].relative, zip->relative);
        inherit(&zip->rules[i].absolute, zip->absolute);
    }
    return QBID_OK;
}

static void requote(const qbid_strategy_t *self, zip_t *zip)
{
    double exact = self->limit * (1 + zip->margin);
    if (self->settings.max_price > 0)
        exact = qb_min(exact, self->settings.max_price);
    exact = qb_max(exact, self->settings.min_price);
    zip->quote = qb_bid_round_price(self, exact, self->sign);
    zip->limit = self->limit;
}

static double price(qbid_strategy_t *self, qb_bid_order_t *order,
                    const qbid_context_t *context)
{
    zip_t *zip = self->state;
    (void)order;
    (void)context;
    /* Without a seed, only the first job sets one trader apart from another. */
    if (!self->settings.seed && !self->bids)
        draw_margin(self, zip);
    if (zip->limit != self->limit)
        requote(self, zip);
    return zip->quote;
}

static void adjust(qbid_strategy_t *self, int occasion, double seen)
{
    zip_t *zip = self->state;
    const rule_t *rule = &zip->rules[occasion];
    double direction = occasion == RAISE ? -self->sign : self->sign;
    double relative = rule->relative * qb_random_uniform(&self->random);
    double absolute = rule->absolute * qb_random_uniform(&self->random);
    double target = seen * (1 + direction * relative) + direction * absolute;
    double exact = self->limit * (1 + zip->margin);

    zip->momentum = rule->gamma * zip->momentum +
                    (1 - rule->gamma) * rule->beta * (target - exact);
    double margin = (exact + zip->momentum) / self->limit - 1;
    margin = qb_bid_sells(self) ? qb_clamp(margin, 0, MAX_MARGIN)
                                : qb_clamp(margin, -1, 0);
    if (margin != zip->margin) {
        zip->margin = margin;
        requote(self, zip);
    }
}

static void observe(qbid_strategy_t *self, const qbid_event_t *event,
                    bool active)
{
    const zip_t *zip = self->state;
    if (self->limit == 0 || event->kind == QBID_EVENT_PERIOD)
        return;
    double keenness = self->sign * (zip->quote - event->price);
    bool own_side = qb_bid_is_own_side(self, event);
    if (!qb_bid_is_trade(event)) {
        if (active && own_side && keenness <= 0)
            adjust(self, COMPETE, event->price);
    } else if (keenness >= 0) {
        adjust(self, RAISE, event->price);
    } else if (active && !own_side) {
        adjust(self, CONCEDE, event->price);
    }
}

static void write_zip(const qbid_strategy_t *self, qb_writer_t *writer)
{
    const zip_t *zip = self->state;
    qb_put_f64(writer, zip->margin);
    qb_put_f64(writer, zip->momentum);
}

static qbid_status_t read_zip(qbid_strategy_t *self, qb_reader_t *reader,
                              qbid_error_t *err)
{
    zip_t *zip = self->state;
    (void)err;
    zip->margin = qb_get_within(reader, -1, MAX_MARGIN);
    zip->momentum = qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    requote(self, zip);
    return QBID_OK;
}

const qb_strategy_kind_t qb_bid_zip_kind = {
    .name = "zip",
    .size = sizeof(zip_t),
    .schema = schema,
    .idles = true,
    .start = start,
    .write = write_zip,
    .read = read_zip,
    .price = price,
    .observe = observe,
};
