/* Clocks and error handling for the benchmarks. */
#ifndef BENCH_H
#define BENCH_H

#include <qbid/base.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* For throughput, since other work on the machine disturbs it least. */
static inline double cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/* For the latency of a single call. */
static inline double wall_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static inline void require_ok(qbid_status_t status, const char *call)
{
    if (status != QBID_OK) {
        fprintf(stderr, "%s: %s\n", call, qbid_status_text(status));
        exit(EXIT_FAILURE);
    }
}

#define MUST(call) require_ok(call, #call)

#endif
