/* Looking ahead on a timeline. */
#ifndef QB_CLUSTER_SEARCH_H
#define QB_CLUSTER_SEARCH_H

#include "cluster/timeline/timeline.h"

/*
 * The earliest start within the terms, or INFINITY. Unless `request` is NULL,
 * the job is booked there.
 */
double qb_search_start(qb_timeline_t *timeline, const qb_query_t *query,
                       const qb_booking_terms_t *terms,
                       const qb_request_t *request);

/*
 * The greatest length in one view with which a job fits now, if the other is
 * 0. It fits with both at 0.
 */
double qb_search_longest(qb_timeline_t *timeline, const qb_query_t *query,
                         qb_view_t view);

#endif
