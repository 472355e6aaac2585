/* The neural model's shared state and tickets. */
#ifndef QB_NEURAL_SHARED_H
#define QB_NEURAL_SHARED_H

#include "profile/neural/learner.h"

/* Fading sums over the site's finished jobs, and their processor seconds. */
typedef struct qb_neural_work {
    double jobs, all;
    double missed; /* The part that was run past a bound. */
} qb_neural_work_t;

typedef struct qb_neural {
    const qb_neural_kernel_t *kernel;
    float tolerance; /* Seconds of error that cost as much as all accuracy. */
    qb_neural_work_t work;
    qb_neural_grid_t grid;
    qb_neural_learner_t learner;
} qb_neural_t;

typedef struct qb_neural_ticket {

    qb_neural_attrs_t attrs;
    float example_chance; /* For each task, if the ticket has a sample. */
    uint16_t owner;       /* Below QB_OWNERS. */
} qb_neural_ticket_t;

#endif
