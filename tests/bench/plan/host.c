#include "host.h"

/* Run times lie around their habit with this deviation of the logarithm. */
#define SPREAD 0.7
#define HABITS 3

void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    MUST(memory ? QBID_OK : QBID_ERR_NOMEM);
    return memory;
}

static double end_at(const bench_ends_t *ends, size_t place)
{
    const bench_job_t *job = &ends->jobs[ends->heap[place]];
    return job->start + job->run_time;
}

static void swap(size_t *heap, size_t a, size_t b)
{
    size_t kept = heap[a];
    heap[a] = heap[b];
    heap[b] = kept;
}

void push_end(bench_ends_t *ends, size_t job)
{
    size_t place = ends->count++;
    ends->heap[place] = job;
    for (; place && end_at(ends, place) < end_at(ends, (place - 1) / 2);
         place = (place - 1) / 2)
        swap(ends->heap, place, (place - 1) / 2);
}

size_t pop_end(bench_ends_t *ends)
{
    swap(ends->heap, 0, --ends->count);
    for (size_t place = 0, child = 1; child < ends->count;
         place = child, child = 2 * child + 1) {
        child += child + 1 < ends->count &&
                 end_at(ends, child + 1) < end_at(ends, child);
        if (end_at(ends, place) <= end_at(ends, child))
            break;
        swap(ends->heap, place, child);
    }
    return ends->heap[ends->count];
}

double next_end(const bench_ends_t *ends)
{
    return ends->count ? end_at(ends, 0) : INFINITY;
}

static const bench_node_t kinds[] = {
    {32, 128 * GIB, 0}, {32, 1024 * GIB, 0}, {32, 256 * GIB, 4}};

bench_node_t node_at(size_t node)
{
    return kinds[node % 10 < 8 ? 0 : node % 10 - 7];
}

static void give_cluster(qbid_planner_t *planner, size_t nodes,
                         double jobs_of_user)
{
    qbid_cluster_t *cluster = NULL;
    MUST(qbid_cluster_new(&cluster, NULL));
    for (size_t i = 0; i < nodes; i++) {
        char name[32];
        snprintf(name, sizeof name, "n%zu", i);
        bench_node_t node = node_at(i);
        MUST(qbid_cluster_add_nodes(cluster, name, node.cpus, node.memory,
                                    NULL));
        if (node.gpus > 0)
            MUST(qbid_cluster_set_node_resource(cluster, name, "gpu", node.gpus,
                                                NULL));
    }
    qbid_limit_t limit = {sizeof limit, .user = "*", .resource = "jobs",
                          .amount = jobs_of_user};
    if (jobs_of_user > 0)
        MUST(qbid_cluster_set_limit(cluster, &limit, NULL));
    MUST(qbid_planner_set_cluster(planner, cluster, NULL));
    qbid_cluster_free(cluster);
}

qbid_planner_t *open_planner(const char *name, const char *options,
                             size_t nodes, double jobs_of_user)
{
    qbid_options_t *set = NULL;
    MUST(qbid_options_new(&set, NULL));
    char key[48], value[48];
    for (int length = 0;
         sscanf(options, " %47[^=]=%47s%n", key, value, &length) == 2;
         options += length)
        MUST(qbid_options_set(set, key, value, NULL));
    qbid_planner_t *planner = NULL;
    MUST(qbid_planner_new(name, set, &planner, NULL));
    qbid_options_free(set);
    if (nodes)
        give_cluster(planner, nodes, jobs_of_user);
    return planner;
}

static double power_of_two(qbid_random_t *random, uint64_t below)
{
    return ldexp(1, (int)qbid_random_below(random, below));
}

static bench_job_t draw_habit(qbid_random_t *random, size_t nodes)
{
    bench_job_t job = {.nodes = 1, .each.cpus = power_of_two(random, 6)};
    double kind = qbid_random_uniform(random);
    job.each.memory = job.each.cpus * GIB * power_of_two(random, 3);
    if (kind < 0.15) {
        job.each = (bench_node_t){32, 64 * GIB, 0};
        job.nodes =
            (int)fmin(2 * power_of_two(random, 5), floor((double)nodes / 3));
    } else if (kind < 0.3) {
        job.each.gpus = power_of_two(random, 3);
        job.each.cpus = 4 * job.each.gpus;
        job.each.memory = 32 * GIB * job.each.gpus;
    } else if (kind < 0.37) {
        job.each.memory = 150 * GIB * power_of_two(random, 3);
    }
    job.typical = 120 * exp(5.5 * qbid_random_uniform(random));
    job.request =
        HOUR * ceil(job.typical * (3 + 7 * qbid_random_uniform(random)) / HOUR);
    job.request = fmin(job.request, 2 * DAY);
    return job;
}

static double draw_normal(qbid_random_t *random)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += qbid_random_uniform(random);
    return sum;
}

