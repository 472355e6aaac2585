#include "plan/models.h"

#include "core/numeric.h"
#include "forecast/forecast.h"

#include <math.h>

#define SETTING(field) offsetof(qb_model_settings_t, field)

const qb_option_t qb_model_schema[] = {
    {"max-users", QB_OPTION_COUNT, SETTING(max_users), 10000, 1, 1e6,
     "Users with a satisfaction model; the longest silent is dropped first."},
    {"population", QB_OPTION_COUNT, SETTING(population), 32, 2, 256,
     "Networks that compete to be a user's satisfaction model."},
    {"memory", QB_OPTION_COUNT, SETTING(memory), 100, 1, 1000,
     "A user's latest reports, to which the networks are fitted."},
    {"generations", QB_OPTION_COUNT, SETTING(generations), 8, 1, 100,
     "Generations of evolution after each report."},
    {0},
};

enum {
    WAIT,
    SLOWDOWN,
    LATENESS,
    DAY_SINE,
    DAY_COSINE,
    INPUTS
};

/* The values that reach the ends of an input's range. */
#define SHORT_WAIT 60.0
#define LONG_WAIT (4 * QB_SECONDS_PER_DAY)
#define HIGH_SLOWDOWN 1e4

/* Seconds of lateness that make half of the input's range. */
#define LATENESS_SCALE 1800.0

/* After this many reports, a model counts as much as the fallback. */
#define HALF_TRUST 5.0

void qb_models_release(qb_models_t *models)
{
    qb_evolver_free(models->evolver);
    qb_table_release(&models->users);
}

static bool prepare(qb_models_t *models)
{
    if (models->evolver)
        return true;
    const qb_evolve_settings_t settings = {
        .population = models->settings.population,
        .memory = models->settings.memory,
        .generations = models->settings.generations,
        .elites = 1,
        .tournament = 0.1,
        .mutation = 0.05,
        .gene_range = 5,
        .under_weight = 1,
    };
    models->evolver = qb_evolver_new(&settings, INPUTS, 1, qb_kernel_best());
    if (!models->evolver)
        return false;
    qb_table_init(&models->users, qb_population_size(models->evolver));
    return true;
}

static double log_slowdown(const qb_plan_outcome_t *outcome)
{
    double slowdown = (outcome->wait + outcome->run_time) /
                      qb_max(outcome->run_time, QB_SLOWDOWN_FLOOR);
    return qb_log(qb_max(slowdown, 1));
}

static void describe(const qb_plan_outcome_t *outcome, float inputs[INPUTS])
{
    double wait = qb_log(1 + outcome->wait / SHORT_WAIT) /
                  qb_log(1 + LONG_WAIT / SHORT_WAIT);
    double slowdown = log_slowdown(outcome) / qb_log(HIGH_SLOWDOWN);
    double late = outcome->lateness;
    double sine = 0;
    double cosine = 0;
    qb_sincos_turns(fmod(outcome->local_end / QB_SECONDS_PER_DAY, 1), &sine,
                    &cosine);
    inputs[WAIT] = (float)(2 * wait - 1);
    inputs[SLOWDOWN] = (float)(2 * slowdown - 1);
    inputs[LATENESS] =
        (float)(isinf(late) ? -1 : late / (fabs(late) + LATENESS_SCALE));
    inputs[DAY_SINE] = (float)sine;
    inputs[DAY_COSINE] = (float)cosine;
}

static qb_population_t *find_or_add(qb_models_t *models, uint64_t user)
{
    return prepare(models)
               ? qb_table_use(&models->users, user, models->settings.max_users)
               : NULL;
}

bool qb_models_learn(qb_models_t *models, uint64_t user,
                     const qb_plan_outcome_t *outcome, double satisfaction)
{
    qb_population_t *model = find_or_add(models, user);
    if (!model)
        return false;
    float inputs[INPUTS];
    describe(outcome, inputs);
    float target = (float)satisfaction;
    qb_population_learn(models->evolver, model, &models->random, inputs,
                        &target);
    return true;
}

const qb_population_t *qb_models_find(const qb_models_t *models, uint64_t user)
{
    return models->evolver ? qb_table_find(&models->users, user) : NULL;
}

double qb_models_predict(const qb_models_t *models,
                         const qb_population_t *model,
                         const qb_plan_score_t *score,
                         const qb_plan_outcome_t *outcome)
{
    double fallback = score->timed ? qb_score_satisfaction(score, outcome->wait)
                                   : 1 / (1 + log_slowdown(outcome));
    if (!model)
        return fallback;
    float inputs[INPUTS];
    describe(outcome, inputs);
    float learned = 0;
    qb_population_predict(models->evolver, model, inputs, &learned);
    double reports = (double)qb_population_samples(model);
    double trust = reports / (reports + HALF_TRUST);
    return trust * learned + (1 - trust) * fallback;
}

void qb_put_models(qb_writer_t *writer, const qb_models_t *models)
{
    qb_put_settings(writer, qb_model_schema, &models->settings);
    qb_put_random(writer, &models->random);
    qb_put_u32(writer, (uint32_t)models->users.count);
    for (const qb_population_t *model = qb_table_oldest(&models->users); model;
         model = qb_table_next(&models->users, model)) {
        qb_put_u64(writer, qb_table_key(model));
        qb_put_population(writer, models->evolver, model);
    }
}

bool qb_get_models(qb_reader_t *reader, qb_models_t *models)
{
    qb_get_settings(reader, qb_model_schema, &models->settings);
    qb_get_random(reader, &models->random);
    size_t count =
        qb_get_count(reader, sizeof(uint64_t), models->settings.max_users);
    for (size_t i = 0; i < count; i++) {
        uint64_t user = qb_get_u64(reader);
        if (!qb_require(reader, !qb_models_find(models, user),
                        "a user has two models"))
            break;
        qb_population_t *model = find_or_add(models, user);
        if (!model)
            return false;
        qb_get_population(reader, models->evolver, model);
        qb_require(reader, qb_population_samples(model) > 0,
                   "a satisfaction model has no reports");
    }
    return true;
}
