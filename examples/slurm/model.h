/*
 * What the adapter knows: the profiler, the jobs in flight and the users'
 * accounts. It changes only through events, and touches no file.
 */
#ifndef SLURM_MODEL_H
#define SLURM_MODEL_H

#include "account.h"

#include <qbid/profiler.h>

/* A job in flight, or a whole array. Saved word by word: see "words.h". */
typedef struct ticket {
    uint64_t key; /* Random, and written in the job's comment. */
    qbid_ticket_t for_profiler, for_strategy;
    uint64_t uid, tasks;
    uint64_t tasks_ended;
    double seen;        /* When Slurm was last known to have the job. */
    double limit;       /* The seconds that it asked for at first, or 0. */
    double site_factor; /* What it had without the adapter. */
    double bid;
    double hold; /* Money set aside for each task. */
} ticket_t;

/* Saved word by word: see "words.h". */
typedef struct totals {
    uint64_t sequence;  /* Of the last event that changed anything. */
    uint64_t submitted; /* Submissions through the hook; an array is one. */
    uint64_t imported;  /* Jobs learned from the accounting. */
    double synced;      /* Up to when the accounting has been read. */
    cluster_t cluster;
} totals_t;

typedef struct model {
    qbid_profiler_t *profiler;
    char *made_with;      /* The config's model_summary at that time. */
    GHashTable *tickets;  /* Of ticket_t, by key. */
    GHashTable *accounts; /* Of account_t, by uid. */
    totals_t totals;

    /* After a submit: the job as a policy sees it, and its forecast. */
    qbid_job_t *job;
    qbid_forecast_t *forecast;

    /* Receives the frame of each event that changes anything. May be NULL. */
    GByteArray *journal;
} model_t;

/* A model that knows nothing. NULL on failure. */
model_t *model_new(const config_t *config, double now, qbid_error_t *err);

/* An empty model around a profiler, which it takes over. NULL on failure. */
model_t *model_around(qbid_profiler_t *profiler, qbid_error_t *err);

void model_free(model_t *model);

/* An event of no known kind, or one that brings nothing new, is no error. */
bool model_apply(model_t *model, const config_t *config, event_t *event,
                 qbid_error_t *err);

/* Fills `job` and `forecast` as a submit would, and changes nothing else. */
bool model_predict(model_t *model, const event_t *event, qbid_error_t *err);

/* The ticket that the event names, if it is open and belongs to that user. */
ticket_t *model_ticket(const model_t *model, const event_t *event);

/* The account of the event's user, which is opened if need be. */
account_t *model_account(model_t *model, const config_t *config,
                         const event_t *event);

#endif
