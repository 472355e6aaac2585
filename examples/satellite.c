/* Three users share a satellite's one sensor, on a battery that recharges in
 * the sunlit half of each orbit. The planner learns who minds waiting. */
#include <qbid/qbid.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define USERS 3
#define JOBS 3000
#define ORBIT 5400     /* Seconds. */
#define BATTERY 150000 /* Joules. */

static const char *const names[USERS] = {"fires", "weather", "maps"};
static const double tolerance[USERS] = {600, 3600, 86400}; /* Their secret. */
static qbid_error_t err;

static void check(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "satellite: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

static qbid_job_t *observation(qbid_job_t *job, uint64_t key)
{
    check(qbid_job_set_text(job, QBID_JOB_USER, names[key % USERS], &err));
    check(qbid_job_set_number(job, QBID_JOB_WALL_TIME, 600, &err));
    check(qbid_job_set_number(job, QBID_JOB_POWER, 100, &err));
    return job;
}

static void fly(const char *name, qbid_options_t *options, qbid_job_t *job)
{
    qbid_planner_t *planner = NULL;
    check(qbid_planner_new(name, options, &planner, &err));
    check(qbid_planner_set_capacity(planner, 1, &err));
    check(qbid_planner_set_store(planner, BATTERY, BATTERY, 0, &err));
    const double sunlight[] = {100, 0}; /* Watts in each half of an orbit. */
    check(qbid_planner_set_recharge(planner, sunlight, 2, ORBIT, 0, &err));

    qbid_random_t random;
    qbid_random_seed(&random, 1, 0);
    double submits[JOBS + 1] = {[JOBS] = INFINITY};
    for (int i = 1; i < JOBS; i++)
        submits[i] = submits[i - 1] + 1100 * qbid_random_exponential(&random);

    double total = 0;
    double lowest = BATTERY;
    uint64_t next = 0, active = 0;
    qbid_outcome_t run = QBID_OUTCOME(QBID_COMPLETED, 0, INFINITY);
    run.present |= QBID_OUTCOME_SUBMIT;
    double now = 0;
    while (isfinite(now)) {
        lowest = MIN(lowest, qbid_planner_charge(planner, now));
        if (now == run.end) {
            double wait = run.start - run.submit;
            double joy = 1 / (1 + wait / tolerance[active % USERS]);
            check(qbid_planner_finish(planner, active, now, &err));
            check(qbid_planner_report(planner, observation(job, active), &run,
                                      joy, &err));
            total += joy;
            run.end = INFINITY;
        }
        for (; submits[next] <= now; next++)
            check(qbid_planner_submit(planner, next, observation(job, next),
                                      NULL, now, &err));
        qbid_plan_t plan = {.size = sizeof plan};
        check(qbid_planner_plan(planner, now, &plan, &err));
        if (plan.count > 0) {
            active = plan.keys[0];
            check(qbid_planner_start(planner, active, now, &err));
            run.submit = submits[active];
            run.start = now;
            run.end = now + 300 + 300 * qbid_random_uniform(&random);
        }
        now = MIN(MIN(run.end, submits[next]), plan.wake);
    }
    printf("%-12s mean satisfaction %.3f, lowest charge %.1f kJ\n", name,
           total / JOBS, lowest / 1000);
    qbid_planner_free(planner);
}

int main(void)
{
    qbid_options_t *options = NULL;
    check(qbid_options_new(&options, &err));
    /* The battery makes waits many times as long as an observation. */
    check(qbid_options_set(options, "patience", "100", &err));
    qbid_job_t *job = NULL;
    check(qbid_job_new(&job, &err));
    fly("easy", options, job);
    fly("satisfaction", options, job);
    qbid_job_free(job);
    qbid_options_free(options);
    return EXIT_SUCCESS;
}
