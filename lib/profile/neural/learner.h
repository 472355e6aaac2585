/* The network that all users share, and the examples that it learns from. */
#ifndef QB_NEURAL_LEARNER_H
#define QB_NEURAL_LEARNER_H

#include "core/kernel.h"
#include "profile/neural/network.h"

#define QB_EXAMPLES 4096
#define QB_FRESH_EXAMPLES 8 /* A step is due when so many are new. */

#define QB_YOUNG_STEPS 1000

/* Users are told apart by this many tags when examples are shared out. */
#define QB_OWNERS 1024

typedef struct qb_neural_learner {
    qb_neural_network_t network;
    uint64_t steps;
    qbid_random_t random;

    uint32_t example_count;
    uint32_t fresh_count;
    uint16_t fresh[QB_FRESH_EXAMPLES]; /* Examples that no step has used yet. */
    uint16_t owners[QB_EXAMPLES];
    uint16_t owned[QB_OWNERS]; /* How many examples each owner has. */
    qb_neural_example_t examples[QB_EXAMPLES];
} qb_neural_learner_t;

const qb_neural_kernel_t *qb_neural_find_kernel(qb_kernel_t kernel);

/* Leaves the examples untouched, so that unused ones cost no real memory. */
void qb_learner_init(qb_neural_learner_t *learner, uint64_t seed);

/*
 * The chance that a task of this job becomes an example. Jobs submitted
 * together say much the same, so the more there are, the fewer of them count.
 */
float qb_neural_example_chance(const qb_neural_attrs_t *job,
                               const qb_profile_query_t *query);

bool qb_learner_wants(qb_neural_learner_t *learner, float chance);

/* Gives the example's slot, which may be an older one's. */
uint32_t qb_learner_keep(qb_neural_learner_t *learner,
                         const qb_neural_example_t *example, uint16_t owner);

/*
 * Swaps one in 2^halvings of the context's features for those of another
 * example, so that the network cannot learn one by heart from its hour or load.
 */
void qb_learner_add_noise(qb_neural_learner_t *learner,
                          qb_neural_input_t *input,
                          const qb_neural_example_t *other, int halvings);

/* Counts a step, and gives its settings. */
qb_neural_step_t qb_learner_next_step(qb_neural_learner_t *learner);

/* Keeps an example, and takes a step when enough are fresh. */
void qb_learner_add(qb_neural_learner_t *learner,
                    const qb_neural_kernel_t *kernel,
                    const qb_neural_example_t *example, uint16_t owner);

#endif
