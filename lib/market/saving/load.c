/* Nothing that is read is trusted: counts are worked out, and links checked. */
#include "market/saving/load.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "market/index.h"
#include "market/lifecycle.h"
#include "market/market.h"
#include "market/mechanisms/exclusive.h"
#include "market/saving/descriptions.h"
#include "market/saving/fields.h"

#include <stdlib.h>
#include <string.h>

/* Marks the links of a job that is in no list yet. */
#define UNLINKED UINT32_MAX

/* Stops the caller at damage, which the reader itself reports. */
#define REQUIRE(holds, problem)                  \
    do {                                         \
        if (!qb_require(reader, holds, problem)) \
            return QBID_DONE;                    \
    } while (0)

static const void *get_handle(qb_reader_t *reader, size_t *size)
{
    *size = qb_get_count(reader, 1, UINT32_MAX);
    return qb_borrow(reader, *size);
}

static qbid_status_t get_machines(qb_reader_t *reader, qbid_market_t *market,
                                  qbid_error_t *err)
{
    const void *bytes;
    size_t size;

    if (market->allowances) {
        qbid_allowances_t *defaults = market->allowances;
        bytes = get_handle(reader, &size);
        REQUIRE(bytes, "the allowances are missing");
        QB_TRY(qbid_allowances_load(bytes, size, &market->allowances, err));
        qbid_allowances_free(defaults);
    }

    size_t count = qb_get_count(reader, sizeof(double), QBID_MAX_PROVIDERS);
    while (market->machine_count < count) {
        QB_TRY(qb_market_reserve_machine(market, err));

        qb_market_machine_t *machine =
            &market->machines[market->machine_count++];
        *machine = (qb_market_machine_t){0};
        qb_transfer_machine((qb_transfer_t){.reader = reader}, machine);
        QB_TRY(qb_market_get_resource(reader, &machine->resource, err));
        market->described_count += machine->resource != NULL;
        bytes = market->allowances ? get_handle(reader, &size) : NULL;
        REQUIRE(bytes || !market->allowances, "a planner is missing");
        if (bytes)
            QB_TRY(qbid_planner_load(bytes, size, &machine->planner, err));
    }
    return QBID_OK;
}

/* A job that is released must find a machine that takes it. */
static bool is_placeable(const qbid_market_t *market, const qb_fit_t *fit)
{
    for (uint32_t i = 0; i < market->machine_count; i++)
        if (qb_fits(market, fit, i) &&
            market->machines[i].reserve <= fit->lowest_reserve)
            return true;
    return false;
}

static qbid_status_t get_groups(qb_reader_t *reader, qbid_market_t *market,
                                qbid_error_t *err)
{
    qb_fit_groups_t *groups = &market->fit_groups;
    size_t count = qb_get_count(reader, sizeof(double), QB_MAX_SLOT + 1);

    if (!qb_reserve(groups->items, groups->capacity, count))
        return qb_fail_memory(err);
    while (groups->count < count) {
        qb_fit_group_t *group = &groups->items[groups->count++];
        qb_fit_t *fit = &group->fit;
        *group = (qb_fit_group_t){.fit.width = qb_get_u32(reader)};
        fit->count = qb_get_u32(reader);
        fit->lowest_reserve = qb_get_amount(reader);
        REQUIRE(fit->width <= market->machine_count, "a job fits too many");

        size_t words = (fit->width + QB_FIT_WORD - 1) / QB_FIT_WORD;
        if (!qb_reserve(group->words, group->word_capacity, words))
            return qb_fail_memory(err);
        for (size_t i = 0; i < words; i++)
            group->words[i] = qb_get_u64(reader);
        fit->bits = group->words;
    }
    return QBID_OK;
}

static bool shares_machines(const qbid_market_t *market)
{
    return market->mechanism->execution != &qb_exclusive;
}

static bool is_in_place(const qbid_market_t *market, const qb_market_job_t *job)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;
    bool waits_in_book = mechanism->rebid != NULL;

    if (job->fit_group >= market->fit_groups.count ||
        (job->array.tasks && (job->parent || !job->array.throttle)) ||
        (job->array.withdrawn && !job->array.tasks))
        return false;

    qb_fit_group_t *group = &market->fit_groups.items[job->fit_group];
    if ((!group->jobs && !is_placeable(market, &group->fit)) ||
        job->terms.bid < qb_market_reserve_price(market, &group->fit) *
                             (job->stage == QBID_STAGE_HELD))
        return false;
    if (job->stage == QBID_STAGE_HELD)
        return job->machine == QB_NO_MACHINE &&
               (job->description || job->parent || !mechanism->prepare);
    if (job->array.tasks || job->waiter)
        return false;
    if (shares_machines(market) &&
        (job->stage != QBID_STAGE_RUNNING || job->terms.bid < QB_LEAST_BID))
        return false;
    if (job->stage == QBID_STAGE_WAITING && waits_in_book)
        return job->machine == QB_NO_MACHINE;
    return job->machine < market->machine_count;
}

