/* Lengths of time in seconds, and sizes in bytes. */
#ifndef COMMON_UNITS_H
#define COMMON_UNITS_H

#define MINUTE 60.0
#define HOUR 3600.0
#define DAY 86400.0
#define WEEK (7 * DAY)

#define KIB 0x1p10
#define MIB 0x1p20
#define GIB 0x1p30

#endif
