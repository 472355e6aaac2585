/*
 * Functions that give the same bits on every machine, which libm's do not.
 * sqrt, floor, ceil, round, fabs, ldexp and fmod are exact, so libm's serve.
 */
#ifndef QB_CORE_NUMERIC_H
#define QB_CORE_NUMERIC_H

#define QB_SECONDS_PER_HOUR 3600.0
#define QB_SECONDS_PER_DAY 86400.0
#define QB_LN2 0.6931471805599453

/* Within a few units in the last place. */
double qb_exp(double x);
double qb_log(double x);

/* The sine and cosine of an angle in whole turns: 0.25 is a right angle. */
void qb_sincos_turns(double turns, double *sine, double *cosine);

static inline double qb_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double qb_max(double a, double b)
{
    return a > b ? a : b;
}

static inline double qb_clamp(double x, double low, double high)
{
    return qb_min(qb_max(x, low), high);
}

#endif
