/* Shapes, bins, lanes and groups, which last while something refers to them. */
#ifndef QB_PLAN_SHAPES_H
#define QB_PLAN_SHAPES_H

#include "plan/types.h"

/* Each gives a new reference, or NULL if memory runs out. */
qb_plan_shape_t *qb_shape_get(qbid_planner_t *planner,
                              const qb_request_t *request, uint32_t partition);
qb_plan_group_t *qb_group_get(qbid_planner_t *planner, qb_plan_bin_t *bin,
                              qb_plan_owner_t *owner, bool aged);

/* Each accepts NULL. */
void qb_shape_drop(qbid_planner_t *planner, qb_plan_shape_t *shape);
void qb_group_drop(qbid_planner_t *planner, qb_plan_group_t *group);

#endif
