/*
 * Running many networks at once.
 *
 * A genome lists each unit in turn, layer by layer: its bias, then its weights.
 * A sample is its inputs, then its targets.
 */
#ifndef QB_EVOLVE_NETWORK_H
#define QB_EVOLVE_NETWORK_H

#include "core/kernel.h"

#define QB_EVOLVE_MAX_INPUTS 8
#define QB_EVOLVE_MAX_OUTPUTS 2
#define QB_EVOLVE_HIDDEN 3

#define QB_EVOLVE_GENES(inputs, outputs) \
    (QB_EVOLVE_HIDDEN * ((inputs) + 1) + \
     (QB_EVOLVE_HIDDEN + (outputs)) * (QB_EVOLVE_HIDDEN + 1))
#define QB_EVOLVE_MAX_GENES \
    QB_EVOLVE_GENES(QB_EVOLVE_MAX_INPUTS, QB_EVOLVE_MAX_OUTPUTS)

typedef struct qb_evolve_shape {
    size_t inputs, outputs, genes;
} qb_evolve_shape_t;

/* Genomes, one after another, and the samples that they are scored on. */
typedef struct qb_evolve_batch {
    qb_evolve_shape_t shape;
    const float *genomes, *samples;
    size_t genome_count, sample_count;
    float under_weight;
} qb_evolve_batch_t;

/* Gives each genome's weighted squared error, summed over the samples. */
typedef void (*qb_evolve_fitness_fn)(const qb_evolve_batch_t *batch,
                                     float *errors);

qb_evolve_fitness_fn qb_evolve_fitness(qb_kernel_t kernel);

void qb_evolve_run(const qb_evolve_shape_t *shape, const float *genome,
                   const float *inputs, float *outputs);

#endif
