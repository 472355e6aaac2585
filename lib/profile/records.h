/* The calls of a host that learns from records, which may overlap. */
#ifndef QB_PROFILE_RECORDS_H
#define QB_PROFILE_RECORDS_H

#include "profile/handle.h"

/* What a replay gives with QBID_OK; see qb_profile_job_open(). */
typedef struct qb_profile_replayed {
    qbid_ticket_t ticket;
    bool is_late; /* An earlier log had a later outcome of the same user. */
    qbid_forecast_t forecasts[QB_PROFILE_TARGETS];
} qb_profile_replayed_t;

/* qbid_profiler_replay(), for the parts of the library that need more. */
qbid_status_t qb_profile_replay(qbid_profiler_t *profiler,
                                const qbid_job_t *job,
                                const qbid_outcome_t *outcome,
                                qb_profile_replayed_t *replayed,
                                qbid_error_t *err);

#endif
