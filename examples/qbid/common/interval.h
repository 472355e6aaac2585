/* The mean of some runs, with its 95% confidence interval. */
#ifndef COMMON_INTERVAL_H
#define COMMON_INTERVAL_H

#include <stddef.h>

/* All zeros is a sample with no values. */
typedef struct sample {
    size_t count;
    double mean, squares;
} sample_t;

void sample_add(sample_t *sample, double value);

/* Half the interval's width, by Student's t; NaN for fewer than two values. */
double sample_margin(const sample_t *sample);

#endif
