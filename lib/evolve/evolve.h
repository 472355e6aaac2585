/*
 * A genetic algorithm over small networks: two hidden layers of three sigmoid
 * units, and sigmoid outputs.
 *
 * A handle has one evolver, and a population for each user. After each new
 * sample, a few generations fit the population to its latest samples.
 */
#ifndef QB_EVOLVE_H
#define QB_EVOLVE_H

#include "evolve/network.h"

typedef struct qb_evolve_settings {
    uint32_t population;  /* Networks, at least 2. */
    uint32_t memory;      /* Samples kept, at least 1. */
    uint32_t generations; /* After each sample, at least 1. */
    uint32_t elites;      /* Fittest networks that survive unchanged. */
    double tournament;    /* The share that competes to be a parent. */
    double mutation;      /* The share of genes that are drawn again. */
    double gene_range;    /* Genes lie within this of 0; at most 8. */
    double under_weight;  /* Of an underestimate's squared error. */
    /* For a model that has gained inputs: the number that it had in 1.0. */
    uint32_t inputs_1_0;
} qb_evolve_settings_t;

/* Options for all of the above, with the defaults of the evolved profiler. */
extern const qb_option_t qb_evolve_schema[];

/* The settings and the working space that populations share. */
typedef struct qb_evolver qb_evolver_t;

/*
 * A block of qb_population_size() bytes, aligned to 4, that the caller owns.
 * It holds no pointers, and all zeros is a population with no samples.
 */
typedef struct qb_population qb_population_t;

/* NULL if memory runs out. `kernel` is from qb_kernel_choose() or _best(). */
qb_evolver_t *qb_evolver_new(const qb_evolve_settings_t *settings,
                             size_t inputs, size_t outputs, qb_kernel_t kernel);
void qb_evolver_free(qb_evolver_t *evolver);
size_t qb_evolver_bytes(const qb_evolver_t *evolver);

size_t qb_population_size(const qb_evolver_t *evolver);

/* How many samples it remembers. With none it cannot predict. */
size_t qb_population_samples(const qb_population_t *population);

/*
 * Remembers a sample and evolves, without allocating. Inputs are clamped to
 * [-1, 1], and targets to [0, 1].
 */
void qb_population_learn(qb_evolver_t *evolver, qb_population_t *population,
                         qbid_random_t *random, const float *inputs,
                         const float *targets);

/* Runs the fittest network. Outputs lie in [0, 1]. */
void qb_population_predict(const qb_evolver_t *evolver,
                           const qb_population_t *population,
                           const float *inputs, float *outputs);

/* Inputs that the saved networks lack start with weights of 0. */
void qb_put_population(qb_writer_t *writer, const qb_evolver_t *evolver,
                       const qb_population_t *population);
void qb_get_population(qb_reader_t *reader, const qb_evolver_t *evolver,
                       qb_population_t *population);

#endif
