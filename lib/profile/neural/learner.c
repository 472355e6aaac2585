#include "profile/neural/learner.h"

#include "core/error.h"
#include "core/numeric.h"
#include "core/random.h"

#include <math.h>
#include <string.h>

#define EXAMPLES_OF_AN_ARRAY 16
#define REPLAYED_EXAMPLES 8
#define LATER_REPLAYED_EXAMPLES 4
#define EVICTION_DRAWS 2
#define NOISE_HALVINGS 2

#define LASTING_RATE 0.0005F
#define EARLY_RATE 0.007F
#define EARLY_STEPS 500
#define WEIGHT_DECAY 0.02F
#define AVERAGING_RATE 0.01F
#define MOMENTUM_RATE 0.3F
#define VARIANCE_RATE 0.001F

const qb_neural_kernel_t *qb_neural_find_kernel(qb_kernel_t kernel)
{
#ifdef __x86_64__
    if (kernel == QB_KERNEL_AVX512)
        return &qb_neural_avx512;
    if (kernel == QB_KERNEL_AVX2)
        return &qb_neural_avx2;
#else
    (void)kernel;
#endif
    return &qb_neural_portable;
}

/* Uniform weights with a variance of gain^2 over the inputs of a unit. */
static void randomise(void *weights, size_t inputs, size_t outputs, double gain,
                      qbid_random_t *random)
{
    float *values = weights;
    double reach = gain * sqrt(3 / (double)inputs);
    for (size_t i = 0; i < inputs * outputs; i++)
        values[i] = (float)(reach * (2 * qb_random_uniform(random) - 1));
}

/* Wires one unit to favour recent, similar jobs until training knows better. */
static void add_prior(qb_neural_weights_t *weights)
{
    static const float prior[QB_NAMED_FEATURES] = {
        [QB_FEATURE_POSITION] = -0.8F, [QB_FEATURE_SAME_SIGNATURE] = 1.5F,
        [QB_FEATURE_SAME_NAME] = 1,    [QB_FEATURE_SAME_STEM] = 1.5F,
        [QB_FEATURE_CANCELLED] = -2,   [QB_FEATURE_AGREEMENT] = 0.3F,
    };
    for (size_t i = 0; i < QB_FEATURES; i++)
        weights->candidate[i][0] = i < QB_NAMED_FEATURES ? prior[i] : 0;
    for (size_t i = 0; i < QB_UNITS; i++)
        weights->guide[i][0] = 0;
    /* Both are raised, so that the unit stays active for unlike jobs too. */
    weights->candidate_bias[0] = 3;
    for (size_t bin = 0; bin < QB_BINS; bin++)
        weights->bin_bias[bin] = 2;
    for (size_t bump = 0; bump < QB_BUMPS; bump++)
        weights->bumps[bump][0] = bump == QB_SHARE ? 0.75F : 1;
}

void qb_learner_init(qb_neural_learner_t *learner, uint64_t seed)
{
    memset(learner, 0, offsetof(qb_neural_learner_t, examples));
    qbid_random_t *random = &learner->random;
    qbid_random_seed(random, seed, 0);
    qb_neural_weights_t *weights = &learner->network.trained;
    randomise(weights->context, QB_CONTEXT, QB_UNITS, 1, random);
    randomise(weights->deep, QB_UNITS, QB_UNITS, 1, random);
    randomise(weights->bins, QB_UNITS, QB_BINS, 0.1, random);
    randomise(weights->guide, QB_UNITS, QB_CANDIDATE_UNITS, 0.5, random);
    randomise(weights->candidate, QB_FEATURES, QB_CANDIDATE_UNITS, 1, random);
    randomise(weights->bumps, QB_CANDIDATE_UNITS, QB_BUMPS, 0.1, random);
    add_prior(weights);
    learner->network.averaged = *weights;
}

float qb_neural_example_chance(const qb_neural_attrs_t *job,
                               const qb_profile_query_t *query)
{
    /* The jobs of a burst are even more alike in memory than in time. */
    double small_burst = query->target == QB_PROFILE_MEMORY ? 2 : 10;
    return (
        float)(sqrt(small_burst / qb_max(job->of[QB_ATTR_BURST], small_burst)) *
               qb_min((double)EXAMPLES_OF_AN_ARRAY / query->tasks, 1));
}

