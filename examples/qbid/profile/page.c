/* The page that --report writes. */
#include "common/units.h"
#include "profile/profile.h"
#include "report/report.h"

#include <math.h>

#define PERIODS 40
#define LEAST_JOBS_PER_PERIOD 50
#define PLOTTED_USERS 6
#define PLOTTED_JOBS 80

static axis_t submit_axis(const log_t *log)
{
    if (log->info.relative_times)
        return (axis_t){"Submitted, from the start of the log", AXIS_DURATION};
    return (axis_t){"Submitted", AXIS_DATE};
}

static double submit_of(const comparison_t *comparison, size_t scored)
{
    return qbid_workload_number(
        comparison->log->workload,
        g_array_index(comparison->scored, uint32_t, scored),
        QBID_COLUMN_SUBMIT);
}

static const char *run_name(const comparison_t *comparison, size_t run)
{
    const qbid_profiler_t *profiler = comparison->profilers[run];
    return profiler ? qbid_profiler_model(profiler) : "forecast";
}

/* Adds one of a run's scores over periods that hold equal numbers of jobs. */
static void add_over_time(plot_t *plot, const comparison_t *comparison,
                          size_t run, const char *key)
{
    size_t count = comparison->scored->len;
    size_t periods = CLAMP(count / LEAST_JOBS_PER_PERIOD, 1, PERIODS);
    series_t *series = plot_series(plot, run_name(comparison, run),
                                   periods > 1 ? MARK_LINE : MARK_POINTS);
    for (size_t period = 0; period < periods; period++) {
        size_t first = count * period / periods;
        size_t end = count * (period + 1) / periods;
        json_t *score = describe_score(
            comparison->runs[run],
            &g_array_index(comparison->scored, uint32_t, first), end - first);
        series_add(series, submit_of(comparison, (first + end) / 2),
                   get_figure(score, key));
        json_decref(score);
    }
}

static void plot_accuracy(report_t *report, const comparison_t *comparison)
{
    plot_t *plot =
        plot_new("Accuracy over time", PLOT_WIDE, submit_axis(comparison->log),
                 (axis_t){"Mean accuracy", .low = 0, .high = 1});
    for (size_t i = 0; i < comparison->count; i++)
        add_over_time(plot, comparison, i, "accuracy");
    report_plot(report, plot,
                "Higher is better. Each point is the mean over the same "
                "number of consecutive jobs.");
}

static void add_guide(plot_t *plot, const char *name, double from_x,
                      double from_y, double to_x, double to_y)
{
    series_t *guide = plot_series(plot, name, MARK_GUIDE);
    series_add(guide, from_x, from_y);
    series_add(guide, to_x, to_y);
}

static void plot_coverage(report_t *report, const comparison_t *comparison)
{
    double promised = comparison->options->target->promised;
    plot_t *plot = plot_new("The bound over time", PLOT_NARROW,
                            submit_axis(comparison->log),
                            (axis_t){"Jobs within the bound", AXIS_PERCENT,
                                     .low = 2 * promised - 1, .high = 1});
    add_over_time(plot, comparison, 0, "coverage");
    add_guide(plot, "target", submit_of(comparison, 0), promised,
              submit_of(comparison, comparison->scored->len - 1), promised);
    report_plot(report, plot,
                "The dashed line is the share of all jobs that the bound aims "
                "to cover. The bound is advice, and never ends a job.");
}

static void plot_calibration(report_t *report, const qbid_scoring_info_t *info,
                             const char *model)
{
    plot_t *plot = plot_new(
        "Calibration of the quantiles", PLOT_NARROW,
        (axis_t){"Level of the quantile", AXIS_PERCENT, .low = 0, .high = 1},
        (axis_t){"Jobs within it", AXIS_PERCENT, .low = 0, .high = 1});
    series_t *series = plot_series(plot, model, MARK_LINE);
    for (int i = 0; i < QBID_SCORING_LEVELS; i++)
        series_add(series, (i + 1.0) / (QBID_SCORING_LEVELS + 1),
                   (double)info->within[i] / (double)info->scored);
    add_guide(plot, "ideal", 0, 0, 1, 1);
    report_plot(report, plot,
                "Above the diagonal, a quantile is on the safe side. A model "
                "that gives one number has a flat line.");
}

