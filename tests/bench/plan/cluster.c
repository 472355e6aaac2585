/* Waits on generated clusters: planners against starting whatever fits. */
#include "host.h"

#define JOBS 10000
#define USERS 60
#define JOBS_OF_USER 24
#define MOST_NODES 120
#define WIDEST 32

/* The host's own account of its nodes. */
typedef struct bench_site {
    size_t nodes;
    const bench_job_t *jobs;
    bench_node_t free[MOST_NODES];
    int running[USERS];
    uint32_t (*places)[WIDEST];
    size_t unplaceable;
} bench_site_t;

static bool has_room(const bench_site_t *site, uint32_t node,
                     const bench_job_t *job)
{
    const bench_node_t *free = &site->free[node];
    return job->each.cpus <= free->cpus && job->each.memory <= free->memory &&
           job->each.gpus <= free->gpus;
}

static void account(void *data, size_t index, const uint32_t *nodes,
                    size_t count)
{
    bench_site_t *site = data;
    const bench_job_t *job = &site->jobs[index];
    bool fits =
        count == (size_t)job->nodes && site->running[job->user] < JOBS_OF_USER;
    int sign = nodes ? 1 : -1;
    site->running[job->user] += sign;
    for (size_t i = 0; i < (size_t)job->nodes; i++) {
        uint32_t node = site->places[index][i] =
            i < count ? nodes[i] : site->places[index][i];
        fits &= has_room(site, node, job);
        site->free[node].cpus -= sign * job->each.cpus;
        site->free[node].memory -= sign * job->each.memory;
        site->free[node].gpus -= sign * job->each.gpus;
    }
    site->unplaceable += nodes && !fits;
}

/* First fit, on plain nodes before the others. */
static bool try_to_start(bench_site_t *site, size_t index)
{
    const bench_job_t *job = &site->jobs[index];
    uint32_t nodes[WIDEST];
    int count = 0;
    for (int scarce = 0; scarce < 3 && site->running[job->user] < JOBS_OF_USER;
         scarce++)
        for (uint32_t node = 0; node < site->nodes && count < job->nodes;
             node++)
            if ((node % 10 < 8 ? 0 : (int)(node % 10) - 7) == scarce &&
                has_room(site, node, job))
                nodes[count++] = node;
    if (count == job->nodes)
        account(site, index, nodes, (size_t)count);
    return count == job->nodes;
}

static void start_whatever_fits(bench_site_t *site, bench_job_t *jobs)
{
    bench_ends_t ends = {jobs, zeroed(JOBS, sizeof(size_t)), 0};
    size_t *queue = zeroed(JOBS, sizeof *queue);
    size_t waiting = 0;
    size_t next = 0;
    for (double now = jobs[0].submit; !isinf(now);) {
        while (next_end(&ends) <= now)
            account(site, pop_end(&ends), NULL, 0);
        for (; next < JOBS && jobs[next].submit <= now; next++)
            queue[waiting++] = next;
        size_t kept = 0;
        for (size_t i = 0; i < waiting; i++) {
            jobs[queue[i]].start = now;
            if (try_to_start(site, queue[i]))
                push_end(&ends, queue[i]);
            else
                queue[kept++] = queue[i];
        }
        waiting = kept;
        now = fmin(next_end(&ends), next < JOBS ? jobs[next].submit : INFINITY);
    }
    free(queue);
    free(ends.heap);
}

/* Prints a cell, and gives the mean and the longest wait. */
static void measure(const char *planner, size_t nodes, bench_job_t *jobs,
                    double waits[2], size_t *unplaceable)
{
    bench_site_t site = {nodes, jobs,
                         .places = zeroed(JOBS, sizeof *site.places)};
    for (size_t i = 0; i < nodes; i++)
        site.free[i] = node_at(i);
    if (planner)
        follow_plans(open_planner(planner, "", nodes, JOBS_OF_USER), jobs, JOBS,
                     account, &site);
    else
        start_whatever_fits(&site, jobs);
    waits[0] = waits[1] = 0;
    for (size_t i = 0; i < JOBS; i++) {
        waits[0] += (jobs[i].start - jobs[i].submit) / JOBS;
        waits[1] = fmax(waits[1], jobs[i].start - jobs[i].submit);
    }
    printf(" %.0f / %.0f |", waits[0] / 60, waits[1] / HOUR);
    *unplaceable += site.unplaceable;
    free(site.places);
}

int main(void)
{
    static const size_t sizes[] = {20, 50, MOST_NODES};
    const uint64_t seeds = 4;
    puts("Mean wait in minutes / longest wait in hours\n\n"
         "| Nodes | Seed | Whatever fits | `easy` | `site` | `default` | Ratio "
         "|\n"
         "|--:|--:|--:|--:|--:|--:|--:|");
    double logs[2] = {0};
    size_t unplaceable = 0;
    for (size_t size = 0; size < 3; size++) {
        for (uint64_t seed = 1; seed <= seeds; seed++) {
            bench_job_t *jobs = generate_jobs(JOBS, sizes[size], USERS, 0.8,
                                              seed + seeds * size);
            double greedy[2], ours[2];
            printf("| %zu | %d |", sizes[size], (int)(seed + seeds * size));
            measure(NULL, sizes[size], jobs, greedy, &unplaceable);
            measure("easy", sizes[size], jobs, ours, &unplaceable);
            measure("site", sizes[size], jobs, ours, &unplaceable);
            measure("default", sizes[size], jobs, ours, &unplaceable);
            printf(" %.2f / %.2f |\n", ours[0] / greedy[0],
                   ours[1] / greedy[1]);
            for (size_t i = 0; i < 2; i++)
                logs[i] += log(ours[i] / greedy[i]) / (double)(3 * seeds);
            free(jobs);
        }
    }
    printf("\nGeometric means of the ratios: %.2f / %.2f. Proposals that could "
           "not be placed: %zu.\n",
           exp(logs[0]), exp(logs[1]), unplaceable);
    return unplaceable ? EXIT_FAILURE : EXIT_SUCCESS;
}
