#include "plan/state/fields.h"

#include "core/collections/hash.h"
#include "core/error.h"

#include <inttypes.h>

#define ASK_SIZE 20

static qbid_status_t refuse(const qb_plan_loader_t *loader, uint64_t key,
                            const char *what, const char *name)
{
    return qb_fail(loader->err, QBID_ERR_REFUSED,
                   "job %" PRIu64
                   " needs the %s '%.127s', which the new cluster lacks",
                   key, what, name);
}

static int64_t get_units(qb_reader_t *reader)
{
    uint64_t units = qb_get_u64(reader);
    return qb_require(reader, units <= (uint64_t)QB_ENDLESS,
                      "an amount is out of range")
               ? (int64_t)units
               : 0;
}

qbid_status_t qb_plan_get_request(const qb_plan_loader_t *loader, uint64_t key,
                                  qb_request_t *request)
{
    qb_reader_t *reader = loader->reader;
    const qb_machine_t *machine = &loader->planner->machine;
    request->nodes = qb_get_u32(reader);
    request->processes = qb_get_u32(reader);
    request->exclusive = qb_get_u8(reader);
    request->unknown_power = qb_get_u8(reader);
    request->features = qb_get_text(reader);
    request->reservation = qb_get_text(reader);
    qb_request_ask(request, QB_CPU);
    for (size_t count = qb_get_count(reader, ASK_SIZE, QB_MAX_ASKS); count > 0;
         count--) {
        uint32_t saved = qb_get_u32(reader);
        if (!qb_require(reader, saved < loader->saved->resource_count,
                        "a job needs no known resource"))
            break;
        const char *name = loader->saved->resources[saved].name;
        uint32_t resource = qb_cluster_find_resource(machine->cluster, name);
        if (resource == QB_NONE)
            return refuse(loader, key, "resource", name);
        qb_ask_t *ask = qb_request_ask(request, resource);
        ask->in_all = get_units(reader);
        ask->per_node = get_units(reader);
    }
    qb_require(reader,
               request->asks[0].in_all + request->asks[0].per_node > 0 &&
                   request->nodes <= QB_MAX_CPUS &&
                   request->processes <= QB_MAX_CPUS,
               "a job's size is out of range");
    return QBID_OK;
}

void qb_plan_get_pool_request(qb_reader_t *reader, qb_request_t *request)
{
    qb_request_ask(request, QB_CPU)->in_all =
        (int64_t)qb_get_within(reader, 1, QB_MAX_CPUS * QB_THOUSANDTHS);
    int64_t power =
        (int64_t)qb_get_within(reader, 0, QB_MAX_WATTS * QB_THOUSANDTHS);
    if (power > 0)
        qb_request_ask(request, QB_POWER)->in_all = power;
}

qbid_status_t qb_plan_get_partition(const qb_plan_loader_t *loader,
                                    uint64_t key, uint32_t *partition)
{
    uint32_t saved = qb_get_u32(loader->reader);
    if (saved == QB_NONE ||
        !qb_require(loader->reader, saved < loader->saved->partition_count,
                    "a job is in no known partition"))
        return QBID_OK;
    const char *name = loader->saved->partitions[saved].is.name;
    *partition = qb_cluster_index(
        &loader->planner->machine.cluster->partition_index, qb_hash_text(name));
    return *partition == QB_NONE ? refuse(loader, key, "partition", name)
                                 : QBID_OK;
}

static void get_row(const qb_plan_loader_t *loader, int64_t *row)
{
    const qb_machine_t *machine = &loader->planner->machine;
    for (uint32_t i = 0; i < loader->saved->resource_count; i++) {
        if (!loader->saved->resources[i].on_nodes)
            continue;
        int64_t units = get_units(loader->reader);
        uint32_t resource =
            loader->saved == machine->cluster
                ? i
                : qb_cluster_find_resource(machine->cluster,
                                           loader->saved->resources[i].name);
        if (resource != QB_NONE && machine->column_of[resource] != QB_NO_COLUMN)
            row[machine->column_of[resource]] = units;
    }
}

