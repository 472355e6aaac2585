/*
 * Everything that changes the adapter's state is an event. Hooks make them,
 * the journal keeps them, and `qbid slurm` sends them through the inbox.
 */
#ifndef SLURM_EVENT_H
#define SLURM_EVENT_H

#include "failure.h"

#include <qbid/job.h>

typedef enum event_kind {
    EVENT_SUBMIT = 1,  /* A job passed the submit hook. */
    EVENT_END = 2,     /* A run of a job passed the completion hook. */
    EVENT_HISTORY = 3, /* The accounting knows of a job that has ended. */
    EVENT_QUEUED = 4,  /* At `time`, a job in Slurm carried `key`. */
    EVENT_CENSUS = 5,  /* Every key that Slurm had at `time` has been named. */
    EVENT_DROP = 6,    /* No job carries `key`. */
    EVENT_CLUSTER = 7, /* How the cluster computes priorities. */
    EVENT_SYNCED = 8,  /* The accounting has been read up to `time`. */
    EVENT_ADVANCE = 9  /* A history is over: learn its last outcomes too. */
} event_kind_t;

enum {
    CLUSTER_KNOWN = 1 << 0,
    CLUSTER_MULTIFACTOR = 1 << 1,
    CLUSTER_SLURMDBD = 1 << 2,
    CLUSTER_JOBCOMP_LUA = 1 << 3
};

/* The part of slurm.conf that the adapter depends on. */
typedef struct cluster {
    uint64_t traits; /* CLUSTER_* bits. */
    uint64_t weight_age;
    double max_age; /* Seconds. */
} cluster_t;

/* What a job asks for. 0 stands for unknown or unlimited. */
typedef struct request {
    double limit; /* Seconds. */
    double cpus, nodes, gpus;
    double memory; /* Bytes in all. */
} request_t;

/* A bid and its terms, in money per hour. All 0 if there is none. */
typedef struct terms {
    double valuation, highest, bid;
    double hours; /* For which each task's bid is set aside. */
} terms_t;

typedef struct run {
    double submit, end;
    double run_time; /* 0 if it never started. */
} run_t;

/* Saved word by word: see "words.h". */
typedef struct event_numbers {
    uint64_t sequence; /* Its place in the journal. */
    uint64_t key;      /* The ticket in the job's comment, or 0. */
    uint64_t kind;     /* An event_kind_t value. */
    uint64_t ending;   /* A qbid_ending_t value. */
    uint64_t uid, tasks;
    double time;
    double site_factor; /* What the job has without the adapter. */
    request_t request;
    terms_t terms;
    run_t run;
    cluster_t cluster;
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
    const char *texts[TEXT_COUNT]; /* Borrowed; any may be NULL. */
} event_t;

/* Fills a job with the request, under the owner's uid. */
bool event_describe(const event_t *event, qbid_job_t *job, qbid_error_t *err);

/* Appends the event as one checksummed frame. */
void event_encode(const event_t *event, GByteArray *frames);

/* Returns whether to read on. */
typedef bool (*event_fn)(event_t *event, void *data);

/*
 * Calls `take` for each frame of a file, and closes the descriptor. A last
 * frame that a crash cut short is no error; any other damage is.
 */
bool events_read(int descriptor, const char *path, event_fn take, void *data,
                 qbid_error_t *err);

#endif
