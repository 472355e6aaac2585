#include "advise/present.h"

#include "advise/result.h"
#include "report/report.h"

#include <math.h>

#define PRINTED_GROUPS 10
#define PRINTED_KINDS 20
#define PLOTTED_USERS 12

static const term_t verdicts[] = {
    {"lower", "Ask for less, for up to " G_STRINGIFY(
                  QBID_ADVICE_JOBS) " jobs at a time. A very different input "
                                    "may need more."},
    {"raise", "Recent jobs of this kind needed more than they had."},
    {"keep", "No request that is much smaller is safe."},
    {"withheld", "Too few jobs of this kind have ended well, or they have no "
                 "limit and a very wide forecast."},
    {0}};

typedef struct advise_resource {
    const char *key, *title, *wasted, *to_gain;
    bool is_time;
} advise_resource_t;

static const advise_resource_t resources[] = {
    {"time", "Time to ask for", "Wasted core-hours", "Core-hours to gain",
     true},
    {"memory", "Memory to ask for, in all", "Wasted GiB-hours",
     "GiB-hours to gain", false}};

/* A table goes to the page if there is one, and else to standard output. */
static void show_table(report_t *report, const char *title, const column_t *all,
                       json_t *rows, size_t most)
{
    GArray *columns = g_array_new(TRUE, TRUE, sizeof *all);
    for (; all->key; all++) {
        bool is_used = false;
        for (size_t i = 0; i < json_array_size(rows) && !is_used; i++) {
            const json_t *cell =
                json_object_get(json_array_get(rows, i), all->key);
            is_used = cell && !json_is_null(cell);
        }
        if (is_used)
            g_array_append_val(columns, *all);
    }
    if (columns->len && report) {
        report_heading(report, title);
        report_table(report, &g_array_index(columns, column_t, 0), rows);
    } else if (columns->len) {
        printf("%s\n", title);
        print_first_rows(&g_array_index(columns, column_t, 0), rows, most);
        putchar('\n');
    }
    g_array_unref(columns);
    json_decref(rows);
}

static const char to_gain_meaning[] =
    "How much less these jobs would have asked for, at today's advice.";
static const char too_little_meaning[] =
    "The jobs that the advice at their submit would have cut short, of those "
    "that it told to ask for less.";

static void show_groups(report_t *report, const json_t *groups, const char *key,
                        const char *heading, const char *title)
{
    const column_t columns[] = {
        {key, heading, STYLE_TEXT},
        {"jobs", "Jobs", STYLE_NUMBER},
        {"time_wasted", resources[0].wasted, STYLE_NUMBER},
        {"time_to_gain", resources[0].to_gain, STYLE_NUMBER,
         .meaning = to_gain_meaning},
        {"memory_wasted", resources[1].wasted, STYLE_NUMBER},
        {"memory_to_gain", resources[1].to_gain, STYLE_NUMBER},
        {0}};
    if (json_array_size(groups) < 2)
        return;
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        json_t *row = json_pack("{ss}", key, get_text(group, key));
        set_figure(row, "jobs",
                   get_figure(json_object_get(group, "time"), "jobs"));
        for (size_t n = 0; n < G_N_ELEMENTS(resources); n++) {
            const json_t *part = json_object_get(group, resources[n].key);
            if (get_figure(part, "requested_hours") > 0) {
                set_figure(row, columns[2 + 2 * n].key,
                           get_figure(part, "wasted_hours"));
                set_figure(row, columns[3 + 2 * n].key,
                           get_figure(part, "to_gain_hours"));
            }
        }
        json_array_append_new(rows, row);
    }
    show_table(report, title, columns, rows, PRINTED_GROUPS);
}

static json_t *make_row(json_t *kind, json_t *part, bool is_time, bool is_site)
{
    json_t *row = json_copy(kind);
    json_object_update(row, part);
    advise_set_spelling(row, "requested", get_figure(part, "requested"),
                        is_time);
    advise_set_spelling(row, "peak", get_figure(part, "peak"), is_time);
    if (!is_site)
        json_object_del(row, "user");
    if (!*get_text(kind, "name"))
        json_object_set(row, "name", json_object_get(kind, "executable"));
    char *record =
        g_strdup_printf("%.0f of %.0f", get_figure(part, "too_little"),
                        get_figure(part, "advised_jobs"));
    set_text(row, "too_little",
             get_figure(part, "advised_jobs") > 0 ? record : NULL);
    g_free(record);
    if (isnan(get_figure(part, "requested")))
        json_object_del(row, "wasted_hours");
    return row;
}

