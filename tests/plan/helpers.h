/* Short ways to drive a planner. */
#ifndef TESTS_PLAN_HELPERS_H
#define TESTS_PLAN_HELPERS_H

#include "support/support.h"

#include <qbid/queue.h>

#include <math.h>

#define HOUR 3600.0
#define DAY 86400.0

#define PLANNERS 6

/* A field that is 0 or NULL is left unset. */
typedef struct wanted {
    uint64_t key;
    double cpus, request;
    double forecast, power, deadline, valuation;
    const char *user, *id, *after[2];
    bool unknown_power; /* Otherwise a power of 0 is stated. */
    double nodes, memory, gpus, tasks, throttle, earliest;
    bool exclusive, spreads;
    const char *account, *qos, *queue, *features, *reservation;
    qbid_condition_t condition; /* Of its dependencies. */
    struct {
        const char *name;
        double amount;
        qbid_scope_t scope;
    } named[2];
} wanted_t;

qbid_planner_t *make_planner(const char *name, const char *settings,
                             double cpus);

qbid_cluster_t *make_cluster(const char *nodes, double cpus, double memory);

void put_partition(qbid_cluster_t *cluster, const char *nodes,
                   qbid_partition_t partition);

#define add_partition(cluster, nodes, ...) \
    put_partition(cluster, nodes,          \
                  (qbid_partition_t){sizeof(qbid_partition_t), __VA_ARGS__})

#define set_limit(planner, ...)       \
    assert_ok(qbid_planner_set_limit( \
        planner, &(qbid_limit_t){sizeof(qbid_limit_t), __VA_ARGS__}, &error))

/* A planner for a cluster, which it frees. */
qbid_planner_t *plan_on(const char *name, const char *settings,
                        qbid_cluster_t *cluster);

/* The names of a job's nodes, such as "a b", lent until the next call. */
const char *nodes_of(const qbid_planner_t *planner, uint64_t key);

/* What a list says of one job. */
qbid_queued_t listed(qbid_planner_t *planner, double now, uint64_t key);

/* The caller frees each of these. */
qbid_forecast_t *make_forecast(double run_time, double request);
qbid_job_t *make_job(const wanted_t *wanted);

qbid_status_t offer(qbid_planner_t *planner, double now,
                    const wanted_t *wanted);

#define try_submit(planner, now, ...) \
    offer(planner, now, &(wanted_t){__VA_ARGS__})
#define submit(planner, now, ...) \
    assert_ok(try_submit(planner, now, __VA_ARGS__))

/* The keys that a plan proposes, such as "1 3", lent until the next call. */
const char *proposed(qbid_planner_t *planner, double now);

double wake_time(qbid_planner_t *planner, double now);

/* Starts what a plan proposes, and gives the keys as above. */
const char *start_proposed(qbid_planner_t *planner, double now);

#define assert_starts(planner, now, keys) \
    ck_assert_str_eq(start_proposed(planner, now), keys)

#define finish(planner, now, key) \
    assert_ok(qbid_planner_finish(planner, key, now, &error))

void set_rules(qbid_planner_t *planner, const char *text);

qbid_planner_info_t info_of(const qbid_planner_t *planner);

qbid_outcome_t outcome_of(double submitted, double wait, double run_time);

#endif
