/* The cost of the planner's calls. An argument picks one part by its number. */
#include "host.h"

#include <qbid/workload.h>

#define NODES 10000
#define WAITING 100000
#define JOBS (WAITING + 100000)

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* From a process's resident pages, which counts what the C library wastes. */
static double resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    MUST(file && fgets(line, sizeof line, file) ? QBID_OK : QBID_ERR_IO);
    if (file)
        fclose(file);
    char *rest = NULL;
    strtod(line, &rest);
    return 4096 * strtod(rest, NULL);
}

static double plan_and_start(qbid_planner_t *planner, bench_job_t *jobs,
                             bench_ends_t *ends, double now)
{
    qbid_plan_t plan = {.size = sizeof plan};
    double before = cpu_seconds();
    MUST(qbid_planner_plan(planner, now, &plan, NULL));
    double seconds = cpu_seconds() - before;
    for (uint32_t i = 0; i < plan.count; i++) {
        MUST(qbid_planner_start(planner, plan.keys[i], now, NULL));
        jobs[plan.keys[i]].start = now;
        push_end(ends, plan.keys[i]);
    }
    return seconds;
}

/* The cluster fills in order of arrival. Then one job ends before each plan. */
static void time_plans(const char *name, const char *options, double limit,
                       size_t plans)
{
    bench_job_t *jobs = generate_jobs(JOBS, NODES, 1000, 1, 1);
    bench_ends_t ends = {jobs, zeroed(JOBS, sizeof(size_t)), 0};
    qbid_planner_t *planner = open_planner(name, options, NODES, limit);
    qbid_planner_info_t info = {.size = sizeof info};
    size_t next = 0;
    for (; next < JOBS && info.waiting < WAITING; next++) {
        jobs[next].submit = 0;
        submit_job(planner, jobs, next);
        if (next % 1000 == 999 && info.waiting < 3000)
            plan_and_start(planner, jobs, &ends, 0);
        MUST(qbid_planner_info(planner, &info, NULL));
    }
    double *seconds = zeroed(plans, sizeof *seconds);
    plan_and_start(planner, jobs, &ends, 0);
    for (size_t i = 0; i < plans; i++) {
        double now = next_end(&ends);
        MUST(qbid_planner_info(planner, &info, NULL));
        for (size_t n = info.waiting; n < WAITING && next < JOBS; n++) {
            jobs[next].submit = now;
            submit_job(planner, jobs, next++);
        }
        MUST(qbid_planner_finish(planner, pop_end(&ends), now, NULL));
        seconds[i] = plan_and_start(planner, jobs, &ends, now);
    }
    MUST(qbid_planner_info(planner, &info, NULL));
    qsort(seconds, plans, sizeof *seconds, compare);
    printf("| `%s` %s%s | %u | %.3f | %.3f |\n", name, options,
           limit > 0 ? ", users' limits" : "", info.waiting,
           1e3 * seconds[plans / 2], 1e3 * seconds[plans - 1]);
    qbid_planner_free(planner);
    free(seconds);
    free(ends.heap);
    free(jobs);
}

static void time_large_cluster(void)
{
    puts("| On 10,000 nodes | Waiting | Median plan, ms | Longest, ms "
         "|\n|---|--:|--:|--:|");
    time_plans("default", "", 0, 500);
    time_plans("default", "fair-share=on", 200, 500);
    time_plans("easy", "reservations=500", 0, 11);
    time_plans("site", "weight-fair-share=10000 weight-age=1000", 200, 500);
}

static void time_submits(void)
{
    bench_job_t *jobs = generate_jobs(WAITING, NODES, 1000, 1, 1);
    qbid_planner_t *planner =
        open_planner("default", "fair-share=on", NODES, 200);
    double bytes = resident_bytes();
    double before = cpu_seconds();
    for (size_t i = 0; i < WAITING; i++) {
        jobs[i].each.memory -= (double)i;
        submit_job(planner, jobs, i);
    }
    printf("100,000 jobs that all differ take %.1f µs and %.0f bytes each to "
           "submit.\n",
           1e6 * (cpu_seconds() - before) / WAITING,
           (resident_bytes() - bytes) / WAITING);
    qbid_job_t *job = NULL;
    MUST(qbid_job_new(&job, NULL));
    uint64_t key = WAITING;
    for (uint32_t tasks = 1; tasks <= 1000000; tasks *= 1000000) {
        MUST(qbid_job_set_number(job, QBID_JOB_TASKS, tasks, NULL));
        before = cpu_seconds();
        for (int i = 0; i < 10000; i++, key += tasks + 1)
            MUST(qbid_planner_submit(planner, key, job, NULL, 0, NULL));
        printf("A job of %u tasks takes %.2f µs.\n", tasks,
               100 * (cpu_seconds() - before));
        if (tasks > 1)
            break;
    }
    qbid_job_free(job);
    qbid_planner_free(planner);
    free(jobs);
}

