/* The result of a replay, as JSON, as a table and as CSV. */
#include "common/answer.h"
#include "common/csv_writer.h"
#include "common/errors.h"
#include "common/progress.h"
#include "profile/profile.h"

#include <math.h>
#include <string.h>

const term_t model_terms[] = {
    {"last2", "The mean of the user's last two jobs."},
    {"request", "What the user asked for. Use past the request counts as the "
                "request, so its coverage is 1 by definition."},
    {0}};

column_t *score_columns(const profile_target_t *target, bool bare)
{
    const column_t all[] = {
        {"model", "Model", STYLE_TEXT},
        {"group", "Scored on", STYLE_TEXT},
        {"jobs", "Jobs", STYLE_NUMBER},
        {"accuracy", "Accuracy", STYLE_NUMBER, 3,
         .meaning = "The smaller of the forecast and the real value over the "
                    "larger; 1 is perfect."},
        target->style == STYLE_BYTES
            ? (column_t){"mae", "MAE", STYLE_BYTES,
                         .meaning = "The mean absolute error."}
            : (column_t){"mae", "MAE (s)", STYLE_NUMBER,
                         .meaning = "The mean absolute error."},
        {"coverage", "Coverage", STYLE_NUMBER, 3,
         .meaning = "The share of jobs that kept to their bound."},
        {"tightness", "Tightness", STYLE_NUMBER, 3,
         .meaning = "The mean of the bound over the request; lower is better."},
        {target->used == QBID_COLUMN_RUN_TIME ? "cpu_accuracy" : NULL,
         "CPU accuracy", STYLE_NUMBER, 3,
         .meaning = "The accuracy of the forecast of CPU time."},
        {0}};
    size_t first = bare ? 2 : 0;
    return memcpy(g_malloc(sizeof all), all + first,
                  sizeof all - first * sizeof *all);
}

static gint compare_lengths(gconstpointer left, gconstpointer right)
{
    guint a = (*(GArray *const *)left)->len, b = (*(GArray *const *)right)->len;
    return (a < b) - (a > b);
}

/* The indices of each user's scored jobs, the busiest user first. */
static GPtrArray *group_by_user(const comparison_t *comparison)
{
    GPtrArray *users =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < comparison->scored->len; i++) {
        uint32_t job = g_array_index(comparison->scored, uint32_t, i);
        guint user = (guint)qbid_workload_number(comparison->log->workload, job,
                                                 QBID_COLUMN_USER_NUMBER);
        while (users->len <= user)
            g_ptr_array_add(users, g_array_new(FALSE, FALSE, sizeof job));
        g_array_append_val(users->pdata[user], job);
    }
    g_ptr_array_sort(users, compare_lengths);
    while (users->len && !((GArray *)users->pdata[users->len - 1])->len)
        g_ptr_array_remove_index(users, users->len - 1);
    return users;
}

void profile_collect(comparison_t *comparison)
{
    qbid_error_t err;
    comparison->info.size = sizeof comparison->info;
    check_input(qbid_scoring_info(comparison->runs[0], &comparison->info, &err),
                &err);
    const double *actual =
        qbid_scoring_column(comparison->runs[0], QBID_SCORING_ACTUAL);
    comparison->scored = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t job = 0; job < comparison->log->info.jobs; job++)
        if (!isnan(actual[job]))
            g_array_append_val(comparison->scored, job);
    comparison->users = group_by_user(comparison);
}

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
    set_figure(row, "usage_coverage", score.usage_coverage);
    set_figure(row, "held", score.held);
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

json_t *count_skips(const qbid_scoring_info_t *info)
{
    json_t *skips = json_object();
    set_figure(skips, "no_request", (double)info->no_request);
    set_figure(skips, "no_run_time", (double)info->never_ran);
    set_figure(skips, "not_measured", (double)info->not_measured);
    set_figure(skips, "late", (double)info->late);
    set_figure(skips, "unfinished", (double)info->unfinished);
    set_figure(skips, "resumed", (double)info->resumed);
    set_figure(skips, "already_learned", (double)info->repeated);
    set_figure(skips, "too_old", (double)info->too_old);
    return skips;
}

json_t *score_users(const comparison_t *comparison)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison->users->len; i++) {
        const GArray *jobs = comparison->users->pdata[i];
        const uint32_t *first = &g_array_index(jobs, uint32_t, 0);
        const char *name = qbid_workload_text(comparison->log->workload, *first,
                                              QBID_COLUMN_USER);
        json_t *row = describe_score(comparison->runs[0], first, jobs->len);
        set_text(row, "user", *name ? name : "(unnamed)");
        json_array_append_new(rows, row);
    }
    return rows;
}

