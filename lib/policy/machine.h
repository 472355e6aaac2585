/* Runs a policy's code for one job. */
#ifndef QB_POLICY_MACHINE_H
#define QB_POLICY_MACHINE_H

#include "policy/names.h"

typedef struct qb_policy_machine {
    const qbid_policy_t *policy;
    const qbid_job_t *job;
    qbid_facts_t facts;
    qb_span_t partition; /* The one of the job's that is being tried. */
    qbid_error_t *err;
} qb_policy_machine_t;

const char *qb_policy_machine_text(const qb_policy_machine_t *machine,
                                   qb_policy_text_ref_t text);

/* Evaluates the expression whose code begins at `start`. */
qbid_status_t qb_policy_machine_run(const qb_policy_machine_t *machine,
                                    uint32_t start,
                                    qb_policy_defaults_t defaults,
                                    double *result);

/* The first unknown number that an admit rule reads, or NULL. */
const char *qb_policy_machine_unknown(const qb_policy_machine_t *machine,
                                      const qb_policy_rule_t *rule);

#endif
