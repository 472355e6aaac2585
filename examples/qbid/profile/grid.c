/* --grid: one replay for each combination of some options' values. */
#include "common/errors.h"
#include "common/tasks.h"
#include "profile/profile.h"

#include <string.h>

#define MAX_CELLS 1000

typedef struct grid {
    const profile_options_t *options;
    GPtrArray *names, *values; /* For each axis: a text, and a list of texts. */
    size_t count;
    json_t **scores; /* For each combination. */
    log_t *log;
} grid_t;

static void add_axis(grid_t *grid, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1])
        die_usage("--grid: '%s' is not NAME=VALUE,VALUE...", text);
    char *name = g_strndup(text, (size_t)(equals - text));
    if (g_ptr_array_find_with_equal_func(grid->names, name, g_str_equal, NULL))
        die_usage("--grid: '%s' is given twice", name);
    char **values = g_strsplit(equals + 1, ",", -1);
    g_ptr_array_add(grid->names, name);
    g_ptr_array_add(grid->values, values);
    grid->count *= g_strv_length(values);
    if (grid->count > MAX_CELLS)
        die_usage("--grid: more than %d combinations", MAX_CELLS);
}

/* The last axis changes fastest. */
static char **settings_of(const grid_t *grid, size_t cell)
{
    char **settings = g_new0(char *, grid->names->len + 1);
    for (size_t axis = grid->names->len; axis--;) {
        char **values = grid->values->pdata[axis];
        settings[axis] =
            g_strconcat(grid->names->pdata[axis], "=",
                        values[cell % g_strv_length(values)], NULL);
        cell /= g_strv_length(values);
    }
    return settings;
}

static void run_cell(size_t cell, void *data)
{
    grid_t *grid = data;
    char **settings = settings_of(grid, cell);
    qbid_profiler_t *profiler = new_profiler(grid->options, settings);
    qbid_scoring_t *run = replay_log(grid->options, grid->log, profiler);
    grid->scores[cell] = describe_score(run, NULL, 0);
    for (size_t axis = 0; axis < grid->names->len; axis++)
        set_text(grid->scores[cell], grid->names->pdata[axis],
                 strchr(settings[axis], '=') + 1);
    qbid_scoring_free(run);
    qbid_profiler_free(profiler);
    g_strfreev(settings);
}

static void print_rows(const grid_t *grid, const json_t *rows)
{
    GArray *columns = g_array_new(TRUE, TRUE, sizeof(column_t));
    for (size_t axis = 0; axis < grid->names->len; axis++) {
        const char *name = grid->names->pdata[axis];
        column_t column = {name, name, STYLE_TEXT};
        g_array_append_val(columns, column);
    }
    column_t *scores = score_columns(grid->options->target, true);
    for (const column_t *column = scores; column->key; column++)
        g_array_append_val(columns, *column);
    g_free(scores);
    print_table(&g_array_index(columns, column_t, 0), rows);
    g_array_unref(columns);
}

static void run_grid(grid_t *grid, const char *model)
{
    grid->scores = g_new(json_t *, grid->count);
    tasks_run(&(tasks_t){
        grid->count, run_cell, .data = grid, .label = "Replaying the grid",
        .work = grid->count * qbid_workload_count(grid->log->workload)});
    json_t *rows = json_array();
    for (size_t i = 0; i < grid->count; i++)
        json_array_append_new(rows, grid->scores[i]);
    json_t *result = json_pack("{so ss so}", "log", log_describe(grid->log),
                               "model", model, "grid", rows);
    if (grid->options->json) {
        print_json(result);
    } else {
        profile_print_heading(grid->options, grid->log, model);
        print_rows(grid, rows);
    }
    json_decref(result);
    g_free(grid->scores);
}

void profile_grid(const profile_options_t *options, char **paths)
{
    if (options->state || options->predictions || options->report)
        die_usage("--grid makes many runs, so it cannot go with --state, "
                  "--predictions or --report");
    grid_t grid = {options, g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                   1};
    for (char **text = options->grid; *text; text++)
        add_axis(&grid, *text);
    /* A bad value shows before the log is read. */
    const char *model = NULL;
    for (size_t i = 0; i < grid.count; i++) {
        char **settings = settings_of(&grid, i);
        qbid_profiler_t *trial = new_profiler(options, settings);
        model = qbid_profiler_model(trial);
        qbid_profiler_free(trial);
        g_strfreev(settings);
    }
    grid.log = profile_load_log(options, paths);
    run_grid(&grid, model);
    log_free(grid.log);
    g_ptr_array_unref(grid.names);
    g_ptr_array_unref(grid.values);
}
