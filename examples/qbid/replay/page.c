/* The page of --report. */
#include "replay/replay.h"
#include "report/report.h"

#include <math.h>

static void plot_planners(report_t *report, const json_t *planners,
                          const char *title, const char *key, axis_t axis)
{
    axis.from_zero = true;
    plot_t *plot = plot_new_bars(title, PLOT_NARROW, axis);
    series_t *series = plot_series(plot, NULL, MARK_BARS);
    for (size_t i = 0; i < json_array_size(planners); i++) {
        const json_t *planner = json_array_get(planners, i);
        series_add_bar(series, get_text(planner, "planner"),
                       get_figure(planner, key), 0);
    }
    report_plot(report, plot, NULL);
}

static void add_distribution(plot_t *plot, const json_t *planner)
{
    const json_t *marks = json_object_get(planner, "waits_beyond");
    series_t *series =
        plot_series(plot, get_text(planner, "planner"), MARK_LINE);
    for (size_t mark = 0; mark < json_array_size(marks); mark++)
        series_add(series, get_figure(json_array_get(marks, mark), "wait"),
                   get_figure(json_array_get(marks, mark), "share"));
}

/* The two that are compared and the log have the same colours in every plot. */
static size_t colour_of(const study_t *study, const char *label)
{
    const candidate_t *const first[] = {study->before, study->after,
                                        study->logged};
    size_t colour = 0;
    while (colour < G_N_ELEMENTS(first) &&
           !g_str_equal(first[colour]->label, label))
        colour++;
    return colour;
}

static void plot_distribution(report_t *report, const study_t *study,
                              const json_t *planners)
{
    plot_t *plot = plot_new(
        "The distribution of waits", PLOT_WIDE,
        (axis_t){"Wait", AXIS_DURATION, .logarithmic = true},
        (axis_t){"Jobs that wait longer", AXIS_PERCENT, .from_zero = true});
    for (size_t colour = 0; colour <= colour_of(study, ""); colour++)
        for (size_t i = 0; i < json_array_size(planners); i++)
            if (colour_of(study, get_text(json_array_get(planners, i),
                                          "planner")) == colour)
                add_distribution(plot, json_array_get(planners, i));
    report_plot(report, plot,
                "Lower is better. A line begins at the share of jobs that "
                "wait at all, and ends at the longest wait.");
}

static void plot_groups(report_t *report, const json_t *comparison,
                        const char *title, const char *key)
{
    plot_t *plot =
        plot_new_bars(title, PLOT_NARROW,
                      (axis_t){"Mean wait", AXIS_DURATION, .from_zero = true});
    series_t *before =
        plot_series(plot, get_text(comparison, "before"), MARK_BARS);
    series_t *after =
        plot_series(plot, get_text(comparison, "after"), MARK_BARS);
    const json_t *rows = json_object_get(comparison, key);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = get_text(row, "name");
        series_add_bar(before, name, get_figure(row, "wait_before"), 0);
        series_add_bar(after, name, get_figure(row, "wait_after"), 0);
    }
    report_plot(report, plot, NULL);
}

static void plot_users(report_t *report, const json_t *comparison)
{
    char *x = g_strconcat("Mean wait: ", get_text(comparison, "before"), NULL);
    char *y = g_strconcat("Mean wait: ", get_text(comparison, "after"), NULL);
    plot_t *plot = plot_new("Each user's mean wait", PLOT_WIDE,
                            (axis_t){x, AXIS_DURATION, .logarithmic = true},
                            (axis_t){y, AXIS_DURATION, .logarithmic = true});
    series_t *points = plot_series(plot, "a user", MARK_POINTS);
    const json_t *users = json_object_get(comparison, "by_user");
    double longest = 1;
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        double before = fmax(get_figure(user, "wait_before"), 1);
        series_add(points, before, fmax(get_figure(user, "wait_after"), 1));
        longest = fmax(longest, before);
    }
    series_t *same = plot_series(plot, "no change", MARK_GUIDE);
    series_add(same, 1, 1);
    series_add(same, longest, longest);
    report_plot(report, plot,
                "Users below the line gain. Shorter waits are drawn as 1 s.");
    g_free(x);
    g_free(y);
}

