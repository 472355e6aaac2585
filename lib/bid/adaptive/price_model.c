#include "bid/adaptive/price_model.h"

#include "core/error.h"

#define TRUTH 6            /* The buyer's arm that bids the valuation. */
#define WARM_UP_OUTCOMES 4 /* Before it explores. */
#define FEATURE_MEMORY 4096.0
#define LEAST_VARIANCE 0.01
#define MAX_FEATURE 100 /* They are logarithms of bounded numbers. */
#define FEATURE_CLIP 2.5
#define LEAST_RATIO 0.05
#define SCALE_MEMORY 64.0
#define SELLER_LOSS_SCALE 0.25

/* Multiples of the valuation, and of the cost. */
static const double bid_factors[QB_BID_ARMS] = {
    0.125, 0.25, 0.35, 0.5, 0.71, 0.84, 1, 1.19, 1.41, 2, 2.83, 4};
static const double ask_factors[QB_BID_ARMS] = {1,   1.1, 1.25, 1.5, 1.75, 2,
                                                2.5, 3,   4,    5.5, 8,    12};

static bool is_congested(const qb_bid_order_t *order)
{
    return qb_bid_context_load(&order->context) >= 1;
}

void qb_bid_model_init(qb_bid_model_t *model, bool sells)
{
    *model = (qb_bid_model_t){0};
    for (size_t i = 0; i < QB_COUNT(model->bandits); i++)
        qb_bid_bandit_init(&model->bandits[i], sells ? 0 : TRUTH);
}

static double safe_log(double x)
{
    return qb_log(qb_clamp(x, 1 / QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE));
}

static void measure(const qb_bid_order_t *order,
                    double raw[QB_BID_FEATURES - 1])
{
    double valuation = order->decision.valuation;
    raw[0] = safe_log(1 + qb_bid_context_load(&order->context));
    raw[1] = safe_log(LEAST_RATIO + order->context.price / valuation);
    raw[2] = safe_log(valuation);
    raw[3] = safe_log(qb_bid_order_hours(order));
}

static void standardise(const qb_bid_model_t *model,
                        const double raw[QB_BID_FEATURES - 1],
                        double features[QB_BID_FEATURES])
{
    features[0] = 1;
    for (size_t i = 0; i < QB_BID_FEATURES - 1; i++) {
        const qb_bid_moments_t *moments = &model->features[i];
        features[i + 1] = qb_clamp((raw[i] - moments->mean) /
                                       sqrt(moments->variance + LEAST_VARIANCE),
                                   -FEATURE_CLIP, FEATURE_CLIP);
    }
}

static void track(qb_bid_model_t *model, const double raw[QB_BID_FEATURES - 1])
{
    model->bids += model->bids < UINT32_MAX;
    double weight = qb_min(model->bids, FEATURE_MEMORY);
    for (size_t i = 0; i < QB_BID_FEATURES - 1; i++) {
        qb_bid_moments_t *moments = &model->features[i];
        double surprise = raw[i] - moments->mean;
        moments->mean += surprise / weight;
        moments->variance +=
            (surprise * (raw[i] - moments->mean) - moments->variance) / weight;
    }
}

/* The arms that an order may use, from `low` to `high`. */
typedef struct arms {
    const double *factors;
    int low, home, high;
} arms_t;

static arms_t allowed_arms(const qb_bid_model_t *model, bool sells,
                           const qb_bid_order_t *order, uint32_t caution)
{
    arms_t arms = sells ? (arms_t){ask_factors, 0, 0, 0}
                        : (arms_t){bid_factors, TRUTH, TRUTH, TRUTH};
    /* A low bid is caught by the next congestion, which calls for caution. */
    double risk = 1 + qb_max(model->market.overload, 0);
    double steps = model->outcomes / (caution * risk * risk);
    if (!sells && qb_bid_allows_shading(&model->market, &order->context))
        arms.low = steps < TRUTH ? TRUTH - (int)steps : 0;
    while (arms.high < QB_BID_ARMS - 1 &&
           arms.factors[arms.high] * order->decision.valuation <
               order->decision.highest)
        arms.high++;
    return arms;
}

static double prior_loss(const qb_bid_model_t *model, bool sells,
                         const qb_bid_order_t *order, int arm)
{
    return sells ? 0
                 : qb_bid_cost_prior(&model->market, order, bid_factors[arm]);
}

