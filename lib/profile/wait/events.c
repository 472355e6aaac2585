/* The calls that report jobs and ask about them. */
#include "core/error.h"
#include "core/record.h"
#include "profile/wait/handle.h"

#include <inttypes.h>

#define QB_WAIT_HINTS_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_wait_hints_t, alone_by_requests)

static qbid_status_t read_hints(const qbid_wait_hints_t *theirs, double now,
                                double *run_time, qb_wait_query_t *query,
                                qbid_error_t *err)
{
    qbid_wait_hints_t hints = QBID_WAIT_HINTS;
    QB_TRY(qb_check_time(now, "now", err));
    if (theirs)
        QB_TRY(qb_record_read(&hints, sizeof hints, theirs,
                              QB_WAIT_HINTS_SIZE_1_1, "hints", err));
    QB_TRY(qb_check_not_negative(hints.run_time, "the hints' run time", err));
    const double starts[QB_WAIT_PLANS] = {hints.start, hints.start_by_requests,
                                          hints.alone, hints.alone_by_requests};
    for (size_t i = 0; i < QB_WAIT_PLANS; i++) {
        if (isnan(starts[i]))
            return qb_fail(err, QBID_ERR_INVALID,
                           "a start in the hints is not a number");
        query->plans[i] = qb_max(starts[i] - now, 0);
    }
    query->now = now;
    *run_time = hints.run_time;
    return QBID_OK;
}

/* Exact while a group's jobs start in order, and else an even share of them. */
static double count_ahead(const qb_wait_job_t *job, qb_wait_scope_t scope)
{
    const qb_wait_list_t *list = &job->in[scope].group->lists[QB_WAIT_WAITING];
    uint64_t first = list->first->in[scope].number;
    double span = qb_max((double)(list->last->in[scope].number - first), 1);
    double share = qb_min((double)(job->in[scope].number - first) / span, 1);
    return qb_min(ceil(share * (list->count - 1)), job->in[scope].ahead);
}

/* `waiting` is the job if it is in the queue, and else NULL. */
static void ask(const qbid_waits_t *waits, qb_wait_query_t *query,
                const qb_wait_job_t *waiting, qb_neural_sample_t *sample,
                qbid_forecast_t *forecast)
{
    static const qb_wait_group_t empty = {0};
    query->scale = &waits->model->scale;
    query->local_time = qb_zone_local(&waits->zone, query->now);
    query->age = waiting ? qb_max(query->now - waiting->submit, 0) : 0;
    for (qb_wait_scope_t scope = 0; scope < QB_WAIT_SCOPES; scope++) {
        const qb_wait_group_t *group =
            qb_wait_find_group(&waits->queue, query->request->groups[scope]);
        query->groups[scope] = group ? group : &empty;
        query->ahead[scope] =
            waiting ? count_ahead(waiting, scope)
                    : query->groups[scope]->lists[QB_WAIT_WAITING].count;
    }
    qb_wait_model_forecast(waits->model, query, sample, forecast);
}

static void remove_job(qbid_waits_t *waits, qb_wait_job_t *job, double now)
{
    if (job->phase == QB_WAIT_WAITING)
        qb_wait_model_leave(waits->model, job, false, now);
    qb_wait_job_remove(&waits->queue, job);
}

/* A forgotten job's wait is unknown, so it is not learned from. */
static void forget_idle(qbid_waits_t *waits, double now)
{
    const qb_table_t *jobs = &waits->queue.jobs;
    while (jobs->count > 1) {
        qb_wait_job_t *job = *(qb_wait_job_t **)qb_table_oldest(jobs);
        double news = job->phase == QB_WAIT_RUNNING ? job->start : job->submit;
        if (jobs->count <= waits->settings.max_jobs &&
            now - news <= waits->settings.job_lifetime)
            break;
        remove_job(waits, job, job->submit);
        waits->forgotten++;
    }
    qb_wait_trim_groups(&waits->queue, waits->settings.max_groups);
}

