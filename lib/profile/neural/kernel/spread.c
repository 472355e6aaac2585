/* From the mixture to a distribution on the grid, and its best estimate. */
#include "profile/neural/kernel/kernel.h"
#include "profile/neural/kernel/sweep.h"

#include <float.h>

/* The time of a cell's longer edge over that of its middle: exp(1 / 64). */
#define HALF_CELL 1.0157477F

/* In every cell, so that no tail fades into the slow subnormal range. */
#define TRACE 1e-20F

static void fill(float *cells, size_t size, float value)
{
    for (size_t i = 0; i < size; i += LANES)
        store(cells + i, splat(value));
}

/* May spill up to a vector past the end. */
static void lay_bin(float *cells, float first, float end, float level)
{
    for (int32_t cell = (int32_t)first; cell < (int32_t)end; cell += LANES)
        store(cells + cell, splat(level));
}

/* The bins of one kind lie end to end, so each overwrites the last's spill. */
static void lay_bins(const qb_neural_sample_t *sample,
                     const qb_neural_mixture_t *mixture, float *mass)
{
    ALIGNED float firsts[QB_BINS];
    ALIGNED float ends[QB_BINS];
    ALIGNED float levels[QB_BINS];
    for (size_t bin = 0; bin < QB_BINS; bin += LANES) {
        qb_neural_spans_t spans = bin_spans(sample, bin);
        store(firsts + bin, spans.first);
        store(ends + bin, spans.end);
        store(levels + bin, load(mixture->bins + bin) /
                                larger(spans.end - spans.first, splat(1)));
    }
    size_t size = whole_blocks(sample->cells);
    ALIGNED float relative[QB_CELLS + BLOCK];
    fill(relative, size, 0);
    fill(mass, size, 0);
    for (size_t bin = 0; bin < QB_RELATIVE_BINS; bin++)
        lay_bin(relative, firsts[bin], ends[bin], levels[bin]);
    for (size_t bin = QB_BINS; bin-- > QB_RELATIVE_BINS;)
        lay_bin(mass, firsts[bin], ends[bin], levels[bin]);
    for (size_t i = 0; i < size; i += LANES)
        add_to(mass + i,
               where(count_from(i) < QB_RELATIVE_CELLS, load(relative + i)));
}

static void add_bumps(float *mass, size_t cells, const float *centres,
                      float ratio)
{
    size_t size = whole_blocks(cells);
    ALIGNED float shorter[QB_CELLS];
    ALIGNED float longer[QB_CELLS];
    sweep(shorter, centres, size, ratio, TO_SHORTER);
    sweep(longer, centres, size, ratio, TO_LONGER);
    float peak = (1 - ratio) / (1 + ratio);
    for (size_t i = 0; i < size; i += LANES)
        add_to(mass + i, peak * (load(shorter + i) + load(longer + i) -
                                 load(centres + i)));
    float tail = ratio / (1 + ratio);
    mass[0] += tail * longer[0];
    mass[cells - 1] += tail * shorter[cells - 1];
}

static void find_mass(const qb_neural_sample_t *sample,
                      const qb_neural_mixture_t *mixture, float *mass)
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

    lay_bins(sample, mixture, mass);
    for (size_t bump = 0; bump < QB_SHARE; bump++)
        add_bumps(mass, sample->cells, centres[bump], ratios[bump]);
    fill(mass + sample->cells, BLOCK, 0);
}

/* Of equal scores, the longest time wins. */
static uint32_t best_cell(const float *scores, size_t size)
{
    floats_t best = splat(-FLT_MAX);
    floats_t cell = {0};
    for (size_t i = 0; i < size; i += LANES) {
        ints_t better = load(scores + i) > best;
        best = choose(better, load(scores + i), best);
        cell = choose(better, count_from(i), cell);
    }
    return (uint32_t)-largest_lane(
        choose(best == largest_lane(best), -cell, splat(-QB_CELLS)));
}

/*
 * Scores each cell as an estimate: its expected accuracy, less the expected
 * error in units of the tolerance. So a short job gets its likeliest time, and
 * a long one is drawn to the median, where a miss costs the least.
 */
