/* Local time, through the host's callback. All zeros is UTC. */
#ifndef QB_CORE_ZONE_H
#define QB_CORE_ZONE_H

#include <qbid/base.h>

typedef struct qb_zone {
    qbid_time_zone_fn offset;
    void *data;
} qb_zone_t;

/* Seconds since 1970 on the local wall clock. */
static inline double qb_zone_local(const qb_zone_t *zone, double time)
{
    return zone->offset ? time + zone->offset(time, zone->data) : time;
}

#endif
