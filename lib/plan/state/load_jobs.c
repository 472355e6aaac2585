#include "plan/state/load_jobs.h"

#include "core/error.h"
#include "plan/queue/order.h"
#include "plan/queue/records.h"
#include "plan/queue/runs.h"
#include "plan/queue/shapes.h"

/* Lower bounds on the bytes of a saved job and array. */
#define LEAST_JOB_SIZE 128
#define LEAST_ARRAY_SIZE 28

static bool is_moving(const qb_plan_loader_t *loader)
{
    return loader->saved != loader->planner->machine.cluster;
}

static qbid_status_t get_waiter(const qb_plan_loader_t *loader, uint64_t key,
                                uint64_t name, qb_graph_waiter_t **waiter)
{
    qb_graph_t *graph = &loader->planner->graph;
    if (!qb_get_waiter(loader->reader, loader->is_pool, key, name, waiter) ||
        !qb_graph_reserve(graph, *waiter ? (*waiter)->count : 0))
        return qb_fail_memory(loader->err);
    if (*waiter)
        qb_graph_attach(graph, *waiter, INFINITY);
    return QBID_OK;
}

static qbid_status_t get_array(const qb_plan_loader_t *loader)
{
    qb_reader_t *reader = loader->reader;
    uint64_t key = qb_get_u64(reader);
    uint32_t tasks = qb_get_u32(reader);
    uint32_t throttle = qb_get_u32(reader);
    uint64_t name = qb_get_u64(reader);
    if (!qb_require(reader,
                    throttle > 0 && tasks <= QBID_MAX_TASKS &&
                        key + tasks > key &&
                        !qb_record_is_taken(loader->planner, key, tasks),
                    "an array is out of range or listed twice"))
        return QBID_OK;
    qb_plan_array_t *array =
        qb_record_new_array(loader->planner, key, tasks, throttle);
    if (!array)
        return qb_fail_memory(loader->err);
    return get_waiter(loader, key, name, &array->waiter);
}

static qbid_status_t get_entry(const qb_plan_loader_t *loader,
                               qb_plan_job_t *job, size_t index,
                               const qb_request_t *request,
                               const qb_plan_names_t *names)
{
    uint32_t partition = QB_NONE;
    if (!loader->is_pool)
        QB_TRY(qb_plan_get_partition(loader, job->key, &partition));
    qb_plan_shape_t *shape = qb_shape_get(loader->planner, request, partition);
    if (!shape ||
        !qb_record_fill_entry(loader->planner, job, index, shape, names))
        return qb_fail_memory(loader->err);
    /* A width stays as it was at the submit, though totals change. */
    double width = loader->is_pool
                       ? qb_plan_cpus(&job->entries[index])
                       : qb_get_within(loader->reader, 0, QB_PLAN_LARGEST);
    if (!is_moving(loader))
        job->entries[index].width = width;
    return QBID_OK;
}

/* What comes before the request and the forecast, which both layouts share. */
static qbid_status_t get_front(const qb_plan_loader_t *loader,
                               qb_plan_job_t *job)
{
    qb_reader_t *reader = loader->reader;
    qb_ask_t asks[QB_MAX_ASKS + 2];
    qb_request_t request = {.features = "", .reservation = "", .asks = asks};
    qb_plan_names_t names = {0, "", "", ""};
    job->key = qb_get_u64(reader);
    if (loader->is_pool) {
        job->history.serial = qb_get_serial(reader);
        names.user_hash = qb_get_u64(reader);
        job->name = qb_get_u64(reader);
        qb_plan_get_pool_request(reader, &request);
    } else {
        job->tasks = qb_get_u32(reader);
        job->name = qb_get_u64(reader);
        names.user_hash = qb_get_u64(reader);
        names.user = qb_get_text(reader);
        names.account = qb_get_text(reader);
        names.qos = qb_get_text(reader);
        QB_TRY(qb_plan_get_request(loader, job->key, &request));
    }
    qb_require(reader, names.user_hash != 0, "a job has no user");
    for (size_t i = 0; i < job->entry_count && !reader->problem; i++)
        QB_TRY(get_entry(loader, job, i, &request, &names));
    if (!loader->is_pool) {
        job->earliest = qb_get_time(reader);
        qb_plan_get_history(reader, &job->history);
    }
    return QBID_OK;
}

static qbid_status_t get_run(const qb_plan_loader_t *loader,
                             const qb_plan_job_t *job, uint64_t key,
                             qb_plan_run_t **run)
{
    qb_reader_t *reader = loader->reader;
    uint32_t entry = loader->is_pool ? 0 : qb_get_u32(reader);
    if (!qb_require(reader, entry < job->entry_count,
                    "a job runs in no partition"))
        return QBID_OK;
    *run = qb_run_new(loader->planner, job->entries[entry].shape, entry, key);
    if (!*run)
        return qb_fail_memory(loader->err);
    if (loader->is_pool)
        return QBID_OK;
    (*run)->backfilled = qb_get_u8(reader);
    return qb_plan_get_claim(loader, key, &(*run)->hold.claim);
}

