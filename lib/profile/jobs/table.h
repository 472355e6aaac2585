/*
 * A profiler's users and their open jobs, in order of use.
 *
 * Each lives in a block of its own that never moves, with the model's part at
 * its end. Blocks are reused, so a profiler in steady state does not allocate.
 */
#ifndef QB_PROFILE_TABLE_H
#define QB_PROFILE_TABLE_H

#include "core/collections/heap.h"
#include "core/collections/table.h"
#include "profile/jobs/report.h"
#include "profile/models/model.h"

#define QB_PROFILE_ID_SIZE 32

/* What is known of a task. A job that is no array has one task. */
typedef enum qb_profile_task_state {
    QB_PROFILE_TASK_WAITING,
    QB_PROFILE_TASK_RUNNING,
    QB_PROFILE_TASK_ENDED,
    QB_PROFILE_TASK_INTERRUPTED /* It awaits no outcome, but may run again. */
} qb_profile_task_state_t;

/* What a log has said of a job, and whose time has not come. */
typedef struct qb_profile_held {
    size_t place; /* In the events. */
    bool has_start, has_end;
    double start;
    qb_profile_report_t report;
} qb_profile_held_t;

/* What a job has for one target, in the model's units. */
typedef struct qb_profile_job_target {
    bool is_noted; /* False for the memory of a job that 1.0 saved. */
    double request, estimate, bound,
        lowest_bound; /* See qb_profile_result_t. */
    void *sample;
} qb_profile_job_target_t;

typedef struct qb_profile_job {
    qbid_ticket_t ticket;
    struct qb_profile_user *user;
    struct qb_profile_job *older, *newer;  /* Among the user's. */
    struct qb_profile_job *ahead, *behind; /* Among the user's waiting jobs. */
    uint64_t number;                       /* Rises with each submit. */
    uint64_t serial;                       /* Rises with each use of any job. */
    uint64_t id_hash;                      /* 0 if it has no identifier. */
    uint64_t identity;                     /* Its key in `named`, or 0. */
    uint64_t ends_at_submit, ends_at_forecast; /* The user's `ends` then. */
    double submit, started, used; /* `started` is the latest task's. */
    double cpus, cpu_request;
    qb_profile_job_target_t targets[QB_PROFILE_TARGETS];
    uint32_t weight; /* See QB_PROFILE_TICKET_WEIGHT. */
    uint32_t tasks, open, running, interrupted;
    /* A qb_profile_task_state_t in two bits for each task. */
    unsigned char *states, few_states[8];
    char id[QB_PROFILE_ID_SIZE];
    qb_profile_held_t held;
    uint64_t model[];
} qb_profile_job_t;

/* A user's waiting jobs that have a host's ticket, the oldest forecast first.
 */
typedef struct qb_profile_waiting {
    qb_profile_job_t *first, *last;
    uint64_t count;
    uint64_t allowance; /* Fresh forecasts that the user may still have. */
    uint64_t turn;      /* Users with jobs that are due go in this order. */
    size_t place;       /* In `due`. */
} qb_profile_waiting_t;

typedef struct qb_profile_user {
    uint64_t key;
    qb_profile_job_t *oldest, *newest;
    uint64_t open;   /* Tasks that await an outcome. */
    uint64_t ends;   /* Tasks that were learned from. */
    uint64_t weight; /* Of its jobs. */
    size_t place;    /* In `by_weight`. */
    double last_submit, last_end;
    qb_profile_waiting_t waiting;
    uint64_t model[];
} qb_profile_user_t;

typedef struct qb_profile_table {
    size_t user_size, job_size, sample_size;
    qb_table_t users; /* qb_profile_user_t pointers, by the hash of the name. */
    qb_table_t jobs;  /* qb_profile_job_t pointers, by ticket. */
    qb_table_t named; /* Some of the same, by identifier and submit time. */
    qb_heap_t by_weight; /* Users with jobs, the heaviest first. */
    qb_heap_t events;    /* Jobs with held events, the soonest first. */
    qb_heap_t due;       /* Users with jobs that are due a fresh forecast. */
    uint64_t open, weight, serial, submits, turns;
    /* Reserved or used before. Each job or sample points to the next. */
    qb_profile_user_t *spare_user;
    qb_profile_job_t *spare_jobs;
    void *spare_samples;
    size_t spare_sample_count;
    unsigned char *spare_states;
} qb_profile_table_t;

