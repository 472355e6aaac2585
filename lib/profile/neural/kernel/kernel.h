/* What the files of one build of the vector code share. */
#ifndef QB_NEURAL_KERNEL_H
#define QB_NEURAL_KERNEL_H

#include "profile/neural/kernel/vector.h"

#define qb_neural_choose KERNEL(qb_neural_choose)
#define qb_neural_compare KERNEL(qb_neural_compare)
#define qb_neural_forward KERNEL(qb_neural_forward)
#define qb_neural_spread KERNEL(qb_neural_spread)
#define qb_neural_train KERNEL(qb_neural_train)

/* The finished jobs that a job is compared with, newest first. */
typedef struct qb_choice {
    uint32_t count;
    uint8_t positions[QB_CANDIDATES]; /* In the history; 0 is the newest. */
    uint32_t twins;    /* All that share its signature and its name's stem. */
    uint32_t siblings; /* All that share its signature. */
} qb_choice_t;

/* One pass through the network, with all that the way back needs. */
typedef struct qb_pass {
    ALIGNED float features[QB_FEATURES][QB_CANDIDATES];
    ALIGNED float shallow[QB_UNITS];
    ALIGNED float deep[QB_UNITS];
    ALIGNED float hidden[QB_CANDIDATES][QB_UNITS];
    qb_mixture_t mixture;
    float context[QB_CONTEXT];
} qb_pass_t;

void qb_neural_choose(const qb_history_t *history, const qb_traits_t *job,
                      qb_choice_t *choice);
void qb_neural_forward(const qb_weights_t *weights, const qb_sample_t *sample,
                       qb_pass_t *pass);

/* See qb_neural_kernel_t. */
void qb_neural_compare(const qb_history_t *history, const qb_traits_t *job,
                       double now, qb_sample_t *sample,
                       uint8_t slots[QB_CANDIDATES]);
void qb_neural_spread(const qb_grid_t *grid, const qb_sample_t *sample,
                      const qb_mixture_t *mixture, float horizon,
                      qb_distribution_t *distribution);
void qb_neural_train(qb_network_t *network, const qb_lesson_t *const *lessons,
                     size_t count, const qb_step_t *step);

#endif