qbid_status_t qb_plan_get_claim(const qb_plan_loader_t *loader, uint64_t key,
                                qb_claim_t *claim)
{
    qb_reader_t *reader = loader->reader;
    qbid_planner_t *planner = loader->planner;
    const qb_machine_t *machine = &planner->machine;
    size_t count = qb_get_count(reader, sizeof(uint32_t) + sizeof(uint64_t),
                                loader->saved->node_count);
    if (machine->nodes && !loader->saved->node_count)
        return qb_fail(loader->err, QBID_ERR_REFUSED,
                       "job %" PRIu64
                       " runs in a pool, and so on none of the new nodes",
                       key);
    if (count && !qb_claim_reserve(&planner->timeline, claim, count))
        return qb_fail_memory(loader->err);
    uint64_t *seen = planner->node_sets + machine->words;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = qb_get_u32(reader);
        if (!qb_require(reader, node < loader->saved->node_count,
                        "a job is on no known node"))
            return QBID_OK;
        const char *name = loader->saved->nodes[node].name;
        if (qbid_cluster_find_node(machine->cluster, name, &node, NULL) !=
            QBID_OK)
            return refuse(loader, key, "node", name);
        qb_require(reader, !qb_bits_has(seen, node), "a job has a node twice");
        qb_bits_set(seen, node, true);
        claim->nodes[i] = node;
        get_row(loader, claim->amounts + i * machine->width);
    }
    for (size_t i = 0; i < count; i++)
        qb_bits_set(seen, claim->nodes[i], false);
    return QBID_OK;
}

void qb_plan_get_history(qb_reader_t *reader, qb_plan_history_t *history)
{
    history->serial = qb_get_serial(reader);
    history->submit = qb_get_time(reader);
    history->ready = qb_get_time(reader);
    history->held = qb_get_unbounded(reader, -QBID_MAX_TIME, QBID_MAX_TIME);
    history->deferred =
        qb_get_unbounded(reader, -QB_MAX_MAGNITUDE, QBID_MAX_TIME);
    uint8_t flags = qb_get_u8(reader);
    history->has_priority = flags & QB_PLAN_HAS_PRIORITY;
    history->is_sample = flags & QB_PLAN_IS_SAMPLE;
    history->priority = qb_get_time(reader);
    history->weight =
        qb_get_within(reader, 1 / QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    history->site_factor = qb_get_time(reader);
}

static void get_rising(qb_reader_t *reader, float *values, size_t count)
{
    qb_get_f32s(reader, values, count);
    for (size_t i = 0; i < count; i++)
        qb_require(reader, values[i] >= (i ? values[i - 1] : 0),
                   "a forecast's quantiles fall");
}

static void get_forecast(qb_reader_t *reader, qbid_forecast_t *forecast)
{
    forecast->wall_time = qb_get_within(reader, 0, QB_PLAN_LARGEST);
    forecast->mean = qb_get_within(reader, 0, QB_LONGEST_RUN);
    forecast->mean_inverse = qb_get_within(reader, 1 / QB_LONGEST_RUN, 1);
    forecast->knots =
        (uint32_t)qb_get_count(reader, 2 * sizeof(float), QB_FORECAST_KNOTS);
    get_rising(reader, forecast->levels, forecast->knots);
    get_rising(reader, forecast->times, forecast->knots);
}

static void get_score(qb_reader_t *reader, qb_plan_score_t *score)
{
    score->priority = qb_get_f64(reader);
    score->weight = qb_get_amount(reader);
    score->timed = qb_get_u8(reader);
    if (score->timed)
        qb_get_f32s(reader, score->satisfaction, QB_SCORE_KNOTS);
}

void qb_plan_get_terms(qb_reader_t *reader, bool is_pool, qb_plan_job_t *job)
{
    job->request = qb_get_unbounded(reader, 0, QB_MAX_MAGNITUDE);
    job->deadline =
        qb_get_unbounded(reader, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    if (is_pool) {
        job->history.submit = qb_get_time(reader);
        job->history.ready = qb_get_time(reader);
    }
    get_score(reader, &job->score);
    get_forecast(reader, &job->forecast);
    job->forecast.limit = isinf(job->request) ? 0 : job->request;
}
