/* An axis of a plot: its range, its ticks and their labels. */
#ifndef REPORT_AXIS_H
#define REPORT_AXIS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum axis_unit {
    AXIS_NUMBER,
    AXIS_PERCENT,  /* Values are shares. */
    AXIS_DURATION, /* Values are seconds; ticks read 1 min, 6 h, 2 d. */
    AXIS_DATE      /* Values are Unix seconds. */
} axis_unit_t;

typedef struct axis {
    const char *label; /* With the unit, unless the ticks show it. */
    axis_unit_t unit;
    bool logarithmic; /* Values of 0 or less are drawn at its low end. */
    bool from_zero;
    double low, high; /* A range to show at least, if they differ. */
} axis_t;

#define MOST_TICKS 16

typedef struct tick {
    double value;
    char label[32];
} tick_t;

/* An axis fitted to its data. */
typedef struct scale {
    bool logarithmic;
    double low, high;
    tick_t ticks[MOST_TICKS];
    size_t tick_count;
} scale_t;

/* `room` is how many labels fit along the axis. */
scale_t scale_fit(const axis_t *axis, double least, double most, int room);

/* Where a value lies, from 0 at the low end to 1 at the high end. */
double scale_position(const scale_t *scale, double value);

#endif
