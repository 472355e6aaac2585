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

qbid_cluster_t *make_cluster(const char *nodes, double cpus, double memory)
{
    qbid_cluster_t *cluster = NULL;
    assert_ok(qbid_cluster_new(&cluster, &error));
    assert_ok(qbid_cluster_add_nodes(cluster, nodes, cpus, memory, &error));
    return cluster;
}

void put_partition(qbid_cluster_t *cluster, const char *nodes,
                   qbid_partition_t partition)
{
    assert_ok(qbid_cluster_set_partition(cluster, &partition, &error));
    assert_ok(
        qbid_cluster_add_to_partition(cluster, partition.name, nodes, &error));
}

qbid_planner_t *plan_on(const char *name, const char *settings,
                        qbid_cluster_t *cluster)
{
    qbid_planner_t *planner = make_planner(name, settings, 0);
    assert_ok(qbid_planner_set_cluster(planner, cluster, &error));
    qbid_cluster_free(cluster);
    return planner;
}

const char *nodes_of(const qbid_planner_t *planner, uint64_t key)
{
    static char text[256];
    size_t count = 0;
    size_t length = 0;
    const uint32_t *nodes = qbid_planner_nodes(planner, key, &count);
    text[0] = '\0';
    for (size_t i = 0; i < count && length < sizeof text; i++)
        length += (size_t)snprintf(
            text + length, sizeof text - length, "%s%s", i ? " " : "",
            qbid_cluster_node_name(qbid_planner_cluster(planner), nodes[i]));
    return text;
}

qbid_queued_t listed(qbid_planner_t *planner, double now, uint64_t key)
{
    qbid_queued_t jobs[32];
    size_t count = 0;
    assert_ok(qbid_planner_list(planner, now, jobs, sizeof *jobs, 32, &count,
                                &error));
    for (size_t i = 0; i < count && i < 32; i++)
        if (jobs[i].key == key)
            return jobs[i];
    ck_abort_msg("job %d is not listed", (int)key);
    return jobs[0];
}

qbid_forecast_t *make_forecast(double run_time, double request)
{
    qbid_forecast_t *forecast = NULL;
    assert_ok(qbid_forecast_new(&forecast, &error));
    assert_ok(qbid_forecast_set_wall_time(forecast, run_time, request, &error));
    return forecast;
}

static void set_unless_zero(qbid_job_t *job, qbid_job_number_t field,
                            double value)
{
    if (value != 0)
        assert_ok(qbid_job_set_number(job, field, value, &error));
}

static void set_cluster_fields(qbid_job_t *job, const wanted_t *wanted)
{
    set_unless_zero(job, QBID_JOB_NODES, wanted->nodes);
    set_unless_zero(job, QBID_JOB_MEMORY, wanted->memory);
    set_unless_zero(job, QBID_JOB_GPUS, wanted->gpus);
    set_unless_zero(job, QBID_JOB_TASKS, wanted->tasks);
    set_unless_zero(job, QBID_JOB_MAX_RUNNING_TASKS, wanted->throttle);
    set_unless_zero(job, QBID_JOB_EARLIEST_START, wanted->earliest);
    set_unless_zero(job, QBID_JOB_EXCLUSIVE, wanted->exclusive);
    if (wanted->spreads)
        assert_ok(qbid_job_set_number(job, QBID_JOB_PROCESSES, 0, &error));
    const qbid_job_text_t fields[] = {QBID_JOB_PROJECT, QBID_JOB_QOS,
                                      QBID_JOB_QUEUE, QBID_JOB_FEATURES,
                                      QBID_JOB_RESERVATION};
    const char *const texts[] = {wanted->account, wanted->qos, wanted->queue,
                                 wanted->features, wanted->reservation};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (texts[i])
            assert_ok(qbid_job_set_text(job, fields[i], texts[i], &error));
    for (size_t i = 0; i < 2; i++)
        if (wanted->named[i].amount > 0)
            assert_ok(qbid_job_set_request(job, wanted->named[i].name,
                                           wanted->named[i].amount,
                                           wanted->named[i].scope, &error));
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
        assert_ok(qbid_job_add_dependency_on(job, wanted->after[i],
                                             wanted->condition, &error));
    set_cluster_fields(job, wanted);
    return job;
}

qbid_status_t offer(qbid_planner_t *planner, double now, const wanted_t *wanted)
{
    qbid_job_t *job = make_job(wanted);
    qbid_forecast_t *forecast =
        wanted->forecast > 0 ? make_forecast(wanted->forecast, wanted->request)
                             : NULL;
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
