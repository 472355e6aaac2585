/* This machine's time zone, for the library. */
#ifndef SLURM_LOCAL_TIME_H
#define SLURM_LOCAL_TIME_H

#include <qbid/policy.h>

#include <glib.h>

/* Read from the disk on the first call only. */
GTimeZone *local_zone(void);

/* A qbid_time_zone_fn whose data is a GTimeZone. */
int32_t local_offset(double time, void *zone);

/* What a policy may know of this moment. */
qbid_facts_t local_facts(double now);

#endif
