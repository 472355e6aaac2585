#include "report/plot.h"

#include "report/html.h"

#include <math.h>

#define MOST_POINTS 1200
#define MOST_CATEGORIES 60
#define LONGEST_CATEGORY 28

/* In pixels. */
#define NARROW_WIDTH 480
#define WIDE_WIDTH 984
#define FRAME_HEIGHT 240
#define TOP_MARGIN 10
#define RIGHT_MARGIN 36
#define BOTTOM_MARGIN 46
#define LEFT_MARGIN 72
#define CHARACTER_WIDTH 7
#define BAR_HEIGHT 16
#define CATEGORY_GAP 10

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73",
                                      "#d55e00", "#cc79a7", "#56b4e9",
                                      "#000000", "#b8a800"};

/* For a bar, y is the number of its category. */
typedef struct point {
    double x, y, margin;
} point_t;

struct series {
    plot_t *plot;
    const char *name, *colour;
    mark_t mark;
    GArray *points;
};

struct plot {
    const char *title;
    int width;
    axis_t x, y;
    GPtrArray *series;
    GPtrArray *categories; /* NULL unless it has bars. */
    size_t colours_used;
    bool thinned;
    GStringChunk *texts;
};

/* The area that the data is drawn in. */
typedef struct frame {
    scale_t x, y;
    double left, width, height;
} frame_t;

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
    plot->width = width == PLOT_WIDE ? WIDE_WIDTH : NARROW_WIDTH;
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
    const char *colour =
        mark == MARK_GUIDE
            ? "#777"
            : colours[plot->colours_used++ % G_N_ELEMENTS(colours)];
    *series = (series_t){plot, keep(plot, name), colour, mark,
                         g_array_new(FALSE, FALSE, sizeof(point_t))};
    g_ptr_array_add(plot->series, series);
    return series;
}

void series_add(series_t *series, double x, double y)
{
    point_t point = {x, y, 0};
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
            plot->thinned = true;
            return;
        }
        g_ptr_array_add(plot->categories, (gpointer)kept);
    }
    point_t point = {value, index, isfinite(margin) ? margin : 0};
    if (isfinite(value))
        g_array_append_val(series->points, point);
}

static series_t *series_at(const plot_t *plot, size_t index)
{
    return g_ptr_array_index(plot->series, index);
}

static const point_t *point_at(const series_t *series, size_t index)
{
    return &g_array_index(series->points, point_t, index);
}

static scale_t fit(const plot_t *plot, const axis_t *axis, int room)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t s = 0; s < plot->series->len; s++)
        for (size_t i = 0; i < series_at(plot, s)->points->len; i++) {
            const point_t *point = point_at(series_at(plot, s), i);
            double value = axis == &plot->x ? point->x : point->y;
            if (axis->logarithmic && value - point->margin <= 0)
                continue;
            least = MIN(least, value - point->margin);
            most = MAX(most, value + point->margin);
        }
    return scale_fit(axis, least, most, room);
}

static double category_height(const plot_t *plot)
{
    return (double)plot->colours_used * BAR_HEIGHT + CATEGORY_GAP;
}

static frame_t lay_out(const plot_t *plot)
{
    frame_t frame = {.left = LEFT_MARGIN, .height = FRAME_HEIGHT};
    if (plot->categories) {
        for (size_t i = 0; i < plot->categories->len; i++) {
            char *name =
                g_utf8_make_valid(g_ptr_array_index(plot->categories, i), -1);
            double letters = MIN(g_utf8_strlen(name, -1), LONGEST_CATEGORY);
            frame.left = MAX(frame.left, (letters + 2) * CHARACTER_WIDTH);
            g_free(name);
        }
        frame.height = plot->categories->len * category_height(plot);
    } else {
        frame.y = fit(plot, &plot->y, 7);
    }
    frame.width = plot->width - frame.left - RIGHT_MARGIN;
    double label_width = (plot->x.unit == AXIS_DATE ? 13 : 8) * CHARACTER_WIDTH;
    frame.x = fit(plot, &plot->x, MIN((int)(frame.width / label_width), 12));
    return frame;
}

static double across(const frame_t *frame, double value)
{
    return frame->width * scale_position(&frame->x, value);
}

static double down(const frame_t *frame, double value)
{
    return frame->height * (1 - scale_position(&frame->y, value));
}

static void draw_label(GString *page, const char *style, double x, double y,
                       const char *text, long longest)
{
    g_string_append_printf(page, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\"",
                           style, x, y);
    html_text(page, ">", text, longest, "</text>");
}

