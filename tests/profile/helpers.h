/* Short forms of the profiler's calls, which must succeed. */
#ifndef TESTS_PROFILE_HELPERS_H
#define TESTS_PROFILE_HELPERS_H

#include "support/support.h"

#include <qbid/profiler.h>
#include <qbid/random.h>

/* A job to describe. What is 0 or NULL stays unset. */
typedef struct sketch {
    const char *user, *id;
    double request, cpus, tasks, memory;
} sketch_t;

#define MIB 0x1p20
#define GIB 0x1p30

#define JOB(...) ((sketch_t){__VA_ARGS__})

/* Both are lent until the next call. */
qbid_job_t *job_from(sketch_t sketch);
qbid_forecast_t *shared_forecast(void);

int model_count(void);
qbid_profiler_t *make_profiler(const char *model, const char *settings);
qbid_profiler_info_t info_of(const qbid_profiler_t *profiler);

qbid_ticket_t submit(qbid_profiler_t *profiler, sketch_t job, double now);
double estimate(const qbid_profiler_t *profiler, sketch_t job, double now);

/* A completed job that waited from `submit` to `start`. Lent as above. */
qbid_outcome_t *ran(double submit, double start, double run_time);
qbid_outcome_t *unfinished(double submit);

/* Submits a job, and finishes it `run_time` later. */
void run_job(qbid_profiler_t *profiler, sketch_t job, double now,
             double run_time);

void assert_same_state(const qbid_profiler_t *a, const qbid_profiler_t *b);

/* One record of a made-up log, whose jobs overlap in time. */
typedef struct entry {
    char user[16], id[16];
    double request, cpus;
    qbid_outcome_t outcome;
} entry_t;

/* The caller frees the entries. */
entry_t *make_log(size_t count, uint64_t seed);
qbid_job_t *job_of(const entry_t *entry);

/* Replays new entries. `marks`, if given, receives a digest of each forecast.
 */
void replay_all(qbid_profiler_t *profiler, const entry_t *entries, size_t count,
                double *marks);

#endif
