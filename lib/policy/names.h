/* The names that a rule can read. */
#ifndef QB_POLICY_NAMES_H
#define QB_POLICY_NAMES_H

#include "policy/program.h"

typedef struct qb_policy_name {
    enum {
        QB_NAME_TEXT,
        QB_NAME_JOB_NUMBER,
        QB_NAME_VARIABLE
    } kind;
    uint32_t index;  /* The job's field, or for qb_policy_variable_value(). */
    bool is_time;    /* Held in seconds, and seen by rules in hours. */
    bool of_outcome; /* For score rules only. */
} qb_policy_name_t;

/* Looks a name up in any letter case. */
bool qb_policy_name_find(const char *text, size_t length,
                         qb_policy_name_t *name);

/* NaN if it is unknown. */
double qb_policy_variable_value(uint32_t index, const qbid_job_t *job,
                                const qbid_facts_t *facts);

/* NaN if it is unknown, and infinite if it has no limit. */
static inline double qb_policy_rule_number(const qbid_job_t *job,
                                           qbid_job_number_t field)
{
    return qb_job_number(job, field,
                         job->unlimited >> field & 1 ? __builtin_inf()
                                                     : __builtin_nan(""));
}

#endif
