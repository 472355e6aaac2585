/* The result of a replay, as JSON and as a table. */
#include "common/errors.h"
#include "common/progress.h"
#include "profile/profile.h"

#include <string.h>

const column_t score_columns[] = {
    {"model", "Model", STYLE_TEXT},
    {"group", "Scored on", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {"accuracy", "Accuracy", STYLE_NUMBER, 3},
    {"mae", "MAE (s)", STYLE_NUMBER},
    {"coverage", "Coverage", STYLE_NUMBER, 3},
    {"tightness", "Tightness", STYLE_NUMBER, 3},
    {"cpu_accuracy", "CPU accuracy", STYLE_NUMBER, 3},
    {0}};

const char score_legend[] =
    "Accuracy is the smaller of forecast and actual time over the larger.\n"
    "Coverage is the share of jobs that ended within their bound.\n"
    "Tightness is the bound as a share of the requested time.\n";

bool is_distinct(const comparison_t *comparison, size_t run)
{
    return run == RUN_MODEL ||
           strcmp(comparison->models[run], comparison->models[RUN_MODEL]) != 0;
}

static void add_scores(json_t *rows, const comparison_t *comparison,
                       job_group_t group, const char *name)
{
    for (size_t run = 0; run < RUN_COUNT; run++) {
        if (!is_distinct(comparison, run))
            continue;
        json_t *row = json_pack("{ss ss}", "model", comparison->models[run],
                                "group", name);
        json_object_update_new(row, run_score(&comparison->runs[run], group));
        if (get_figure(row, "jobs") > 0)
            json_array_append(rows, row);
        json_decref(row);
    }
}

static json_t *count_skips(const run_t *run)
{
    json_t *skips = json_object();
    set_figure(skips, "no_request", (double)run->unrequested);
    set_figure(skips, "no_run_time", (double)run->never_ran);
    set_figure(skips, "unfinished", (double)run->unfinished);
    set_figure(skips, "resumed", (double)run->resumed);
    set_figure(skips, "already_learned", (double)run->repeated);
    set_figure(skips, "too_old", (double)run->too_old);
    return skips;
}

json_t *profile_summarise(const comparison_t *comparison)
{
    const run_t *run = &comparison->runs[RUN_MODEL];
    json_t *result = json_pack("{so ss}", "log", log_describe(run->log),
                               "model", comparison->models[RUN_MODEL]);
    json_object_update_new(result, run_score(run, ALL_JOBS));
    json_t *rows = json_array();
    add_scores(rows, comparison, WITH_REQUEST, "jobs with a request");
    add_scores(rows, comparison, WITHOUT_REQUEST, "jobs without a request");
    json_object_set_new(result, "scores", rows);
    json_object_set_new(result, "not_scored", count_skips(run));
    return result;
}

void profile_print_heading(const log_t *log, const char *model)
{
    progress_clear();
    char *title = printable(log->title);
    printf("Run times in %s, as %s forecasts them at each submit\n\n", title,
           model);
    g_free(title);
}

void profile_print_summary(const comparison_t *comparison, const json_t *result)
{
    const run_t *run = &comparison->runs[RUN_MODEL];
    if (!run->count) {
        printf("No new job to score.\n");
        return;
    }
    profile_print_heading(run->log, comparison->models[RUN_MODEL]);
    print_table(score_columns, json_object_get(result, "scores"));
    printf("\n%s", score_legend);
}

static void remark_on(size_t count, const char *action, const char *reason)
{
    if (count)
        remark("%s %zu job%s: %s", action, count, count == 1 ? "" : "s",
               reason);
}

void remark_on_skips(const run_t *run)
{
    remark_on(run->unrequested, "skipped", "no requested time");
    remark_on(run->repeated, "skipped",
              "already learned (the same id and submit time)");
    remark_on(run->too_old, "skipped",
              "older than the window in which learned jobs are recognised");
    remark_on(run->never_ran, "did not score", "no run time");
    remark_on(run->unfinished, "did not score", "still waiting or running");
    remark_on(run->resumed, "learned but did not score",
              "unfinished in an earlier log");
    remark_on(run->forgotten, "could not learn from",
              "pushed out by max-jobs, max-users or ticket-lifetime");
}
