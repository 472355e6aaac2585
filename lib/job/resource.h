/* A resource's fields, for the modules above. */
#ifndef QB_JOB_RESOURCE_H
#define QB_JOB_RESOURCE_H

#include <qbid/resource.h>

#define QB_RESOURCE_NUMBERS (QBID_RESOURCE_OFFER_VALIDITY + 1)
#define QB_RESOURCE_TEXTS (QBID_RESOURCE_STRATEGY + 1)

struct qbid_resource {
    uint32_t present; /* A bit for each number. */
    qbid_charging_t charging;
    double numbers[QB_RESOURCE_NUMBERS];
    char *texts[QB_RESOURCE_TEXTS]; /* NULL if unset. */
    /* The rest of the document that it came from, to write back; or NULL. */
    qbid_job_t *remainder;
};

static inline double qb_resource_number(const qbid_resource_t *resource,
                                        qbid_resource_number_t field,
                                        double fallback)
{
    return resource->present >> field & 1 ? resource->numbers[field] : fallback;
}

/* The least that the provider accepts per hour; 0 if it names no price. */
static inline double qb_resource_reserve(const qbid_resource_t *resource)
{
    return qb_resource_number(
        resource, QBID_RESOURCE_RESERVE_PRICE,
        qb_resource_number(resource, QBID_RESOURCE_COST, 0));
}

#endif
