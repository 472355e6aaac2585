#include "report/draw.h"

#include "common/answer.h"
#include "report/html.h"

#include <math.h>
#include <string.h>

#define MOST_POINTS 1200
#define PERIODS 160 /* Over which use is averaged. */
#define COLOURS 8
#define LONGEST_CATEGORY 40
#define UNITS_ACROSS 1000 /* Paths are stretched from this to the frame. */

/* In pixels. The widths are the least that the style sheet leaves a figure. */
#define PHONE_WIDTH 340
#define NARROW_WIDTH 460
#define WIDE_WIDTH 900
#define FRAME_HEIGHT 220
#define CHARACTER_WIDTH 8
#define LINE_HEIGHT 16
#define BAR_HEIGHT 14
#define CATEGORY_HEIGHT 24 /* For its name, above its bars. */

/* The area that the data is drawn in. */
typedef struct frame {
    scale_t x, y;
    double left, right, height; /* Margins for the labels, and its height. */
    size_t phone_stride;        /* A phone shows every nth label below it. */
    double category_height;
} frame_t;

static series_t *series_at(const plot_t *plot, size_t index)
{
    return g_ptr_array_index(plot->series, index);
}

static plot_point_t *point_at(const series_t *series, size_t index)
{
    return &g_array_index(series->points, plot_point_t, index);
}

/* Replaces spans with the outline of their mean sum in each period. */
static void average_spans(series_t *series, double first, double period)
{
    double ends[PERIODS + 1] = {0}, steps[PERIODS + 1] = {0}, level = 0;
    for (size_t i = 0; i < series->points->len; i++)
        for (int is_end = 0; is_end <= 1; is_end++) {
            const plot_point_t *span = point_at(series, i);
            double at = (span->x + is_end * span->extent - first) / period;
            double change = is_end ? -span->y : span->y;
            size_t index = (size_t)fmin(at, PERIODS - 1);
            ends[index] += change * ((double)index + 1 - at);
            steps[index + 1] += change;
        }
    g_array_set_size(series->points, 0);
    series_add(series, first, 0);
    for (size_t i = 0; i < PERIODS; i++) {
        level += steps[i];
        series_add(series, first + (double)i * period,
                   fmax(level + ends[i], 0));
        series_add(series, first + (double)(i + 1) * period,
                   fmax(level + ends[i], 0));
    }
    series_add(series, first + PERIODS * period, 0);
}

/* Returns the length of a period, or 0 if there are no spans. */
static double average_use(const plot_t *plot)
{
    double first = INFINITY, last = -INFINITY;
    for (size_t s = 0; s < plot->series->len; s++) {
        const series_t *series = series_at(plot, s);
        for (size_t i = 0; series->mark == MARK_USE && i < series->points->len;
             i++) {
            first = fmin(first, point_at(series, i)->x);
            last = fmax(last,
                        point_at(series, i)->x + point_at(series, i)->extent);
        }
    }
    double period = fmax((last - first) / PERIODS, 0);
    for (size_t s = 0; period > 0 && s < plot->series->len; s++)
        if (series_at(plot, s)->mark == MARK_USE)
            average_spans(series_at(plot, s), first, period);
    return period;
}

static scale_t fit(const plot_t *plot, const axis_t *axis, int room)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t s = 0; s < plot->series->len; s++)
        for (size_t i = 0; i < series_at(plot, s)->points->len; i++) {
            const plot_point_t *point = point_at(series_at(plot, s), i);
            double value = axis == &plot->x ? point->x : point->y;
            if (axis->logarithmic && value - point->extent <= 0)
                continue;
            least = MIN(least, value - point->extent);
            most = MAX(most, value + point->extent);
        }
    return scale_fit(axis, least, most, room);
}

static double label_width(const scale_t *scale)
{
    size_t longest = 0;
    for (size_t i = 0; i < scale->tick_count; i++)
        longest = MAX(longest, strlen(scale->ticks[i].label));
    return (double)(longest + 1) * CHARACTER_WIDTH;
}

/* The least distance between two ticks, as a share of the axis. */
static double tick_spacing(const scale_t *scale)
{
    double closest = 1;
    for (size_t i = 1; i < scale->tick_count; i++)
        closest =
            fmin(closest, scale_position(scale, scale->ticks[i].value) -
                              scale_position(scale, scale->ticks[i - 1].value));
    return closest;
}

/* Above 1, the labels below a figure of this width would overlap. */
static double crowding(const frame_t *frame, double width)
{
    return label_width(&frame->x) /
           (tick_spacing(&frame->x) * (width - frame->left - frame->right));
}

