/* One step of learning: the gradient of the log loss, then AdamW. */
#include "profile/neural/kernel/kernel.h"
#include "profile/neural/kernel/matrix.h"

/* Keeps a weight that never has a gradient from dividing by zero. */
#define VARIANCE_FLOOR 1e-10F

static void rate_bins(const qb_neural_example_t *example, float *likelihood)
{
    float first = example->censored ? 0 : (float)example->cell;
    float end = (float)example->cell + 1;
    for (size_t bin = 0; bin < QB_BINS; bin += LANES) {
        qb_neural_spans_t spans = bin_spans(&example->sample, bin);
        floats_t overlap =
            clamp(spans.end, first, end) - clamp(spans.first, first, end);
        store(likelihood + bin,
              positive(overlap) / larger(spans.end - spans.first, splat(1)));
    }
}

/*
 * A bump falls off geometrically on both sides, and the first and the last
 * cell hold its tails. A censored job's likelihood is the whole longer tail.
 */
static void rate_bumps(const qb_neural_example_t *example,
                       qb_neural_bump_t bump, float *likelihood)
{
    static const float scales[] = QB_BUMP_SCALES;
    static const float ratios[] = QB_BUMP_RATIOS;
    const qb_neural_sample_t *sample = &example->sample;
    const int16_t *centres =
        bump == QB_SHARE ? sample->share_cells : sample->run_cells;
    float ratio = ratios[bump];
    bool is_tail = example->censored || example->cell == 0 ||
                   example->cell == sample->cells - 1;
    float peak = (is_tail ? 1 : 1 - ratio) / (1 + ratio);
    for (size_t i = 0; i < QB_CANDIDATES; i += LANES) {
        floats_t offset = to_floats(load_shorts(centres + i) - example->cell);
        floats_t mass =
            peak * rough_exp(magnitude(offset) * (-1 / scales[bump]));
        if (example->censored)
            mass = choose(offset < 0, 1 - ratio * mass, mass);
        store(likelihood + i, mass);
    }
}

/* The loss's gradient at each score: the prior weight less the posterior. */
static void find_errors(const qb_neural_example_t *example,
                        const qb_neural_mixture_t *prior,
                        qb_neural_mixture_t *errors)
{
    rate_bins(example, errors->bins);
    for (qb_neural_bump_t bump = 0; bump < QB_BUMPS; bump++)
        rate_bumps(example, bump, errors->bumps[bump]);
    for (size_t i = 0; i < QB_COMPONENTS; i += LANES)
        store(errors->all + i, load(errors->all + i) * load(prior->all + i));
    float scale = 1 / sum(errors->all, QB_COMPONENTS);
    for (size_t i = 0; i < QB_COMPONENTS; i += LANES) {
        floats_t error = load(prior->all + i) - load(errors->all + i) * scale;
        store(errors->all + i, where(magnitude(error) > 1e-7F, error));
    }
}

/* Only an active unit passes its gradient on. */
INLINE void gate(float *gradient, const float *activity, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store(gradient + i, where(load(activity + i) > 0, load(gradient + i)));
}

INLINE void add_row(float *sums, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        add_to(sums + i, load(values + i));
}

/* Adds the outer product of a column and a row. */
INLINE void add_outer(void *sums, const float *column, size_t rows,
                      const float *row, size_t width)
{
    combine(sums, rows, (qb_neural_factors_t){column, 1, 0},
            (qb_neural_matrix_t){row, 1, width});
}

static void back_through_bins(const qb_neural_weights_t *weights,
                              const qb_neural_pass_t *pass,
                              const qb_neural_mixture_t *errors,
                              qb_neural_weights_t *gradient, float *at_shallow)
{
    add_row(gradient->bin_bias, errors->bins, QB_BINS);
    add_outer(gradient->bins, errors->bins, QB_BINS, pass->deep, QB_UNITS);
    ALIGNED float at_deep[QB_UNITS] = {0};
    combine_one(at_deep, errors->bins, MATRIX(weights->bins));
    gate(at_deep, pass->deep, QB_UNITS);
    add_row(gradient->deep_bias, at_deep, QB_UNITS);
    add_outer(gradient->deep, pass->shallow, QB_UNITS, at_deep, QB_UNITS);
    project(at_shallow, MATRIX(weights->deep), at_deep);
}

