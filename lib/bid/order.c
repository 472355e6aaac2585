#include "bid/order.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/text/text.h"
#include "job/details.h"
#include "job/job.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define AT(field) offsetof(qb_bid_order_t, field)

/* The plain fields, in the order in which they are saved. */
static const size_t numbers[] = {
    AT(decision.valuation),
    AT(decision.lowest),
    AT(decision.highest),
    AT(decision.duration),
    AT(decision.price),
    AT(context.now),
    AT(context.jobs),
    AT(context.machines),
    AT(context.price),
    AT(context.quoted_cost),
    AT(context.best_bid),
    AT(context.best_ask),
    AT(cap),
    AT(held),
    AT(validity),
    AT(cpus),
    AT(longest),
    AT(offer_payment),
    AT(offer_utility),
    AT(utility),
    AT(flow_time),
    AT(paid),
    AT(context.balance),
    AT(context.income),
    AT(context.max_balance),
    AT(money_value),
};
#define NUMBERS_IN_VERSION_1 22
static const size_t keys[] = {AT(decision.job_class), AT(group), AT(next_class),
                              AT(provider)};
static const size_t counts[] = {AT(decision.explored), AT(context.present),
                                AT(tasks), AT(tasks_left), AT(samples)};
static const size_t flags[] = {AT(has_next_class), AT(explores_offers),
                               AT(has_offer), AT(offer_is_timed)};

#define FIELD(type, order, offset) (*(type *)((char *)(order) + (offset)))

static size_t task_bytes(const qb_bid_order_t *order)
{
    return ((size_t)order->tasks + CHAR_BIT - 1) / CHAR_BIT;
}

static qbid_status_t take_job(qb_bid_order_t *order, qb_bid_job_pool_t *pool,
                              qbid_error_t *err)
{
    if (pool->spare_count) {
        order->job = pool->spare[--pool->spare_count];
        qbid_job_reset(order->job);
        return QBID_OK;
    }
    if (pool->made == pool->capacity &&
        !qb_array_grow(&pool->spare, &pool->capacity, pool->made + 1,
                       sizeof(qbid_job_t *)))
        return qb_fail_memory(err);
    QB_TRY(qbid_job_new(&order->job, err));
    pool->made++;
    return QBID_OK;
}

static bool is_exclusive(const qbid_job_t *job)
{
    return qb_job_any_number(job, QBID_JOB_EXCLUSIVE) == 1;
}

qbid_status_t qb_bid_order_keep_job(qb_bid_order_t *order,
                                    const qbid_job_t *job,
                                    qb_bid_job_pool_t *pool, qbid_error_t *err)
{
    QB_TRY(take_job(order, pool, err));
    order->job->present = job->present;
    order->job->unlimited = job->unlimited;
    memcpy(order->job->numbers, job->numbers, sizeof job->numbers);
    for (qbid_job_text_t field = 0; field < QB_JOB_TEXTS; field++)
        QB_TRY(
            qbid_job_set_text(order->job, field, qb_job_text(job, field), err));
    for (size_t i = 0; i < job->request_count; i++) {
        const qb_job_request_t *request = &job->requests[i];
        QB_TRY(qbid_job_set_request(order->job, request->name, request->amount,
                                    request->scope, err));
    }
    if (!is_exclusive(job))
        return QBID_OK;
    return qbid_job_set_number(order->job, QBID_JOB_EXCLUSIVE, 1, err);
}

qbid_status_t qb_bid_order_track_tasks(qb_bid_order_t *order, qbid_error_t *err)
{
    if (!order->ended)
        order->ended = calloc(task_bytes(order), 1);
    return order->ended ? QBID_OK : qb_fail_memory(err);
}

void qb_bid_order_release(qb_bid_order_t *order, qb_bid_job_pool_t *pool)
{
    free(order->ended);
    if (order->job)
        pool->spare[pool->spare_count++] = order->job;
}

void qb_bid_job_pool_release(qb_bid_job_pool_t *pool)
{
    while (pool->spare_count)
        qbid_job_free(pool->spare[--pool->spare_count]);
    free(pool->spare);
}

static void write_job(const qbid_job_t *job, qb_writer_t *writer)
{
    qb_put_u32(writer, QB_JOB_NUMBERS);
    for (qbid_job_number_t field = 0; field < QB_JOB_NUMBERS; field++) {
        qb_put_u8(writer, qbid_job_is_unlimited(job, field));
        qb_put_u8(writer, qb_job_has(job, field));
        qb_put_f64(writer, qb_job_number(job, field, 0));
    }
    qb_put_u32(writer, QB_JOB_TEXTS);
    for (qbid_job_text_t field = 0; field < QB_JOB_TEXTS; field++)
        qb_put_text(writer, qb_job_text(job, field));
    qb_put_u8(writer, is_exclusive(job));
    qb_put_u32(writer, (uint32_t)job->request_count);
    for (size_t i = 0; i < job->request_count; i++) {
        qb_put_text(writer, job->requests[i].name);
        qb_put_f64(writer, job->requests[i].amount);
        qb_put_u8(writer, (uint8_t)job->requests[i].scope);
    }
}

