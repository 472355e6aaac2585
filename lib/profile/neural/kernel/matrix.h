/* The two products that the network is made of. Widths are whole blocks. */
#ifndef QB_NEURAL_MATRIX_H
#define QB_NEURAL_MATRIX_H

#include "profile/neural/kernel/vector.h"

/* Enough independent sums to keep the adders busy, and to fit the registers. */
#define SUMS_AT_ONCE 8

typedef struct {
    const float *at;
    size_t rows, width;
} qb_neural_matrix_t;

#define ROWS(array, count)                               \
    ((qb_neural_matrix_t){(const float *)(array), count, \
                          sizeof *(array) / sizeof(float)})
#define MATRIX(array) ROWS(array, sizeof(array) / sizeof *(array))

/* The number for output r and term t is at[r * row_step + t * term_step]. */
typedef struct {
    const float *at;
    size_t row_step, term_step;
} qb_neural_factors_t;

INLINE void combine_rows(float *out, size_t rows, qb_neural_factors_t factors,
                         qb_neural_matrix_t terms)
{
    size_t vectors = terms.width / LANES;
    floats_t sums[SUMS_AT_ONCE];
    UNROLL
    for (size_t i = 0; i < rows * vectors; i++)
        sums[i] = load(out + i * LANES);
    UNROLL_A_LITTLE
    for (size_t term = 0; term < terms.rows; term++) {
        const float *factor = factors.at + term * factors.term_step;
        UNROLL
        for (size_t i = 0; i < rows * vectors; i++)
            sums[i] +=
                factor[i / vectors * factors.row_step] *
                load(terms.at + term * terms.width + i % vectors * LANES);
    }
    UNROLL
    for (size_t i = 0; i < rows * vectors; i++)
        store(out + i * LANES, sums[i]);
}

/*
 * Adds a weighted sum of the terms to each row of `out`. The rows are as wide
 * as the terms, and together they hold a multiple of SUMS_AT_ONCE blocks.
 */
INLINE void combine(void *out, size_t rows, qb_neural_factors_t factors,
                    qb_neural_matrix_t terms)
{
    size_t at_once = (size_t)SUMS_AT_ONCE * LANES / terms.width;
    for (size_t row = 0; row < rows; row += at_once) {
        combine_rows((float *)out + row * terms.width, at_once, factors, terms);
        factors.at += at_once * factors.row_step;
    }
}

/* Adds a weighted sum of the terms to a single row. */
INLINE void combine_one(float *out, const float *factors,
                        qb_neural_matrix_t terms)
{
    combine_rows(out, 1, (qb_neural_factors_t){factors, 0, 1}, terms);
}

/* Adds each row's dot product with `vector` to `out`, for whole blocks. */
INLINE void project(float *out, qb_neural_matrix_t matrix, const float *vector)
{
    for (size_t first = 0; first < matrix.rows; first += LANES) {
        floats_t parts[BLOCK];
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            const float *row =
                matrix.at + (first + i / BLOCK_VECTORS) * matrix.width;
            size_t unit = i % BLOCK_VECTORS * LANES;
            parts[i] = load(row + unit) * load(vector + unit);
            UNROLL
            for (unit += BLOCK; unit < matrix.width; unit += BLOCK)
                parts[i] += load(row + unit) * load(vector + unit);
        }
        add_to(out + first, block_sums(parts));
    }
}

#endif
