#include "bid/experience.h"

#include "bid/bounded.h"
#include "bid/terms.h"
#include "core/error.h"

#define TRUTH 6          /* The buyer's arm that bids the valuation. */
#define QUIET_OUTCOMES 4 /* Before it explores. */
#define FEATURE_MEMORY 4096.0
#define LEAST_VARIANCE 0.01
#define FEATURE_CLIP 2.5
#define LEAST_RATIO 0.05
#define STAKE_MEMORY 64.0
#define SELLER_LOSS_SCALE 0.25

/* Multiples of the valuation, and of the cost. */
static const double bid_factors[QB_ARMS] = {0.125, 0.25, 0.35, 0.5, 0.71, 0.84,
                                            1,     1.19, 1.41, 2,   2.83, 4};
static const double ask_factors[QB_ARMS] = {1,   1.1, 1.25, 1.5, 1.75, 2,
                                            2.5, 3,   4,    5.5, 8,    12};

static bool is_congested(const qb_deal_t *deal)
{
    return qb_context_load(&deal->context) >= 1;
}

void qb_experience_init(qb_experience_t *experience, bool sells)
{
    *experience = (qb_experience_t){0};
    for (size_t i = 0; i < QB_COUNT(experience->bandits); i++)
        qb_bandit_init(&experience->bandits[i], sells ? 0 : TRUTH);
}

static double safe_log(double x)
{
    return qb_log(qb_clamp(x, 1 / QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE));
}

static void measure(const qb_deal_t *deal, double raw[QB_FEATURES - 1])
{
    double valuation = deal->decision.valuation;
    raw[0] = safe_log(1 + qb_context_load(&deal->context));
    raw[1] = safe_log(LEAST_RATIO + deal->context.price / valuation);
    raw[2] = safe_log(valuation);
    raw[3] = safe_log(qb_deal_hours(deal));
}

static void standardise(const qb_experience_t *experience,
                        const double raw[QB_FEATURES - 1],
                        double features[QB_FEATURES])
{
    features[0] = 1;
    for (size_t i = 0; i < QB_FEATURES - 1; i++) {
        const qb_moments_t *moments = &experience->features[i];
        features[i + 1] = qb_clamp((raw[i] - moments->mean) /
                                       sqrt(moments->variance + LEAST_VARIANCE),
                                   -FEATURE_CLIP, FEATURE_CLIP);
    }
}

static void track(qb_experience_t *experience,
                  const double raw[QB_FEATURES - 1])
{
    experience->bids += experience->bids < UINT32_MAX;
    double weight = qb_min(experience->bids, FEATURE_MEMORY);
    for (size_t i = 0; i < QB_FEATURES - 1; i++) {
        qb_moments_t *moments = &experience->features[i];
        double surprise = raw[i] - moments->mean;
        moments->mean += surprise / weight;
        moments->variance +=
            (surprise * (raw[i] - moments->mean) - moments->variance) / weight;
    }
}

/* The arms that a deal may use, from `low` to `high`. */
typedef struct ladder {
    const double *factors;
    int low, home, high;
} ladder_t;

static ladder_t ladder_for(const qb_experience_t *experience, bool sells,
                           const qb_deal_t *deal, uint32_t caution)
{
    ladder_t ladder = sells ? (ladder_t){ask_factors, 0, 0, 0}
                            : (ladder_t){bid_factors, TRUTH, TRUTH, TRUTH};
    /* A low bid is caught by the next rush, so rushes call for more caution. */
    double danger = 1 + qb_max(experience->climate.overload, 0);
    double steps = experience->outcomes / (caution * danger * danger);
    if (!sells && qb_hunch_allows_shading(&experience->climate, &deal->context))
        ladder.low = steps < TRUTH ? TRUTH - (int)steps : 0;
    while (ladder.high < QB_ARMS - 1 &&
           ladder.factors[ladder.high] * deal->decision.valuation <
               deal->decision.highest)
        ladder.high++;
    return ladder;
}

static double prior_loss(const qb_experience_t *experience, bool sells,
                         const qb_deal_t *deal, int arm)
{
    return sells ? 0 : qb_hunch(&experience->climate, deal, bid_factors[arm]);
}

