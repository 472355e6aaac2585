/*
 * Every kind of handle that saves state, behind one interface, with a fixed
 * script of work for each. The fixtures and the fuzzer share it.
 */
#ifndef TESTS_STATE_LEARNERS_H
#define TESTS_STATE_LEARNERS_H

#include "state/scripts.h"

#include <qbid/state.h>

typedef struct learner {
    qbid_state_kind_t kind;
    /* Lists the models, strategies or planners; NULL if there is just one. */
    const char *(*variant)(size_t index);
    qbid_status_t (*create)(const char *variant, void **handle);
    qbid_status_t (*load)(const void *bytes, size_t size, void **handle,
                          qbid_error_t *err);
    qbid_status_t (*save)(const void *handle, void **bytes, size_t *size);
    void (*release)(void *handle);
    /* Gives a figure that depends on the answers. Any call in it may fail. */
    double (*step)(exercise_t *exercise, unsigned number);
} learner_t;

/* NULL past the last kind. */
const learner_t *learner_of(qbid_state_kind_t kind);

/* Runs the steps from `first` up to `end`, and gives a digest of the answers.
 */
uint64_t practise(const learner_t *learner, exercise_t *exercise,
                  unsigned first, unsigned end);

typedef enum forgery {
    FORGERY_REFUSED,
    FORGERY_WORKS,
    FORGERY_LOSES_STATE /* It loads and runs, but what it saves does not load.
                         */
} forgery_t;

/* Gives changed state a right length and checksum, and then uses it. */
forgery_t try_forgery(uint8_t *bytes, size_t size, qbid_error_t *err);

#endif
