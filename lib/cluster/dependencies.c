#include "cluster/dependencies.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "job/job.h"

#include <math.h>
#include <stdlib.h>

typedef struct qb_graph_record {
    uint64_t jobs;               /* That have the name, and wait or run. */
    qb_graph_edge_t *first_edge; /* Of the jobs that wait for it. */
    uint64_t search;             /* The last search for a cycle that came by. */
    uint64_t below;              /* On that search's stack. */
    bool ended, failed;
} qb_graph_record_t;

void qb_graph_init(qb_graph_t *graph, qb_graph_notify_fn notify, void *data)
{
    *graph = (qb_graph_t){.notify = notify, .data = data};
    qb_table_init(&graph->names, sizeof(qb_graph_record_t));
    qb_table_init(&graph->missing, sizeof(double));
    qb_table_init(&graph->ended, sizeof(bool));
}

void qb_graph_release(qb_graph_t *graph)
{
    qb_table_release(&graph->names);
    qb_table_release(&graph->missing);
    qb_table_release(&graph->ended);
}

uint64_t qb_graph_name(const char *id)
{
    return *id ? qb_hash_text(id) | 1 : 0;
}

static bool reserve_ended(qb_graph_t *graph, size_t names)
{
    size_t room = QB_GRAPH_MAX_ENDED - graph->ended.count;
    return qb_table_reserve(&graph->ended, names < room ? names : room);
}

bool qb_graph_reserve(qb_graph_t *graph, size_t edges)
{
    return qb_table_reserve(&graph->names, edges + 1) &&
           qb_table_reserve(&graph->missing, edges) &&
           reserve_ended(graph, graph->names.count + edges + 1);
}

static bool is_met(qbid_condition_t condition, bool failed)
{
    return condition != (failed ? QBID_AFTER_SUCCESS : QBID_AFTER_FAILURE);
}

static qbid_condition_t condition_of(const qbid_job_t *job, size_t index,
                                     qbid_condition_t assumed)
{
    qbid_condition_t condition = job->dependencies[index].condition;
    return condition == QBID_AFTER_DEFAULT ? assumed : condition;
}

/* Marks every name that waits for `root`, directly or not. */
static void mark_waiters(qb_graph_t *graph, qb_graph_record_t *root)
{
    root->search = ++graph->last_search;
    uint64_t top = 0;
    for (const qb_graph_record_t *record = root; record;) {
        for (const qb_graph_edge_t *edge = record->first_edge; edge;
             edge = edge->next) {
            qb_graph_record_t *waiter =
                qb_table_find(&graph->names, edge->waiter->name);
            if (!waiter || waiter->search == graph->last_search)
                continue;
            waiter->search = graph->last_search;
            waiter->below = top;
            top = edge->waiter->name;
        }
        record = qb_table_find(&graph->names, top);
        top = record ? record->below : 0;
    }
}

/* Whether the name failed; NULL unless it has ended. */
static const bool *ending_of(const qb_graph_t *graph, uint64_t name)
{
    const qb_graph_record_t *record = qb_table_find(&graph->names, name);
    if (record)
        return record->ended ? &record->failed : NULL;
    return qb_table_find(&graph->ended, name);
}

qbid_status_t qb_graph_check(qb_graph_t *graph, const qbid_job_t *job,
                             uint64_t name, qbid_condition_t assumed,
                             qbid_error_t *err)
{
    qb_graph_record_t *own = qb_table_find(&graph->names, name);
    if (own && job->dependency_count)
        mark_waiters(graph, own);
    for (size_t i = 0; i < job->dependency_count; i++) {
        const char *id = job->dependencies[i].id;
        uint64_t awaited = qb_graph_name(id);
        const qb_graph_record_t *record = qb_table_find(&graph->names, awaited);
        if (awaited == name ||
            (own && record && record->search == graph->last_search))
            return qb_fail(err, QBID_ERR_REFUSED,
                           "dependency cycle: '%.100s' would wait for itself "
                           "through '%.100s'",
                           qb_job_text(job, QBID_JOB_ID), id);
        const bool *failed = ending_of(graph, awaited);
        if (failed && !is_met(condition_of(job, i, assumed), *failed))
            return qb_fail(err, QBID_ERR_REFUSED,
                           *failed ? "it depends on '%.100s', which did not "
                                     "complete"
                                   : "it waits for '%.100s' to fail, which "
                                     "has completed",
                           id);
    }
    return QBID_OK;
}

static qb_graph_waiter_t *make_waiter(uint64_t key, uint64_t name, size_t count)
{
    qb_graph_waiter_t *waiter =
        calloc(1, sizeof *waiter + count * sizeof *waiter->edges);
    if (waiter) {
        waiter->key = key;
        waiter->name = name;
        waiter->count = (uint32_t)count;
    }
    return waiter;
}

