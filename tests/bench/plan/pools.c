/* The planners on real logs, as pools. Arguments pick logs by their names. */
#include "bench.h"

#include <qbid/qbid.h>

#include <math.h>
#include <string.h>

#define SEEDS 3

static const struct {
    const char *name, *file;
    double cpus;
    bool has_controls;
} logs[] = {
    {"KTH", "KTH-SP2-1996-2.1-cln", 100, true},
    {"CTC", "CTC-SP2-1996-3.1-cln", 338, true},
    {"CM5", "LANL-CM5-1994-4.1-cln", 1024, true},
    {"Curie", "CEA-Curie-2011-2.1-cln", 80640, false},
    {"LPC", "LPC-EGEE-2004-1.2-cln", 140, false},
    {"RICC", "RICC-2010-2", 8192, false},
};

/* The mean wait of the jobs that take over a quarter of the machine, or NaN. */
static double wait_of_widest(const qbid_replay_t *replay, double cpus)
{
    qbid_replay_info_t info = {.size = sizeof info};
    MUST(qbid_replay_info(replay, &info, NULL));
    const qbid_replay_column_t columns[] = {
        QBID_REPLAY_CPUS, QBID_REPLAY_ELIGIBLE, QBID_REPLAY_START};
    double sum = 0;
    double count = 0;
    for (size_t job = 0; job < info.jobs; job++) {
        double values[3];
        for (size_t i = 0; i < 3; i++)
            MUST(qbid_replay_column(replay, columns[i], job, 1, &values[i],
                                    NULL));
        if (values[0] > cpus / 4 && !isnan(values[2])) {
            sum += values[2] - values[1];
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

/* Prints a cell, and returns the longest wait. `model` may be NULL. */
static double measure(const qbid_site_t *site, double cpus, const char *name,
                      const char *model, double *widest)
{
    qbid_wait_stats_t *waits = NULL;
    qbid_options_t *options = NULL;
    MUST(qbid_wait_stats_new(site, &waits, NULL));
    MUST(qbid_options_new(&options, NULL));
    MUST(qbid_options_set(options, "as-requested", "true", NULL));
    *widest = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        qbid_planner_t *planner = NULL;
        qbid_profiler_t *profiler = NULL;
        qbid_replay_t *replay = NULL;
        MUST(qbid_options_set_number(options, "seed", seed, NULL));
        MUST(qbid_options_set_number(options, "shake", seed > 1, NULL));
        MUST(qbid_site_planner(site, name, NULL, &planner, NULL));
        if (model)
            MUST(qbid_profiler_new(model, NULL, &profiler, NULL));
        MUST(qbid_replay_new(site, planner, profiler, options, &replay, NULL));
        MUST(qbid_replay_run(replay, INFINITY, NULL));
        MUST(qbid_wait_stats_add(waits, replay, NULL, NULL));
        *widest += wait_of_widest(replay, cpus) / SEEDS;
        qbid_replay_free(replay);
        qbid_profiler_free(profiler);
        qbid_planner_free(planner);
    }
    const qbid_wait_group_t *all =
        qbid_wait_stats_group(waits, QBID_ALL_JOBS, 0);
    double longest = all->longest;
    printf(" %.1f / %.0f / %.0f |", all->slowdown.mean, all->wait.mean / 60,
           longest / 3600);
    fflush(stdout);
    qbid_options_free(options);
    qbid_wait_stats_free(waits);
    return longest;
}

static void replay_log(size_t index, const char *data)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/swf/%s.swf.gz", data, logs[index].file);
    qbid_workload_t *workload = NULL;
    if (qbid_workload_load(path, NULL, &workload, NULL) != QBID_OK)
        return;
    double cpus = logs[index].cpus;
    qbid_options_t *pool = NULL;
    qbid_site_t *site = NULL;
    MUST(qbid_options_new(&pool, NULL));
    MUST(qbid_options_set_number(pool, "cpus", cpus, NULL));
    MUST(qbid_site_new(workload, NULL, NULL, pool, &site, NULL));
    printf("| %s |", logs[index].name);
    double widest[3];
    double easy = measure(site, cpus, "easy", NULL, &widest[0]);
    double ours = measure(site, cpus, "default", "neural", &widest[1]);
    printf(" %.2f |", ours / easy);
    if (!isnan(widest[0]))
        printf(" %.1f → %.1f", widest[0] / 3600, widest[1] / 3600);
    printf(" |");
    if (logs[index].has_controls) {
        measure(site, cpus, "easy++", "last2", &widest[2]);
        measure(site, cpus, "default", "last2", &widest[2]);
    }
    puts(logs[index].has_controls ? "" : " | |");
    qbid_site_free(site);
    qbid_options_free(pool);
    qbid_workload_free(workload);
}

int main(int argc, char **argv)
{
    const char *data = getenv("QBID_DATA");
    if (!data) {
        puts("Skipped: QBID_DATA names no folder of logs.");
        return 77;
    }
    puts("Mean bounded slowdown / mean wait in minutes / longest wait in "
         "hours\n\n"
         "| Log | `easy` | `default` | Ratio of the longest waits | Wait of "
         "the widest jobs, h | `easy++` | `default`, last-2 "
         "|\n|---|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        bool wanted = argc == 1;
        for (int arg = 1; arg < argc; arg++)
            wanted |= strcmp(argv[arg], logs[i].name) == 0;
        if (wanted)
            replay_log(i, data);
    }
    return EXIT_SUCCESS;
}
