/* What the parts of qbid replay share. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "log/log.h"

#include <qbid/replay.h>

/* In place of a planner: the log's own schedule. */
#define AS_LOGGED "log"

/* In place of a model: the true run times. */
#define CLAIRVOYANT "actual"

/* A planner and its results. */
typedef struct candidate {
    const char *name;
    const char *model; /* NULL if it goes by requests. */
    qbid_options_t *options;
    qbid_waits_t *waits;
    json_t *runs;            /* The figures of each seed. */
    qbid_replay_t *unshaken; /* The first run, without its planner. */
} candidate_t;

/* Several planners on one site, each run with several seeds. */
typedef struct study {
    log_t *log;
    qbid_site_t *site;
    qbid_site_info_t info;
    qbid_policy_t *policy;
    double power_cap;
    uint64_t first_seed;
    size_t seeds;
    bool simulated_users;
    /* The log, then easy, then the others. The last is the one in question. */
    candidate_t *candidates;
    size_t count;
} study_t;

/* runs.c. Uses all cores. Leaves with a message on failure. */
void run_study(study_t *study);
qbid_replay_info_t first_run(const candidate_t *candidate);

/* summary.c. The object that --json prints. */
json_t *summarise_study(const study_t *study);

/* present.c */
void print_replay(const json_t *result);
void write_replay_report(const json_t *result, const char *path);

#endif
