#include "workload/record.h"

#include "core/collections/array.h"
#include "trace/reader.h"

#include <float.h>

qb_workload_job_t *qb_workload_append(qbid_workload_t *workload)
{
    if (!qb_reserve(workload->jobs, workload->capacity, workload->count + 1))
        return NULL;
    qb_workload_job_t *job = &workload->jobs[workload->count++];
    *job = (qb_workload_job_t){.id = "", .tasks = 1, .ending = QBID_ENDED};
    job->submit = job->eligible = job->start = job->end = NAN;
    job->run_time = job->cpu_time = NAN;
    job->requested = job->requested_cpu_time = NAN;
    job->memory = job->given_memory = job->used_memory = NAN;
    job->requested_cpus = job->nodes = job->gpus = NAN;
    job->given_cpus = job->given_nodes = job->given_gpus = NAN;
    return job;
}

/* `trace` is NULL for a job of the host's, whose names need no decoding. */
static const char *decode(const qbid_workload_hooks_t *hooks,
                          const qbid_trace_t *trace, const char *name)
{
    const char *byte = name;
    while (*byte && (unsigned char)*byte < 0x80)
        byte++;
    if (!*byte || !trace || !hooks->decode)
        return name;
    const char *text =
        hooks->decode(name, trace->name, trace->info.line, hooks->data);
    return text && strlen(text) <= QBID_MAX_TEXT ? text : name;
}

static bool keep_texts(qbid_workload_t *workload,
                       const qbid_workload_hooks_t *hooks,
                       const qbid_trace_t *trace, const qbid_job_t *job,
                       qb_workload_job_t *record)
{
    for (size_t i = 0; i < QB_WORKLOAD_TEXT_FIELDS; i++) {
        const qb_workload_text_field_t *field = &qb_workload_text_fields[i];
        const char *text = qb_job_text(job, field->field);
        void *number = (char *)record + field->offset;
        if (*text &&
            !qb_names_add(&workload->texts, decode(hooks, trace, text), number))
            return false;
    }
    const char *id = decode(hooks, trace, qb_job_text(job, QBID_JOB_ID));
    record->id = qb_arena_copy(&workload->ids, id, strlen(id));
    const char *user = decode(hooks, trace, qb_job_text(job, QBID_JOB_USER));
    return record->id && qb_names_add(&workload->users, user, &record->user);
}

static bool keep_requests(qbid_workload_t *workload, const qbid_job_t *job,
                          qb_workload_job_t *record)
{
    char
        list[QBID_MAX_REQUESTS * (QBID_MAX_RESOURCE_NAME + QB_NUMBER_SIZE + 2)];
    char *end = list;
    for (size_t i = 0; i < job->request_count; i++) {
        const qb_job_request_t *request = &job->requests[i];
        double amount = request->amount;
        if (request->scope == QBID_PER_NODE && record->nodes > 0)
            amount *= record->nodes;
        char number[QB_NUMBER_SIZE];
        end = stpcpy(stpcpy(end, i ? "," : ""), request->name);
        end = stpcpy(stpcpy(end, "="), qb_format_number(number, amount));
    }
    return end == list ||
           qb_names_add(&workload->texts, list, &record->requests);
}

static double limit_of(const qbid_job_t *job, qbid_job_number_t field)
{
    return job->unlimited >> field & 1 ? INFINITY
                                       : qb_job_number(job, field, NAN);
}

static double present(const qbid_outcome_t *outcome, uint32_t bit, double value)
{
    return outcome->present & bit ? value : NAN;
}

static double amount_of(const qbid_outcome_t *outcome, uint32_t bit,
                        double value)
{
    return outcome->present & bit && value > 0 ? value : NAN;
}

/* A count above 0 stays so. */
static float narrow(double count)
{
    return count > 0 && count < FLT_MIN ? FLT_MIN : (float)count;
}

static void keep_numbers(const qbid_job_t *job, const qbid_outcome_t *outcome,
                         qb_workload_job_t *record)
{
    record->ending = (uint8_t)outcome->ending;
    record->out_of_memory = outcome->present & QBID_OUTCOME_OUT_OF_MEMORY;
    record->task = outcome->task;
    record->submit = outcome->submit;
    record->eligible =
        present(outcome, QBID_OUTCOME_ELIGIBLE, outcome->eligible);
    record->start = present(outcome, QBID_OUTCOME_START, outcome->start);
    record->end = present(outcome, QBID_OUTCOME_END, outcome->end);
    record->run_time =
        present(outcome, QBID_OUTCOME_RUN_TIME, outcome->run_time);
    record->cpu_time =
        present(outcome, QBID_OUTCOME_CPU_TIME, outcome->cpu_time);
    record->given_cpus =
        narrow(amount_of(outcome, QBID_OUTCOME_CPUS, outcome->cpus));
    record->given_nodes =
        narrow(amount_of(outcome, QBID_OUTCOME_NODES, outcome->nodes));
    record->given_gpus =
        narrow(amount_of(outcome, QBID_OUTCOME_GPUS, outcome->gpus));
    record->given_memory =
        amount_of(outcome, QBID_OUTCOME_GIVEN_MEMORY, outcome->given_memory);
    record->used_memory =
        amount_of(outcome, QBID_OUTCOME_MEMORY, outcome->memory);

    record->requested = limit_of(job, QBID_JOB_WALL_TIME);
    record->requested_cpu_time = limit_of(job, QBID_JOB_CPU_TIME);
    record->requested_cpus = narrow(qb_job_number(job, QBID_JOB_CPUS, NAN));
    record->nodes =
        narrow(qb_job_number(job, QBID_JOB_NODES, record->given_nodes));
    record->gpus =
        narrow(qb_job_number(job, QBID_JOB_GPUS, record->given_gpus));
    record->memory = qb_job_number(job, QBID_JOB_MEMORY, record->given_memory);
    record->tasks = (uint32_t)qb_job_number(job, QBID_JOB_TASKS, 1);
    record->exclusive =
        job->details && qbid_job_number(job, QBID_JOB_EXCLUSIVE, 0) > 0;
}

/* What a trace knows of its last job, beyond the job and its outcome. */
static bool keep_extras(qbid_workload_t *workload,
                        const qbid_workload_hooks_t *hooks, qbid_trace_t *trace,
                        qb_workload_job_t *record)
{
    record->requested_cpus = narrow(trace->held.requested_cpus);
    record->resized = trace->held.resized;
    const char *nodes = qb_node_list_spell(&trace->held.nodes);
    return nodes && (!*nodes ||
                     qb_names_add(&workload->texts, decode(hooks, trace, nodes),
                                  &record->node_list));
}

bool qb_workload_record(qbid_workload_t *workload,
                        const qbid_workload_hooks_t *hooks, qbid_trace_t *trace,
                        const qbid_job_t *job, const qbid_outcome_t *outcome)
{
    qb_workload_job_t *record = qb_workload_append(workload);
    if (!record)
        return false;
    keep_numbers(job, outcome, record);
    return keep_texts(workload, hooks, trace, job, record) &&
           keep_requests(workload, job, record) &&
           (!trace || keep_extras(workload, hooks, trace, record));
}
