/* A policy's life: from text to release. */
#include "core/file.h"
#include "core/text/text.h"
#include "policy/program.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_POLICY (1 << 20)

qbid_status_t qbid_policy_compile(const char *text, const char *origin,
                                  qbid_policy_t **out, qbid_error_t *err)
{
    if (!text || !out)
        return qb_fail_null(err);
    size_t length = strnlen(text, LONGEST_POLICY + 1);
    if (length > LONGEST_POLICY)
        return qb_fail_at(err, QBID_ERR_LIMIT, ((qb_place_t){origin, 0, 0}),
                          "larger than the limit of %d bytes", LONGEST_POLICY);
    qbid_policy_t *policy = calloc(1, sizeof *policy);
    if (!policy)
        return qb_fail_memory(err);
    policy->text = qb_copy_text(text, length);
    policy->origin = origin ? qb_copy_text(origin, strlen(origin)) : NULL;
    qbid_status_t status = policy->text && (policy->origin || !origin)
                               ? qb_policy_parse(policy, err)
                               : qb_fail_memory(err);
    if (status != QBID_OK) {
        qbid_policy_free(policy);
        return status;
    }
    *out = policy;
    return QBID_OK;
}

qbid_status_t qbid_policy_compile_file(const char *path, qbid_policy_t **out,
                                       qbid_error_t *err)
{
    if (!path || !out)
        return qb_fail_null(err);
    char *text = NULL;
    size_t size = 0;
    QB_TRY(qb_file_read(path, LONGEST_POLICY, &text, &size, err));
    qbid_status_t status =
        strlen(text) == size
            ? qbid_policy_compile(text, path, out, err)
            : qb_fail_at(err, QBID_ERR_FORMAT, ((qb_place_t){path, 1, 0}),
                         "the file is UTF-16 or not text; save it as UTF-8");
    free(text);
    return status;
}

qbid_status_t qbid_policy_clone(const qbid_policy_t *policy,
                                qbid_policy_t **out, qbid_error_t *err)
{
    if (!policy)
        return qb_fail_null(err);
    return qbid_policy_compile(policy->text, policy->origin, out, err);
}

void qbid_policy_free(qbid_policy_t *policy)
{
    if (!policy)
        return;
    for (size_t i = 0; i < QB_POLICY_OUTPUTS; i++)
        free(policy->outputs[i].rules);
    for (size_t i = 0; i < policy->literal_count; i++)
        free(policy->literals[i]);
    qb_policy_patterns_release(&policy->patterns);
    free(policy->literals);
    free(policy->code);
    free(policy->origin);
    free(policy->text);
    free(policy);
}

const char *qbid_policy_text(const qbid_policy_t *policy)
{
    return policy ? policy->text : "";
}

size_t qbid_policy_rules(const qbid_policy_t *policy,
                         qbid_policy_output_t output)
{
    return policy && (unsigned)output < QB_POLICY_OUTPUTS
               ? policy->outputs[output].count
               : 0;
}