static void add_jobs(const study_t *study, const candidate_t *candidate,
                     plot_t *use, plot_t *queue)
{
    bool dated = !study->log->info.relative_times;
    double origin = dated ? 0 : scheduled(study->logged, QBID_REPLAY_SUBMIT, 0);
    double cpus =
        candidate->what_if ? study->changed_info.cpus : study->info.cpus;
    series_t *running = plot_series(use, candidate->label, MARK_USE);
    series_t *waiting = plot_series(queue, candidate->label, MARK_USE);
    for (size_t job = 0; job < study->info.jobs; job++) {
        double start = scheduled(candidate, QBID_REPLAY_START, job) - origin;
        if (isnan(start))
            continue;
        series_add_span(running, start,
                        scheduled(candidate, QBID_REPLAY_END, job) - origin,
                        scheduled(candidate, QBID_REPLAY_CPUS, job) / cpus);
        series_add_span(
            waiting, scheduled(candidate, QBID_REPLAY_ELIGIBLE, job) - origin,
            start, 1);
    }
}

static void plot_use(report_t *report, const study_t *study)
{
    const axis_t time =
        study->log->info.relative_times
            ? (axis_t){"Time since the first job", AXIS_DURATION}
            : (axis_t){"Date", AXIS_DATE};
    plot_t *use = plot_new(
        "Use over time", PLOT_WIDE, time,
        (axis_t){"Processors in use", AXIS_PERCENT, .from_zero = true});
    plot_t *queue =
        plot_new("The queue over time", PLOT_WIDE, time,
                 (axis_t){"Waiting jobs", AXIS_NUMBER, .from_zero = true});
    add_jobs(study, study->before, use, queue);
    add_jobs(study, study->after, use, queue);
    if (study->before != study->logged && first_run(study->logged).started > 0)
        add_jobs(study, study->logged, use, queue);
    report_plot(report, use,
                "Where the log is above 100%, its runs overlap or the machine "
                "was larger.");
    report_plot(report, queue,
                "Where the log's queue is long and the model's is not, the "
                "model lacks something.");
}

static void report_comparison(report_t *report, const json_t *comparison)
{
    char *heading = g_strdup_printf(
        "Who gains and who loses with %s in place of %s",
        get_text(comparison, "after"), get_text(comparison, "before"));
    report_heading(report, heading);
    g_free(heading);
    plot_groups(report, comparison, "By processors", "by_cpus");
    plot_groups(report, comparison, "By run time", "by_run_time");
    show_groups(report, comparison);
    report_heading(report, "Users");
    plot_users(report, comparison);
    show_users(report, comparison);
}

void write_replay_report(const study_t *study, const json_t *result,
                         const char *path)
{
    const json_t *planners = json_object_get(result, "planners");
    report_t *report =
        report_new("The log, scheduled again", study->log->title);
    report_answer(report, result);
    report_heading(report, "How close the model is to the log");
    show_trust(report, result);
    plot_use(report, study);
    report_heading(report, "The site");
    show_site(report, result);
    report_heading(report, "The planners");
    show_planners(report, result);
    plot_planners(report, planners, "Wait", "mean_wait",
                  (axis_t){"Mean wait", AXIS_DURATION});
    plot_planners(report, planners, "Slowdown", "slowdown",
                  (axis_t){"Mean bounded slowdown", AXIS_NUMBER});
    plot_distribution(report, study, planners);
    const json_t *comparison = json_object_get(result, "comparison");
    if (!json_is_null(comparison))
        report_comparison(report, comparison);
    report_finish(report, path);
}
