#include "cluster/timeline/request.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "core/numeric.h"
#include "job/job.h"

#include <string.h>

enum {
    CPU,
    GPU,
    MEMORY,
    DISK,
    POWER,
    STANDARD
};

static const struct {
    const char *name;
    qbid_job_number_t field;
} standard[STANDARD] = {
    {"cpu", QBID_JOB_CPUS},      {"gpu", QBID_JOB_GPUS},
    {"memory", QBID_JOB_MEMORY}, {"disk", QBID_JOB_DISK},
    {"power", QBID_JOB_POWER},
};

/* The job's words on the standard resources, by scope. */
typedef struct qb_request_draft {
    double amounts[STANDARD][2];
    double typed_gpus[2];
    double nodes;
} qb_request_draft_t;

qb_ask_t *qb_request_ask(qb_request_t *request, uint32_t resource)
{
    qb_ask_t *ask = request->asks;
    const qb_ask_t *end = ask + request->count;
    while (ask < end && ask->resource < resource)
        ask++;
    if (ask == end || ask->resource != resource) {
        memmove(ask + 1, ask, (size_t)(end - ask) * sizeof *ask);
        *ask = (qb_ask_t){.resource = resource};
        request->count++;
    }
    return ask;
}

static void put(const qb_machine_t *machine, qb_request_t *request,
                uint32_t resource, const double amounts[2])
{
    double scale = machine->cluster->resources[resource].scale;
    qb_ask_t *ask = qb_request_ask(request, resource);
    ask->in_all = qb_units_needed(amounts[QBID_PER_JOB], scale);
    ask->per_node = qb_units_needed(amounts[QBID_PER_NODE], scale);
}

static qbid_status_t take_named(const qb_machine_t *machine,
                                const qb_job_request_t *named,
                                qb_request_draft_t *draft,
                                qb_request_t *request, qbid_error_t *err)
{
    for (size_t i = 0; i < STANDARD; i++) {
        if (strcmp(named->name, standard[i].name) == 0) {
            draft->amounts[i][named->scope] = named->amount;
            return QBID_OK;
        }
    }
    uint32_t resource = QB_NONE;
    qbid_status_t status =
        qb_cluster_need_resource(machine->cluster, named->name, &resource,
                                 machine->described ? err : NULL);
    if (status != QBID_OK)
        return machine->described ? status : QBID_OK;
    double amounts[2] = {0};
    amounts[named->scope] = named->amount;
    put(machine, request, resource, amounts);
    if (machine->cluster->resources[resource].is_gpu_type) {
        draft->typed_gpus[named->scope] += named->amount;
        qb_request_ask(request, machine->gpu);
    }
    return QBID_OK;
}

/* An amount for each node, beside the amount in all, tells the nodes. */
static double count_nodes(const qbid_job_t *job,
                          const qb_request_draft_t *draft, double processes)
{
    if (qb_job_has(job, QBID_JOB_NODES))
        return ceil(job->numbers[QBID_JOB_NODES]);
    const double pairs[][2] = {
        {processes, qbid_job_number(job, QBID_JOB_PROCESSES_PER_NODE, 0)},
        {draft->amounts[CPU][QBID_PER_JOB], draft->amounts[CPU][QBID_PER_NODE]},
        {draft->amounts[GPU][QBID_PER_JOB],
         qb_max(draft->amounts[GPU][QBID_PER_NODE],
                draft->typed_gpus[QBID_PER_NODE])},
    };
    for (size_t i = 0; i < QB_COUNT(pairs); i++)
        if (pairs[i][0] > 0 && pairs[i][1] > 0)
            return ceil(pairs[i][0] / pairs[i][1]);
    return 0;
}

