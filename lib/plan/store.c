#include "plan/store.h"

#include "core/error.h"
#include "core/numeric.h"

#include <math.h>

qbid_status_t qb_store_check(double capacity, double charge, qbid_error_t *err)
{
    QB_TRY(qb_check_positive(capacity, "the store's capacity", err));
    QB_TRY(qb_check_not_negative(charge, "the store's charge", err));
    if (charge > capacity)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a charge of %g J is more than the capacity of %g J",
                       charge, capacity);
    return QBID_OK;
}

qbid_status_t qb_store_check_supply(const double *watts, size_t steps,
                                    double period, qbid_error_t *err)
{
    if (steps == 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a recharge profile needs at least one step");
    if (steps > QBID_MAX_RECHARGE_STEPS)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "%zu recharge steps are more than the limit of %d",
                       steps, QBID_MAX_RECHARGE_STEPS);
    QB_TRY(qb_check_finite(period, "the recharge period", err));
    if (period < 1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the recharge period of %g s is below 1 s", period);
    for (size_t i = 0; i < steps; i++)
        QB_TRY(qb_check_not_negative(watts[i], "a recharge rate", err));
    return QBID_OK;
}

void qb_store_set_supply(qb_store_t *store, const double *watts, size_t steps,
                         double period)
{
    store->steps = steps;
    store->period = period;
    store->per_period = 0;
    for (size_t i = 0; i < steps; i++) {
        store->supply[i] = watts[i];
        store->per_period += watts[i] * period / (double)steps;
    }
}

static double phase_at(const qb_store_t *store, double time)
{
    double phase = fmod(time, store->period);
    return phase < 0 ? phase + store->period : phase;
}

static size_t step_at(const qb_store_t *store, double phase)
{
    return (size_t)(phase / store->period * (double)store->steps);
}

static double end_of_step(const qb_store_t *store, size_t step)
{
    return store->period * (double)(step + 1) / (double)store->steps;
}

/* Any stretch of time turns a charge c into min(c + gain, ceiling). */
typedef struct qb_store_effect {
    double gain, ceiling;
} qb_store_effect_t;

static double apply(qb_store_effect_t effect, double charge)
{
    return qb_min(charge + effect.gain, effect.ceiling);
}

/* Between two phases of one period. */
static qb_store_effect_t effect_between(const qb_store_t *store, double from,
                                        double to, double draw)
{
    qb_store_effect_t effect = {0, store->capacity};
    for (size_t i = step_at(store, from); i < store->steps && from < to; i++) {
        double until = qb_min(end_of_step(store, i), to);
        double gain = (store->supply[i] - draw) * (until - from);
        effect.gain += gain;
        effect.ceiling = qb_min(effect.ceiling + gain, store->capacity);
        from = until;
    }
    return effect;
}

static qb_store_effect_t effect_of_periods(const qb_store_t *store,
                                           double periods, double draw)
{
    qb_store_effect_t once = effect_between(store, 0, store->period, draw);
    return (qb_store_effect_t){periods * once.gain,
                               once.ceiling +
                                   (periods - 1) * qb_min(once.gain, 0)};
}

double qb_store_charge_at(const qb_store_t *store, double from, double to,
                          double draw)
{
    if (store->steps == 0)
        return qb_max(store->charge - draw * (to - from), 0);
    double phase = phase_at(store, from);
    double span = qb_min(to - from, store->period - phase);
    double charge =
        apply(effect_between(store, phase, phase + span, draw), store->charge);
    double left = to - from - span;
    double periods = floor(left / store->period);
    if (periods > 0)
        charge = apply(effect_of_periods(store, periods, draw), charge);
    left -= periods * store->period;
    return qb_max(apply(effect_between(store, 0, left, draw), charge), 0);
}

double qb_store_time_to_gain(const qb_store_t *store, double now, double energy)
{
    if (store->per_period == 0 || isinf(energy))
        return INFINITY;
    double periods = qb_max(ceil(energy / store->per_period) - 1, 0);
    double elapsed = periods * store->period;
    energy -= periods * store->per_period;
    double phase = phase_at(store, now);
    size_t first = step_at(store, phase);
    for (size_t i = first; i <= first + store->steps && energy > 0; i++) {
        double supply = store->supply[i % store->steps];
        double span = qb_max(end_of_step(store, i) - phase, 0);
        if (supply * span >= energy)
            return elapsed + energy / supply;
        energy -= supply * span;
        elapsed += span;
        phase += span;
    }
    return elapsed;
}
