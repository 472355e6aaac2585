#include "steering/helpers.h"

#include <stdio.h>

qbid_planner_t *planner;
qbid_steering_t *steering;

void open_site(const char *nodes, double cpus, const char *steering_settings)
{
    qbid_cluster_t *cluster = NULL;
    assert_ok(qbid_cluster_new(&cluster, &error));
    assert_ok(nodes ? qbid_cluster_add_nodes(cluster, nodes, cpus, 0, &error)
                    : qbid_cluster_set_total(cluster, "cpu", cpus, &error));
    qbid_options_t *options = make_options("backfill=false");
    assert_ok(qbid_planner_new("site", options, &planner, &error));
    assert_ok(qbid_planner_set_cluster(planner, cluster, &error));
    qbid_options_free(options);
    qbid_cluster_free(cluster);
    options = make_options(steering_settings);
    assert_ok(qbid_steering_new(options, &steering, &error));
    qbid_options_free(options);
}

void close_site(void)
{
    qbid_steering_free(steering);
    qbid_planner_free(planner);
}

void submit(test_job_t job)
{
    char user[24];
    snprintf(user, sizeof user, "user%u", (unsigned)job.key);
    qbid_job_t *described = NULL;
    qbid_forecast_t *forecast = NULL;
    assert_ok(qbid_job_new(&described, &error));
    assert_ok(qbid_forecast_new(&forecast, &error));
    assert_ok(qbid_job_set_text(described, QBID_JOB_USER,
                                job.user ? job.user : user, &error));
    assert_ok(qbid_job_set_number(described, QBID_JOB_CPUS, job.cpus, &error));
    assert_ok(qbid_job_set_number(described, QBID_JOB_WALL_TIME, job.request,
                                  &error));
    assert_ok(qbid_forecast_set_wall_time(forecast, job.forecast, job.request,
                                          &error));
    assert_ok(qbid_planner_submit(planner, job.key, described, forecast,
                                  job.submit, &error));
    qbid_forecast_free(forecast);
    qbid_job_free(described);
}

void run(test_job_t job)
{
    submit(job);
    assert_ok(qbid_planner_start(planner, job.key, job.submit, &error));
}

const char *choose(double now, const qbid_steering_hooks_t *hooks)
{
    static char text[256];
    size_t count = 0, used = 0;
    assert_ok(
        qbid_steering_choose(steering, planner, now, hooks, &count, &error));
    qbid_lift_t lift = {.size = sizeof lift};
    text[0] = '\0';
    for (size_t i = 0; i < count && used < sizeof text - 24; i++) {
        assert_ok(qbid_steering_lift(steering, i, &lift, &error));
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%u%s",
                                 i ? " " : "", (unsigned)lift.key,
                                 lift.waits ? "w" : "");
    }
    ck_assert_int_eq(qbid_steering_lift(steering, count, &lift, &error),
                     QBID_DONE);
    return text;
}

qbid_steering_info_t steering_info(void)
{
    qbid_steering_info_t info = {.size = sizeof info};
    assert_ok(qbid_steering_info(steering, &info, &error));
    return info;
}
