#include "job/job.h"

#include "core/collections/array.h"
#include "core/text/text.h"
#include "job/details.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    qbid_status_t (*check)(double value, const char *what, qbid_error_t *err);
} numbers[QB_JOB_NUMBERS] = {
    [QBID_JOB_CPUS] = {"cpus", qb_check_positive},
    [QBID_JOB_NODES] = {"nodes", qb_check_positive},
    [QBID_JOB_GPUS] = {"gpus", qb_check_not_negative},
    [QBID_JOB_MEMORY] = {"memory", qb_check_not_negative},
    [QBID_JOB_DISK] = {"disk", qb_check_not_negative},
    [QBID_JOB_POWER] = {"power", qb_check_not_negative},
    [QBID_JOB_WALL_TIME] = {"wall_time", qb_check_positive},
    [QBID_JOB_CPU_TIME] = {"cpu_time", qb_check_positive},
    [QBID_JOB_DURATION] = {"duration", qb_check_positive},
    [QBID_JOB_VALUATION] = {"valuation", qb_check_positive},
    [QBID_JOB_MAX_BID] = {"max_bid", qb_check_positive},
    [QBID_JOB_BID_VALIDITY] = {"bid_validity", qb_check_positive},
    [QBID_JOB_DEADLINE] = {"deadline", qb_check_finite},
    [QBID_JOB_TASKS] = {"tasks", qb_check_positive},
    [QBID_JOB_EARLIEST_START] = {"earliest_start", qb_check_time},
    [QBID_JOB_MAX_RUNNING_TASKS] = {"max_running_tasks", qb_check_positive},
};

static const char *const text_names[QB_JOB_TEXTS] = {
    [QBID_JOB_ID] = "id",
    [QBID_JOB_USER] = "user",
    [QBID_JOB_GROUP] = "group",
    [QBID_JOB_PROJECT] = "project",
    [QBID_JOB_QUEUE] = "queue",
    [QBID_JOB_NAME] = "name",
    [QBID_JOB_EXECUTABLE] = "executable",
    [QBID_JOB_QOS] = "qos",
    [QBID_JOB_STRATEGY] = "strategy",
    [QBID_JOB_FEATURES] = "features",
    [QBID_JOB_RESERVATION] = "reservation",
};

static bool is_number(qbid_job_number_t field)
{
    return (unsigned)field < QB_JOB_NUMBERS;
}

static bool is_text(qbid_job_text_t field)
{
    return (unsigned)field < QB_JOB_TEXTS;
}

static bool is_detail_number(qbid_job_number_t field)
{
    return field >= QB_FIRST_DETAIL && field <= QBID_JOB_THREAD_LIMIT;
}

static bool is_detail_text(qbid_job_text_t field)
{
    return field >= QBID_JOB_DESCRIPTION &&
           field <= QBID_JOB_DIRECTORY_FILE_SYSTEM;
}

const char *qb_job_number_name(qbid_job_number_t field)
{
    return numbers[field].name;
}

const char *qb_job_text_name(qbid_job_text_t field)
{
    return text_names[field];
}

qbid_status_t qbid_job_new(qbid_job_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_job_t *job = calloc(1, sizeof *job);
    if (!job)
        return qb_fail_memory(err);
    *out = job;
    return QBID_OK;
}

static qbid_status_t copy_fields(qbid_job_t *copy, const qbid_job_t *job,
                                 qbid_error_t *err)
{
    copy->present = job->present;
    copy->unlimited = job->unlimited;
    memcpy(copy->numbers, job->numbers, sizeof copy->numbers);
    for (qbid_job_text_t field = 0; field < QB_JOB_TEXTS; field++)
        QB_TRY(qbid_job_set_text(copy, field, qb_job_text(job, field), err));
    for (size_t i = 0; i < job->dependency_count; i++)
        QB_TRY(qbid_job_add_dependency_on(copy, job->dependencies[i].id,
                                          job->dependencies[i].condition, err));
    for (size_t i = 0; i < job->request_count; i++)
        QB_TRY(qbid_job_set_request(copy, job->requests[i].name,
                                    job->requests[i].amount,
                                    job->requests[i].scope, err));
    for (qbid_list_t list = 0; job->details && list < QB_LISTS; list++)
        for (size_t i = 0; i < job->details->lists[list].count; i++) {
            const qb_job_item_t *item = &job->details->lists[list].items[i];
            QB_TRY(qbid_job_add_item(copy, list, item->text, item->file_system,
                                     err));
        }
    return qb_details_copy(copy, job, err);
}

qbid_status_t qbid_job_clone(const qbid_job_t *job, qbid_job_t **out,
                             qbid_error_t *err)
{
    if (!job || !out)
        return qb_fail_null(err);
    qbid_job_t *copy = NULL;
    QB_TRY(qbid_job_new(&copy, err));
    qbid_status_t status = copy_fields(copy, job, err);
    if (status != QBID_OK) {
        qbid_job_free(copy);
        return status;
    }
    *out = copy;
    return QBID_OK;
}

