/* The calls through which a host tells of its jobs, or asks about one. */
#include "core/error.h"
#include "core/hash.h"
#include "core/numeric.h"
#include "job/job.h"
#include "job/outcome.h"
#include "plan/queue.h"

#include <inttypes.h>

/* Of a job with neither a forecast nor a request. */
#define ASSUMED_RUN_TIME QB_SECONDS_PER_HOUR

static uint64_t user_of(const qbid_job_t *job)
{
    return qb_hash_text(qb_job_text(job, QBID_JOB_USER));
}

static qb_hearing_t hearing_for(const qbid_planner_t *planner,
                                const qbid_job_t *job, double submit)
{
    return (qb_hearing_t){planner->policy, &planner->zone, job, submit,
                          qb_planner_user_jobs(planner, user_of(job))};
}

static qbid_status_t take_forecast(const qbid_job_t *job,
                                   const qbid_forecast_t *forecast,
                                   qb_planned_job_t *planned, qbid_error_t *err)
{
    if (forecast && forecast->wall_time == 0)
        return qb_fail(err, QBID_ERR_INVALID, "the forecast was never filled");
    double request = qb_job_number(job, QBID_JOB_WALL_TIME, 0);
    if (forecast)
        planned->forecast = *forecast;
    else
        qb_forecast_point(&planned->forecast,
                          request > 0 ? request : ASSUMED_RUN_TIME, request);
    planned->request = request > 0 ? request : INFINITY;
    planned->forecast.limit = request;
    planned->forecast.mean = qb_min(planned->forecast.mean,
                                    qb_min(planned->request, QB_LONGEST_RUN));
    planned->forecast.mean_inverse =
        qb_max(planned->forecast.mean_inverse, 1 / QB_LONGEST_RUN);
    return QBID_OK;
}

static qbid_status_t describe(const qbid_planner_t *planner,
                              const qbid_job_t *job,
                              const qbid_forecast_t *forecast, double now,
                              qb_planned_job_t *planned, qbid_error_t *err)
{
    double cpus = qb_job_number(job, QBID_JOB_CPUS, 1);
    double watts = qb_job_number(job, QBID_JOB_POWER,
                                 cpus * planner->settings.watts_per_cpu);
    *planned = (qb_planned_job_t){
        .user = user_of(job),
        .links.name = qb_name_of(qb_job_text(job, QBID_JOB_ID)),
        .cpus = qb_demand(cpus),
        .power = qb_demand(watts),
        .deadline = qb_job_number(job, QBID_JOB_DEADLINE, INFINITY),
        .submit = now,
        .ready = now,
    };
    QB_TRY(take_forecast(job, forecast, planned, err));
    qb_hearing_t hearing = hearing_for(planner, job, now);
    return qb_rules_merit(&hearing, planned->forecast.mean, &planned->merit,
                          err);
}

static qbid_status_t check_energy(const qbid_planner_t *planner,
                                  const qb_planned_job_t *job,
                                  qbid_error_t *err)
{
    const qb_store_t *store = &planner->store;
    double need = qb_energy(job->power, job->request);
    if (store->capacity == 0)
        return QBID_OK;
    if (isinf(need))
        return qb_fail(err, QBID_ERR_REFUSED,
                       "too hungry: it draws %.15g W from the energy store, "
                       "and has no time limit",
                       job->power / QB_THOUSANDTHS);
    if (need > store->capacity)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "too hungry: it may need %.15g J, and the store holds "
                       "at most %.15g",
                       need, store->capacity);
    double charge = qbid_planner_charge(planner, job->submit);
    if (store->per_period == 0 && need > charge)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "too hungry: it may need %.15g J, and the store has "
                       "%.15g left and does not recharge",
                       need, charge);
    return QBID_OK;
}

