#include "profile/query.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "core/record.h"
#include "job/job.h"

#include <string.h>

#define QB_MEMORY_EVIDENCE_SIZE_1_1 QB_SIZE_THROUGH(qbid_memory_evidence_t, id)

qb_profile_query_t qb_profile_query_make(const qbid_profiler_t *profiler,
                                         const qbid_job_t *job, double now)
{
    return (qb_profile_query_t){
        .job = job,
        .now = now,
        .submit = now,
        .local = qb_zone_local(&profiler->zone, now),
        .request = qb_job_number(job, QBID_JOB_WALL_TIME, 0),
        .cpu_request = qb_job_number(job, QBID_JOB_CPU_TIME, 0),
        .cpus = qb_job_number(job, QBID_JOB_CPUS, 1),
        .tasks = (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1)};
}

qb_profile_query_t qb_profile_query_memory(qb_profile_query_t query)
{
    query.target = QB_PROFILE_MEMORY;
    query.request = qb_job_number(query.job, QBID_JOB_MEMORY, 0) /
                    qb_profile_unit(QB_PROFILE_MEMORY);
    query.cpu_request = 0;
    return query;
}

qb_profile_query_t qb_profile_query_again(const qbid_profiler_t *profiler,
                                          const qb_profile_job_t *job,
                                          size_t target, double now)
{
    return (qb_profile_query_t){
        .target = (qb_profile_target_t)target,
        .now = now,
        .submit = job->submit,
        .local = qb_zone_local(&profiler->zone, job->submit),
        .request = job->targets[target].request,
        .cpu_request = target == QB_PROFILE_RUN_TIME ? job->cpu_request : 0,
        .cpus = job->cpus,
        .tasks = job->open ? job->open : 1,
        .in_flight = job->user->open - job->open,
        .ends = job->user->ends - job->ends_at_submit};
}

void qb_profile_convert(qbid_forecast_t *forecast, size_t target)
{
    if (target == QB_PROFILE_RUN_TIME)
        return;
    double unit = qb_profile_unit(target);
    forecast->wall_time *= unit;
    forecast->bound *= unit;
    forecast->limit *= unit;
    forecast->mean *= unit;
    forecast->cpu_time = forecast->mean_inverse = 0;
    for (size_t i = 0; i < forecast->knots; i++)
        forecast->times[i] *= (float)unit;
}

uint64_t qb_profile_user_key(const qbid_job_t *job)
{
    return qb_hash_text(qb_job_text(job, QBID_JOB_USER));
}

/* Makes the query, and finds the model's block for the job's user. */
static qbid_status_t ask(const qbid_profiler_t *profiler, const qbid_job_t *job,
                         size_t target, double now, qb_profile_query_t *query,
                         const void **block, qbid_error_t *err)
{
    QB_TRY(qb_check_time(now, "now", err));
    if (target >= profiler->targets)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       "this profiler was made with learn-memory=false");
    *query = qb_profile_query_make(profiler, job, now);
    if (target == QB_PROFILE_MEMORY)
        *query = qb_profile_query_memory(*query);
    qb_profile_user_t *user =
        qb_profile_find_user(&profiler->table, qb_profile_user_key(job));
    query->in_flight = user ? user->open : 0;
    *block = user ? qb_profile_user_block(profiler, user, target)
                  : profiler->new_user;
    return QBID_OK;
}

static qbid_status_t predict(const qbid_profiler_t *profiler,
                             const qbid_job_t *job, size_t target, double now,
                             qbid_forecast_t *forecast, qbid_error_t *err)
{
    qb_profile_query_t query;
    const void *user = NULL;
    QB_TRY(ask(profiler, job, target, now, &query, &user, err));
    profiler->model->predict(profiler->shared[target], user, &query, forecast);
    qb_profile_convert(forecast, target);
    return QBID_OK;
}

