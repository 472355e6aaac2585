/* Hashes that are part of the state format: they must never change. */
#ifndef QB_CORE_HASH_H
#define QB_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* SplitMix64's finaliser, a bijection. */
static inline uint64_t qb_hash_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Folds one more value into a hash; the order matters. */
static inline uint64_t qb_hash_add(uint64_t hash, uint64_t value)
{
    return qb_hash_mix(hash * 0x9e3779b97f4a7c15U + qb_hash_mix(value + 1));
}

uint64_t qb_hash_number(uint64_t hash, double value);

/* Wide enough to stand for a user's or a job's name as a key. */
uint64_t qb_hash_bytes(const void *bytes, size_t size);
uint64_t qb_hash_text(const char *text);

#endif
