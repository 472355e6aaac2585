/* A model of a scheduler, with a steering handle beside it. */
#ifndef TESTS_STEERING_HELPERS_H
#define TESTS_STEERING_HELPERS_H

#include "support/support.h"

#include <qbid/queue.h>
#include <qbid/steering.h>

typedef struct test_job {
    uint64_t key;
    double cpus, request, forecast;
    double submit;
    const char *user; /* NULL gives each job a user of its own. */
} test_job_t;

extern qbid_planner_t *planner;
extern qbid_steering_t *steering;

/* A scheduler that goes by age and does not backfill. No nodes make a pool. */
void open_site(const char *nodes, double cpus, const char *steering_settings);
void close_site(void);

void submit(test_job_t job);

/* The job starts at its submit time. */
void run(test_job_t job);

/* The lifts, as in "3 4 5w", where w marks one that waits. It is lent. */
const char *choose(double now, const qbid_steering_hooks_t *hooks);

qbid_steering_info_t steering_info(void);

#endif
