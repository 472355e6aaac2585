/*
 * The model of Monroy, Becerra, Bellas, Duro and Lopez-Pena: for each user, a
 * population of 4-3-3-2 networks that evolves after each finished job.
 */
#include "core/error.h"
#include "core/numeric.h"
#include "evolve/evolve.h"
#include "profile/models/point.h"

#include <math.h>
#include <stdlib.h>

enum {
    IN_CPU_TIME,
    IN_WALL_TIME,
    IN_WEEKDAY,
    IN_TIME_OF_DAY,
    INPUTS
};
enum {
    OUT_CPU_TIME,
    OUT_WALL_TIME,
    OUTPUTS
};

/* Natural logarithms of the longest times told apart: 38 days, 113 years. */
#define WALL_TIME_SPAN 15.0
#define CPU_TIME_SPAN 22.0

#define DAYS_PER_WEEK 7
#define DAYS_FROM_MONDAY_TO_EPOCH 3

typedef struct {
    qb_evolver_t *evolver;
    qbid_random_t random;
} qb_evolved_shared_t;

typedef struct {
    double margin;
    uint32_t population[];
} qb_evolved_user_t;

typedef struct {
    float inputs[INPUTS];
    double cpu_request; /* 0 if there is none. */
} qb_evolved_ticket_t;

static qb_population_t *population_of(qb_evolved_user_t *user)
{
    return (qb_population_t *)user->population;
}

static const qb_population_t *population_in(const qb_evolved_user_t *user)
{
    return (const qb_population_t *)user->population;
}

static qbid_status_t create(const qb_profile_model_setup_t *setup, void **out,
                            qb_profile_model_sizes_t *sizes, qbid_error_t *err)
{
    qb_evolved_shared_t *shared = calloc(1, sizeof *shared);
    if (!shared)
        return qb_fail_memory(err);
    *out = shared;
    shared->evolver =
        qb_evolver_new(setup->settings, INPUTS, OUTPUTS, setup->kernel);
    if (!shared->evolver)
        return qb_fail_memory(err);
    qbid_random_seed(&shared->random, setup->seed, 0);
    sizes->shared = sizeof *shared + qb_evolver_bytes(shared->evolver);
    sizes->user =
        sizeof(qb_evolved_user_t) + qb_population_size(shared->evolver);
    sizes->ticket = sizeof(qb_evolved_ticket_t);
    return QBID_OK;
}

static void release(void *state)
{
    qb_evolved_shared_t *shared = state;
    qb_evolver_free(shared->evolver);
    free(shared);
}

static double log_scale(double seconds, double span)
{
    return qb_clamp(qb_log(1 + seconds) / span, 0, 1);
}

/* A network's output is a share of the request, or else on a log scale. */
static float encode(double seconds, double request, double span)
{
    return (float)(request > 0 ? qb_min(seconds / request, 1)
                               : log_scale(seconds, span));
}

static double decode(float output, double request, double span)
{
    return request > 0 ? output * request : qb_exp(output * span) - 1;
}

/* From [0, 1] to [-1, 1]. */
static float centre(double share)
{
    return (float)(2 * share - 1);
}

static qb_evolved_ticket_t describe(const qb_profile_query_t *query)
{
    qb_evolved_ticket_t ticket = {
        .cpu_request = query->cpu_request > 0 ? query->cpu_request
                                              : query->request * query->cpus};
    double days = query->local / QB_SECONDS_PER_DAY;
    double weeks = (floor(days) + DAYS_FROM_MONDAY_TO_EPOCH) / DAYS_PER_WEEK;
    ticket.inputs[IN_CPU_TIME] =
        centre(log_scale(ticket.cpu_request, CPU_TIME_SPAN));
    ticket.inputs[IN_WALL_TIME] =
        centre(log_scale(query->request, WALL_TIME_SPAN));
    ticket.inputs[IN_WEEKDAY] = centre(weeks - floor(weeks));
    ticket.inputs[IN_TIME_OF_DAY] = centre(days - floor(days));
    return ticket;
}

