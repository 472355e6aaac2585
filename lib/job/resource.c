#include "job/resource.h"

#include "core/error.h"
#include "job/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool may_be_zero;
} number_fields[QB_RESOURCE_NUMBERS] = {
    [QBID_RESOURCE_CPUS] = {"cpus", false},
    [QBID_RESOURCE_NODES] = {"nodes", false},
    [QBID_RESOURCE_GPUS] = {"gpus", true},
    [QBID_RESOURCE_MEMORY] = {"memory", true},
    [QBID_RESOURCE_VIRTUAL_MEMORY] = {"virtual memory", true},
    [QBID_RESOURCE_DISK] = {"disk", true},
    [QBID_RESOURCE_CPU_SPEED] = {"CPU speed", false},
    [QBID_RESOURCE_BANDWIDTH] = {"bandwidth", true},
    [QBID_RESOURCE_MAX_WALL_TIME] = {"longest wall time", false},
    [QBID_RESOURCE_COST] = {"cost", true},
    [QBID_RESOURCE_RESERVE_PRICE] = {"reserve price", true},
    [QBID_RESOURCE_PRICE] = {"price", true},
    [QBID_RESOURCE_OFFER_VALIDITY] = {"offer validity", false},
};

qbid_status_t qbid_resource_new(qbid_resource_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_resource_t *resource = calloc(1, sizeof *resource);
    if (!resource)
        return qb_fail_memory(err);
    *out = resource;
    return QBID_OK;
}

static qbid_status_t copy_fields(qbid_resource_t *to,
                                 const qbid_resource_t *from, qbid_error_t *err)
{
    to->present = from->present;
    to->charging = from->charging;
    memcpy(to->numbers, from->numbers, sizeof to->numbers);
    for (qbid_resource_text_t field = 0; field < QB_RESOURCE_TEXTS; field++)
        QB_TRY(qbid_resource_set_text(to, field, from->texts[field], err));
    return from->remainder
               ? qbid_job_clone(from->remainder, &to->remainder, err)
               : QBID_OK;
}

qbid_status_t qbid_resource_clone(const qbid_resource_t *resource,
                                  qbid_resource_t **out, qbid_error_t *err)
{
    if (!resource || !out)
        return qb_fail_null(err);
    qbid_resource_t *copy = NULL;
    QB_TRY(qbid_resource_new(&copy, err));
    qbid_status_t status = copy_fields(copy, resource, err);
    if (status != QBID_OK) {
        qbid_resource_free(copy);
        return status;
    }
    *out = copy;
    return QBID_OK;
}

void qbid_resource_free(qbid_resource_t *resource)
{
    if (!resource)
        return;
    for (size_t i = 0; i < QB_RESOURCE_TEXTS; i++)
        free(resource->texts[i]);
    qbid_job_free(resource->remainder);
    free(resource);
}

qbid_status_t qbid_resource_set_number(qbid_resource_t *resource,
                                       qbid_resource_number_t field,
                                       double value, qbid_error_t *err)
{
    if (!resource)
        return qb_fail_null(err);
    if ((unsigned)field >= QB_RESOURCE_NUMBERS)
        return qb_fail(err, QBID_ERR_INVALID, "a resource has no number %d",
                       field);
    const char *name = number_fields[field].name;
    QB_TRY(number_fields[field].may_be_zero
               ? qb_check_not_negative(value, name, err)
               : qb_check_positive(value, name, err));
    resource->numbers[field] = fabs(value); /* No -0. */
    resource->present |= 1U << field;
    return QBID_OK;
}

void qbid_resource_unset_number(qbid_resource_t *resource,
                                qbid_resource_number_t field)
{
    if (resource && (unsigned)field < QB_RESOURCE_NUMBERS)
        resource->present &= ~(1U << field);
}

double qbid_resource_number(const qbid_resource_t *resource,
                            qbid_resource_number_t field, double fallback)
{
    return resource && (unsigned)field < QB_RESOURCE_NUMBERS
               ? qb_resource_number(resource, field, fallback)
               : fallback;
}

qbid_status_t qbid_resource_set_text(qbid_resource_t *resource,
                                     qbid_resource_text_t field,
                                     const char *text, qbid_error_t *err)
{
    if (!resource)
        return qb_fail_null(err);
    if ((unsigned)field >= QB_RESOURCE_TEXTS)
        return qb_fail(err, QBID_ERR_INVALID, "a resource has no text %d",
                       field);
    return qb_text_replace(&resource->texts[field], text, "a resource's text",
                           err);
}

const char *qbid_resource_text(const qbid_resource_t *resource,
                               qbid_resource_text_t field)
{
    return resource && (unsigned)field < QB_RESOURCE_TEXTS
               ? qb_or_empty(resource->texts[field])
               : "";
}

qbid_status_t qbid_resource_set_charging(qbid_resource_t *resource,
                                         qbid_charging_t charging,
                                         qbid_error_t *err)
{
    if (!resource)
        return qb_fail_null(err);
    if (charging != QBID_CHARGE_USE && charging != QBID_CHARGE_SLOT)
        return qb_fail(err, QBID_ERR_INVALID, "unknown way of charging %d",
                       charging);
    resource->charging = charging;
    return QBID_OK;
}

qbid_charging_t qbid_resource_charging(const qbid_resource_t *resource)
{
    return resource ? resource->charging : QBID_CHARGE_USE;
}
