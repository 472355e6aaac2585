#include "profile/query.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/record.h"
#include "job/job.h"

qb_profile_query_t qb_profile_query_make(const qbid_profiler_t *profiler,
                                         const qbid_job_t *job, double now)
{
    return (qb_profile_query_t){
        .job = job,
        .now = now,
        .local = qb_zone_local(&profiler->zone, now),
        .request = qb_job_number(job, QBID_JOB_WALL_TIME, 0),
        .cpus = qb_job_number(job, QBID_JOB_CPUS, 1),
        .tasks = (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1)};
}

uint64_t qb_profile_user_key(const qbid_job_t *job)
{
    return qb_hash_text(qb_job_text(job, QBID_JOB_USER));
}

/* Makes the query, and finds the model's block for the job's user. */
static qbid_status_t ask(const qbid_profiler_t *profiler, const qbid_job_t *job,
                         double now, qb_profile_query_t *query,
                         const void **block, qbid_error_t *err)
{
    QB_TRY(qb_check_time(now, "now", err));
    *query = qb_profile_query_make(profiler, job, now);
    const qb_profile_user_t *user =
        qb_profile_find_user(&profiler->table, qb_profile_user_key(job));
    query->in_flight = user ? user->open : 0;
    *block = user ? (const void *)user->model : profiler->new_user;
    return QBID_OK;
}

qbid_status_t qbid_profiler_predict(const qbid_profiler_t *profiler,
                                    const qbid_job_t *job, double now,
                                    qbid_forecast_t *forecast,
                                    qbid_error_t *err)
{
    if (!profiler || !job || !forecast)
        return qb_fail_null(err);
    qb_profile_query_t query;
    const void *user = NULL;
    QB_TRY(ask(profiler, job, now, &query, &user, err));
    profiler->model->predict(profiler->shared, user, &query, forecast);
    return QBID_OK;
}

/* An insertion sort, which keeps the model's order among equals. */
static void sort_by_weight(qbid_evidence_t *evidence, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        qbid_evidence_t moved = evidence[i];
        size_t hole = i;
        for (; hole > 0 && evidence[hole - 1].weight < moved.weight; hole--)
            evidence[hole] = evidence[hole - 1];
        evidence[hole] = moved;
    }
}

qbid_status_t qbid_profiler_evidence(const qbid_profiler_t *profiler,
                                     const qbid_job_t *job, double now,
                                     qbid_evidence_t *evidence, size_t stride,
                                     size_t capacity, size_t *count,
                                     qbid_error_t *err)
{
    if (!profiler || !job || !evidence || !count)
        return qb_fail_null(err);
    if (stride < QB_EVIDENCE_SIZE_1_0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "evidence: a stride of %zu is below the record's %zu",
                       stride, QB_EVIDENCE_SIZE_1_0);
    qb_profile_query_t query;
    const void *user = NULL;
    QB_TRY(ask(profiler, job, now, &query, &user, err));

    qbid_evidence_t ours[QBID_MAX_EVIDENCE] = {{0}};
    size_t found = 0;
    if (profiler->model->evidence)
        found = profiler->model->evidence(profiler->shared, user, &query, ours);
    sort_by_weight(ours, found);
    *count = found < capacity ? found : capacity;
    for (size_t i = 0; i < *count; i++)
        qb_record_write_at(evidence, stride, i, &ours[i], sizeof *ours);
    return QBID_OK;
}
