/* Summaries of outcomes, and the keys by which a job is recognised. */
#ifndef QB_PROFILE_REPORT_H
#define QB_PROFILE_REPORT_H

#include "profile/models/model.h"

/* What the profiler keeps of an outcome. */
typedef struct qb_profile_report {
    uint64_t key; /* For the seen. */
    qbid_ending_t ending;
    double end;
    double run_time; /* 0 if it never ran. */
    double cpu_time; /* Negative if unknown. */
    double cpus;     /* 0 if unknown. */
    double memory;   /* Bytes used, or given if they ran out; 0 if unknown. */
    bool out_of_memory;
} qb_profile_report_t;

/* A hash, an identity or a key is 0 where there is no identifier. */
uint64_t qb_profile_id_hash(const char *id);
uint64_t qb_profile_identity(uint64_t id_hash, double submit);
qbid_status_t qb_profile_check_ended(const qbid_outcome_t *outcome,
                                     qbid_error_t *err);
/* Refuses times that belong to another job, or are on another clock. */
qbid_status_t qb_profile_check_start(double start, double submit,
                                     qbid_error_t *err);
/* `submit` stands in where the checked outcome has no times. */
qb_profile_report_t qb_profile_report_make(const qbid_outcome_t *outcome,
                                           uint64_t identity, uint32_t task,
                                           double submit);

/*
 * What the job used of a target, in the model's units and at most `request`, if
 * that is above 0. It is 0 if it was not measured.
 */
double qb_profile_actual(const qb_profile_report_t *report, size_t target,
                         double request);

#endif
