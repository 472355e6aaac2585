/* The steering handle's records. */
#ifndef QB_PLAN_STEERING_TYPES_H
#define QB_PLAN_STEERING_TYPES_H

#include "core/options/schema.h"
#include "core/record_sizes.h"
#include "plan/types.h"

#include <qbid/steering.h>

#define QB_LIFT_SIZE_1_1 QB_SIZE_THROUGH(qbid_lift_t, key)
#define QB_STEERING_HOOKS_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_steering_hooks_t, fair_share)
#define QB_STEERING_INFO_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_steering_info_t, head_start)

enum {
    QB_STEERING_BACKFILL,
    QB_STEERING_PRIORITIZE,
    QB_STEERING_OBSERVE
};

typedef struct qb_steering_settings {
    int mode;
    double max_delay, head_start;
    uint32_t max_lifts;
} qb_steering_settings_t;

extern const qb_option_t qb_steering_schema[];

/* Lifts that came to nothing, and how long to leave it at that. */
typedef struct qb_steering_backoff {
    uint32_t failures; /* In a row. */
    double until;
} qb_steering_backoff_t;

typedef enum qb_steering_phase {
    QB_STEERING_CHOSEN,
    QB_STEERING_WAITING, /* Still, although it was chosen. */
    QB_STEERING_RUNNING,
    QB_STEERING_OVERRUNNING
} qb_steering_phase_t;

/* The time that a lifted job has until a first job needs its room. */
typedef struct qb_steering_gap {
    uint64_t first; /* That job's key. */
    double due;     /* When the lifted job should end. */
    double end; /* When the first should start; INFINITY if there is none. */
} qb_steering_gap_t;

/* A job that has been chosen, until it ends or can no longer overrun. */
typedef struct qb_steering_job {
    qb_steering_phase_t phase;
    uint64_t user;
    qb_steering_gap_t gap;
    qb_steering_backoff_t backoff;
} qb_steering_job_t;

typedef struct qb_steering_user {
    double overruns; /* A moving average over their lifts into a gap. */
    double updated;
    qb_steering_backoff_t backoff;
} qb_steering_user_t;

/* A job that no lift may delay past its deadline. */
typedef struct qb_steering_first {
    qb_plan_entry_t *entry;
    double deadline;
    bool fits;   /* So the scheduler should have started it. */
    bool yields; /* Another has taken its place at the front. */
} qb_steering_first_t;

/* A lift, with what it takes to judge it later. */
typedef struct qb_steering_pick {
    uint64_t key, user;
    qb_steering_gap_t gap;
    bool waits;
} qb_steering_pick_t;

struct qbid_steering {
    qb_steering_settings_t settings;
    qbid_steering_info_t counts;
    qb_table_t jobs, users;
    qb_table_t delayed; /* First jobs that have been counted as such. */
    double last_choice;

    /* The last choice, and room for making one. */
    qb_steering_pick_t *picks;
    qb_steering_first_t *firsts;
    qb_plan_entry_t **candidates;
    size_t pick_count, pick_capacity, first_capacity, candidate_capacity;
    qb_heap_t order; /* The ties are places among the candidates. */
    uint64_t *blocked_nodes;
    size_t blocked_capacity;
};

#endif
