/*
 * The jobs that wait or run, and sums over the groups that they belong to. A
 * forecast reads only its job's groups, so a long queue does not slow it.
 */
#ifndef QB_WAIT_QUEUE_H
#define QB_WAIT_QUEUE_H

#include "core/collections/table.h"

#include <qbid/job.h>

#define QB_WAIT_RECENT_STARTS 8

/* What the jobs of a group have in common. */
typedef enum qb_wait_scope {
    QB_WAIT_SIBLINGS, /* The user, the partition and the exact request. */
    QB_WAIT_USER,
    QB_WAIT_SHAPE, /* The partition, and about the size and the time. */
    QB_WAIT_SIZE,
    QB_WAIT_PARTITION,
    QB_WAIT_SITE,
    QB_WAIT_SCOPES
} qb_wait_scope_t;

typedef enum qb_wait_phase {
    QB_WAIT_WAITING,
    QB_WAIT_RUNNING,
    QB_WAIT_PHASES
} qb_wait_phase_t;

/* What a job asks for, and the keys of its groups. */
typedef struct qb_wait_request {
    uint64_t groups[QB_WAIT_SCOPES];
    float cpus;
    float limit; /* 0 if it has none. */
    float run_time;
} qb_wait_request_t;

/* A job that has started, and what it found at its submit. */
typedef struct qb_wait_start {
    double time;
    float wait, cpus, limit;
    float ahead;   /* The waiting jobs of this group. */
    float planned; /* The wait that the host expected, or 0. */
    float load;    /* See qb_wait_load(). */
    uint32_t user; /* Part of its user's key. */
} qb_wait_start_t;

typedef struct qb_wait_job qb_wait_job_t;

/* In the order of their submits, or of their starts. */
typedef struct qb_wait_list {
    qb_wait_job_t *first, *last;
    uint32_t count;
    double cpus, work;
} qb_wait_list_t;

typedef struct qb_wait_group {
    qb_wait_list_t lists[QB_WAIT_PHASES];
    uint64_t submits;
    double last_submit;
    float peak_cpus, peak_jobs; /* The most that have run at once, fading. */
    uint32_t start_count;
    qb_wait_start_t starts[QB_WAIT_RECENT_STARTS]; /* The newest is first. */
} qb_wait_group_t;

typedef struct qb_wait_membership {
    qb_wait_group_t *group;
    qb_wait_job_t *previous, *next;
    uint64_t number; /* The group's submits before this one. */
    float ahead;
} qb_wait_membership_t;

struct qb_wait_job {
    uint64_t key;
    qb_wait_request_t request;
    qb_wait_phase_t phase;
    double submit, start;
    float planned, load;
    float bound;       /* The first one. */
    float example_age; /* When it last became an example. */
    qb_wait_membership_t in[QB_WAIT_SCOPES];
};

/* Both hold pointers. Jobs are in the order of their last events. */
typedef struct qb_wait_queue {
    qb_table_t jobs, groups;
} qb_wait_queue_t;

void qb_wait_queue_init(qb_wait_queue_t *queue);
void qb_wait_queue_release(qb_wait_queue_t *queue);

/* `run_time` is 0 if the host has no forecast. */
qb_wait_request_t qb_wait_describe(const qbid_job_t *job, double run_time);

/* These two give NULL for an unknown key. */
qb_wait_job_t *qb_wait_find_job(const qb_wait_queue_t *queue, uint64_t key);
qb_wait_group_t *qb_wait_find_group(const qb_wait_queue_t *queue, uint64_t key);

/* Makes a job whose groups exist. NULL, with no change, if memory runs out. */
qb_wait_job_t *qb_wait_job_new(qb_wait_queue_t *queue, uint64_t key,
                               const qb_wait_request_t *request);

/* Puts a job last in the lists of its phase. */
void qb_wait_job_link(qb_wait_job_t *job);

void qb_wait_job_submit(qb_wait_queue_t *queue, qb_wait_job_t *job, double now);
void qb_wait_job_start(qb_wait_queue_t *queue, qb_wait_job_t *job, double now);
void qb_wait_job_remove(qb_wait_queue_t *queue, qb_wait_job_t *job);

/* Drops a few of the longest idle groups with no jobs, if there are too many.
 */
void qb_wait_trim_groups(qb_wait_queue_t *queue, size_t most);

/* A group's key tells its scope, so no two scopes share a group. */
static inline size_t qb_wait_scope_of(uint64_t key)
{
    return key % 8;
}

/* The processors in use, as a share of the group's peak. */
static inline float qb_wait_load(const qb_wait_group_t *group)
{
    return group->peak_cpus > 0
               ? (float)(group->lists[QB_WAIT_RUNNING].cpus / group->peak_cpus)
               : 0;
}

#endif
