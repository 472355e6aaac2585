#include "plan/helpers.h"

#include <inttypes.h>
#include <stdio.h>

qbid_planner_t *make_planner(const char *name, const char *settings,
                             double cpus)
{
    qbid_options_t *options = make_options(settings);
    qbid_planner_t *planner = NULL;
    assert_ok(qbid_planner_new(name, options, &planner, &error));
    assert_ok(qbid_planner_set_capacity(planner, cpus, &error));
    qbid_options_free(options);
    return planner;
}

static void set_unless_zero(qbid_job_t *job, qbid_job_number_t field,
                            double value)
{
    if (value != 0)
        assert_ok(qbid_job_set_number(job, field, value, &error));
}

qbid_job_t *make_job(const wanted_t *wanted)
{
    qbid_job_t *job = NULL;
    assert_ok(qbid_job_new(&job, &error));
    set_unless_zero(job, QBID_JOB_CPUS, wanted->cpus);
    set_unless_zero(job, QBID_JOB_WALL_TIME, wanted->request);
    if (!wanted->unknown_power)
        assert_ok(
            qbid_job_set_number(job, QBID_JOB_POWER, wanted->power, &error));
    set_unless_zero(job, QBID_JOB_DEADLINE, wanted->deadline);
    set_unless_zero(job, QBID_JOB_VALUATION, wanted->valuation);
    assert_ok(qbid_job_set_text(job, QBID_JOB_USER, wanted->user, &error));
    assert_ok(qbid_job_set_text(job, QBID_JOB_ID, wanted->id, &error));
    for (size_t i = 0; i < 2 && wanted->after[i]; i++)
        assert_ok(qbid_job_add_dependency(job, wanted->after[i], &error));
    return job;
}

qbid_status_t offer(qbid_planner_t *planner, double now, const wanted_t *wanted)
{
    qbid_job_t *job = make_job(wanted);
    qbid_forecast_t *forecast = NULL;
    if (wanted->forecast > 0) {
        assert_ok(qbid_forecast_new(&forecast, &error));
        assert_ok(qbid_forecast_set_wall_time(forecast, wanted->forecast,
                                              wanted->request, &error));
    }
    qbid_status_t status =
        qbid_planner_submit(planner, wanted->key, job, forecast, now, &error);
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return status;
}

static qbid_plan_t plan_at(qbid_planner_t *planner, double now)
{
    qbid_plan_t plan = {.size = sizeof plan};
    assert_ok(qbid_planner_plan(planner, now, &plan, &error));
    return plan;
}

static const char *spell(const qbid_plan_t *plan)
{
    static char text[1024];
    size_t length = 0;
    text[0] = '\0';
    for (uint32_t i = 0; i < plan->count && length < sizeof text; i++)
        length += (size_t)snprintf(text + length, sizeof text - length,
                                   "%s%" PRIu64, i ? " " : "", plan->keys[i]);
    return text;
}

const char *proposed(qbid_planner_t *planner, double now)
{
    qbid_plan_t plan = plan_at(planner, now);
    return spell(&plan);
}

double wake_time(qbid_planner_t *planner, double now)
{
    return plan_at(planner, now).wake;
}

const char *start_proposed(qbid_planner_t *planner, double now)
{
    qbid_plan_t plan = plan_at(planner, now);
    for (uint32_t i = 0; i < plan.count; i++)
        assert_ok(qbid_planner_start(planner, plan.keys[i], now, &error));
    return spell(&plan);
}

void set_rules(qbid_planner_t *planner, const char *text)
{
    qbid_policy_t *policy = NULL;
    assert_ok(qbid_policy_compile(text, "site.policy", &policy, &error));
    assert_ok(qbid_planner_set_policy(planner, policy, &error));
    qbid_policy_free(policy);
}

qbid_planner_info_t info_of(const qbid_planner_t *planner)
{
    qbid_planner_info_t info = {.size = sizeof info};
    assert_ok(qbid_planner_info(planner, &info, &error));
    return info;
}

qbid_outcome_t outcome_of(double submitted, double wait, double run_time)
{
    qbid_outcome_t outcome = QBID_OUTCOME(QBID_COMPLETED, submitted + wait,
                                          submitted + wait + run_time);
    outcome.present |= QBID_OUTCOME_SUBMIT;
    outcome.submit = submitted;
    return outcome;
}
