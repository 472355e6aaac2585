/* What the parts of qbid replay share. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "common/results.h"
#include "log/log.h"
#include "slurm/conf/cluster_file.h"
#include "slurm/config.h"

#include <qbid/replay.h>

/* In place of a planner: the log's own schedule. */
#define AS_LOGGED "log"

/* The planner that is "site" with the steering service. */
#define STEERED "slurm"

/* In place of a model: the true run times. */
#define CLAIRVOYANT "actual"

#define SCHEDULE_HEADER "job,user,submit,start,end,cpus,nodes"

/* The command line. */
typedef struct replay_request {
    log_source_t source;
    char *cpus, *cluster, *write_cluster, *queue;
    char *what_if, *load, *right_size;
    char *planners, *model, *policy, *power_cap;
    char *seed, *seeds, *schedule, *report;
    char **settings;
    gboolean all_jobs, simulated_users, no_refresh, list_options, json;
} replay_request_t;

/* A planner and its results. */
typedef struct candidate {
    const char *name;
    const char *model; /* NULL if it goes by requests. */
    bool what_if;      /* It runs at the changed site. */
    bool named;        /* By --planner. */
    char *label;
    qbid_options_t *options;
    qbid_wait_stats_t *waits;
    config_t *service;        /* Of STEERED; else NULL. */
    json_t *runs;             /* The figures of each seed. */
    qbid_replay_t *first_run; /* Without its planner. */
} candidate_t;

/* Several planners at one site, each run with several seeds. */
typedef struct study {
    const replay_request_t *request;
    log_t *log;
    cluster_file_t *file, *changed_file; /* NULL if there is none. */
    qbid_site_t *site, *changed_site;    /* The second is for a what-if. */
    qbid_site_info_t info, changed_info;
    qbid_policy_t *policy;
    double power_cap;
    uint64_t first_seed;
    size_t seeds;
    bool simulated_users, what_if;
    bool research; /* One pool, with the jobs as published studies have them. */
    GPtrArray *candidates;       /* The log comes first. */
    candidate_t *logged, *model; /* The log's own schedule, and "site". */
    candidate_t *before, *after; /* The two that are compared. */
    qbid_wait_stats_t
        *common_waits; /* Of `before`, on the jobs of a what-if. */
} study_t;

/* planners.c. Leaves with bad usage. */
void choose_planners(study_t *study);
bool is_set(const replay_request_t *request, const char *option);

static inline const char *library_name(const char *planner)
{
    return g_str_equal(planner, STEERED) ? "site" : planner;
}

/* steering.c. The service's settings, with those of --set. Leaves on failure.
 */
config_t *choose_steering(const replay_request_t *request);
bool steering_takes(const char *setting);
void print_steering_options(void);

/* site.c. These leave with a message on failure. */
void read_cluster_files(study_t *study, char *const *paths);
void choose_site(study_t *study);

/* Sets an option, in a new set if `*options` is NULL. */
void set_option(qbid_options_t **options, const char *name, double value);

/* runs.c. Uses all cores. Leaves with a message on failure. */
void run_study(study_t *study);
qbid_replay_info_t first_run(const candidate_t *candidate);

/* One figure of a job in a candidate's first run. */
double scheduled(const candidate_t *candidate, qbid_replay_column_t column,
                 size_t job);

static inline const qbid_site_t *site_of(const study_t *study,
                                         const candidate_t *candidate)
{
    return candidate->what_if ? study->changed_site : study->site;
}

/* schedule.c */
void write_schedule(const study_t *study, const char *path);

/* machine.c. The "site" or the "what_if" of the result. */
json_t *describe_machine(const qbid_site_t *site, const cluster_file_t *file);

/* summary.c. The object that --json prints. */
json_t *summarise_study(const study_t *study);

/* answer.c. Adds the answer, and the sentences under "trust" and "setting". */
void put_into_words(const study_t *study, json_t *result);

/* tables.c. With no report, they are printed. */
struct report;
void show_planners(struct report *report, const json_t *result);
void show_trust(struct report *report, const json_t *result);
void show_site(struct report *report, const json_t *result);
void show_groups(struct report *report, const json_t *comparison);
void show_users(struct report *report, const json_t *comparison);
void print_replay(const json_t *result);

/* page.c */
void write_replay_report(const study_t *study, const json_t *result,
                         const char *path);

#endif
