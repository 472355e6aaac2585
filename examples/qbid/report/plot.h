/*
 * Plots for a report. All text is copied, and stays text on the page.
 *
 *     plot_t *plot = plot_new("Waits", PLOT_WIDE, x_axis, y_axis);
 *     series_t *easy = plot_series(plot, "easy", MARK_LINE);
 *     series_add(easy, x, y);
 *     report_plot(report, plot, "How to read it.");
 */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include "report/axis.h"

#include <glib.h>

/* Narrow plots stand two to a row. */
typedef enum plot_width {
    PLOT_NARROW,
    PLOT_WIDE
} plot_width_t;

typedef enum mark {
    MARK_POINTS,
    MARK_LINE,
    MARK_GUIDE, /* A grey dashed line, for an ideal or a limit. */
    MARK_BARS,
    MARK_USE /* How much is in use over time, from series_add_span(). */
} mark_t;

/* A bar's y is the number of its category. A span lasts from x to x + extent.
 */
typedef struct plot_point {
    double x, y, extent;
} plot_point_t;

typedef struct plot {
    const char *title;
    plot_width_t width;
    axis_t x, y;
    GPtrArray *series;
    GPtrArray *categories; /* NULL unless it has bars. */
    size_t bars_left_out;
    GStringChunk *texts;
} plot_t;

typedef struct series {
    plot_t *plot;
    const char *name;
    mark_t mark;
    GArray *points;
} series_t;

plot_t *plot_new(const char *title, plot_width_t width, axis_t x, axis_t y);

/* Horizontal bars: a row for each category, and in it a bar for each series. */
plot_t *plot_new_bars(const char *title, plot_width_t width, axis_t values);

/* Colours go in the order added. A NULL name keeps it out of the legend. */
series_t *plot_series(plot_t *plot, const char *name, mark_t mark);

/*
 * Add every point: a long series is thinned evenly when it is drawn. Points
 * that are not finite are left out.
 */
void series_add(series_t *series, double x, double y);

/* `margin` is half the width of the value's interval; 0 or NaN for none. */
void series_add_bar(series_t *series, const char *category, double value,
                    double margin);

/* An amount that is in use from start to end. The plot shows their mean sum. */
void series_add_span(series_t *series, double start, double end, double amount);

/* For the report. */
void plot_free(plot_t *plot);

#endif
