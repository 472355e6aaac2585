/* Saving and loading the neural model; see qb_profile_model_t. */
#ifndef QB_NEURAL_STATE_H
#define QB_NEURAL_STATE_H

#include "profile/models/model.h"
#include "profile/neural/learner.h"

void qb_learner_write(const qb_neural_learner_t *learner, bool with_examples,
                      qb_writer_t *writer);
void qb_learner_read(qb_neural_learner_t *learner, qb_reader_t *reader);

void qb_neural_write_shared(const void *shared, bool with_examples,
                            qb_writer_t *writer);
void qb_neural_read_shared(void *shared, qb_reader_t *reader);
void qb_neural_write_user(const void *shared, const void *user,
                          qb_writer_t *writer);
void qb_neural_read_user(const void *shared, void *user, qb_reader_t *reader);
void qb_neural_write_ticket(const qb_profile_blocks_t *blocks,
                            qb_writer_t *writer);
void qb_neural_read_ticket(const qb_profile_blocks_t *blocks,
                           qb_reader_t *reader);

#endif
