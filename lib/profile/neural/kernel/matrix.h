/* The two products that the network is made of. A row has QB_UNITS floats. */
#ifndef QB_NEURAL_MATRIX_H
#define QB_NEURAL_MATRIX_H

#include "profile/neural/kernel/vector.h"

#define ROW_VECTORS (QB_UNITS / LANES)

/* Enough independent sums to keep the adders busy, and to fit the registers. */
#define ROWS_AT_ONCE (LANES / 4)

/* The number for row r and term t is at[r * row_step + t * term_step]. */
typedef struct factors {
    const float *at;
    size_t row_step, term_step;
} factors_t;

INLINE void combine_rows(float (*out)[QB_UNITS], size_t rows, factors_t factors,
                         const float *terms, size_t term_count)
{
    floats_t sums[ROWS_AT_ONCE * ROW_VECTORS];
    UNROLL
    for (size_t i = 0; i < rows * ROW_VECTORS; i++)
        sums[i] = load(&out[i / ROW_VECTORS][i % ROW_VECTORS * LANES]);
    for (size_t term = 0; term < term_count; term++) {
        const float *factor = factors.at + term * factors.term_step;
        UNROLL
        for (size_t i = 0; i < rows * ROW_VECTORS; i++)
            sums[i] += factor[i / ROW_VECTORS * factors.row_step] *
                       load(terms + term * QB_UNITS + i % ROW_VECTORS * LANES);
    }
    UNROLL
    for (size_t i = 0; i < rows * ROW_VECTORS; i++)
        store(&out[i / ROW_VECTORS][i % ROW_VECTORS * LANES], sums[i]);
}

/* Adds a weighted sum of the terms to each row. `rows` is a multiple of 4. */
INLINE void combine(float (*out)[QB_UNITS], size_t rows, factors_t factors,
                    const void *terms, size_t term_count)
{
    for (size_t row = 0; row < rows; row += ROWS_AT_ONCE) {
        combine_rows(out + row, ROWS_AT_ONCE, factors, terms, term_count);
        factors.at += ROWS_AT_ONCE * factors.row_step;
    }
}

/* The same for a single row. */
INLINE void combine_one(float (*out)[QB_UNITS], const float *factors,
                        const void *terms, size_t term_count)
{
    combine_rows(out, 1, (factors_t){factors, 0, 1}, terms, term_count);
}

/* Adds each row's dot product with `vector` to `out`, for whole blocks. */
INLINE void project(float *out, const void *matrix, size_t rows,
                    const float *vector)
{
    for (size_t first = 0; first < rows; first += LANES) {
        floats_t parts[BLOCK];
        UNROLL
        for (size_t i = 0; i < BLOCK; i++) {
            const float *values = (const float *)matrix +
                                  (first + i / (BLOCK / LANES)) * QB_UNITS;
            size_t unit = i % (BLOCK / LANES) * LANES;
            parts[i] = load(values + unit) * load(vector + unit);
            UNROLL
            for (unit += BLOCK; unit < QB_UNITS; unit += BLOCK)
                parts[i] += load(values + unit) * load(vector + unit);
        }
        UNROLL
        for (size_t i = 0; i < 8; i++)
            parts[i] = fold(parts[2 * i], parts[2 * i + 1]);
        UNROLL
        for (size_t i = 0; i < 4; i++)
            parts[i] = fold(parts[2 * i], parts[2 * i + 1]);
        add_to(out + first,
               fold(fold(parts[0], parts[1]), fold(parts[2], parts[3])));
    }
}

#endif