qbid_status_t qbid_waits_submit(qbid_waits_t *waits, uint64_t key,
                                const qbid_job_t *job,
                                const qbid_wait_hints_t *hints, double now,
                                qbid_forecast_t *forecast, qbid_error_t *err)
{
    if (!waits || !job)
        return qb_fail_null(err);
    double run_time = 0;
    qb_wait_query_t query;
    QB_TRY(read_hints(hints, now, &run_time, &query, err));
    if (qb_wait_find_job(&waits->queue, key))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "the key %" PRIu64 " belongs to another job", key);
    qb_wait_request_t request = qb_wait_describe(job, run_time);
    qb_wait_job_t *added = qb_wait_job_new(&waits->queue, key, &request);
    if (!added)
        return qb_fail_memory(err);

    qb_neural_sample_t sample;
    qbid_forecast_t ours;
    query.request = &request;
    ask(waits, &query, NULL, &sample, &ours);
    double planned = query.plans[QB_WAIT_IN_TURN];
    added->planned =
        isinf(planned) ? 0 : (float)qb_min(planned, query.scale->horizon);
    added->bound = (float)ours.bound;
    qb_wait_job_submit(&waits->queue, added, now);
    qb_wait_model_submit(waits->model, added, &sample);
    waits->last_submit = qb_max(waits->last_submit, now);
    forget_idle(waits, now);
    qbid_forecast_copy(forecast, &ours);
    return QBID_OK;
}

static qbid_status_t find_job(const qbid_waits_t *waits, uint64_t key,
                              bool must_wait, qb_wait_job_t **job,
                              qbid_error_t *err)
{
    *job = qb_wait_find_job(&waits->queue, key);
    if (!*job)
        return qb_fail(err, QBID_ERR_NOT_FOUND, "no job has the key %" PRIu64,
                       key);
    if (must_wait && (*job)->phase != QB_WAIT_WAITING)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "the job with the key %" PRIu64 " is running", key);
    return QBID_OK;
}

qbid_status_t qbid_waits_start(qbid_waits_t *waits, uint64_t key, double now,
                               qbid_error_t *err)
{
    if (!waits)
        return qb_fail_null(err);
    qb_wait_job_t *job = NULL;
    QB_TRY(qb_check_time(now, "now", err));
    QB_TRY(find_job(waits, key, true, &job, err));
    waits->started++;
    waits->covered += now - job->submit <= job->bound;
    waits->last_start = qb_max(waits->last_start, now);
    qb_wait_model_leave(waits->model, job, true, now);
    qb_wait_job_start(&waits->queue, job, now);
    return QBID_OK;
}

qbid_status_t qbid_waits_finish(qbid_waits_t *waits, uint64_t key, double now,
                                qbid_error_t *err)
{
    if (!waits)
        return qb_fail_null(err);
    qb_wait_job_t *job = NULL;
    QB_TRY(qb_check_time(now, "now", err));
    QB_TRY(find_job(waits, key, false, &job, err));
    remove_job(waits, job, now);
    return QBID_OK;
}

qbid_status_t qbid_waits_predict(const qbid_waits_t *waits,
                                 const qbid_job_t *job,
                                 const qbid_wait_hints_t *hints, double now,
                                 qbid_forecast_t *forecast, qbid_error_t *err)
{
    if (!waits || !job || !forecast)
        return qb_fail_null(err);
    double run_time = 0;
    qb_wait_query_t query;
    QB_TRY(read_hints(hints, now, &run_time, &query, err));
    qb_wait_request_t request = qb_wait_describe(job, run_time);
    qb_neural_sample_t sample;
    query.request = &request;
    ask(waits, &query, NULL, &sample, forecast);
    return QBID_OK;
}

qbid_status_t qbid_waits_refresh(qbid_waits_t *waits, uint64_t key,
                                 const qbid_wait_hints_t *hints, double now,
                                 qbid_forecast_t *forecast, qbid_error_t *err)
{
    if (!waits || !forecast)
        return qb_fail_null(err);
    double run_time = 0;
    qb_wait_query_t query;
    qb_wait_job_t *job = NULL;
    QB_TRY(read_hints(hints, now, &run_time, &query, err));
    QB_TRY(find_job(waits, key, true, &job, err));
    qb_wait_request_t request = job->request;
    if (run_time > 0)
        request.run_time = (float)run_time;
    qb_neural_sample_t sample;
    query.request = &request;
    ask(waits, &query, job, &sample, forecast);
    qb_wait_model_refresh(waits->model, job, &sample, forecast->bound, now);
    return QBID_OK;
}
