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
    bool is_truth;
} qb_policy_name_t;

/* Looks a name up in any letter case. */
bool qb_policy_name_find(const char *text, size_t length,
                         qb_policy_name_t *name);

/* What a rule assumes of a number that the job does not state. */
typedef enum qb_policy_defaults {
    QB_POLICY_NO_DEFAULTS,
    QB_POLICY_NO_LIMITS,   /* A time limit is above every number. */
    QB_POLICY_SMALLEST_JOB /* That too, and one processor, one node and no GPU.
                            */
} qb_policy_defaults_t;

/* Each is NaN if it is unknown, and infinite if it has no limit. */
double qb_policy_job_number(const qbid_job_t *job, qbid_job_number_t field,
                            qb_policy_defaults_t defaults);
double qb_policy_variable_value(uint32_t index, const qbid_job_t *job,
                                const qbid_facts_t *facts,
                                qb_policy_defaults_t defaults);

const char *qb_policy_variable_name(uint32_t index);

#endif
