#include "workload/workload.h"

#include "core/record.h"
#include "core/text/span.h"
#include "job/job.h"
#include "job/outcome.h"
#include "trace/entry.h"

#include <inttypes.h>
#include <stdlib.h>

#define QB_WORKLOAD_INFO_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_workload_info_t, time_zone)
#define QB_WORKLOAD_SKIPS_SIZE_1_1 QB_SIZE_THROUGH(qbid_workload_skips_t, first)

const qb_workload_text_field_t
    qb_workload_text_fields[QB_WORKLOAD_TEXT_FIELDS] = {
        {QBID_JOB_GROUP, offsetof(qb_workload_job_t, group)},
        {QBID_JOB_PROJECT, offsetof(qb_workload_job_t, project)},
        {QBID_JOB_QUEUE, offsetof(qb_workload_job_t, queue)},
        {QBID_JOB_NAME, offsetof(qb_workload_job_t, name)},
        {QBID_JOB_EXECUTABLE, offsetof(qb_workload_job_t, executable)},
        {QBID_JOB_QOS, offsetof(qb_workload_job_t, qos)},
        {QBID_JOB_FEATURES, offsetof(qb_workload_job_t, features)},
        {QBID_JOB_RESERVATION, offsetof(qb_workload_job_t, reservation)},
};

void qb_workload_release(qbid_workload_t *workload)
{
    for (size_t i = 0; i < workload->original_count; i++)
        qbid_job_free(workload->originals[i]);
    free(workload->originals);
    free(workload->jobs);
    qb_arena_release(&workload->ids);
    qb_names_release(&workload->users);
    qb_names_release(&workload->texts);
    qb_names_release(&workload->warnings);
    qb_names_release(&workload->ignored);
}

void qbid_workload_free(qbid_workload_t *workload)
{
    if (workload)
        qb_workload_release(workload);
    free(workload);
}

size_t qbid_workload_count(const qbid_workload_t *workload)
{
    return workload ? workload->count : 0;
}

qbid_status_t qbid_workload_info(const qbid_workload_t *workload,
                                 qbid_workload_info_t *info, qbid_error_t *err)
{
    if (!workload)
        return qb_fail_null(err);
    QB_TRY(
        qb_record_check(info, QB_WORKLOAD_INFO_SIZE_1_1, "workload info", err));
    qb_record_write(info, &workload->info, sizeof workload->info);
    return QBID_OK;
}

qbid_status_t qbid_workload_skips(const qbid_workload_t *workload, size_t index,
                                  qbid_workload_skips_t *skips,
                                  qbid_error_t *err)
{
    if (!workload)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(skips, QB_WORKLOAD_SKIPS_SIZE_1_1, "workload skips",
                           err));
    if (index >= workload->skip_count)
        return QBID_DONE;
    qb_record_write(skips, &workload->skips[index], sizeof *workload->skips);
    return QBID_OK;
}

void qb_workload_count_skips(qbid_workload_t *workload,
                             qbid_skip_reason_t reason, uint64_t count,
                             const char *pattern, ...)
{
    size_t i = 0;
    while (i < workload->skip_count &&
           workload->skips[i].reason != (int32_t)reason)
        i++;
    qbid_workload_skips_t *skips = &workload->skips[i];
    if (i == workload->skip_count) {
        workload->skip_count++;
        *skips = (qbid_workload_skips_t){.reason = (int32_t)reason};
        va_list args;
        va_start(args, pattern);
        qb_vformat(skips->first, sizeof skips->first, pattern, args);
        va_end(args);
    }
    skips->count += count;
}

const char *qbid_workload_warning(const qbid_workload_t *workload, size_t index)
{
    bool exists = workload && index < workload->warnings.count;
    return exists ? workload->warnings.items[index] : NULL;
}

const char *qbid_workload_ignored_column(const qbid_workload_t *workload,
                                         size_t index)
{
    bool exists = workload && index < workload->ignored.count;
    return exists ? workload->ignored.items[index] : NULL;
}

const char *qbid_workload_user(const qbid_workload_t *workload, size_t number)
{
    bool exists = workload && number < workload->users.count;
    return exists ? workload->users.items[number] : NULL;
}

static qbid_status_t set_number(qbid_job_t *job, qbid_job_number_t field,
                                double value, qbid_error_t *err)
{
    if (isinf(value))
        return qbid_job_set_unlimited(job, field, err);
    return isnan(value) ? QBID_OK : qbid_job_set_number(job, field, value, err);
}

static qbid_status_t set_text(qbid_job_t *job, qbid_job_text_t field,
                              const char *text, qbid_error_t *err)
{
    return *text ? qb_job_set_bytes(job, field, text, strlen(text), err)
                 : QBID_OK;
}

static qbid_status_t set_requests(qbid_job_t *job, const char *list,
                                  qbid_error_t *err)
{
    for (qb_span_t rest = qb_span_of(list); rest.length;) {
        qb_span_t amount = qb_span_take(&rest, ',');
        qb_span_t name = qb_span_take(&amount, '=');
        char text[QBID_MAX_RESOURCE_NAME + 1];
        *(char *)mempcpy(text, name.text, name.length) = '\0';
        double value = 0;
        qb_span_number(amount, &value);
        QB_TRY(qbid_job_set_request(job, text, value, QBID_PER_JOB, err));
    }
    return QBID_OK;
}