static void add_answer(json_t *result, const comparison_t *comparison)
{
    if (!comparison->info.scored) {
        answer_add(result, "No new job to score.");
        return;
    }
    const profile_options_t *options = comparison->options;
    double requests = get_figure(result, "request_accuracy");
    answer_add(result,
               "Forecast at each %s, the %s of %s has an accuracy of %.2f, "
               "where 1 is perfect.",
               options->moment, options->target->amount,
               count_words(get_figure(result, "jobs"), "job"),
               get_figure(result, "accuracy"));
    if (!isnan(requests))
        answer_add(result,
                   "The users' own requests, where they made any, reach %.2f.",
                   requests);
    answer_add(result, "The bound held for %s of all jobs and %s of their %s.",
               percent_words(get_figure(result, "coverage")),
               percent_words(get_figure(result, "usage_coverage")),
               options->target->usage);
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
    set_text(result, "target", comparison->options->target->name);
    set_text(result, "at", comparison->options->moment);
    json_object_set_new(result, "users", score_users(comparison));
    add_answer(result, comparison);
    json_object_set_new(result, "not_scored", count_skips(&comparison->info));
    return result;
}

void profile_print_heading(const profile_options_t *options, const log_t *log,
                           const char *model)
{
    progress_clear();
    char *title = printable(log->title);
    printf("%s for %s, by the %s model at each %s\n\n", options->target->title,
           title, model, options->moment);
    g_free(title);
}

void profile_print_summary(const comparison_t *comparison, const json_t *result)
{
    progress_clear();
    print_answer(result);
    if (!comparison->info.scored)
        return;
    profile_print_heading(comparison->options, comparison->log,
                          get_text(result, "model"));
    column_t *columns = score_columns(comparison->options->target, false);
    print_table(columns, json_object_get(result, "scores"));
    putchar('\n');
    print_meanings(columns);
    print_terms(model_terms);
    g_free(columns);
}

#define PREDICTIONS_HEADER "job,user,submit,requested,actual,predicted,bound"

void profile_write_predictions(const char *path, const comparison_t *comparison)
{
    const qbid_workload_t *workload = comparison->log->workload;
    csv_writer_t csv = csv_open(path, PREDICTIONS_HEADER);
    for (size_t i = 0; i < comparison->scored->len; i++) {
        uint32_t job = g_array_index(comparison->scored, uint32_t, i);
        csv_text(&csv, qbid_workload_text(workload, job, QBID_COLUMN_ID));
        csv_text(&csv, qbid_workload_text(workload, job, QBID_COLUMN_USER));
        csv_number(&csv,
                   qbid_workload_number(workload, job, QBID_COLUMN_SUBMIT));
        for (qbid_scoring_column_t column = QBID_SCORING_REQUESTED;
             column <= QBID_SCORING_BOUND; column++)
            csv_number(&csv,
                       qbid_scoring_column(comparison->runs[0], column)[job]);
        csv_end_row(&csv);
    }
    csv_close(&csv);
}

outputs_t profile_outputs(const profile_options_t *options)
{
    return (outputs_t){options->state, options->predictions, options->report,
                       options->json, PREDICTIONS_HEADER};
}

static void remark_on(size_t count, const char *action, const char *reason)
{
    if (count)
        remark("%s %zu job%s: %s", action, count, count == 1 ? "" : "s",
               reason);
}

void remark_on_skips(const comparison_t *comparison)
{
    const qbid_scoring_info_t *info = &comparison->info;
    remark_on(info->no_request, "skipped",
              comparison->options->target->style == STYLE_BYTES
                  ? "no requested memory"
                  : "no requested time");
    bool of_waits = profile_is_of_waits(comparison->options);
    remark_on(info->repeated, "skipped",
              of_waits ? "submitted no later than the last job that was learned"
                       : "already learned (the same id and submit time)");
    remark_on(info->too_old, "skipped",
              "older than the window in which learned jobs are recognised");
    remark_on(info->never_ran, "did not score", "no run time");
    remark_on(info->not_measured, "did not score",
              of_waits ? "no start time" : "no used memory");
    remark_on(info->late, "learned but did not score",
              "submitted before an earlier log's outcomes");
    remark_on(info->unfinished, "did not score", "still waiting or running");
    remark_on(info->resumed, "learned but did not score",
              "unfinished in an earlier log");
    remark_on(info->forgotten, "could not learn from",
              of_waits
                  ? "pushed out by max-jobs or job-lifetime"
                  : "pushed out by max-jobs, max-users or ticket-lifetime");
}
