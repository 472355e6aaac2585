/* Runs a policy's code for one job. */
#ifndef QB_POLICY_MACHINE_H
#define QB_POLICY_MACHINE_H

#include "policy/program.h"

typedef struct qb_policy_machine {
    const qbid_policy_t *policy;
    const qbid_job_t *job;
    qbid_facts_t facts;
    qbid_error_t *err;
} qb_policy_machine_t;

const char *qb_policy_machine_text(const qb_policy_machine_t *machine,
                                   qb_policy_text_ref_t text);

/* Evaluates the expression whose code begins at `start`. */
qbid_status_t qb_policy_machine_run(const qb_policy_machine_t *machine,
                                    uint32_t start, double *result);

#endif
