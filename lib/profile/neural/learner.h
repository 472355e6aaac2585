/* The network that all users share, and the lessons that it learns from. */
#ifndef QB_NEURAL_LEARNER_H
#define QB_NEURAL_LEARNER_H

#include "profile/neural/network.h"

#define QB_LESSONS 4096
#define QB_FRESH_LESSONS 8 /* A step is due when so many are new. */

/* Users are told apart by this many tags when lessons are shared out. */
#define QB_OWNERS 1024

typedef struct qb_learner {
    qb_network_t network;
    uint64_t steps;
    qbid_random_t random;

    uint32_t lesson_count;
    uint32_t fresh_count;
    uint16_t fresh[QB_FRESH_LESSONS]; /* Lessons that no step has used yet. */
    uint16_t owners[QB_LESSONS];
    uint16_t owned[QB_OWNERS]; /* How many lessons each owner has. */
    qb_lesson_t lessons[QB_LESSONS];
} qb_learner_t;

/* Leaves the lessons untouched, so that unused ones cost no real memory. */
void qb_learner_init(qb_learner_t *learner, uint64_t seed);

/*
 * The chance that a task of this job becomes a lesson. Jobs submitted together
 * say much the same, so the more there are, the fewer of them count.
 */
float qb_lesson_chance(const qb_traits_t *job, uint32_t tasks);

bool qb_learner_wants(qb_learner_t *learner, float chance);

/* Keeps a lesson, and takes a step when enough are fresh. */
void qb_learner_teach(qb_learner_t *learner, const qb_neural_kernel_t *kernel,
                      const qb_lesson_t *lesson, uint16_t owner);

#endif
