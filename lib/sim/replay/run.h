/* The contents of a qbid_replay_t. */
#ifndef QB_REPLAY_RUN_H
#define QB_REPLAY_RUN_H

#include "core/heap.h"
#include "sim/replay/users.h"

#include <qbid/replay.h>

typedef struct qb_replay_run {
    double submit, start; /* The start is NAN until then. */
    qbid_ticket_t ticket;
} qb_replay_run_t;

struct qbid_replay {
    const qbid_site_t *site;
    qbid_planner_t *planner;
    qbid_profiler_t *profiler;
    qb_zone_t zone;
    uint64_t seed;
    bool shake, clairvoyant, simulate_users;
    bool takes_reports;       /* Whether the planner acts on satisfaction. */
    qb_replay_users_t *users; /* NULL unless they are simulated. */
    qb_replay_run_t *runs;    /* One for each job of the site. */
    /* The tie of an end is its job. Submits come after all ends. */
    qb_heap_t events;
    size_t scheduled; /* Jobs whose submit has entered the events. */
    qbid_job_t *job;
    qbid_forecast_t *forecast; /* NULL if the planner gets none. */
    qbid_replay_info_t info;
};

#endif