static frame_t lay_out(const plot_t *plot)
{
    frame_t frame = {.height = FRAME_HEIGHT};
    if (plot->categories) {
        frame.category_height =
            CATEGORY_HEIGHT + (double)plot->series->len * BAR_HEIGHT;
        frame.height =
            plot->categories->len * frame.category_height + BAR_HEIGHT / 2.0;
    } else {
        int room = 7;
        do
            frame.y = fit(plot, &plot->y, room);
        while (tick_spacing(&frame.y) * FRAME_HEIGHT < LINE_HEIGHT &&
               --room > 1);
    }
    double width = plot->width == PLOT_WIDE ? WIDE_WIDTH : NARROW_WIDTH;
    int room = plot->width == PLOT_WIDE ? 10 : 6;
    do {
        frame.x = fit(plot, &plot->x, room);
        frame.right = label_width(&frame.x) / 2;
        frame.left = fmax(label_width(&frame.y), frame.right);
    } while (crowding(&frame, width) > 1 && --room > 1);
    frame.phone_stride =
        (size_t)CLAMP(ceil(crowding(&frame, PHONE_WIDTH)), 1, MOST_TICKS);
    return frame;
}

static double across(const frame_t *frame, double value)
{
    return UNITS_ACROSS * scale_position(&frame->x, value);
}

static double down(const frame_t *frame, double value)
{
    return frame->height * (1 - scale_position(&frame->y, value));
}

static void draw_label(GString *page, const char *style, double x, double y,
                       const char *text)
{
    g_string_append_printf(page, "<text class=\"%s\" x=\"%.1f%%\" y=\"%.1f\"",
                           style, 100 * x / UNITS_ACROSS, y);
    html_text(page, g_str_equal(style, "beside") ? " dx=\"-6\">" : ">", text,
              LONGEST_CATEGORY, "</text>");
}

static void draw_labels(GString *page, const plot_t *plot, const frame_t *frame)
{
    for (size_t i = 0; i < frame->x.tick_count; i++)
        draw_label(page, i % frame->phone_stride ? "under dense" : "under",
                   across(frame, frame->x.ticks[i].value),
                   frame->height + LINE_HEIGHT + 3, frame->x.ticks[i].label);
    for (size_t i = 0; i < frame->y.tick_count; i++)
        draw_label(page, "beside", 0, down(frame, frame->y.ticks[i].value),
                   frame->y.ticks[i].label);
    for (size_t i = 0; plot->categories && i < plot->categories->len; i++)
        draw_label(page, "category", 10,
                   (double)i * frame->category_height + CATEGORY_HEIGHT - 5,
                   g_ptr_array_index(plot->categories, i));
}

static void draw_grid(GString *page, const frame_t *frame)
{
    g_string_append(page, "<path class=\"grid\" d=\"");
    for (size_t i = 0; i < frame->x.tick_count; i++)
        g_string_append_printf(page, "M%.1f 0V%.1f",
                               across(frame, frame->x.ticks[i].value),
                               frame->height);
    for (size_t i = 0; i < frame->y.tick_count; i++)
        g_string_append_printf(page, "M0 %.1fH%d",
                               down(frame, frame->y.ticks[i].value),
                               UNITS_ACROSS);
    g_string_append_printf(page,
                           "\"/><path class=\"axis\" d=\"M0 0V%.1fH%d\"/>",
                           frame->height, UNITS_ACROSS);
}

/* Returns how many dots it left out. A dot is a short line with round ends. */
static size_t draw_path(GString *page, const series_t *series,
                        const frame_t *frame)
{
    static const char *const styles[] = {[MARK_POINTS] = "points",
                                         [MARK_LINE] = "line",
                                         [MARK_GUIDE] = "guide",
                                         [MARK_USE] = "use"};
    size_t count = series->points->len, shown = MIN(count, MOST_POINTS);
    bool dots = series->mark == MARK_POINTS || count == 1;
    g_string_append_printf(page, "<path class=\"%s\" d=\"",
                           styles[dots ? MARK_POINTS : series->mark]);
    for (size_t i = 0; i < shown; i++) {
        const plot_point_t *point =
            point_at(series, i ? i * (count - 1) / (shown - 1) : 0);
        g_string_append_printf(page, "%c%.1f %.1f%s", dots || !i ? 'M' : 'L',
                               across(frame, point->x), down(frame, point->y),
                               dots ? "v.1" : "");
    }
    g_string_append(page, "\"/>");
    return dots ? count - shown : 0;
}