static qbid_status_t get_job(qb_reader_t *reader, qbid_market_t *market,
                             qbid_error_t *err)
{
    QB_TRY(qb_market_reserve_job(market, err));

    qb_market_slot_t slot = ++market->last_slot;
    qb_market_job_t *job = &market->jobs[slot];
    *job = (qb_market_job_t){.ticket = qb_get_u64(reader),
                             .on_machine.previous = UNLINKED,
                             .in_array.previous = UNLINKED};
    market->queues.entries[slot].height = 0;
    if (!job->ticket)
        return QBID_OK;
    qb_transfer_job((qb_transfer_t){.reader = reader}, job);
    if (!qb_get_waiter(reader, false, slot, job->name, &job->waiter) ||
        !qb_graph_reserve(&market->graph, job->waiter ? job->waiter->count : 0))
        return qb_fail_memory(err);
    QB_TRY(qb_market_get_description(reader, &job->description, err));
    REQUIRE((job->ticket & QB_MAX_SLOT) == slot &&
                job->ticket >> QB_SLOT_BITS <= market->serial &&
                is_in_place(market, job),
            "a job is out of place");
    market->job_counts[job->stage]++;
    market->fit_groups.items[job->fit_group].jobs++;
    if (job->machine != QB_NO_MACHINE)
        market->machines[job->machine].jobs++;
    qb_graph_enter(&market->graph, job->name,
                   job->array.tasks ? job->array.tasks - job->array.made : 1);
    if (job->waiter)
        qb_graph_attach(&market->graph, job->waiter, INFINITY);
    return QBID_OK;
}

/* Reads a slot that is not in such a list yet; 0 at damage. */
static qb_market_slot_t get_unlinked(qb_reader_t *reader, qbid_market_t *market,
                                     qb_market_list_t list)
{
    qb_market_slot_t slot = qb_get_u32(reader);

    if (!slot || slot > market->last_slot ||
        qb_market_links(market, slot, list)->previous != UNLINKED)
        return 0;
    qb_market_links(market, slot, list)->previous = 0;
    return slot;
}

static qbid_status_t get_lists(qb_reader_t *reader, qbid_market_t *market)
{
    qb_market_job_t *jobs = market->jobs;
    qb_market_slot_t *next_free = &market->free_slot;
    size_t tasks = 0;

    for (qb_market_slot_t i = 1; i <= market->last_slot; i++) {
        tasks += jobs[i].parent != 0;
        if (jobs[i].ticket)
            continue;

        qb_market_slot_t slot = get_unlinked(reader, market, QB_ON_MACHINE);
        REQUIRE(slot && !jobs[slot].ticket, "a free place holds a job");
        *next_free = slot;
        next_free = &jobs[slot].on_machine.next;
    }
    for (size_t i = 0; i < market->job_counts[QBID_STAGE_RUNNING]; i++) {
        qb_market_slot_t slot = get_unlinked(reader, market, QB_ON_MACHINE);
        REQUIRE(slot && jobs[slot].stage == QBID_STAGE_RUNNING,
                "a machine runs a job that has not started");
        qb_market_link(market, &market->machines[jobs[slot].machine].running,
                       slot, QB_ON_MACHINE);
    }
    for (; tasks; tasks--) {
        qb_market_slot_t slot = get_unlinked(reader, market, QB_IN_ARRAY);
        qb_market_slot_t parent = slot ? jobs[slot].parent : 0;
        REQUIRE(parent && parent <= market->last_slot &&
                    jobs[parent].array.open < jobs[parent].array.made &&
                    jobs[parent].name == jobs[slot].name,
                "a task has no array");
        jobs[parent].array.open++;
        qb_market_link(market, &jobs[parent].array.first_task, slot,
                       QB_IN_ARRAY);
    }
    return QBID_OK;
}

static qb_market_slot_t *queue_of(qbid_market_t *market, qb_market_slot_t slot)
{
    if (!slot || !market->jobs[slot].ticket || !market->mechanism->queue_of)
        return NULL;
    return market->mechanism->queue_of(market, slot);
}

static qb_market_slot_t slot_of(void *market, uint64_t ticket,
                                const qb_market_slot_t *queue)
{
    qb_market_slot_t slot = qb_market_find(market, ticket);
    return queue_of(market, slot) == queue ? slot : 0;
}

static qbid_status_t get_queues(qb_reader_t *reader, qbid_market_t *market)
{
    qb_queues_t *queues = &market->queues;

    queues->arrivals = qb_get_serial(reader);
    qb_get_queue(reader, queues, &market->book, slot_of, market);
    for (uint32_t i = 0; i < market->machine_count; i++)
        qb_get_queue(reader, queues, &market->machines[i].queue, slot_of,
                     market);
    for (size_t i = 0; i < market->fit_groups.count; i++)
        qb_get_queue(reader, queues, &market->fit_groups.items[i].book, slot_of,
                     market);
    if (reader->problem)
        return QBID_DONE;
    for (qb_market_slot_t slot = 1; slot <= market->last_slot; slot++)
        REQUIRE(!queue_of(market, slot) || queues->entries[slot].height,
                "a job is missing from its queue");
    for (uint32_t i = 0; i < market->machine_count; i++)
        qb_index_update(market, i);
    return QBID_OK;
}

