/* Several planners on one workload, each run with several seeds. */
#ifndef REPLAY_CONTEST_H
#define REPLAY_CONTEST_H

#include "replay/tally.h"

/* The contender that is the log's own schedule. */
#define AS_LOGGED "log"

typedef struct contender {
    const char *name;
    const char *model; /* NULL if it goes by requests. */
    qbid_options_t *options;
    tally_t *tallies;    /* One for each seed. */
    schedule_t unshaken; /* Of the first. */
} contender_t;

typedef struct contest {
    const workload_t *workload;
    const qbid_policy_t *policy;
    double power_cap;
    uint64_t first_seed;
    size_t seeds;
    bool simulated_users;
    /* The log, then easy, then the others. The last is the one in question. */
    contender_t *contenders;
    size_t count;
} contest_t;

/* Uses all cores. Leaves with a message on failure. */
void contest_run(contest_t *contest);

void contest_clear(contest_t *contest);

#endif
