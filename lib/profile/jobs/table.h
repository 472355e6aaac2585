/*
 * A profiler's users and their open jobs, in order of use.
 *
 * Each lives in a block of its own that never moves, with the model's part at
 * its end. Blocks are reused, so a profiler in steady state does not allocate.
 */
#ifndef QB_PROFILE_TABLE_H
#define QB_PROFILE_TABLE_H

#include "core/heap.h"
#include "core/table.h"
#include "profile/jobs/report.h"

#define QB_PROFILE_ID_SIZE 32

/* What is known of a task. A job that is no array has one task. */
typedef enum qb_profile_task_state {
    QB_PROFILE_TASK_WAITING,
    QB_PROFILE_TASK_RUNNING,
    QB_PROFILE_TASK_ENDED
} qb_profile_task_state_t;

/* What a log has said of a job, and whose time has not come. */
typedef struct qb_profile_held {
    size_t place; /* In the events. */
    bool has_start, has_end;
    double start;
    qb_profile_report_t report;
} qb_profile_held_t;

typedef struct qb_profile_job {
    qbid_ticket_t ticket;
    struct qb_profile_user *user;
    struct qb_profile_job *older, *newer; /* Among the user's. */
    uint64_t serial;                      /* Rises with each use of any job. */
    uint64_t id_hash;                     /* 0 if it has no identifier. */
    uint64_t identity;                    /* Its key in `named`, or 0. */
    double submit, started, used;         /* `started` is the latest task's. */
    double request, cpus, estimate, bound;
    uint32_t tasks, open, running;
    /* A qb_profile_task_state_t in two bits for each task. */
    unsigned char *states, few_states[8];
    char id[QB_PROFILE_ID_SIZE];
    qb_profile_held_t held;
    uint64_t model[];
} qb_profile_job_t;

typedef struct qb_profile_user {
    uint64_t key;
    qb_profile_job_t *oldest, *newest;
    uint64_t open;   /* Tasks that await an outcome. */
    uint64_t weight; /* Of its jobs; see qb_profile_job_weight(). */
    size_t place;    /* Among the by_weight. */
    uint64_t model[];
} qb_profile_user_t;

typedef struct qb_profile_table {
    size_t user_size, job_size;
    qb_table_t users; /* qb_profile_user_t pointers, by the hash of the name. */
    qb_table_t jobs;  /* qb_profile_job_t pointers, by ticket. */
    qb_table_t named; /* Some of the same, by identifier and submit time. */
    qb_heap_t by_weight; /* Users with jobs, the heaviest first. */
    qb_heap_t events;    /* Flights with held events, the soonest first. */
    uint64_t open, weight, serial;
    /* Reserved or used before. The jobs are linked by `older`. */
    qb_profile_user_t *spare_user;
    qb_profile_job_t *spare_jobs;
    unsigned char *spare_states;
} qb_profile_table_t;

/* Allocates nothing. The sizes are those of the model's parts. */
void qb_profile_table_init(qb_profile_table_t *table, size_t user_size,
                           size_t ticket_size);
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
                                     qbid_ticket_t ticket, uint32_t tasks);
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
/* A task only moves forward. */
void qb_profile_set_task(qb_profile_table_t *table, qb_profile_job_t *job,
                         uint32_t task, qb_profile_task_state_t state);

/* What a ticket counts against "max-jobs": more for a large array's states. */
uint64_t qb_profile_job_weight(uint32_t tasks);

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
