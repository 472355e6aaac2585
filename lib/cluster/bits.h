/* Sets of nodes, with one bit for each. */
#ifndef QB_CLUSTER_BITS_H
#define QB_CLUSTER_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t qb_bits_words(size_t count)
{
    return (count + 63) / 64;
}

static inline bool qb_bits_has(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static inline void qb_bits_set(uint64_t *bits, size_t index, bool value)
{
    uint64_t bit = (uint64_t)1 << index % 64;
    bits[index / 64] = value ? bits[index / 64] | bit : bits[index / 64] & ~bit;
}

/* Takes the lowest member out of one word of a set. */
static inline uint32_t qb_bits_pop(uint64_t *bits, size_t word)
{
    uint32_t index = (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return index;
}

#endif
