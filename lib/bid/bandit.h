/*
 * A Bayesian linear model of the loss on each of a ladder of arms, updated as a
 * Kalman filter. Neighbouring arms are correlated, so each teaches the others.
 */
#ifndef QB_BANDIT_H
#define QB_BANDIT_H

#include "core/codec.h"

#define QB_ARMS 12
#define QB_FEATURES 5
#define QB_WEIGHTS (QB_ARMS * QB_FEATURES)
#define QB_COVARIANCES (QB_WEIGHTS * (QB_WEIGHTS + 1) / 2)

typedef struct qb_bandit {
    double weights[QB_WEIGHTS];        /* By feature, then by arm. */
    double covariance[QB_COVARIANCES]; /* The lower triangle, by rows. */
    double noise;                      /* The variance of a loss. */
    uint32_t updates;
} qb_bandit_t;

/*
 * The prior: every loss is 0, and an arm's is the less sure against the home
 * arm's the further it is from there.
 */
void qb_bandit_init(qb_bandit_t *bandit, int home);

/* The first feature is always 1. */
double qb_bandit_mean(const qb_bandit_t *bandit, int arm,
                      const double features[QB_FEATURES]);

/* The standard deviation of the difference between two arms' means. */
double qb_bandit_doubt(const qb_bandit_t *bandit, int arm, int other,
                       const double features[QB_FEATURES]);

/* With `drifts`, the level that all arms share may wander between updates. */
void qb_bandit_update(qb_bandit_t *bandit, int arm,
                      const double features[QB_FEATURES], double loss,
                      bool drifts);

void qb_bandit_write(const qb_bandit_t *bandit, qb_writer_t *writer);
void qb_bandit_read(qb_bandit_t *bandit, qb_reader_t *reader);

#endif
