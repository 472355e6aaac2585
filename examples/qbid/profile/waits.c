/* qbid profile --target wait: forecasts of a log's real waits, and their
 * scores. */
#include "common/arguments.h"
#include "common/progress.h"
#include "common/state_lock.h"
#include "common/tasks.h"
#include "profile/profile.h"

#include <math.h>
#include <string.h>

/* The forecast, and then the simpler ways that it is compared with. */
static const qbid_scoring_column_t methods[] = {
    QBID_SCORING_PREDICTED, QBID_SCORING_PLANNED,
    QBID_SCORING_PLANNED_BY_REQUESTS, QBID_SCORING_LAST_WAIT};

static const term_t method_terms[] = {
    {"forecast", "Learned from the starts before each job's submit."},
    {"plan by forecasts", "The start in a plan with EASY backfilling on one "
                          "pool of processors, by run-time forecasts."},
    {"plan by requests", "The same if every job runs to its time limit."},
    {"last wait", "The wait of the user's job that started last."},
    {0}};

static const column_t method_columns[] = {
    {"model", "Method", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {"accuracy", "Accuracy", STYLE_NUMBER, 3,
     .meaning = "The smaller of the forecast and the real wait over the "
                "larger; 1 is perfect."},
    {"waited_accuracy", "If it waited", STYLE_NUMBER, 3,
     .meaning = "The accuracy over the jobs that did not start at once."},
    {"mae", "MAE", STYLE_DURATION, .meaning = "The mean absolute error."},
    {"coverage", "Coverage", STYLE_NUMBER, 3,
     .meaning = "The share of jobs that started within their bound."},
    {0}};

typedef struct study {
    comparison_t comparison;
    qbid_waits_t *waits;
    double resolution;
    GArray *waited; /* The scored jobs that waited longer than that. */
} study_t;

static void check_options(const profile_options_t *options)
{
    if (strcmp(options->moment, "submit") != 0)
        die_usage("a wait is known at the start, so --target wait goes only "
                  "with --at submit");
    if (options->model || options->grid)
        die_usage("--target wait does not go with %s",
                  options->model ? "--model" : "--grid");
}

static qbid_waits_t *new_waits(const profile_options_t *options)
{
    qbid_options_t *chosen = model_options(options, NULL);
    qbid_waits_t *waits = NULL;
    qbid_error_t err;
    check_usage(qbid_waits_new(chosen, &waits, &err), &err);
    qbid_options_free(chosen);
    return waits;
}

static qbid_waits_t *open_waits(const profile_options_t *options)
{
    qbid_waits_t *waits = NULL;
    qbid_error_t err;
    qbid_status_t status =
        options->state ? qbid_waits_load_file(options->state, &waits, &err)
                       : QBID_ERR_NOT_FOUND;
    if (status == QBID_ERR_NOT_FOUND)
        return new_waits(options);
    check_input(status, &err);
    if (options->seed || options->settings)
        die_usage("%s keeps its own options, so leave out --seed and --set",
                  options->state);
    return waits;
}

static void replay(size_t index, void *data)
{
    study_t *study = data;
    comparison_t *comparison = &study->comparison;
    comparison->runs[index] =
        replay_waits(comparison->options, comparison->log, study->waits);
}

static void collect(study_t *study)
{
    qbid_waits_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_waits_info(study->waits, &info, &err), &err);
    study->resolution = info.resolution;
    profile_collect(&study->comparison);
    const GArray *scored = study->comparison.scored;
    const double *actual =
        qbid_scoring_column(study->comparison.runs[0], QBID_SCORING_ACTUAL);
    /* It has room from the start, since a NULL list stands for all jobs. */
    study->waited = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    for (size_t i = 0; i < scored->len; i++)
        if (actual[g_array_index(scored, uint32_t, i)] > info.resolution)
            g_array_append_val(study->waited,
                               g_array_index(scored, uint32_t, i));
}

static json_t *score_method(const study_t *study, size_t method)
{
    const qbid_scoring_t *run = study->comparison.runs[0];
    qbid_score_t all = {.size = sizeof all}, waited = all;
    qbid_error_t err;
    check_input(
        qbid_scoring_score_column(run, methods[method], NULL, 0, &all, &err),
        &err);
    check_input(
        qbid_scoring_score_column(run, methods[method],
                                  &g_array_index(study->waited, uint32_t, 0),
                                  study->waited->len, &waited, &err),
        &err);
    json_t *row = json_object();
    set_text(row, "model", method_terms[method].name);
    set_figure(row, "jobs", all.jobs);
    set_figure(row, "accuracy", all.accuracy);
    set_figure(row, "mae", all.mean_error);
    set_figure(row, "coverage", method ? NAN : all.coverage);
    set_figure(row, "waited", waited.jobs);
    set_figure(row, "waited_accuracy", waited.accuracy);
    set_figure(row, "waited_coverage", method ? NAN : waited.coverage);
    return row;
}

static void add_answer(json_t *result, const json_t *by_requests)
{
    if (get_figure(result, "jobs") == 0) {
        answer_add(result, "No new job to score.");
        return;
    }
    answer_add(result,
               "Forecast at each submit, the wait of %s has an accuracy of "
               "%.2f, where 1 is perfect, and a mean error of %s.",
               count_words(get_figure(result, "jobs"), "job"),
               get_figure(result, "accuracy"),
               duration_words(get_figure(result, "mae")));
    answer_add(result, "A plan by time limits has %.2f and %s.",
               get_figure(by_requests, "accuracy"),
               duration_words(get_figure(by_requests, "mae")));
    const char *covered = percent_words(get_figure(result, "coverage"));
    const char *resolution = duration_words(get_figure(result, "resolution"));
    if (get_figure(result, "waited") > 0)
        answer_add(
            result,
            "The bound held for %s of all jobs, and for %s of the %s "
            "that waited more than %s.",
            covered, percent_words(get_figure(result, "waited_coverage")),
            count_words(get_figure(result, "waited"), "job"), resolution);
    else
        answer_add(result, "No job waited more than %s.", resolution);
}

