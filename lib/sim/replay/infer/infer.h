/*
 * A site's configuration, from its log alone. Each step adds to the site's
 * cluster. What rests on how long jobs waited is learned from the earlier half
 * of the jobs, so that the later half can judge it.
 */
#ifndef QB_REPLAY_INFER_H
#define QB_REPLAY_INFER_H

#include "sim/replay/infer/history.h"

#define QB_SITE_SIZES 6

/* What a pool's size may be, the largest first. */
typedef struct qb_sizes {
    double cpus[QB_SITE_SIZES];
    size_t count;
} qb_sizes_t;

/* nodes.c. Nodes and partitions, if most jobs say where they ran. */
qbid_status_t qb_infer_nodes(qbid_site_t *site, const qb_history_t *history,
                             bool *found, qbid_error_t *err);

/* pools.c */
qbid_status_t qb_infer_sizes(const qb_history_t *history, qb_sizes_t *sizes,
                             qbid_error_t *err);

/*
 * One pool of the smallest of the sizes, or a pool for each partition, which
 * leaves no sizes to choose from.
 */
qbid_status_t qb_infer_pools(qbid_site_t *site, const qb_history_t *history,
                             qb_sizes_t *sizes, qbid_error_t *err);

/* limits.c */
qbid_status_t qb_infer_limits(qbid_site_t *site, const qb_history_t *history,
                              qbid_error_t *err);

/* outages.c */
qbid_status_t qb_infer_outages(qbid_site_t *site, const qb_history_t *history,
                               qbid_error_t *err);

/* fit.c. Chooses a size and, with `priority`, between age and fair share. */
qbid_status_t qb_infer_by_waits(qbid_site_t *site, const qb_sizes_t *sizes,
                                bool priority, qbid_error_t *err);

#endif
