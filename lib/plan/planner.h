/* Making a planner, for the calls that do and for saved state. */
#ifndef QB_PLAN_PLANNER_H
#define QB_PLAN_PLANNER_H

#include "plan/types.h"

/* A planner with no settings or machine yet, or NULL. */
qbid_planner_t *qb_planner_create(const qb_plan_kind_t *kind);

/* Gives it its machine, once it has its settings. It takes over the cluster. */
qbid_status_t qb_planner_adopt_cluster(qbid_planner_t *planner,
                                       qbid_cluster_t *cluster,
                                       qbid_error_t *err);

/* Exchanges all that two planners hold. */
void qb_planner_swap(qbid_planner_t *a, qbid_planner_t *b);

#endif