/* Leaves each amount said once, and of the GPUs those of no type. */
static void settle(qb_request_draft_t *draft, const qb_machine_t *machine)
{
    double nodes = qb_max(draft->nodes, 1);
    for (size_t i = 0; i < STANDARD; i++)
        if (draft->amounts[i][QBID_PER_NODE] > 0)
            draft->amounts[i][QBID_PER_JOB] = 0;
    double *cpus = draft->amounts[CPU];
    if (cpus[QBID_PER_NODE] == 0 && machine->nodes && nodes > 1)
        cpus[QBID_PER_JOB] = qb_max(cpus[QBID_PER_JOB], nodes);
    if (cpus[QBID_PER_NODE] == 0 && cpus[QBID_PER_JOB] == 0)
        cpus[QBID_PER_JOB] = 1;
    double *gpus = draft->amounts[GPU];
    const double *typed = draft->typed_gpus;
    gpus[QBID_PER_JOB] -= typed[QBID_PER_JOB] + typed[QBID_PER_NODE] * nodes;
    gpus[QBID_PER_NODE] -=
        typed[QBID_PER_NODE] + floor(typed[QBID_PER_JOB] / nodes);
}

static qbid_status_t take_standard(const qb_machine_t *machine,
                                   const qb_request_draft_t *draft,
                                   qb_request_t *request, qbid_error_t *err)
{
    for (size_t i = 0; i < STANDARD; i++) {
        const double *amounts = draft->amounts[i];
        if (amounts[QBID_PER_JOB] <= 0 && amounts[QBID_PER_NODE] <= 0)
            continue;
        uint32_t resource =
            i == CPU
                ? QB_CPU
                : qb_cluster_find_resource(machine->cluster, standard[i].name);
        if (resource != QB_NONE)
            put(machine, request, resource, amounts);
        else if (i == GPU && machine->nodes)
            return qb_fail(err, QBID_ERR_REFUSED,
                           "it needs GPUs, and no node has any 'gpu'");
    }
    return QBID_OK;
}

static uint32_t as_count(double count)
{
    return (uint32_t)qb_min(count, QB_MAX_CPUS);
}

qbid_status_t qb_request_of(const qb_machine_t *machine, const qbid_job_t *job,
                            double watts_per_cpu, qb_request_t *request,
                            qbid_error_t *err)
{
    qb_request_draft_t draft = {0};
    *request = (qb_request_t){
        .features = "", .reservation = "", .asks = request->asks};
    for (size_t i = 0; i < STANDARD; i++)
        draft.amounts[i][QBID_PER_JOB] =
            qb_job_number(job, standard[i].field, 0);
    for (size_t i = 0; i < job->request_count; i++)
        QB_TRY(take_named(machine, &job->requests[i], &draft, request, err));
    double processes = qbid_job_number(job, QBID_JOB_PROCESSES, -1);
    if (processes == 0)
        processes = ceil(qb_max(draft.amounts[CPU][QBID_PER_JOB], 1));
    draft.nodes = count_nodes(job, &draft, processes);
    settle(&draft, machine);

    double *watts = draft.amounts[POWER];
    if (!qb_job_has(job, QBID_JOB_POWER) && watts[0] == 0 && watts[1] == 0) {
        request->unknown_power = watts_per_cpu == 0;
        for (size_t scope = 0; scope < 2; scope++)
            watts[scope] = draft.amounts[CPU][scope] * watts_per_cpu;
    }
    request->nodes = as_count(draft.nodes);
    if (machine->described)
        request->reservation = qb_job_text(job, QBID_JOB_RESERVATION);
    if (machine->nodes) {
        request->processes = as_count(qb_max(processes, 0));
        request->exclusive = qbid_job_number(job, QBID_JOB_EXCLUSIVE, 0) > 0;
        request->features = qb_job_text(job, QBID_JOB_FEATURES);
    }
    return take_standard(machine, &draft, request, err);
}

uint64_t qb_request_hash(const qb_request_t *request)
{
    uint64_t hash = (uint64_t)request->nodes << 32 | request->processes;
    hash = qb_hash_add(qb_hash_mix(hash),
                       2U * request->exclusive + request->unknown_power);
    if (*request->features || *request->reservation)
        hash = qb_hash_add(qb_hash_add(hash, qb_hash_text(request->features)),
                           qb_hash_text(request->reservation));
    for (size_t i = 0; i < request->count; i++) {
        const qb_ask_t *ask = &request->asks[i];
        hash = qb_hash_add(hash, ask->resource);
        hash = qb_hash_add(hash, (uint64_t)ask->in_all);
        hash = qb_hash_add(hash, (uint64_t)ask->per_node);
    }
    return hash;
}