/* Users submit in bursts. The load is that of the busiest kind of resource. */
bench_job_t *generate_jobs(size_t count, size_t nodes, int users, double load,
                           uint64_t seed)
{
    bench_job_t *jobs = zeroed(count, sizeof *jobs);
    qbid_random_t random, habits;
    qbid_random_seed(&random, seed, 0);
    double time = 0, cpu_work = 0, gpu_work = 0, memory_work = 0;
    for (size_t i = 0; i < count;) {
        double popularity = qbid_random_uniform(&random);
        int user = (int)(users * popularity * popularity);
        qbid_random_seed(&habits, seed,
                         1 + (uint64_t)user * HABITS +
                             qbid_random_below(&random, HABITS));
        bench_job_t habit = draw_habit(&habits, nodes);
        time -= log(1 - qbid_random_uniform(&random));
        double burst = habit.nodes > 1 ? 1 : power_of_two(&random, 5);
        for (int k = 0; k < burst && i < count; k++, i++) {
            jobs[i] = habit;
            jobs[i].user = user;
            jobs[i].submit = time;
            jobs[i].run_time =
                ceil(fmin(habit.typical * exp(SPREAD * draw_normal(&random)),
                          habit.request));
            cpu_work += jobs[i].run_time * habit.nodes * habit.each.cpus / 32;
            gpu_work += jobs[i].run_time * habit.each.gpus / 0.4;
            if (habit.each.memory > 128 * GIB)
                memory_work +=
                    jobs[i].run_time * habit.each.memory / (102.4 * GIB);
        }
    }
    double span =
        fmax(cpu_work, fmax(gpu_work, memory_work)) / (double)nodes / load;
    for (size_t i = 0; i < count; i++)
        jobs[i].submit = floor(jobs[i].submit / time * span);
    return jobs;
}

void submit_job(qbid_planner_t *planner, const bench_job_t *jobs, size_t index)
{
    static const double levels[] = {0.05, 0.25, 0.5, 0.75, 0.95};
    static const double deviations[] = {-1.645, -0.674, 0, 0.674, 1.645};
    static qbid_job_t *job;
    static qbid_forecast_t *forecast;
    if (!job) {
        MUST(qbid_job_new(&job, NULL));
        MUST(qbid_forecast_new(&forecast, NULL));
    }
    const bench_job_t *it = &jobs[index];
    double nodes = it->nodes ? it->nodes : 1;
    char user[16];
    snprintf(user, sizeof user, "u%d", it->user);
    qbid_job_reset(job);
    MUST(qbid_job_set_text(job, QBID_JOB_USER, user, NULL));
    MUST(qbid_job_set_number(
        job, it->nodes ? QBID_JOB_NODES : QBID_JOB_PROCESSES, it->nodes, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_CPUS, nodes * it->each.cpus, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_MEMORY, nodes * it->each.memory,
                             NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_GPUS, nodes * it->each.gpus, NULL));
    MUST(qbid_job_set_number(job, QBID_JOB_WALL_TIME, it->request, NULL));
    double times[5];
    for (size_t i = 0; it->typical > 0 && i < 5; i++)
        times[i] = it->typical * exp(SPREAD * deviations[i]);
    if (it->typical > 0)
        MUST(qbid_forecast_set_quantiles(forecast, levels, times, 5,
                                         it->request, NULL));
    MUST(qbid_planner_submit(planner, index, job,
                             it->typical > 0 ? forecast : NULL, it->submit,
                             NULL));
}

double follow_plans(qbid_planner_t *planner, bench_job_t *jobs, size_t count,
                    bench_watch_fn watch, void *data)
{
    double before = cpu_seconds();
    bench_ends_t ends = {jobs, zeroed(count, sizeof(size_t)), 0};
    size_t next = 0;
    size_t started = 0;
    for (double now = jobs[0].submit; !isinf(now);) {
        while (next_end(&ends) <= now) {
            size_t job = pop_end(&ends);
            MUST(qbid_planner_finish(planner, job, now, NULL));
            if (watch)
                watch(data, job, NULL, 0);
        }
        for (; next < count && jobs[next].submit <= now; next++)
            submit_job(planner, jobs, next);
        qbid_plan_t plan = {.size = sizeof plan};
        MUST(qbid_planner_plan(planner, now, &plan, NULL));
        for (uint32_t i = 0; i < plan.count; i++, started++) {
            size_t nodes = 0;
            const uint32_t *list =
                qbid_planner_nodes(planner, plan.keys[i], &nodes);
            if (watch)
                watch(data, plan.keys[i], list, nodes);
            MUST(qbid_planner_start(planner, plan.keys[i], now, NULL));
            jobs[plan.keys[i]].start = now;
            push_end(&ends, plan.keys[i]);
        }
        now = fmin(fmin(plan.wake, next_end(&ends)),
                   next < count ? jobs[next].submit : INFINITY);
    }
    MUST(started == count ? QBID_OK : QBID_ERR_INVALID);
    free(ends.heap);
    qbid_planner_free(planner);
    return cpu_seconds() - before;
}