static json_t *summarise(const study_t *study)
{
    const comparison_t *comparison = &study->comparison;
    json_t *result = score_method(study, 0), *rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        json_array_append_new(rows, score_method(study, i));
    json_object_set_new(result, "log", log_describe(comparison->log));
    json_object_set_new(result, "scores", rows);
    set_text(result, "target", comparison->options->target->name);
    set_text(result, "at", comparison->options->moment);
    set_figure(result, "resolution", study->resolution);
    json_object_set_new(result, "users", score_users(comparison));
    json_object_set_new(result, "not_scored", count_skips(&comparison->info));
    add_answer(result, json_array_get(rows, 2));
    return result;
}

static void print_summary(const study_t *study, const json_t *result)
{
    progress_clear();
    print_answer(result);
    if (!study->comparison.info.scored)
        return;
    print_table(method_columns, json_object_get(result, "scores"));
    printf("\nA wait or a forecast counts as at least %s.\n",
           duration_words(study->resolution));
    print_meanings(method_columns);
    print_terms(method_terms);
}

static void plot_waits(report_t *report, const study_t *study)
{
    const qbid_scoring_t *run = study->comparison.runs[0];
    const double *actual = qbid_scoring_column(run, QBID_SCORING_ACTUAL);
    const double *estimates = qbid_scoring_column(run, QBID_SCORING_PREDICTED);
    plot_t *plot =
        plot_new("Forecast and real waits", PLOT_WIDE,
                 (axis_t){"Forecast", AXIS_DURATION, .logarithmic = true},
                 (axis_t){"Real wait", AXIS_DURATION, .logarithmic = true});
    series_t *jobs = plot_series(plot, "jobs", MARK_POINTS);
    double least = study->resolution, longest = 2 * least;
    for (size_t i = 0; i < study->comparison.scored->len; i++) {
        uint32_t job = g_array_index(study->comparison.scored, uint32_t, i);
        series_add(jobs, fmax(estimates[job], least), fmax(actual[job], least));
        longest = fmax(longest, estimates[job]);
    }
    series_t *ideal = plot_series(plot, "ideal", MARK_GUIDE);
    series_add(ideal, least, least);
    series_add(ideal, longest, longest);
    report_plot(report, plot,
                "A job above the line started later than forecast. Jobs that "
                "started at once lie on the lower edge.");
}

static void write_page(const study_t *study, const json_t *result)
{
    static const column_t user_columns[] = {
        {"user", "User", STYLE_TEXT},
        {"jobs", "Jobs", STYLE_NUMBER},
        {"accuracy", "Accuracy", STYLE_NUMBER, 3},
        {"mae", "Mean absolute error", STYLE_DURATION},
        {"coverage", "Within the bound", STYLE_PERCENT, 1},
        {0}};
    const comparison_t *comparison = &study->comparison;
    report_t *report =
        report_new(comparison->options->target->title, comparison->log->title);
    report_answer(report, result);
    if (comparison->info.scored) {
        report_facts(report, user_columns + 1, result);
        report_paragraph(report, "A wait or a forecast counts as at least %s.",
                         duration_words(study->resolution));
        report_table(report, method_columns, json_object_get(result, "scores"));
        report_terms(report, method_terms);
        plot_waits(report, study);
        profile_plot_trust(report, comparison);
        report_heading(report, "Users, the busiest first");
        report_table(report, user_columns, json_object_get(result, "users"));
    }
    report_finish(report, comparison->options->report);
}

/* The state is saved last, so that a failed run can simply be repeated. */
static void study_log(const profile_options_t *options, log_t *log)
{
    qbid_state_lock_t *lock =
        options->state ? lock_state(options->state) : NULL;
    study_t study = {{options, log, 1}, open_waits(options)};
    tasks_run(&(tasks_t){1, replay, .data = &study, .label = "Replaying",
                         .work = qbid_workload_count(log->workload)});
    collect(&study);
    json_t *result = summarise(&study);
    remark_on_skips(&study.comparison);
    if (options->predictions)
        profile_write_predictions(options->predictions, &study.comparison);
    if (options->report)
        write_page(&study, result);
    qbid_error_t err;
    if (options->state)
        check_input(qbid_waits_save_file(study.waits, options->state, &err),
                    &err);
    qbid_state_unlock(lock);

    if (options->json)
        print_json(result);
    else if (!output_takes_stdout(profile_outputs(options)))
        print_summary(&study, result);
    json_decref(result);
    qbid_scoring_free(study.comparison.runs[0]);
    qbid_waits_free(study.waits);
    g_array_unref(study.waited);
    g_array_unref(study.comparison.scored);
    g_ptr_array_unref(study.comparison.users);
}

void profile_waits(const profile_options_t *options, char **paths)
{
    check_options(options);
    if (options->list_options) {
        print_component_options(qbid_waits_option);
        return;
    }
    output_check(profile_outputs(options));
    /* Bad usage shows before the log is read. */
    qbid_waits_free(new_waits(options));
    log_t *log = profile_load_log(options, paths);
    study_log(options, log);
    log_free(log);
}