static bool suits_job(const qbid_market_t *market, qb_market_timer_kind_t kind,
                      const qb_market_job_t *job)
{
    if (!job->ticket)
        return false;
    if (job->stage == QBID_STAGE_RUNNING)
        return kind ==
               (shares_machines(market) ? QB_TIMER_SPENT : QB_TIMER_FINISH);
    if (job->array.tasks && job->array.made == job->array.tasks)
        return kind == QB_TIMER_ABANDON && job->array.open;
    return kind == QB_TIMER_EXPIRE ||
           (job->stage == QBID_STAGE_HELD &&
            (kind == QB_TIMER_ABANDON || kind == QB_TIMER_RELEASE));
}

static bool suits_owner(const qbid_market_t *market, qb_market_timer_t timer)
{
    const qb_market_mechanism_t *mechanism = market->mechanism;
    uint32_t index = timer.owner / 2;

    if (timer.owner == QB_CLOCK_OWNER)
        return mechanism->rebid && timer.kind >= QB_TIMER_PLAN;
    if (timer.owner % 2 == 0)
        return index <= market->last_slot &&
               suits_job(market, timer.kind, &market->jobs[index]);
    if (index >= market->machine_count)
        return false;
    if (!shares_machines(market))
        return timer.kind == QB_TIMER_IDLE || timer.kind == QB_TIMER_PLAN;

    qb_market_slot_t due = market->machines[index].due;
    return timer.kind == QB_TIMER_FINISH && due && due <= market->last_slot &&
           market->jobs[due].ticket && market->jobs[due].machine == index;
}

static qbid_status_t get_events(qb_reader_t *reader, qbid_market_t *market,
                                qbid_error_t *err)
{
    qb_transfer_t io = {.reader = reader};
    size_t count = qb_get_count(reader, sizeof(double), UINT32_MAX);

    /* Reading the graph has set timers that may not have been saved. */
    while (market->timers.heap.count)
        qb_heap_remove(&market->timers.heap, market->timers.heap.count);
    for (size_t i = 0; i < count; i++) {
        qb_market_timer_t timer = {0};
        qb_transfer_timer(io, &timer);
        REQUIRE(timer.time >= market->now && suits_owner(market, timer) &&
                    timer.rank < qb_machine_rank(QBID_MAX_PROVIDERS, 0),
                "a timer is out of place");
        qb_timers_set(&market->timers, timer);
    }
    count = qb_get_count(reader, sizeof(double), UINT32_MAX);
    if (!qb_market_reserve_notices(market, count))
        return qb_fail_memory(err);
    memset(market->notices, 0, count * sizeof *market->notices);
    while (market->notice_count < count)
        qb_transfer_notice(io, &market->notices[market->notice_count++]);
    return QBID_OK;
}

static qbid_status_t get_market(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    const qb_market_mechanism_t *mechanism = &qb_custom_market;
    const char *name = qb_get_text(reader);
    qbid_market_t *market = NULL;

    if (!qb_require_known(
            reader,
            strcmp(name, mechanism->name) == 0 ||
                qb_market_find_mechanism(name, &mechanism, NULL) == QBID_OK,
            "it holds a new mechanism"))
        return QBID_DONE;
    QB_TRY(qb_market_make(mechanism, NULL, &market, err));
    *handle = market;
    qb_get_settings(reader, mechanism->schema, market->state);
    qb_get_settings(reader, mechanism->common_schema, &market->settings);
    if (mechanism->transfer)
        mechanism->transfer((qb_transfer_t){.reader = reader}, market->state);
    market->now = qb_get_within(reader, 0, QB_TRANSFER_MOST);
    market->serial = qb_get_u64(reader);
    REQUIRE(market->serial < UINT64_MAX >> QB_SLOT_BITS,
            "a serial is too large");
    QB_TRY(get_machines(reader, market, err));
    QB_TRY(get_groups(reader, market, err));

    size_t slots = qb_get_count(reader, sizeof(qbid_ticket_t), QB_MAX_SLOT);
    while (market->last_slot < slots)
        QB_TRY(get_job(reader, market, err));
    QB_TRY(get_lists(reader, market));
    if (!qb_get_graph(reader, false, &market->graph))
        return qb_fail_memory(err);
    QB_TRY(get_queues(reader, market));
    return get_events(reader, market, err);
}

qbid_status_t qb_market_read(qb_reader_t *reader, void **handle,
                             qbid_error_t *err)
{
    const unsigned char *outer =
        qb_enter_section(reader, "MRKT", QB_MARKET_STATE_VERSION);
    qbid_status_t status = get_market(reader, handle, err);

    if (status == QBID_OK)
        qb_leave_section(reader, outer);
    return status == QBID_DONE ? QBID_OK : status;
}
