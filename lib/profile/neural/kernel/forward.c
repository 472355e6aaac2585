/* From a sample to the weights of the mixture. */
#include "profile/neural/kernel/kernel.h"
#include "profile/neural/kernel/matrix.h"

/* The score of a component that does not exist. */
#define ABSENT (-1e30F)

static void unpack(const qb_neural_sample_t *sample, const int8_t *context,
                   qb_neural_pass_t *pass)
{
    for (size_t i = 0; i < QB_CONTEXT; i++)
        pass->context[i] = (float)context[i] * QB_FEATURE_UNIT;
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

INLINE void rectify(void *units, size_t count)
{
    float *values = units;
    for (size_t i = 0; i < count; i += LANES)
        store(values + i, positive(load(values + i)));
}

static void score_bins(const qb_neural_weights_t *weights,
                       const qb_neural_sample_t *sample, qb_neural_pass_t *pass)
{
    memcpy(pass->deep, weights->deep_bias, sizeof pass->deep);
    combine_one(pass->deep, pass->shallow, MATRIX(weights->deep));
    rectify(pass->deep, QB_UNITS);
    float *scores = pass->mixture.bins;
    memcpy(scores, weights->bin_bias, sizeof weights->bin_bias);
    project(scores, MATRIX(weights->bins), pass->deep);
    for (size_t bin = 0; bin < QB_BINS; bin += LANES) {
        qb_neural_spans_t spans = bin_spans(sample, bin);
        store(scores + bin, choose(spans.first < spans.end, load(scores + bin),
                                   splat(ABSENT)));
    }
}

static void score_bumps(const qb_neural_weights_t *weights,
                        const qb_neural_sample_t *sample,
                        qb_neural_pass_t *pass)
{
    ALIGNED float guidance[QB_CANDIDATE_UNITS];
    memcpy(guidance, weights->candidate_bias, sizeof guidance);
    combine_one(guidance, pass->shallow, MATRIX(weights->guide));

    size_t rows = whole_blocks(sample->candidates);
    for (size_t i = 0; i < rows; i++)
        memcpy(pass->hidden[i], guidance, sizeof guidance);
    combine(
        pass->hidden, rows,
        (qb_neural_factors_t){(const float *)pass->features, 1, QB_CANDIDATES},
        MATRIX(weights->candidate));
    rectify(pass->hidden, rows * QB_CANDIDATE_UNITS);

    for (size_t bump = 0; bump < QB_BUMPS; bump++) {
        float *scores = pass->mixture.bumps[bump];
        for (size_t i = 0; i < QB_CANDIDATES; i += LANES)
            store(scores + i, where(count_from(i) >= (float)sample->candidates,
                                    splat(ABSENT)));
        project(scores, ROWS(pass->hidden, rows), weights->bumps[bump]);
    }
}

static void softmax(float scores[QB_COMPONENTS])
{
    floats_t highest = load(scores);
    for (size_t i = LANES; i < QB_COMPONENTS; i += LANES)
        highest = larger(highest, load(scores + i));
    float best = largest_lane(highest);
    for (size_t i = 0; i < QB_COMPONENTS; i += LANES) {
        floats_t score = load(scores + i);
        store(scores + i, where(score > ABSENT / 2, rough_exp(score - best)));
    }
    float scale = 1 / sum(scores, QB_COMPONENTS);
    for (size_t i = 0; i < QB_COMPONENTS; i += LANES)
        store(scores + i, load(scores + i) * scale);
}

void qb_neural_forward(const qb_neural_weights_t *weights,
                       const qb_neural_sample_t *sample, const int8_t *context,
                       qb_neural_pass_t *pass)
{
    unpack(sample, context, pass);
    memcpy(pass->shallow, weights->context_bias, sizeof pass->shallow);
    combine_one(pass->shallow, pass->context, MATRIX(weights->context));
    rectify(pass->shallow, QB_UNITS);
    score_bins(weights, sample, pass);
    score_bumps(weights, sample, pass);
    softmax(pass->mixture.all);
}