/* Stops at the first field that the job refuses, with that status. */
static qbid_status_t read_job(qbid_job_t *job, qb_reader_t *reader)
{
    size_t count = qb_get_count(reader, sizeof(double), QB_JOB_NUMBERS);
    for (qbid_job_number_t field = 0; field < count; field++) {
        bool is_unlimited = qb_get_u8(reader) != 0;
        bool is_set = qb_get_u8(reader) != 0;
        double value = qb_get_f64(reader);
        if (is_unlimited)
            QB_TRY(qbid_job_set_unlimited(job, field, NULL));
        else if (is_set)
            QB_TRY(qbid_job_set_number(job, field, value, NULL));
    }
    count = qb_get_count(reader, 1, QB_JOB_TEXTS);
    for (qbid_job_text_t field = 0; field < count; field++)
        QB_TRY(qbid_job_set_text(job, field, qb_get_text(reader), NULL));
    if (reader->version == 1)
        return QBID_OK;
    if (qb_get_u8(reader))
        QB_TRY(qbid_job_set_number(job, QBID_JOB_EXCLUSIVE, 1, NULL));
    for (count = qb_get_count(reader, sizeof(double), SIZE_MAX); count;
         count--) {
        const char *name = qb_get_text(reader);
        double amount = qb_get_amount(reader);
        QB_TRY(
            qbid_job_set_request(job, name, amount, qb_get_u8(reader), NULL));
    }
    return QBID_OK;
}

void qb_bid_order_write(const qb_bid_order_t *order, qb_writer_t *writer)
{
    for (size_t i = 0; i < QB_COUNT(numbers); i++)
        qb_put_f64(writer, FIELD(const double, order, numbers[i]));
    for (size_t i = 0; i < QB_COUNT(keys); i++)
        qb_put_u64(writer, FIELD(const uint64_t, order, keys[i]));
    for (size_t i = 0; i < QB_COUNT(counts); i++)
        qb_put_u32(writer, FIELD(const uint32_t, order, counts[i]));
    for (size_t i = 0; i < QB_COUNT(flags); i++)
        qb_put_u8(writer, FIELD(const bool, order, flags[i]));
    qb_put_text(writer, order->group_name);
    if (order->tasks_left < order->tasks)
        qb_put_bytes(writer, order->ended, task_bytes(order));
    qb_put_u8(writer, order->job != NULL);
    if (order->job)
        write_job(order->job, writer);
}

static bool is_consistent(const qb_bid_order_t *order)
{
    const qbid_decision_t *decision = &order->decision;
    return decision->valuation > 0 && decision->duration >= 0 &&
           decision->lowest >= 0 && decision->lowest <= decision->price &&
           decision->price <= order->cap && order->held >= 0 &&
           order->money_value > 0 && order->tasks_left > 0 &&
           order->tasks_left <= order->tasks &&
           order->tasks <= QBID_MAX_TASKS &&
           order->samples <= order->tasks - order->tasks_left;
}

qbid_status_t qb_bid_order_read(qb_bid_order_t *order, qb_bid_job_pool_t *pool,
                                qb_reader_t *reader, qbid_error_t *err)
{
    order->decision.size = sizeof order->decision;
    order->context.size = sizeof order->context;
    order->money_value = 1;
    size_t saved =
        reader->version > 1 ? QB_COUNT(numbers) : NUMBERS_IN_VERSION_1;
    for (size_t i = 0; i < saved; i++)
        FIELD(double, order, numbers[i]) =
            qb_get_within(reader, -QB_BID_MAX_SUM, QB_BID_MAX_SUM);
    for (size_t i = 0; i < QB_COUNT(keys); i++)
        FIELD(uint64_t, order, keys[i]) = qb_get_u64(reader);
    for (size_t i = 0; i < QB_COUNT(counts); i++)
        FIELD(uint32_t, order, counts[i]) = qb_get_u32(reader);
    for (size_t i = 0; i < QB_COUNT(flags); i++)
        FIELD(bool, order, flags[i]) = qb_get_u8(reader) != 0;
    qb_format(order->group_name, sizeof order->group_name, "%s",
              qb_get_text(reader));
    if (!qb_require(reader, is_consistent(order),
                    "a ticket's terms are impossible"))
        return QBID_OK;

    if (order->tasks_left < order->tasks) {
        const unsigned char *ended = qb_borrow(reader, task_bytes(order));
        if (!ended)
            return QBID_OK;
        QB_TRY(qb_bid_order_track_tasks(order, err));
        memcpy(order->ended, ended, task_bytes(order));
    }
    if (!qb_get_u8(reader))
        return QBID_OK;
    QB_TRY(take_job(order, pool, err));
    return qb_require_ok(reader, read_job(order->job, reader),
                         "a ticket's job is out of range", err);
}
