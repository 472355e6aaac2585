/*
 * Vectors of the widest kind that the compiler is told to use.
 *
 * The files of this folder are built once for each instruction set, and must
 * give the same bits each time. So no sum may depend on LANES: a lane adds its
 * own terms in order, and fold() adds across lanes in a fixed tree.
 */
#ifndef QB_NEURAL_VECTOR_H
#define QB_NEURAL_VECTOR_H

#include "profile/neural/network.h"

#include <string.h>

#if defined QB_NEURAL_AVX512
#define KERNEL(name) name##_avx512
#define LANES 16
#define X86(operation) _mm512_##operation##_ps
#define WIDEN(shorts) (ints_t) _mm512_cvtepi16_epi32((__m256i)(shorts))
#define LANE_LIST(first, step) \
    EIGHT(first, step), EIGHT((first) + 8 * (step), step)
#elif defined QB_NEURAL_AVX2
#define KERNEL(name) name##_avx2
#define LANES 8
#define X86(operation) _mm256_##operation##_ps
#define WIDEN(shorts) (ints_t) _mm256_cvtepi16_epi32((__m128i)(shorts))
#define LANE_LIST EIGHT
#else
#define KERNEL(name) name##_portable
#define LANES 4
#define WIDEN(shorts) CONVERT(shorts, ints_t)
#define LANE_LIST FOUR
#endif

#ifdef X86
#include <immintrin.h>
#endif

/* Lists of lane numbers, for shuffles. */
#define FOUR(first, step) \
    (first), (first) + (step), (first) + 2 * (step), (first) + 3 * (step)
#define EIGHT(first, step) FOUR(first, step), FOUR((first) + 4 * (step), step)
#define EVEN_LANES LANE_LIST(0, 2)
#define ODD_LANES LANE_LIST(1, 2)

/* The most lanes of any build. Arrays hold a multiple of this. */
#define BLOCK 16
#define BLOCK_VECTORS (BLOCK / LANES)

#define ALIGNED alignas(QB_VECTOR_BYTES)
#define INLINE static inline __attribute__((always_inline))

/* Unrolled code with a check at every access takes minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#define UNROLL
#define UNROLL_A_LITTLE
#else
#define UNROLL _Pragma("GCC unroll 32")
#define UNROLL_A_LITTLE _Pragma("GCC unroll 4")
#endif

typedef float floats_t __attribute__((vector_size(4 * LANES)));
typedef int32_t ints_t __attribute__((vector_size(4 * LANES)));
typedef uint32_t words_t __attribute__((vector_size(4 * LANES)));
typedef int16_t shorts_t __attribute__((vector_size(2 * LANES)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints_t){__VA_ARGS__})
#endif

/* GCC 8 has no such built-in, but makes vector code of the list of lanes. */
#if defined __clang__ || __GNUC__ >= 9
#define CONVERT __builtin_convertvector
#else
#define FOUR_OF(v, i) (v)[i], (v)[(i) + 1], (v)[(i) + 2], (v)[(i) + 3]
#if LANES == 4
#define CONVERT(v, type) ((type){FOUR_OF(v, 0)})
#elif LANES == 8
#define CONVERT(v, type) ((type){FOUR_OF(v, 0), FOUR_OF(v, 4)})
#else
#define CONVERT(v, type) \
    ((type){FOUR_OF(v, 0), FOUR_OF(v, 4), FOUR_OF(v, 8), FOUR_OF(v, 12)})
#endif
#endif

/* Not memcpy(), which GCC 8 does in pieces, by way of the stack. */
typedef floats_t unaligned_floats_t __attribute__((aligned(4), may_alias));

INLINE floats_t load(const float *from)
{
    return *(const unaligned_floats_t *)from;
}

INLINE void store(float *to, floats_t values)
{
    *(unaligned_floats_t *)to = values;
}

INLINE void add_to(float *sums, floats_t values)
{
    store(sums, load(sums) + values);
}

INLINE ints_t load_shorts(const int16_t *from)
{
    shorts_t values;
    memcpy(&values, from, sizeof values);
    return WIDEN(values);
}

INLINE void store_shorts(int16_t *to, ints_t values)
{
    shorts_t narrow = CONVERT(values, shorts_t);
    memcpy(to, &narrow, sizeof narrow);
}

INLINE floats_t splat(float value)
{
    return value - (floats_t){0};
}

INLINE floats_t to_floats(ints_t values)
{
    return CONVERT(values, floats_t);
}

/* Rounds towards zero. */
INLINE ints_t to_ints(floats_t values)
{
    return CONVERT(values, ints_t);
}

