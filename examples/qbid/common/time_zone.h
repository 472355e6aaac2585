/* Time zones. Each is read from the disk once, and is never freed. */
#ifndef COMMON_TIME_ZONE_H
#define COMMON_TIME_ZONE_H

#include <glib.h>
#include <stdint.h>

typedef struct time_zone {
    GTimeZone *rules;
    char *name;
} time_zone_t;

/* This machine's, or the one that TZ names. */
time_zone_t *time_zone_local(void);

/* Such as Europe/Paris, UTC or +01:00. NULL for an unknown name or a path. */
time_zone_t *time_zone_named(const char *name);

/* A qbid_time_zone_fn whose data is a time_zone_t: seconds east of UTC. */
int32_t time_zone_offset(double time, void *zone);

#endif
