/* The contents of a qbid_replay_t. */
#ifndef QB_REPLAY_STATE_H
#define QB_REPLAY_STATE_H

#include "core/collections/heap.h"
#include "sim/replay/users.h"

#include <qbid/replay.h>

typedef struct qb_replay_run {
    double eligible, start; /* The start is NAN until then. */
    qbid_ticket_t ticket;
    size_t first_node; /* In the replay's `nodes`. */
    uint32_t node_count;
} qb_replay_run_t;

struct qbid_replay {
    const qbid_site_t *site;
    qbid_planner_t *planner;
    qbid_profiler_t *profiler;
    qb_zone_t zone;
    uint64_t seed;
    bool shake, clairvoyant, simulate_users, refresh, as_requested, keep_nodes;
    bool takes_reports;       /* Whether the planner acts on satisfaction. */
    qb_replay_users_t *users; /* NULL unless they are simulated. */
    qb_replay_run_t *runs;    /* One for each job of the site. */
    qb_heap_t events; /* An entry's tie says what happens, and to which. */
    size_t scheduled; /* Jobs whose submit has entered the events. */
    size_t *outages, outage_count; /* Those that are going on. */
    qb_table_t waiting;            /* Jobs by their tickets, for refreshes. */
    uint32_t *nodes;
    size_t node_count, node_capacity;
    qbid_replay_hooks_t hooks;
    qbid_steering_t *steering; /* NULL if there is none. */
    double steering_interval, steering_due;
    qbid_job_t *job;
    qbid_forecast_t *forecast;
    qbid_replay_info_t info;
};

/* In the order in which they happen at one moment. */
enum {
    QB_REPLAY_JOB_ENDS,
    QB_REPLAY_OUTAGE_BEGINS,
    QB_REPLAY_OUTAGE_ENDS,
    QB_REPLAY_JOB_ARRIVES
};

static inline void qb_replay_schedule(qbid_replay_t *replay, double time,
                                      uint64_t event, size_t index)
{
    qb_heap_put(&replay->events, (qb_heap_entry_t){time, event << 32 | index});
}

static inline double qb_replay_cpus(const qbid_replay_t *replay, size_t job)
{
    const qb_replay_job_t *logged = &replay->site->jobs[job];
    return replay->as_requested
               ? fmin(logged->record->requested_cpus, logged->cpus)
               : logged->cpus;
}

#endif
