#include "sim/replay/infer/history.h"

#include <stdlib.h>

qbid_status_t qb_history_make(const qbid_site_t *site, qb_history_t *history,
                              qbid_error_t *err)
{
    qb_replay_pair_t *changes = calloc(2 * site->count + 1, sizeof *changes);
    if (!changes)
        return qb_fail_memory(err);
    for (size_t i = 0; i < site->count; i++) {
        const qb_workload_job_t *record = site->jobs[i].record;
        double start = qb_workload_start(record);
        /* However short the job, its end must sort after its start. */
        double end = fmax(start + record->run_time, nextafter(start, INFINITY));
        changes[2 * i] = (qb_replay_pair_t){start, (double)i + 1};
        changes[2 * i + 1] = (qb_replay_pair_t){end, -(double)i - 1};
    }
    qb_replay_sort(changes, 2 * site->count);
    *history = (qb_history_t){site, changes, 2 * site->count};
    return QBID_OK;
}
