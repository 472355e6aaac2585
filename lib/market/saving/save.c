/*
 * Saving a market. Slots, lists and queues keep their order and shape, since
 * tickets and the rounding of sums depend on them.
 */
#include "core/state/container.h"
#include "market/saving/descriptions.h"
#include "market/saving/fields.h"
#include "market/saving/load.h"

/* Takes over the saved state of a handle within the market. */
static void put_handle(qb_writer_t *writer, qbid_status_t status,
                       void *const *bytes, const size_t *size)
{
    writer->failed |= status != QBID_OK;
    if (status != QBID_OK)
        return;
    qb_put_u32(writer, (uint32_t)*size);
    qb_put_bytes(writer, *bytes, *size);
    qbid_free(*bytes);
}

static void put_machines(qb_writer_t *writer, const qbid_market_t *market)
{
    void *bytes = NULL;
    size_t size = 0;

    if (market->allowances)
        put_handle(
            writer,
            qbid_allowances_save(market->allowances, &bytes, &size, NULL),
            &bytes, &size);
    qb_put_u32(writer, market->machine_count);
    for (uint32_t i = 0; i < market->machine_count; i++) {
        qb_market_machine_t machine = market->machines[i];
        qb_transfer_machine((qb_transfer_t){.writer = writer}, &machine);
        qb_market_put_resource(writer, machine.resource);
        if (machine.planner)
            put_handle(writer,
                       qbid_planner_save(machine.planner, &bytes, &size, NULL),
                       &bytes, &size);
    }
    qb_put_u32(writer, (uint32_t)market->fit_groups.count);
    for (size_t i = 0; i < market->fit_groups.count; i++) {
        const qb_fit_t *fit = &market->fit_groups.items[i].fit;
        qb_put_u32(writer, fit->width);
        qb_put_u32(writer, fit->count);
        qb_put_f64(writer, fit->lowest_reserve);
        for (size_t bit = 0; bit < fit->width; bit += QB_FIT_WORD)
            qb_put_u64(writer, fit->bits[bit / QB_FIT_WORD]);
    }
}

/* From the last to the first, so that adding each gives the same list. */
static void put_list(qb_writer_t *writer, const qbid_market_t *market,
                     qb_market_slot_t slot, qb_market_list_t list)
{
    while (slot && qb_market_links(market, slot, list)->next)
        slot = qb_market_links(market, slot, list)->next;
    for (; slot; slot = qb_market_links(market, slot, list)->previous)
        qb_put_u32(writer, slot);
}

static void put_jobs(qb_writer_t *writer, const qbid_market_t *market)
{
    qb_put_u32(writer, market->last_slot);
    for (qb_market_slot_t slot = 1; slot <= market->last_slot; slot++) {
        qb_market_job_t job = market->jobs[slot];
        qb_put_u64(writer, job.ticket);
        if (!job.ticket)
            continue;
        qb_transfer_job((qb_transfer_t){.writer = writer}, &job);
        qb_put_waiter(writer, job.waiter);
        qb_market_put_description(writer, job.description);
    }
    for (qb_market_slot_t slot = market->free_slot; slot;
         slot = market->jobs[slot].on_machine.next)
        qb_put_u32(writer, slot);
    for (uint32_t i = 0; i < market->machine_count; i++)
        put_list(writer, market, market->machines[i].running, QB_ON_MACHINE);
    for (qb_market_slot_t slot = 1; slot <= market->last_slot; slot++)
        if (market->jobs[slot].ticket)
            put_list(writer, market, market->jobs[slot].array.first_task,
                     QB_IN_ARRAY);
    qb_put_graph(writer, &market->graph);
}

static uint64_t ticket_of(const void *market, qb_market_slot_t slot)
{
    return ((const qbid_market_t *)market)->jobs[slot].ticket;
}

static void put_queues(qb_writer_t *writer, const qbid_market_t *market)
{
    const qb_queues_t *queues = &market->queues;

    qb_put_u64(writer, queues->arrivals);
    qb_put_queue(writer, queues, market->book, ticket_of, market);
    for (uint32_t i = 0; i < market->machine_count; i++)
        qb_put_queue(writer, queues, market->machines[i].queue, ticket_of,
                     market);
    for (size_t i = 0; i < market->fit_groups.count; i++)
        qb_put_queue(writer, queues, market->fit_groups.items[i].book,
                     ticket_of, market);
}

static void write_state(const void *handle, qb_writer_t *writer)
{
    const qbid_market_t *market = handle;
    const qb_market_mechanism_t *mechanism = market->mechanism;
    qb_transfer_t io = {.writer = writer};
    size_t mark = qb_begin_section(writer, "MRKT", QB_MARKET_STATE_VERSION);

    qb_put_text(writer, mechanism->name);
    qb_put_settings(writer, mechanism->schema, market->state);
    qb_put_settings(writer, mechanism->common_schema, &market->settings);
    if (mechanism->transfer)
        mechanism->transfer(io, market->state);
    qb_put_f64(writer, market->now);
    qb_put_u64(writer, market->serial);
    put_machines(writer, market);
    put_jobs(writer, market);
    put_queues(writer, market);
    qb_put_u32(writer, (uint32_t)market->timers.heap.count);
    for (size_t i = 0; i < market->timers.heap.count; i++) {
        qb_market_timer_t timer = qb_timers_at(&market->timers, i);
        qb_transfer_timer(io, &timer);
    }
    qb_put_u32(writer,
               (uint32_t)(market->notice_count - market->notices_given));
    for (size_t i = market->notices_given; i < market->notice_count; i++) {
        qb_market_pending_notice_t pending = market->notices[i];
        qb_transfer_notice(io, &pending);
    }
    qb_end_section(writer, mark);
}

static void release(void *market)
{
    qbid_market_free(market);
}

static const qb_state_type_t state_type = {QBID_STATE_MARKET, write_state,
                                           qb_market_read, release};

qbid_status_t qbid_market_save(const qbid_market_t *market, void **bytes,
                               size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, market, bytes, size, err);
}

qbid_status_t qbid_market_load(const void *bytes, size_t size,
                               qbid_market_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_market_save_file(const qbid_market_t *market,
                                    const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&state_type, market, path, err);
}

qbid_status_t qbid_market_load_file(const char *path, qbid_market_t **out,
                                    qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_market_clone(const qbid_market_t *market,
                                qbid_market_t **out, qbid_error_t *err)
{
    return qb_state_clone(&state_type, market, out, err);
}
