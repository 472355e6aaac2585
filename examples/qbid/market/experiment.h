/* What is to be run. It does not change once the runs have begun. */
#ifndef MARKET_EXPERIMENT_H
#define MARKET_EXPERIMENT_H

#include "market/population.h"
#include "market/workload.h"

#include <qbid/policy.h>
#include <qbid/state.h>

/* What a job declares when it bids. */
typedef enum durations {
    DURATIONS_ACTUAL,
    DURATIONS_REQUESTED,
    DURATIONS_PROFILER
} durations_t;

extern const char *const duration_names[];

typedef struct experiment {
    workload_t workload;
    char **mechanisms;
    population_t consumers, sellers;
    bool sellers_chosen;  /* So they also set prices in DLGM. */
    GPtrArray *providers; /* Of qbid_resource_t; NULL for equal machines. */
    uint32_t machines;
    durations_t durations;
    const char *model; /* The profiler's; NULL for the default. */
    double max_bid, validity, budget; /* 0 where there is none. */
    qbid_policy_t *policy;
    char *const *settings; /* NAME=VALUE or OWNER.NAME=VALUE; may be NULL. */
    qbid_bundle_t *state;  /* What the learners start from, or NULL. */
    uint64_t first_seed;
    size_t seed_count;
    bool paired;   /* Each run has a baseline, unless it is all truthful. */
    bool detailed; /* The first seed also keeps what a report plots. */
} experiment_t;

/* One simulation. A baseline has the same jobs, with every bid truthful. */
typedef struct run_plan {
    const char *mechanism;
    uint64_t seed;
    bool baseline;
} run_plan_t;

/* Runs are numbered by mechanism, then seed, with each baseline second. */
size_t experiment_run_count(const experiment_t *experiment);
run_plan_t experiment_plan(const experiment_t *experiment, size_t index);

/* Everything that the results depend on: their "setup" member. */
json_t *experiment_describe(const experiment_t *experiment);

void experiment_free(experiment_t *experiment);

#endif