void profile_plot_trust(report_t *report, const comparison_t *comparison)
{
    report_heading(report, "How far the forecasts can be trusted");
    plot_accuracy(report, comparison);
    plot_coverage(report, comparison);
    plot_calibration(report, &comparison->info, run_name(comparison, 0));
}

static void plot_user(report_t *report, const comparison_t *comparison,
                      const char *name, const GArray *jobs)
{
    static const struct {
        const char *name;
        qbid_scoring_column_t column;
        mark_t mark;
    } lines[] = {{"estimated", QBID_SCORING_PREDICTED, MARK_LINE},
                 {"real", QBID_SCORING_ACTUAL, MARK_POINTS},
                 {"requested", QBID_SCORING_REQUESTED, MARK_GUIDE}};
    bool is_memory = comparison->options->target->style == STYLE_BYTES;
    char *title = g_strdup_printf("User %s", name);
    plot_t *plot = plot_new(
        title, PLOT_NARROW, (axis_t){"The user's jobs, in order"},
        (axis_t){is_memory ? "MiB" : "Time",
                 is_memory ? AXIS_NUMBER : AXIS_DURATION, .logarithmic = true});
    g_free(title);
    for (size_t line = 0; line < G_N_ELEMENTS(lines); line++) {
        const double *values =
            qbid_scoring_column(comparison->runs[0], lines[line].column);
        series_t *series = NULL;
        for (guint i = jobs->len - MIN(jobs->len, PLOTTED_JOBS); i < jobs->len;
             i++) {
            double value = values[g_array_index(jobs, uint32_t, i)];
            if (!series && !isnan(value))
                series = plot_series(plot, lines[line].name, lines[line].mark);
            if (series)
                series_add(series, i + 1, is_memory ? value / MIB : value);
        }
    }
    report_plot(report, plot, NULL);
}

static void show_users(report_t *report, const comparison_t *comparison,
                       const json_t *rows)
{
    const column_t columns[] = {
        {"user", "User", STYLE_TEXT},
        {"jobs", "Jobs", STYLE_NUMBER},
        {"accuracy", "Accuracy", STYLE_NUMBER, 3},
        {"request_accuracy", "Accuracy of requests", STYLE_NUMBER, 3},
        {"mae", "Mean absolute error", comparison->options->target->style},
        {"coverage", "Within the bound", STYLE_PERCENT, 1},
        {0}};
    report_heading(report, "Requests, estimates and real values");
    report_paragraph(report,
                     "The busiest users, each with their last %d jobs at most. "
                     "Each estimate was made at the job's %s.",
                     PLOTTED_JOBS, comparison->options->moment);
    double worse = 0, jobs = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (i < PLOTTED_USERS)
            plot_user(report, comparison, get_text(row, "user"),
                      comparison->users->pdata[i]);
        if (get_figure(row, "accuracy") < get_figure(row, "request_accuracy")) {
            worse++;
            jobs += get_figure(row, "jobs");
        }
    }
    report_heading(report, "Users, the busiest first");
    if (worse > 0)
        report_paragraph(report,
                         "For %s of %s, who ran %s of the jobs, the forecasts "
                         "are less accurate than their own requests.",
                         number_words(worse, 0),
                         count_words((double)json_array_size(rows), "user"),
                         percent_words(jobs / (double)comparison->info.scored));
    report_table(report, columns, rows);
}

static void show_scores(report_t *report, const profile_target_t *target,
                        const json_t *result)
{
    const column_t headline[] = {
        {"jobs", "Jobs scored", STYLE_NUMBER},
        {"accuracy", "Accuracy", STYLE_NUMBER, 3},
        {"mae", "Mean absolute error", target->style},
        {"coverage", "Within the bound", STYLE_PERCENT, 1},
        {0}};
    report_facts(report, headline, result);
    column_t *columns = score_columns(target, false);
    report_table(report, columns, json_object_get(result, "scores"));
    report_terms(report, model_terms);
    g_free(columns);
}

void profile_write_page(const char *path, const comparison_t *comparison,
                        const json_t *result)
{
    const char *model = get_text(result, "model");
    char *subject =
        g_strdup_printf("%s, with the %s model", comparison->log->title, model);
    report_t *report = report_new(comparison->options->target->title, subject);
    g_free(subject);
    report_answer(report, result);
    if (comparison->info.scored) {
        show_scores(report, comparison->options->target, result);
        profile_plot_trust(report, comparison);
        show_users(report, comparison, json_object_get(result, "users"));
    }
    report_finish(report, path);
}
