/*
 * The planner's records.
 *
 * A job has an entry for each partition in which it may run. Entries with the
 * same request share a shape. Shapes of about the same size form a bin, so that
 * one test rules them all out, and the bins on the same nodes form a lane. In a
 * bin, the entries of one owner form a group, which a limit or a fair share
 * affects as one. So a plan's cost follows the groups, not the jobs.
 */
#ifndef QB_PLAN_TYPES_H
#define QB_PLAN_TYPES_H

#include "cluster/dependencies.h"
#include "cluster/timeline/timeline.h"
#include "forecast/forecast.h"
#include "plan/models.h"
#include "plan/queue/fair_share.h"
#include "plan/store.h"

#include <qbid/queue.h>

#define QB_QUEUED_SIZE_1_1 QB_SIZE_THROUGH(qbid_queued_t, end)
#define QB_START_ESTIMATE_SIZE_1_1 QB_SIZE_THROUGH(qbid_start_estimate_t, width)

/* No job is expected to run longer than this many seconds, about 30 years. */
#define QB_LONGEST_RUN 1e9

/* The most partitions that one job may name. */
#define QB_PLAN_MAX_ENTRIES 64

/* The most jobs whose order a kind may choose in one round. */
#define QB_PLAN_MAX_CHOSEN 24

typedef enum qb_plan_order {
    QB_ORDER_AGE,
    QB_ORDER_PRIORITY,
    QB_ORDER_BACKFILL,
    QB_ORDERS
} qb_plan_order_t;

/* The levels of an entry's key, and its values. */
enum {
    QB_LEVEL_TIER,
    QB_LEVEL_PRIORITY,
    QB_LEVEL_SHARE
};
enum {
    QB_VALUE_CPUS,
    QB_VALUE_OPTIMISTIC,
    QB_VALUE_REQUEST,
    QB_VALUE_HEADROOM
};

/* When one round expects a limit or a throttle to have room again. */
typedef struct qb_plan_room {
    uint64_t round;
    double time;
} qb_plan_room_t;

/* One limit as it applies to some jobs, in units. */
typedef struct qb_plan_gauge {
    uint32_t resource;
    const char *name; /* Of that resource. */
    int64_t most, used;
    uint64_t round; /* In which an overdue job has kept `kept` for itself. */
    int64_t kept;
    qb_plan_room_t room;
} qb_plan_gauge_t;

typedef struct qb_plan_user {
    uint64_t hash;
    const char *name;
    uint64_t jobs, running;
    uint64_t pass; /* In which `tested` of the user's jobs were tried. */
    uint32_t tested;
} qb_plan_user_t;

/* A user's jobs in one account, QOS and partition. */
typedef struct qb_plan_owner {
    qb_plan_user_t *user;
    const char *account, *qos;
    uint32_t partition;
    uint32_t association; /* In the tree of shares, or QB_NONE. */
    uint32_t gauge_count;
    qb_plan_gauge_t **gauges; /* From the narrowest limit to the widest. */
    uint64_t kept_in;         /* The last round in which it kept its room. */
} qb_plan_owner_t;

/* What qb_timeline_latest_end() gave in one epoch of the machine. */
typedef struct qb_plan_latest {
    uint64_t epoch;
    double end;
} qb_plan_latest_t;

typedef struct qb_plan_lane {
    uint64_t key, references;
    uint32_t partition;
    qb_tree_node_t node; /* Among the lanes with waiting jobs. */
    qb_tree_t bins;      /* With waiting jobs, from the smallest. */
    qb_tree_t groups[QB_ORDER_BACKFILL]; /* By their first entries. */
    uint64_t round;                      /* For which the rest holds. */
    uint32_t reservations;
    bool closed;    /* A scan in order has no more use for it. */
    double last;    /* The latest start that it has booked. */
    double backlog; /* Seconds of its whole use that wait behind that. */
    uint64_t epoch; /* For which it has these in service. */
    double cpus, gpus;
    uint64_t nodes[];
} qb_plan_lane_t;

