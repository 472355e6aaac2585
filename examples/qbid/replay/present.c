/* The result of a replay, for people. */
#include "common/errors.h"
#include "replay/replay.h"
#include "report/report.h"

#include <math.h>

/* Of the users who gain, and again of those who lose. */
#define USERS_PRINTED 5
#define USERS_REPORTED 15

static const column_t planner_columns[] = {
    {"planner", "Planner", STYLE_TEXT},
    {"model", "Forecasts", STYLE_TEXT},
    {"slowdown", "Mean slowdown", STYLE_NUMBER, 1},
    {"unshaken_slowdown", "Unshaken", STYLE_NUMBER, 1},
    {"mean_wait", "Mean wait", STYLE_DURATION},
    {"longest_wait", "Longest wait", STYLE_DURATION},
    {0},
};

static const column_t satisfaction_columns[] = {
    {"planner", "Planner", STYLE_TEXT},
    {"satisfaction", "Satisfaction", STYLE_NUMBER, 3, "satisfaction_margin"},
    {"lowest_tenth_of_users", "Lowest tenth of users", STYLE_NUMBER, 3,
     "lowest_tenth_of_users_margin"},
    {"lowest_tenth_of_jobs", "Lowest tenth of jobs", STYLE_NUMBER, 3,
     "lowest_tenth_of_jobs_margin"},
    {0},
};

static const char slowdown_note[] =
    "Slowdown is (wait + run) / max(run, 10 s), and at least 1.";

static const char satisfaction_note[] =
    "The users are simulated: each wants a short wait, a deadline or results "
    "by morning.\nSatisfaction runs from 0 to 1; intervals are 95%.";

/* Use g_free. */
static char *format_at(const json_t *object, const char *key, style_t style)
{
    const column_t column = {key, NULL, style};
    return cell_text(&column, object);
}

/* Use g_free. */
static char *describe_setting(const json_t *result)
{
    const json_t *workload = json_object_get(result, "workload");
    char *jobs = format_at(workload, "jobs", STYLE_NUMBER);
    char *cpus = format_at(workload, "cpus", STYLE_NUMBER);
    char *request = format_at(workload, "assumed_request", STYLE_DURATION);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s jobs on %s processors, at a load of %.0f%%.\n",
                    jobs, cpus, 100 * get_figure(workload, "load"));
    if (strcmp(get_text(workload, "cpus_source"), "peak use") == 0)
        g_string_append(text, "The machine's size is the log's peak use; "
                              "--cpus sets another.\n");
    if (json_object_get(workload, "assumed_request"))
        g_string_append_printf(text,
                               "Jobs without a requested time ask for %s, the "
                               "longest run in the log.\n",
                               request);
    if (get_figure(result, "seeds") > 1)
        g_string_append_printf(text,
                               "Means of %.0f runs, all but one with submit "
                               "times shaken by up to a minute.\n",
                               get_figure(result, "seeds"));
    g_free(jobs);
    g_free(cpus);
    g_free(request);
    return g_string_free(text, FALSE);
}

/* Use g_free. */
static char *describe_verdicts(const json_t *comparison)
{
    return g_strdup_printf(
        "Users whose mean wait falls: %.0f; rises: %.0f; stays within 5%% or "
        "a minute: %.0f.",
        get_figure(comparison, "users_gaining"),
        get_figure(comparison, "users_losing"),
        get_figure(comparison, "users_same"));
}

/* The first users of the list, or the last ones, who have this verdict. */
static json_t *extreme_users(const json_t *comparison, const char *verdict,
                             size_t most)
{
    const json_t *users = json_object_get(comparison, "by_user");
    size_t count = json_array_size(users);
    bool from_end = strcmp(verdict, "loses") == 0;
    json_t *rows = json_array();
    for (size_t i = 0; i < count && i < most; i++) {
        json_t *row = json_array_get(users, from_end ? count - 1 - i : i);
        if (strcmp(get_text(row, "verdict"), verdict) == 0)
            json_array_append(rows, row);
    }
    return rows;
}

/* Prints the table if there is no report. */
static void show_changes(report_t *report, const json_t *comparison,
                         const char *heading, const json_t *rows)
{
    if (json_array_size(rows) == 0)
        return;
    const char *after = get_text(comparison, "after");
    char *wait = g_strconcat("Wait: ", get_text(comparison, "before"), NULL);
    char *slowdown =
        g_strconcat("Slowdown: ", get_text(comparison, "before"), NULL);
    column_t columns[] = {
        {"name", heading, STYLE_TEXT},
        {"wait_before", wait, STYLE_DURATION},
        {"wait_after", after, STYLE_DURATION},
        {"change_percent", "Change %", STYLE_SIGNED},
        {"slowdown_before", slowdown, STYLE_NUMBER, 1},
        {"slowdown_after", after, STYLE_NUMBER, 1},
        {"jobs", "Jobs", STYLE_NUMBER},
        {0},
    };
    if (!json_object_get(json_array_get(rows, 0), "jobs"))
        columns[G_N_ELEMENTS(columns) - 2] = (column_t){0};
    if (report) {
        report_table(report, columns, rows);
    } else {
        putchar('\n');
        print_table(columns, rows);
    }
    g_free(wait);
    g_free(slowdown);
}

