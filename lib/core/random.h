/* The draws of <qbid/random.h> that hot loops want inline. */
#ifndef QB_CORE_RANDOM_H
#define QB_CORE_RANDOM_H

#include <qbid/random.h>

static inline uint64_t qb_rotate(uint64_t bits, int by)
{
    return bits << by | bits >> (64 - by);
}

static inline uint64_t qb_random_bits(qbid_random_t *random)
{
    uint64_t *s = random->state;
    uint64_t result = qb_rotate(s[1] * 5, 7) * 9;
    uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = qb_rotate(s[3], 45);
    return result;
}

static inline double qb_random_uniform(qbid_random_t *random)
{
    return (double)(qb_random_bits(random) >> 11) * 0x1p-53;
}

#endif
