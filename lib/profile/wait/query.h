/* One question about a job's wait, with all that the network's input needs. */
#ifndef QB_WAIT_QUERY_H
#define QB_WAIT_QUERY_H

#include "core/numeric.h"
#include "profile/neural/network.h"
#include "profile/wait/queue.h"

#include <math.h>

/* The starts of qbid_wait_hints_t. */
typedef enum qb_wait_plan {
    QB_WAIT_IN_TURN,
    QB_WAIT_IN_TURN_BY_REQUESTS,
    QB_WAIT_ALONE,
    QB_WAIT_ALONE_BY_REQUESTS,
    QB_WAIT_PLANS
} qb_wait_plan_t;

/* The grid of waits. Its last cell holds all up to the resolution. */
typedef struct qb_wait_scale {
    double resolution, horizon;
    uint16_t cells;
} qb_wait_scale_t;

typedef struct qb_wait_query {
    const qb_wait_request_t *request;
    const qb_wait_scale_t *scale;
    const qb_wait_group_t *groups[QB_WAIT_SCOPES]; /* Perhaps empty ones. */
    double ahead[QB_WAIT_SCOPES]; /* Their jobs that have waited longer. */
    double plans[QB_WAIT_PLANS];  /* Seconds from now; INFINITY if unknown. */
    double now, local_time;
    double age; /* Seconds that it has waited. */
} qb_wait_query_t;

/* The logarithm of a time in units of the resolution; 0 for a shorter one. */
static inline double qb_wait_level(const qb_wait_scale_t *scale, double time)
{
    return time > scale->resolution
               ? qb_log(qb_min(time, scale->horizon) / scale->resolution)
               : 0;
}

static inline uint16_t qb_wait_cell(const qb_wait_scale_t *scale, double time)
{
    return (
        uint16_t)(scale->cells - 1 -
                  (int)(qb_wait_level(scale, time) * QB_CELLS_PER_LOG + 0.5));
}

static inline double qb_wait_log1p(double x)
{
    return x > 0 ? qb_log(1 + x) : 0;
}

static inline int8_t qb_wait_feature(double value)
{
    return (int8_t)floor(qb_clamp(value / QB_FEATURE_UNIT, -127, 127) + 0.5);
}

/* Within the resolution, a waiting job is still taken for a new one. */
static inline bool qb_wait_is_refresh(const qb_wait_query_t *query)
{
    return query->age >= query->scale->resolution;
}

/* How long the group's oldest waiting job has waited; 0 if there is none. */
static inline double qb_wait_oldest_age(const qb_wait_query_t *query,
                                        qb_wait_scope_t scope)
{
    const qb_wait_job_t *job =
        query->groups[scope]->lists[QB_WAIT_WAITING].first;
    return job ? qb_max(query->now - job->submit, 0) : 0;
}

/* Seconds since the group's last start; the horizon if there was none. */
static inline double qb_wait_idle_time(const qb_wait_query_t *query,
                                       qb_wait_scope_t scope)
{
    const qb_wait_group_t *group = query->groups[scope];
    return group->start_count ? qb_max(query->now - group->starts[0].time, 0)
                              : query->scale->horizon;
}

/* Each fills in its part of a sample. */
void qb_wait_sample_context(const qb_wait_query_t *query,
                            qb_neural_sample_t *sample);
void qb_wait_sample_candidates(const qb_wait_query_t *query,
                               qb_neural_sample_t *sample);

#endif
