/* A generated cluster and its jobs, and a host that follows a planner. */
#ifndef BENCH_PLAN_HOST_H
#define BENCH_PLAN_HOST_H

#include "bench.h"

#include <qbid/queue.h>
#include <qbid/random.h>

#include <math.h>

#define HOUR 3600.0
#define DAY 86400.0
#define GIB 1073741824.0

typedef struct bench_node {
    double cpus, memory, gpus;
} bench_node_t;

typedef struct bench_job {
    double submit, request, run_time;
    double typical; /* The median of its forecast; 0 for none. */
    bench_node_t each;
    int nodes; /* 0 lets its processors lie anywhere. */
    int user;
    double start;
} bench_job_t;

/* The running jobs, by their ends. */
typedef struct bench_ends {
    const bench_job_t *jobs;
    size_t *heap, count;
} bench_ends_t;

/* Told of each start with its nodes, and of each end with none. */
typedef void (*bench_watch_fn)(void *data, size_t job, const uint32_t *nodes,
                               size_t count);

void *zeroed(size_t count, size_t size);

void push_end(bench_ends_t *ends, size_t job);
size_t pop_end(bench_ends_t *ends);

/* INFINITY if nothing runs. */
double next_end(const bench_ends_t *ends);

/* Of each ten nodes, eight are plain, one has much memory and one has GPUs. */
bench_node_t node_at(size_t node);

/* `options` is as "a=1 b=2". With no nodes, the caller gives it a capacity. */
qbid_planner_t *open_planner(const char *name, const char *options,
                             size_t nodes, double jobs_of_user);

/* Jobs of users with habits, at a load on the processors. Free them. */
bench_job_t *generate_jobs(size_t count, size_t nodes, int users, double load,
                           uint64_t seed);

void submit_job(qbid_planner_t *planner, const bench_job_t *jobs, size_t index);

/* Runs all the jobs, and frees the planner. Returns the CPU seconds. */
double follow_plans(qbid_planner_t *planner, bench_job_t *jobs, size_t count,
                    bench_watch_fn watch, void *data);

#endif
