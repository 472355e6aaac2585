/* The advisor's handle. */
#ifndef QB_ADVICE_ADVISOR_H
#define QB_ADVICE_ADVISOR_H

#include "profile/advice/description.h"
#include "profile/advice/rule.h"
#include "profile/handle.h"

typedef struct qb_advice_settings {
    uint32_t least_jobs, max_kinds;
} qb_advice_settings_t;

typedef struct qb_advice_kind {
    qb_advice_description_t description;
    qb_advice_record_t records[QB_PROFILE_TARGETS];
    uint32_t at_stake; /* Its held jobs that were advised to ask for less. */
} qb_advice_kind_t;

/* A job whose outcome the profiler holds back. */
typedef struct qb_advice_job {
    uint64_t kind, family;
    double advised[QB_PROFILE_TARGETS]; /* As for qb_advice_count(). */
    bool was_advised, was_cut_short;    /* By the targets learned so far. */
} qb_advice_job_t;

static inline bool qb_advice_is_at_stake(const qb_advice_job_t *job)
{
    return job->advised[QB_PROFILE_RUN_TIME] > 0 ||
           job->advised[QB_PROFILE_MEMORY] > 0;
}

struct qbid_advisor {
    qb_advice_settings_t settings;
    qbid_profiler_t *profiler;
    qb_table_t kinds;    /* By the keys of their descriptions. */
    qb_table_t families; /* A record for each target, over related kinds. */
    qb_table_t jobs;     /* By ticket. */
    qbid_usage_t usage[QB_PROFILE_TARGETS];
    uint64_t forgotten_kinds, advised, cut_short;
};

extern const qb_option_t qb_advice_schema[];

/* The caller fills in the settings and the profiler, and then attaches. */
qbid_advisor_t *qb_advice_allocate(void);
void qb_advice_attach(qbid_advisor_t *advisor);

#endif
