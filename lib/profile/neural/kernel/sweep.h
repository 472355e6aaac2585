/* Running sums along the grid that fade by a fixed ratio in each cell. */
#ifndef QB_NEURAL_SWEEP_H
#define QB_NEURAL_SWEEP_H

#include "profile/neural/kernel/vector.h"

typedef enum {
    TO_SHORTER,
    TO_LONGER
} qb_neural_direction_t;

/* Two neighbouring blocks of cells, in the order of the grid. */
typedef struct {
    floats_t vectors[2 * BLOCK_VECTORS];
} qb_neural_window_t;

/* The vector that starts at a constant `cell` of the window, at most BLOCK. */
#define VECTOR_AT(window, part, cell)                                 \
    SHUFFLE((window)->vectors[(part) + (cell) / LANES],               \
            (window)->vectors[(part) + ((cell) + LANES - 1) / LANES], \
            LANE_LIST((cell) % LANES, 1))

#define BEHIND(window, part, reach, direction)                            \
    ((direction) == TO_SHORTER ? VECTOR_AT(window, part, BLOCK - (reach)) \
                               : VECTOR_AT(window, part, reach))

/* Adds to each cell of a block the cell that is 2^stage behind it, faded. */
INLINE void take_in(floats_t *block, qb_neural_window_t *window, int stage,
                    float fade, qb_neural_direction_t direction)
{
    floats_t *current =
        window->vectors + (direction == TO_SHORTER ? BLOCK_VECTORS : 0);
    floats_t *previous =
        window->vectors + (direction == TO_SHORTER ? 0 : BLOCK_VECTORS);
    UNROLL
    for (size_t part = 0; part < BLOCK_VECTORS; part++) {
        previous[part] = current[part];
        current[part] = block[part];
    }
    UNROLL
    for (size_t part = 0; part < BLOCK_VECTORS; part++)
        block[part] +=
            fade * (stage == 0   ? BEHIND(window, part, 1, direction)
                    : stage == 1 ? BEHIND(window, part, 2, direction)
                    : stage == 2 ? BEHIND(window, part, 4, direction)
                                 : BEHIND(window, part, 8, direction));
}

/*
 * out[c] = in[c] + ratio * out[the cell before c, in this direction].
 *
 * Each stage doubles the number of cells that a sum has taken in. Once that is
 * a block, every lane carries on from its own sum of the block before.
 */
INLINE void sweep(float *out, const float *in, size_t size, float ratio,
                  qb_neural_direction_t direction)
{
    enum {
        STAGES = 4
    };
    qb_neural_window_t windows[STAGES] = {0};
    floats_t carried[BLOCK_VECTORS] = {0};
    for (size_t done = 0; done < size; done += BLOCK) {
        size_t first = direction == TO_SHORTER ? done : size - BLOCK - done;
        floats_t block[BLOCK_VECTORS];
        UNROLL
        for (size_t part = 0; part < BLOCK_VECTORS; part++)
            block[part] = load(in + first + part * LANES);
        float fade = ratio;
        UNROLL
        for (int stage = 0; stage < STAGES; stage++) {
            take_in(block, &windows[stage], stage, fade, direction);
            fade *= fade;
        }
        UNROLL
        for (size_t part = 0; part < BLOCK_VECTORS; part++) {
            carried[part] = block[part] + fade * carried[part];
            store(out + first + part * LANES, carried[part]);
        }
    }
}

#endif
