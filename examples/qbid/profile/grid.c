/* --grid: one replay for each combination of some options' values. */
#include "common/errors.h"
#include "common/progress.h"
#include "profile/profile.h"

#include <string.h>

#define MAX_CELLS 1000

typedef struct cell {
    char **settings; /* NAME=VALUE for each axis. */
    json_t *score;
} cell_t;

struct grid {
    const profile_options_t *options;
    GPtrArray *names, *values; /* For each axis: a text, and a list of texts. */
    cell_t *cells;
    size_t count;
    const char *model;
    log_t *log;
    gint done;
};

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

grid_t *grid_new(const profile_options_t *options)
{
    if (options->state || options->predictions || options->report)
        die_usage("--grid makes many runs, so it cannot go with --state, "
                  "--predictions or --report");
    grid_t *grid = g_new(grid_t, 1);
    *grid = (grid_t){
        .options = options,
        .names = g_ptr_array_new_with_free_func(g_free),
        .values = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .count = 1};
    for (char **text = options->grid; *text; text++)
        add_axis(grid, *text);
    grid->cells = g_new0(cell_t, grid->count);
    for (size_t i = 0; i < grid->count; i++) {
        grid->cells[i].settings = settings_of(grid, i);
        qbid_profiler_t *trial = new_profiler(options, grid->cells[i].settings);
        grid->model = qbid_profiler_model(trial);
        qbid_profiler_free(trial);
    }
    return grid;
}

void grid_free(grid_t *grid)
{
    for (size_t i = 0; i < grid->count; i++) {
        g_strfreev(grid->cells[i].settings);
        json_decref(grid->cells[i].score);
    }
    g_free(grid->cells);
    g_ptr_array_unref(grid->names);
    g_ptr_array_unref(grid->values);
    g_free(grid);
}

static void run_cell(void *item, void *data)
{
    cell_t *cell = item;
    grid_t *grid = data;
    qbid_profiler_t *profiler = new_profiler(grid->options, cell->settings);
    run_t run = {.log = grid->log,
                 .requested_only = grid->options->requested_only};
    run_replay(&run, profiler);
    cell->score = run_score(&run, ALL_JOBS);
    for (size_t axis = 0; axis < grid->names->len; axis++)
        set_text(cell->score, grid->names->pdata[axis],
                 strchr(cell->settings[axis], '=') + 1);
    run_clear(&run);
    qbid_profiler_free(profiler);
    progress_show("Replaying the grid", g_atomic_int_add(&grid->done, 1) + 1,
                  (double)grid->count);
}

static void print_rows(const grid_t *grid, const json_t *rows)
{
    GArray *columns = g_array_new(TRUE, TRUE, sizeof(column_t));
    for (size_t axis = 0; axis < grid->names->len; axis++) {
        const char *name = grid->names->pdata[axis];
        column_t column = {name, name, STYLE_TEXT};
        g_array_append_val(columns, column);
    }
    for (const column_t *column = score_columns; column->key; column++)
        if (column->style != STYLE_TEXT)
            g_array_append_val(columns, *column);
    print_table(&g_array_index(columns, column_t, 0), rows);
    g_array_unref(columns);
}

void grid_run(grid_t *grid, log_t *log)
{
    grid->log = log;
    progress_show("Replaying the grid", 0, (double)grid->count);
    GThreadPool *pool = g_thread_pool_new(
        run_cell, grid, (gint)g_get_num_processors(), FALSE, NULL);
    for (size_t i = 0; i < grid->count; i++)
        g_thread_pool_push(pool, &grid->cells[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);

    json_t *rows = json_array();
    for (size_t i = 0; i < grid->count; i++)
        json_array_append(rows, grid->cells[i].score);
    json_t *result = json_pack("{so ss so}", "log", log_describe(log), "model",
                               grid->model, "grid", rows);
    if (grid->options->json) {
        print_json(result);
    } else {
        profile_print_heading(log, grid->model);
        print_rows(grid, rows);
    }
    json_decref(result);
}
