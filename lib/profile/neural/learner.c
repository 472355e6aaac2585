#include "profile/neural/learner.h"

#include "core/numeric.h"
#include "core/random.h"

#include <math.h>
#include <string.h>

static void randomise(float (*rows)[QB_UNITS], size_t count, size_t inputs,
                      double gain, qbid_random_t *random)
{
    double reach = gain * sqrt(3 / (double)inputs);
    for (size_t row = 0; row < count; row++)
        for (size_t unit = 0; unit < QB_UNITS; unit++)
            rows[row][unit] =
                (float)(reach * (2 * qb_random_uniform(random) - 1));
}

/* Wires one unit to favour recent, similar jobs until training knows better. */
static void add_instinct(qb_weights_t *weights)
{
    static const float heed[QB_NAMED_FEATURES] = {
        [QB_FEATURE_POSITION] = -0.8F, [QB_FEATURE_SAME_SIGNATURE] = 1.5F,
        [QB_FEATURE_SAME_NAME] = 1,    [QB_FEATURE_SAME_STEM] = 1.5F,
        [QB_FEATURE_CANCELLED] = -2,   [QB_FEATURE_AGREEMENT] = 0.3F,
    };
    for (size_t i = 0; i < QB_FEATURES; i++)
        weights->candidate[i][0] = i < QB_NAMED_FEATURES ? heed[i] : 0;
    for (size_t i = 0; i < QB_UNITS; i++)
        weights->guide[i][0] = 0;
    weights->candidate_bias[0] = 1;
    for (size_t bump = 0; bump < QB_BUMPS; bump++)
        weights->bumps[bump][0] = bump == QB_SHARE ? 0.5F : 1;
}

void qb_learner_init(qb_learner_t *learner, uint64_t seed)
{
    memset(learner, 0, offsetof(qb_learner_t, lessons));
    qbid_random_t *random = &learner->random;
    qbid_random_seed(random, seed, 0);
    qb_weights_t *weights = &learner->network.trained;
    randomise(weights->context, QB_CONTEXT, QB_CONTEXT, 1, random);
    randomise(weights->deep, QB_UNITS, QB_UNITS, 1, random);
    randomise(weights->bins, QB_BINS, QB_UNITS, 0.1, random);
    randomise(weights->guide, QB_UNITS, QB_UNITS, 0.5, random);
    randomise(weights->candidate, QB_FEATURES, QB_FEATURES, 1, random);
    randomise(weights->bumps, QB_BUMPS, QB_UNITS, 0.1, random);
    add_instinct(weights);
    learner->network.averaged = *weights;
}

static uint32_t draw_lesson(qb_learner_t *learner)
{
    return (uint32_t)((qb_random_bits(&learner->random) >> 32) *
                          learner->lesson_count >>
                      32);
}

/*
 * Of a few lessons drawn at random, the one whose owner has the most makes
 * way. So a flood of jobs from one user mostly displaces that user's own.
 */
static uint32_t make_room(qb_learner_t *learner)
{
    if (learner->lesson_count < QB_LESSONS)
        return learner->lesson_count++;
    uint32_t slot = draw_lesson(learner);
    for (int draw = 1; draw < 2; draw++) {
        uint32_t other = draw_lesson(learner);
        if (learner->owned[learner->owners[other]] >
            learner->owned[learner->owners[slot]])
            slot = other;
    }
    learner->owned[learner->owners[slot]]--;
    return slot;
}

/* Rates that start high make the running means unbiased from the first step. */
static qb_step_t plan_step(uint64_t number)
{
    double steps = (double)number;
    return (qb_step_t){
        .rate = (float)(0.0005F + 0.005F / sqrt(1 + steps / 1000)),
        .decay = 0.05F,
        .averaging = (float)qb_max(0.01F, 10 / (steps + 10)),
        .momentum_rate = (float)qb_max(0.1F, 1 / (steps + 1)),
        .variance_rate = (float)qb_max(0.001F, 1 / (steps + 1)),
    };
}

void qb_learner_teach(qb_learner_t *learner, const qb_neural_kernel_t *kernel,
                      const qb_lesson_t *lesson, uint16_t owner)
{
    uint32_t slot = make_room(learner);
    learner->lessons[slot] = *lesson;
    learner->owners[slot] = owner;
    learner->owned[owner]++;
    learner->fresh[learner->fresh_count++] = (uint16_t)slot;
    if (learner->fresh_count < 4)
        return;

    const qb_lesson_t *batch[64];
    size_t count = 0;
    for (; count < learner->fresh_count; count++)
        batch[count] = &learner->lessons[learner->fresh[count]];
    while (count < 4 + 4)
        batch[count++] = &learner->lessons[draw_lesson(learner)];
    learner->fresh_count = 0;
    qb_step_t step = plan_step(learner->steps++);
    kernel->train(&learner->network, batch, count, &step);
}
