/*
 * A second account of a small cluster, which shares no code with the library.
 * It fails the test as soon as a start breaks a rule.
 */
#ifndef TESTS_PLAN_CLUSTER_CHECKER_H
#define TESTS_PLAN_CLUSTER_CHECKER_H

#include "plan/helpers.h"

#define NODES 10
#define TASKS 400
#define USERS 4

/* Those of nodes. GPUS counts both types. */
enum {
    CPUS,
    MEMORY,
    GPUS,
    FAST_GPUS,
    SLOW_GPUS,
    KINDS
};

typedef enum task_state {
    UNSUBMITTED,
    WAITING,
    RUNNING,
    ENDED
} task_state_t;

typedef struct task {
    uint64_t key;
    int job;              /* The index of its array's first task, or its own. */
    int user, partitions; /* A bit for each; 0 is the default one. */
    int nodes, throttle;  /* 0 if it does not say. */
    int parent;           /* A job, or -1. */
    bool spreads, exclusive, needs_feature, reserved;
    double asks[KINDS], licences, watts;
    double submit, earliest, request, run_time, forecast;

    task_state_t state;
    bool held;
    int partition;
    double start;
    double takes[NODES][KINDS];
} task_t;

typedef struct ledger {
    task_t tasks[TASKS];
    bool down[NODES];
} ledger_t;

extern const char *const kind_names[KINDS];
extern const char *const user_names[USERS];
extern const char *const partition_names[2];

/* The cluster that the checker knows. The caller frees it. */
qbid_cluster_t *make_checked_cluster(void);

/* Takes a proposal's nodes from the planner, and checks all that must hold. */
void check_start(ledger_t *ledger, task_t *task, const qbid_planner_t *planner,
                 double now);

#endif
