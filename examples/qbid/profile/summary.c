/* The result of a replay, as JSON and as a table. */
#include "common/errors.h"
#include "common/progress.h"
#include "profile/profile.h"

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

json_t *describe_score(const qbid_scoring_t *run, const uint32_t *jobs,
                       size_t count)
{
    qbid_score_t score = {.size = sizeof score};
    qbid_error_t err;
    check_input(qbid_scoring_score(run, jobs, count, &score, &err), &err);
    json_t *row = json_object();
    set_figure(row, "jobs", score.jobs);
    set_figure(row, "accuracy", score.accuracy);
    set_figure(row, "mae", score.mean_error);
    set_figure(row, "coverage", score.coverage);
    set_figure(row, "tightness", score.tightness);
    set_figure(row, "cpu_accuracy", score.cpu_accuracy);
    set_figure(row, "request_accuracy", score.request_accuracy);
    return row;
}

static void add_scores(json_t *rows, const comparison_t *comparison,
                       bool requested, const char *name)
{
    const double *requests =
        qbid_scoring_column(comparison->runs[0], QBID_SCORING_REQUESTED);
    uint32_t *jobs = g_new(uint32_t, comparison->scored->len);
    size_t count = 0;
    for (size_t i = 0; i < comparison->scored->len; i++) {
        jobs[count] = g_array_index(comparison->scored, uint32_t, i);
        count += (requests[jobs[count]] > 0) == requested;
    }
    for (size_t i = 0; count && i < comparison->count; i++) {
        json_t *row = describe_score(comparison->runs[i], jobs, count);
        set_text(row, "model", qbid_profiler_model(comparison->profilers[i]));
        set_text(row, "group", name);
        json_array_append_new(rows, row);
    }
    g_free(jobs);
}

static json_t *count_skips(const qbid_scoring_info_t *info)
{
    json_t *skips = json_object();
    set_figure(skips, "no_request", (double)info->no_request);
    set_figure(skips, "no_run_time", (double)info->never_ran);
    set_figure(skips, "unfinished", (double)info->unfinished);
    set_figure(skips, "resumed", (double)info->resumed);
    set_figure(skips, "already_learned", (double)info->repeated);
    set_figure(skips, "too_old", (double)info->too_old);
    return skips;
}

json_t *profile_summarise(const comparison_t *comparison)
{
    json_t *result = describe_score(comparison->runs[0], NULL, 0);
    json_object_set_new(result, "log", log_describe(comparison->log));
    set_text(result, "model", qbid_profiler_model(comparison->profilers[0]));
    json_t *rows = json_array();
    add_scores(rows, comparison, true, "jobs with a request");
    add_scores(rows, comparison, false, "jobs without a request");
    json_object_set_new(result, "scores", rows);
    json_object_set_new(result, "not_scored", count_skips(&comparison->info));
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
    if (!comparison->info.scored) {
        printf("No new job to score.\n");
        return;
    }
    profile_print_heading(comparison->log, get_text(result, "model"));
    print_table(score_columns, json_object_get(result, "scores"));
    printf("\n%s", score_legend);
}

static void remark_on(size_t count, const char *action, const char *reason)
{
    if (count)
        remark("%s %zu job%s: %s", action, count, count == 1 ? "" : "s",
               reason);
}

void remark_on_skips(const qbid_scoring_info_t *info)
{
    remark_on(info->no_request, "skipped", "no requested time");
    remark_on(info->repeated, "skipped",
              "already learned (the same id and submit time)");
    remark_on(info->too_old, "skipped",
              "older than the window in which learned jobs are recognised");
    remark_on(info->never_ran, "did not score", "no run time");
    remark_on(info->unfinished, "did not score", "still waiting or running");
    remark_on(info->resumed, "learned but did not score",
              "unfinished in an earlier log");
    remark_on(info->forgotten, "could not learn from",
              "pushed out by max-jobs, max-users or ticket-lifetime");
}