/* The kinds to change come first, and of those the ones with most to gain. */
static gint compare_rows(gconstpointer left, gconstpointer right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    double order = advise_is_change(get_text(b, "verdict")) -
                   advise_is_change(get_text(a, "verdict"));
    if (order == 0)
        order = get_figure(b, "to_gain_hours") - get_figure(a, "to_gain_hours");
    return (order > 0) - (order < 0);
}

/* For a site it lists only the kinds to change, and for one user all. */
static void show_kinds(report_t *report, const json_t *result,
                       const advise_resource_t *resource)
{
    const column_t columns[] = {
        {"user", "User", STYLE_TEXT},
        {"name", "Job", STYLE_TEXT},
        {"queue", "Queue", STYLE_TEXT},
        {"cpus", "CPUs", STYLE_NUMBER},
        {"jobs", "Jobs", STYLE_NUMBER},
        {"requested", "Asked for", STYLE_TEXT},
        {"peak", "Recent peak", STYLE_TEXT},
        {"verdict", "Advice", STYLE_TEXT},
        {"ask_for", "Ask for", STYLE_TEXT},
        {"too_little", "Too little", STYLE_TEXT, .meaning = too_little_meaning},
        {"wasted_hours", resource->wasted, STYLE_NUMBER},
        {0}};
    bool is_site = json_array_size(json_object_get(result, "users")) > 1;
    const json_t *kinds = json_object_get(result, "kinds");
    GPtrArray *chosen = g_ptr_array_new();
    size_t changes = 0;
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        json_t *kind = json_array_get(kinds, i);
        json_t *part = json_object_get(kind, resource->key);
        bool is_change = advise_is_change(get_text(part, "verdict"));
        changes += is_change;
        if (is_change || (!is_site && get_figure(part, "jobs") > 0))
            g_ptr_array_add(chosen,
                            make_row(kind, part, resource->is_time, is_site));
    }
    g_ptr_array_sort(chosen, compare_rows);
    json_t *rows = json_array();
    for (size_t i = 0; i < chosen->len; i++)
        json_array_append_new(rows, chosen->pdata[i]);
    g_ptr_array_unref(chosen);
    show_table(report, resource->title, columns, rows,
               is_site ? PRINTED_KINDS : MAX(changes, PRINTED_KINDS));
}

static void show_tables(report_t *report, const json_t *result)
{
    show_groups(report, json_object_get(result, "users"), "user", "User",
                "Users with the most to gain");
    show_groups(report, json_object_get(result, "accounts"), "account",
                "Account", "Accounts with the most to gain");
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        show_kinds(report, result, &resources[i]);
}

void advise_print(const json_t *result)
{
    print_answer(result);
    show_tables(NULL, result);
    print_terms((const term_t[]){
        {"To gain", to_gain_meaning}, {"Too little", too_little_meaning}, {0}});
    print_terms(verdicts);
}

static void plot_waste(report_t *report, const json_t *users,
                       const advise_resource_t *resource)
{
    plot_t *plot = plot_new_bars(resource->wasted, PLOT_NARROW,
                                 (axis_t){resource->wasted});
    series_t *wasted = plot_series(plot, "wasted", MARK_BARS);
    series_t *to_gain = plot_series(plot, "to gain", MARK_BARS);
    for (size_t i = 0; i < MIN(json_array_size(users), PLOTTED_USERS); i++) {
        const json_t *user = json_array_get(users, i);
        const json_t *part = json_object_get(user, resource->key);
        series_add_bar(wasted, get_text(user, "user"),
                       get_figure(part, "wasted_hours"), 0);
        series_add_bar(to_gain, get_text(user, "user"),
                       get_figure(part, "to_gain_hours"), 0);
    }
    report_plot(report, plot,
                "The rest of the waste is the margin that keeps jobs safe, or "
                "belongs to jobs that ran too seldom.");
}

void advise_write_page(const char *path, const char *subject,
                       const json_t *result)
{
    report_t *report = report_new("What to ask for", subject);
    report_answer(report, result);
    const json_t *users = json_object_get(result, "users");
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        const json_t *total = json_object_get(result, resources[i].key);
        if (json_array_size(users) && get_figure(total, "requested_hours") > 0)
            plot_waste(report, users, &resources[i]);
    }
    show_tables(report, result);
    report_terms(report, verdicts);
    report_finish(report, path);
}
