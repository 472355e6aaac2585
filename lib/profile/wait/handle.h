/* What a learner of waits holds. */
#ifndef QB_WAIT_HANDLE_H
#define QB_WAIT_HANDLE_H

#include "core/options/schema.h"
#include "core/zone.h"
#include "profile/wait/model.h"

#include <qbid/wait.h>

typedef struct qb_wait_settings {
    uint64_t seed;
    double resolution, job_lifetime;
    uint32_t max_jobs, max_groups;
} qb_wait_settings_t;

struct qbid_waits {
    qb_wait_settings_t settings;
    qb_zone_t zone;
    qb_wait_queue_t queue;
    qb_wait_model_t *model;
    uint64_t started, covered, forgotten;
    double last_submit, last_start; /* The latest; -QB_MAX_MAGNITUDE if none. */
};

extern const qb_option_t qb_wait_schema[];

/* Has no settings and no model yet. NULL if memory runs out. */
qbid_waits_t *qb_waits_allocate(void);

#endif
