/* What the adaptive strategy knows of prices, for one class of jobs. */
#ifndef QB_EXPERIENCE_H
#define QB_EXPERIENCE_H

#include "bid/bandit.h"
#include "bid/hunch.h"
#include "bid/kind.h"

/* A running mean and variance. */
typedef struct qb_moments {
    double mean, variance;
} qb_moments_t;

typedef struct qb_experience {
    qb_bandit_t bandits[2]; /* For a calm and for a congested market. */
    qb_moments_t features[QB_FEATURES - 1];
    qb_climate_t climate;
    double stake; /* The size of a seller's usual utility. */
    uint32_t bids, outcomes;
} qb_experience_t;

/* How boldly it learns. */
typedef struct qb_temper {
    double exploration;
    uint32_t caution; /* Outcomes needed for each step below the valuation. */
} qb_temper_t;

void qb_experience_init(qb_experience_t *experience, bool sells);

/* Chooses a price for the deal, and says whether it explores. */
double qb_experience_price(qb_experience_t *experience, qbid_strategy_t *self,
                           qb_deal_t *deal, qb_temper_t temper);

void qb_experience_learn(qb_experience_t *experience,
                         const qbid_strategy_t *self, const qb_deal_t *deal,
                         const qb_result_t *result);

void qb_experience_write(const qb_experience_t *experience,
                         qb_writer_t *writer);
void qb_experience_read(qb_experience_t *experience, qb_reader_t *reader);

#endif
