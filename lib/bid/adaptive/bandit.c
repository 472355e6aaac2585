#include "bid/adaptive/bandit.h"

#include "core/numeric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INTERCEPT_STEP 0.05 /* The prior deviation of a step between arms. */
#define SLOPE_STEP 0.03
#define STEP_CORRELATION 0.6
#define FIRST_NOISE 0.1
#define LEAST_NOISE 1e-6 /* Keeps the filter sound where losses are exact. */
#define FIRST_NOISE_WEIGHT 4
#define LAST_NOISE_WEIGHT 200
#define OUTLIER 6 /* Standard deviations. */
#define DRIFT 0.01
#define MAX_COVARIANCE 1e15 /* No sound model has a covariance near this. */

static size_t row_start(size_t row)
{
    return row * (row + 1) / 2;
}

static size_t weight_of(size_t feature, int arm)
{
    return feature * QB_BID_ARMS + (size_t)arm;
}

static double covariance(const qb_bid_bandit_t *bandit, size_t one,
                         size_t other)
{
    return bandit->covariance[one > other ? row_start(one) + other
                                          : row_start(other) + one];
}

/* Of two arms' distances from home, on a walk whose steps are correlated. */
static double walk_covariance(int arm, int other, int home)
{
    double sum = 0;
    for (int i = arm < home ? arm : home; i < (arm < home ? home : arm); i++) {
        for (int j = other < home ? other : home;
             j < (other < home ? home : other); j++) {
            double correlation = 1;
            for (int apart = abs(i - j); apart > 0; apart--)
                correlation *= STEP_CORRELATION;
            sum += correlation;
        }
    }
    return (arm < home) == (other < home) ? sum : -sum;
}

void qb_bid_bandit_init(qb_bid_bandit_t *bandit, int home)
{
    memset(bandit, 0, sizeof *bandit);

    bandit->noise = FIRST_NOISE;
    for (int arm = 0; arm < QB_BID_ARMS; arm++) {
        for (int other = 0; other <= arm; other++) {
            double walk = walk_covariance(arm, other, home);
            for (size_t feature = 0; feature < QB_BID_FEATURES; feature++) {
                double step = feature ? SLOPE_STEP : INTERCEPT_STEP;
                bandit->covariance[row_start(weight_of(feature, arm)) +
                                   weight_of(feature, other)] =
                    1 + step * step * walk;
            }
        }
    }
}

double qb_bid_bandit_mean(const qb_bid_bandit_t *bandit, int arm,
                          const double features[QB_BID_FEATURES])
{
    double sum = 0;
    for (size_t feature = 0; feature < QB_BID_FEATURES; feature++)
        sum += bandit->weights[weight_of(feature, arm)] * features[feature];
    return sum;
}

double qb_bid_bandit_deviation(const qb_bid_bandit_t *bandit, int arm,
                               int other,
                               const double features[QB_BID_FEATURES])
{
    double variance = 0;
    for (size_t i = 0; i < QB_BID_FEATURES; i++) {
        for (size_t j = 0; j <= i; j++) {
            double shared =
                covariance(bandit, weight_of(i, arm), weight_of(j, arm)) -
                covariance(bandit, weight_of(i, arm), weight_of(j, other)) -
                covariance(bandit, weight_of(i, other), weight_of(j, arm)) +
                covariance(bandit, weight_of(i, other), weight_of(j, other));
            variance += (i == j ? 1 : 2) * features[i] * features[j] * shared;
        }
    }
    return sqrt(qb_max(variance, 0));
}

/* The covariance of each weight with the arm's loss. */
static void covary(const qb_bid_bandit_t *bandit, int arm,
                   const double features[QB_BID_FEATURES],
                   double with[QB_BID_WEIGHTS])
{
    memset(with, 0, QB_BID_WEIGHTS * sizeof *with);
    for (size_t feature = 0; feature < QB_BID_FEATURES; feature++) {
        size_t weight = weight_of(feature, arm);
        const double *row = bandit->covariance + row_start(weight);
        for (size_t i = 0; i <= weight; i++)
            with[i] += features[feature] * row[i];
        for (size_t i = weight + 1; i < QB_BID_WEIGHTS; i++) {
            row += i;
            with[i] += features[feature] * row[weight];
        }
    }
}

static void let_drift(qb_bid_bandit_t *bandit)
{
    double variance = DRIFT * bandit->noise;
    for (size_t weight = 0; weight < QB_BID_WEIGHTS; weight++) {
        double *row = bandit->covariance + row_start(weight);
        for (size_t i = weight - weight % QB_BID_ARMS; i <= weight; i++)
            row[i] += variance;
    }
}

/* Two at a time, which is what makes a compiler use vector instructions. */
static void subtract_scaled(double *restrict row, const double *restrict with,
                            double scale, size_t count)
{
    size_t i = 0;
    for (; i + 2 <= count; i += 2) {
        row[i] -= scale * with[i];
        row[i + 1] -= scale * with[i + 1];
    }
    if (i < count)
        row[i] -= scale * with[i];
}

void qb_bid_bandit_update(qb_bid_bandit_t *bandit, int arm,
                          const double features[QB_BID_FEATURES], double loss,
                          bool drifts)
{
    double with[QB_BID_WEIGHTS];
    covary(bandit, arm, features, with);
    /* A forged covariance could otherwise grow until it overflows. */
    for (size_t weight = 0; weight < QB_BID_WEIGHTS; weight++)
        if (!(fabs(with[weight]) < MAX_COVARIANCE))
            return;
    double uncertainty = 0;
    for (size_t feature = 0; feature < QB_BID_FEATURES; feature++)
        uncertainty += features[feature] * with[weight_of(feature, arm)];
    double variance = qb_max(uncertainty, 0) + bandit->noise;
    double reach = OUTLIER * sqrt(variance);
    double residual = qb_clamp(loss - qb_bid_bandit_mean(bandit, arm, features),
                               -reach, reach);

    for (size_t weight = 0; weight < QB_BID_WEIGHTS; weight++) {
        double gain = with[weight] / variance;
        bandit->weights[weight] += gain * residual;
        subtract_scaled(bandit->covariance + row_start(weight), with, gain,
                        weight + 1);
    }
    double weight =
        qb_min((double)bandit->updates + FIRST_NOISE_WEIGHT, LAST_NOISE_WEIGHT);
    double seen = residual * residual * bandit->noise / variance;
    bandit->noise = qb_clamp(bandit->noise + (seen - bandit->noise) / weight,
                             LEAST_NOISE, MAX_COVARIANCE);
    bandit->updates += bandit->updates < UINT32_MAX;
    if (drifts)
        let_drift(bandit);
}

void qb_bid_bandit_write(const qb_bid_bandit_t *bandit, qb_writer_t *writer)
{
    qb_put_u32(writer, bandit->updates);
    qb_put_f64(writer, bandit->noise);
    qb_put_f64s(writer, bandit->weights, QB_BID_WEIGHTS);
    qb_put_f64s(writer, bandit->covariance, QB_BID_COVARIANCES);
}

void qb_bid_bandit_read(qb_bid_bandit_t *bandit, qb_reader_t *reader)
{
    bandit->updates = qb_get_u32(reader);
    bandit->noise = qb_get_within(reader, LEAST_NOISE, MAX_COVARIANCE);
    qb_get_f64s(reader, bandit->weights, QB_BID_WEIGHTS);
    qb_get_f64s(reader, bandit->covariance, QB_BID_COVARIANCES);
}
