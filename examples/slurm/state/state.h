/* What the service has learned and counted. It touches no file. */
#ifndef SLURM_STATE_STATE_H
#define SLURM_STATE_STATE_H

#include "slurm/config.h"
#include "slurm/failure.h"

#include <qbid/allowance.h>
#include <qbid/state.h>
#include <qbid/steering.h>
#include <qbid/strategy.h>
#include <qbid/tracker.h>
#include <qbid/wait.h>

/* The records here are saved word by word: see "words.h". */

typedef struct totals {
    uint64_t submitted; /* Records that were seen to arrive. */
    uint64_t imported;  /* Jobs learned from the accounting or a log. */
    double synced;      /* Up to when every end has been seen. */
    uint64_t lifted;    /* Jobs that started while their factor was raised. */
    uint64_t compared;  /* Lifted jobs for which Slurm had planned a start. */
    double gained;      /* The seconds by which they beat it, in all. */
} totals_t;

typedef struct user {
    uint64_t uid;
    uint64_t bids;
    /* These are not saved with the record. */
    qbid_strategy_t *strategy; /* NULL before the first bid. */
    unsigned policy_serial;    /* Of the configuration that it last saw. */
    bool has_news;             /* For the submit hook. */
} user_t;

/* A job that has been entered in the allowances with a valuation. */
typedef struct open_bid {
    uint64_t id, uid;
    qbid_ticket_t ticket; /* The strategy's. */
    double valuation;
    uint64_t was_lifted;
} open_bid_t;

/* A job that was in flight under release 1.0, as that saved it. */
typedef struct inherited_job {
    uint64_t key; /* Written in the job's comment. */
    qbid_ticket_t for_profiler, for_strategy;
    uint64_t uid, tasks, tasks_ended;
    double seen, limit;
    double site_factor; /* What it had without the adapter. */
    double bid, hold;   /* Money per hour, and set aside for each task. */
} inherited_job_t;

typedef struct state {
    qbid_profiler_t *profiler;
    qbid_tracker_t *tracker;
    qbid_waits_t *waits;
    qbid_steering_t *steering;
    qbid_allowances_t *allowances;
    char *made_with; /* The config's model_summary at that time. */
    totals_t totals;
    GHashTable *users;     /* Of user_t, by uid. */
    GHashTable *bids;      /* Of open_bid_t, by id. */
    GHashTable *inherited; /* Of inherited_job_t, by key. */
    /* The most that release 1.0 added to the factors of those jobs. */
    double inherited_factor;
} state_t;

/* A state that knows nothing. NULL on failure. */
state_t *state_new(const config_t *config, double now, qbid_error_t *err);

void state_free(state_t *state);

/* Puts the settings in force that may change while a state lives. */
bool state_configure(state_t *state, const config_t *config, double now,
                     qbid_error_t *err);

/* The user's record, which is added if need be. */
user_t *state_user(state_t *state, uint64_t uid);

/* Adds a copy of a record to a table that is keyed by its first word. */
void *state_keep(GHashTable *table, const void *record, size_t size);

/* The profiler and the allowances know a user by the uid, as a text. */
typedef struct uid_text {
    char text[sizeof "18446744073709551615"];
} uid_text_t;

uid_text_t uid_text(uint64_t uid);

#endif
