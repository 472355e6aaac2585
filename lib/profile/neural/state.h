/* Saving and loading the neural model; see qb_profile_model_t. */
#ifndef QB_NEURAL_STATE_H
#define QB_NEURAL_STATE_H

#include "core/codec.h"

void qb_neural_write_shared(const void *shared, qb_writer_t *writer);
void qb_neural_read_shared(void *shared, qb_reader_t *reader);
void qb_neural_write_user(const void *shared, const void *user,
                          qb_writer_t *writer);
void qb_neural_read_user(const void *shared, void *user, qb_reader_t *reader);
void qb_neural_write_ticket(const void *ticket, qb_writer_t *writer);
void qb_neural_read_ticket(void *ticket, qb_reader_t *reader);

#endif
