#include "market/dependency.h"

#include "core/array.h"
#include "core/error.h"
#include "core/hash.h"
#include "job/job.h"

#include <stdlib.h>

#define REMEMBERED_FAILURES 65536

void qb_dependencies_init(qb_dependencies_t *dependencies)
{
    qb_table_init(&dependencies->names, sizeof(qb_market_slot_t));
    qb_table_init(&dependencies->failures, sizeof(char));
}

void qb_dependencies_release(qb_dependencies_t *dependencies)
{
    qb_table_release(&dependencies->names);
    qb_table_release(&dependencies->failures);
    free(dependencies->edges);
}

qbid_status_t qb_dependencies_check(const qb_dependencies_t *dependencies,
                                    const qbid_job_t *job, uint32_t *awaited,
                                    qbid_error_t *err)
{
    const char *id;

    *awaited = 0;
    for (size_t i = 0; (id = qbid_job_dependency(job, i)); i++) {
        uint64_t name = qb_hash_text(id);
        if (qb_table_find(&dependencies->failures, name))
            return qb_fail(err, QBID_ERR_REFUSED,
                           "its dependency '%.100s' did not complete", id);
        *awaited += qb_table_find(&dependencies->names, name) != NULL;
    }
    return QBID_OK;
}

bool qb_dependencies_reserve(qb_dependencies_t *dependencies,
                             const qbid_job_t *job, uint32_t awaited)
{
    size_t edges = (size_t)dependencies->edges_in_use + awaited;

    if (awaited && (edges >= UINT32_MAX ||
                    !qb_reserve(dependencies->edges,
                                dependencies->edge_capacity, edges + 1)))
        return false;
    if (!*qb_job_text(job, QBID_JOB_ID))
        return true;

    size_t may_fail = dependencies->names.count + 1;
    size_t room = REMEMBERED_FAILURES - dependencies->failures.count;
    return qb_table_reserve(&dependencies->names, 1) &&
           qb_table_reserve(&dependencies->failures,
                            may_fail < room ? may_fail : room);
}

static void add_waiter(qb_dependencies_t *dependencies, qb_ties_t *awaited,
                       qbid_ticket_t waiter)
{
    uint32_t edge = dependencies->free_edge;

    if (edge)
        dependencies->free_edge = dependencies->edges[edge].next;
    else
        edge = ++dependencies->last_edge;
    dependencies->edges_in_use++;
    dependencies->edges[edge] =
        (qb_edge_t){.waiter = waiter, .next = awaited->first_waiter};
    awaited->first_waiter = edge;
}

/* A name stands for the latest job that was accepted under it. */
static void take_name(qb_dependencies_t *dependencies, uint64_t name,
                      qb_market_slot_t slot)
{
    void *failure = qb_table_find(&dependencies->failures, name);
    qb_market_slot_t *holder = qb_table_find(&dependencies->names, name);

    if (failure)
        qb_table_remove(&dependencies->failures, failure);
    if (!holder)
        holder = qb_table_add(&dependencies->names, name);
    *holder = slot;
}

void qb_dependencies_link(qbid_market_t *market, qb_market_slot_t slot,
                          const qbid_job_t *job)
{
    qb_dependencies_t *dependencies = &market->dependencies;
    qb_market_job_t *waiter = &market->jobs[slot];
    const char *id;

    for (size_t i = 0; (id = qbid_job_dependency(job, i)); i++) {
        const qb_market_slot_t *awaited =
            qb_table_find(&dependencies->names, qb_hash_text(id));
        if (!awaited)
            continue;
        add_waiter(dependencies, &market->jobs[*awaited].ties, waiter->ticket);
        waiter->ties.awaited++;
    }
    id = qb_job_text(job, QBID_JOB_ID);
    if (*id) {
        waiter->ties.named = true;
        waiter->ties.name = qb_hash_text(id);
        take_name(dependencies, waiter->ties.name, slot);
    }
}

static void give_up_name(qb_dependencies_t *dependencies, uint64_t name,
                         qb_market_slot_t slot, bool completed)
{
    qb_table_t *failures = &dependencies->failures;
    qb_market_slot_t *holder = qb_table_find(&dependencies->names, name);

    if (!holder || *holder != slot)
        return;
    qb_table_remove(&dependencies->names, holder);
    if (completed)
        return;
    if (failures->count == REMEMBERED_FAILURES)
        qb_table_remove(failures, qb_table_oldest(failures));
    qb_table_add(failures, name);
}

void qb_dependencies_resolve(qbid_market_t *market, qb_market_slot_t slot,
                             bool completed,
                             void (*wake)(qbid_market_t *, qb_market_slot_t))
{
    qb_dependencies_t *dependencies = &market->dependencies;
    qb_ties_t *ties = &market->jobs[slot].ties;

    if (ties->named)
        give_up_name(dependencies, ties->name, slot, completed);
    while (ties->first_waiter) {
        uint32_t index = ties->first_waiter;
        qb_edge_t *edge = &dependencies->edges[index];
        qb_market_slot_t waiter = qb_market_find(market, edge->waiter);
        if (waiter) {
            market->jobs[waiter].ties.awaited--;
            market->jobs[waiter].ties.abandoned |= !completed;
            wake(market, waiter);
        }
        ties->first_waiter = edge->next;
        edge->next = dependencies->free_edge;
        dependencies->free_edge = index;
        dependencies->edges_in_use--;
    }
}
