/* A workload in the making. */
#ifndef QB_WORKLOAD_BUILDER_H
#define QB_WORKLOAD_BUILDER_H

#include "core/zone.h"
#include "workload/order.h"

struct qbid_workload_builder {
    qbid_workload_t
        workload; /* With its jobs in the order in which they came. */
    qb_workload_source_t *sources;
    size_t source_count, source_capacity;
    size_t host_source;     /* From 1, once the host has added a job. */
    const char *empty_file; /* The last that had no bytes. */
    qbid_workload_hooks_t hooks;
    qbid_options_t *options;
    char *columns;
    qb_zone_t zone;
};

/* Takes back all that was added since `before` was copied from the builder. */
void qb_workload_builder_undo(qbid_workload_builder_t *builder,
                              const qbid_workload_builder_t *before);

qbid_status_t qb_workload_warn(qbid_workload_t *workload, qbid_error_t *err,
                               const char *pattern, ...) QB_PRINTF(3, 4);

#endif