qb_graph_waiter_t *qb_graph_waiter_new(const qbid_job_t *job, uint64_t key,
                                       uint64_t name, qbid_condition_t assumed)
{
    qb_graph_waiter_t *waiter = make_waiter(key, name, job->dependency_count);
    for (size_t i = 0; waiter && i < waiter->count; i++) {
        waiter->edges[i].awaited = qb_graph_name(job->dependencies[i].id);
        waiter->edges[i].condition = condition_of(job, i, assumed);
    }
    return waiter;
}

static void forget(qb_table_t *table, uint64_t key)
{
    void *record = qb_table_find(table, key);
    if (record)
        qb_table_remove(table, record);
}

/* Adds an edge to its waiter's counts, or with -1 takes it away. */
static void count_edge(const qb_graph_record_t *record,
                       const qb_graph_edge_t *edge, int sign)
{
    if (!record->ended)
        edge->waiter->pending += (uint32_t)sign;
    else if (!is_met(edge->condition, record->failed))
        edge->waiter->broken += (uint32_t)sign;
}

static void set_state(qb_graph_t *graph, qb_graph_record_t *record, bool ended,
                      bool failed)
{
    qb_graph_edge_t *edge = NULL;
    for (edge = record->first_edge; edge; edge = edge->next)
        count_edge(record, edge, -1);
    record->ended = ended;
    record->failed = failed;
    for (edge = record->first_edge; edge; edge = edge->next)
        count_edge(record, edge, 1);
    for (edge = record->first_edge; edge; edge = edge->next)
        graph->notify(graph->data, edge->waiter);
}

/* Drops a name that nothing refers to, and remembers how it ended. */
static void retire(qb_graph_t *graph, qb_graph_record_t *record)
{
    if (record->jobs || record->first_edge)
        return;
    uint64_t name = qb_table_key(record);
    if (record->ended) {
        if (graph->ended.count == QB_GRAPH_MAX_ENDED)
            qb_table_remove(&graph->ended, qb_table_oldest(&graph->ended));
        *(bool *)qb_table_add(&graph->ended, name) = record->failed;
    }
    forget(&graph->missing, name);
    qb_table_remove(&graph->names, record);
}

void qb_graph_enter(qb_graph_t *graph, uint64_t name, uint64_t jobs)
{
    if (!name || !jobs)
        return;
    qb_graph_record_t *record = qb_table_find(&graph->names, name);
    if (!record)
        record = qb_table_add(&graph->names, name);
    record->jobs += jobs;
    forget(&graph->missing, name);
    forget(&graph->ended, name);
    if (record->ended)
        set_state(graph, record, false, false);
}

static qb_graph_record_t *await(qb_graph_t *graph, uint64_t name, double expiry)
{
    qb_graph_record_t *record = qb_table_find(&graph->names, name);
    if (record)
        return record;
    record = qb_table_add(&graph->names, name);
    bool *failed = qb_table_find(&graph->ended, name);
    if (failed) {
        record->ended = true;
        record->failed = *failed;
        qb_table_remove(&graph->ended, failed);
    } else if (!isinf(expiry)) {
        *(double *)qb_table_add(&graph->missing, name) = expiry;
    }
    return record;
}

void qb_graph_attach(qb_graph_t *graph, qb_graph_waiter_t *waiter,
                     double expiry)
{
    for (uint32_t i = 0; i < waiter->count; i++) {
        qb_graph_edge_t *edge = &waiter->edges[i];
        qb_graph_record_t *record = await(graph, edge->awaited, expiry);
        edge->waiter = waiter;
        edge->next = record->first_edge;
        if (edge->next)
            edge->next->previous = edge;
        record->first_edge = edge;
        count_edge(record, edge, 1);
    }
}

void qb_graph_detach(qb_graph_t *graph, qb_graph_waiter_t *waiter)
{
    for (uint32_t i = 0; waiter && i < waiter->count; i++) {
        const qb_graph_edge_t *edge = &waiter->edges[i];
        qb_graph_record_t *record = qb_table_find(&graph->names, edge->awaited);
        if (edge->previous)
            edge->previous->next = edge->next;
        else
            record->first_edge = edge->next;
        if (edge->next)
            edge->next->previous = edge->previous;
        retire(graph, record);
    }
    free(waiter);
}

void qb_graph_leave(qb_graph_t *graph, uint64_t name, uint64_t jobs,
                    bool succeeded)
{
    qb_graph_record_t *record = qb_table_find(&graph->names, name);
    if (!record || !jobs)
        return;
    record->failed |= !succeeded;
    record->jobs -= jobs;
    if (record->jobs > 0)
        return;
    set_state(graph, record, true, record->failed);
    retire(graph, record);
}

bool qb_graph_is_live(const qb_graph_t *graph, uint64_t name)
{
    const qb_graph_record_t *record = qb_table_find(&graph->names, name);
    return record && record->jobs > 0;
}

bool qb_graph_has_ended(const qb_graph_t *graph, uint64_t name)
{
    return ending_of(graph, name) != NULL;
}

double qb_graph_next_expiry(const qb_graph_t *graph)
{
    const double *expiry = qb_table_oldest(&graph->missing);
    return expiry ? *expiry : INFINITY;
}

