/**
 * @file
 * The generator that the learners use (xoshiro256**), for simulators and
 * strategies that must give the same run on every machine. Not for secrets.
 */
#ifndef QBID_RANDOM_H
#define QBID_RANDOM_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** A generator. A copy keeps its place; NULL draws 0. The layout is frozen. */
typedef struct qbid_random {
    uint64_t state[4]; /**< Set by qbid_random_seed(). */
} qbid_random_t;

/**
 * Start a generator.
 *
 * @param stream Gives one seed many independent sequences, so that, say, the
 *               arrivals do not change when the traders do.
 */
QBID_API void qbid_random_seed(qbid_random_t *random, uint64_t seed,
                               uint64_t stream);

/** Draw 64 random bits. */
QBID_API uint64_t qbid_random_bits(qbid_random_t *random);

/** Draw a whole number in [0, count), without bias; 0 if count is 0. */
QBID_API uint64_t qbid_random_below(qbid_random_t *random, uint64_t count);

/** Draw uniformly from [0, 1). */
QBID_API double qbid_random_uniform(qbid_random_t *random);

/** Draw from the normal distribution with mean 0 and variance 1. */
QBID_API double qbid_random_normal(qbid_random_t *random);

/** Draw from the exponential distribution with mean 1. */
QBID_API double qbid_random_exponential(qbid_random_t *random);

QBID_END_DECLS

#endif
