/*
 * The neural model. A job usually runs about as long as some earlier job of
 * its user did, and one network, shared by all users, learns which.
 */
#include "core/error.h"
#include "core/hash.h"
#include "core/numeric.h"
#include "job/job.h"
#include "profile/neural/readout.h"
#include "profile/neural/state.h"

#include <math.h>
#include <stdlib.h>

static const qb_neural_kernel_t *find_kernel(qb_kernel_t kernel)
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

static qbid_status_t create(const qb_profile_model_setup_t *setup,
                            void **shared, qb_profile_model_sizes_t *sizes,
                            qbid_error_t *err)
{
    qb_neural_t *neural = aligned_alloc(alignof(qb_neural_t), sizeof *neural);
    if (!neural)
        return qb_fail_memory(err);
    neural->kernel = find_kernel(setup->kernel);
    neural->tolerance = QB_FIRST_TOLERANCE;
    qb_neural_grid_init(&neural->grid);
    qb_learner_init(&neural->learner, setup->seed);
    *shared = neural;
    *sizes = (qb_profile_model_sizes_t){
        .shared = sizeof *neural,
        .user = sizeof(qb_neural_history_t),
        .ticket = sizeof(qb_neural_ticket_t),
    };
    return QBID_OK;
}

/* The output points into `notes`. */
static void run_network(const qb_neural_t *neural,
                        const qb_neural_history_t *history,
                        const qb_profile_query_t *query,
                        qb_neural_ticket_t *notes, qb_neural_output_t *output)
{
    qb_history_describe(history, query, &notes->attrs);
    qb_neural_sample_context(history, query, &notes->attrs, &notes->sample);
    neural->kernel->compare(history, &notes->attrs, query->now, &notes->sample,
                            output->slots);
    neural->kernel->weigh(&neural->learner.network.averaged, &notes->sample,
                          &output->mixture);
    output->history = history;
    output->sample = &notes->sample;
}

static void forecast_with_notes(const qb_neural_t *neural,
                                const qb_neural_history_t *history,
                                const qb_profile_query_t *query,
                                qb_neural_ticket_t *notes,
                                qbid_forecast_t *forecast)
{
    qb_neural_output_t output;
    run_network(neural, history, query, notes, &output);
    qb_neural_read_forecast(neural, &output, query, forecast);
}

static void predict(const void *shared, const void *user,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    qb_neural_ticket_t notes;
    forecast_with_notes(shared, user, query, &notes, forecast);
}

static size_t explain(const void *shared, const void *user,
                      const qb_profile_query_t *query,
                      qbid_evidence_t evidence[QBID_MAX_EVIDENCE])
{
    qb_neural_ticket_t notes;
    qb_neural_output_t output;
    run_network(shared, user, query, &notes, &output);
    return qb_neural_read_evidence(&output, evidence);
}

static void submit(void *shared, void *user, void *ticket,
                   const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    qb_neural_ticket_t *notes = ticket;
    forecast_with_notes(shared, user, query, notes, forecast);
    notes->owner =
        (uint16_t)(qb_hash_text(qb_job_text(query->job, QBID_JOB_USER)) %
                   QB_OWNERS);
    notes->example_chance =
        qb_neural_example_chance(&notes->attrs, query->tasks);
    qb_history_submit(user, &notes->attrs, query->now);
}

static void start(void *user, const void *ticket, qbid_ticket_t number,
                  uint32_t task, double now)
{
    const qb_neural_ticket_t *notes = ticket;
    qb_history_start(user, &notes->attrs, number, task, now);
}

static void abandon(void *user, const void *ticket, qbid_ticket_t number,
                    uint32_t task)
{
    (void)ticket;
    qb_history_stop(user, number, task);
}

static uint16_t cell_of(const qb_neural_ticket_t *notes, double run_time)
{
    double slack = qb_attr_value(notes->attrs.of[QB_ATTR_REQUEST]) -
                   qb_log(qb_max(run_time, 1));
    return (uint16_t)(qb_clamp(slack * QB_CELLS_PER_LOG, 0,
                               notes->sample.cells - 1) +
                      0.5);
}

static void finish(void *shared, void *user, void *ticket,
                   const qb_profile_result_t *result)
{
    qb_neural_t *neural = shared;
    qb_neural_history_t *history = user;
    const qb_neural_ticket_t *notes = ticket;
    if (result->started)
        qb_history_stop(history, result->ticket, result->task);

    /* A node's failure says only that the job needed at least this long. */
    bool censored = result->ending == QBID_INTERRUPTED;
    if (!censored) {
        qb_history_finish(history, &notes->attrs, result);
        history->caution = qb_neural_adjust_caution(
            history->caution, result->actual > result->bound);
    }
    if (!qb_learner_wants(&neural->learner, notes->example_chance))
        return;
    if (!censored)
        neural->tolerance = qb_neural_adjust_tolerance(
            neural->tolerance, fabs(result->actual - result->estimate));
    qb_neural_example_t example = {
        .sample = notes->sample,
        .cell = cell_of(notes, result->actual),
        .censored = censored,
    };
    qb_learner_add(&neural->learner, neural->kernel, &example, notes->owner);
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
    .abandon = abandon,
    .write_shared = qb_neural_write_shared,
    .read_shared = qb_neural_read_shared,
    .write_user = qb_neural_write_user,
    .read_user = qb_neural_read_user,
    .write_ticket = qb_neural_write_ticket,
    .read_ticket = qb_neural_read_ticket,
};