/* Allocates nothing. The sizes are those of the model's parts. */
void qb_profile_table_init(qb_profile_table_t *table, size_t user_size,
                           size_t ticket_size, size_t sample_size);
void qb_profile_table_release(qb_profile_table_t *table);

/* After these, one add cannot fail. False if memory runs out. */
bool qb_profile_reserve_user(qb_profile_table_t *table);
bool qb_profile_reserve_job(qb_profile_table_t *table, uint32_t tasks);

/* NULL if there is none. */
qb_profile_user_t *qb_profile_find_user(const qb_profile_table_t *table,
                                        uint64_t key);
qb_profile_job_t *qb_profile_find_job(const qb_profile_table_t *table,
                                      qbid_ticket_t ticket);
qb_profile_job_t *qb_profile_find_named(const qb_profile_table_t *table,
                                        uint64_t identity);
qb_profile_user_t *qb_profile_idlest_user(const qb_profile_table_t *table);
qb_profile_job_t *qb_profile_idlest_job(const qb_profile_table_t *table);

/* The longest idle job of the heaviest user. There must be a job. */
qb_profile_job_t *qb_profile_surplus_job(const qb_profile_table_t *table);

qb_profile_user_t *qb_profile_add_user(qb_profile_table_t *table, uint64_t key);
void qb_profile_use_user(qb_profile_table_t *table,
                         const qb_profile_user_t *user);
/* The user must have no jobs. */
void qb_profile_remove_user(qb_profile_table_t *table, qb_profile_user_t *user);

qb_profile_job_t *qb_profile_add_job(qb_profile_table_t *table,
                                     qb_profile_user_t *user,
                                     qbid_ticket_t ticket, uint32_t tasks,
                                     uint32_t weight);
/* A job has one reserved for each target. NULL if the model has no samples. */
void *qb_profile_take_sample(qb_profile_table_t *table);
void qb_profile_return_sample(qb_profile_table_t *table, void **sample);
/* Replaces its identity, unless another job has the new one. */
void qb_profile_name_job(qb_profile_table_t *table, qb_profile_job_t *job,
                         uint64_t identity);
void qb_profile_use_job(qb_profile_table_t *table, qb_profile_job_t *job,
                        double now);
void qb_profile_remove_job(qb_profile_table_t *table, qb_profile_job_t *job);

/* Call it after a change to what the job holds. */
void qb_profile_schedule(qb_profile_table_t *table, qb_profile_job_t *job);

qb_profile_task_state_t qb_profile_job_task(const qb_profile_job_t *job,
                                            uint32_t task);

void qb_profile_set_task(qb_profile_table_t *table, qb_profile_job_t *job,
                         uint32_t task, qb_profile_task_state_t state);

/*
 * What a ticket counts against "max-jobs". A large array counts more, for its
 * states. A log has a record for each task, and those count 1: they are small,
 * as few of them keep a sample.
 */
#define QB_PROFILE_TICKET_WEIGHT 16
uint32_t qb_profile_job_weight(uint32_t tasks);

#define QB_PROFILE_TASKS_PER_BYTE 4

static inline size_t qb_profile_task_bytes(uint32_t tasks)
{
    return ((size_t)tasks + QB_PROFILE_TASKS_PER_BYTE - 1) /
           QB_PROFILE_TASKS_PER_BYTE;
}

/* Reads a task's state from bytes laid out as a job's `states`. */
static inline unsigned qb_profile_task_bits(const unsigned char *states,
                                            uint32_t task)
{
    return states[task / QB_PROFILE_TASKS_PER_BYTE] >>
               task % QB_PROFILE_TASKS_PER_BYTE * 2 &
           3;
}

#endif