static void back_through_bumps(const qb_neural_weights_t *weights,
                               size_t candidates, const qb_neural_pass_t *pass,
                               const qb_neural_mixture_t *errors,
                               qb_neural_weights_t *gradient, float *at_shallow)
{
    const float *at_scores = (const float *)errors->bumps;
    for (size_t bump = 0; bump < QB_BUMPS; bump++)
        combine_one(gradient->bumps[bump], errors->bumps[bump],
                    ROWS(pass->hidden, candidates));

    ALIGNED float at_hidden[QB_CANDIDATES][QB_CANDIDATE_UNITS] = {0};
    ALIGNED float at_guidance[QB_CANDIDATE_UNITS] = {0};
    combine(at_hidden, QB_CANDIDATES,
            (qb_neural_factors_t){at_scores, 1, QB_CANDIDATES},
            MATRIX(weights->bumps));
    for (size_t i = 0; i < candidates; i++) {
        gate(at_hidden[i], pass->hidden[i], QB_CANDIDATE_UNITS);
        add_row(at_guidance, at_hidden[i], QB_CANDIDATE_UNITS);
    }
    combine(
        gradient->candidate, QB_FEATURES,
        (qb_neural_factors_t){(const float *)pass->features, QB_CANDIDATES, 1},
        ROWS(at_hidden, candidates));

    add_row(gradient->candidate_bias, at_guidance, QB_CANDIDATE_UNITS);
    add_outer(gradient->guide, pass->shallow, QB_UNITS, at_guidance,
              QB_CANDIDATE_UNITS);
    project(at_shallow, MATRIX(weights->guide), at_guidance);
}

static void add_gradient(const qb_neural_weights_t *weights,
                         const qb_neural_input_t *input,
                         qb_neural_weights_t *gradient)
{
    const qb_neural_example_t *example = input->example;
    qb_neural_pass_t pass;
    qb_neural_mixture_t errors;
    qb_neural_forward(weights, &example->sample, input->context, &pass);
    find_errors(example, &pass.mixture, &errors);

    ALIGNED float at_shallow[QB_UNITS] = {0};
    back_through_bins(weights, &pass, &errors, gradient, at_shallow);
    back_through_bumps(weights, example->sample.candidates, &pass, &errors,
                       gradient, at_shallow);
    gate(at_shallow, pass.shallow, QB_UNITS);
    add_row(gradient->context_bias, at_shallow, QB_UNITS);
    add_outer(gradient->context, pass.context, QB_CONTEXT, at_shallow,
              QB_UNITS);
}

/* 1 / sqrt(x) to three digits, which is ample for the size of a step. */
INLINE floats_t rough_inverse_root(floats_t x)
{
    floats_t guess = (floats_t)(0x5f3759df - ((ints_t)x >> 1));
    return guess * (1.5F - 0.5F * x * guess * guess);
}

static void descend(qb_neural_network_t *network,
                    const qb_neural_weights_t *gradient, qb_neural_step_t step)
{
    const float *slopes = (const float *)gradient;
    float *momenta = (float *)&network->momentum;
    float *variances = (float *)&network->variance;
    float *trained = (float *)&network->trained;
    float *averaged = (float *)&network->averaged;
    for (size_t i = 0; i < QB_WEIGHTS; i += LANES) {
        floats_t slope = flush(load(slopes + i));
        floats_t momentum = load(momenta + i);
        floats_t variance = load(variances + i);
        momentum = flush(momentum + step.momentum_rate * (slope - momentum));
        variance +=
            step.variance_rate * (slope * slope + VARIANCE_FLOOR - variance);
        floats_t weight = load(trained + i);
        weight = flush(weight -
                       step.rate * (momentum * rough_inverse_root(variance) +
                                    step.decay * weight));
        floats_t average = load(averaged + i);
        store(momenta + i, momentum);
        store(variances + i, variance);
        store(trained + i, weight);
        store(averaged + i,
              flush(average + step.averaging * (weight - average)));
    }
}

static void prefetch(const qb_neural_example_t *example)
{
    for (size_t i = 0; i < sizeof *example; i += QB_VECTOR_BYTES)
        __builtin_prefetch((const char *)example + i);
}

void qb_neural_train(qb_neural_network_t *network,
                     const qb_neural_input_t *inputs, size_t count,
                     const qb_neural_step_t *step)
{
    qb_neural_weights_t gradient = {0};
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count)
            prefetch(inputs[i + 1].example);
        add_gradient(&network->trained, &inputs[i], &gradient);
    }
    descend(network, &gradient, *step);
}

static void weigh(const qb_neural_weights_t *weights,
                  const qb_neural_sample_t *sample,
                  qb_neural_mixture_t *mixture)
{
    qb_neural_pass_t pass;
    qb_neural_forward(weights, sample, sample->context, &pass);
    *mixture = pass.mixture;
}

const qb_neural_kernel_t KERNEL(qb_neural) = {
    .compare = qb_neural_compare,
    .weigh = weigh,
    .spread = qb_neural_spread,
    .train = qb_neural_train,
};
