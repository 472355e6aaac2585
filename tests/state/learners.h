/*
 * Every kind of handle that saves state, behind one interface, with a fixed
 * script of work for each. The fixtures and the fuzzer share it.
 */
#ifndef TESTS_STATE_LEARNERS_H
#define TESTS_STATE_LEARNERS_H

#include <qbid/job.h>
#include <qbid/outcome.h>
#include <qbid/state.h>

/* A fixture is saved after this many steps. */
#define FIXTURE_STEPS 40

/* A job ends this many steps after its submit, so some are always in flight. */
#define LAG 3

/* A handle, and the tickets that its host holds. */
typedef struct exercise {
    void *handle;
    qbid_ticket_t tickets[LAG + 1];
} exercise_t;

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

double time_of(unsigned step);
qbid_job_t *job_of(unsigned step);
qbid_outcome_t outcome_of(unsigned step);

/* NULL past the last kind. */
const learner_t *learner_of(qbid_state_kind_t kind);

/* Runs the steps from `first` up to `end`, and gives a digest of the answers.
 */
uint64_t practise(const learner_t *learner, exercise_t *exercise,
                  unsigned first, unsigned end);

#endif
