#include "report/axis.h"

#include "common/units.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

/* The smallest of 1, 2 and 5 times a power of ten that is at least `rough`. */
static double decimal_step(double rough)
{
    double power = pow(10, floor(log10(rough))), digit = rough / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double time_step(double rough)
{
    static const double steps[] = {
        15,          30,          MINUTE, 2 * MINUTE, 5 * MINUTE,
        10 * MINUTE, 30 * MINUTE, HOUR,   2 * HOUR,   3 * HOUR,
        6 * HOUR,    12 * HOUR,   DAY};
    if (rough <= 10)
        return decimal_step(rough);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i] >= rough)
            return steps[i];
    return DAY * decimal_step(rough / DAY);
}

static void label_duration(tick_t *tick, double step)
{
    if (step >= DAY)
        snprintf(tick->label, sizeof tick->label, "%g d", tick->value / DAY);
    else if (step >= HOUR)
        snprintf(tick->label, sizeof tick->label, "%g h", tick->value / HOUR);
    else if (step >= MINUTE)
        snprintf(tick->label, sizeof tick->label, "%g min",
                 tick->value / MINUTE);
    else
        snprintf(tick->label, sizeof tick->label, "%g s", tick->value);
}

static void label_date(tick_t *tick, double step)
{
    time_t seconds = (time_t)CLAMP(tick->value, -1e11, 1e11);
    struct tm date;
    gmtime_r(&seconds, &date);
    strftime(tick->label, sizeof tick->label,
             step >= DAY ? "%Y-%m-%d" : "%d %b %H:%M", &date);
}

static void add_tick(scale_t *scale, axis_unit_t unit, double value,
                     double step)
{
    if (scale->tick_count == MOST_TICKS)
        return;
    tick_t *tick = &scale->ticks[scale->tick_count++];
    tick->value = value + 0.0;
    if (unit == AXIS_DURATION)
        label_duration(tick, step);
    else if (unit == AXIS_DATE)
        label_date(tick, step);
    else if (unit == AXIS_PERCENT)
        snprintf(tick->label, sizeof tick->label, "%g%%", 100 * tick->value);
    else
        snprintf(tick->label, sizeof tick->label, "%.7g", tick->value);
}

static void fit_linear(scale_t *scale, axis_unit_t unit, int room)
{
    double least_span = MAX(fabs(scale->high), 1) * 1e-9;
    if (scale->high - scale->low < least_span)
        scale->high =
            scale->low + (unit == AXIS_DATE ? HOUR : MAX(fabs(scale->low), 1));
    double rough = (scale->high - scale->low) / room;
    double step = unit == AXIS_DURATION || unit == AXIS_DATE
                      ? time_step(rough)
                      : decimal_step(rough);
    /* The slack keeps a rounding error from adding a whole step. */
    double first = floor(scale->low / step + 1e-9),
           last = ceil(scale->high / step - 1e-9);
    if (unit != AXIS_DATE) {
        scale->low = first * step;
        scale->high = last * step;
    }
    for (int i = 0; i <= (int)(last - first); i++) {
        double value = (first + i) * step;
        if (value >= scale->low && value <= scale->high)
            add_tick(scale, unit, value, step);
    }
}

/* The nth mark of a logarithmic axis: a power of ten, or a familiar time. */
static double log_mark(axis_unit_t unit, int n)
{
    static const double times[] = {10,       MINUTE, 10 * MINUTE, HOUR,
                                   6 * HOUR, DAY,    7 * DAY,     30 * DAY};
    const int count = G_N_ELEMENTS(times);
    if (unit != AXIS_DURATION || n <= 0)
        return pow(10, n);
    return n <= count ? times[n - 1] : DAY * pow(10, n - count + 1);
}

static void fit_logarithmic(scale_t *scale, axis_unit_t unit, int room)
{
    int first = -20, last;
    while (log_mark(unit, first + 1) <= scale->low)
        first++;
    for (last = first + 1; log_mark(unit, last) < scale->high;)
        last++;
    scale->low = log_mark(unit, first);
    scale->high = log_mark(unit, last);
    int stride = (last - first + room) / (room + 1);
    for (int n = first; n <= last; n += MAX(stride, 1))
        add_tick(scale, unit, log_mark(unit, n), log_mark(unit, n));
}

scale_t scale_fit(const axis_t *axis, double least, double most, int room)
{
    if (axis->low != axis->high) {
        least = MIN(least, axis->low);
        most = MAX(most, axis->high);
    }
    if (least > most)
        least = most = axis->logarithmic;
    if (axis->from_zero && !axis->logarithmic) {
        least = MIN(least, 0);
        most = MAX(most, 0);
    }
    scale_t scale = {
        .logarithmic = axis->logarithmic, .low = least, .high = most};
    if (axis->logarithmic)
        fit_logarithmic(&scale, axis->unit, room);
    else
        fit_linear(&scale, axis->unit, room);
    return scale;
}

double scale_position(const scale_t *scale, double value)
{
    value = CLAMP(value, scale->low, scale->high);
    if (scale->logarithmic)
        return log(value / scale->low) / log(scale->high / scale->low);
    return (value - scale->low) / (scale->high - scale->low);
}
