/* The calls about a job that need not be in the queue. */
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"
#include "job/outcome.h"
#include "plan/kinds/kinds.h"
#include "plan/queue/describe.h"

static uint64_t user_of(const qbid_job_t *job)
{
    return qb_hash_text(qb_job_text(job, QBID_JOB_USER));
}

/* A job that the cluster cannot run is as wide as its processors. */
static double width_of(const qbid_planner_t *planner, const qbid_job_t *job)
{
    const qb_machine_t *machine = &planner->machine;
    qb_ask_t asks[QB_MAX_ASKS];
    qb_need_t needs[QB_MAX_ASKS];
    qb_request_t request = {.asks = asks};
    qb_demand_t demand = {.needs = needs};
    if (qb_request_of(machine, job, planner->settings.watts_per_cpu, &request,
                      NULL) != QBID_OK)
        return qb_job_number(job, QBID_JOB_CPUS, 1);
    qb_demand_sketch(machine, &request, &demand);
    return qb_demand_width(machine, &demand);
}

qbid_status_t qbid_planner_priority(const qbid_planner_t *planner,
                                    const qbid_job_t *job,
                                    const qbid_forecast_t *forecast, double now,
                                    double *priority, qbid_error_t *err)
{
    if (!planner || !job || !priority)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    QB_TRY(qb_describe_check_forecast(forecast, err));
    qb_plan_job_t record = {
        .request = qb_job_number(job, QBID_JOB_WALL_TIME, INFINITY),
        .history.weight = 1};
    qb_describe_forecast(forecast, &record);
    qb_plan_context_t context = qb_describe_context(planner, job, now);
    QB_TRY(qb_rules_score(&context, record.forecast.mean, &record.score, err));
    *priority = qb_head_start_priority(&record, width_of(planner, job));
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

static qb_plan_outcome_t as_seen(const qbid_planner_t *planner,
                                 const qbid_job_t *job,
                                 const qbid_outcome_t *outcome)
{
    return (qb_plan_outcome_t){
        .wait = qb_max(outcome->start - outcome->submit, 0),
        .run_time = outcome->run_time,
        .lateness =
            outcome->end - qb_job_number(job, QBID_JOB_DEADLINE, INFINITY),
        .local_end = qb_zone_local(&planner->host.zone, outcome->end),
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
    qb_plan_outcome_t seen = as_seen(planner, job, &ours);
    if (!qb_models_learn(&planner->models, user_of(job), &seen, satisfaction))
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
    qb_plan_context_t context = qb_describe_context(planner, job, ours.submit);
    qb_plan_score_t score;
    QB_TRY(qb_rules_score(&context, ours.run_time, &score, err));
    qb_plan_outcome_t seen = as_seen(planner, job, &ours);
    const qb_models_t *models = &planner->models;
    *satisfaction = qb_models_predict(
        models, qb_models_find(models, user_of(job)), &score, &seen);
    return QBID_OK;
}
