/* The profiler's handle. */
#ifndef QB_PROFILE_HANDLE_H
#define QB_PROFILE_HANDLE_H

#include "core/ticket.h"
#include "core/zone.h"
#include "profile/jobs/seen.h"
#include "profile/jobs/table.h"
#include "profile/stats.h"

typedef struct qb_profiler_settings {
    uint64_t seed;
    uint32_t max_users, max_jobs, window, refreshes;
    double ticket_lifetime;
    bool learn_memory;
} qb_profiler_settings_t;

/* Lets a part of the library follow the jobs. Any function may be NULL. */
typedef struct qb_profile_observer {
    void *data;
    /* Just before a task starts. */
    void (*start)(void *data, qb_profile_job_t *job, double now);
    /* For each target that is learned from a task. */
    void (*learn)(void *data, qbid_ticket_t ticket,
                  const qb_profile_result_t *result);
    /* When a ticket is used up or forgotten. */
    void (*close)(void *data, qbid_ticket_t ticket);
} qb_profile_observer_t;

struct qbid_profiler {
    qb_profiler_settings_t settings;
    const qb_profile_model_t *model;
    void *model_settings;
    size_t targets; /* 1 without "learn-memory". */
    /* Until an outcome tells of memory, jobs are only noted for that target. */
    bool has_memory;
    void *shared[QB_PROFILE_TARGETS];
    qb_profile_stats_t stats[QB_PROFILE_TARGETS];
    void *new_user; /* The model's block for a user who is not known. */
    qb_profile_model_sizes_t sizes; /* For one target, in whole words. */
    qb_kernel_t kernel;
    qb_zone_t zone;
    qb_tickets_t tickets;
    qb_profile_table_t table;
    qb_profile_seen_t seen;
    /* These two are not saved. */
    double replayed; /* The submit time of the log's previous record. */
    qb_profile_observer_t observer;
};

static inline void *qb_profile_user_block(const qbid_profiler_t *profiler,
                                          qb_profile_user_t *user,
                                          size_t target)
{
    return (char *)user->model + target * profiler->sizes.user;
}

static inline qb_profile_blocks_t
qb_profile_blocks(const qbid_profiler_t *profiler, qb_profile_job_t *job,
                  size_t target)
{
    return (qb_profile_blocks_t){
        profiler->shared[target],
        qb_profile_user_block(profiler, job->user, target),
        (char *)job->model + target * profiler->sizes.ticket,
        job->targets[target].sample, job->ticket};
}

#endif