static void exchange(qbid_job_t *a, qbid_job_t *b)
{
    qbid_job_t previous = *a;
    *a = *b;
    *b = previous;
}

qbid_status_t qb_workload_fill(const qbid_workload_t *workload,
                               const qb_workload_job_t *job, qbid_job_t *out,
                               qbid_error_t *err)
{
    qbid_job_reset(out);
    if (job->original) {
        qbid_job_t *copy = NULL;
        QB_TRY(
            qbid_job_clone(workload->originals[job->original - 1], &copy, err));
        exchange(out, copy);
        qbid_job_free(copy);
    } else {
        QB_TRY(
            set_requests(out, qb_workload_text(workload, job->requests), err));
    }
    float cpus =
        isnan(job->requested_cpus) ? job->given_cpus : job->requested_cpus;
    QB_TRY(set_number(out, QBID_JOB_CPUS, cpus, err));
    QB_TRY(set_number(out, QBID_JOB_WALL_TIME, job->requested, err));
    QB_TRY(set_number(out, QBID_JOB_CPU_TIME, job->requested_cpu_time, err));
    QB_TRY(set_number(out, QBID_JOB_NODES, job->nodes, err));
    QB_TRY(set_number(out, QBID_JOB_GPUS, job->gpus, err));
    QB_TRY(set_number(out, QBID_JOB_MEMORY, job->memory, err));
    QB_TRY(set_number(out, QBID_JOB_EXCLUSIVE, job->exclusive ? 1 : NAN, err));
    QB_TRY(set_text(out, QBID_JOB_ID, job->id, err));
    QB_TRY(set_text(out, QBID_JOB_USER, qb_workload_user(workload, job->user),
                    err));
    for (size_t i = 0; i < QB_WORKLOAD_TEXT_FIELDS; i++) {
        const qb_workload_text_field_t *text = &qb_workload_text_fields[i];
        const uint32_t *number =
            (const void *)((const char *)job + text->offset);
        QB_TRY(set_text(out, text->field, qb_workload_text(workload, *number),
                        err));
    }
    return QBID_OK;
}

qbid_status_t qb_workload_set_task_id(const qb_workload_job_t *job,
                                      qbid_job_t *out, qbid_error_t *err)
{
    if (job->task == 0)
        return QBID_OK;
    char id[80];
    qb_format(id, sizeof id, "%.64s#%" PRIu32, job->id, job->task);
    return set_text(out, QBID_JOB_ID, id, err);
}

qbid_outcome_t qb_workload_outcome(const qb_workload_job_t *job)
{
    qbid_outcome_t outcome = {
        .size = sizeof outcome,
        .present = job->out_of_memory ? QBID_OUTCOME_OUT_OF_MEMORY : 0,
        .ending = job->ending,
        .task = job->task,
    };
    uint32_t *bits = &outcome.present;
    double start = isnan(job->run_time) ? job->start : qb_workload_start(job);
    outcome.submit = qb_outcome_note(bits, QBID_OUTCOME_SUBMIT, job->submit);
    outcome.eligible =
        qb_outcome_note(bits, QBID_OUTCOME_ELIGIBLE, job->eligible);
    outcome.start = qb_outcome_note(bits, QBID_OUTCOME_START, start);
    outcome.end = qb_outcome_note(bits, QBID_OUTCOME_END, qb_workload_end(job));
    outcome.run_time =
        qb_outcome_note(bits, QBID_OUTCOME_RUN_TIME, job->run_time);
    outcome.cpu_time =
        qb_outcome_note(bits, QBID_OUTCOME_CPU_TIME, job->cpu_time);
    outcome.cpus = qb_outcome_note(bits, QBID_OUTCOME_CPUS, job->given_cpus);
    outcome.nodes = qb_outcome_note(bits, QBID_OUTCOME_NODES, job->given_nodes);
    outcome.gpus = qb_outcome_note(bits, QBID_OUTCOME_GPUS, job->given_gpus);
    outcome.given_memory =
        qb_outcome_note(bits, QBID_OUTCOME_GIVEN_MEMORY, job->given_memory);
    outcome.memory =
        qb_outcome_note(bits, QBID_OUTCOME_MEMORY, job->used_memory);
    return outcome;
}

qbid_status_t qbid_workload_job(const qbid_workload_t *workload, size_t index,
                                qbid_job_t *job, qbid_outcome_t *outcome,
                                qbid_error_t *err)
{
    if (!workload)
        return qb_fail_null(err);
    if (outcome)
        QB_TRY(qb_record_check(outcome, QB_OUTCOME_SIZE_1_0, "outcome", err));
    if (index >= workload->count)
        return QBID_DONE;
    if (job) {
        qbid_job_t *filled = NULL;
        QB_TRY(qbid_job_new(&filled, err));
        qbid_status_t status =
            qb_workload_fill(workload, &workload->jobs[index], filled, err);
        if (status == QBID_OK)
            exchange(job, filled);
        qbid_job_free(filled);
        QB_TRY(status);
    }
    if (outcome) {
        qbid_outcome_t ours = qb_workload_outcome(&workload->jobs[index]);
        qb_outcome_write(outcome, &ours);
    }
    return QBID_OK;
}