static void predict(const void *state, const void *block,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    const qb_evolved_shared_t *shared = state;
    const qb_evolved_user_t *user = block;
    if (!qb_population_samples(population_in(user))) {
        qb_request_model.predict(NULL, &user->margin, query, forecast);
        return;
    }
    qb_evolved_ticket_t job = describe(query);
    float outputs[OUTPUTS];
    qb_population_predict(shared->evolver, population_in(user), job.inputs,
                          outputs);
    double wall_time =
        decode(outputs[OUT_WALL_TIME], query->request, WALL_TIME_SPAN);
    qb_profile_point_forecast(query, round(wall_time), 0, user->margin,
                              forecast);
    forecast->cpu_time =
        decode(outputs[OUT_CPU_TIME], job.cpu_request, CPU_TIME_SPAN);
}

static bool submit(const qb_profile_blocks_t *blocks,
                   const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    *(qb_evolved_ticket_t *)blocks->ticket = describe(query);
    if (forecast)
        predict(blocks->shared, blocks->user, query, forecast);
    return false;
}

static void finish(const qb_profile_blocks_t *blocks,
                   const qb_profile_result_t *result)
{
    /* A node's failure says nothing of the user's habits. */
    if (result->ending == QBID_INTERRUPTED)
        return;
    qb_evolved_shared_t *shared = blocks->shared;
    qb_evolved_user_t *user = blocks->user;
    const qb_evolved_ticket_t *job = blocks->ticket;
    /* Where the log has no CPU time, busy processors are the best guess. */
    double cpu_time = result->cpu_time >= 0 ? result->cpu_time
                                            : result->actual * result->cpus;
    const float targets[OUTPUTS] = {
        [OUT_CPU_TIME] = encode(cpu_time, job->cpu_request, CPU_TIME_SPAN),
        [OUT_WALL_TIME] =
            encode(result->actual, result->request, WALL_TIME_SPAN)};
    qb_population_learn(shared->evolver, population_of(user), &shared->random,
                        job->inputs, targets);
    qb_profile_margin_learn(&user->margin, result);
}

static void write_shared(const void *state, bool with_examples,
                         qb_writer_t *writer)
{
    (void)with_examples;
    qb_put_random(writer, &((const qb_evolved_shared_t *)state)->random);
}

static void read_shared(void *state, qb_reader_t *reader)
{
    qb_get_random(reader, &((qb_evolved_shared_t *)state)->random);
}

static void write_user(const void *state, const void *block,
                       qb_writer_t *writer)
{
    const qb_evolved_shared_t *shared = state;
    const qb_evolved_user_t *user = block;
    qb_put_f64(writer, user->margin);
    qb_put_population(writer, shared->evolver, population_in(user));
}

static void read_user(const void *state, void *block, qb_reader_t *reader)
{
    const qb_evolved_shared_t *shared = state;
    qb_evolved_user_t *user = block;
    user->margin = qb_profile_get_margin(reader);
    qb_get_population(reader, shared->evolver, population_of(user));
}

static void write_ticket(const qb_profile_blocks_t *blocks, qb_writer_t *writer)
{
    const qb_evolved_ticket_t *ticket = blocks->ticket;
    qb_put_f32s(writer, ticket->inputs, INPUTS);
    qb_put_f64(writer, ticket->cpu_request);
}

static void read_ticket(const qb_profile_blocks_t *blocks, qb_reader_t *reader)
{
    qb_evolved_ticket_t *ticket = blocks->ticket;
    qb_get_f32s(reader, ticket->inputs, INPUTS);
    ticket->cpu_request = qb_get_f64(reader);
}

const qb_profile_model_t qb_evolved_model = {.name = "evolved",
                                             .schema = qb_evolve_schema,
                                             .settings_size =
                                                 sizeof(qb_evolve_settings_t),
                                             .create = create,
                                             .release = release,
                                             .predict = predict,
                                             .submit = submit,
                                             .finish = finish,
                                             .write_shared = write_shared,
                                             .read_shared = read_shared,
                                             .write_user = write_user,
                                             .read_user = read_user,
                                             .write_ticket = write_ticket,
                                             .read_ticket = read_ticket};