double qb_bid_model_price(qb_bid_model_t *model, qbid_strategy_t *self,
                          qb_bid_order_t *order,
                          qb_bid_exploration_t exploration)
{
    const qb_bid_bandit_t *bandit = &model->bandits[is_congested(order)];
    double raw[QB_BID_FEATURES - 1];
    double features[QB_BID_FEATURES];
    measure(order, raw);
    track(model, raw);
    qb_bid_market_stats_add(&model->market, &order->context, model->bids);
    standardise(model, raw, features);

    arms_t arms =
        allowed_arms(model, qb_bid_sells(self), order, exploration.caution);
    double losses[QB_BID_ARMS] = {0};
    for (int arm = arms.low; arm <= arms.high; arm++)
        losses[arm] = prior_loss(model, qb_bid_sells(self), order, arm) +
                      qb_bid_bandit_mean(bandit, arm, features);
    int greedy = arms.home;
    for (int arm = arms.low; arm <= arms.high; arm++)
        if (losses[arm] < losses[greedy])
            greedy = arm;

    /* A neighbour gets its turn if it might be better, by a random margin. */
    double optimism =
        model->outcomes < WARM_UP_OUTCOMES
            ? 0
            : exploration.rate * fabs(qbid_random_normal(&self->random));
    int chosen = greedy;
    double least_bound = losses[greedy];
    for (int arm = greedy - 1; arm <= greedy + 1; arm += 2) {
        if (arm < arms.low || arm > arms.high)
            continue;
        double bound =
            losses[arm] -
            optimism * qb_bid_bandit_deviation(bandit, arm, greedy, features);
        if (bound < least_bound) {
            least_bound = bound;
            chosen = arm;
        }
    }
    order->decision.explored = chosen != greedy;
    return arms.factors[chosen] * order->decision.valuation;
}

static int nearest_arm(const double *factors, double factor)
{
    int arm = 0;
    while (arm < QB_BID_ARMS - 1 &&
           factor * factor > factors[arm] * factors[arm + 1])
        arm++;
    return arm;
}

static double seller_loss(qb_bid_model_t *model, double utility)
{
    model->utility_scale += (fabs(utility) - model->utility_scale) /
                            qb_min(model->outcomes, SCALE_MEMORY);
    return model->utility_scale > 0
               ? -SELLER_LOSS_SCALE * utility / model->utility_scale
               : 0;
}

void qb_bid_model_learn(qb_bid_model_t *model, const qbid_strategy_t *self,
                        const qb_bid_order_t *order,
                        const qb_bid_result_t *result)
{
    const qbid_decision_t *decision = &order->decision;
    double raw[QB_BID_FEATURES - 1];
    double features[QB_BID_FEATURES];
    measure(order, raw);
    standardise(model, raw, features);
    model->outcomes += model->outcomes < UINT32_MAX;

    bool is_quoted = order->context.quoted_cost > 0;
    double reference = is_quoted
                           ? order->context.quoted_cost
                           : decision->valuation * qb_bid_order_hours(order);
    double loss = qb_bid_sells(self)
                      ? seller_loss(model, result->utility)
                      : safe_log(qb_max(result->cost / reference, LEAST_RATIO));
    int arm = nearest_arm(qb_bid_sells(self) ? ask_factors : bid_factors,
                          decision->price / decision->valuation);
    qb_bid_bandit_update(
        &model->bandits[is_congested(order)], arm, features,
        loss - prior_loss(model, qb_bid_sells(self), order, arm), !is_quoted);
}

void qb_bid_model_write(const qb_bid_model_t *model, qb_writer_t *writer)
{
    qb_put_u32(writer, model->bids);
    qb_put_u32(writer, model->outcomes);
    qb_put_f64(writer, model->utility_scale);
    qb_put_f64(writer, model->market.overload);
    qb_put_f64(writer, model->market.going_rate);
    qb_put_u8(writer, model->market.is_auction);
    for (size_t i = 0; i < QB_COUNT(model->features); i++) {
        qb_put_f64(writer, model->features[i].mean);
        qb_put_f64(writer, model->features[i].variance);
    }
    for (size_t i = 0; i < QB_COUNT(model->bandits); i++)
        qb_bid_bandit_write(&model->bandits[i], writer);
}

void qb_bid_model_read(qb_bid_model_t *model, qb_reader_t *reader)
{
    model->bids = qb_get_u32(reader);
    model->outcomes = qb_get_u32(reader);
    model->utility_scale = qb_get_within(reader, 0, QB_BID_MAX_SUM);
    model->market.overload =
        qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    model->market.going_rate = qb_get_amount(reader);
    model->market.is_auction = qb_get_u8(reader) != 0;
    for (size_t i = 0; i < QB_COUNT(model->features); i++) {
        model->features[i].mean =
            qb_get_within(reader, -MAX_FEATURE, MAX_FEATURE);
        model->features[i].variance =
            qb_get_within(reader, -LEAST_VARIANCE / 2, QB_BID_MAX_SUM);
    }
    for (size_t i = 0; i < QB_COUNT(model->bandits); i++)
        qb_bid_bandit_read(&model->bandits[i], reader);
}