typedef struct qb_plan_bin {
    uint64_t key, references;
    qb_plan_lane_t *lane;
    qb_tree_node_t node;
    struct qb_plan_group *groups; /* With waiting jobs. */
    qb_demand_t least;            /* It fits wherever one of the shapes does. */
    qb_plan_latest_t latest;
    size_t measured; /* The round's proposals when the rest was found. */
    bool fits;
    double longest[QB_VIEWS];
    qb_need_t needs[];
} qb_plan_bin_t;

typedef struct qb_plan_shape {
    uint64_t key, references;
    qb_plan_bin_t *bin;
    uint32_t partition;
    qb_request_t request;
    qb_demand_t demand;
    uint64_t checked; /* The epoch in which it last passed for a submit. */
    qb_plan_latest_t latest;
    uint64_t failed_in; /* A pass in which it did not fit for `failed_for`. */
    double failed_for[QB_VIEWS];
    int64_t failed_headroom;
} qb_plan_shape_t;

typedef struct qb_plan_group {
    uint64_t key, references;
    qb_plan_bin_t *bin;
    qb_plan_owner_t *owner; /* NULL while owners make no difference. */
    bool aged;              /* Its jobs gain no more priority by waiting. */
    double share, offset;   /* The level, and an addition to the rank. */
    struct qb_plan_group *previous, *next;
    qb_tree_t entries[QB_ORDERS];
    qb_tree_node_t in_lane[QB_ORDER_BACKFILL];
    qb_tree_node_t in_scan;
    qb_tree_node_t *cursor; /* The entry that a scan is at. */
    bool leads;             /* A scan has yet to take its successor in. */
} qb_plan_group_t;

typedef struct qb_plan_entry {
    qb_tree_item_t items[QB_ORDERS];
    struct qb_plan_job *job;
    qb_plan_shape_t *shape;
    qb_plan_owner_t *owner;
    qb_plan_group_t *groups[2]; /* Before and after it has aged. */
    double width;               /* In processors. */
    double optimistic;          /* Seconds within which it may well end. */
    double headroom; /* The share of the machine that it may not backfill. */
} qb_plan_entry_t;

/* A job or a task that runs, or is proposed. */
typedef struct qb_plan_run {
    qb_hold_t hold;
    struct qb_plan_run *next;
    struct qb_plan_job *job; /* Of a proposal, only during its round. */
    qb_plan_shape_t *shape;  /* It holds a reference. */
    uint64_t key;
    uint32_t entry;
    bool backfilled;
} qb_plan_run_t;

typedef struct qb_plan_array {
    qb_tree_node_t node; /* Its tie is the array's key. */
    uint32_t tasks, throttle;
    uint32_t running, records;
    qb_graph_waiter_t *waiter;
    qb_tree_t waiting; /* Its records that do not run, by key. */
    uint64_t round;    /* In which `proposed` of its tasks were. */
    uint32_t proposed;
    qb_plan_room_t room;
} qb_plan_array_t;

typedef enum qb_plan_state {
    QB_PLAN_OUTSIDE, /* Of the queue and its counts. */
    QB_PLAN_BLOCKED,
    QB_PLAN_WAITING,
    QB_PLAN_RUNNING
} qb_plan_state_t;

/* What the host has set, and what else outlasts a change of a job. */
typedef struct qb_plan_history {
    uint64_t serial; /* Counts the submitted jobs and tasks. */
    double submit;
    double ready;    /* When its age began, if its earliest start allows. */
    double held;     /* Since when; INFINITY if it is not. */
    double deferred; /* Until when; -INFINITY if it is not. */
    double priority, weight, site_factor;
    bool has_priority;
    bool is_sample; /* It runs early, to show how long its burst's jobs are. */
    bool awaits;    /* Its dependencies. */
} qb_plan_history_t;