static void show_groups(report_t *report, const json_t *comparison)
{
    show_changes(report, comparison, "Percentile",
                 json_object_get(comparison, "by_percentile"));
    show_changes(report, comparison, "Processors",
                 json_object_get(comparison, "by_cpus"));
    show_changes(report, comparison, "Run time",
                 json_object_get(comparison, "by_run_time"));
}

static void show_users(report_t *report, const json_t *comparison, size_t most)
{
    json_t *gaining = extreme_users(comparison, "gains", most);
    json_t *losing = extreme_users(comparison, "loses", most);
    show_changes(report, comparison, "User who gains", gaining);
    show_changes(report, comparison, "User who loses", losing);
    json_decref(gaining);
    json_decref(losing);
}

void print_replay(const json_t *result)
{
    const json_t *planners = json_object_get(result, "planners");
    char *setting = describe_setting(result);
    char *title =
        format_at(json_object_get(result, "log"), "title", STYLE_TEXT);
    printf("%s: %s%s\n\n", title, setting, slowdown_note);
    g_free(title);
    g_free(setting);
    print_table(planner_columns, planners);
    if (json_is_true(json_object_get(result, "simulated_users"))) {
        printf("\n%s\n\n", satisfaction_note);
        print_table(satisfaction_columns, planners);
    }
    const json_t *comparison = json_object_get(result, "comparison");
    if (json_is_null(comparison))
        return;
    printf("\nWho gains and who loses with %s in place of %s\n",
           get_text(comparison, "after"), get_text(comparison, "before"));
    show_groups(NULL, comparison);
    char *verdicts = describe_verdicts(comparison);
    printf("\n%s\n", verdicts);
    g_free(verdicts);
    show_users(NULL, comparison, USERS_PRINTED);
}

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

static void plot_distribution(report_t *report, const json_t *planners)
{
    plot_t *plot = plot_new(
        "The distribution of waits", PLOT_WIDE,
        (axis_t){"Wait", AXIS_DURATION, .logarithmic = true},
        (axis_t){"Jobs that wait longer", AXIS_PERCENT, .from_zero = true});
    size_t count = json_array_size(planners);
    /* The log comes last, so that easy has the same colour in every plot. */
    for (size_t i = 1; i <= count; i++) {
        const json_t *planner = json_array_get(planners, i % count);
        const json_t *marks = json_object_get(planner, "waits_beyond");
        series_t *series =
            plot_series(plot, get_text(planner, "planner"), MARK_LINE);
        for (size_t mark = 0; mark < json_array_size(marks); mark++)
            series_add(series, get_figure(json_array_get(marks, mark), "wait"),
                       get_figure(json_array_get(marks, mark), "share"));
    }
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
    char *verdicts = describe_verdicts(comparison);
    report_paragraph(report, "%s", verdicts);
    g_free(verdicts);
    plot_users(report, comparison);
    show_users(report, comparison, USERS_REPORTED);
}

void write_replay_report(const json_t *result, const char *path)
{
    const json_t *planners = json_object_get(result, "planners");
    report_t *report =
        report_new("The log, scheduled again",
                   get_text(json_object_get(result, "log"), "title"));
    char *setting = describe_setting(result);
    report_paragraph(report, "%s%s", g_strdelimit(setting, "\n", ' '),
                     slowdown_note);
    g_free(setting);
    report_table(report, planner_columns, planners);
    plot_planners(report, planners, "Slowdown", "slowdown",
                  (axis_t){"Mean bounded slowdown", AXIS_NUMBER});
    plot_planners(report, planners, "Wait", "mean_wait",
                  (axis_t){"Mean wait", AXIS_DURATION});
    plot_distribution(report, planners);
    if (json_is_true(json_object_get(result, "simulated_users"))) {
        char *note = g_strdelimit(g_strdup(satisfaction_note), "\n", ' ');
        report_heading(report, "Satisfaction");
        report_paragraph(report, "%s", note);
        report_table(report, satisfaction_columns, planners);
        g_free(note);
    }
    const json_t *comparison = json_object_get(result, "comparison");
    if (!json_is_null(comparison))
        report_comparison(report, comparison);
    report_finish(report, path);
}
