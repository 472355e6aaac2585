/* From the network's mixture to the forecast that a host is given. */
#include "profile/neural/readout.h"

#include "profile/wait/model.h"

/* The grid's last cell ends this far above the resolution. */
#define SHORT_EDGE (1 + 0.51 / QB_CELLS_PER_LOG)

/* Never the last knot, which is the horizon. */
static size_t count_short_knots(const qb_wait_scale_t *scale,
                                const qbid_forecast_t *forecast)
{
    size_t knots = 0;
    while (knots < forecast->knots - 1 &&
           forecast->times[knots] <= SHORT_EDGE * scale->resolution)
        knots++;
    return knots;
}

/*
 * The median, if a start at once counts half. To be told "at once" and then to
 * wait for hours is worse than the reverse.
 */
static double find_estimate(const qb_wait_scale_t *scale,
                            const qbid_forecast_t *forecast)
{
    size_t knots = count_short_knots(scale, forecast);
    double at_once = knots ? forecast->levels[knots - 1] : 0;
    return qbid_forecast_quantile(forecast, 0.5 + at_once / 4);
}

/* The recent short wait that has this share of the others below it. */
static float short_wait(const qb_wait_model_t *model, const float *sorted,
                        double share)
{
    size_t rank = (size_t)(share * model->short_count);
    return rank < model->short_count ? sorted[rank] : 1;
}

/* The grid's last cell holds every short wait, so recent ones spread it out. */
static void spread_short_waits(const qb_wait_model_t *model,
                               qbid_forecast_t *forecast)
{
    float sorted[QB_WAIT_SHORT_WAITS] = {0};
    for (size_t i = 0; i < model->short_count; i++) {
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > model->short_waits[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = model->short_waits[i];
    }
    double edge = SHORT_EDGE * model->scale.resolution;
    size_t knots = count_short_knots(&model->scale, forecast);
    for (size_t i = 0; i < knots; i++)
        forecast->times[i] = short_wait(
            model, sorted, forecast->levels[i] / forecast->levels[knots]);
    if (forecast->wall_time <= edge)
        forecast->wall_time = short_wait(model, sorted, 0.5);
    if (forecast->bound <= edge)
        forecast->bound = model->scale.resolution;
}

/*
 * Jobs that still wait set no upper end to what is learned from them. So an
 * estimate beyond all that similar jobs have waited is drawn halfway back.
 */
static double shrink_estimate(const qb_wait_query_t *query, double estimate)
{
    double alone = query->plans[QB_WAIT_ALONE];
    double longest = qb_max(query->scale->resolution, isinf(alone) ? 0 : alone);
    for (qb_wait_scope_t scope = 0; scope <= QB_WAIT_SHAPE; scope++) {
        const qb_wait_group_t *group = query->groups[scope];
        longest = qb_max(longest, qb_wait_oldest_age(query, scope));
        for (size_t i = 0; i < group->start_count; i++)
            longest = qb_max(longest, group->starts[i].wait);
    }
    return qb_min(estimate, sqrt(estimate * longest));
}

void qb_wait_model_forecast(const qb_wait_model_t *model,
                            const qb_wait_query_t *query,
                            qb_neural_sample_t *sample,
                            qbid_forecast_t *forecast)
{
    const qb_wait_scale_t *scale = &model->scale;
    *sample = (qb_neural_sample_t){.cells = scale->cells, .open_ended = true};
    qb_wait_sample_context(query, sample);
    qb_wait_sample_candidates(query, sample);

    qb_neural_mixture_t mixture;
    qb_neural_readout_t readout = {.horizon = (float)scale->horizon,
                                   .tolerance = (float)scale->horizon};
    qb_neural_ask_knots(&readout,
                        (float)model->risks[qb_wait_is_refresh(query)]);
    model->kernel->weigh(&model->learner.network.averaged, sample, &mixture);
    model->kernel->spread(&model->grid, sample, &mixture, &readout);

    *forecast = (qbid_forecast_t){0};
    double bound = qb_neural_read_knots(&readout, forecast);
    forecast->wall_time =
        shrink_estimate(query, find_estimate(scale, forecast));
    forecast->bound = qb_max(bound, forecast->wall_time);
    spread_short_waits(model, forecast);
    forecast->wall_time = floor(forecast->wall_time + 0.5);
    forecast->bound = ceil(forecast->bound);
    qb_forecast_integrate(forecast);
}
