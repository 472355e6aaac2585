/* The tables of a replay, which the terminal and the page share. */
#include "common/errors.h"
#include "replay/replay.h"
#include "report/report.h"

#define ROWS_PRINTED 8
#define USERS_PRINTED 5

static const term_t planner_terms[] = {
    {AS_LOGGED, "The waits that the log itself records."},
    {"site", "The model of the site's own scheduler: Slurm's priorities, main "
             "pass and backfill."},
    {"easy", "Textbook backfilling: in order of arrival, with one reservation, "
             "by requests."},
    {"easy++",
     "The same with forecasts, and the shortest job backfilled first."},
    {"default", "This library's planner: small jobs first, by forecasts, and "
                "no job starves."},
    {"satisfaction", "The order that should satisfy the users most."},
    {"slurm", "The site's scheduler, steered by qbid slurm steer."},
};

static const column_t planner_columns[] = {
    {"planner", "Planner", STYLE_TEXT},
    {"mean_wait", "Mean wait", STYLE_DURATION},
    {"longest_wait", "Longest wait", STYLE_DURATION},
    {"slowdown", "Mean slowdown", STYLE_NUMBER, 1,
     .meaning = "A job's (wait + run) / max(run, 10 s), and at least 1."},
    {"unshaken_slowdown", "First run", STYLE_NUMBER, 1,
     .meaning = "The mean slowdown of the run with the logged submit times."},
    {"model", "Forecasts", STYLE_TEXT},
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

static const column_t trust_columns[] = {
    {"name", "Partition", STYLE_TEXT},
    {"logged_wait", "Mean wait: log", STYLE_DURATION},
    {"model_wait", "Mean wait: site", STYLE_DURATION,
     .unit_key = "logged_wait"},
    {"close", "Within a factor of 2", STYLE_TEXT},
    {"jobs", "Jobs", STYLE_NUMBER},
    {0},
};

static const column_t node_columns[] = {
    {"first", "Nodes such as", STYLE_TEXT}, {"nodes", "Nodes", STYLE_NUMBER},
    {"cpus", "Processors", STYLE_NUMBER},   {"memory", "Memory", STYLE_BYTES},
    {"gpus", "GPUs", STYLE_NUMBER},         {0},
};

static const column_t partition_columns[] = {
    {"name", "Partition", STYLE_TEXT},
    {"cpus", "Processors", STYLE_NUMBER},
    {"gpus", "GPUs", STYLE_NUMBER},
    {0},
};

static const column_t limit_columns[] = {
    {"holder", "Limit for", STYLE_TEXT},
    {"resource", "On", STYLE_TEXT},
    {"amount", "At most", STYLE_NUMBER,
     .meaning = "Memory is in bytes. A dash is no limit."},
    {0},
};

static void show_table(report_t *report, const column_t *columns,
                       const json_t *rows, size_t most_printed)
{
    if (json_array_size(rows) == 0)
        return;
    if (report) {
        report_table(report, columns, rows);
    } else {
        print_first_rows(columns, rows, most_printed);
        putchar('\n');
    }
}

static void show_paragraph(report_t *report, const char *text)
{
    if (report) {
        report_paragraph(report, "%s", text);
    } else {
        print_paragraph(text);
        putchar('\n');
    }
}

static void show_sentences(report_t *report, const char *opening,
                           const json_t *sentences)
{
    GString *text = g_string_new(opening);
    for (size_t i = 0; i < json_array_size(sentences); i++)
        g_string_append_printf(text, "%s%s", text->len ? " " : "",
                               json_string_value(json_array_get(sentences, i)));
    if (json_array_size(sentences) > 0)
        show_paragraph(report, text->str);
    g_string_free(text, TRUE);
}

void show_trust(report_t *report, const json_t *result)
{
    const json_t *trust = json_object_get(result, "trust");
    const json_t *partitions = json_object_get(trust, "by_partition");
    show_sentences(report, "", json_object_get(trust, "notes"));
    show_sentences(report, "These are the likely causes of the difference.",
                   json_object_get(trust, "causes"));
    if (report || json_array_size(partitions) > 1)
        show_table(report, trust_columns, partitions, ROWS_PRINTED);
}

void show_site(report_t *report, const json_t *result)
{
    const json_t *site = json_object_get(result, "site");
    show_sentences(report, "", json_object_get(result, "setting"));
    /* An administrator knows their own file, so a terminal does not repeat it.
     */
    if (!report && g_str_equal(get_text(json_object_get(result, "workload"),
                                        "cpus_source"),
                               "cluster"))
        return;
    show_table(report, node_columns, json_object_get(site, "nodes"),
               ROWS_PRINTED);
    show_table(report, partition_columns, json_object_get(site, "partitions"),
               ROWS_PRINTED);
    show_table(report, limit_columns, json_object_get(site, "limits"),
               ROWS_PRINTED);
}

static bool has_run(const json_t *planners, const char *name)
{
    for (size_t i = 0; i < json_array_size(planners); i++) {
        const char *label = get_text(json_array_get(planners, i), "planner");
        if (g_str_has_prefix(label, name) &&
            strcspn(label, ",") == strlen(name))
            return true;
    }
    return false;
}

void show_planners(report_t *report, const json_t *result)
{
    const json_t *planners = json_object_get(result, "planners");
    term_t terms[G_N_ELEMENTS(planner_terms) + 1] = {{0}};
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(planner_terms); i++)
        if (has_run(planners, planner_terms[i].name))
            terms[count++] = planner_terms[i];
    show_table(report, planner_columns, planners, SIZE_MAX);
    if (report) {
        report_terms(report, terms);
    } else {
        print_terms(terms);
        print_meanings(planner_columns);
        putchar('\n');
    }
    if (!json_is_true(json_object_get(result, "simulated_users")))
        return;
    show_paragraph(
        report,
        "The users are simulated: each wants a short wait, a deadline or "
        "results by "
        "morning. Satisfaction runs from 0 to 1, and the intervals are 95%.");
    show_table(report, satisfaction_columns, planners, SIZE_MAX);
}

