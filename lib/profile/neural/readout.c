#include "profile/neural/readout.h"

#include "core/numeric.h"

#include <math.h>
#include <string.h>

#define MISS_RATE (1 - QB_BOUND_LEVEL)
#define CAUTION_STEP 0.02F

/* The time of a cell's longer edge over that of its middle: exp(1 / 64). */
#define HALF_CELL 1.0157477

/* Closer together at the top, where a running job's forecast ends up. */
static const float knot_levels[QB_FORECAST_KNOTS] = {
    0,      0.001F, 0.01F, 0.025F, 0.05F,  0.1F,    0.15F,   0.2F,
    0.25F,  0.3F,   0.35F, 0.4F,   0.45F,  0.5F,    0.55F,   0.6F,
    0.65F,  0.7F,   0.75F, 0.8F,   0.85F,  0.9F,    0.925F,  0.95F,
    0.965F, 0.98F,  0.99F, 0.995F, 0.998F, 0.9995F, 0.9999F, 1};

void qb_grid_init(qb_grid_t *grid)
{
    for (int cell = 0; cell < QB_CELLS; cell++) {
        double share = qb_exp(-(double)cell / QB_CELLS_PER_LOG);
        grid->share[cell] = (float)share;
        grid->inverse[cell] = (float)(1 / share);
    }
}

/* A distribution, with what turns its cells into seconds. */
typedef struct reading {
    const qb_grid_t *grid;
    qb_distribution_t distribution;
    uint32_t cells;
    double horizon;
} reading_t;

/* The seconds that a job exceeds with this chance. */
static double time_exceeded(const reading_t *reading, float chance)
{
    const float *at_least = reading->distribution.at_least;
    uint32_t cell = 0;
    for (uint32_t left = reading->cells; left > 1; left -= left / 2)
        cell += at_least[cell + left / 2 - 1] < chance ? left / 2 : 0;
    if (cell == 0)
        return reading->horizon;
    double along = (chance - at_least[cell - 1]) /
                   qb_max(at_least[cell] - at_least[cell - 1], 1e-20);
    double edge = HALF_CELL + qb_min(along, 1) * (1 / HALF_CELL - HALF_CELL);
    return qb_max(reading->horizon * reading->grid->share[cell] * edge, 1);
}

static double candidate_weight(const qb_opinion_t *opinion, size_t candidate)
{
    double weight = 0;
    for (size_t bump = 0; bump < QB_BUMPS; bump++)
        weight += opinion->mixture.bumps[bump][candidate];
    return weight;
}

/* A cell is 3% wide, so the candidates that lie in it say where exactly. */
static double time_in_cell(const qb_opinion_t *opinion,
                           const reading_t *reading, uint32_t cell)
{
    double middle = reading->horizon * reading->grid->share[cell];
    double total = 1e-3F;
    double weighted = total * middle;
    for (size_t i = 0; i < opinion->sample->candidates; i++) {
        double weight = opinion->mixture.bumps[QB_NARROW][i] *
                        (float)(opinion->sample->run_cells[i] == (int32_t)cell);
        float run_time = opinion->history->receipts[opinion->slots[i]].run_time;
        total += weight;
        weighted += weight * qb_min(run_time, reading->horizon);
    }
    return qb_clamp(floor(weighted / total + 0.5), 1, reading->horizon);
}

/* How busy the candidates that ran about this long kept their processors. */
static double efficiency_near(const qb_opinion_t *opinion,
                              const qb_grid_t *grid, uint32_t cell)
{
    double total = 1e-4;
    double weighted = 0;
    for (size_t i = 0; i < opinion->sample->candidates; i++) {
        int16_t efficiency =
            opinion->history->traits[QB_EFFICIENCY][opinion->slots[i]];
        if (efficiency == QB_NO_EFFICIENCY)
            continue;
        int32_t offset = opinion->sample->run_cells[i] - (int32_t)cell;
        double closeness = grid->share[offset < 0 ? -offset : offset];
        double weight = candidate_weight(opinion, i) * closeness * closeness;
        total += weight;
        weighted += weight * qb_trait_value(efficiency);
    }
    return qb_exp(weighted / total);
}

static void read_knots(const reading_t *reading, qbid_forecast_t *forecast)
{
    forecast->knots = QB_FORECAST_KNOTS;
    memcpy(forecast->levels, knot_levels, sizeof knot_levels);
    for (size_t i = 0; i < QB_FORECAST_KNOTS; i++)
        forecast->times[i] = (float)time_exceeded(reading, 1 - knot_levels[i]);
    /* Rounding in the running sums must not make the times fall. */
    for (size_t i = 1; i < QB_FORECAST_KNOTS; i++)
        forecast->times[i] =
            (float)qb_max(forecast->times[i], forecast->times[i - 1]);
}

void qb_read_forecast(const qb_neural_kernel_t *kernel, const qb_grid_t *grid,
                      const qb_opinion_t *opinion, const qb_query_t *query,
                      qbid_forecast_t *forecast)
{
    reading_t reading;
    reading.grid = grid;
    reading.cells = opinion->sample->cells;
    reading.horizon = qb_horizon(query->request);
    const qb_distribution_t *distribution = &reading.distribution;
    kernel->spread(grid, opinion->sample, &opinion->mixture,
                   (float)reading.horizon, &reading.distribution);

    double most = query->request > 0 ? query->request : reading.horizon;
    double estimate = time_in_cell(opinion, &reading, distribution->estimate);
    double bound = time_exceeded(&reading, (float)MISS_RATE /
                                               (1 + opinion->history->caution));
    forecast->limit = query->request;
    forecast->wall_time = qb_min(estimate, most);
    forecast->bound = qb_min(qb_max(ceil(bound), estimate), most);
    forecast->mean = qb_min(distribution->mean, most);
    forecast->mean_inverse = distribution->mean_inverse;
    forecast->cpu_time =
        qb_min(reading.horizon * grid->share[distribution->likeliest], most) *
        query->cpus * efficiency_near(opinion, grid, distribution->likeliest);
    read_knots(&reading, forecast);
}

size_t qb_read_evidence(const qb_opinion_t *opinion,
                        qbid_evidence_t evidence[QBID_MAX_EVIDENCE])
{
    _Static_assert(QB_CANDIDATES <= QBID_MAX_EVIDENCE, "every candidate fits");
    const qb_history_t *history = opinion->history;
    for (size_t i = 0; i < opinion->sample->candidates; i++) {
        size_t slot = opinion->slots[i];
        const qb_receipt_t *receipt = &history->receipts[slot];
        evidence[i].ending = history->traits[QB_ENDING][slot];
        evidence[i].weight = qb_min(candidate_weight(opinion, i), 1);
        evidence[i].end = history->ends[slot];
        evidence[i].run_time = receipt->run_time;
        evidence[i].requested = receipt->request;
        evidence[i].cpus = receipt->cpus;
        memcpy(evidence[i].id, receipt->id, sizeof receipt->id);
    }
    return opinion->sample->candidates;
}

/* It settles where the user's share of misses is the promised one, or at 0. */
float qb_adjust_caution(float caution, bool missed)
{
    double factor = 1 + CAUTION_STEP * ((missed ? 1 : 0) - MISS_RATE);
    return (float)qb_clamp((1 + caution) * factor - 1, 0, QB_MOST_CAUTION);
}
