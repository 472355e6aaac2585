/* What the parts of `qbid profile` share. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "common/output_file.h"
#include "log/log.h"
#include "report/report.h"

#include <qbid/scoring.h>

/* What --target chooses. */
typedef struct profile_target {
    const char *name;   /* As the library's option has it. */
    const char *title;  /* "Run-time forecasts" */
    const char *amount; /* "run time" */
    const char *usage;  /* What the covered share is measured in. */
    qbid_column_t requested, used;
    style_t style;
    double promised; /* The share of jobs that the bound is to cover. */
} profile_target_t;

/* The command line. */
typedef struct profile_options {
    log_source_t source;
    char *model, *seed, *state, *predictions, *report, *target_name, *at;
    char **settings, **grid;
    gboolean requested_only, list_options, json;
    const profile_target_t *target;
    const char *moment; /* "submit" or "start" */
} profile_options_t;

/* setup.c. Fills in the target and the moment. */
void profile_choose_target(profile_options_t *options);

static inline bool profile_is_of_waits(const profile_options_t *options)
{
    return options->target->used == QBID_COLUMN_START;
}

/* --seed and --set. `more` is further NAME=VALUE settings, or NULL. */
qbid_options_t *model_options(const profile_options_t *options,
                              char *const *more);

/* `more` is further NAME=VALUE settings, or NULL. */
qbid_profiler_t *new_profiler(const profile_options_t *options,
                              char *const *more);
qbid_profiler_t *new_baseline(const profile_options_t *options,
                              const char *model);

/*
 * Loads --state if there is such a file, and else makes a new profiler. Leaves
 * with bad usage if the file contradicts the command line.
 */
qbid_profiler_t *open_profiler(const profile_options_t *options);

/* Replays the whole log, from within a task of the thread pool. */
qbid_scoring_t *replay_log(const profile_options_t *options, log_t *log,
                           qbid_profiler_t *profiler);

/* The same for a learner of waits. */
qbid_scoring_t *replay_waits(const profile_options_t *options, log_t *log,
                             qbid_waits_t *waits);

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
    GArray *scored;   /* The indices of the jobs that the model scored. */
    GPtrArray *users; /* The same for each user, the busiest first. */
} comparison_t;

/* Fills in the last three members. */
void profile_collect(comparison_t *comparison);

/* `jobs` may be NULL for all. */
json_t *describe_score(const qbid_scoring_t *run, const uint32_t *jobs,
                       size_t count);

/* The columns of a table of scores, from "jobs" on if `bare`. Use g_free. */
column_t *score_columns(const profile_target_t *target, bool bare);
extern const term_t model_terms[];

json_t *profile_summarise(const comparison_t *comparison);
void profile_print_heading(const profile_options_t *options, const log_t *log,
                           const char *model);
void profile_print_summary(const comparison_t *comparison,
                           const json_t *result);

json_t *count_skips(const qbid_scoring_info_t *info);
json_t *score_users(const comparison_t *comparison);

outputs_t profile_outputs(const profile_options_t *options);
void profile_write_predictions(const char *path,
                               const comparison_t *comparison);

/* Says on standard error why jobs were not scored. */
void remark_on_skips(const comparison_t *comparison);

/* page.c */
void profile_write_page(const char *path, const comparison_t *comparison,
                        const json_t *result);

/* The accuracy and the bound over time, and the quantiles. */
void profile_plot_trust(report_t *report, const comparison_t *comparison);

/* waits.c. All of --target wait. */
void profile_waits(const profile_options_t *options, char **paths);

#endif
