#include "market/mechanisms/quadrature.h"

#include "core/numeric.h"

/* The first guess has two digits right, and each step doubles them. */
#define NEWTON_STEPS 6

static void legendre(size_t degree, double x, double *value, double *slope)
{
    double below = 1;

    *value = x;
    for (size_t step = 2; step <= degree; step++) {
        double k = (double)step;
        double next = ((2 * k - 1) * x * *value - (k - 1) * below) / k;
        below = *value;
        *value = next;
    }
    *slope = (double)degree * (x * *value - below) / (x * x - 1);
}

void qb_quadrature_init(qb_quadrature_t *rule, size_t count)
{
    rule->count = count;
    for (size_t i = 0; i < count; i++) {
        double turns = ((double)i + 0.75) / (2 * (double)count + 1);
        double sine;
        double root;
        double value;
        double slope;

        qb_sincos_turns(turns, &sine, &root);
        for (int step = 0; step < NEWTON_STEPS; step++) {
            legendre(count, root, &value, &slope);
            root -= value / slope;
        }
        legendre(count, root, &value, &slope);
        rule->nodes[i] = (1 - root) / 2;
        rule->weights[i] = 1 / ((1 - root * root) * slope * slope);
    }
}
