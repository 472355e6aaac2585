/* Users keep local hours, and policies speak of them. */
#ifndef SLURM_LOCAL_TIME_H
#define SLURM_LOCAL_TIME_H

#include "../qbid/common/time_zone.h"

#include <qbid/policy.h>

static inline qbid_facts_t local_facts(double now)
{
    return (qbid_facts_t){.size = sizeof(qbid_facts_t),
                          .present = QBID_FACT_NOW | QBID_FACT_UTC_OFFSET,
                          .now = now,
                          .utc_offset =
                              time_zone_offset(now, time_zone_local())};
}

#endif