static void show_changes(report_t *report, const json_t *comparison,
                         const char *heading, const json_t *rows,
                         size_t most_printed)
{
    char *headings[4];
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        headings[i] =
            g_strconcat(i < 2 ? "Wait: " : "Slowdown: ",
                        get_text(comparison, i % 2 ? "after" : "before"), NULL);
    column_t columns[] = {
        {"name", heading, STYLE_TEXT},
        {"change_percent", "Change %", STYLE_SIGNED},
        {"wait_before", headings[0], STYLE_DURATION},
        {"wait_after", headings[1], STYLE_DURATION, .unit_key = "wait_before"},
        {"slowdown_before", headings[2], STYLE_NUMBER, 1},
        {"slowdown_after", headings[3], STYLE_NUMBER, 1},
        {"jobs", "Jobs", STYLE_NUMBER},
        {0},
    };
    if (!json_object_get(json_array_get(rows, 0), "jobs"))
        columns[G_N_ELEMENTS(columns) - 2] = (column_t){0};
    show_table(report, columns, rows, most_printed);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        g_free(headings[i]);
}

void show_groups(report_t *report, const json_t *comparison)
{
    const term_t groupings[] = {
        {"by_percentile", "Percentile"}, {"by_cpus", "Processors"},
        {"by_run_time", "Run time"},     {"by_partition", "Partition"},
        {"by_share", "User's share"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++) {
        const json_t *rows = json_object_get(comparison, groupings[i].name);
        if (json_array_size(rows) > 1)
            show_changes(report, comparison, groupings[i].meaning, rows,
                         2 * (size_t)ROWS_PRINTED);
    }
}

/* Those whose wait changes most come first. */
static void show_users_who(report_t *report, const json_t *comparison,
                           const char *verdict, const char *heading)
{
    const json_t *users = json_object_get(comparison, "by_user");
    size_t count = json_array_size(users);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *row = json_array_get(
            users, g_str_equal(verdict, "loses") ? count - 1 - i : i);
        if (g_str_equal(get_text(row, "verdict"), verdict))
            json_array_append(rows, row);
    }
    show_changes(report, comparison, heading, rows, USERS_PRINTED);
    json_decref(rows);
}

void show_users(report_t *report, const json_t *comparison)
{
    char *text = g_strdup_printf(
        "The mean wait falls for %s and rises for %s. For %s it stays within "
        "5%% or a minute.",
        count_words(get_figure(comparison, "users_gaining"), "user"),
        number_words(get_figure(comparison, "users_losing"), 0),
        number_words(get_figure(comparison, "users_same"), 0));
    show_paragraph(report, text);
    g_free(text);
    show_users_who(report, comparison, "gains", "User who gains");
    show_users_who(report, comparison, "loses", "User who loses");
    if (report)
        show_users_who(report, comparison, "same", "User who does neither");
}

void print_replay(const json_t *result)
{
    print_answer(result);
    show_trust(NULL, result);
    show_site(NULL, result);
    show_planners(NULL, result);
    const json_t *comparison = json_object_get(result, "comparison");
    if (json_is_null(comparison))
        return;
    printf("Who gains and who loses with %s in place of %s\n\n",
           get_text(comparison, "after"), get_text(comparison, "before"));
    show_groups(NULL, comparison);
    show_users(NULL, comparison);
}
