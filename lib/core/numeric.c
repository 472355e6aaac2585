#include "core/numeric.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* ln 2 in two parts; the first times any exponent is exact. */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW (0x1.a39ef35793c76p-33)

#define EXPONENT_BIAS 1023
#define FRACTION_BITS 52

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* c[0] + c[1] x + ..., with an even count, as two chains that run at once. */
static inline double polynomial(const double *c, int count, double x)
{
    double square = x * x, even = c[count - 2], odd = c[count - 1];
#pragma GCC unroll 8
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + c[i];
        odd = odd * square + c[i + 1];
    }
    return even + odd * x;
}

double qb_exp(double x)
{
    /* The Taylor series of (e^r - 1 - r) / r^2. */
    static const double series[12] = {
        1. / 2,       1. / 6,        1. / 24,        1. / 120,
        1. / 720,     1. / 5040,     1. / 40320,     1. / 362880,
        1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    if (isnan(x))
        return x;
    /* Beyond these the result is 0 or infinite anyway. */
    x = qb_clamp(x, -750, 710);
    int halvings = (int)(x * (1 / QB_LN2) + (x < 0 ? -0.5 : 0.5));
    double r = x - halvings * LN2_HIGH - halvings * LN2_LOW;
    double near_one = 1 + (r + r * r * polynomial(series, 12, r));
    return near_one * power_of_two(halvings / 2) *
           power_of_two(halvings - halvings / 2);
}

double qb_log(double x)
{
    /* ln m = 2 atanh s = 2 s + s^3 (2/3 + 2/5 s^2 + ...), s = (m-1)/(m+1). */
    static const double series[10] = {2. / 3,  2. / 5,  2. / 7,  2. / 9,
                                      2. / 11, 2. / 13, 2. / 15, 2. / 17,
                                      2. / 19, 2. / 21};
    const uint64_t root_half = 0x3fe6a09e667f3bcdU;
    if (!(x > 0))
        return x == 0 ? -INFINITY : NAN;
    if (isinf(x))
        return x;

    int exponent = 0;
    if (x < 0x1p-1022) {
        x *= 0x1p64;
        exponent = -64;
    }
    /* Splits x into 2^shift times a number between 0.707 and 1.414. */
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t bias = (uint64_t)EXPONENT_BIAS << FRACTION_BITS;
    int shift =
        (int)((bits + bias - root_half) >> FRACTION_BITS) - EXPONENT_BIAS;
    bits -= (uint64_t)shift << FRACTION_BITS;
    memcpy(&x, &bits, sizeof x);
    exponent += shift;

    double s = (x - 1) / (x + 1), square = s * s;
    double rest = s * square * polynomial(series, 10, square);
    return exponent * LN2_HIGH + (2 * s + (rest + exponent * LN2_LOW));
}

void qb_sincos_turns(double turns, double *sine, double *cosine)
{
    static const double sine_series[8] = {
        1,           -1. / 6,        1. / 120,        -1. / 5040,
        1. / 362880, -1. / 39916800, 1. / 6227020800, -1. / 1307674368000};
    static const double cosine_series[8] = {
        -1. / 2,       1. / 24,        -1. / 720,         1. / 40320,
        -1. / 3628800, 1. / 479001600, -1. / 87178291200, 1. / 20922789888000};
    double quarters = 4 * (turns - floor(turns));
    int quadrant = (int)(quarters + 0.5);
    double angle = (quarters - quadrant) * M_PI_2, square = angle * angle;
    double s = angle * polynomial(sine_series, 8, square);
    double c = 1 + square * polynomial(cosine_series, 8, square);
    const double cycle[4] = {s, c, -s, -c};
    *sine = cycle[quadrant & 3];
    *cosine = cycle[(quadrant + 1) & 3];
}
