/* The journal of release 1.0: the events since its state was last written. */
#ifndef SLURM_STATE_JOURNAL_H
#define SLURM_STATE_JOURNAL_H

#include "slurm/failure.h"

#include <qbid/job.h>

typedef enum event_kind {
    EVENT_SUBMIT = 1,  /* A job passed the submit hook. */
    EVENT_END = 2,     /* A run of a job passed the completion hook. */
    EVENT_HISTORY = 3, /* The accounting knows of a job that has ended. */
    EVENT_DROP = 6,    /* No job carries `key`. */
    EVENT_CLUSTER = 7, /* How the cluster computes priorities. */
    EVENT_SYNCED = 8,  /* The accounting has been read up to `time`. */
    EVENT_ADVANCE = 9  /* A history is over: learn its last outcomes too. */
} event_kind_t;

/* The part of slurm.conf that the adapter depends on. */
typedef struct event_cluster {
    uint64_t traits;
    uint64_t weight_age;
    double max_age; /* Seconds. */
} event_cluster_t;

/* What a job asks for. 0 stands for unknown or unlimited. */
typedef struct event_request {
    double limit; /* Seconds. */
    double cpus, nodes, gpus;
    double memory; /* Bytes in all. */
} event_request_t;

/* A bid and its terms, in money per hour. All 0 if there is none. */
typedef struct event_terms {
    double valuation, highest, bid;
    double hours; /* For which each task's bid is set aside. */
} event_terms_t;

typedef struct event_run {
    double submit, end;
    double run_time; /* 0 if it never started. */
} event_run_t;

/* Saved word by word: see "words.h". */
typedef struct event_numbers {
    uint64_t sequence; /* Its place in the journal. */
    uint64_t key;      /* The ticket in the job's comment, or 0. */
    uint64_t kind;     /* An event_kind_t value. */
    uint64_t ending;   /* A qbid_ending_t value. */
    uint64_t uid, tasks;
    double time;
    double site_factor; /* What the job has without the adapter. */
    event_request_t request;
    event_terms_t terms;
    event_run_t run;
    event_cluster_t cluster;
} event_numbers_t;

typedef enum event_text {
    TEXT_ID,
    TEXT_USER, /* The name, for the policy; the profiler goes by the uid. */
    TEXT_ACCOUNT,
    TEXT_PARTITION,
    TEXT_QOS,
    TEXT_NAME,
    TEXT_COUNT
} event_text_t;

typedef struct event {
    event_numbers_t is;
    const char *texts[TEXT_COUNT]; /* Lent for one call. */
} event_t;

/* Fills a job with the request, under the owner's uid. */
bool event_describe(const event_t *event, qbid_job_t *job, qbid_error_t *err);

typedef void (*event_fn)(const event_t *event, void *data);

/*
 * Calls `take` for each event of the file, if there is one. A last frame that a
 * crash cut short is no error; any other damage is.
 */
bool journal_read(const char *path, event_fn take, void *data,
                  qbid_error_t *err);

#endif
