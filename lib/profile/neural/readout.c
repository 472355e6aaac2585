#include "profile/neural/readout.h"

#include "core/numeric.h"
#include "profile/neural/bound.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOLERATED_ERRORS 40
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

void qb_neural_grid_init(qb_neural_grid_t *grid)
{
    for (int cell = 0; cell < QB_CELLS; cell++) {
        double share = qb_exp(-(double)cell / QB_CELLS_PER_LOG);
        grid->share[cell] = (float)share;
        grid->inverse[cell] = (float)(1 / share);
    }
}

static double candidate_weight(const qb_neural_output_t *output,
                               size_t candidate)
{
    double weight = 0;
    for (size_t bump = 0; bump < QB_BUMPS; bump++)
        weight += output->mixture.bumps[bump][candidate];
    return weight;
}

/* A cell is 3% wide, so the candidates that lie in it say where exactly. */
static double time_in_cell(const qb_neural_output_t *output, uint32_t cell,
                           double middle)
{
    double total = 1e-3;
    double weighted = total * middle;
    for (size_t i = 0; i < output->sample->candidates; i++) {
        if (output->sample->run_cells[i] != (int32_t)cell)
            continue;
        float run_time = output->history->summaries[output->slots[i]].run_time;
        /* One that was cut off or is off the grid has been moved here. */
        if (fabs(run_time - middle) > middle / QB_CELLS_PER_LOG)
            continue;
        total += output->mixture.bumps[QB_NARROW][i];
        weighted += (double)output->mixture.bumps[QB_NARROW][i] * run_time;
    }
    return qb_max(weighted / total, 1);
}

/* How busy the candidates that ran about this long kept their processors. */
static double efficiency_near(const qb_neural_output_t *output,
                              const qb_neural_grid_t *grid, uint32_t cell)
{
    double total = 1e-9;
    double weighted = 0;
    for (size_t i = 0; i < output->sample->candidates; i++) {
        int16_t efficiency =
            output->history->attrs[QB_ATTR_EFFICIENCY][output->slots[i]];
        if (efficiency == QB_NO_EFFICIENCY)
            continue;
        double closeness =
            grid->share[abs(output->sample->run_cells[i] - (int32_t)cell)];
        double weight = candidate_weight(output, i) * closeness * closeness;
        /* A log's zero is more often a gap in its accounting than a fact. */
        if (qb_attr_value(efficiency) < LOG_IDLE)
            weight *= IDLE_WEIGHT;
        total += weight;
        weighted += weight * qb_attr_value(efficiency);
    }
    return qb_exp(weighted / total);
}

void qb_neural_ask_knots(qb_neural_readout_t *readout, float risk)
{
    for (size_t i = 0; i < QB_FORECAST_KNOTS; i++)
        readout->chances[i] = 1 - knot_levels[i];
    readout->chances[BOUND_KNOT] = risk;
}

float qb_neural_read_knots(const qb_neural_readout_t *readout,
                           qbid_forecast_t *forecast)
{
    forecast->knots = QB_FORECAST_KNOTS;
    memcpy(forecast->levels, knot_levels, sizeof knot_levels);
    memcpy(forecast->times, readout->times, sizeof readout->times);
    forecast->times[BOUND_KNOT] = readout->horizon;
    /* Rounding in the running sums must not make the times fall. */
    float time = 0;
    for (size_t i = 0; i < QB_FORECAST_KNOTS; i++) {
        time = time > forecast->times[i] ? time : forecast->times[i];
        forecast->times[i] = time;
    }
    return readout->times[BOUND_KNOT];
}

void qb_neural_read_forecast(const qb_neural_t *neural,
                             const qb_neural_output_t *output,
                             const qb_profile_query_t *query,
                             qbid_forecast_t *forecast)
{
    const qb_neural_grid_t *grid = &neural->grid;
    double horizon = qb_neural_horizon(query->target, query->request);
    qb_neural_readout_t readout = {.horizon = (float)horizon,
                                   .tolerance = neural->tolerance};
    qb_neural_ask_knots(&readout,
                        qb_neural_risk(neural, output->history, query));
    neural->kernel->spread(grid, output->sample, &output->mixture, &readout);

    double most =
        query->request > 0 ? qb_min(query->request, horizon) : horizon;
    double estimate = time_in_cell(output, readout.estimate,
                                   horizon * grid->share[readout.estimate]);
    forecast->limit = query->request;
    forecast->mean = qb_min(readout.mean, most);
    forecast->mean_inverse = readout.mean_inverse;
    float quantile = qb_neural_read_knots(&readout, forecast);
    double bound = qb_neural_widen(neural, output->history, output->job, query,
                                   forecast, quantile);
    if (query->target == QB_PROFILE_RUN_TIME)
        estimate = floor(estimate + 0.5);
    forecast->wall_time = qb_min(estimate, most);
    forecast->bound = bound < readout.horizon
                          ? qb_min(qb_max(ceil(bound), estimate), most)
                          : most;
    if (query->target == QB_PROFILE_RUN_TIME)
        forecast->cpu_time = forecast->wall_time * qb_max(query->cpus, 1) *
                             efficiency_near(output, grid, readout.estimate);
}

size_t qb_neural_read_evidence(const qb_neural_output_t *output,
                               qbid_evidence_t evidence[QBID_MAX_EVIDENCE])
{
    _Static_assert(QB_CANDIDATES <= QBID_MAX_EVIDENCE, "every candidate fits");
    const qb_neural_history_t *history = output->history;
    for (size_t i = 0; i < output->sample->candidates; i++) {
        size_t slot = output->slots[i];
        const qb_neural_summary_t *summary = &history->summaries[slot];
        evidence[i].ending = history->attrs[QB_ATTR_ENDING][slot];
        evidence[i].weight = qb_min(candidate_weight(output, i), 1);
        evidence[i].end = history->ends[slot];
        evidence[i].run_time = summary->run_time;
        evidence[i].requested = summary->request;
        evidence[i].cpus = summary->cpus;
        memcpy(evidence[i].id, summary->id, sizeof summary->id);
    }
    return output->sample->candidates;
}

/* It follows the site's mean error, so a site of short jobs gets a low one. */
float qb_neural_adjust_tolerance(float tolerance, double error)
{
    double wanted = TOLERATED_ERRORS * qb_min(error, QB_SECONDS_PER_DAY);
    return (float)qb_clamp(tolerance + TOLERANCE_RATE * (wanted - tolerance),
                           QB_LEAST_TOLERANCE, QB_MOST_TOLERANCE);
}
