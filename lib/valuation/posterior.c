/*
 * A user of valuation v judges it to be above a rate r with the chance
 * 1 / (1 + (r/v)^k), and now and then slips. How sharp the judgement is, k, is
 * unknown too, so the posterior is summed over k = 2, 4, ..., 64. It is worked
 * out on a grid, which then closes in on where the mass lies.
 */
#include "valuation/posterior.h"

#include "core/numeric.h"

#include <math.h>

#define POINTS 96
#define SHARPNESSES 6
#define SLIP 0.01
#define PRIOR_REACH 5   /* Standard deviations that the first grid covers. */
#define NEGLIGIBLE 1e-6 /* As a share of the highest density. */
#define MAX_PASSES 6
#define BATCH 64          /* A product of this many chances cannot underflow. */
#define LARGEST_RATIO 1e4 /* Its 64th power is still finite. */

typedef struct grid {
    double low, step; /* Of logarithms. */
    double density[POINTS];
} grid_t;

static void log_likelihoods(const qb_valuation_bound_t *bounds, size_t count,
                            double valuation, double sums[SHARPNESSES])
{
    for (size_t first = 0; first < count; first += BATCH) {
        double products[SHARPNESSES];
        for (int k = 0; k < SHARPNESSES; k++)
            products[k] = 1;
        for (size_t i = first; i < count && i < first + BATCH; i++) {
            double odds = bounds[i].is_above ? bounds[i].rate / valuation
                                             : valuation / bounds[i].rate;
            odds = qb_clamp(odds, 1 / LARGEST_RATIO, LARGEST_RATIO);
            for (int k = 0; k < SHARPNESSES; k++) {
                odds *= odds;
                products[k] *= SLIP + (1 - 2 * SLIP) / (1 + odds);
            }
        }
        for (int k = 0; k < SHARPNESSES; k++)
            sums[k] += qb_log(products[k]);
    }
}

/* Densities are scaled so that the largest term is 1. */
static void evaluate(grid_t *grid, const qb_valuation_bound_t *bounds,
                     size_t count, qb_valuation_prior_t prior)
{
    double logs[POINTS][SHARPNESSES];
    double highest = -INFINITY;
    for (int i = 0; i < POINTS; i++) {
        double at = grid->low + i * grid->step;
        double distance = (at - prior.mean) / prior.deviation;
        for (int k = 0; k < SHARPNESSES; k++)
            logs[i][k] = -distance * distance / 2;
        log_likelihoods(bounds, count, qb_exp(at), logs[i]);
        for (int k = 0; k < SHARPNESSES; k++)
            highest = qb_max(highest, logs[i][k]);
    }
    for (int i = 0; i < POINTS; i++) {
        grid->density[i] = 0;
        for (int k = 0; k < SHARPNESSES; k++)
            grid->density[i] += qb_exp(logs[i][k] - highest);
    }
}

/* False, with the grid unchanged, once the mass covers much of it. */
static bool refine(grid_t *grid)
{
    int first = 0;
    int last = POINTS - 1;
    while (first < last && grid->density[first + 1] < NEGLIGIBLE &&
           grid->density[first] < NEGLIGIBLE)
        first++;
    while (last > first && grid->density[last - 1] < NEGLIGIBLE &&
           grid->density[last] < NEGLIGIBLE)
        last--;
    if (last - first > POINTS / 2)
        return false;
    grid->low += first * grid->step;
    grid->step *= (double)(last - first) / (POINTS - 1);
    return true;
}

static double quantile(const grid_t *grid, double level)
{
    double left = 0;
    for (int i = 0; i < POINTS; i++)
        left += level * grid->density[i];
    int at = 0;
    while (at < POINTS - 1 && left > grid->density[at])
        left -= grid->density[at++];
    return qb_exp(grid->low +
                  (at - 0.5 + left / grid->density[at]) * grid->step);
}

void qb_valuation_posterior(const qb_valuation_bound_t *bounds, size_t count,
                            qb_valuation_prior_t prior,
                            qbid_estimate_t *estimate)
{
    /* Enough decisions overrule any prior, so the grid covers them too. */
    double least = qb_exp(prior.mean - PRIOR_REACH * prior.deviation);
    double most = qb_exp(prior.mean + PRIOR_REACH * prior.deviation);
    for (size_t i = 0; i < count; i++) {
        least = qb_min(least, bounds[i].rate / 2);
        most = qb_max(most, bounds[i].rate * 2);
    }
    grid_t grid = {.low = qb_log(least)};
    grid.step = (qb_log(most) - grid.low) / (POINTS - 1);
    int passes = 0;
    do
        evaluate(&grid, bounds, count, prior);
    while (++passes < MAX_PASSES && refine(&grid));

    estimate->low = quantile(&grid, 0.025);
    estimate->valuation = quantile(&grid, 0.5);
    estimate->high = quantile(&grid, 0.975);
}
