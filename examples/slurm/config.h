/* qbid.conf, with the policy that it names. */
#ifndef SLURM_CONFIG_H
#define SLURM_CONFIG_H

#include <qbid/planner.h>
#include <qbid/policy.h>

#define CONFIG_NAME "qbid.conf"
#define DEFAULT_STATE "/var/lib/qbid/slurm.state"

typedef enum steering_mode {
    MODE_OBSERVE,
    MODE_BACKFILL,
    MODE_PRIORITIZE
} steering_mode_t;

extern const char *const mode_names[]; /* Ends with NULL. */

typedef struct config {
    char *path;
    unsigned serial; /* Above 0, and different for each one loaded. */
    steering_mode_t mode;
    char *state;
    char *policy_path;              /* May be NULL, like the next. */
    char *command_path;             /* Folders to search first for programs. */
    double interval, sync_interval; /* Seconds. */
    double head_start, max_delay;   /* Seconds, or 0 for the library's. */
    unsigned max_calls;             /* Slurm's commands in one cycle. */
    bool writes_comments;
    qbid_options_t *steering;

    char *model; /* NULL for the default. */
    qbid_options_t *model_options;
    char *model_summary; /* Both in one line, to tell when they change. */

    double allowance; /* Money per user and day; 0 turns bidding off. */
    double savings;   /* The most that a user can save up. */
    double full_bid;  /* The highest bid per CPU and hour. */
    char *strategy;

    /* NULL without a policy. The planners tell what its scores are worth. */
    qbid_policy_t *policy;
    qbid_planner_t *scored, *unscored;
} config_t;

/* qbid.conf in the folder of slurm.conf. Use g_free. */
char *config_default_path(void);

/* A NULL path gives the defaults. NULL on failure. */
config_t *config_load(const char *path, qbid_error_t *err);
void config_free(config_t *config);

#endif
