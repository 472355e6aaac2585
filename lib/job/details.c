/* The life cycle of a job's details, and their numbers and texts. */
#include "job/details.h"

#include "core/collections/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)QBID_JOB_DESCRIPTION == (int)QB_FIRST_DETAIL,
               "detail numbers and texts start together");
_Static_assert(QB_DETAIL_NUMBERS <= 32, "`present` has a bit for each");

qbid_status_t qb_details_make(qbid_job_t *job, qbid_error_t *err)
{
    if (!job->details)
        job->details = calloc(1, sizeof *job->details);
    return job->details ? QBID_OK : qb_fail_memory(err);
}

void qb_extra_release(qb_job_extra_t *extra)
{
    free(extra->text);
    free(extra->name);
    free(extra->space);
}

static void release_extras(qb_job_extras_t *extras)
{
    for (size_t i = 0; i < extras->count; i++)
        qb_extra_release(&extras->items[i]);
    free(extras->items);
}

void qb_part_release(qb_job_part_t *part)
{
    for (size_t i = 0; i < QB_PART_TEXTS; i++)
        free(part->texts[i]);
    qb_range_clear(&part->space);
    release_extras(&part->extras);
}

void qb_list_clear(qb_job_list_t *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].text);
        free(list->items[i].file_system);
    }
    free(list->items);
    *list = (qb_job_list_t){0};
}

void qb_details_free(qb_job_details_t *details)
{
    if (!details)
        return;
    for (size_t i = 0; i < QB_DETAIL_TEXTS; i++)
        free(details->texts[i]);
    for (size_t i = 0; i < QB_RANGES; i++)
        qb_range_clear(&details->ranges[i]);
    for (size_t i = 0; i < QB_LISTS; i++)
        qb_list_clear(&details->lists[i]);
    for (size_t kind = 0; kind < QB_PART_KINDS; kind++) {
        for (size_t i = 0; i < details->parts[kind].count; i++)
            qb_part_release(&details->parts[kind].items[i]);
        free(details->parts[kind].items);
    }
    release_extras(&details->extras);
    free(details);
}

static char *copy_optional(const char *text)
{
    return text ? qb_copy_text(text, strlen(text)) : NULL;
}

qbid_status_t qb_extras_add(qb_job_extras_t *extras,
                            const qb_job_extra_t *extra, qbid_error_t *err)
{
    qb_job_extra_t copy = {
        extra->place, extra->states, copy_optional(extra->text),
        copy_optional(extra->name), copy_optional(extra->space)};
    if (!copy.text || (extra->name && (!copy.name || !copy.space)) ||
        !qb_reserve(extras->items, extras->capacity, extras->count + 1)) {
        qb_extra_release(&copy);
        return qb_fail_memory(err);
    }
    extras->items[extras->count++] = copy;
    return QBID_OK;
}

static qbid_status_t copy_extras(qb_job_extras_t *to,
                                 const qb_job_extras_t *from, qbid_error_t *err)
{
    for (size_t i = 0; i < from->count; i++)
        QB_TRY(qb_extras_add(to, &from->items[i], err));
    return QBID_OK;
}

static qbid_status_t copy_texts(char **to, char *const *from, size_t count,
                                qbid_error_t *err)
{
    for (size_t i = 0; i < count; i++)
        QB_TRY(qb_text_replace(&to[i], from[i], "text", err));
    return QBID_OK;
}

static qbid_status_t copy_range(qb_job_range_t *to, const qb_job_range_t *from,
                                qbid_error_t *err)
{
    return qb_range_set(to, from->intervals, from->count, "range", err);
}

static qbid_status_t copy_parts(qb_job_parts_t *to, const qb_job_parts_t *from,
                                qbid_error_t *err)
{
    if (!qb_reserve(to->items, to->capacity, from->count))
        return qb_fail_memory(err);
    for (size_t i = 0; i < from->count; i++) {
        const qb_job_part_t *original = &from->items[i];
        qb_job_part_t *part = &to->items[to->count++];
        *part = (qb_job_part_t){0};
        QB_TRY(copy_texts(part->texts, original->texts, QB_PART_TEXTS, err));
        QB_TRY(copy_range(&part->space, &original->space, err));
        QB_TRY(copy_extras(&part->extras, &original->extras, err));
    }
    return QBID_OK;
}

