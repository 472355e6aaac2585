/* Saving allowances. Jobs are numbered anew, as no host sees their slots. */
#include "core/error.h"
#include "core/state/container.h"
#include "market/allowance/books.h"
#include "market/saving/transfer.h"

#define VERSION 1

static void transfer_income(qb_transfer_t io, double *income, double *savings)
{
    qb_transfer_within(io, income, 0, INFINITY);
    qb_transfer_amount(io, savings);
}

static void transfer_user(qb_transfer_t io, qb_allowance_user_t *user)
{
    transfer_income(io, &user->income, &user->savings);
    qb_transfer_number(io, &user->balance);
    qb_transfer_number(io, &user->updated);
    qb_transfer_amount(io, &user->held);
    qb_transfer_amount(io, &user->spent);
    qb_transfer_within(io, &user->understatement, 1, QB_MAX_UNDERSTATEMENT);
    qb_transfer_flag(io, &user->has_own_income);
}

static void transfer_job(qb_transfer_t io, qb_allowance_job_t *job)
{
    qb_transfer_u64(io, &job->key);
    qb_transfer_u32(io, &job->user, UINT32_MAX);
    qb_transfer_u32(io, &job->queue, QBID_MAX_BID_QUEUES - 1);
    qb_transfer_flag(io, &job->waits);
    qb_transfer_positive(io, &job->duration);
    qb_transfer_within(io, &job->max_payment, 0, INFINITY);
    qb_transfer_u32(io, &job->charge.lowered, 1);
    qb_transfer_positive(io, &job->charge.bid);
    qb_transfer_positive(io, &job->charge.weight);
    qb_transfer_amount(io, &job->charge.price);
    qb_transfer_amount(io, &job->charge.payment);
    qb_transfer_amount(io, &job->charge.work_ahead);
}

static uint64_t key_of(const void *handle, qb_market_slot_t slot)
{
    return ((const qbid_allowances_t *)handle)->jobs[slot].key;
}

static qb_market_slot_t slot_of(void *handle, uint64_t key,
                                const qb_market_slot_t *queue)
{
    const qbid_allowances_t *allowances = handle;
    const qb_market_slot_t *slot = qb_table_find(&allowances->slots, key);

    if (!slot || !allowances->jobs[*slot].waits ||
        queue != &allowances->roots[allowances->jobs[*slot].queue])
        return 0;
    return *slot;
}

static void write_state(const void *handle, qb_writer_t *writer)
{
    qbid_allowances_t all = *(const qbid_allowances_t *)handle;
    qb_transfer_t io = {.writer = writer};
    size_t mark = qb_begin_section(writer, "ALLW", VERSION);

    transfer_income(io, &all.income, &all.savings);
    qb_transfer_positive(io, &all.base_bid);
    qb_put_u32(writer, (uint32_t)all.user_count);
    for (size_t i = 0; i < all.user_count; i++) {
        qb_put_text(writer, all.users[i].name);
        transfer_user(io, &all.users[i]);
    }
    qb_put_u32(writer, (uint32_t)all.slots.count);
    for (const qb_market_slot_t *slot = qb_table_oldest(&all.slots); slot;
         slot = qb_table_next(&all.slots, slot))
        transfer_job(io, &all.jobs[*slot]);
    qb_put_u64(writer, all.queues.arrivals);
    for (size_t i = 0; i < all.root_count; i++) {
        if (!all.roots[i])
            continue;
        qb_put_u32(writer, (uint32_t)i);
        qb_put_queue(writer, &all.queues, all.roots[i], key_of, handle);
    }
    qb_end_section(writer, mark);
}

/* False if memory runs out. */
static bool read_jobs(qb_reader_t *reader, qbid_allowances_t *all)
{
    size_t count = qb_get_count(reader, sizeof(uint64_t), UINT32_MAX - 2);
    size_t waiting = 0;

    for (size_t i = 0; i < count; i++) {
        qb_allowance_job_t job = {0};
        transfer_job((qb_transfer_t){.reader = reader}, &job);
        if (!qb_require(reader,
                        job.user < all->user_count &&
                            !qb_table_find(&all->slots, job.key),
                        "a bid has no user, or is there twice"))
            return true;
        if (!qb_allowances_reserve(all, job.queue))
            return false;
        all->jobs[++all->last_slot] = job;
        all->queues.entries[all->last_slot].height = 0;
        *(qb_market_slot_t *)qb_table_add(&all->slots, job.key) =
            all->last_slot;
        all->users[job.user].jobs++;
        waiting += job.waits;
    }
    all->queues.arrivals = qb_get_serial(reader);
    while (waiting) {
        uint32_t queue = qb_get_u32(reader);
        if (!qb_require(reader, queue < all->root_count && !all->roots[queue],
                        "a waiting bid is in no queue"))
            return true;
        waiting -= qb_get_queue(reader, &all->queues, &all->roots[queue],
                                slot_of, all);
    }
    return true;
}

static qbid_status_t read_state(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    qbid_allowances_t *all = qb_allowances_make(&(qb_allowance_settings_t){0});
    qb_transfer_t io = {.reader = reader};

    if (!all)
        return qb_fail_memory(err);
    *handle = all;

    const unsigned char *outer = qb_enter_section(reader, "ALLW", VERSION);
    transfer_income(io, &all->income, &all->savings);
    qb_transfer_positive(io, &all->base_bid);

    size_t users = qb_get_count(reader, sizeof(double), UINT32_MAX);
    for (size_t i = 0; i < users && !reader->problem; i++) {
        qb_allowance_user_t *user =
            qb_allowances_find_or_add(all, qb_get_text(reader), 0);
        if (!user)
            return qb_fail_memory(err);
        qb_require(reader, all->user_count == i + 1, "a user is there twice");
        transfer_user(io, user);
    }
    if (!read_jobs(reader, all))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release(void *handle)
{
    qbid_allowances_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_ALLOWANCES, write_state,
                                           read_state, release};

qbid_status_t qbid_allowances_save(const qbid_allowances_t *allowances,
                                   void **bytes, size_t *size,
                                   qbid_error_t *err)
{
    return qb_state_save(&state_type, allowances, bytes, size, err);
}

qbid_status_t qbid_allowances_load(const void *bytes, size_t size,
                                   qbid_allowances_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}
