/* How each kind of handle is made, and one step of its work. */
#ifndef TESTS_STATE_SCRIPTS_H
#define TESTS_STATE_SCRIPTS_H

#include <qbid/job.h>
#include <qbid/outcome.h>

/* A fixture is saved after this many steps. */
#define FIXTURE_STEPS 40

/* A job ends this many steps after its submit, so some are always in flight. */
#define LAG 3

/* A handle, and the tickets that its host holds. */
typedef struct exercise {
    void *handle;
    qbid_ticket_t tickets[LAG + 1];
} exercise_t;

double time_of(unsigned step);
qbid_job_t *job_of(unsigned step);
qbid_outcome_t outcome_of(unsigned step);
qbid_ticket_t *ticket_of(exercise_t *exercise, unsigned step);

#define DECLARE_SCRIPT(name)                                         \
    qbid_status_t create_##name(const char *variant, void **handle); \
    double step_##name(exercise_t *exercise, unsigned step)

DECLARE_SCRIPT(profiler);
DECLARE_SCRIPT(qtable);
DECLARE_SCRIPT(strategy);
DECLARE_SCRIPT(planner);
DECLARE_SCRIPT(valuation);
DECLARE_SCRIPT(bundle);
DECLARE_SCRIPT(market);
DECLARE_SCRIPT(steering);
DECLARE_SCRIPT(tracker);
DECLARE_SCRIPT(waits);
DECLARE_SCRIPT(allowances);
DECLARE_SCRIPT(advisor);

#endif
