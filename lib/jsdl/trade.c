#include "jsdl/trade.h"

#include "job/offer.h"
#include "job/resource.h"
#include "jsdl/grammar.h"

#include <math.h>
#include <string.h>

static const struct {
    qbid_resource_number_t number;
    int total, per_node; /* Ranges; either may be QB_NO_FIELD. */
} capacities[] = {
    /* The count of nodes comes first, since the totals need it. */
    {QBID_RESOURCE_NODES, QBID_RANGE_NODES, QB_NO_FIELD},
    {QBID_RESOURCE_CPUS, QBID_RANGE_CPUS, QBID_RANGE_NODE_CPUS},
    {QBID_RESOURCE_MEMORY, QBID_RANGE_MEMORY, QBID_RANGE_NODE_MEMORY},
    {QBID_RESOURCE_VIRTUAL_MEMORY, QBID_RANGE_VIRTUAL_MEMORY,
     QBID_RANGE_NODE_VIRTUAL_MEMORY},
    {QBID_RESOURCE_DISK, QBID_RANGE_DISK, QBID_RANGE_NODE_DISK},
    {QBID_RESOURCE_CPU_SPEED, QBID_RANGE_CPU_SPEED, QB_NO_FIELD},
    {QBID_RESOURCE_BANDWIDTH, QBID_RANGE_BANDWIDTH, QB_NO_FIELD},
};

static const struct {
    qbid_resource_number_t number;
    int field;
} numbers[] = {
    {QBID_RESOURCE_GPUS, QBID_JOB_GPUS},
    {QBID_RESOURCE_MAX_WALL_TIME, QB_OFFER_MAX_WALL_TIME},
    {QBID_RESOURCE_COST, QB_OFFER_COST},
    {QBID_RESOURCE_RESERVE_PRICE, QB_OFFER_RESERVE_PRICE},
    {QBID_RESOURCE_PRICE, QB_OFFER_PRICE},
    {QBID_RESOURCE_OFFER_VALIDITY, QB_OFFER_VALIDITY},
};

static const struct {
    qbid_resource_text_t text;
    int field;
} texts[] = {
    {QBID_RESOURCE_NAME, QBID_JOB_NAME},
    {QBID_RESOURCE_OS, QBID_JOB_OS},
    {QBID_RESOURCE_OS_VERSION, QBID_JOB_OS_VERSION},
    {QBID_RESOURCE_ARCHITECTURE, QBID_JOB_ARCHITECTURE},
    {QBID_RESOURCE_STRATEGY, QB_OFFER_STRATEGY},
};

/* Each `take` leaves the field unset, so the resource has the only copy. */
static double take_number(qbid_job_t *job, int field)
{
    double value = qb_job_any_number(job, field);
    if (field < QB_FIRST_DETAIL)
        qbid_job_unset_number(job, (qbid_job_number_t)field);
    else
        qb_details_unset_number(job, field);
    return value;
}

static double take_capacity(qbid_job_t *job, int range)
{
    if (range == QB_NO_FIELD)
        return NAN;
    bool whole = range == QBID_RANGE_NODES || range == QBID_RANGE_CPUS ||
                 range == QBID_RANGE_NODE_CPUS;
    double most = qb_range_most_named(&job->details->ranges[range], whole);
    qb_range_clear(&job->details->ranges[range]);
    return most;
}

static qbid_status_t set_known(qbid_resource_t *resource,
                               qbid_resource_number_t field, double value,
                               qbid_error_t *err)
{
    return isnan(value) ? QBID_OK
                        : qbid_resource_set_number(resource, field, value, err);
}

static qbid_status_t take_capacities(qbid_resource_t *resource, qbid_job_t *job,
                                     qbid_error_t *err)
{
    /* Such as 64 processors, 16 on each node. */
    const qb_job_range_t *ranges = job->details->ranges;
    double nodes =
        ceil(qb_range_most_named(&ranges[QBID_RANGE_CPUS], true) /
             qb_range_most_named(&ranges[QBID_RANGE_NODE_CPUS], true));
    QB_TRY(set_known(resource, QBID_RESOURCE_NODES, nodes, err));
    for (size_t i = 0; i < QB_COUNT(capacities); i++) {
        double total = take_capacity(job, capacities[i].total);
        double summed = take_capacity(job, capacities[i].per_node) *
                        qb_resource_number(resource, QBID_RESOURCE_NODES, 1);
        QB_TRY(set_known(resource, capacities[i].number,
                         isnan(total) ? summed : total, err));
    }
    return QBID_OK;
}

