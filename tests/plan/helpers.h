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
} wanted_t;

qbid_planner_t *make_planner(const char *name, const char *settings,
                             double cpus);

/* The caller frees it. */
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
