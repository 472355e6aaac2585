/*
 * The values of options. Each function takes the option's name for its message,
 * returns `fallback` if the text is NULL, and leaves with bad usage if the
 * text is wrong.
 */
#ifndef COMMON_VALUES_H
#define COMMON_VALUES_H

#include <stdint.h>

double number_value(const char *option, const char *text, double fallback,
                    double low, double high);

uint64_t count_value(const char *option, const char *text, uint64_t fallback,
                     uint64_t low, uint64_t high);

/* Seconds, from 90, 90s, 15m, 1.5h, 2d, 1h30m, HH:MM:SS or D-HH:MM:SS. */
double duration_value(const char *option, const char *text, double fallback);

/* Unix seconds, from themselves or an ISO 8601 date; local unless it has a
 * zone. */
double date_value(const char *option, const char *text, double fallback);

/* Bytes, from 1000, 512M, 4GiB or 2TB; K, M, G and T alone count in 1024s. */
double bytes_value(const char *option, const char *text, double fallback);

/* The index of the text in `choices`, which ends with NULL. */
int choice_value(const char *option, const char *text, int fallback,
                 const char *const *choices);

#endif
