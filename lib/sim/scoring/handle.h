/* One replay of a workload through a profiler. */
#ifndef QB_SCORING_HANDLE_H
#define QB_SCORING_HANDLE_H

#include "profile/handle.h"
#include "workload/workload.h"

#include <qbid/scoring.h>

#define QB_SCORING_COLUMNS (QBID_SCORING_CPU_TIME + 1)

struct qbid_scoring {
    int target; /* A qb_profile_target_t value. */
    int at_start;
    bool requested_only, calibrate;
    const qbid_workload_t *workload;
    qbid_profiler_t *profiler;
    qbid_job_t *job;
    size_t next;
    qb_table_t waiting; /* The indices of jobs to forecast at their start, by
                           ticket. */
    qbid_scoring_info_t info;
    double *columns[QB_SCORING_COLUMNS];
};

#endif