/* first, first + 1, and so on. */
INLINE floats_t count_from(size_t first)
{
    static const float steps[BLOCK] = {0, 1, 2,  3,  4,  5,  6,  7,
                                       8, 9, 10, 11, 12, 13, 14, 15};
    return load(steps) + (float)(int32_t)first;
}

/* A mask is the result of a comparison. Where it is false, this gives 0. */
INLINE floats_t where(ints_t mask, floats_t values)
{
    return (floats_t)(mask & (ints_t)values);
}

INLINE floats_t choose(ints_t mask, floats_t yes, floats_t no)
{
    return (floats_t)((mask & (ints_t)yes) | (~mask & (ints_t)no));
}

INLINE floats_t flag(ints_t mask)
{
    return where(mask, splat(1));
}

/* The instructions agree with the plain forms, also on zeros and NaN. */
INLINE floats_t larger(floats_t a, floats_t b)
{
#ifdef X86
    return X86(max)(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE floats_t smaller(floats_t a, floats_t b)
{
#ifdef X86
    return X86(min)(a, b);
#else
    return choose(a < b, a, b);
#endif
}

INLINE floats_t clamp(floats_t x, float low, float high)
{
    return larger(smaller(x, splat(high)), splat(low));
}

INLINE floats_t positive(floats_t x)
{
    return larger(x, splat(0));
}

INLINE floats_t magnitude(floats_t x)
{
    return (floats_t)((ints_t)x & INT32_MAX);
}

/* Zeroes what is on its way to the subnormal range, where arithmetic crawls. */
INLINE floats_t flush(floats_t x)
{
    return where(magnitude(x) > 1e-15F, x);
}

/* As qb_rough_log1p(), for x from 0. */
INLINE floats_t rough_log1p(floats_t x)
{
    ints_t bits = (ints_t)(x + 1);
    floats_t rest = to_floats(bits & 0x7fffff) * 0x1p-23F;
    return to_floats((bits >> 23) - 127) * 0.69314718F +
           rest * (0.986F + rest * (-0.4027F + rest * 0.1098F));
}

/* e^x to four digits, with x held to [-30, 0]. */
INLINE floats_t rough_exp(floats_t x)
{
    floats_t biased = clamp(x, -30, 0) * 1.44269504F + 127;
    ints_t exponent = to_ints(biased);
    floats_t rest = biased - to_floats(exponent);
    return (floats_t)(exponent << 23) *
           (1 + rest * (0.69583F + rest * (0.22607F + rest * 0.07802F)));
}

/* The sums of neighbouring lanes: those of `a`, then those of `b`. */
INLINE floats_t fold(floats_t a, floats_t b)
{
    return SHUFFLE(a, b, EVEN_LANES) + SHUFFLE(a, b, ODD_LANES);
}

/* The sum of a block, by the tree that repeated folds make. */
INLINE float block_sum(const floats_t block[BLOCK_VECTORS])
{
    floats_t parts[BLOCK_VECTORS];
    memcpy(parts, block, sizeof parts);
    UNROLL
    for (size_t count = BLOCK_VECTORS; count > 1; count /= 2) {
        UNROLL
        for (size_t i = 0; i < count / 2; i++)
            parts[i] = fold(parts[2 * i], parts[2 * i + 1]);
    }
    UNROLL
    for (size_t count = LANES; count > 1; count /= 2)
        parts[0] = fold(parts[0], parts[0]);
    return parts[0][0];
}

/* `count` is a multiple of BLOCK. */
INLINE float sum(const float *values, size_t count)
{
    floats_t block[BLOCK_VECTORS] = {0};
    for (size_t i = 0; i < count; i += BLOCK) {
        UNROLL
        for (size_t part = 0; part < BLOCK_VECTORS; part++)
            block[part] += load(values + i + part * LANES);
    }
    return block_sum(block);
}

INLINE float largest_lane(floats_t values)
{
    UNROLL
    for (size_t lanes = LANES; lanes > 1; lanes /= 2)
        values = larger(SHUFFLE(values, values, EVEN_LANES),
                        SHUFFLE(values, values, ODD_LANES));
    return values[0];
}

/* The sum of each of LANES blocks. It uses `parts` up. */
INLINE floats_t block_sums(floats_t parts[BLOCK])
{
    UNROLL
    for (size_t i = 0; i < BLOCK / 2; i++)
        parts[i] = fold(parts[2 * i], parts[2 * i + 1]);
    UNROLL
    for (size_t i = 0; i < BLOCK / 4; i++)
        parts[i] = fold(parts[2 * i], parts[2 * i + 1]);
    return fold(fold(parts[0], parts[1]), fold(parts[2], parts[3]));
}

INLINE size_t whole_blocks(size_t count)
{
    return (count + BLOCK - 1) / BLOCK * BLOCK;
}

#endif
