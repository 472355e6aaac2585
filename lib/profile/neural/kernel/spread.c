/* From the mixture to a distribution on the grid, and its best estimate. */
#include "profile/neural/kernel/kernel.h"

/* In every cell, so that no tail fades into the slow subnormal range. */
#define TRACE 1e-20F

/* A value for each cell, between margins of zeros. */
typedef struct line {
    ALIGNED float before[BLOCK];
    float at[QB_CELLS + BLOCK];
} line_t;

typedef enum direction {
    TO_SHORTER,
    TO_LONGER
} direction_t;

static void fill(float *cells, size_t size, float value)
{
    for (size_t i = 0; i < size; i += LANES)
        store(cells + i, splat(value));
}

/*
 * out[c] = in[c] + ratio * out[the cell before c, in this direction].
 *
 * Each pass doubles the number of cells that a sum has taken in. Once that is
 * a block, every lane can carry on by itself.
 */
INLINE void sweep(line_t *line, const float *in, size_t size, float ratio,
                  direction_t direction)
{
    float *out = (float *)line + BLOCK;
    fill(out - BLOCK, BLOCK, 0);
    fill(out + size, BLOCK, 0);
    for (size_t i = 0; i < size; i += LANES)
        store(out + i, load(in + i));
    bool rising = direction == TO_SHORTER;
    UNROLL
    for (ptrdiff_t reach = 1; reach <= BLOCK; reach *= 2) {
        /* Doubling must read old values, and carrying on must read new ones. */
        bool upwards = rising == (reach == BLOCK);
        for (size_t i = 0; i < size; i += LANES) {
            float *cells = out + (upwards ? i : size - LANES - i);
            add_to(cells, ratio * load(cells + (rising ? -reach : reach)));
        }
        ratio *= ratio;
    }
}

static void add_bumps(float *mass, size_t cells, const float *centres,
                      float ratio)
{
    size_t size = whole_blocks(cells);
    line_t shorter;
    line_t longer;
    sweep(&shorter, centres, size, ratio, TO_SHORTER);
    sweep(&longer, centres, size, ratio, TO_LONGER);
    float peak = (1 - ratio) / (1 + ratio);
    for (size_t i = 0; i < size; i += LANES)
        add_to(mass + i, peak * (load(shorter.at + i) + load(longer.at + i) -
                                 load(centres + i)));
    float tail = ratio / (1 + ratio);
    mass[0] += tail * longer.at[0];
    mass[cells - 1] += tail * shorter.at[cells - 1];
}

static void find_mass(const qb_sample_t *sample, const qb_mixture_t *mixture,
                      float *mass)
{
    static const float ratios[] = QB_BUMP_RATIOS;
    size_t size = whole_blocks(sample->cells);
    ALIGNED float centres[QB_SHARE][QB_CELLS];
    for (size_t bump = 0; bump < QB_SHARE; bump++)
        fill(centres[bump], size, TRACE);
    for (size_t i = 0; i < sample->candidates; i++) {
        for (size_t bump = 0; bump < QB_SHARE; bump++)
            centres[bump][sample->run_cells[i]] += mixture->bumps[bump][i];
        centres[QB_MEDIUM][sample->share_cells[i]] +=
            mixture->bumps[QB_SHARE][i];
    }

    fill(mass, size + BLOCK, 0);
    for (int32_t bin = 0; bin < QB_BINS; bin++) {
        qb_span_t span = qb_bin_span(sample, bin);
        if (span.first >= span.end)
            continue;
        float level = mixture->bins[bin] / (float)(span.end - span.first);
        for (size_t i = (size_t)span.first / LANES * LANES;
             i < (size_t)span.end; i += LANES) {
            floats_t cell = count_from(i);
            add_to(mass + i,
                   where((cell >= (float)span.first) & (cell < (float)span.end),
                         splat(level)));
        }
    }
    for (size_t bump = 0; bump < QB_SHARE; bump++)
        add_bumps(mass, sample->cells, centres[bump], ratios[bump]);
    fill(mass + sample->cells, BLOCK, 0);
}

static uint32_t best_cell(const float *scores, size_t size)
{
    float best = maximum(scores, size);
    floats_t first = splat(-QB_CELLS);
    for (size_t i = 0; i < size; i += LANES)
        first = larger(first, choose(load(scores + i) == best, -count_from(i),
                                     splat(-QB_CELLS)));
    ALIGNED float lanes[BLOCK];
    for (size_t i = 0; i < BLOCK; i += LANES)
        store(lanes + i, first);
    return (uint32_t)-maximum(lanes, BLOCK);
}

/*
 * Scores each cell as an estimate: its expected accuracy, less the expected
 * error in seconds at a fixed price. So a short job gets its likeliest time,
 * and a long one is drawn to the median, where a miss costs the least.
 */
static void find_estimates(const qb_grid_t *grid, const float *mass,
                           size_t cells, float horizon,
                           qb_distribution_t *distribution)
{
    size_t size = whole_blocks(cells);
    line_t from_longer;
    line_t from_shorter;
    sweep(&from_longer, mass, size, grid->share[1], TO_SHORTER);
    sweep(&from_shorter, mass, size, grid->share[1], TO_LONGER);

    ALIGNED float accuracies[QB_CELLS];
    ALIGNED float scores[QB_CELLS];
    for (size_t i = 0; i < size; i += LANES) {
        floats_t time = horizon * load(grid->share + i);
        floats_t shorter = load(from_shorter.at + i) - load(mass + i);
        floats_t accuracy = load(from_longer.at + i) + shorter;
        /* E|time - run| less the mean run time, which is the same for all. */
        floats_t error =
            time * (1 - 2 * (load(distribution->at_least + i) + shorter));
        ints_t exists = count_from(i) < (float)cells;
        store(accuracies + i, where(exists, accuracy));
        store(scores + i,
              choose(exists, accuracy - error * (1 / 10000), splat(-1e30F)));
    }
    distribution->estimate = best_cell(scores, size);
    distribution->likeliest = best_cell(accuracies, size);
}

static void find_means(const qb_grid_t *grid, const float *mass, size_t size,
                       float horizon, qb_distribution_t *distribution)
{
    ALIGNED float shares[QB_CELLS];
    ALIGNED float inverses[QB_CELLS];
    float cap = horizon / (float)QB_SLOWDOWN_FLOOR;
    for (size_t i = 0; i < size; i += LANES) {
        store(shares + i, load(mass + i) * load(grid->share + i));
        store(inverses + i,
              load(mass + i) * clamp(load(grid->inverse + i), 0, cap));
    }
    distribution->mean = sum(shares, size) * horizon;
    distribution->mean_inverse = sum(inverses, size) / horizon;
}

void qb_neural_spread(const qb_grid_t *grid, const qb_sample_t *sample,
                      const qb_mixture_t *mixture, float horizon,
                      qb_distribution_t *distribution)
{
    size_t size = whole_blocks(sample->cells);
    ALIGNED float mass[QB_CELLS + BLOCK];
    find_mass(sample, mixture, mass);

    line_t at_least;
    sweep(&at_least, mass, size, 1, TO_SHORTER);
    memcpy(distribution->at_least, at_least.at, size * sizeof(float));
    find_means(grid, mass, size, horizon, distribution);
    find_estimates(grid, mass, sample->cells, horizon, distribution);
}
