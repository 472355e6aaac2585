#include "plan/dependencies.h"

#include "core/hash.h"
#include "job/job.h"

#include <math.h>

typedef struct name {
    uint64_t jobs;       /* That have it, and wait or run. */
    uint64_t first_edge; /* Of the jobs that wait for it; 0 if none. */
    uint64_t search;     /* The last search for a cycle that reached it. */
    uint64_t below;      /* On that search's stack. */
} name_t;

typedef struct edge {
    uint64_t awaited;
    uint64_t waiter_key, waiter_name;
    uint64_t previous, next; /* Among the edges to the same name; 0 if none. */
} edge_t;

void qb_graph_init(qb_graph_t *graph)
{
    qb_table_init(&graph->names, sizeof(name_t));
    qb_table_init(&graph->missing, sizeof(double));
    qb_table_init(&graph->ended, 0);
    qb_table_init(&graph->edges, sizeof(edge_t));
}

void qb_graph_release(qb_graph_t *graph)
{
    qb_table_release(&graph->names);
    qb_table_release(&graph->missing);
    qb_table_release(&graph->ended);
    qb_table_release(&graph->edges);
}

uint64_t qb_name_of(const char *id)
{
    return *id ? qb_hash_text(id) | 1 : 0;
}

static bool reserve_ended(qb_graph_t *graph, size_t names)
{
    size_t room = QB_MAX_ENDED - graph->ended.count;
    return qb_table_reserve(&graph->ended, names < room ? names : room);
}

bool qb_graph_reserve(qb_graph_t *graph, size_t edges)
{
    return qb_table_reserve(&graph->names, edges + 1) &&
           qb_table_reserve(&graph->missing, edges) &&
           qb_table_reserve(&graph->edges, edges) &&
           reserve_ended(graph, graph->names.count + edges + 1);
}

/* Marks every name that waits for `root`, directly or not. */
static void mark_waiters(qb_graph_t *graph, uint64_t root)
{
    graph->last_search++;
    name_t *name = qb_table_find(&graph->names, root);
    name->search = graph->last_search;
    uint64_t top = 0;
    while (name) {
        for (const edge_t *edge =
                 qb_table_find(&graph->edges, name->first_edge);
             edge; edge = qb_table_find(&graph->edges, edge->next)) {
            name_t *waiter = qb_table_find(&graph->names, edge->waiter_name);
            if (!waiter || waiter->search == graph->last_search)
                continue;
            waiter->search = graph->last_search;
            waiter->below = top;
            top = edge->waiter_name;
        }
        name = qb_table_find(&graph->names, top);
        top = name ? name->below : 0;
    }
}

const char *qb_graph_cycle(qb_graph_t *graph, const qbid_job_t *job)
{
    uint64_t own = qb_name_of(qb_job_text(job, QBID_JOB_ID));
    const name_t *own_name = qb_table_find(&graph->names, own);
    bool marked = false;
    const char *id = NULL;
    for (size_t i = 0; own && (id = qbid_job_dependency(job, i)); i++) {
        uint64_t awaited = qb_name_of(id);
        if (awaited == own)
            return id;
        const name_t *name = qb_table_find(&graph->names, awaited);
        if (!own_name || !name || name->jobs == 0)
            continue;
        if (!marked)
            mark_waiters(graph, own);
        marked = true;
        if (name->search == graph->last_search)
            return id;
    }
    return NULL;
}

static void forget(qb_table_t *table, uint64_t key)
{
    void *record = qb_table_find(table, key);
    if (record)
        qb_table_remove(table, record);
}

void qb_graph_enter(qb_graph_t *graph, const qb_links_t *links)
{
    if (!links->name)
        return;
    name_t *name = qb_table_find(&graph->names, links->name);
    if (!name)
        name = qb_table_add(&graph->names, links->name);
    name->jobs++;
    forget(&graph->missing, links->name);
    forget(&graph->ended, links->name);
}

void qb_graph_await(qb_graph_t *graph, uint64_t key, qb_links_t *links,
                    uint64_t name, double expiry)
{
    if (qb_table_find(&graph->ended, name))
        return;
    name_t *awaited = qb_table_find(&graph->names, name);
    if (!awaited) {
        awaited = qb_table_add(&graph->names, name);
        *(double *)qb_table_add(&graph->missing, name) = expiry;
    }
    uint64_t edge_key = ++graph->last_edge;
    if (links->edges++ == 0)
        links->first_edge = edge_key;
    links->pending++;
    edge_t *edge = qb_table_add(&graph->edges, edge_key);
    *edge = (edge_t){name, key, links->name, 0, awaited->first_edge};
    edge_t *next = qb_table_find(&graph->edges, edge->next);
    if (next)
        next->previous = edge_key;
    awaited->first_edge = edge_key;
}

