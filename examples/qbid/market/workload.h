/* The jobs of an experiment: generated, from a log, or from JSDL files. */
#ifndef MARKET_WORKLOAD_H
#define MARKET_WORKLOAD_H

#include "log/log.h"

#include <qbid/random.h>

#define HOUR 3600.0
#define DEFAULT_MACHINES 50
#define TARGET_LOAD 0.9

/* Each thing drawn has a stream of its own, so that it changes no other. */
enum {
    STREAM_ARRIVALS,
    STREAM_DURATIONS,
    STREAM_VALUATIONS,
    STREAM_OWNERS,
    STREAM_COSTS,
    STREAM_BUYERS,
    STREAM_SELLERS,
    STREAM_PROFILER
};

typedef struct generator generator_t;

/* Which of a log's jobs take part, and for how long they run. */
typedef struct log_filter {
    double min_run_time, max_run_time;
    bool needs_request, run_as_requested;
    size_t most;
} log_filter_t;

/* One of `generator`, `log` and `documents` is set. */
typedef struct workload {
    char *title;
    size_t count;
    double origin; /* The market's time at which it begins. */
    const generator_t *generator;
    log_t *log;
    GPtrArray *records; /* The log_job_t that passed the filter. */
    uint32_t *tasks;    /* From number_tasks(), for all of the log's jobs. */
    bool run_as_requested;
    double work, span; /* Seconds, of the log's jobs and of their arrivals. */
    json_t *left_out;  /* How many did not pass, by reason. */
    GPtrArray *documents; /* Of qbid_job_t, each after its dependencies. */
    GArray *owners; /* Each document's consumer, or NULL if it is drawn. */
} workload_t;

/* A job as one seed has it. Times are seconds on the market's clock. */
typedef struct arrival {
    double release, run_time, valuation;
    uint32_t consumer;
} arrival_t;

/* Goes through the jobs of one seed. */
typedef struct arrivals {
    const workload_t *workload;
    uint32_t machines, consumers;
    qbid_random_t streams[STREAM_OWNERS + 1];
    size_t next;
    double clock;
} arrivals_t;

/* A `count` of 0 selects the workload's own. */
workload_t workload_generate(const char *name, size_t count);

/* Takes the log over. */
workload_t workload_from_log(log_t *log, const log_filter_t *filter);

workload_t workload_from_folder(const char *path);
void workload_free(workload_t *workload);

/* 50, or for a log as many as keep its load at 0.9. */
uint32_t workload_machines(const workload_t *workload);

/* What of it was made up, as a sentence. */
const char *workload_note(const workload_t *workload);

/* Whether it is one of the Q-Strategy paper's settings. */
bool workload_is_from_paper(const workload_t *workload);

/* A job's identifier; NULL for a generated one. */
const char *workload_job_id(const workload_t *workload, size_t index);

/* What tells a job from others with its identifier; 0 if nothing needs to. */
uint32_t workload_task(const workload_t *workload, size_t index);

/* Replaces *job by what is known of a job when it is submitted. */
void workload_describe_job(const workload_t *workload, size_t index,
                           qbid_job_t **job);

arrivals_t arrivals_begin(const workload_t *workload, uint64_t seed,
                          uint32_t machines, uint32_t consumers);
arrival_t arrivals_next(arrivals_t *arrivals);

#endif
