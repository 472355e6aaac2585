/* Owners, and how much of each limit their running jobs use. */
#ifndef QB_PLAN_LIMITS_H
#define QB_PLAN_LIMITS_H

#include "plan/types.h"

typedef struct qb_plan_names {
    uint64_t user_hash;
    const char *user, *account, *qos; /* 1.0 saved no user's name. */
} qb_plan_names_t;

/* NULL if memory runs out. An owner lasts as long as the planner. */
qb_plan_owner_t *qb_owner_get(qbid_planner_t *planner,
                              const qb_plan_names_t *names, uint32_t partition);

/* Follows a change of the cluster's limits. False if memory runs out. */
bool qb_limits_refresh(qbid_planner_t *planner);

/* Counts a run towards its owner's limits or, with -1, no longer. */
void qb_limits_count(const qbid_planner_t *planner, const qb_plan_run_t *run,
                     int64_t sign);

static inline int64_t qb_gauge_need(const qb_plan_gauge_t *gauge,
                                    const qb_demand_t *demand)
{
    if (gauge->resource == QB_LIMIT_JOBS)
        return 1;
    return gauge->resource == QB_LIMIT_NODES
               ? demand->fewest_nodes
               : qb_demand_total(demand, gauge->resource);
}

static inline int64_t qb_gauge_room(const qb_plan_gauge_t *gauge,
                                    uint64_t round)
{
    return gauge->most - gauge->used -
           (gauge->round == round ? gauge->kept : 0);
}

/* How many gauges there are up to the widest that lacks room; 0 if none does.
 */
static inline size_t qb_limits_block(const qb_plan_owner_t *owner,
                                     const qb_demand_t *demand, uint64_t round)
{
    size_t count = owner->gauge_count;
    for (; count > 0; count--) {
        int64_t need = qb_gauge_need(owner->gauges[count - 1], demand);
        if (need > 0 && need > qb_gauge_room(owner->gauges[count - 1], round))
            break;
    }
    return count;
}

/* A limit that the job would pass all by itself, or NULL. */
const qb_plan_gauge_t *qb_limits_exceeded(const qb_plan_owner_t *owner,
                                          const qb_demand_t *demand);

#endif
