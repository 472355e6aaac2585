/* What a job needs in order to start: other jobs' ends, and named resources. */
#include "job/needs.h"

#include "core/collections/array.h"
#include "core/text/text.h"
#include "job/fields.h"
#include "job/words.h"

#include <math.h>
#include <string.h>

#define MOST_DEPENDENCIES 100000

qbid_status_t qbid_job_add_dependency_on(qbid_job_t *job, const char *id,
                                         qbid_condition_t condition,
                                         qbid_error_t *err)
{
    if (!job || !id)
        return qb_fail_null(err);
    if (!*id)
        return qb_fail(err, QBID_ERR_INVALID, "a dependency's id is empty");
    if ((unsigned)condition > QBID_AFTER_FAILURE)
        return qb_fail(err, QBID_ERR_INVALID,
                       "%d is not a dependency's condition", (int)condition);
    QB_TRY(qb_check_text_length(strlen(id), "a dependency's id", err));
    if (job->dependency_count == MOST_DEPENDENCIES)
        return qb_fail(err, QBID_ERR_LIMIT, "more than %d dependencies",
                       MOST_DEPENDENCIES);
    if (!qb_reserve(job->dependencies, job->dependency_capacity,
                    job->dependency_count + 1))
        return qb_fail_memory(err);
    char *copy = qb_copy_text(id, strlen(id));
    if (!copy)
        return qb_fail_memory(err);
    job->dependencies[job->dependency_count++] =
        (qb_job_dependency_t){copy, condition};
    return QBID_OK;
}

qbid_status_t qbid_job_add_dependency(qbid_job_t *job, const char *id,
                                      qbid_error_t *err)
{
    return qbid_job_add_dependency_on(job, id, QBID_AFTER_DEFAULT, err);
}

const char *qbid_job_dependency(const qbid_job_t *job, size_t index)
{
    return job && index < job->dependency_count ? job->dependencies[index].id
                                                : NULL;
}

qbid_condition_t qbid_job_dependency_condition(const qbid_job_t *job,
                                               size_t index)
{
    return job && index < job->dependency_count
               ? job->dependencies[index].condition
               : QBID_AFTER_DEFAULT;
}

static void withdraw_request(qbid_job_t *job, size_t index)
{
    if (index < job->request_count)
        memmove(&job->requests[index], &job->requests[index + 1],
                (--job->request_count - index) * sizeof *job->requests);
}

qbid_status_t qbid_job_set_request(qbid_job_t *job, const char *name,
                                   double amount, qbid_scope_t scope,
                                   qbid_error_t *err)
{
    if (!job || !name)
        return qb_fail_null(err);
    size_t length = strlen(name);
    if (!length)
        return qb_fail(err, QBID_ERR_INVALID, "a resource's name is empty");
    if (length > QBID_MAX_RESOURCE_NAME)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "a resource's name is longer than %d bytes",
                       QBID_MAX_RESOURCE_NAME);
    if (scope != QBID_PER_JOB && scope != QBID_PER_NODE)
        return qb_fail(err, QBID_ERR_INVALID, "%s: %d is not a scope", name,
                       (int)scope);
    QB_TRY(qb_check_not_negative(amount, name, err));

    size_t index = 0;
    while (index < job->request_count &&
           strcmp(job->requests[index].name, name) != 0)
        index++;
    if (amount == 0) {
        withdraw_request(job, index);
        return QBID_OK;
    }
    if (index == QBID_MAX_REQUESTS)
        return qb_fail(err, QBID_ERR_LIMIT, "more than %d requests",
                       QBID_MAX_REQUESTS);
    /* Copied first, as the name may be one that the job has lent. */
    qb_job_request_t request = {.amount = amount, .scope = scope};
    memcpy(request.name, name, length);
    if (!qb_reserve(job->requests, job->request_capacity, index + 1))
        return qb_fail_memory(err);
    job->requests[index] = request;
    if (index == job->request_count)
        job->request_count++;
    return QBID_OK;
}

const char *qbid_job_request(const qbid_job_t *job, size_t index,
                             double *amount, qbid_scope_t *scope)
{
    if (!job || index >= job->request_count)
        return NULL;
    if (amount)
        *amount = job->requests[index].amount;
    if (scope)
        *scope = job->requests[index].scope;
    return job->requests[index].name;
}

double qb_job_requested(const qbid_job_t *job, const char *name)
{
    double untyped = 0, typed = 0;
    size_t length = strlen(name);
    for (size_t i = 0; i < job->request_count; i++) {
        const qb_job_request_t *request = &job->requests[i];
        if (strncmp(request->name, name, length) != 0)
            continue;
        double amount = request->amount;
        if (request->scope == QBID_PER_NODE)
            amount *= qb_job_number(job, QBID_JOB_NODES, 1);
        if (!request->name[length])
            untyped = amount;
        else if (request->name[length] == ':')
            typed += amount;
    }
    return fmax(untyped, typed);
}

double qb_job_total(const qbid_job_t *job, qbid_job_number_t field)
{
    static const char *const names[QB_JOB_NUMBERS] = {
        [QBID_JOB_CPUS] = "cpu",
        [QBID_JOB_GPUS] = "gpu",
        [QBID_JOB_MEMORY] = "memory",
        [QBID_JOB_POWER] = "power"};
    double plain = qb_job_number(job, field, NAN);
    double requested = job->request_count && names[field]
                           ? qb_job_requested(job, names[field])
                           : 0;
    return requested > 0 ? fmax(plain, requested) : plain;
}
