/* One run of a workload on a simulated machine, under one planner. */
#ifndef REPLAY_SIMULATION_H
#define REPLAY_SIMULATION_H

#include "replay/audience.h"

#include <qbid/planner.h>

/* The model that knows each true run time, to show what forecasts could give.
 */
#define CLAIRVOYANT "actual"

typedef struct scenario {
    const workload_t *workload;
    const char *planner;
    const char *model; /* Of the profiler; NULL for none. */
    const qbid_options_t *options;
    const qbid_policy_t *policy; /* May be NULL. */
    double power_cap;
    const audience_t *audience; /* May be NULL. */
    uint64_t seed;
    bool shaken;
    void (*progress)(size_t jobs, void *data);
    void *progress_data;
} scenario_t;

/* Times for each job of the workload. A job that never started has NAN. */
typedef struct schedule {
    double *submit, *start;
    size_t refused;
    char *first_refusal;
} schedule_t;

/* The schedule must be cleared even after a failure. */
qbid_status_t simulate(const scenario_t *scenario, schedule_t *schedule,
                       qbid_error_t *err);

/* What the log itself says. */
schedule_t schedule_from_log(const workload_t *workload);

void schedule_clear(schedule_t *schedule);

#endif
