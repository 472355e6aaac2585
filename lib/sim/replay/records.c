/* What a host reads of a replay. */
#include "core/record.h"
#include "sim/replay/state.h"

#define QB_REPLAY_INFO_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_replay_info_t, first_refusal)

qbid_status_t qbid_replay_info(const qbid_replay_t *replay,
                               qbid_replay_info_t *info, qbid_error_t *err)
{
    if (!replay)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_REPLAY_INFO_SIZE_1_1, "replay info", err));
    qb_record_write(info, &replay->info, sizeof replay->info);
    return QBID_OK;
}

qbid_status_t qbid_replay_column(const qbid_replay_t *replay,
                                 qbid_replay_column_t column, size_t first,
                                 size_t count, double *values,
                                 qbid_error_t *err)
{
    if (!replay || (count && !values))
        return qb_fail_null(err);
    if ((unsigned)column > QBID_REPLAY_UNDER_SHARE)
        return qb_fail(err, QBID_ERR_INVALID, "a replay has no column %d",
                       (int)column);
    if (first > replay->site->count || count > replay->site->count - first)
        return qb_fail(err, QBID_ERR_INVALID, "the replay has only %zu jobs",
                       replay->site->count);
    for (size_t i = 0; i < count; i++) {
        const qb_replay_job_t *job = &replay->site->jobs[first + i];
        const qb_replay_run_t *run = &replay->runs[first + i];
        const double row[] = {
            (double)(job->record - replay->site->workload->jobs),
            job->submit + (run->eligible - job->eligible),
            run->start,
            run->start + job->run_time,
            qb_replay_cpus(replay, first + i),
            run->eligible,
            job->under_share};
        values[i] = row[column];
    }
    return QBID_OK;
}

const uint32_t *qbid_replay_nodes(const qbid_replay_t *replay, size_t job,
                                  size_t *count)
{
    bool known =
        replay && job < replay->site->count && replay->runs[job].node_count;
    if (count)
        *count = known ? replay->runs[job].node_count : 0;
    return known ? &replay->nodes[replay->runs[job].first_node] : NULL;
}
