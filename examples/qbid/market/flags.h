/* The command line of qbid market, and the experiment that it describes. */
#ifndef MARKET_FLAGS_H
#define MARKET_FLAGS_H

#include "market/experiment.h"

typedef struct flags {
    char **operands; /* Lent, and ended by NULL. */
    log_source_t log_source;
    char *workload, *job_folder, *provider_folder, *count;
    char *min_run_time, *max_run_time;
    char *mechanisms, *consumers, *sellers, *machines;
    char *durations, *model, *max_bid, *validity, *budget, *policy;
    char *seed, *seeds, *shard, *threads;
    char *jobs, *state, *report, *list_options;
    char **settings;
    GOptionEntry *entries; /* They lead to the texts above. */
    gboolean run_as_requested, no_baseline, merge, json;
} flags_t;

void flags_parse(flags_t *flags, int argc, char **argv);
void flags_free(flags_t *flags);

/* The name of an option that was given and is not in `allowed`, or NULL. */
const char *flags_other_than(const flags_t *flags, const char *const *allowed);

/* Reads the input files. The experiment borrows from the flags. */
experiment_t experiment_from_flags(const flags_t *flags);

/* Says which of the options and documents' fields have no effect. */
void remark_on_unused(const flags_t *flags, const experiment_t *experiment);

#endif