void qb_graph_expire(qb_graph_t *graph, double now)
{
    while (qb_graph_next_expiry(graph) <= now) {
        double *expiry = qb_table_oldest(&graph->missing);
        uint64_t name = qb_table_key(expiry);
        qb_table_remove(&graph->missing, expiry);
        set_state(graph, qb_table_find(&graph->names, name), true, false);
    }
}

void qb_put_waiter(qb_writer_t *writer, const qb_graph_waiter_t *waiter)
{
    qb_put_u32(writer, waiter ? waiter->count : 0);
    for (uint32_t i = 0; waiter && i < waiter->count; i++) {
        qb_put_u64(writer, waiter->edges[i].awaited);
        qb_put_u8(writer, (uint8_t)waiter->edges[i].condition);
    }
}

bool qb_get_waiter(qb_reader_t *reader, bool plain, uint64_t key, uint64_t name,
                   qb_graph_waiter_t **waiter)
{
    size_t count = qb_get_count(reader, sizeof(uint64_t), UINT32_MAX);
    *waiter = count ? make_waiter(key, name, count) : NULL;
    for (size_t i = 0; *waiter && i < count; i++) {
        qb_graph_edge_t *edge = &(*waiter)->edges[i];
        edge->awaited = qb_get_u64(reader);
        uint8_t condition = plain ? QBID_AFTER_END : qb_get_u8(reader);
        qb_require(reader, edge->awaited != 0, "a dependency has no name");
        qb_require(reader, condition != QBID_AFTER_DEFAULT,
                   "a dependency has no condition");
        qb_require_known(reader, condition <= QBID_AFTER_FAILURE,
                         "it holds a new kind of dependency");
        edge->condition = (qbid_condition_t)condition;
    }
    return *waiter || !count;
}

void qb_put_graph(qb_writer_t *writer, const qb_graph_t *graph)
{
    qb_put_u32(writer, (uint32_t)graph->missing.count);
    for (const double *expiry = qb_table_oldest(&graph->missing); expiry;
         expiry = qb_table_next(&graph->missing, expiry)) {
        qb_put_u64(writer, qb_table_key(expiry));
        qb_put_f64(writer, *expiry);
    }
    qb_put_u32(writer, (uint32_t)graph->ended.count);
    for (const bool *failed = qb_table_oldest(&graph->ended); failed;
         failed = qb_table_next(&graph->ended, failed)) {
        qb_put_u64(writer, qb_table_key(failed));
        qb_put_u8(writer, *failed);
    }
    qb_put_u32(writer, (uint32_t)graph->names.count);
    for (const qb_graph_record_t *record = qb_table_oldest(&graph->names);
         record; record = qb_table_next(&graph->names, record)) {
        qb_put_u64(writer, qb_table_key(record));
        qb_put_u8(writer, record->ended);
        qb_put_u8(writer, record->failed);
    }
}

static bool get_missing(qb_reader_t *reader, qb_graph_t *graph)
{
    size_t count = qb_get_count(reader, sizeof(uint64_t) + sizeof(double),
                                graph->names.count);
    for (size_t i = 0; i < count; i++) {
        uint64_t name = qb_get_u64(reader);
        const qb_graph_record_t *record = qb_table_find(&graph->names, name);
        if (!qb_require(reader, record && !record->jobs,
                        "no job waits for a missing name"))
            return true;
        forget(&graph->missing, name);
        double *expiry = qb_table_add(&graph->missing, name);
        if (!expiry)
            return false;
        *expiry = qb_get_f64(reader);
    }
    return true;
}

static void get_endings(qb_reader_t *reader, qb_graph_t *graph)
{
    size_t count = qb_get_count(reader, sizeof(uint64_t), graph->names.count);
    for (size_t i = 0; i < count; i++) {
        qb_graph_record_t *record =
            qb_table_find(&graph->names, qb_get_u64(reader));
        bool ended = qb_get_u8(reader);
        bool failed = qb_get_u8(reader);
        if (!qb_require(reader, record && !(ended && record->jobs),
                        "a job's name is out of place"))
            return;
        qb_table_touch(&graph->names, record);
        set_state(graph, record, ended, failed);
    }
}

bool qb_get_graph(qb_reader_t *reader, bool plain, qb_graph_t *graph)
{
    if (!get_missing(reader, graph))
        return false;
    size_t ended = qb_get_count(reader, sizeof(uint64_t), QB_GRAPH_MAX_ENDED);
    if (!reserve_ended(graph, ended + graph->names.count))
        return false;
    for (size_t i = 0; i < ended; i++) {
        uint64_t name = qb_get_u64(reader);
        if (!qb_require(reader,
                        !qb_table_find(&graph->ended, name) &&
                            !qb_table_find(&graph->names, name),
                        "a job's name is listed twice"))
            return true;
        *(bool *)qb_table_add(&graph->ended, name) =
            !plain && qb_get_u8(reader);
    }
    if (!plain)
        get_endings(reader, graph);
    return true;
}
