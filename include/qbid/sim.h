/**
 * @file
 * What the simulators share: the mean of a figure over several runs, with its
 * confidence interval.
 */
#ifndef QBID_SIM_H
#define QBID_SIM_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/**
 * The values of one figure, such as one from each seed. All zeros is an empty
 * sample, and so is NULL. The layout is frozen.
 *
 * @since 1.1
 */
typedef struct qbid_sample {
    uint64_t count; /**< How many values were added. */
    double mean;    /**< Their mean; 0 if there are none. */
    double squares; /**< The sum of their squared deviations from the mean. */
} qbid_sample_t;

/**
 * Add a value. NaN stands for a run that has no such figure, and is left out.
 *
 * @since 1.1
 */
QBID_API void qbid_sample_add(qbid_sample_t *sample, double value);

/**
 * The mean of the values, or NaN if there are none.
 *
 * @since 1.1
 */
QBID_API double qbid_sample_mean(const qbid_sample_t *sample);

/**
 * Half the width of the mean's 95% confidence interval, by Student's t.
 *
 * @return NaN for fewer than two values.
 * @since 1.1
 */
QBID_API double qbid_sample_margin(const qbid_sample_t *sample);

QBID_END_DECLS

#endif
