/* From a sample to the weights of the mixture. */
#include "profile/neural/kernel/kernel.h"
#include "profile/neural/kernel/matrix.h"

/* The score of a component that does not exist. */
#define ABSENT (-1e30F)

static void unpack(const qb_sample_t *sample, qb_pass_t *pass)
{
    for (size_t i = 0; i < QB_CONTEXT; i++)
        pass->context[i] = (float)sample->context[i] * QB_FEATURE_UNIT;
    for (size_t word = 0; word < QB_FEATURES / 4; word++) {
        for (size_t first = 0; first < QB_CANDIDATES; first += LANES) {
            words_t packed;
            memcpy(&packed, sample->features[word] + first, sizeof packed);
            UNROLL
            for (size_t byte = 0; byte < 4; byte++) {
                ints_t units = (ints_t)(packed >> 8 * byte & UINT8_MAX) - 128;
                store(pass->features[4 * word + byte] + first,
                      to_floats(units) * QB_FEATURE_UNIT);
            }
        }
    }
}

static void rectify(float *row)
{
    UNROLL
    for (size_t unit = 0; unit < QB_UNITS; unit += LANES)
        store(row + unit, positive(load(row + unit)));
}

static void score_bins(const qb_weights_t *weights, const qb_sample_t *sample,
                       qb_pass_t *pass)
{
    memcpy(pass->deep, weights->deep_bias, sizeof pass->deep);
    combine_one(&pass->deep, pass->shallow, weights->deep, QB_UNITS);
    rectify(pass->deep);
    float *scores = pass->mixture.bins;
    memcpy(scores, weights->bin_bias, sizeof weights->bin_bias);
    project(scores, weights->bins, QB_BINS, pass->deep);
    for (int32_t bin = 0; bin < QB_BINS; bin++) {
        qb_span_t span = qb_bin_span(sample, bin);
        if (span.first >= span.end)
            scores[bin] = ABSENT;
    }
}

static void score_bumps(const qb_weights_t *weights, const qb_sample_t *sample,
                        qb_pass_t *pass)
{
    ALIGNED float guidance[QB_UNITS];
    memcpy(guidance, weights->candidate_bias, sizeof guidance);
    combine_one(&guidance, pass->shallow, weights->guide, QB_UNITS);

    size_t rows = whole_blocks(sample->candidates);
    for (size_t i = 0; i < rows; i++)
        memcpy(pass->hidden[i], guidance, sizeof guidance);
    combine(pass->hidden, rows,
            (factors_t){(const float *)pass->features, 1, QB_CANDIDATES},
            weights->candidate, QB_FEATURES);
    for (size_t i = 0; i < rows; i++)
        rectify(pass->hidden[i]);

    for (size_t bump = 0; bump < QB_BUMPS; bump++) {
        float *scores = pass->mixture.bumps[bump];
        for (size_t i = 0; i < QB_CANDIDATES; i += LANES)
            store(scores + i, where(count_from(i) >= (float)sample->candidates,
                                    splat(ABSENT)));
        project(scores, pass->hidden, rows, weights->bumps[bump]);
    }
}

static void softmax(float scores[QB_COMPONENTS])
{
    float best = maximum(scores, QB_COMPONENTS);
    for (size_t i = 0; i < QB_COMPONENTS; i += LANES) {
        floats_t score = load(scores + i);
        store(scores + i, where(score > ABSENT / 2, rough_exp(score - best)));
    }
    float scale = 1 / sum(scores, QB_COMPONENTS);
    for (size_t i = 0; i < QB_COMPONENTS; i += LANES)
        store(scores + i, load(scores + i) * scale);
}

void qb_neural_forward(const qb_weights_t *weights, const qb_sample_t *sample,
                       qb_pass_t *pass)
{
    unpack(sample, pass);
    memcpy(pass->shallow, weights->context_bias, sizeof pass->shallow);
    combine_one(&pass->shallow, pass->context, weights->context, QB_CONTEXT);
    rectify(pass->shallow);
    score_bins(weights, sample, pass);
    score_bumps(weights, sample, pass);
    softmax(pass->mixture.all);
}

static void weigh(const qb_weights_t *weights, const qb_sample_t *sample,
                  qb_mixture_t *mixture)
{
    qb_pass_t pass;
    qb_neural_forward(weights, sample, &pass);
    *mixture = pass.mixture;
}

const qb_neural_kernel_t KERNEL(qb_neural) = {
    .compare = qb_neural_compare,
    .weigh = weigh,
    .spread = qb_neural_spread,
    .train = qb_neural_train,
};
