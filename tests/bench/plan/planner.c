/* The cost of the default planner's calls as the queue grows. */
#include "bench.h"

#include <qbid/planner.h>
#include <qbid/random.h>

#include <math.h>

#define CPUS 4096
#define DAY 86400.0
#define PLANS 500

typedef struct bench {
    qbid_planner_t *planner;
    qbid_job_t *job;
    qbid_forecast_t *forecast;
    qbid_random_t random;
    uint64_t submitted;
    double now;
} bench_t;

static bench_t open_bench(void)
{
    bench_t bench = {0};
    MUST(qbid_planner_new(NULL, NULL, &bench.planner, NULL));
    MUST(qbid_planner_set_capacity(bench.planner, CPUS, NULL));
    MUST(qbid_job_new(&bench.job, NULL));
    MUST(qbid_forecast_new(&bench.forecast, NULL));
    qbid_random_seed(&bench.random, 1, 0);
    return bench;
}

static void close_bench(bench_t *bench)
{
    qbid_forecast_free(bench->forecast);
    qbid_job_free(bench->job);
    qbid_planner_free(bench->planner);
}

static void submit(bench_t *bench, double cpus, double run_time, double request)
{
    MUST(qbid_job_set_number(bench->job, QBID_JOB_CPUS, cpus, NULL));
    MUST(qbid_job_set_number(bench->job, QBID_JOB_WALL_TIME, request, NULL));
    MUST(qbid_forecast_set_wall_time(bench->forecast, run_time, request, NULL));
    MUST(qbid_planner_submit(bench->planner, bench->submitted++, bench->job,
                             bench->forecast, bench->now, NULL));
}

static void submit_any(bench_t *bench)
{
    submit(bench, ldexp(1, (int)qbid_random_below(&bench->random, 12)),
           10 * exp(9 * qbid_random_uniform(&bench->random)), DAY);
}

static qbid_plan_t timed_plan(bench_t *bench, double *seconds)
{
    qbid_plan_t plan = {.size = sizeof plan};
    double before = cpu_seconds();
    MUST(qbid_planner_plan(bench->planner, bench->now, &plan, NULL));
    *seconds += cpu_seconds() - before;
    return plan;
}

/* Before each plan, the oldest running job ends. The queue keeps its length. */
static void time_busy_machine(size_t queue, double *submit_time,
                              double *plan_time)
{
    bench_t bench = open_bench();
    double before = cpu_seconds();
    for (size_t i = 0; i < queue; i++)
        submit_any(&bench);
    *submit_time = (cpu_seconds() - before) / (double)queue;

    uint64_t running[CPUS];
    size_t started = 0;
    size_t ended = 0;
    double seconds = 0;
    for (int round = 0; round < PLANS; round++) {
        qbid_plan_t plan = timed_plan(&bench, &seconds);
        for (uint32_t i = 0; i < plan.count; i++) {
            running[started++ % CPUS] = plan.keys[i];
            MUST(qbid_planner_start(bench.planner, plan.keys[i], bench.now,
                                    NULL));
        }
        for (uint32_t i = 0; i < plan.count; i++)
            submit_any(&bench);
        bench.now += 1;
        MUST(qbid_planner_finish(bench.planner, running[ended++ % CPUS],
                                 bench.now, NULL));
    }
    *plan_time = seconds / PLANS;
    close_bench(&bench);
}

/* Jobs that ask for too long alternate with those that are too wide. */
static double time_full_search(size_t queue)
{
    bench_t bench = open_bench();
    submit(&bench, CPUS - 8, DAY, DAY);
    submit(&bench, CPUS, DAY, DAY);
    MUST(qbid_planner_start(bench.planner, 0, 0, NULL));
    bench.now = DAY / 2;
    for (size_t i = 0; i < queue; i += 2) {
        submit(&bench, 4, 200, DAY);
        submit(&bench, 16, 100, 100);
    }
    double seconds = 0;
    for (int round = 0; round < PLANS; round++)
        MUST(timed_plan(&bench, &seconds).count ? QBID_ERR_INVALID : QBID_OK);
    close_bench(&bench);
    return seconds / PLANS;
}

int main(void)
{
    puts("| Waiting jobs | Submit, µs | Plan, µs | Plan that must look at "
         "every job, µs |\n|--:|--:|--:|--:|");
    const size_t queues[] = {1000, 10000, 100000, 500000};
    for (size_t i = 0; i < sizeof queues / sizeof *queues; i++) {
        double submit_time = 0;
        double plan_time = 0;
        time_busy_machine(queues[i], &submit_time, &plan_time);
        printf("| %zu | %.1f | %.1f | %.0f |\n", queues[i], 1e6 * submit_time,
               1e6 * plan_time, 1e6 * time_full_search(queues[i]));
    }
    return EXIT_SUCCESS;
}