static void find_estimate(const qb_neural_grid_t *grid, const float *mass,
                          const float *at_least, size_t cells,
                          qb_neural_readout_t *readout)
{
    size_t size = whole_blocks(cells);
    ALIGNED float from_longer[QB_CELLS];
    ALIGNED float from_shorter[QB_CELLS];
    sweep(from_longer, mass, size, grid->share[1], TO_SHORTER);
    sweep(from_shorter, mass, size, grid->share[1], TO_LONGER);

    ALIGNED float scores[QB_CELLS];
    float price = readout->horizon / readout->tolerance;
    for (size_t i = 0; i < size; i += LANES) {
        floats_t shorter = load(from_shorter + i) - load(mass + i);
        floats_t accuracy = load(from_longer + i) + shorter;
        /* E|time - run| less the mean run time, which is the same for all. */
        floats_t error =
            load(grid->share + i) * (1 - 2 * (load(at_least + i) + shorter));
        store(scores + i, choose(count_from(i) < (float)cells,
                                 accuracy - price * error, splat(-FLT_MAX)));
    }
    readout->estimate = best_cell(scores, size);
}

static void find_means(const qb_neural_grid_t *grid, const float *mass,
                       size_t size, qb_neural_readout_t *readout)
{
    ALIGNED float shares[QB_CELLS];
    ALIGNED float inverses[QB_CELLS];
    floats_t cap = splat(readout->horizon / (float)QB_SLOWDOWN_FLOOR);
    for (size_t i = 0; i < size; i += LANES) {
        store(shares + i, load(mass + i) * load(grid->share + i));
        store(inverses + i,
              load(mass + i) * smaller(load(grid->inverse + i), cap));
    }
    readout->mean = sum(shares, size) * readout->horizon;
    readout->mean_inverse = sum(inverses, size) / readout->horizon;
}

/* For each chance, the first cell where `at_least` reaches it. */
static void find_cells(const float *at_least, size_t cells,
                       const float *chances, int16_t *found)
{
    for (size_t i = 0; i < QB_QUANTILES; i += LANES) {
        floats_t chance = load(chances + i);
        ints_t block = {0};
        for (size_t next = BLOCK; next < cells; next += BLOCK)
            block += (at_least[next - 1] < chance) & BLOCK;

        floats_t below[BLOCK];
        UNROLL
        for (size_t part = 0; part < BLOCK; part++) {
            size_t lane = part / BLOCK_VECTORS;
            below[part] =
                flag(load(at_least + block[lane] +
                          part % BLOCK_VECTORS * LANES) < chances[i + lane]);
        }
        floats_t cell = to_floats(block) + block_sums(below);
        store_shorts(found + i,
                     to_ints(smaller(cell, splat((float)cells - 1))));
    }
}

static void find_quantiles(const qb_neural_grid_t *grid, const float *at_least,
                           size_t cells, qb_neural_readout_t *readout)
{
    int16_t found[QB_QUANTILES];
    find_cells(at_least, cells, readout->chances, found);
    ALIGNED float before[QB_QUANTILES];
    ALIGNED float after[QB_QUANTILES];
    ALIGNED float shares[QB_QUANTILES];
    for (size_t i = 0; i < QB_QUANTILES; i++) {
        before[i] = at_least[found[i] - (found[i] > 0)];
        after[i] = at_least[found[i]];
        shares[i] = grid->share[found[i]];
    }
    for (size_t i = 0; i < QB_QUANTILES; i += LANES) {
        floats_t along =
            (load(readout->chances + i) - load(before + i)) /
            larger(load(after + i) - load(before + i), splat(TRACE));
        floats_t edge =
            HALF_CELL + clamp(along, 0, 1) * (1 / HALF_CELL - HALF_CELL);
        floats_t share = choose(load_shorts(found + i) > 0,
                                load(shares + i) * edge, splat(1));
        store(readout->times + i, larger(readout->horizon * share, splat(1)));
    }
}

void qb_neural_spread(const qb_neural_grid_t *grid,
                      const qb_neural_sample_t *sample,
                      const qb_neural_mixture_t *mixture,
                      qb_neural_readout_t *readout)
{
    size_t size = whole_blocks(sample->cells);
    ALIGNED float mass[QB_CELLS + BLOCK];
    ALIGNED float at_least[QB_CELLS]; /* This cell's time, or a longer one. */
    find_mass(sample, mixture, mass);
    sweep(at_least, mass, size, 1, TO_SHORTER);
    find_means(grid, mass, size, readout);
    find_estimate(grid, mass, at_least, sample->cells, readout);
    find_quantiles(grid, at_least, sample->cells, readout);
}
