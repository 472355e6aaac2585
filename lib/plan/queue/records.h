/* The records of jobs and arrays: making, finding, splitting and removing. */
#ifndef QB_PLAN_RECORDS_H
#define QB_PLAN_RECORDS_H

#include "plan/queue/limits.h"

/* A record outside the planner, with empty entries; NULL if no memory. */
qb_plan_job_t *qb_record_new_job(qbid_planner_t *planner, size_t entries,
                                 const char *id);

/* Takes over the reference to the shape. False if memory runs out. */
bool qb_record_fill_entry(qbid_planner_t *planner, qb_plan_job_t *job,
                          size_t index, qb_plan_shape_t *shape,
                          const qb_plan_names_t *names);

/* A copy outside the planner, without a waiter; NULL if memory runs out. */
qb_plan_job_t *qb_record_copy_job(qbid_planner_t *planner,
                                  const qb_plan_job_t *job);

/* Frees a record that is outside the planner. Accepts NULL. */
void qb_record_free_job(qbid_planner_t *planner, qb_plan_job_t *job);

/* Makes room to add two records, one of them with some dependencies. */
bool qb_record_reserve(qbid_planner_t *planner, size_t dependencies);

/* Lists a record under its key, user and array, but in no order yet. */
void qb_record_add(qbid_planner_t *planner, qb_plan_job_t *job);

/* The reverse, for one that does not run. It frees the record. */
void qb_record_remove(qbid_planner_t *planner, qb_plan_job_t *job);

/* An array with no records yet; NULL if memory runs out. */
qb_plan_array_t *qb_record_new_array(qbid_planner_t *planner, uint64_t key,
                                     uint32_t tasks, uint32_t throttle);

/* The array that has a key as its own or as a task's, or NULL. */
qb_plan_array_t *qb_record_find_array(const qbid_planner_t *planner,
                                      uint64_t key);

/* The record that stands for a job's or a task's key, or NULL. */
qb_plan_job_t *qb_record_find_job(const qbid_planner_t *planner, uint64_t key);

/* Whether a key, or one of the `tasks` after it, is taken. */
bool qb_record_is_taken(const qbid_planner_t *planner, uint64_t key,
                        uint32_t tasks);

/* Gives one task of a record its own. NULL, with no change, if no memory. */
qb_plan_job_t *qb_record_isolate(qbid_planner_t *planner, qb_plan_job_t *job,
                                 uint64_t key);

/* Sorts the entries into groups anew, as far as memory allows. */
void qb_record_regroup(qbid_planner_t *planner);

/* For the graph. */
void qb_record_notify(void *data, qb_graph_waiter_t *waiter);

static inline qb_plan_job_t *qb_record_in_array(const qb_tree_node_t *node)
{
    return node ? qb_tree_record(node, qb_plan_job_t, in_array) : NULL;
}

#endif