qbid_status_t qb_jsdl_make_resource(qbid_resource_t *resource, qbid_job_t *job,
                                    qbid_error_t *err)
{
    resource->remainder = job;
    if (qbid_job_item(job, QBID_LIST_HOSTS, 1))
        return qb_fail(err, QBID_ERR_INVALID,
                       "an offer names one host; make one for each");
    QB_TRY(take_capacities(resource, job, err));
    /* Plain JSDL gives the longest job as it would a job's own limit. */
    QB_TRY(set_known(resource, QBID_RESOURCE_MAX_WALL_TIME,
                     qb_job_number(job, QBID_JOB_WALL_TIME, NAN), err));
    qb_range_clear(&job->details->ranges[QBID_RANGE_NODE_CPU_TIME]);
    qbid_job_unset_number(job, QBID_JOB_WALL_TIME);

    for (size_t i = 0; i < QB_COUNT(numbers); i++)
        QB_TRY(set_known(resource, numbers[i].number,
                         take_number(job, numbers[i].field), err));
    for (size_t i = 0; i < QB_COUNT(texts); i++)
        QB_TRY(qbid_resource_set_text(resource, texts[i].text,
                                      qb_job_any_text(job, texts[i].field),
                                      err));
    QB_TRY(qbid_resource_set_text(resource, QBID_RESOURCE_HOST,
                                  qbid_job_item(job, QBID_LIST_HOSTS, 0), err));
    qbid_job_clear_list(job, QBID_LIST_HOSTS);
    if (!strcmp(qb_job_any_text(job, QB_OFFER_CHARGING),
                qb_jsdl_charging_words[QBID_CHARGE_SLOT]))
        resource->charging = QBID_CHARGE_SLOT;
    return QBID_OK;
}

static qbid_status_t describe_resource(qbid_job_t *job,
                                       const qbid_resource_t *resource,
                                       qbid_error_t *err)
{
    for (size_t i = 0; i < QB_COUNT(capacities); i++) {
        double amount = qb_resource_number(resource, capacities[i].number, NAN);
        qbid_interval_t exactly = {amount, amount, 0};
        QB_TRY(qbid_job_set_range(job, (qbid_range_t)capacities[i].total,
                                  &exactly, !isnan(amount), err));
    }
    for (size_t i = 0; i < QB_COUNT(numbers); i++) {
        double value = qb_resource_number(resource, numbers[i].number, NAN);
        if (!isnan(value))
            QB_TRY(qb_job_put_number(job, numbers[i].field, value, err));
    }
    for (size_t i = 0; i < QB_COUNT(texts); i++)
        QB_TRY(qb_job_put_text(job, texts[i].field,
                               resource->texts[texts[i].text], err));
    const char *host = resource->texts[QBID_RESOURCE_HOST];
    if (host)
        QB_TRY(qbid_job_add_item(job, QBID_LIST_HOSTS, host, NULL, err));
    return qb_job_put_text(job, QB_OFFER_CHARGING,
                           qb_jsdl_charging_words[resource->charging], err);
}

qbid_status_t qbid_resource_to_jsdl(const qbid_resource_t *resource,
                                    char **text, qbid_error_t *err)
{
    if (!resource || !text)
        return qb_fail_null(err);
    qbid_job_t *job = NULL;
    QB_TRY(resource->remainder ? qbid_job_clone(resource->remainder, &job, err)
                               : qbid_job_new(&job, err));
    qbid_status_t status = describe_resource(job, resource, err);
    if (status == QBID_OK)
        status = qbid_job_to_jsdl(job, text, err);
    qbid_job_free(job);
    return status;
}

static double take_optional(qbid_job_t *job, int field, uint32_t bit,
                            uint32_t *present)
{
    double value = take_number(job, field);
    if (isnan(value))
        return 0;
    *present |= bit;
    return value;
}

qbid_bid_t qb_jsdl_take_bid(qbid_job_t *job)
{
    qbid_bid_t bid = QBID_BID(take_number(job, QB_BID_PRICE));
    bid.duration =
        take_optional(job, QB_BID_DURATION, QBID_BID_DURATION, &bid.present);
    bid.validity =
        take_optional(job, QB_BID_VALIDITY, QBID_BID_VALIDITY, &bid.present);
    bid.max_payment = take_optional(job, QB_BID_MAX_PAYMENT,
                                    QBID_BID_MAX_PAYMENT, &bid.present);
    return bid;
}

static qbid_status_t describe_bid(qbid_job_t *job, const qbid_bid_t *bid,
                                  qbid_error_t *err)
{
    qbid_job_unset_number(job, QBID_JOB_VALUATION);
    qbid_job_unset_number(job, QBID_JOB_MAX_BID);
    QB_TRY(qbid_job_set_text(job, QBID_JOB_STRATEGY, NULL, err));
    if (bid->present & QBID_BID_DURATION)
        QB_TRY(qb_job_put_number(job, QB_BID_DURATION, bid->duration, err));
    if (bid->present & QBID_BID_VALIDITY)
        QB_TRY(qb_job_put_number(job, QB_BID_VALIDITY, bid->validity, err));
    if (bid->present & QBID_BID_MAX_PAYMENT)
        QB_TRY(
            qb_job_put_number(job, QB_BID_MAX_PAYMENT, bid->max_payment, err));
    return qb_job_put_number(job, QB_BID_PRICE, bid->price, err);
}

qbid_status_t qbid_bid_to_jsdl(const qbid_bid_t *bid, const qbid_job_t *job,
                               char **text, qbid_error_t *err)
{
    if (!job || !text)
        return qb_fail_null(err);
    qbid_bid_t checked;
    QB_TRY(qb_bid_read(&checked, bid, err));
    qbid_job_t *copy = NULL;
    QB_TRY(qbid_job_clone(job, &copy, err));
    qbid_status_t status = describe_bid(copy, &checked, err);
    if (status == QBID_OK)
        status = qbid_job_to_jsdl(copy, text, err);
    qbid_job_free(copy);
    return status;
}