static qbid_status_t check_size(const qbid_planner_t *planner,
                                const qb_planned_job_t *job, qbid_error_t *err)
{
    if (job->cpus > planner->capacity)
        return qb_fail(
            err, QBID_ERR_REFUSED,
            "too wide: it needs %.15g processors, and the machine "
            "has %.15g%s",
            job->cpus / QB_THOUSANDTHS, planner->capacity / QB_THOUSANDTHS,
            planner->capacity > 0 ? "" : " (see qbid_planner_set_capacity)");
    double cap = qb_min(planner->power_cap, QB_MAX_WATTS * QB_THOUSANDTHS);
    if (job->power > cap)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "too hungry: it draws %.15g W, and the cap is %.15g",
                       job->power / QB_THOUSANDTHS, cap / QB_THOUSANDTHS);
    return check_energy(planner, job, err);
}

static qbid_status_t check_admission(qbid_planner_t *planner, uint64_t key,
                                     const qbid_job_t *job, double now,
                                     qbid_error_t *err)
{
    if (qb_table_find(&planner->jobs, key))
        return qb_fail(err, QBID_ERR_INVALID,
                       "the key %" PRIu64 " is already in use", key);
    if (planner->jobs.count >= planner->settings.max_jobs)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "%zu jobs wait or run, the limit of option 'max-jobs'",
                       planner->jobs.count);
    qb_hearing_t hearing = hearing_for(planner, job, now);
    QB_TRY(qb_rules_admit(&hearing, err));
    const char *link = qb_graph_cycle(&planner->dependencies, job);
    if (link)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "dependency cycle: '%.100s' would wait for itself "
                       "through '%.100s'",
                       qb_job_text(job, QBID_JOB_ID), link);
    return QBID_OK;
}

qbid_status_t qbid_planner_submit(qbid_planner_t *planner, uint64_t key,
                                  const qbid_job_t *job,
                                  const qbid_forecast_t *forecast, double now,
                                  qbid_error_t *err)
{
    if (!planner || !job)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    now = qb_max(now, planner->now);
    qb_planned_job_t planned;
    QB_TRY(check_admission(planner, key, job, now, err));
    QB_TRY(describe(planner, job, forecast, now, &planned, err));
    QB_TRY(check_size(planner, &planned, err));
    if (!qb_planner_reserve(planner, job->dependency_count))
        return qb_fail_memory(err);

    qb_planner_advance(planner, now);
    planned.serial = ++planner->serial;
    qb_planned_job_t *added = qb_planner_add(planner, key, &planned);
    for (size_t i = 0; i < job->dependency_count; i++)
        qb_graph_await(&planner->dependencies, key, &added->links,
                       qb_name_of(qbid_job_dependency(job, i)),
                       now + planner->settings.dependency_wait);
    added->phase = added->links.pending ? QB_HELD : QB_WAITING;
    qb_planner_line_up(planner, added);
    return QBID_OK;
}

static qbid_status_t find(qbid_planner_t *planner, uint64_t key, double now,
                          qb_planned_job_t **job, qbid_error_t *err)
{
    QB_TRY(qb_check_time(now, "now", err));
    *job = qb_table_find(&planner->jobs, key);
    if (!*job)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "no waiting or running job has the key %" PRIu64, key);
    return QBID_OK;
}

qbid_status_t qbid_planner_start(qbid_planner_t *planner, uint64_t key,
                                 double now, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    qb_planned_job_t *job = NULL;
    QB_TRY(find(planner, key, now, &job, err));
    if (job->phase == QB_RUNNING)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "job %" PRIu64 " has already started", key);
    qb_planner_advance(planner, now);
    qb_planner_step_out(planner, job);
    job->phase = QB_RUNNING;
    qb_planner_time_start(planner, job);
    qb_planner_line_up(planner, job);
    return QBID_OK;
}