/* What one round has made of a job. */
typedef struct qb_plan_verdict {
    uint64_t round;
    uint32_t proposed; /* Tasks. */
    bool reserved, set_aside, listed;
    double start;
} qb_plan_verdict_t;

/* A job, or some waiting tasks of an array with consecutive keys. */
typedef struct qb_plan_job {
    uint64_t key;
    uint32_t tasks;
    qb_plan_state_t state;
    qb_plan_verdict_t verdict;
    double request, deadline; /* INFINITY for none. */
    double earliest;
    qb_plan_history_t history;
    qb_plan_array_t *array;
    qb_graph_waiter_t *waiter; /* Unless it is in an array. */
    uint64_t name;             /* In the graph. */
    const char *id;
    qb_plan_run_t *run;
    double start;
    uint32_t extensions; /* How often it has outrun its expected end. */
    bool aged;
    qb_tree_node_t timer, in_array;
    qb_plan_score_t score;
    qbid_forecast_t forecast;
    uint32_t entry_count;
    qb_plan_entry_t entries[];
} qb_plan_job_t;

/* Where a kind of planner puts an entry. The lowest rank goes first. */
typedef struct qb_plan_ranks {
    double priority, backfill;
    double optimistic, headroom; /* As in the entry. */
} qb_plan_ranks_t;

typedef struct qb_round qb_round_t;

typedef struct qb_plan_kind {
    const char *name;
    const qb_option_t *schema; /* Of qb_plan_settings_t; may be NULL. */
    bool guarded;              /* Whether overdue jobs go first. */
    /*
     * Whether it backfills by optimistic run times, and so must keep a promise
     * to the head and make use of a machine that has drained.
     */
    bool aggressive;
    qb_view_t view;    /* In which it books its reservations. */
    bool one_order;    /* Whether it has no use for QB_ORDER_BACKFILL. */
    bool charges_cpus; /* To fair share, in place of the width. */
    qb_plan_ranks_t (*rank)(const qbid_planner_t *planner,
                            const qb_plan_entry_t *entry);
    /* The seconds from its start at which a running job should end. */
    double (*expect)(const qb_plan_job_t *job, double elapsed);
    void (*plan)(qb_round_t *round);
    /* Optional: picks waiting jobs to try first, and may set others aside. */
    size_t (*choose)(qb_round_t *round,
                     qb_plan_entry_t *chosen[QB_PLAN_MAX_CHOSEN]);
    /* Optional: the priority that the host is shown. */
    double (*show)(const qbid_planner_t *planner, const qb_plan_entry_t *entry);
} qb_plan_kind_t;

typedef struct qb_site_settings {
    double weight_age, weight_fair_share, weight_size;
    double weight_partition, weight_qos, max_age;
    bool favor_small, backfill;
    uint32_t queue_depth, max_tested, max_of_user, max_of_partition,
        max_started;
    double full_interval, interval, window, resolution;
} qb_site_settings_t;

typedef struct qb_plan_settings {
    uint64_t seed;
    uint32_t max_jobs, evaluations, reservations;
    double watts_per_cpu, dependency_wait;
    double patience, min_patience, max_patience, promise, headroom, head_start;
    double half_life, priority_period;
    bool fair_share, refuse_over_limit, overdue_first, backfill_by_priority;
    int backfill_by; /* A qb_view_t. */
    qb_site_settings_t site;
} qb_plan_settings_t;

#define QB_PLAN_SETTING(field) offsetof(qb_plan_settings_t, field)

/*
 * The site's scale of time: the mean run time of the jobs that have ended,
 * weighted by the processor time that each used and by how recent it is.
 */
typedef struct qb_plan_typical {
    double run_time, weight;
    double updated;
} qb_plan_typical_t;

/* A pass that the site planner makes at intervals, if anything has changed. */
typedef struct qb_site_timer {
    double due;  /* INFINITY if it is not. */
    double last; /* When it was last made. */
} qb_site_timer_t;

