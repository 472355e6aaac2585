/* The neural model's shared state and tickets, and how they are saved. */
#ifndef QB_NEURAL_H
#define QB_NEURAL_H

#include "profile/neural/learner.h"

typedef struct qb_neural {
    const qb_neural_kernel_t *kernel;
    float tolerance; /* Seconds of error that cost as much as all accuracy. */
    qb_grid_t grid;
    qb_learner_t learner;
} qb_neural_t;

typedef struct qb_neural_ticket {
    qb_sample_t sample;
    qb_traits_t traits;
    float lesson_chance;
    uint16_t owner; /* Below QB_OWNERS. */
} qb_neural_ticket_t;

/* See qb_model_t. */
void qb_neural_write_shared(const void *shared, qb_writer_t *writer);
void qb_neural_read_shared(void *shared, qb_reader_t *reader);
void qb_neural_write_user(const void *shared, const void *user,
                          qb_writer_t *writer);
void qb_neural_read_user(const void *shared, void *user, qb_reader_t *reader);
void qb_neural_write_ticket(const void *ticket, qb_writer_t *writer);
void qb_neural_read_ticket(void *ticket, qb_reader_t *reader);

#endif
