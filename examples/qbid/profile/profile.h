/* What the parts of `qbid profile` share. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "common/results.h"
#include "log/log.h"

#include <qbid/scoring.h>

/* The command line. */
typedef struct profile_options {
    log_source_t source;
    char *model, *seed, *state, *predictions, *report;
    char **settings, **grid;
    gboolean requested_only, list_options, json;
} profile_options_t;

/* setup.c. `more` is further NAME=VALUE settings, or NULL. */
qbid_profiler_t *new_profiler(const profile_options_t *options,
                              char *const *more);

/*
 * Loads --state if there is such a file, and else makes a new profiler. Leaves
 * with bad usage if the file contradicts the command line.
 */
qbid_profiler_t *open_profiler(const profile_options_t *options);

/* Replays the whole log, from within a task of the thread pool. */
qbid_scoring_t *replay_log(const profile_options_t *options, log_t *log,
                           qbid_profiler_t *profiler);

log_t *profile_load_log(const profile_options_t *options, char **paths);

/* grid.c */
void profile_grid(const profile_options_t *options, char **paths);

/* summary.c. A model's replay, and those of the baselines that differ from it.
 */
typedef struct comparison {
    const profile_options_t *options;
    log_t *log;
    size_t count;
    qbid_profiler_t *profilers[3];
    qbid_scoring_t *runs[3];
    qbid_scoring_info_t info; /* Of the model's. */
    GArray *scored; /* The indices of the jobs that the model scored. */
} comparison_t;

/* `jobs` may be NULL for all. */
json_t *describe_score(const qbid_scoring_t *run, const uint32_t *jobs,
                       size_t count);

extern const column_t score_columns[];
extern const char score_legend[];

json_t *profile_summarise(const comparison_t *comparison);
void profile_print_heading(const log_t *log, const char *model);
void profile_print_summary(const comparison_t *comparison,
                           const json_t *result);

/* Says on standard error why jobs were not scored. */
void remark_on_skips(const qbid_scoring_info_t *info);

/* page.c */
void profile_write_page(const char *path, const comparison_t *comparison,
                        const json_t *result);

#endif
