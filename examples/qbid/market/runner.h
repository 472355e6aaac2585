/* Spreading an experiment's runs over threads. */
#ifndef MARKET_RUNNER_H
#define MARKET_RUNNER_H

#include "common/csv_writer.h"
#include "market/experiment.h"

typedef struct runner_options {
    size_t first_run, end_run;
    unsigned threads;
    csv_writer_t *jobs;     /* Gets the rows in the order of runs; or NULL. */
    qbid_bundle_t *learned; /* Gets the learners as they end; or NULL. */
} runner_options_t;

/* An array of the runs' tallies, which does not depend on the threads. */
json_t *run_experiment(const experiment_t *experiment,
                       const runner_options_t *options);

#endif
