/* One causal replay of a log through a profiler, and its scores. */
#ifndef PROFILE_RUN_H
#define PROFILE_RUN_H

#include "log/log.h"

#include <qbid/profiler.h>

/* The quantiles whose calibration is measured: 0.05, 0.10 and so on to 0.95. */
#define CALIBRATION_LEVELS 19

/* The forecast for a job that ran. */
typedef struct prediction {
    const log_job_t *job;
    double wall_time, cpu_time, bound;
} prediction_t;

typedef struct run {
    /* Set by the caller. */
    log_t *log;
    bool requested_only, calibrate;
    const char *label; /* For the progress bar; NULL shows none. */

    prediction_t *predictions; /* In submit order. */
    size_t count;
    size_t within_level[CALIBRATION_LEVELS];
    /* The jobs that have no prediction, by reason. */
    size_t unrequested, unfinished, never_ran, resumed, repeated, too_old;
    size_t forgotten; /* Jobs that lost their ticket before they ended. */
} run_t;

/* Outcomes after the last submit stay held back in the profiler. */
void run_replay(run_t *run, qbid_profiler_t *profiler);
void run_clear(run_t *run);

/* Drops the predictions for jobs that `other` has none for. */
void run_narrow(run_t *run, const run_t *other);

double calibration_level(size_t index);

/* The requested seconds, or NAN. */
double request_of(const log_job_t *job);

/* The run time, or the request if that is less. */
double actual_of(const log_job_t *job);

/* The smaller over the larger. */
double accuracy_of(double estimate, double actual);

typedef enum job_group {
    ALL_JOBS,
    WITH_REQUEST,
    WITHOUT_REQUEST
} job_group_t;

/* jobs, accuracy, mae, coverage, tightness and cpu_accuracy. */
json_t *run_score(const run_t *run, job_group_t group);

#endif
