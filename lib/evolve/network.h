/*
 * Running many networks at once.
 *
 * A genome lists each unit in turn, layer by layer: its bias, then its weights.
 * A sample is its inputs, then its targets.
 */
#ifndef QB_NETWORK_H
#define QB_NETWORK_H

#include "evolve/evolve.h"

#define QB_GENES(inputs, outputs)        \
    (QB_EVOLVE_HIDDEN * ((inputs) + 1) + \
     (QB_EVOLVE_HIDDEN + (outputs)) * (QB_EVOLVE_HIDDEN + 1))
#define QB_MAX_GENES QB_GENES(QB_EVOLVE_MAX_INPUTS, QB_EVOLVE_MAX_OUTPUTS)

typedef struct qb_shape {
    size_t inputs, outputs, genes;
} qb_shape_t;

/* Genomes, one after another, and the samples that judge them. */
typedef struct qb_trial {
    qb_shape_t shape;
    const float *genomes, *samples;
    size_t genome_count, sample_count;
    float under_weight;
} qb_trial_t;

/* Gives each genome's weighted squared error, summed over the samples. */
typedef void (*qb_judge_fn)(const qb_trial_t *trial, float *errors);

qb_judge_fn qb_network_judge(qb_kernel_t kernel);

void qb_network_run(const qb_shape_t *shape, const float *genome,
                    const float *inputs, float *outputs);

#endif
