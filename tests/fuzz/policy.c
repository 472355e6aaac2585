/* Compiles any text, and runs what compiles on one job. */
#include "fuzz/target.h"

#include <qbid/policy.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void decide(const qbid_policy_t *policy, qbid_job_t *job)
{
    const qbid_facts_t facts = {.size = sizeof facts,
                                .present = QBID_FACT_NOW | QBID_FACT_WAIT |
                                           QBID_FACT_RUN_TIME,
                                .now = 1e9,
                                .wait = 60,
                                .run_time = 5};
    qbid_job_set_text(job, QBID_JOB_NAME, "render-aaaaaaaaaaaaaaaaaaaaaaaa\xe9",
                      NULL);
    qbid_job_set_number(job, QBID_JOB_CPUS, 16, NULL);
    qbid_job_set_number(job, QBID_JOB_VALUATION, 3, NULL);
    qbid_job_set_unlimited(job, QBID_JOB_WALL_TIME, NULL);

    qbid_error_t err;
    double price = 1, score = 0;
    const char *name = "none";
    qbid_policy_price(policy, job, &facts, &price, &err);
    qbid_policy_score(policy, job, &facts, &score, &err);
    qbid_policy_class(policy, job, &facts, &name, &err);
    qbid_policy_admit(policy, job, &facts, &err);
    if (!(price > 0) || !isfinite(price + score) || !*name)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    qbid_policy_t *policy = NULL;
    qbid_job_t *job = NULL;
    qbid_error_t err = {0};
    qbid_status_t status = qbid_policy_compile(text, "input", &policy, &err);
    if (status == QBID_ERR_FORMAT && (!err.line || !err.column))
        abort();
    if (status == QBID_OK && qbid_job_new(&job, NULL) == QBID_OK)
        decide(policy, job);
    qbid_job_free(job);
    qbid_policy_free(policy);
    free(text);
    return 0;
}