static void draw_bars(GString *page, const series_t *series, size_t lane,
                      const frame_t *frame)
{
    for (size_t i = 0; i < series->points->len; i++) {
        const plot_point_t *bar = point_at(series, i);
        double middle = bar->y * frame->category_height + CATEGORY_HEIGHT +
                        ((double)lane + 0.5) * BAR_HEIGHT;
        g_string_append_printf(page,
                               "<path class=\"bar\" d=\"M%.1f "
                               "%.1fH%.1f\"><title>%.4g</title></path>",
                               across(frame, 0), middle, across(frame, bar->x),
                               bar->x);
        if (bar->extent > 0)
            g_string_append_printf(
                page,
                "<path class=\"axis\" d=\"M%.1f %.1fv-4 8-4H%.1fv-4 8\"/>",
                across(frame, bar->x - bar->extent), middle,
                across(frame, bar->x + bar->extent));
    }
}

/* Ends an open tag. Guides are grey, and take no colour from the others. */
static void end_with_colour(GString *page, const plot_t *plot, size_t index)
{
    size_t colour = 0;
    for (size_t s = 0; s < index; s++)
        colour += series_at(plot, s)->mark != MARK_GUIDE;
    if (series_at(plot, index)->mark == MARK_GUIDE)
        g_string_append(page, " style=\"color:var(--faint)\">");
    else
        g_string_append_printf(page, " style=\"color:var(--c%zu)\">",
                               colour % COLOURS);
}

static void draw_legend(GString *page, const plot_t *plot)
{
    static const char *const symbols[] = {[MARK_POINTS] = "dot",
                                          [MARK_LINE] = "rule",
                                          [MARK_GUIDE] = "dashes",
                                          [MARK_BARS] = "block",
                                          [MARK_USE] = "block"};
    g_string_append(page, "<p class=\"legend\">");
    for (size_t s = 0; s < plot->series->len; s++) {
        const series_t *series = series_at(plot, s);
        if (!series->name)
            continue;
        g_string_append_printf(page, "<span><i class=\"%s\"",
                               symbols[series->mark]);
        end_with_colour(page, plot, s);
        html_text(page, "</i>", series->name, LONGEST_NAME, "</span> ");
    }
    g_string_append(page, "</p>");
}

/* Returns how many dots it left out. */
static size_t draw_frame(GString *page, const plot_t *plot)
{
    frame_t frame = lay_out(plot);
    size_t left_out = 0;
    g_string_append_printf(
        page,
        "<div class=\"frame\" style=\"padding:10px %.0fpx 22px %.0fpx\">"
        "<svg role=\"img\" height=\"%.0f\" ",
        frame.right, frame.left, frame.height);
    html_text(page, "aria-label=\"", plot->title, LONGEST_NAME, "\">");
    g_string_append_printf(
        page, "<svg viewBox=\"0 0 %d %.0f\" preserveAspectRatio=\"none\">",
        UNITS_ACROSS, frame.height);
    draw_grid(page, &frame);
    for (size_t s = 0; s < plot->series->len; s++) {
        g_string_append(page, "<g");
        end_with_colour(page, plot, s);
        if (series_at(plot, s)->mark == MARK_BARS)
            draw_bars(page, series_at(plot, s), s, &frame);
        else if (!plot->categories)
            left_out += draw_path(page, series_at(plot, s), &frame);
        g_string_append(page, "</g>");
    }
    g_string_append(page, "</svg>");
    draw_labels(page, plot, &frame);
    g_string_append(page, "</svg></div>");
    return left_out;
}

bool plot_draw(plot_t *plot, const char *caption, GString *page)
{
    double period = average_use(plot);
    g_string_append(page, plot->width == PLOT_WIDE ? "<figure>"
                                                   : "<figure class=\"half\">");
    html_text(page, "<h3>", plot->title, LONGEST_NAME, "</h3>");
    draw_legend(page, plot);
    html_text(page, "<p class=\"label\">", plot->y.label, LONGEST_NAME, "</p>");
    size_t left_out = draw_frame(page, plot);
    html_text(page, "<p class=\"label under\">", plot->x.label, LONGEST_NAME,
              "</p>");

    html_text(page, "<figcaption>", caption, LONGEST_PROSE, "");
    if (period > 0)
        g_string_append_printf(page, " Each step is the mean over %s.",
                               duration_words(period));
    if (left_out)
        g_string_append_printf(page,
                               " This is an even sample, which leaves out %s.",
                               count_words((double)left_out, "point"));
    if (plot->bars_left_out)
        g_string_append_printf(
            page, " There is no room for %s.",
            count_words((double)plot->bars_left_out, "more bar"));
    g_string_append(page, "</figcaption></figure>\n");

    bool has_data = false;
    for (size_t s = 0; s < plot->series->len; s++)
        has_data |= series_at(plot, s)->mark != MARK_GUIDE &&
                    series_at(plot, s)->points->len;
    return has_data;
}
