/* What a job handle holds. */
#ifndef QB_JOB_FIELDS_H
#define QB_JOB_FIELDS_H

#include <qbid/job.h>

#define QB_JOB_NUMBERS (QBID_JOB_MAX_RUNNING_TASKS + 1)
#define QB_JOB_TEXTS (QBID_JOB_RESERVATION + 1)

typedef struct qb_job_text {
    char *bytes;
    size_t length, capacity;
} qb_job_text_t;

typedef struct qb_job_dependency {
    char *id;
    qbid_condition_t condition;
} qb_job_dependency_t;

typedef struct qb_job_request {
    char name[QBID_MAX_RESOURCE_NAME + 1];
    double amount;
    qbid_scope_t scope;
} qb_job_request_t;

struct qbid_job {
    uint32_t present, unlimited; /* A bit for each number. */
    double numbers[QB_JOB_NUMBERS];
    qb_job_text_t texts[QB_JOB_TEXTS];
    qb_job_dependency_t *dependencies;
    size_t dependency_count, dependency_capacity;
    qb_job_request_t *requests;
    size_t request_count, request_capacity;
    struct qb_job_details
        *details; /* The fields that are not plain, or NULL. */
};

static inline bool qb_job_has(const qbid_job_t *job, qbid_job_number_t field)
{
    return job->present >> field & 1;
}

static inline double qb_job_number(const qbid_job_t *job,
                                   qbid_job_number_t field, double fallback)
{
    return qb_job_has(job, field) ? job->numbers[field] : fallback;
}

static inline const char *qb_job_text(const qbid_job_t *job,
                                      qbid_job_text_t field)
{
    return job->texts[field].length ? job->texts[field].bytes : "";
}

/* The seconds that a job declares when it bids; 0 if it has none. */
static inline double qb_job_duration(const qbid_job_t *job)
{
    return qb_job_number(job, QBID_JOB_DURATION,
                         qb_job_number(job, QBID_JOB_WALL_TIME, 0));
}

#endif
