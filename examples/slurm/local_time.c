#include "local_time.h"

#include <math.h>

#define LAST_SECOND_OF_9999 253402300799.0

static void *read_zone(void *unused)
{
    (void)unused;
    return g_time_zone_new_local();
}

GTimeZone *local_zone(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_zone, NULL);
}

int32_t local_offset(double time, void *zone)
{
    gint64 second = (gint64)fmin(fmax(time, 0), LAST_SECOND_OF_9999);
    return g_time_zone_get_offset(
        zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, second));
}

qbid_facts_t local_facts(double now)
{
    return (qbid_facts_t){.size = sizeof(qbid_facts_t),
                          .present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET,
                          .now = now,
                          .utc_offset = local_offset(now, local_zone())};
}