bool qb_learner_wants(qb_neural_learner_t *learner, float chance)
{
    return qb_random_uniform(&learner->random) < chance;
}

static uint32_t draw_example(qb_neural_learner_t *learner)
{
    return (uint32_t)((qb_random_bits(&learner->random) >> 32) *
                          learner->example_count >>
                      32);
}

/*
 * Of a few examples drawn at random, the one whose owner has the most makes
 * way. So a flood of jobs from one user mostly displaces that user's own.
 */
static uint32_t make_room(qb_neural_learner_t *learner)
{
    if (learner->example_count < QB_EXAMPLES)
        return learner->example_count++;
    uint32_t slot = draw_example(learner);
    for (int draw = 1; draw < EVICTION_DRAWS; draw++) {
        uint32_t other = draw_example(learner);
        if (learner->owned[learner->owners[other]] >
            learner->owned[learner->owners[slot]])
            slot = other;
    }
    learner->owned[learner->owners[slot]]--;
    return slot;
}

/* Rates that start high make the running means unbiased from the first step. */
qb_neural_step_t qb_learner_next_step(qb_neural_learner_t *learner)
{
    double steps = (double)learner->steps++;
    return (qb_neural_step_t){
        .rate =
            (float)(LASTING_RATE + EARLY_RATE / sqrt(1 + steps / EARLY_STEPS)),
        .decay = WEIGHT_DECAY,
        .averaging = (float)qb_max(AVERAGING_RATE, 10 / (steps + 10)),
        .momentum_rate = (float)qb_max(MOMENTUM_RATE, 1 / (steps + 1)),
        .variance_rate = (float)qb_max(VARIANCE_RATE, 1 / (steps + 1)),
    };
}

void qb_learner_add_noise(qb_neural_learner_t *learner,
                          qb_neural_input_t *input,
                          const qb_neural_example_t *other, int halvings)
{
    _Static_assert(QB_CONTEXT <= 64, "each feature has a bit");
    uint64_t swapped = qb_random_bits(&learner->random);
    for (int i = 1; i < halvings; i++)
        swapped &= qb_random_bits(&learner->random);
    memcpy(input->context, input->example->sample.context, QB_CONTEXT);
    for (swapped &= UINT64_MAX >> (64 - QB_CONTEXT); swapped;
         swapped &= swapped - 1) {
        int feature = __builtin_ctzll(swapped);
        input->context[feature] = other->sample.context[feature];
    }
}

uint32_t qb_learner_keep(qb_neural_learner_t *learner,
                         const qb_neural_example_t *example, uint16_t owner)
{
    uint32_t slot = make_room(learner);
    learner->examples[slot] = *example;
    learner->owners[slot] = owner;
    learner->owned[owner]++;
    return slot;
}

void qb_learner_add(qb_neural_learner_t *learner,
                    const qb_neural_kernel_t *kernel,
                    const qb_neural_example_t *example, uint16_t owner)
{
    learner->fresh[learner->fresh_count++] =
        (uint16_t)qb_learner_keep(learner, example, owner);
    if (learner->fresh_count < QB_FRESH_EXAMPLES)
        return;

    qb_neural_input_t batch[QB_FRESH_EXAMPLES + REPLAYED_EXAMPLES];
    /* More replay helps only while the network is young. */
    size_t replayed = learner->steps < QB_YOUNG_STEPS ? REPLAYED_EXAMPLES
                                                      : LATER_REPLAYED_EXAMPLES;
    size_t count = QB_FRESH_EXAMPLES + replayed;
    for (size_t i = 0; i < count; i++)
        batch[i].example =
            &learner->examples[i < QB_FRESH_EXAMPLES ? learner->fresh[i]
                                                     : draw_example(learner)];
    for (size_t i = 0; i < count; i++)
        qb_learner_add_noise(
            learner, &batch[i],
            batch[QB_FRESH_EXAMPLES + (i + 1) % replayed].example,
            NOISE_HALVINGS);
    learner->fresh_count = 0;
    qb_neural_step_t step = qb_learner_next_step(learner);
    kernel->train(&learner->network, batch, count, &step);
}
