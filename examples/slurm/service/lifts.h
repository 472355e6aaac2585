/*
 * The factors that the service has changed. Each is on the disk before Slurm
 * hears of it, so that whoever starts next can put it back.
 */
#ifndef SLURM_SERVICE_LIFTS_H
#define SLURM_SERVICE_LIFTS_H

#include "slurm/service/snapshot.h"

/* Saved word by word: see "words.h". */
typedef struct lift {
    uint64_t key; /* See task_key(). */
    uint64_t uid;
    uint64_t id;     /* Of the job's own record, or 0 while it has none. */
    double original; /* The factor that the site gave it. */
    /* What the factor may be now, if nobody else has changed it. */
    double least, most;
    double lifted_at;
    double put_back_at;    /* 0 while the factor stands. */
    double boot_time;      /* Of the controller that was told to put it back. */
    double planned;        /* Slurm's own start for it, or 0. */
    uint64_t awaits_start; /* It has not been counted as lifted yet. */
    uint64_t waits;        /* As in qbid_lift_t. */
    /* These are not saved. */
    bool is_wanted;
    bool is_reachable; /* Slurm has the job, and lets it be changed. */
} lift_t;

typedef struct lifts {
    char *path;
    GHashTable *by_key;
    bool has_changed;
    double boot_time;
    client_t *client;
    unsigned last_call; /* The client's count of calls may reach this. */
} lifts_t;

/* Release the lifts also after a failure. */
bool lifts_read(lifts_t *lifts, const config_t *config, qbid_error_t *err);
bool lifts_write(lifts_t *lifts, qbid_error_t *err);
void lifts_release(lifts_t *lifts);

/* Adds the factors that release 1.0 left on jobs, to be put back. */
void lifts_inherit(lifts_t *lifts, snapshot_t *snapshot);

/* Compares the lifts with the queue. None is wanted afterwards. */
void lifts_review(lifts_t *lifts, snapshot_t *snapshot);

bool lifts_had(const lifts_t *lifts, uint64_t key);

/* A job's priority without the service. */
double lifts_site_priority(const lifts_t *lifts, const slurm_job_t *job);

/* Puts back what is not among the chosen, and lifts what is. */
bool lifts_apply(lifts_t *lifts, const snapshot_t *snapshot,
                 const GArray *chosen, qbid_error_t *err);

/*
 * Gives Slurm up to `seconds` to start the jobs that were lifted for that, and
 * puts them back.
 */
bool lifts_settle(lifts_t *lifts, double seconds, qbid_error_t *err);

/* Puts back every factor that is not wanted. */
bool lifts_put_back(lifts_t *lifts, qbid_error_t *err);

/* The factors that stand on jobs that wait or run. */
unsigned lifts_standing(const lifts_t *lifts);

/* Whether the calls of this cycle, and the controller's pace, allow more. */
bool lifts_may_call(const lifts_t *lifts, unsigned calls);

#endif
