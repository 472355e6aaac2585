/* qbid market: the same experiment for each mechanism and seed. */
#ifndef MARKET_MARKET_H
#define MARKET_MARKET_H

#include "common/results.h"
#include "log/log.h"
#include "slurm/conf/cluster_file.h"

#include <qbid/experiment.h>

typedef struct market_flags {
    char **operands; /* Lent, and ended by NULL. */
    log_source_t log_source;
    char *workload, *job_folder, *provider_folder, *count;
    char *min_run_time, *max_run_time;
    char *mechanisms, *consumers, *sellers, *machines;
    char *durations, *model, *max_bid, *validity, *budget, *policy;
    char *cpus, *cluster, *spread, *allowance, *allowance_by, *savings;
    char *seed, *seeds, *shard, *threads;
    char *jobs, *state, *report, *list_options;
    char **settings;
    gboolean run_as_requested, no_baseline, merge, json;
} market_flags_t;

/* What is to be run. It does not change once the runs have begun. */
typedef struct market_study {
    const market_flags_t *flags;
    qbid_experiment_setup_t setup;
    GPtrArray *mechanisms, *jobs, *providers; /* Each ends with NULL. */
    log_t *log;
    bool on_cluster;
    cluster_file_t *cluster;

    qbid_site_t *site;
    qbid_policy_t *policy;
    qbid_bundle_t *state;
    uint64_t first_seed;
    size_t seeds, runs_per_seed, runs;
    json_t *description; /* What the results depend on: their "setup". */
} market_study_t;

/* One run. They go by mechanism, then seed, with each baseline second. */
typedef struct market_run {
    const char *mechanism;
    uint64_t seed;
    bool baseline, detailed;
    qbid_experiment_t *experiment;
} market_run_t;

static inline bool market_is_on_cluster(const json_t *result)
{
    return json_object_get(json_object_get(result, "setup"), "cpus");
}

/* setup.c */
market_study_t market_study_new(const market_flags_t *flags);
void market_study_free(market_study_t *study);
market_run_t market_run_new(const market_study_t *study, size_t index);

/* describe.c. Each leaves with bad usage if an option's value is wrong. */
const char *market_durations(const market_flags_t *flags);
const char *market_workload(const market_flags_t *flags);
const char *market_allowance_by(const market_flags_t *flags);
json_t *market_numbers(const market_flags_t *flags, bool on_cluster);
json_t *market_describe(const market_study_t *study,
                        const qbid_experiment_t *experiment);

/* remarks.c: says which options and fields have no effect. */
void market_remark_on_unused(const market_study_t *study);

/* tally.c. A tally is a run's figures, which is all that a shard keeps. */
json_t *market_tally(const market_run_t *run);
json_t *market_summarise(json_t *setup, const json_t *tallies);

/* Shards count from 0 or from 1, since shard N of N is the same as shard 0. */
typedef struct shard {
    size_t index, count;
} shard_t;

/* shard.c. A shard's runs end where the next one's begin. */
shard_t shard_parse(const char *text);
size_t shard_first_run(shard_t shard, size_t runs);
void shard_print(shard_t shard, json_t *setup, json_t *tallies);

/* Leaves with a message unless the files are all the shards of one setup. */
void shards_merge(char *const *paths, json_t **setup, json_t **tallies);

/* answer.c: adds the sentences that say what came out. */
void market_add_answer(json_t *result);

/* tables.c. With a report the tables go there, else to standard output. */
struct report;
void market_show_tables(const json_t *result, struct report *report);
void market_show_setup(const json_t *result, struct report *report);

/* report.c */
void market_write_report(const json_t *result, const json_t *tallies,
                         const char *path);

#endif
