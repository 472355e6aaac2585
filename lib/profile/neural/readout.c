#include "profile/neural/readout.h"

#include "core/numeric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MISS_RATE (1 - QB_BOUND_LEVEL)
#define WARY_MISS_RATE 0.03F
#define SEASONED_STEPS 300
#define LEAST_SEASONING 0.7
#define WANTED_MISS_RATE 0.04
#define MANY_IN_FLIGHT 256
#define CAUTION_STEP 0.005F
#define TOLERATED_ERRORS 10
#define TOLERANCE_RATE 0.001
#define LOG_IDLE (-13)
#define IDLE_WEIGHT 1e-3

/* The last knot is always the horizon, so its lane reads the bound instead. */
#define BOUND_KNOT (QB_FORECAST_KNOTS - 1)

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

static double candidate_weight(const qb_opinion_t *opinion, size_t candidate)
{
    double weight = 0;
    for (size_t bump = 0; bump < QB_BUMPS; bump++)
        weight += opinion->mixture.bumps[bump][candidate];
    return weight;
}

/* A cell is 3% wide, so the candidates that lie in it say where exactly. */
static double time_in_cell(const qb_opinion_t *opinion, uint32_t cell,
                           double middle)
{
    double total = 1e-3;
    double weighted = total * middle;
    for (size_t i = 0; i < opinion->sample->candidates; i++) {
        if (opinion->sample->run_cells[i] != (int32_t)cell)
            continue;
        float run_time = opinion->history->receipts[opinion->slots[i]].run_time;
        /* One that was cut off or is off the grid has been moved here. */
        if (fabs(run_time - middle) > middle / QB_CELLS_PER_LOG)
            continue;
        total += opinion->mixture.bumps[QB_NARROW][i];
        weighted += (double)opinion->mixture.bumps[QB_NARROW][i] * run_time;
    }
    return qb_max(floor(weighted / total + 0.5), 1);
}

/* How busy the candidates that ran about this long kept their processors. */
static double efficiency_near(const qb_opinion_t *opinion,
                              const qb_grid_t *grid, uint32_t cell)
{
    double total = 1e-9;
    double weighted = 0;
    for (size_t i = 0; i < opinion->sample->candidates; i++) {
        int16_t efficiency =
            opinion->history->traits[QB_EFFICIENCY][opinion->slots[i]];
        if (efficiency == QB_NO_EFFICIENCY)
            continue;
        double closeness =
            grid->share[abs(opinion->sample->run_cells[i] - (int32_t)cell)];
        double weight = candidate_weight(opinion, i) * closeness * closeness;
        /* A log's zero is more often a gap in its accounting than a fact. */
        if (qb_trait_value(efficiency) < LOG_IDLE)
            weight *= IDLE_WEIGHT;
        total += weight;
        weighted += weight * qb_trait_value(efficiency);
    }
    return qb_exp(weighted / total);
}

/*
 * The chance that the job may pass its bound. It keeps a margin where no job is
 * safe merely by its request, and where one mistake would repeat many times.
 */
static float bound_risk(const qb_neural_t *neural, const qb_history_t *history,
                        const qb_query_t *query)
{
    bool wary =
        query->request == 0 || query->in_flight + query->tasks > MANY_IN_FLIGHT;
    /* A young network has seen too little to know its own tails. */
    float seasoning = (float)qb_clamp(
        (double)neural->learner.steps / SEASONED_STEPS, LEAST_SEASONING, 1);
    return seasoning * (wary ? WARY_MISS_RATE : (float)MISS_RATE) /
           (1 + history->caution);
}

static void read_knots(const qb_reading_t *reading, qbid_forecast_t *forecast)
{
    forecast->knots = QB_FORECAST_KNOTS;
    memcpy(forecast->levels, knot_levels, sizeof knot_levels);
    memcpy(forecast->times, reading->times, sizeof reading->times);
    forecast->times[BOUND_KNOT] = reading->horizon;
    /* Rounding in the running sums must not make the times fall. */
    float time = 0;
    for (size_t i = 0; i < QB_FORECAST_KNOTS; i++) {
        time = time > forecast->times[i] ? time : forecast->times[i];
        forecast->times[i] = time;
    }
}

void qb_read_forecast(const qb_neural_t *neural, const qb_opinion_t *opinion,
                      const qb_query_t *query, qbid_forecast_t *forecast)
{
    const qb_grid_t *grid = &neural->grid;
    double horizon = qb_horizon(query->request);
    qb_reading_t reading = {.horizon = (float)horizon,
                            .tolerance = neural->tolerance};
    for (size_t i = 0; i < QB_FORECAST_KNOTS; i++)
        reading.chances[i] = 1 - knot_levels[i];
    reading.chances[BOUND_KNOT] = bound_risk(neural, opinion->history, query);
    neural->kernel->spread(grid, opinion->sample, &opinion->mixture, &reading);

    double most =
        query->request > 0 ? qb_min(query->request, horizon) : horizon;
    double estimate = time_in_cell(opinion, reading.estimate,
                                   horizon * grid->share[reading.estimate]);
    double bound = reading.times[BOUND_KNOT] < reading.horizon
                       ? ceilf(reading.times[BOUND_KNOT])
                       : horizon;
    forecast->limit = query->request;
    forecast->wall_time = qb_min(estimate, most);
    forecast->bound = qb_min(qb_max(bound, estimate), most);
    forecast->mean = qb_min(reading.mean, most);
    forecast->mean_inverse = reading.mean_inverse;
    forecast->cpu_time = forecast->wall_time * qb_max(query->cpus, 1) *
                         efficiency_near(opinion, grid, reading.estimate);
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

/* It settles where the user's share of misses is a little below the promise. */
float qb_adjust_caution(float caution, bool missed)
{
    double factor = 1 + CAUTION_STEP * ((missed ? 1 : 0) - WANTED_MISS_RATE);
    return (float)qb_clamp((1 + caution) * factor - 1, QB_LEAST_CAUTION,
                           QB_MOST_CAUTION);
}

/* It follows the site's mean error, so a site of short jobs gets a low one. */
float qb_adjust_tolerance(float tolerance, double error)
{
    double wanted = TOLERATED_ERRORS * qb_min(error, QB_SECONDS_PER_DAY);
    return (float)qb_clamp(tolerance + TOLERANCE_RATE * (wanted - tolerance),
                           QB_LEAST_TOLERANCE, QB_MOST_TOLERANCE);
}