/* A reservation that a round books only once some job could use its room. */
typedef struct qb_plan_pending {
    qb_plan_entry_t *entry;
    qb_booking_terms_t terms;
} qb_plan_pending_t;

/* The host's functions, which are not saved. */
typedef struct qb_plan_host {
    qb_zone_t zone;
    qbid_priority_fn rule;
    qbid_fit_fn fits;
    void *rule_data, *fits_data;
} qb_plan_host_t;

struct qbid_planner {
    const qb_plan_kind_t *kind;
    qb_plan_settings_t settings;
    qb_plan_host_t host;
    qbid_policy_t *policy;
    double now;
    double event_time; /* The latest time of a call other than a plan. */

    qb_slab_t slab;
    qb_machine_t machine;
    qb_timeline_t timeline;
    size_t edges_passed;           /* Starts and ends of reservations. */
    double top_partition, top_qos; /* The highest of their priorities. */
    qb_store_t store;
    double store_time;

    uint64_t serial, highest_key;
    uint64_t counts[QB_PLAN_RUNNING + 1]; /* Of tasks, by state. */
    /* Each table holds pointers. */
    qb_table_t jobs, users, owners, shapes, bins, lanes, groups, gauges;
    qb_tree_t arrays, timers, active_lanes;
    qb_graph_t graph;
    qb_slab_t gauge_slab;
    bool limits_stale;
    qb_fair_share_t shares;
    double priority_time; /* The start of the period last worked out. */

    uint64_t round;
    bool changed; /* Since the last plan. */
    qb_site_timer_t full_pass, backfill_pass;
    qb_table_t proposals; /* Of pointers to runs, in the plan's order. */
    uint64_t *keys;
    qb_plan_pending_t *pending;
    size_t key_capacity, pending_capacity;
    qb_plan_run_t *spare_runs;
    size_t spare_run_count;
    uint64_t *node_sets; /* Scratch room for two. */

    qb_plan_typical_t typical;
    qb_models_t models;
};

/* What a table of pointers holds under a key, or NULL. */
static inline void *qb_plan_find(const qb_table_t *table, uint64_t key)
{
    void *const *found = qb_table_find(table, key);
    return found ? *found : NULL;
}

/* The table has room. */
static inline void qb_plan_put(qb_table_t *table, uint64_t key, void *pointer)
{
    *(void **)qb_table_add(table, key) = pointer;
}

static inline void qb_plan_forget(qb_table_t *table, uint64_t key)
{
    qb_table_remove(table, qb_table_find(table, key));
}

/* Runs a statement with `item` pointing to each record of such a table. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they declare a variable. */
#define QB_PLAN_EACH(table, type, item)                           \
    for (type **item##_at = qb_table_oldest(table), *item = NULL; \
         item##_at && (item = *item##_at);                        \
         item##_at = qb_table_next(table, item##_at))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline double qb_plan_eligible(const qb_plan_job_t *job)
{
    return job->history.ready > job->earliest ? job->history.ready
                                              : job->earliest;
}

static inline double qb_plan_weight(const qb_plan_job_t *job)
{
    return qb_score_weight(&job->score) * job->history.weight;
}

static inline double qb_plan_cpus(const qb_plan_entry_t *entry)
{
    return (double)entry->shape->demand.needs[0].total / QB_THOUSANDTHS;
}

static inline double qb_plan_watts(const qb_demand_t *demand)
{
    return (double)qb_demand_total(demand, QB_POWER) / QB_THOUSANDTHS;
}

static inline bool qb_plan_shares_fairly(const qbid_planner_t *planner)
{
    return planner->settings.fair_share ||
           planner->settings.site.weight_fair_share > 0;
}

/* The seconds that a job is expected to run: by the kind, or its request. */
static inline double qb_plan_expect(const qbid_planner_t *planner,
                                    const qb_plan_job_t *job, double elapsed)
{
    if (planner->settings.backfill_by == QB_BY_REQUESTS && !isinf(job->request))
        return job->request;
    return planner->kind->expect(job, elapsed);
}

#endif
