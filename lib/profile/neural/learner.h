/* The network that all users share, and the lessons that it learns from. */
#ifndef QB_NEURAL_LEARNER_H
#define QB_NEURAL_LEARNER_H

#include "profile/neural/network.h"

#ifndef QB_LESSONS
#define QB_LESSONS 4096
#endif
#define QB_MOST_FRESH 16

/* Users are told apart by this many tags when lessons are shared out. */
#define QB_OWNERS 1024

typedef struct qb_learner {
    qb_network_t network;
    uint64_t steps;
    qbid_random_t random;

    uint32_t lesson_count;
    uint32_t fresh_count;
    uint16_t fresh[QB_MOST_FRESH]; /* Lessons that no step has used yet. */
    uint16_t owners[QB_LESSONS];
    uint16_t owned[QB_OWNERS]; /* How many lessons each owner has. */
    qb_lesson_t lessons[QB_LESSONS];
} qb_learner_t;

/* Leaves the lessons untouched, so that unused ones cost no real memory. */
void qb_learner_init(qb_learner_t *learner, uint64_t seed);

/* Keeps a lesson, and takes a step when enough are fresh. */
void qb_learner_teach(qb_learner_t *learner, const qb_neural_kernel_t *kernel,
                      const qb_lesson_t *lesson, uint16_t owner);

#endif
