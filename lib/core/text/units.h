/* The one parser of durations and sizes. */
#ifndef QB_TEXT_UNITS_H
#define QB_TEXT_UNITS_H

#include "core/numeric.h"
#include "core/text/span.h"

#define QB_SECONDS_PER_MINUTE 60.0
#define QB_KIB 1024.0
#define QB_MIB (QB_KIB * QB_KIB)
#define QB_GIB (QB_KIB * QB_MIB)

/* Takes ".25" or ",25" off `rest`; 0 if neither is there. */
double qb_take_fraction(qb_span_t *rest);

/* Takes "90s", "1h30m" or "2 days" off `rest`, or leaves it as it is. */
bool qb_take_duration(qb_span_t *rest, double *seconds);

/* The same for "512M" or "4 GiB". With `decimal`, a kB is 1000 bytes. */
bool qb_take_size(qb_span_t *rest, bool decimal, double *bytes);

/* "[D-]H:MM:SS[.f]", "D-H:MM", "M:SS[.f]" or "D days H:MM:SS", in seconds. */
bool qb_parse_clock(qb_span_t text, double *out);

/* Seconds, a clock, or numbers with units. */
bool qb_parse_duration(qb_span_t text, double *out);

/* "3.5G", "512kb" or "2GiB", in powers of 1024. A bare number is in `unit`. */
bool qb_parse_size(qb_span_t text, double unit, double *out);

#endif
