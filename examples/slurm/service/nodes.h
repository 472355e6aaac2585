/* The nodes as they are now, for the planner. */
#ifndef SLURM_SERVICE_NODES_H
#define SLURM_SERVICE_NODES_H

#include "slurm/service/snapshot.h"

/* The planner knows of no named nodes, so each that is asked for gets a
 * feature. */
#define NODE_FEATURE "node:"

/* Gives the cluster the nodes' states, and those features. */
bool nodes_describe(qbid_cluster_t *cluster, const snapshot_t *snapshot,
                    qbid_error_t *err);

/*
 * squeue does not say how a job's processors are spread over its nodes, so they
 * are shared out of what each node says is in use.
 */
typedef struct node_use node_use_t;

node_use_t *node_use_new(const snapshot_t *snapshot);
void node_use_free(node_use_t *use);

/*
 * A running job's processors on each of its nodes, lent until the next call;
 * NULL if they are not known. Ask once for each job.
 */
const double *node_use_take(node_use_t *use, const slurm_job_t *job);

#endif
