/* What the parts of `qbid profile` share. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "common/results.h"
#include "profile/run.h"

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

/* grid.c. Checks --grid before the log is read. */
typedef struct grid grid_t;
grid_t *grid_new(const profile_options_t *options);
void grid_run(grid_t *grid, log_t *log);
void grid_free(grid_t *grid);

/* summary.c */
enum {
    RUN_MODEL,
    RUN_LAST2,
    RUN_REQUEST,
    RUN_COUNT
};

/* A model's run, and those of the baselines over the same jobs. */
typedef struct comparison {
    const char *models[RUN_COUNT];
    run_t runs[RUN_COUNT];
} comparison_t;

/* False for a baseline that is itself the model. */
bool is_distinct(const comparison_t *comparison, size_t run);

extern const column_t score_columns[];
extern const char score_legend[];

json_t *profile_summarise(const comparison_t *comparison);
void profile_print_heading(const log_t *log, const char *model);
void profile_print_summary(const comparison_t *comparison,
                           const json_t *result);

/* Says on standard error why jobs were not scored. */
void remark_on_skips(const run_t *run);

/* page.c */
void profile_write_page(const char *path, const comparison_t *comparison,
                        const json_t *result);

#endif
