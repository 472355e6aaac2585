/*
 * What steering gains in the model of Slurm, by age and under fair share. It is
 * what `qbid replay --cpus N --planner slurm` runs, with each baseline run
 * once.
 */
#include "bench.h"

#include <qbid/replay.h>

#include <math.h>

#define INTERVAL 30
#define MAIN_LOGS 3

/* The logs after the main ones had no part in choosing the defaults. */
static const struct {
    const char *name, *path, *cpus;
} logs[] = {{"KTH", "swf/KTH-SP2-1996-2.1-cln.swf.gz", "100"},
            {"CTC", "swf/CTC-SP2-1996-3.1-cln.swf.gz", "338"},
            {"Theta", "csv/alcf-theta.csv.gz", "281088"},
            {"CM5", "swf/LANL-CM5-1994-4.1-cln.swf.gz", "1024"}};

static const struct {
    const char *name, *mode, *model;
} variants[] = {{"Slurm alone", NULL, NULL},
                {"backfill", "backfill", "neural"},
                {"by requests", "backfill", "request"},
                {"prioritize", "prioritize", "neural"}};

#define VARIANTS (sizeof variants / sizeof *variants)

typedef struct figures {
    double mean, under_share, longest;
} figures_t;

/* The arguments are names and values in turn, and then NULL. */
static qbid_options_t *options_of(const char *const *words)
{
    qbid_options_t *options = NULL;
    MUST(qbid_options_new(&options, NULL));
    for (; *words; words += 2)
        MUST(qbid_options_set(options, words[0], words[1], NULL));
    return options;
}

#define OPTIONS(...) options_of((const char *const[]){__VA_ARGS__, NULL})

static void run(const qbid_site_t *site, bool shares_fairly, size_t variant,
                bool shakes, qbid_wait_stats_t *waits)
{
    qbid_options_t *options[] = {
        OPTIONS("weight-age", shares_fairly ? "1000" : "0", "weight-fair-share",
                shares_fairly ? "10000" : "0"),
        OPTIONS("shake", shakes ? "true" : "false", "seed", shakes ? "2" : "1"),
        OPTIONS("mode",
                variants[variant].mode ? variants[variant].mode : "observe")};
    qbid_planner_t *planner = NULL;
    qbid_profiler_t *profiler = NULL;
    qbid_steering_t *steering = NULL;
    qbid_replay_t *replay = NULL;
    MUST(qbid_site_planner(site, "site", options[0], &planner, NULL));
    if (variants[variant].mode) {
        MUST(qbid_profiler_new(variants[variant].model, NULL, &profiler, NULL));
        MUST(qbid_steering_new(options[2], &steering, NULL));
    }
    MUST(qbid_replay_new(site, planner, profiler, options[1], &replay, NULL));
    if (steering)
        MUST(qbid_replay_set_steering(replay, steering, INTERVAL, NULL));
    MUST(qbid_replay_run(replay, INFINITY, NULL));
    MUST(qbid_wait_stats_add(waits, replay, NULL, NULL));
    qbid_replay_free(replay);
    qbid_steering_free(steering);
    qbid_profiler_free(profiler);
    qbid_planner_free(planner);
    for (size_t i = 0; i < sizeof options / sizeof(qbid_options_t *); i++)
        qbid_options_free(options[i]);
}

static figures_t measure(const qbid_site_t *site, bool shares_fairly,
                         size_t variant)
{
    qbid_wait_stats_t *waits = NULL;
    MUST(qbid_wait_stats_new(site, &waits, NULL));
    run(site, shares_fairly, variant, false, waits);
    run(site, shares_fairly, variant, true, waits);
    const qbid_wait_group_t *all =
        qbid_wait_stats_group(waits, QBID_ALL_JOBS, 0);
    figures_t figures = {
        all->wait.mean / 60,
        qbid_wait_stats_group(waits, QBID_BY_SHARE, 0)->wait.mean / 60,
        all->longest / 3600};
    qbid_wait_stats_free(waits);
    return figures;
}

static figures_t log_ratios[2][VARIANTS];

static void add_log_ratio(figures_t *sum, figures_t steered, figures_t alone)
{
    sum->mean += log(steered.mean / alone.mean) / MAIN_LOGS;
    sum->under_share +=
        log(steered.under_share / alone.under_share) / MAIN_LOGS;
    sum->longest += log(steered.longest / alone.longest) / MAIN_LOGS;
}

static void measure_log(const char *folder, size_t index)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, logs[index].path);
    qbid_options_t *options = OPTIONS("cpus", logs[index].cpus);
    qbid_workload_t *workload = NULL;
    qbid_site_t *site = NULL;
    MUST(qbid_workload_load(path, NULL, &workload, NULL));
    MUST(qbid_site_new(workload, NULL, NULL, options, &site, NULL));
    for (int shares_fairly = 0; shares_fairly < 2; shares_fairly++) {
        printf("%s, %s", logs[index].name,
               shares_fairly ? "fair share" : "age");
        figures_t alone = {0};
        for (size_t variant = 0; variant < VARIANTS; variant++) {
            figures_t found = measure(site, shares_fairly, variant);
            alone = variant ? alone : found;
            printf(" | %.0f / %.0f / %.0f", found.mean, found.under_share,
                   found.longest);
            if (index < MAIN_LOGS)
                add_log_ratio(&log_ratios[shares_fairly][variant], found,
                              alone);
        }
        puts("");
        fflush(stdout);
    }
    qbid_site_free(site);
    qbid_workload_free(workload);
    qbid_options_free(options);
}

int main(void)
{
    const char *folder = getenv("QBID_DATA");
    if (!folder) {
        puts("Skipped: QBID_DATA is not set.");
        return 77;
    }
    printf("Mean wait in minutes / under share / longest wait in hours\nLog, "
           "priority");
    for (size_t variant = 0; variant < VARIANTS; variant++)
        printf(" | %s", variants[variant].name);
    puts("");
    for (size_t index = 0; index < sizeof logs / sizeof *logs; index++)
        measure_log(folder, index);
    for (int shares_fairly = 0; shares_fairly < 2; shares_fairly++) {
        printf("Geometric mean of the first %d, %s", MAIN_LOGS,
               shares_fairly ? "fair share" : "age");
        for (size_t variant = 0; variant < VARIANTS; variant++) {
            const figures_t *sum = &log_ratios[shares_fairly][variant];
            printf(" | %.2f / %.2f / %.2f", exp(sum->mean),
                   exp(sum->under_share), exp(sum->longest));
        }
        puts("");
    }
    return EXIT_SUCCESS;
}
