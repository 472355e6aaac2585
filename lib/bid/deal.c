#include "bid/deal.h"

#include "bid/bounded.h"
#include "core/array.h"
#include "core/error.h"
#include "core/text.h"
#include "job/job.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define AT(field) offsetof(qb_deal_t, field)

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
};
static const size_t keys[] = {AT(decision.job_class), AT(group), AT(next_class),
                              AT(provider)};
static const size_t counts[] = {AT(decision.explored), AT(context.present),
                                AT(tasks), AT(tasks_left), AT(lessons)};
static const size_t flags[] = {AT(has_next_class), AT(explores_offers),
                               AT(has_offer), AT(offer_is_timed)};

#define FIELD(type, deal, offset) (*(type *)((char *)(deal) + (offset)))

static size_t task_bytes(const qb_deal_t *deal)
{
    return ((size_t)deal->tasks + CHAR_BIT - 1) / CHAR_BIT;
}

static qbid_status_t take_job(qb_deal_t *deal, qb_job_pool_t *pool,
                              qbid_error_t *err)
{
    if (pool->spare_count) {
        deal->job = pool->spare[--pool->spare_count];
        qbid_job_reset(deal->job);
        return QBID_OK;
    }
    if (pool->made == pool->capacity &&
        !qb_array_grow(&pool->spare, &pool->capacity, pool->made + 1,
                       sizeof(qbid_job_t *)))
        return qb_fail_memory(err);
    QB_TRY(qbid_job_new(&deal->job, err));
    pool->made++;
    return QBID_OK;
}

qbid_status_t qb_deal_keep_job(qb_deal_t *deal, const qbid_job_t *job,
                               qb_job_pool_t *pool, qbid_error_t *err)
{
    QB_TRY(take_job(deal, pool, err));
    deal->job->present = job->present;
    deal->job->unlimited = job->unlimited;
    memcpy(deal->job->numbers, job->numbers, sizeof job->numbers);
    for (qbid_job_text_t field = 0; field < QB_JOB_TEXTS; field++)
        QB_TRY(
            qbid_job_set_text(deal->job, field, qb_job_text(job, field), err));
    return QBID_OK;
}

qbid_status_t qb_deal_track_tasks(qb_deal_t *deal, qbid_error_t *err)
{
    if (!deal->ended)
        deal->ended = calloc(task_bytes(deal), 1);
    return deal->ended ? QBID_OK : qb_fail_memory(err);
}

void qb_deal_release(qb_deal_t *deal, qb_job_pool_t *pool)
{
    free(deal->ended);
    if (deal->job)
        pool->spare[pool->spare_count++] = deal->job;
}

void qb_job_pool_release(qb_job_pool_t *pool)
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
}

static qbid_status_t read_job(qbid_job_t *job, qb_reader_t *reader,
                              qbid_error_t *err)
{
    const char *problem = "a ticket's job is out of range";
    size_t count = qb_get_count(reader, sizeof(double), QB_JOB_NUMBERS);
    for (qbid_job_number_t field = 0; field < count; field++) {
        bool is_unlimited = qb_get_u8(reader) != 0;
        bool is_set = qb_get_u8(reader) != 0;
        double value = qb_get_bounded(reader);
        qbid_status_t status = QBID_OK;
        if (is_unlimited)
            status = qbid_job_set_unlimited(job, field, NULL);
        else if (is_set)
            status = qbid_job_set_number(job, field, value, NULL);
        qb_require(reader, status == QBID_OK, problem);
    }
    count = qb_get_count(reader, 1, QB_JOB_TEXTS);
    for (qbid_job_text_t field = 0; field < count; field++) {
        qbid_status_t status =
            qbid_job_set_text(job, field, qb_get_text(reader), NULL);
        if (status == QBID_ERR_NOMEM)
            return qb_fail_memory(err);
        qb_require(reader, status == QBID_OK, problem);
    }
    return QBID_OK;
}

void qb_deal_write(const qb_deal_t *deal, qb_writer_t *writer)
{
    for (size_t i = 0; i < QB_COUNT(numbers); i++)
        qb_put_f64(writer, FIELD(const double, deal, numbers[i]));
    for (size_t i = 0; i < QB_COUNT(keys); i++)
        qb_put_u64(writer, FIELD(const uint64_t, deal, keys[i]));
    for (size_t i = 0; i < QB_COUNT(counts); i++)
        qb_put_u32(writer, FIELD(const uint32_t, deal, counts[i]));
    for (size_t i = 0; i < QB_COUNT(flags); i++)
        qb_put_u8(writer, FIELD(const bool, deal, flags[i]));
    qb_put_text(writer, deal->group_name);
    if (deal->tasks_left < deal->tasks)
        qb_put_bytes(writer, deal->ended, task_bytes(deal));
    qb_put_u8(writer, deal->job != NULL);
    if (deal->job)
        write_job(deal->job, writer);
}

static bool is_sound(const qb_deal_t *deal)
{
    const qbid_decision_t *decision = &deal->decision;
    return decision->valuation > 0 && decision->duration >= 0 &&
           decision->lowest >= 0 && decision->lowest <= decision->price &&
           decision->price <= deal->cap && deal->held >= 0 &&
           deal->tasks_left > 0 && deal->tasks_left <= deal->tasks &&
           deal->tasks <= QBID_MAX_TASKS &&
           deal->lessons <= deal->tasks - deal->tasks_left;
}

qbid_status_t qb_deal_read(qb_deal_t *deal, qb_job_pool_t *pool,
                           qb_reader_t *reader, qbid_error_t *err)
{
    deal->decision.size = sizeof deal->decision;
    deal->context.size = sizeof deal->context;
    for (size_t i = 0; i < QB_COUNT(numbers); i++)
        FIELD(double, deal, numbers[i]) = qb_get_bounded(reader);
    for (size_t i = 0; i < QB_COUNT(keys); i++)
        FIELD(uint64_t, deal, keys[i]) = qb_get_u64(reader);
    for (size_t i = 0; i < QB_COUNT(counts); i++)
        FIELD(uint32_t, deal, counts[i]) = qb_get_u32(reader);
    for (size_t i = 0; i < QB_COUNT(flags); i++)
        FIELD(bool, deal, flags[i]) = qb_get_u8(reader) != 0;
    qb_format(deal->group_name, sizeof deal->group_name, "%s",
              qb_get_text(reader));
    if (!qb_require(reader, is_sound(deal), "a ticket's terms are impossible"))
        return QBID_OK;

    if (deal->tasks_left < deal->tasks) {
        const unsigned char *ended = qb_borrow(reader, task_bytes(deal));
        if (!ended)
            return QBID_OK;
        QB_TRY(qb_deal_track_tasks(deal, err));
        memcpy(deal->ended, ended, task_bytes(deal));
    }
    if (!qb_get_u8(reader))
        return QBID_OK;
    QB_TRY(take_job(deal, pool, err));
    return read_job(deal->job, reader, err);
}
