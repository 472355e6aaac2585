/*
 * The neural model. A job usually runs about as long as some earlier job of
 * its user did, and one network, shared by all users, learns which.
 */
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"
#include "profile/neural/bound.h"
#include "profile/neural/readout.h"
#include "profile/neural/state.h"

#include <math.h>
#include <stdlib.h>

#define AT_START_CHANCE 0.6F

static qbid_status_t create(const qb_profile_model_setup_t *setup,
                            void **shared, qb_profile_model_sizes_t *sizes,
                            qbid_error_t *err)
{
    qb_neural_t *neural = aligned_alloc(alignof(qb_neural_t), sizeof *neural);
    if (!neural)
        return qb_fail_memory(err);
    neural->kernel = qb_neural_find_kernel(setup->kernel);
    neural->tolerance = QB_FIRST_TOLERANCE;
    neural->work = (qb_neural_work_t){0};
    qb_neural_grid_init(&neural->grid);
    qb_learner_init(&neural->learner, setup->seed);
    *shared = neural;
    *sizes = (qb_profile_model_sizes_t){
        .shared = sizeof *neural,
        .user = sizeof(qb_neural_history_t),
        .ticket = sizeof(qb_neural_ticket_t),
        .sample = sizeof(qb_neural_sample_t),
    };
    return QBID_OK;
}

static void make_sample(const qb_neural_t *neural,
                        const qb_profile_query_t *query,
                        qb_neural_output_t *output)
{
    qb_neural_sample_context(output->history, query, output->job,
                             output->sample);
    neural->kernel->compare(output->history, output->job, query, output->sample,
                            output->slots);
}

/* The output has its history and job, and room for a sample. */
static void run_network(const qb_neural_t *neural,
                        const qb_profile_query_t *query,
                        qb_neural_output_t *output)
{
    make_sample(neural, query, output);
    neural->kernel->weigh(&neural->learner.network.averaged, output->sample,
                          &output->mixture);
}

static void forecast_job(const qb_neural_t *neural,
                         const qb_neural_history_t *history,
                         const qb_neural_attrs_t *job,
                         const qb_profile_query_t *query,
                         qb_neural_sample_t *sample, qbid_forecast_t *forecast)
{
    qb_neural_output_t output = {history, job, sample};
    run_network(neural, query, &output);
    qb_neural_read_forecast(neural, &output, query, forecast);
}

static void predict(const void *shared, const void *user,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    qb_neural_attrs_t job;
    qb_neural_sample_t sample;
    qb_history_describe(user, query, &job);
    forecast_job(shared, user, &job, query, &sample, forecast);
}

static size_t explain(const void *shared, const void *user,
                      const qb_profile_query_t *query,
                      qbid_evidence_t evidence[QBID_MAX_EVIDENCE])
{
    qb_neural_attrs_t job;
    qb_neural_sample_t sample;
    qb_neural_output_t output = {user, &job, &sample};
    qb_history_describe(user, query, &job);
    run_network(shared, query, &output);
    return qb_neural_read_evidence(&output, evidence);
}

/* A job that will not be an example keeps no sample. An array may give many. */
static bool submit(const qb_profile_blocks_t *blocks,
                   const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    qb_neural_t *neural = blocks->shared;
    qb_neural_ticket_t *ticket = blocks->ticket;
    qb_history_describe(blocks->user, query, &ticket->attrs);
    if (forecast)
        forecast_job(neural, blocks->user, &ticket->attrs, query,
                     blocks->sample, forecast);
    qb_history_submit(blocks->user, &ticket->attrs, query->now);
    if (!forecast)
        return false;
    ticket->owner =
        (uint16_t)(qb_hash_text(qb_job_text(query->job, QBID_JOB_USER)) %
                   QB_OWNERS);
    float chance = qb_neural_example_chance(&ticket->attrs, query);
    /* Memory is easier to learn, so it soon needs only half the examples. */
    if (query->target == QB_PROFILE_MEMORY &&
        neural->learner.steps >= QB_YOUNG_STEPS)
        chance /= 2;
    ticket->example_chance = query->tasks > 1 ? chance : 1;
    return query->tasks > 1 || qb_learner_wants(&neural->learner, chance);
}

static void refresh(const qb_profile_blocks_t *blocks,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    const qb_neural_ticket_t *ticket = blocks->ticket;
    qb_neural_sample_t sample;
    forecast_job(blocks->shared, blocks->user, &ticket->attrs, query, &sample,
                 forecast);
}

/* Some jobs are learned from as they look now, which trains fresh forecasts. */
static void start(const qb_profile_blocks_t *blocks,
                  const qb_profile_query_t *query, uint32_t task)
{
    qb_neural_t *neural = blocks->shared;
    const qb_neural_ticket_t *ticket = blocks->ticket;
    if (blocks->sample && query->target == QB_PROFILE_RUN_TIME &&
        query->tasks == 1 && query->now > query->submit &&
        qb_learner_wants(&neural->learner, AT_START_CHANCE))
        make_sample(neural, query,
                    &(qb_neural_output_t){blocks->user, &ticket->attrs,
                                          blocks->sample});
    qb_history_start(blocks->user, &ticket->attrs, blocks->number, task,
                     query->now);
}

static void stop(const qb_profile_blocks_t *blocks, uint32_t task)
{
    qb_history_stop(blocks->user, blocks->number, task);
}

static uint16_t cell_of(const qb_neural_attrs_t *job,
                        const qb_neural_sample_t *sample, double actual)
{
    double slack =
        qb_attr_value(job->of[QB_ATTR_REQUEST]) - qb_log(qb_max(actual, 1));
    return (uint16_t)(qb_clamp(slack * QB_CELLS_PER_LOG, 0, sample->cells - 1) +
                      0.5);
}

static void finish(const qb_profile_blocks_t *blocks,
                   const qb_profile_result_t *result)
{
    qb_neural_t *neural = blocks->shared;
    qb_neural_history_t *history = blocks->user;
    const qb_neural_ticket_t *ticket = blocks->ticket;
    const qb_neural_sample_t *sample = blocks->sample;

    /* A node's failure says only that the job needed at least this much. */
    bool censored = result->ending == QBID_INTERRUPTED;
    if (!censored) {
        qb_history_finish(history, &ticket->attrs, result);
        qb_neural_adjust_bound(neural, history, result);
    }
    if (!sample || !qb_learner_wants(&neural->learner, ticket->example_chance))
        return;
    if (!censored)
        neural->tolerance = qb_neural_adjust_tolerance(
            neural->tolerance, fabs(result->actual - result->estimate));
    qb_neural_example_t example = {
        .sample = *sample,
        .cell = cell_of(&ticket->attrs, sample, result->actual),
        .censored = censored};
    qb_learner_add(&neural->learner, neural->kernel, &example, ticket->owner);
}

const qb_profile_model_t qb_neural_model = {
    .name = "neural",
    .create = create,
    .release = free,
    .predict = predict,
    .evidence = explain,
    .submit = submit,
    .start = start,
    .finish = finish,
    .stop = stop,
    .refresh = refresh,
    .write_shared = qb_neural_write_shared,
    .read_shared = qb_neural_read_shared,
    .write_user = qb_neural_write_user,
    .read_user = qb_neural_read_user,
    .write_ticket = qb_neural_write_ticket,
    .read_ticket = qb_neural_read_ticket,
};