static qbid_status_t get_running(const qb_plan_loader_t *loader,
                                 qb_plan_job_t *job)
{
    qb_reader_t *reader = loader->reader;
    qbid_planner_t *planner = loader->planner;
    job->start = qb_get_time(reader);
    double end = qb_get_within(reader, job->start, QB_PLAN_LARGEST);
    job->extensions = qb_get_u32(reader);
    qb_plan_run_t *run = NULL;
    QB_TRY(get_run(loader, job, job->key, &run));
    if (!qb_require(reader,
                    run && job->tasks == 1 && qb_run_is_countable(planner, run),
                    "a running job is out of range") ||
        !run)
        return QBID_OK;
    if (job->array)
        qb_tree_remove(&job->array->waiting, &job->in_array);
    qb_run_resume(planner, job, run, end);
    return QBID_OK;
}

static bool has_free_keys(const qbid_planner_t *planner,
                          const qb_plan_job_t *job)
{
    const qb_plan_array_t *array = job->array;
    if (qb_record_find_job(planner, job->key) || job->tasks == 0)
        return false;
    if (!array)
        return job->tasks == 1;
    uint64_t place = job->key - array->node.key.tie;
    return place > 0 && job->tasks <= array->tasks - place + 1;
}

static qbid_status_t get_job(const qb_plan_loader_t *loader)
{
    qb_reader_t *reader = loader->reader;
    qbid_planner_t *planner = loader->planner;
    size_t entries =
        loader->is_pool ? 1 : qb_get_count(reader, 1, QB_PLAN_MAX_ENTRIES);
    qb_plan_job_t *job = qb_record_new_job(
        planner, entries, loader->is_pool ? "" : qb_get_text(reader));
    if (!job || !qb_record_reserve(planner, 0))
        return qb_fail_memory(loader->err);
    QB_TRY(get_front(loader, job));
    qb_plan_get_terms(reader, loader->is_pool, job);
    job->array = qb_record_find_array(planner, job->key);
    if (!qb_require(reader, entries > 0 && has_free_keys(planner, job),
                    "a job is listed twice or out of range"))
        return QBID_OK;
    qb_record_add(planner, job);
    qb_graph_enter(&planner->graph, job->name, job->tasks);
    if (qb_get_u8(reader))
        QB_TRY(get_running(loader, job));
    QB_TRY(get_waiter(loader, job->key, job->name, &job->waiter));
    qb_require(reader, !job->waiter || (!job->run && !job->array),
               "a job has dependencies that it cannot have");
    return QBID_OK;
}

static qbid_status_t get_proposal(const qb_plan_loader_t *loader)
{
    qbid_planner_t *planner = loader->planner;
    uint64_t key = qb_get_u64(loader->reader);
    const qb_plan_job_t *job = qb_record_find_job(planner, key);
    if (!qb_require(loader->reader,
                    job && !job->run &&
                        !qb_table_find(&planner->proposals, key),
                    "a proposal is for no waiting job") ||
        !job)
        return QBID_OK;
    qb_plan_run_t *run = NULL;
    QB_TRY(get_run(loader, job, key, &run));
    if (!qb_table_reserve(&planner->proposals, 1))
        return qb_fail_memory(loader->err);
    if (run)
        qb_plan_put(&planner->proposals, key, run);
    return QBID_OK;
}

/* No two records of an array share a key, and none is without records. */
static bool are_arrays_whole(const qbid_planner_t *planner)
{
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job) {
        const qb_plan_job_t *before =
            job->array ? qb_record_in_array(qb_tree_floor(
                             &job->array->waiting,
                             &(qb_tree_key_t){.tie = job->key - 1}))
                       : NULL;
        if (before && job->key - before->key < before->tasks)
            return false;
    }
    for (const qb_tree_node_t *node = planner->arrays.first; node;
         node = qb_tree_next(node))
        if (qb_tree_record(node, qb_plan_array_t, node)->records == 0)
            return false;
    return true;
}

qbid_status_t qb_plan_load_jobs(const qb_plan_loader_t *loader)
{
    qb_reader_t *reader = loader->reader;
    qbid_planner_t *planner = loader->planner;
    size_t count = loader->is_pool
                       ? 0
                       : qb_get_count(reader, LEAST_ARRAY_SIZE, UINT32_MAX);
    for (size_t i = 0; i < count && !reader->problem; i++)
        QB_TRY(get_array(loader));
    count = qb_get_count(reader, LEAST_JOB_SIZE, UINT32_MAX);
    for (size_t i = 0; i < count && !reader->problem; i++)
        QB_TRY(get_job(loader));
    if (!qb_require(reader, are_arrays_whole(planner),
                    "an array's tasks are out of place"))
        return QBID_OK;
    if (!qb_get_graph(reader, loader->is_pool, &planner->graph))
        return qb_fail_memory(loader->err);
    QB_PLAN_EACH (&planner->jobs, qb_plan_job_t, job) {
        if (job->run)
            continue;
        job->history.awaits = !qb_graph_is_free(qb_waiter_of(job));
        qb_order_enter(planner, job);
    }
    while (!loader->is_pool && qb_get_u8(reader))
        QB_TRY(get_proposal(loader));
    return QBID_OK;
}