void qbid_job_reset(qbid_job_t *job)
{
    if (!job)
        return;
    job->present = job->unlimited = 0;
    for (size_t i = 0; i < QB_JOB_TEXTS; i++)
        job->texts[i].length = 0;
    while (job->dependency_count)
        free(job->dependencies[--job->dependency_count].id);
    job->request_count = 0;
    if (job->details) {
        qb_details_free(job->details);
        job->details = NULL;
    }
}

void qbid_job_free(qbid_job_t *job)
{
    if (!job)
        return;
    qbid_job_reset(job);
    for (size_t i = 0; i < QB_JOB_TEXTS; i++)
        free(job->texts[i].bytes);
    free(job->dependencies);
    free(job->requests);
    free(job);
}

static qbid_status_t set_detail_number(qbid_job_t *job, qbid_job_number_t field,
                                       double value, qbid_error_t *err)
{
    if (!is_detail_number(field))
        return qb_fail(err, QBID_ERR_INVALID, "a job has no number %d",
                       (int)field);
    QB_TRY(qb_details_put_number(job, field, value, err));
    qb_job_derive(job);
    return QBID_OK;
}

qbid_status_t qbid_job_set_number(qbid_job_t *job, qbid_job_number_t field,
                                  double value, qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    if (!is_number(field))
        return set_detail_number(job, field, value, err);
    QB_TRY(numbers[field].check(value, numbers[field].name, err));
    if ((field == QBID_JOB_TASKS || field == QBID_JOB_MAX_RUNNING_TASKS) &&
        (value != floor(value) || value > QBID_MAX_TASKS))
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s: %.15g is not a whole number up to %d",
                       numbers[field].name, value, QBID_MAX_TASKS);
    job->numbers[field] = value;
    job->present |= 1U << field;
    job->unlimited &= ~(1U << field);
    if (job->details)
        qb_job_override(job, field);
    return QBID_OK;
}

void qbid_job_unset_number(qbid_job_t *job, qbid_job_number_t field)
{
    if (job && is_number(field)) {
        job->present &= ~(1U << field);
        job->unlimited &= ~(1U << field);
        if (job->details)
            qb_job_override(job, field);
    } else if (job && is_detail_number(field)) {
        qb_details_unset_number(job, field);
        qb_job_derive(job);
    }
}

double qbid_job_number(const qbid_job_t *job, qbid_job_number_t field,
                       double fallback)
{
    if (job && is_number(field))
        return qb_job_number(job, field, fallback);
    double value =
        job && is_detail_number(field) ? qb_job_any_number(job, field) : NAN;
    return isnan(value) ? fallback : value;
}

qbid_status_t qbid_job_set_unlimited(qbid_job_t *job, qbid_job_number_t field,
                                     qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    if (field != QBID_JOB_WALL_TIME && field != QBID_JOB_CPU_TIME)
        return qb_fail(err, QBID_ERR_INVALID,
                       "only wall_time and cpu_time can be unlimited");
    job->present &= ~(1U << field);
    job->unlimited |= 1U << field;
    if (job->details)
        qb_job_override(job, field);
    return QBID_OK;
}

bool qbid_job_is_unlimited(const qbid_job_t *job, qbid_job_number_t field)
{
    return job && is_number(field) && (job->unlimited >> field & 1);
}

qbid_status_t qb_job_set_bytes(qbid_job_t *job, qbid_job_text_t field,
                               const char *bytes, size_t length,
                               qbid_error_t *err)
{
    QB_TRY(qb_check_text_length(length, text_names[field], err));
    qb_job_text_t *text = &job->texts[field];
    if (length) {
        if (!qb_reserve(text->bytes, text->capacity, length + 1))
            return qb_fail_memory(err);
        /* The host may pass a part of the text that it was lent. */
        memmove(text->bytes, bytes, length);
        text->bytes[length] = '\0';
    }
    text->length = length;
    return QBID_OK;
}

qbid_status_t qbid_job_set_text(qbid_job_t *job, qbid_job_text_t field,
                                const char *text, qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    if (is_detail_text(field))
        return qb_details_put_text(job, field, text, err);
    if (!is_text(field))
        return qb_fail(err, QBID_ERR_INVALID, "a job has no text %d",
                       (int)field);
    return qb_job_set_bytes(job, field, text, text ? strlen(text) : 0, err);
}

const char *qbid_job_text(const qbid_job_t *job, qbid_job_text_t field)
{
    if (job && is_text(field))
        return qb_job_text(job, field);
    return job && is_detail_text(field) ? qb_job_any_text(job, field) : "";
}

qbid_status_t qb_job_put_number(qbid_job_t *job, int field, double value,
                                qbid_error_t *err)
{
    return field < QB_FIRST_DETAIL
               ? qbid_job_set_number(job, (qbid_job_number_t)field, value, err)
               : qb_details_put_number(job, field, value, err);
}

qbid_status_t qb_job_put_text(qbid_job_t *job, int field, const char *text,
                              qbid_error_t *err)
{
    return field < QB_FIRST_DETAIL
               ? qbid_job_set_text(job, (qbid_job_text_t)field, text, err)
               : qb_details_put_text(job, field, text, err);
}