qbid_status_t qb_details_copy(qbid_job_t *to, const qbid_job_t *from,
                              qbid_error_t *err)
{
    const qb_job_details_t *original = from->details;
    if (!original)
        return QBID_OK;
    QB_TRY(qb_details_make(to, err));
    qb_job_details_t *copy = to->details;
    copy->present = original->present;
    copy->derived = original->derived;
    memcpy(copy->numbers, original->numbers, sizeof copy->numbers);
    QB_TRY(copy_texts(copy->texts, original->texts, QB_DETAIL_TEXTS, err));
    for (size_t i = 0; i < QB_RANGES; i++)
        QB_TRY(copy_range(&copy->ranges[i], &original->ranges[i], err));
    for (size_t i = 0; i < QB_PART_KINDS; i++)
        QB_TRY(copy_parts(&copy->parts[i], &original->parts[i], err));
    return copy_extras(&copy->extras, &original->extras, err);
}

double qb_job_any_number(const qbid_job_t *job, int field)
{
    if (field < QB_FIRST_DETAIL)
        return qb_job_number(job, (qbid_job_number_t)field, NAN);
    int index = field - QB_FIRST_DETAIL;
    if (!job->details || !(job->details->present >> index & 1))
        return NAN;
    return job->details->numbers[index];
}

static qbid_status_t check_whole(double value, double least, double most,
                                 qbid_error_t *err)
{
    if (value >= least && value <= most && value == floor(value))
        return QBID_OK;
    char digits[QB_NUMBER_SIZE];
    return qb_fail(err, QBID_ERR_INVALID,
                   "%s is not a whole number from %g to %g",
                   qb_format_amount(digits, value), least, most);
}

static qbid_status_t check_number(int field, double value, qbid_error_t *err)
{
    switch (field) {
    case QBID_JOB_EXCLUSIVE:
        return check_whole(value, 0, 1, err);
    case QBID_JOB_PROCESSES_PER_NODE:
        return check_whole(value, 1, QB_MAX_WHOLE, err);
    case QB_OFFER_COST:
    case QB_OFFER_RESERVE_PRICE:
    case QB_OFFER_PRICE:
    case QB_BID_PRICE:
    case QB_BID_MAX_PAYMENT:
        return qb_check_not_negative(value, "price", err);
    default:
        return field <= QBID_JOB_THREAD_LIMIT
                   ? check_whole(value, 0, QB_MAX_WHOLE, err)
                   : qb_check_positive(value, "amount", err);
    }
}

qbid_status_t qb_details_put_number(qbid_job_t *job, int field, double value,
                                    qbid_error_t *err)
{
    QB_TRY(check_number(field, value, err));
    QB_TRY(qb_details_make(job, err));
    job->details->numbers[field - QB_FIRST_DETAIL] = fabs(value); /* No -0. */
    job->details->present |= 1U << (field - QB_FIRST_DETAIL);
    return QBID_OK;
}

void qb_details_unset_number(qbid_job_t *job, int field)
{
    if (job->details)
        job->details->present &= ~(1U << (field - QB_FIRST_DETAIL));
}

const char *qb_job_any_text(const qbid_job_t *job, int field)
{
    if (field < QB_FIRST_DETAIL)
        return qb_job_text(job, (qbid_job_text_t)field);
    return qb_or_empty(
        job->details ? job->details->texts[field - QB_FIRST_DETAIL] : NULL);
}

qbid_status_t qb_details_put_text(qbid_job_t *job, int field, const char *text,
                                  qbid_error_t *err)
{
    if (field >= QBID_JOB_EXECUTABLE_FILE_SYSTEM &&
        field <= QBID_JOB_DIRECTORY_FILE_SYSTEM)
        QB_TRY(qb_check_label(text, "file system", err));
    QB_TRY(qb_details_make(job, err));
    return qb_text_replace(&job->details->texts[field - QB_FIRST_DETAIL], text,
                           "a job's text", err);
}
