/*
 * A host for a small cluster with plain nodes, a GPU node, licences and limits.
 * It submits a few jobs, lists the queue, and follows the plans to the end.
 */
#include <qbid/qbid.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define GIB 1073741824.0
#define MINUTE 60.0

typedef struct submitted_job {
    const char *name, *user, *partition;
    double cpus, gibibytes, gpus, licences;
    double requested_minutes, true_minutes;
} submitted_job_t;

static const submitted_job_t jobs[] = {
    {"train", "ann", "gpu", 8, 64, 4, 0, 240, 95},
    {"tune", "bob", "gpu", 4, 32, 1, 0, 60, 20},
    {"ocean", "cy", "main", 96, 192, 0, 0, 120, 110},
    {"assemble", "bob", "main", 16, 700, 0, 0, 180, 60},
    {"solve-1", "ann", "main", 4, 8, 0, 1, 30, 25},
    {"solve-2", "ann", "main", 4, 8, 0, 1, 30, 10},
    {"solve-3", "ann", "main", 4, 8, 0, 1, 30, 15},
    {"huge", "cy", "main", 1, 1200, 0, 0, 10, 5},
};

#define JOBS (sizeof jobs / sizeof *jobs)

static qbid_error_t error;

static void must(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "cluster: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void add_partition(qbid_cluster_t *cluster, const char *name,
                          const char *nodes)
{
    qbid_partition_t partition = {.size = sizeof partition, .name = name};
    must(qbid_cluster_set_partition(cluster, &partition, &error));
    must(qbid_cluster_add_to_partition(cluster, name, nodes, &error));
}

static qbid_planner_t *make_planner(void)
{
    qbid_cluster_t *cluster = NULL;
    must(qbid_cluster_new(&cluster, &error));
    must(qbid_cluster_add_nodes(cluster, "n[1-3]", 32, 128 * GIB, &error));
    must(qbid_cluster_add_nodes(cluster, "big", 32, 1024 * GIB, &error));
    must(qbid_cluster_add_nodes(cluster, "g1", 16, 256 * GIB, &error));
    must(qbid_cluster_set_node_resource(cluster, "g1", "gpu:a100", 4, &error));
    must(qbid_cluster_set_total(cluster, "license:solver", 4, &error));
    add_partition(cluster, "main", "n[1-3],big");
    add_partition(cluster, "gpu", "g1");
    qbid_limit_t limit = {
        .size = sizeof limit, .user = "*", .resource = "jobs", .amount = 2};
    must(qbid_cluster_set_limit(cluster, &limit, &error));

    qbid_planner_t *planner = NULL;
    must(qbid_planner_new("default", NULL, &planner, &error));
    must(qbid_planner_set_cluster(planner, cluster, &error));
    qbid_cluster_free(cluster);
    return planner;
}

static void submit_all(qbid_planner_t *planner)
{
    qbid_job_t *job = NULL;
    must(qbid_job_new(&job, &error));
    for (size_t key = 0; key < JOBS; key++) {
        const submitted_job_t *it = &jobs[key];
        qbid_job_reset(job);
        must(qbid_job_set_text(job, QBID_JOB_ID, it->name, &error));
        must(qbid_job_set_text(job, QBID_JOB_USER, it->user, &error));
        must(qbid_job_set_text(job, QBID_JOB_QUEUE, it->partition, &error));
        must(qbid_job_set_number(job, QBID_JOB_CPUS, it->cpus, &error));
        must(qbid_job_set_number(job, QBID_JOB_MEMORY, it->gibibytes * GIB,
                                 &error));
        must(qbid_job_set_number(job, QBID_JOB_GPUS, it->gpus, &error));
        must(qbid_job_set_number(job, QBID_JOB_WALL_TIME,
                                 it->requested_minutes * MINUTE, &error));
        must(qbid_job_set_request(job, "license:solver", it->licences,
                                  QBID_PER_JOB, &error));
        /* A forecast from a profiler goes where the NULL is. */
        qbid_status_t status =
            qbid_planner_submit(planner, key, job, NULL, 0, &error);
        if (status == QBID_ERR_REFUSED)
            printf("%s is refused: %s\n", it->name, error.message);
        else
            must(status);
    }
    qbid_job_free(job);
}

static void print_queue(qbid_planner_t *planner)
{
    qbid_queued_t queue[JOBS];
    size_t count = 0;
    must(qbid_planner_list(planner, 0, queue, sizeof *queue, JOBS, &count,
                           &error));
    printf("\n%-10s %-5s %-10s %s\n", "Job", "User", "Reason",
           "Expected start");
    for (size_t i = 0; i < count; i++)
        printf("%-10s %-5s %-10s minute %.0f\n", queue[i].id, queue[i].user,
               qbid_reason_text((qbid_reason_t)queue[i].reason),
               queue[i].start / MINUTE);
    putchar('\n');
}

static void start(qbid_planner_t *planner, uint64_t key, double now)
{
    size_t count = 0;
    const uint32_t *nodes = qbid_planner_nodes(planner, key, &count);
    printf("Minute %3.0f: %s starts on", now / MINUTE, jobs[key].name);
    for (size_t i = 0; i < count; i++)
        printf(" %s",
               qbid_cluster_node_name(qbid_planner_cluster(planner), nodes[i]));
    putchar('\n');
    must(qbid_planner_start(planner, key, now, &error));
}

int main(void)
{
    qbid_planner_t *planner = make_planner();
    submit_all(planner);
    print_queue(planner);

    double ends[JOBS];
    for (size_t key = 0; key < JOBS; key++)
        ends[key] = INFINITY;
    for (double now = 0; !isinf(now);) {
        for (size_t key = 0; key < JOBS; key++) {
            if (ends[key] <= now) {
                must(qbid_planner_finish(planner, key, now, &error));
                ends[key] = INFINITY;
            }
        }
        qbid_plan_t plan = {.size = sizeof plan};
        must(qbid_planner_plan(planner, now, &plan, &error));
        for (uint32_t i = 0; i < plan.count; i++) {
            start(planner, plan.keys[i], now);
            ends[plan.keys[i]] = now + jobs[plan.keys[i]].true_minutes * MINUTE;
        }
        now = plan.wake;
        for (size_t key = 0; key < JOBS; key++)
            now = fmin(now, ends[key]);
    }
    qbid_planner_free(planner);
    return EXIT_SUCCESS;
}
