/*
 * Replays a log, or a generated one, under two planners.
 *
 *     cc replay.c $(pkg-config --cflags --libs qbid) && ./a.out [LOG]
 */
#include <qbid/qbid.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static qbid_error_t err;

static void check(qbid_status_t status)
{
    if (status != QBID_OK) {
        fprintf(stderr, "replay: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

/* The job that asks for the fewest processor seconds goes first. */
static double smallest_first(const qbid_queued_t *job, double now, void *data)
{
    (void)now, (void)data;
    return -job->cpus * job->request;
}

/* As in `qbid replay`, the mean of three runs, two of them shaken. */
static double slowdown(const qbid_site_t *site, const char *name,
                       qbid_priority_fn rule)
{
    qbid_wait_stats_t *waits = NULL;
    qbid_options_t *options = NULL;
    check(qbid_wait_stats_new(site, &waits, &err));
    check(qbid_options_new(&options, &err));
    for (int seed = 1; seed <= 3; seed++) {
        qbid_planner_t *planner = NULL;
        qbid_profiler_t *profiler = NULL;
        qbid_replay_t *replay = NULL;
        check(qbid_options_set_number(options, "seed", seed, &err));
        check(qbid_options_set_number(options, "shake", seed > 1, &err));
        check(qbid_site_planner(site, name, NULL, &planner, &err));
        qbid_planner_set_priority_rule(planner, rule, NULL);
        check(qbid_profiler_new(NULL, NULL, &profiler, &err));
        check(qbid_replay_new(site, planner, profiler, options, &replay, &err));
        check(qbid_replay_run(replay, INFINITY, &err));
        check(qbid_wait_stats_add(waits, replay, NULL, &err));
        qbid_replay_free(replay);
        qbid_profiler_free(profiler);
        qbid_planner_free(planner);
    }
    double mean = qbid_wait_stats_group(waits, QBID_ALL_JOBS, 0)->slowdown.mean;
    qbid_options_free(options);
    qbid_wait_stats_free(waits);
    return mean;
}

int main(int argc, char **argv)
{
    qbid_workload_t *workload = NULL;
    qbid_site_t *site = NULL;
    check(argc > 1 ? qbid_workload_load(argv[1], NULL, &workload, &err)
                   : qbid_workload_generate(2000, 1, &workload, &err));
    check(qbid_site_new(workload, NULL, NULL, NULL, &site, &err));
    printf("Slowdown under default: %.1f\n", slowdown(site, "default", NULL));
    printf("Under our rule: %.1f\n", slowdown(site, "easy", smallest_first));
    qbid_site_free(site);
    qbid_workload_free(workload);
    return EXIT_SUCCESS;
}
