/*
 * A Bayesian linear model of the loss on each of a row of arms, updated as a
 * Kalman filter. Neighbouring arms are correlated, so an outcome informs them
 * all.
 */
#ifndef QB_BID_BANDIT_H
#define QB_BID_BANDIT_H

#include "core/state/codec.h"

#define QB_BID_ARMS 12
#define QB_BID_FEATURES 5
#define QB_BID_WEIGHTS (QB_BID_ARMS * QB_BID_FEATURES)
#define QB_BID_COVARIANCES (QB_BID_WEIGHTS * (QB_BID_WEIGHTS + 1) / 2)

typedef struct qb_bid_bandit {
    double weights[QB_BID_WEIGHTS];        /* By feature, then by arm. */
    double covariance[QB_BID_COVARIANCES]; /* The lower triangle, by rows. */
    double noise;                          /* The variance of a loss. */
    uint32_t updates;
} qb_bid_bandit_t;

/*
 * The prior: every loss is 0, and an arm's is the less sure against the home
 * arm's the further it is from there.
 */
void qb_bid_bandit_init(qb_bid_bandit_t *bandit, int home);

/* The first feature is always 1. */
double qb_bid_bandit_mean(const qb_bid_bandit_t *bandit, int arm,
                          const double features[QB_BID_FEATURES]);

/* The standard deviation of the difference between two arms' means. */
double qb_bid_bandit_deviation(const qb_bid_bandit_t *bandit, int arm,
                               int other,
                               const double features[QB_BID_FEATURES]);

/* With `drifts`, the level that all arms share may wander between updates. */
void qb_bid_bandit_update(qb_bid_bandit_t *bandit, int arm,
                          const double features[QB_BID_FEATURES], double loss,
                          bool drifts);

void qb_bid_bandit_write(const qb_bid_bandit_t *bandit, qb_writer_t *writer);
void qb_bid_bandit_read(qb_bid_bandit_t *bandit, qb_reader_t *reader);

#endif
