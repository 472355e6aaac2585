/* An energy store with a periodic supply. Joules, watts and seconds. */
#ifndef QB_PLAN_STORE_H
#define QB_PLAN_STORE_H

#include <qbid/planner.h>

typedef struct qb_store {
    double capacity; /* 0 if there is no store. */
    double charge;
    double period;
    double per_period; /* What the supply gives in one period. */
    size_t steps;      /* 0 if nothing recharges it. */
    double supply[QBID_MAX_RECHARGE_STEPS];
} qb_store_t;

static inline double qb_energy(double watts, double seconds)
{
    return watts > 0 && seconds > 0 ? watts * seconds : 0;
}

qbid_status_t qb_store_check(double capacity, double charge, qbid_error_t *err);

qbid_status_t qb_store_check_supply(const double *watts, size_t steps,
                                    double period, qbid_error_t *err);

/* The arguments have been checked. */
void qb_store_set_supply(qb_store_t *store, const double *watts, size_t steps,
                         double period);

/* The charge at `to`, if it is the present one at `from` and `draw` holds. */
double qb_store_charge_at(const qb_store_t *store, double from, double to,
                          double draw);

/* Seconds from `now` until the supply has given `energy`; maybe INFINITY. */
double qb_store_time_to_gain(const qb_store_t *store, double now,
                             double energy);

#endif