qbid_status_t qbid_planner_finish(qbid_planner_t *planner, uint64_t key,
                                  double now, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    qb_planned_job_t *job = NULL;
    QB_TRY(find(planner, key, now, &job, err));
    if (job->phase != QB_RUNNING)
        return qb_fail(err, QBID_ERR_REFUSED,
                       "job %" PRIu64 " has not started; report its start, or "
                       "cancel it",
                       key);
    qb_planner_advance(planner, now);
    qb_planner_remove(planner, job);
    return QBID_OK;
}

qbid_status_t qbid_planner_cancel(qbid_planner_t *planner, uint64_t key,
                                  double now, qbid_error_t *err)
{
    if (!planner)
        return qb_fail_null(err);
    qb_planned_job_t *job = NULL;
    QB_TRY(find(planner, key, now, &job, err));
    qb_planner_advance(planner, now);
    qb_planner_remove(planner, job);
    return QBID_OK;
}

qbid_status_t qbid_planner_priority(const qbid_planner_t *planner,
                                    const qbid_job_t *job,
                                    const qbid_forecast_t *forecast, double now,
                                    double *priority, qbid_error_t *err)
{
    if (!planner || !job || !priority)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_planned_job_t planned;
    QB_TRY(describe(planner, job, forecast, now, &planned, err));
    *priority = qb_priority(&planned);
    return QBID_OK;
}

static qbid_status_t read_outcome(const qbid_outcome_t *theirs,
                                  qbid_outcome_t *outcome, qbid_error_t *err)
{
    const uint32_t needed =
        QBID_OUTCOME_SUBMIT | QBID_OUTCOME_START | QBID_OUTCOME_END;
    QB_TRY(qb_outcome_read(outcome, theirs, err));
    if ((outcome->present & needed) != needed)
        return qb_fail(err, QBID_ERR_INVALID,
                       "satisfaction needs the outcome's submit, start and "
                       "end times");
    return QBID_OK;
}

static qb_experience_t experience_of(const qbid_planner_t *planner,
                                     const qbid_job_t *job,
                                     const qbid_outcome_t *outcome)
{
    return (qb_experience_t){
        .wait = qb_max(outcome->start - outcome->submit, 0),
        .run_time = outcome->run_time,
        .lateness =
            outcome->end - qb_job_number(job, QBID_JOB_DEADLINE, INFINITY),
        .local_end = qb_zone_local(&planner->zone, outcome->end),
    };
}

qbid_status_t qbid_planner_report(qbid_planner_t *planner,
                                  const qbid_job_t *job,
                                  const qbid_outcome_t *outcome,
                                  double satisfaction, qbid_error_t *err)
{
    if (!planner || !job)
        return qb_fail_null(err);
    qbid_outcome_t ours;
    QB_TRY(read_outcome(outcome, &ours, err));
    if (!(satisfaction >= 0 && satisfaction <= 1))
        return qb_fail(err, QBID_ERR_INVALID,
                       "a satisfaction of %g is outside [0, 1]", satisfaction);
    qb_experience_t experience = experience_of(planner, job, &ours);
    if (!qb_models_learn(&planner->models, user_of(job), &experience,
                         satisfaction))
        return qb_fail_memory(err);
    return QBID_OK;
}

qbid_status_t qbid_planner_satisfaction(const qbid_planner_t *planner,
                                        const qbid_job_t *job,
                                        const qbid_outcome_t *outcome,
                                        double *satisfaction, qbid_error_t *err)
{
    if (!planner || !job || !satisfaction)
        return qb_fail_null(err);
    qbid_outcome_t ours;
    QB_TRY(read_outcome(outcome, &ours, err));
    qb_hearing_t hearing = hearing_for(planner, job, ours.submit);
    qb_merit_t merit;
    QB_TRY(qb_rules_merit(&hearing, ours.run_time, &merit, err));
    qb_experience_t experience = experience_of(planner, job, &ours);
    const qb_models_t *models = &planner->models;
    *satisfaction = qb_models_predict(
        models, qb_models_find(models, user_of(job)), &merit, &experience);
    return QBID_OK;
}
