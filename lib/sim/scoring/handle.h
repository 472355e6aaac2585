/* One replay of a workload through a profiler. */
#ifndef QB_SCORING_HANDLE_H
#define QB_SCORING_HANDLE_H

#include "profile/handle.h"
#include "workload/workload.h"

#include <qbid/scoring.h>

#define QB_SCORING_COLUMNS (QBID_SCORING_LAST_WAIT + 1)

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
    struct qb_scoring_waits *waits; /* NULL unless waits are forecast. */
    double floor; /* A smaller estimate or actual value counts as this. */
    qbid_scoring_info_t info;
    double *columns[QB_SCORING_COLUMNS];
};

/* Counts a scored job, and with "calibrate" the quantiles that it is within. */
static inline void qb_scoring_count(qbid_scoring_t *scoring,
                                    const qbid_forecast_t *forecast,
                                    double actual)
{
    scoring->info.scored++;
    for (int i = 0; scoring->calibrate && i < QBID_SCORING_LEVELS; i++)
        scoring->info.within[i] +=
            actual <= fmax(qbid_forecast_quantile(
                               forecast, (i + 1.0) / (QBID_SCORING_LEVELS + 1)),
                           scoring->floor);
}

#endif
