#include "core/random.h"

#include "core/collections/hash.h"
#include "core/numeric.h"

#include <math.h>

void qbid_random_seed(qbid_random_t *random, uint64_t seed, uint64_t stream)
{
    if (!random)
        return;
    /* SplitMix64, which never gives four zeros in a row. */
    uint64_t counter = seed ^ qb_hash_mix(stream);
    for (int i = 0; i < 4; i++) {
        counter += 0x9e3779b97f4a7c15U;
        random->state[i] = qb_hash_mix(counter);
    }
}

uint64_t qbid_random_bits(qbid_random_t *random)
{
    return random ? qb_random_bits(random) : 0;
}

uint64_t qbid_random_below(qbid_random_t *random, uint64_t count)
{
    if (!random || count < 2)
        return 0;
    int unused_bits = __builtin_clzll(count - 1);
    uint64_t draw;
    do
        draw = qb_random_bits(random) >> unused_bits;
    while (draw >= count);
    return draw;
}

double qbid_random_uniform(qbid_random_t *random)
{
    return random ? qb_random_uniform(random) : 0;
}

double qbid_random_exponential(qbid_random_t *random)
{
    return random ? -qb_log(1 - qb_random_uniform(random)) : 0;
}

/* Box and Muller's method: always two draws, so streams stay in step. */
double qbid_random_normal(qbid_random_t *random)
{
    if (!random)
        return 0;
    double radius = sqrt(2 * qbid_random_exponential(random));
    double sine, cosine;
    qb_sincos_turns(qb_random_uniform(random), &sine, &cosine);
    return radius * cosine;
}
