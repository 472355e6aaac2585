#include "report/plot.h"

#include <math.h>

#define MOST_CATEGORIES 60

static const char *keep(plot_t *plot, const char *text)
{
    return text ? g_string_chunk_insert_const(plot->texts, text) : NULL;
}

static void series_free(void *data)
{
    series_t *series = data;
    g_array_unref(series->points);
    g_free(series);
}

plot_t *plot_new(const char *title, plot_width_t width, axis_t x, axis_t y)
{
    plot_t *plot = g_new0(plot_t, 1);
    plot->texts = g_string_chunk_new(256);
    plot->series = g_ptr_array_new_with_free_func(series_free);
    plot->title = keep(plot, title);
    plot->width = width;
    plot->x = x;
    plot->y = y;
    plot->x.label = keep(plot, x.label);
    plot->y.label = keep(plot, y.label);
    return plot;
}

plot_t *plot_new_bars(const char *title, plot_width_t width, axis_t values)
{
    values.from_zero = true;
    plot_t *plot = plot_new(title, width, values, (axis_t){0});
    plot->categories = g_ptr_array_new();
    return plot;
}

series_t *plot_series(plot_t *plot, const char *name, mark_t mark)
{
    series_t *series = g_new(series_t, 1);
    *series = (series_t){plot, keep(plot, name), mark,
                         g_array_new(FALSE, FALSE, sizeof(plot_point_t))};
    g_ptr_array_add(plot->series, series);
    return series;
}

void series_add(series_t *series, double x, double y)
{
    plot_point_t point = {x, y, 0};
    if (isfinite(x) && isfinite(y))
        g_array_append_val(series->points, point);
}

void series_add_bar(series_t *series, const char *category, double value,
                    double margin)
{
    plot_t *plot = series->plot;
    const char *kept = keep(plot, category);
    guint index = plot->categories->len;
    if (!g_ptr_array_find(plot->categories, kept, &index)) {
        if (index == MOST_CATEGORIES) {
            plot->bars_left_out++;
            return;
        }
        g_ptr_array_add(plot->categories, (gpointer)kept);
    }
    plot_point_t point = {value, index, isfinite(margin) ? margin : 0};
    if (isfinite(value))
        g_array_append_val(series->points, point);
}

void series_add_span(series_t *series, double start, double end, double amount)
{
    plot_point_t span = {start, amount, end - start};
    if (isfinite(start) && isfinite(end) && isfinite(amount) && end > start)
        g_array_append_val(series->points, span);
}

void plot_free(plot_t *plot)
{
    if (plot->categories)
        g_ptr_array_unref(plot->categories);
    g_ptr_array_unref(plot->series);
    g_string_chunk_free(plot->texts);
    g_free(plot);
}
