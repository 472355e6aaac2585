/* The page that --report writes. */
#include "profile/profile.h"
#include "report/report.h"

#include <math.h>

#define PERIODS 40
#define LEAST_JOBS_PER_PERIOD 50
#define PLOTTED_USERS 6
#define PLOTTED_JOBS 80

static const column_t headline[] = {
    {"jobs", "Jobs scored", STYLE_NUMBER},
    {"accuracy", "Accuracy", STYLE_NUMBER, 3},
    {"mae", "Mean absolute error", STYLE_DURATION},
    {"coverage", "Ended within the bound", STYLE_PERCENT, 1},
    {0}};

static const column_t user_columns[] = {
    {"user", "User", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {"accuracy", "Accuracy", STYLE_NUMBER, 3},
    {"request_accuracy", "Accuracy of requests", STYLE_NUMBER, 3},
    {"mae", "Mean absolute error", STYLE_DURATION},
    {"coverage", "Within the bound", STYLE_PERCENT, 1},
    {0}};

static axis_t submit_axis(const log_t *log)
{
    if (log->relative_times)
        return (axis_t){"Submitted, from the start of the log", AXIS_DURATION};
    return (axis_t){"Submitted", AXIS_DATE};
}

static double accuracy_at(const prediction_t *prediction)
{
    return accuracy_of(prediction->wall_time, actual_of(prediction->job));
}

static double coverage_at(const prediction_t *prediction)
{
    return actual_of(prediction->job) <= prediction->bound;
}

/* Adds a measure's mean over periods that hold equal numbers of jobs. */
static void add_over_time(plot_t *plot, const char *name, const run_t *run,
                          double (*measure)(const prediction_t *))
{
    size_t periods = CLAMP(run->count / LEAST_JOBS_PER_PERIOD, 1, PERIODS);
    series_t *series =
        plot_series(plot, name, periods > 1 ? MARK_LINE : MARK_POINTS);
    for (size_t period = 0; period < periods; period++) {
        size_t first = run->count * period / periods;
        size_t end = run->count * (period + 1) / periods;
        if (first == end)
            continue;
        double sum = 0;
        for (size_t i = first; i < end; i++)
            sum += measure(&run->predictions[i]);
        series_add(series, run->predictions[(first + end) / 2].job->submit,
                   sum / (double)(end - first));
    }
}

static void plot_accuracy(report_t *report, const comparison_t *comparison)
{
    plot_t *plot = plot_new("Accuracy over time", PLOT_WIDE,
                            submit_axis(comparison->runs[RUN_MODEL].log),
                            (axis_t){"Mean accuracy", .low = 0, .high = 1});
    for (size_t i = 0; i < RUN_COUNT; i++)
        if (is_distinct(comparison, i))
            add_over_time(plot, comparison->models[i], &comparison->runs[i],
                          accuracy_at);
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

static void plot_coverage(report_t *report, const run_t *run, const char *model)
{
    const double promised = 0.95;
    plot_t *plot = plot_new(
        "The bound over time", PLOT_NARROW, submit_axis(run->log),
        (axis_t){"Jobs within the bound", AXIS_PERCENT, .low = 0.9, .high = 1});
    add_over_time(plot, model, run, coverage_at);
    add_guide(plot, "target", run->predictions[0].job->submit, promised,
              run->predictions[run->count - 1].job->submit, promised);
    report_plot(report, plot,
                "The bound aims to cover at least 95% of all jobs. It is "
                "advice, and never ends a job.");
}

static void plot_calibration(report_t *report, const run_t *run,
                             const char *model)
{
    plot_t *plot = plot_new(
        "Calibration of the quantiles", PLOT_NARROW,
        (axis_t){"Level of the quantile", AXIS_PERCENT, .low = 0, .high = 1},
        (axis_t){"Jobs that ended within it", AXIS_PERCENT, .low = 0,
                 .high = 1});
    series_t *series = plot_series(plot, model, MARK_LINE);
    for (size_t i = 0; i < CALIBRATION_LEVELS; i++)
        series_add(series, calibration_level(i),
                   (double)run->within_level[i] / (double)run->count);
    add_guide(plot, "ideal", 0, 0, 1, 1);
    report_plot(report, plot,
                "Above the diagonal, a quantile is on the safe side. A model "
                "that gives one number has a flat line.");
}

typedef struct user_score {
    uint32_t user;
    size_t jobs, requested;
    double accuracy, request_accuracy, error, covered;
} user_score_t;

static int compare_by_jobs(const void *left, const void *right)
{
    const user_score_t *a = left, *b = right;
    if (a->jobs != b->jobs)
        return a->jobs > b->jobs ? -1 : 1;
    return (a->user > b->user) - (a->user < b->user);
}

/* The busiest first. Release the result with g_free(). */
static user_score_t *score_users(const run_t *run)
{
    user_score_t *scores = g_new0(user_score_t, run->log->user_count);
    for (size_t i = 0; i < run->count; i++) {
        const prediction_t *prediction = &run->predictions[i];
        const log_job_t *job = prediction->job;
        user_score_t *score = &scores[job->user];
        score->user = job->user;
        score->jobs++;
        score->accuracy += accuracy_at(prediction);
        score->error += fabs(prediction->wall_time - actual_of(job));
        score->covered += coverage_at(prediction);
        if (!isnan(request_of(job))) {
            score->requested++;
            score->request_accuracy +=
                accuracy_of(request_of(job), actual_of(job));
        }
    }
    qsort(scores, run->log->user_count, sizeof *scores, compare_by_jobs);
    return scores;
}

static const char *name_of(const log_t *log, uint32_t user)
{
    const char *name = log_user(log, user);
    return *name ? name : "(unnamed)";
}

static void plot_user(report_t *report, const run_t *run,
                      const user_score_t *score)
{
    char *title = g_strdup_printf("User %s", name_of(run->log, score->user));
    plot_t *plot =
        plot_new(title, PLOT_NARROW, (axis_t){"The user's jobs, in order"},
                 (axis_t){"Wall time", AXIS_DURATION, .logarithmic = true});
    g_free(title);
    series_t *estimated = plot_series(plot, "estimated", MARK_LINE);
    series_t *real = plot_series(plot, "real", MARK_POINTS);
    series_t *requested =
        score->requested ? plot_series(plot, "requested", MARK_GUIDE) : NULL;
    size_t number = 0;
    for (size_t i = 0; i < run->count; i++) {
        const log_job_t *job = run->predictions[i].job;
        if (job->user != score->user || ++number + PLOTTED_JOBS <= score->jobs)
            continue;
        series_add(estimated, (double)number, run->predictions[i].wall_time);
        series_add(real, (double)number, actual_of(job));
        if (requested)
            series_add(requested, (double)number, request_of(job));
    }
    report_plot(report, plot, NULL);
}

static json_t *describe_user(const log_t *log, const user_score_t *score)
{
    double jobs = (double)score->jobs;
    json_t *row = json_object();
    set_text(row, "user", name_of(log, score->user));
    set_figure(row, "jobs", jobs);
    set_figure(row, "accuracy", score->accuracy / jobs);
    set_figure(row, "mae", score->error / jobs);
    set_figure(row, "coverage", score->covered / jobs);
    if (score->requested)
        set_figure(row, "request_accuracy",
                   score->request_accuracy / (double)score->requested);
    return row;
}

static void show_users(report_t *report, const run_t *run)
{
    report_heading(report, "Requested, estimated and real time");
    report_paragraph(report,
                     "The busiest users, each with their last %d jobs at most. "
                     "Each estimate was made at the job's submit.",
                     PLOTTED_JOBS);
    user_score_t *scores = score_users(run);
    json_t *rows = json_array();
    for (size_t i = 0; i < run->log->user_count && scores[i].jobs; i++) {
        if (i < PLOTTED_USERS)
            plot_user(report, run, &scores[i]);
        json_array_append_new(rows, describe_user(run->log, &scores[i]));
    }
    report_heading(report, "Users, the busiest first");
    report_table(report, user_columns, rows);
    json_decref(rows);
    g_free(scores);
}

void profile_write_page(const char *path, const comparison_t *comparison,
                        const json_t *result)
{
    const run_t *run = &comparison->runs[RUN_MODEL];
    const char *model = comparison->models[RUN_MODEL];
    char *subject =
        g_strdup_printf("%s, with the %s model", run->log->title, model);
    report_t *report = report_new("Run-time forecasts", subject);
    g_free(subject);
    if (run->count) {
        report_facts(report, headline, result);
        report_table(report, score_columns, json_object_get(result, "scores"));
        char *legend = g_strdelimit(g_strdup(score_legend), "\n", ' ');
        report_paragraph(report,
                         "%sThe model last2 takes the mean of the user's last "
                         "two jobs, and request believes the user.",
                         legend);
        g_free(legend);
        report_heading(report, "How far the forecasts can be trusted");
        plot_accuracy(report, comparison);
        plot_coverage(report, run, model);
        plot_calibration(report, run, model);
        show_users(report, run);
    } else {
        report_paragraph(report, "The log has no new job to score.");
    }
    report_finish(report, path);
}