static void draw_axes(GString *page, const plot_t *plot, const frame_t *frame)
{
    for (size_t i = 0; i < frame->x.tick_count; i++) {
        double x = across(frame, frame->x.ticks[i].value);
        g_string_append_printf(page,
                               "<path class=\"grid\" d=\"M%.1f 0V%.1f\"/>", x,
                               frame->height);
        draw_label(page, "under", x, frame->height + 17,
                   frame->x.ticks[i].label, LONGEST_NAME);
    }
    for (size_t i = 0; i < frame->y.tick_count; i++) {
        double y = down(frame, frame->y.ticks[i].value);
        g_string_append_printf(
            page, "<path class=\"grid\" d=\"M0 %.1fH%.1f\"/>", y, frame->width);
        draw_label(page, "beside", -7, y, frame->y.ticks[i].label,
                   LONGEST_NAME);
    }
    for (size_t i = 0; plot->categories && i < plot->categories->len; i++)
        draw_label(page, "beside", -7,
                   ((double)i + 0.5) * category_height(plot),
                   g_ptr_array_index(plot->categories, i), LONGEST_CATEGORY);

    g_string_append_printf(page, "<path class=\"axis\" d=\"M0 0V%.1fH%.1f\"/>",
                           frame->height, frame->width);
    draw_label(page, "under name", frame->width / 2, frame->height + 38,
               plot->x.label, LONGEST_NAME);
    g_string_append(page, "<g transform=\"rotate(-90)\">");
    draw_label(page, "under name", -frame->height / 2, 14 - frame->left,
               plot->y.label, LONGEST_NAME);
    g_string_append(page, "</g>");
}

/* A point is a line of no length with round ends, the shortest way to say it.
 */
static void draw_path(GString *page, const series_t *series,
                      const frame_t *frame)
{
    static const char *const styles[] = {
        [MARK_POINTS] = "points", [MARK_LINE] = "line", [MARK_GUIDE] = "guide"};
    size_t count = series->points->len, shown = MIN(count, MOST_POINTS);
    bool dots = series->mark == MARK_POINTS || count == 1;
    series->plot->thinned |= dots && shown < count;
    g_string_append_printf(page, "<path class=\"%s\" stroke=\"%s\" d=\"",
                           styles[dots ? MARK_POINTS : series->mark],
                           series->colour);
    for (size_t i = 0; i < shown; i++) {
        const point_t *point =
            point_at(series, i ? i * (count - 1) / (shown - 1) : 0);
        g_string_append_printf(page, "%c%.1f %.1f%s", dots || !i ? 'M' : 'L',
                               across(frame, point->x), down(frame, point->y),
                               dots ? "h0" : "");
    }
    g_string_append(page, "\"/>");
}

static void draw_bars(GString *page, const series_t *series, size_t lane,
                      const frame_t *frame)
{
    for (size_t i = 0; i < series->points->len; i++) {
        const point_t *bar = point_at(series, i);
        double middle = bar->y * category_height(series->plot) +
                        CATEGORY_GAP / 2.0 + ((double)lane + 0.5) * BAR_HEIGHT;
        g_string_append_printf(
            page,
            "<path stroke=\"%s\" stroke-width=\"%d\" d=\"M%.1f "
            "%.1fH%.1f\"><title>%.4g</title></path>",
            series->colour, BAR_HEIGHT - 2, across(frame, 0), middle,
            across(frame, bar->x), bar->x);
        if (bar->margin > 0)
            g_string_append_printf(
                page,
                "<path class=\"axis\" d=\"M%.1f %.1fv-4 8-4H%.1fv-4 8\"/>",
                across(frame, bar->x - bar->margin), middle,
                across(frame, bar->x + bar->margin));
    }
}

static void draw_legend(GString *page, const plot_t *plot)
{
    g_string_append(page, "<p class=\"legend\">");
    for (size_t s = 0; s < plot->series->len; s++) {
        const series_t *series = series_at(plot, s);
        if (!series->name)
            continue;
        static const char *const symbols[] = {[MARK_POINTS] = "dot",
                                              [MARK_LINE] = "rule",
                                              [MARK_GUIDE] = "dashes",
                                              [MARK_BARS] = "block"};
        g_string_append_printf(page,
                               "<span><i class=\"%s\" style=\"color:%s\"></i>",
                               symbols[series->mark], series->colour);
        html_text(page, "", series->name, LONGEST_NAME, "</span> ");
    }
    g_string_append(page, "</p>");
}

void plot_finish(plot_t *plot, const char *caption, GString *page)
{
    frame_t frame = lay_out(plot);
    g_string_append_printf(page, "<figure style=\"width:%dpx\">", plot->width);
    html_text(page, "<h3>", plot->title, LONGEST_NAME, "</h3>");
    draw_legend(page, plot);
    g_string_append_printf(
        page, "<svg role=\"img\" viewBox=\"%.0f %d %d %.0f\" ", -frame.left,
        -TOP_MARGIN, plot->width, TOP_MARGIN + frame.height + BOTTOM_MARGIN);
    html_text(page, "aria-label=\"", plot->title, LONGEST_NAME, "\">");
    draw_axes(page, plot, &frame);
    for (size_t s = 0, lane = 0; s < plot->series->len; s++)
        if (series_at(plot, s)->mark == MARK_BARS)
            draw_bars(page, series_at(plot, s), lane++, &frame);
        else if (!plot->categories)
            draw_path(page, series_at(plot, s), &frame);
    html_text(page, "</svg><figcaption>", caption, LONGEST_PROSE,
              plot->thinned ? " Only a part of the data is drawn." : "");
    g_string_append(page, "</figcaption></figure>\n");

    if (plot->categories)
        g_ptr_array_unref(plot->categories);
    g_ptr_array_unref(plot->series);
    g_string_chunk_free(plot->texts);
    g_free(plot);
}