static void unlink_edge(qb_graph_t *graph, edge_t *edge)
{
    name_t *awaited = qb_table_find(&graph->names, edge->awaited);
    edge_t *previous = qb_table_find(&graph->edges, edge->previous);
    edge_t *next = qb_table_find(&graph->edges, edge->next);
    if (previous)
        previous->next = edge->next;
    else
        awaited->first_edge = edge->next;
    if (next)
        next->previous = edge->previous;
    if (awaited->jobs == 0 && !awaited->first_edge) {
        forget(&graph->missing, edge->awaited);
        qb_table_remove(&graph->names, awaited);
    }
    qb_table_remove(&graph->edges, edge);
}

void qb_graph_detach(qb_graph_t *graph, qb_links_t *links)
{
    for (uint32_t i = 0; i < links->edges; i++) {
        edge_t *edge = qb_table_find(&graph->edges, links->first_edge + i);
        if (edge)
            unlink_edge(graph, edge);
    }
    links->edges = links->pending = 0;
}

/* Lets the waiters of a name go, and remembers that it has ended. */
static void resolve(qb_graph_t *graph, name_t *name, qb_unblock_fn unblock,
                    void *data)
{
    edge_t *edge = NULL;
    while ((edge = qb_table_find(&graph->edges, name->first_edge))) {
        name->first_edge = edge->next;
        unblock(data, edge->waiter_key);
        qb_table_remove(&graph->edges, edge);
    }
    if (graph->ended.count == QB_MAX_ENDED)
        qb_table_remove(&graph->ended, qb_table_oldest(&graph->ended));
    qb_table_add(&graph->ended, qb_table_key(name));
    qb_table_remove(&graph->names, name);
}

void qb_graph_leave(qb_graph_t *graph, uint64_t name, qb_unblock_fn unblock,
                    void *data)
{
    name_t *record = qb_table_find(&graph->names, name);
    if (record && --record->jobs == 0)
        resolve(graph, record, unblock, data);
}

double qb_graph_next_expiry(const qb_graph_t *graph)
{
    const double *expiry = qb_table_oldest(&graph->missing);
    return expiry ? *expiry : INFINITY;
}

void qb_graph_expire(qb_graph_t *graph, double now, qb_unblock_fn unblock,
                     void *data)
{
    while (qb_graph_next_expiry(graph) <= now) {
        double *expiry = qb_table_oldest(&graph->missing);
        name_t *name = qb_table_find(&graph->names, qb_table_key(expiry));
        qb_table_remove(&graph->missing, expiry);
        resolve(graph, name, unblock, data);
    }
}

void qb_put_edges(qb_writer_t *writer, const qb_graph_t *graph,
                  const qb_links_t *links)
{
    qb_put_u32(writer, links->pending);
    for (uint32_t i = 0; i < links->edges; i++) {
        const edge_t *edge =
            qb_table_find(&graph->edges, links->first_edge + i);
        if (edge)
            qb_put_u64(writer, edge->awaited);
    }
}

void qb_put_names(qb_writer_t *writer, const qb_graph_t *graph)
{
    qb_put_u32(writer, (uint32_t)graph->missing.count);
    for (const double *expiry = qb_table_oldest(&graph->missing); expiry;
         expiry = qb_table_next(&graph->missing, expiry)) {
        qb_put_u64(writer, qb_table_key(expiry));
        qb_put_f64(writer, *expiry);
    }
    qb_put_u32(writer, (uint32_t)graph->ended.count);
    for (const void *name = qb_table_oldest(&graph->ended); name;
         name = qb_table_next(&graph->ended, name))
        qb_put_u64(writer, qb_table_key(name));
}

bool qb_get_names(qb_reader_t *reader, qb_graph_t *graph)
{
    size_t missing = qb_get_count(reader, sizeof(uint64_t) + sizeof(double),
                                  graph->missing.count);
    for (size_t i = 0; i < missing; i++) {
        double *expiry = qb_table_find(&graph->missing, qb_get_u64(reader));
        if (!qb_require(reader, expiry, "no job waits for a missing name"))
            return true;
        *expiry = qb_get_f64(reader);
        qb_table_touch(&graph->missing, expiry);
    }
    size_t ended = qb_get_count(reader, sizeof(uint64_t), QB_MAX_ENDED);
    if (!reserve_ended(graph, ended + graph->names.count))
        return false;
    for (size_t i = 0; i < ended; i++) {
        uint64_t name = qb_get_u64(reader);
        if (!qb_require(reader,
                        !qb_table_find(&graph->ended, name) &&
                            !qb_table_find(&graph->names, name),
                        "a job's name is listed twice"))
            return true;
        qb_table_add(&graph->ended, name);
    }
    return true;
}
