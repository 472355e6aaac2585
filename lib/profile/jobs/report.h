/* Summaries of outcomes, and the keys by which a job is recognised. */
#ifndef QB_PROFILE_REPORT_H
#define QB_PROFILE_REPORT_H

#include <qbid/outcome.h>

/* What the profiler keeps of an outcome. */
typedef struct qb_profile_report {
    uint64_t key; /* For the seen. */
    qbid_ending_t ending;
    double end;
    double run_time; /* 0 if it never ran. */
    double cpu_time; /* Negative if unknown. */
    double cpus;     /* 0 if unknown. */
} qb_profile_report_t;

/* A hash, an identity or a key is 0 where there is no identifier. */
uint64_t qb_profile_id_hash(const char *id);
uint64_t qb_profile_identity(uint64_t id_hash, double submit);
qbid_status_t qb_profile_check_ended(const qbid_outcome_t *outcome,
                                     qbid_error_t *err);
/* `submit` stands in where the checked outcome has no times. */
qb_profile_report_t qb_profile_report_make(const qbid_outcome_t *outcome,
                                           uint64_t identity, uint32_t task,
                                           double submit);

#endif
