/* What nodes out of service and reservations leave to a job. */
#ifndef QB_CLUSTER_USABLE_H
#define QB_CLUSTER_USABLE_H

#include "cluster/timeline/timeline.h"

/*
 * Sets `usable` to the nodes that a job may take at a time, given reservations.
 * Returns the next start at which that would differ.
 */
double qb_timeline_find_usable(qb_timeline_t *timeline, const qb_query_t *query,
                               double start);

/*
 * The latest end of a job that starts now, if the machine were idle: INFINITY,
 * or the time at which reservations leave it too little, or -INFINITY if too
 * little is in service whatever they are.
 */
double qb_timeline_latest_end(qb_timeline_t *timeline,
                              const qb_demand_t *demand);

#endif
