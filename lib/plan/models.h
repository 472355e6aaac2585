/* A model for each user of how an outcome satisfies them. */
#ifndef QB_PLAN_MODELS_H
#define QB_PLAN_MODELS_H

#include "core/collections/table.h"
#include "core/options/schema.h"
#include "evolve/evolve.h"
#include "plan/rules.h"

typedef struct qb_model_settings {
    uint32_t max_users, population, memory, generations;
} qb_model_settings_t;

extern const qb_option_t qb_model_schema[];

typedef struct qb_models {
    qb_model_settings_t settings;
    qbid_random_t random;
    qb_evolver_t *evolver; /* NULL until the first report. */
    qb_table_t users;      /* Of qb_population_t, by the hash of the name. */
} qb_models_t;

/* An outcome as its user sees it, in seconds. */
typedef struct qb_plan_outcome {
    double wait, run_time;
    double lateness;  /* Negative if early; -INFINITY without a deadline. */
    double local_end; /* On the local wall clock. */
} qb_plan_outcome_t;

void qb_models_release(qb_models_t *models);

/* False, with nothing learned, if memory runs out. */
bool qb_models_learn(qb_models_t *models, uint64_t user,
                     const qb_plan_outcome_t *outcome, double satisfaction);

/* NULL for a user without reports. */
const qb_population_t *qb_models_find(const qb_models_t *models, uint64_t user);

/* `model` may be NULL. The result lies in [0, 1]. */
double qb_models_predict(const qb_models_t *models,
                         const qb_population_t *model,
                         const qb_plan_score_t *score,
                         const qb_plan_outcome_t *outcome);

void qb_put_models(qb_writer_t *writer, const qb_models_t *models);

/* False if memory runs out. */
bool qb_get_models(qb_reader_t *reader, qb_models_t *models);

#endif
