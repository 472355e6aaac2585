/* Learning from waits, and from jobs that still wait. */
#include "profile/wait/model.h"

#include "core/random.h"
#include "profile/neural/readout.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_WAIT (90 * QB_SECONDS_PER_DAY)

/* Below a tenth, since a miss is counted later than a hit. */
#define MISS_RATE 0.085
#define RISK_STEP 0.002

#define CREDIT_PER_SUBMIT 0.25
#define STEPS_PER_EXAMPLE 0.5F
#define BATCH 16
#define RECENT_IN_BATCH 4
#define DRAWS_FOR_RECENT 20
#define NOISE_HALVINGS 4
#define GUESSED_SHARE 0.4F

/* Neighbouring jobs wait alike, so learning is more wary than of run times. */
#define RATE_SHARE 0.4F
#define WEIGHT_DECAY 0.15F

/* At first, each span of waits is less likely than the shorter one before. */
#define FIRST_BIN_SCORE 2.0F
#define BIN_SCORE_STEP 0.3F

qb_wait_model_t *qb_wait_model_new(qb_kernel_t kernel, double resolution,
                                   uint64_t seed)
{
    qb_wait_model_t *model =
        aligned_alloc(alignof(qb_wait_model_t), sizeof *model);
    if (!model)
        return NULL;
    memset(model, 0, offsetof(qb_wait_model_t, grid));
    double last = floor(qb_log(LONGEST_WAIT / resolution) * QB_CELLS_PER_LOG);
    model->kernel = qb_neural_find_kernel(kernel);
    model->scale = (qb_wait_scale_t){
        resolution, resolution * qb_exp(last / QB_CELLS_PER_LOG),
        (uint16_t)(last + 1)};
    model->risks[0] = model->risks[1] = MISS_RATE;
    qb_neural_grid_init(&model->grid);
    qb_learner_init(&model->learner, seed);
    qb_neural_network_t *network = &model->learner.network;
    for (size_t bin = QB_RELATIVE_BINS; bin < QB_BINS; bin++)
        network->trained.bin_bias[bin] =
            FIRST_BIN_SCORE - BIN_SCORE_STEP * (float)(bin - QB_RELATIVE_BINS);
    network->averaged = network->trained;
    return model;
}

static void label(qb_wait_model_t *model, size_t slot, bool starts, double now)
{
    qb_neural_example_t *example = &model->learner.examples[slot];
    example->cell =
        qb_wait_cell(&model->scale, now - model->origins[slot].time);
    example->censored = !starts;
}

/* The newest of so many examples that are drawn at random. */
static size_t draw_example(qb_wait_model_t *model, int draws)
{
    qb_neural_learner_t *learner = &model->learner;
    size_t slot = qbid_random_below(&learner->random, learner->example_count);
    for (int i = 1; i < draws; i++) {
        size_t other =
            qbid_random_below(&learner->random, learner->example_count);
        if (model->origins[other].time > model->origins[slot].time)
            slot = other;
    }
    return slot;
}

/*
 * "At least this long" is as true of a month as of a day. So such an example is
 * sometimes given an end, which is typically as far off again.
 */
static void guess_wait(qb_wait_model_t *model, qb_neural_example_t *example)
{
    double more = -qb_log(1 - qb_random_uniform(&model->learner.random));
    example->cell =
        (uint16_t)qb_max(example->cell - more * QB_CELLS_PER_LOG, 0);
    example->censored = false;
}

static void train(qb_wait_model_t *model, double now)
{
    qb_neural_learner_t *learner = &model->learner;
    qb_neural_example_t guessed[BATCH];
    qb_neural_input_t batch[BATCH];
    size_t count = 0;
    for (size_t i = 0; i < BATCH; i++) {
        size_t slot =
            draw_example(model, i < RECENT_IN_BATCH ? DRAWS_FOR_RECENT : 1);
        const qb_neural_example_t *example = &learner->examples[slot];
        if (model->origins[slot].job != QB_WAIT_NO_JOB)
            label(model, slot, false, now);
        /* Within the resolution, a job that still waits has said nothing. */
        if (example->censored && example->cell == model->scale.cells - 1)
            continue;
        if (example->censored && !model->origins[slot].is_refresh &&
            qb_learner_wants(learner, GUESSED_SHARE)) {
            guessed[count] = *example;
            guess_wait(model, &guessed[count]);
            example = &guessed[count];
        }
        batch[count].example = example;
        const qb_neural_example_t *other =
            &learner->examples[draw_example(model, 1)];
        qb_learner_add_noise(learner, &batch[count++], other, NOISE_HALVINGS);
    }
    if (!count)
        return;
    qb_neural_step_t step = qb_learner_next_step(learner);
    step.rate *= RATE_SHARE;
    step.decay = WEIGHT_DECAY;
    model->kernel->train(&learner->network, batch, count, &step);
}

static void add_example(qb_wait_model_t *model, const qb_wait_job_t *job,
                        const qb_neural_sample_t *sample,
                        qb_wait_origin_t origin)
{
    qb_neural_learner_t *learner = &model->learner;
    uint32_t slot = qb_learner_keep(
        learner,
        &(qb_neural_example_t){*sample, (uint16_t)(sample->cells - 1), true},
        (uint16_t)((job->request.groups[QB_WAIT_USER] >> 32) % QB_OWNERS));
    origin.job = job->in[QB_WAIT_SITE].number;
    model->origins[slot] = origin;
    if (qb_learner_wants(learner, STEPS_PER_EXAMPLE))
        train(model, origin.time);
}

void qb_wait_model_submit(qb_wait_model_t *model, const qb_wait_job_t *job,
                          const qb_neural_sample_t *sample)
{
    model->credit =
        qb_min(model->credit + CREDIT_PER_SUBMIT, QB_WAIT_MOST_CREDIT);
    add_example(model, job, sample, (qb_wait_origin_t){.time = job->submit});
}

void qb_wait_model_refresh(qb_wait_model_t *model, qb_wait_job_t *job,
                           const qb_neural_sample_t *sample, double bound,
                           double now)
{
    double age = now - job->submit;
    if (model->credit < 1 ||
        age < qb_max(2 * job->example_age, model->scale.resolution))
        return;
    model->credit--;
    job->example_age = (float)age;
    add_example(model, job, sample,
                (qb_wait_origin_t){
                    .time = now, .bound = (float)bound, .is_refresh = true});
}

static void adjust_risk(double *risk, bool missed)
{
    *risk = qb_clamp(*risk + RISK_STEP * (MISS_RATE - missed),
                     QB_WAIT_LEAST_RISK, QB_WAIT_MOST_RISK);
}

void qb_wait_model_leave(qb_wait_model_t *model, const qb_wait_job_t *job,
                         bool starts, double now)
{
    for (size_t slot = 0; slot < model->learner.example_count; slot++) {
        qb_wait_origin_t *origin = &model->origins[slot];
        if (origin->job != job->in[QB_WAIT_SITE].number)
            continue;
        origin->job = QB_WAIT_NO_JOB;
        label(model, slot, starts, now);
        if (starts && origin->is_refresh)
            adjust_risk(&model->risks[1], now - origin->time > origin->bound);
    }
    if (!starts)
        return;
    double wait = now - job->submit;
    adjust_risk(&model->risks[0], wait > job->bound);
    if (wait > model->scale.resolution)
        return;
    memmove(model->short_waits + 1, model->short_waits,
            sizeof model->short_waits - sizeof model->short_waits[0]);
    model->short_waits[0] = (float)qb_max(wait, 1);
    model->short_count += model->short_count < QB_WAIT_SHORT_WAITS;
}
