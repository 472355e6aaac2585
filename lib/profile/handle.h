/* The profiler's handle. */
#ifndef QB_PROFILE_HANDLE_H
#define QB_PROFILE_HANDLE_H

#include "core/zone.h"
#include "profile/jobs/seen.h"
#include "profile/jobs/table.h"
#include "profile/stats.h"

typedef struct qb_profiler_settings {
    uint64_t seed;
    uint32_t max_users, max_jobs, window;
    double ticket_lifetime;
} qb_profiler_settings_t;

struct qbid_profiler {
    qb_profiler_settings_t settings;
    const qb_profile_model_t *model;
    void *model_settings, *shared;
    void *new_user; /* The model's block for a user who is not known. */
    qb_profile_model_sizes_t sizes;
    qb_kernel_t kernel;
    qb_zone_t zone;
    qbid_ticket_t last_ticket;
    qb_profile_table_t table;
    qb_profile_seen_t seen;
    qb_profile_stats_t stats;
};

#endif