double qb_experience_price(qb_experience_t *experience, qbid_strategy_t *self,
                           qb_deal_t *deal, qb_temper_t temper)
{
    const qb_bandit_t *bandit = &experience->bandits[is_congested(deal)];
    double raw[QB_FEATURES - 1];
    double features[QB_FEATURES];
    measure(deal, raw);
    track(experience, raw);
    qb_climate_note(&experience->climate, &deal->context, experience->bids);
    standardise(experience, raw, features);

    ladder_t ladder =
        ladder_for(experience, qb_sells(self), deal, temper.caution);
    double losses[QB_ARMS] = {0};
    for (int arm = ladder.low; arm <= ladder.high; arm++)
        losses[arm] = prior_loss(experience, qb_sells(self), deal, arm) +
                      qb_bandit_mean(bandit, arm, features);
    int greedy = ladder.home;
    for (int arm = ladder.low; arm <= ladder.high; arm++)
        if (losses[arm] < losses[greedy])
            greedy = arm;

    /* A neighbour gets its turn if it might be better, by a random margin. */
    double daring =
        experience->outcomes < QUIET_OUTCOMES
            ? 0
            : temper.exploration * fabs(qbid_random_normal(&self->random));
    int chosen = greedy;
    double hope = losses[greedy];
    for (int arm = greedy - 1; arm <= greedy + 1; arm += 2) {
        if (arm < ladder.low || arm > ladder.high)
            continue;
        double bound = losses[arm] -
                       daring * qb_bandit_doubt(bandit, arm, greedy, features);
        if (bound < hope) {
            hope = bound;
            chosen = arm;
        }
    }
    deal->decision.explored = chosen != greedy;
    return ladder.factors[chosen] * deal->decision.valuation;
}

static int nearest_arm(const double *factors, double factor)
{
    int arm = 0;
    while (arm < QB_ARMS - 1 &&
           factor * factor > factors[arm] * factors[arm + 1])
        arm++;
    return arm;
}

static double seller_loss(qb_experience_t *experience, double utility)
{
    experience->stake += (fabs(utility) - experience->stake) /
                         qb_min(experience->outcomes, STAKE_MEMORY);
    return experience->stake > 0
               ? -SELLER_LOSS_SCALE * utility / experience->stake
               : 0;
}

void qb_experience_learn(qb_experience_t *experience,
                         const qbid_strategy_t *self, const qb_deal_t *deal,
                         const qb_result_t *result)
{
    const qbid_decision_t *decision = &deal->decision;
    double raw[QB_FEATURES - 1];
    double features[QB_FEATURES];
    measure(deal, raw);
    standardise(experience, raw, features);
    experience->outcomes += experience->outcomes < UINT32_MAX;

    bool is_quoted = deal->context.quoted_cost > 0;
    double reference = is_quoted ? deal->context.quoted_cost
                                 : decision->valuation * qb_deal_hours(deal);
    double loss = qb_sells(self)
                      ? seller_loss(experience, result->utility)
                      : safe_log(qb_max(result->cost / reference, LEAST_RATIO));
    int arm = nearest_arm(qb_sells(self) ? ask_factors : bid_factors,
                          decision->price / decision->valuation);
    qb_bandit_update(&experience->bandits[is_congested(deal)], arm, features,
                     loss - prior_loss(experience, qb_sells(self), deal, arm),
                     !is_quoted);
}

void qb_experience_write(const qb_experience_t *experience, qb_writer_t *writer)
{
    qb_put_u32(writer, experience->bids);
    qb_put_u32(writer, experience->outcomes);
    qb_put_f64(writer, experience->stake);
    qb_put_f64(writer, experience->climate.overload);
    qb_put_f64(writer, experience->climate.going_rate);
    qb_put_u8(writer, experience->climate.is_auction);
    for (size_t i = 0; i < QB_COUNT(experience->features); i++) {
        qb_put_f64(writer, experience->features[i].mean);
        qb_put_f64(writer, experience->features[i].variance);
    }
    for (size_t i = 0; i < QB_COUNT(experience->bandits); i++)
        qb_bandit_write(&experience->bandits[i], writer);
}

void qb_experience_read(qb_experience_t *experience, qb_reader_t *reader)
{
    experience->bids = qb_get_u32(reader);
    experience->outcomes = qb_get_u32(reader);
    experience->stake = qb_get_bounded(reader);
    experience->climate.overload = qb_get_bounded(reader);
    experience->climate.going_rate = qb_get_bounded(reader);
    experience->climate.is_auction = qb_get_u8(reader) != 0;
    for (size_t i = 0; i < QB_COUNT(experience->features); i++) {
        experience->features[i].mean = qb_get_bounded(reader);
        experience->features[i].variance = qb_get_bounded(reader);
    }
    for (size_t i = 0; i < QB_COUNT(experience->bandits); i++)
        qb_bandit_read(&experience->bandits[i], reader);
}