qbid_status_t qbid_profiler_predict(const qbid_profiler_t *profiler,
                                    const qbid_job_t *job, double now,
                                    qbid_forecast_t *forecast,
                                    qbid_error_t *err)
{
    if (!profiler || !job || !forecast)
        return qb_fail_null(err);
    return predict(profiler, job, QB_PROFILE_RUN_TIME, now, forecast, err);
}

qbid_status_t qbid_profiler_predict_memory(const qbid_profiler_t *profiler,
                                           const qbid_job_t *job, double now,
                                           qbid_forecast_t *forecast,
                                           qbid_error_t *err)
{
    if (!profiler || !job || !forecast)
        return qb_fail_null(err);
    return predict(profiler, job, QB_PROFILE_MEMORY, now, forecast, err);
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

static qbid_status_t check_stride(size_t stride, size_t least,
                                  qbid_error_t *err)
{
    if (stride < least)
        return qb_fail(err, QBID_ERR_INVALID,
                       "evidence: a stride of %zu is below the record's %zu",
                       stride, least);
    return QBID_OK;
}

static qbid_status_t find_evidence(const qbid_profiler_t *profiler,
                                   const qbid_job_t *job, size_t target,
                                   double now, qbid_evidence_t *evidence,
                                   size_t capacity, size_t *count,
                                   qbid_error_t *err)
{
    qb_profile_query_t query;
    const void *user = NULL;
    QB_TRY(ask(profiler, job, target, now, &query, &user, err));
    size_t found = 0;
    if (profiler->model->evidence)
        found = profiler->model->evidence(profiler->shared[target], user,
                                          &query, evidence);
    sort_by_weight(evidence, found);
    *count = found < capacity ? found : capacity;
    return QBID_OK;
}

qbid_status_t qbid_profiler_evidence(const qbid_profiler_t *profiler,
                                     const qbid_job_t *job, double now,
                                     qbid_evidence_t *evidence, size_t stride,
                                     size_t capacity, size_t *count,
                                     qbid_error_t *err)
{
    if (!profiler || !job || !evidence || !count)
        return qb_fail_null(err);
    QB_TRY(check_stride(stride, QB_EVIDENCE_SIZE_1_0, err));
    qbid_evidence_t ours[QBID_MAX_EVIDENCE] = {{0}};
    QB_TRY(find_evidence(profiler, job, QB_PROFILE_RUN_TIME, now, ours,
                         capacity, count, err));
    for (size_t i = 0; i < *count; i++)
        qb_record_write_at(evidence, stride, i, &ours[i], sizeof *ours);
    return QBID_OK;
}

qbid_status_t qbid_profiler_memory_evidence(const qbid_profiler_t *profiler,
                                            const qbid_job_t *job, double now,
                                            qbid_memory_evidence_t *evidence,
                                            size_t stride, size_t capacity,
                                            size_t *count, qbid_error_t *err)
{
    if (!profiler || !job || !evidence || !count)
        return qb_fail_null(err);
    QB_TRY(check_stride(stride, QB_MEMORY_EVIDENCE_SIZE_1_1, err));
    qbid_evidence_t found[QBID_MAX_EVIDENCE] = {{0}};
    QB_TRY(find_evidence(profiler, job, QB_PROFILE_MEMORY, now, found, capacity,
                         count, err));
    double unit = qb_profile_unit(QB_PROFILE_MEMORY);
    for (size_t i = 0; i < *count; i++) {
        qbid_memory_evidence_t ours = {.out_of_memory =
                                           found[i].ending == QBID_TIMED_OUT,
                                       .weight = found[i].weight,
                                       .end = found[i].end,
                                       .used = found[i].run_time * unit,
                                       .requested = found[i].requested * unit,
                                       .cpus = found[i].cpus};
        memcpy(ours.id, found[i].id, sizeof ours.id);
        qb_record_write_at(evidence, stride, i, &ours, sizeof ours);
    }
    return QBID_OK;
}
