/* qbid.conf, with the policy and the planner that it describes. */
#ifndef SLURM_CONFIG_H
#define SLURM_CONFIG_H

#include <qbid/planner.h>
#include <qbid/policy.h>

#define CONFIG_NAME "qbid.conf"
#define DEFAULT_STATE "/var/lib/qbid/slurm.state"

#define SECONDS_PER_MINUTE 60.0
#define SECONDS_PER_HOUR 3600.0
#define SECONDS_PER_DAY 86400.0

typedef struct config {
    char *path;
    unsigned serial; /* Above 0, and different for each one loaded. */
    bool observes;   /* Changes nothing but the comment. */
    char *state;
    char *policy_path;  /* May be NULL, like the next. */
    char *command_path; /* Folders to search first for programs. */
    double head_start;  /* Seconds of waiting that a priority of 1 is worth. */
    double sync_interval; /* Seconds. */

    char *model; /* NULL for the default. */
    qbid_options_t *model_options;
    char *model_summary; /* Both in one line, to tell when they change. */

    double allowance; /* Money per user and day; 0 turns bidding off. */
    double savings;   /* The most that a user can save up. */
    double full_bid;  /* Per CPU and hour: earns the whole head start. */
    char *strategy;

    qbid_policy_t *policy; /* May be NULL. */
    qbid_planner_t *planner;
} config_t;

/* qbid.conf in the folder of slurm.conf. Use g_free. */
char *config_default_path(void);

/* NULL on failure. */
config_t *config_load(const char *path, qbid_error_t *err);
void config_free(config_t *config);

#endif