static void time_estimates(void)
{
    bench_job_t *jobs = generate_jobs(4000, 500, 200, 1, 1);
    bench_ends_t ends = {jobs, zeroed(4000, sizeof(size_t)), 0};
    qbid_planner_t *planner = open_planner("default", "", 500, 200);
    qbid_planner_info_t info = {.size = sizeof info};
    size_t next = 0;
    for (; next < 4000 && info.waiting < 1000; next++) {
        jobs[next].submit = 0;
        submit_job(planner, jobs, next);
        plan_and_start(planner, jobs, &ends, 0);
        MUST(qbid_planner_info(planner, &info, NULL));
    }
    qbid_start_estimate_t estimate = {.size = sizeof estimate};
    double before = cpu_seconds();
    for (size_t key = next - 1000; key < next; key++)
        MUST(qbid_planner_estimate(planner, key, 0, &estimate, NULL));
    printf("With %u jobs waiting on 500 nodes, an estimate takes %.0f µs",
           info.waiting, 1e3 * (cpu_seconds() - before));
    qbid_queued_t *list = zeroed(next, sizeof *list);
    before = cpu_seconds();
    MUST(qbid_planner_list(planner, 0, list, sizeof *list, next, &next, NULL));
    printf(", and a list %.1f ms.\n", 1e3 * (cpu_seconds() - before));
    qbid_planner_free(planner);
    free(list);
    free(ends.heap);
    free(jobs);
}

static double run_deep_queue(const char *name, size_t count, size_t nodes)
{
    bench_job_t *jobs = generate_jobs(count, 100, 200, 1e9, 1);
    qbid_planner_t *planner = open_planner(name, "", nodes, 0);
    if (!nodes)
        MUST(qbid_planner_set_capacity(planner, 3200, NULL));
    double seconds = follow_plans(planner, jobs, count, NULL, NULL);
    free(jobs);
    return seconds;
}

static void time_deep_queues(void)
{
    puts("| All jobs wait at once | 10,000 jobs, s | 100,000 jobs, s | Ratio "
         "|\n|---|--:|--:|--:|");
    static const char *const names[] = {"default", "default", "easy",
                                        "satisfaction"};
    for (size_t i = 0; i < 4; i++) {
        double small = run_deep_queue(names[i], 10000, i == 1 ? 100 : 0);
        double large = run_deep_queue(names[i], 100000, i == 1 ? 100 : 0);
        printf("| `%s`, %s | %.2f | %.2f | %.1f |\n", names[i],
               i == 1 ? "100 nodes" : "pool", small, large, large / small);
    }
}

static void time_kth(void)
{
    const char *data = getenv("QBID_DATA");
    char path[4096];
    snprintf(path, sizeof path, "%s/swf/KTH-SP2-1996-2.1-cln.swf.gz",
             data ? data : ".");
    qbid_workload_t *log = NULL;
    if (qbid_workload_load(path, NULL, &log, NULL) != QBID_OK) {
        puts("Skipped: KTH is not under QBID_DATA.");
        return;
    }
    size_t count = 0;
    bench_job_t *jobs = zeroed(qbid_workload_count(log), sizeof *jobs);
    for (size_t i = 0; i < qbid_workload_count(log); i++) {
        bench_job_t *job = &jobs[count];
        job->submit = qbid_workload_number(log, i, QBID_COLUMN_SUBMIT);
        job->request = qbid_workload_number(log, i, QBID_COLUMN_REQUESTED);
        job->run_time = fmin(qbid_workload_number(log, i, QBID_COLUMN_RUN_TIME),
                             job->request);
        job->each.cpus = qbid_workload_number(log, i, QBID_COLUMN_CPUS);
        count += job->run_time > 0 && job->request > 0 && job->each.cpus > 0;
    }
    qbid_workload_free(log);
    qbid_planner_t *pool = open_planner("default", "", 0, 0);
    qbid_planner_t *on_nodes = open_planner("default", "", 0, 0);
    qbid_cluster_t *cluster = NULL;
    MUST(qbid_cluster_new(&cluster, NULL));
    MUST(qbid_cluster_add_nodes(cluster, "n[1-100]", 1, 0, NULL));
    MUST(qbid_planner_set_cluster(on_nodes, cluster, NULL));
    MUST(qbid_planner_set_capacity(pool, 100, NULL));
    double pool_time = follow_plans(pool, jobs, count, NULL, NULL);
    double node_time = follow_plans(on_nodes, jobs, count, NULL, NULL);
    printf("KTH without a profiler takes %.3f s as a pool, and %.3f s on 100 "
           "nodes: %.1f times.\n",
           pool_time, node_time, node_time / pool_time);
    qbid_cluster_free(cluster);
    free(jobs);
}

static void time_long_run(void)
{
    bench_job_t *jobs = generate_jobs(100000, 1000, 500, 0.9, 1);
    double site = follow_plans(
        open_planner("site", "weight-fair-share=10000 weight-age=1000", 1000,
                     0),
        jobs, 100000, NULL, NULL);
    double ours =
        follow_plans(open_planner("default", "fair-share=on", 1000, 0), jobs,
                     100000, NULL, NULL);
    printf("100,000 jobs on 1,000 nodes with fair share take %.1f s under "
           "`site`, and %.1f s under `default`.\n",
           site, ours);
    free(jobs);
}

int main(int argc, char **argv)
{
    static void (*const parts[])(void) = {time_submits,   time_large_cluster,
                                          time_estimates, time_deep_queues,
                                          time_kth,       time_long_run};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (argc > 1 && strtoul(argv[1], NULL, 10) != i + 1)
            continue;
        parts[i]();
        putchar('\n');
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
