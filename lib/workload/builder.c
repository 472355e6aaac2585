#include "workload/builder.h"

#include "core/collections/array.h"
#include "core/options/options.h"
#include "core/record.h"
#include "job/outcome.h"
#include "trace/reader.h"
#include "trace/table/columns.h"
#include "workload/record.h"

#include <inttypes.h>
#include <stdlib.h>

#define QB_WORKLOAD_HOOKS_SIZE_1_1 \
    QB_SIZE_THROUGH(qbid_workload_hooks_t, progress)
#define JOBS_BETWEEN_REPORTS 4096

/* The numbers of a job that a record holds. */
#define RECORDED_NUMBERS                                                \
    (1U << QBID_JOB_CPUS | 1U << QBID_JOB_NODES | 1U << QBID_JOB_GPUS | \
     1U << QBID_JOB_MEMORY | 1U << QBID_JOB_WALL_TIME |                 \
     1U << QBID_JOB_CPU_TIME)

static qbid_status_t copy_options(const qbid_options_t *options,
                                  qbid_options_t **out, qbid_error_t *err)
{
    qb_trace_settings_t settings;
    QB_TRY(qb_trace_read_options(options, &settings, err));
    QB_TRY(qbid_options_new(out, err));
    for (size_t i = 0; options && i < options->count; i++)
        QB_TRY(qbid_options_set(*out, options->settings[i].name,
                                options->settings[i].value, err));
    return QBID_OK;
}

qbid_status_t qbid_workload_builder_new(const qbid_options_t *options,
                                        const qbid_workload_hooks_t *hooks,
                                        qbid_workload_builder_t **out,
                                        qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_workload_builder_t *builder = calloc(1, sizeof *builder);
    if (!builder)
        return qb_fail_memory(err);
    qbid_status_t status = copy_options(options, &builder->options, err);
    if (status == QBID_OK && hooks)
        status = qb_record_read(&builder->hooks, sizeof builder->hooks, hooks,
                                QB_WORKLOAD_HOOKS_SIZE_1_1, "hooks", err);
    if (status == QBID_OK)
        *out = builder;
    else
        qbid_workload_builder_free(builder);
    return status;
}

void qbid_workload_builder_free(qbid_workload_builder_t *builder)
{
    if (!builder)
        return;
    qb_workload_release(&builder->workload);
    qbid_options_free(builder->options);
    free(builder->sources);
    free(builder->columns);
    free(builder);
}

qbid_status_t
qbid_workload_builder_set_columns(qbid_workload_builder_t *builder,
                                  const char *columns, qbid_error_t *err)
{
    if (!builder || !columns)
        return qb_fail_null(err);
    return qb_columns_replace(&builder->columns, columns, err);
}

void qbid_workload_builder_set_time_zone(qbid_workload_builder_t *builder,
                                         qbid_time_zone_fn offset, void *data)
{
    if (builder)
        builder->zone = (qb_zone_t){offset, data};
}

void qb_workload_builder_undo(qbid_workload_builder_t *builder,
                              const qbid_workload_builder_t *before)
{
    qbid_workload_t *workload = &builder->workload;
    const qbid_workload_t *was = &before->workload;
    builder->source_count = before->source_count;
    builder->host_source = before->host_source;
    builder->empty_file = before->empty_file;
    workload->count = was->count;
    workload->info = was->info;
    workload->skip_count = was->skip_count;
    memcpy(workload->skips, was->skips, sizeof was->skips);
    qb_names_truncate(&workload->users, was->users.count);
    qb_names_truncate(&workload->texts, was->texts.count);
    qb_names_truncate(&workload->warnings, was->warnings.count);
    qb_names_truncate(&workload->ignored, was->ignored.count);
}

qbid_status_t qb_workload_warn(qbid_workload_t *workload, qbid_error_t *err,
                               const char *pattern, ...)
{
    char text[1024];
    va_list args;
    va_start(args, pattern);
    qb_vformat(text, sizeof text, pattern, args);
    va_end(args);
    return qb_names_add(&workload->warnings, text, NULL) ? QBID_OK
                                                         : qb_fail_memory(err);
}

static qbid_status_t add_source(qbid_workload_builder_t *builder,
                                const char *name, qbid_error_t *err)
{
    qbid_workload_t *workload = &builder->workload;
    const char *copy = qb_arena_copy(&workload->ids, name, strlen(name));
    if (!copy || !qb_names_add(&workload->texts, "", NULL) ||
        !qb_reserve(builder->sources, builder->source_capacity,
                    builder->source_count + 1))
        return qb_fail_memory(err);
    builder->sources[builder->source_count++] =
        (qb_workload_source_t){copy, QB_REPEATS_NONE};
    return QBID_OK;
}

static void note_format(qbid_workload_info_t *info, const char *format)
{
    bool mixed = *info->format && strcmp(info->format, format) != 0;
    qb_format(info->format, sizeof info->format, "%s",
              mixed ? "mixed" : format);
}

static qbid_status_t keep_job(qbid_workload_builder_t *builder,
                              qbid_trace_t *trace, const qbid_job_t *job,
                              const qbid_outcome_t *outcome, qbid_error_t *err)
{
    qbid_workload_t *workload = &builder->workload;
    if (workload->count == QBID_MAX_WORKLOAD_JOBS)
        return qb_fail_at(err, QBID_ERR_LIMIT,
                          ((qb_place_t){trace ? trace->name : NULL, 0, 0}),
                          "more than %d jobs", QBID_MAX_WORKLOAD_JOBS);
    if (!qb_workload_record(workload, &builder->hooks, trace, job, outcome))
        return qb_fail_memory(err);
    size_t source = trace ? builder->source_count : builder->host_source;
    workload->jobs[workload->count - 1].file = (uint32_t)source - 1;
    return QBID_OK;
}

/* Files with the same header are reported once. */
static qbid_status_t keep_columns(qbid_workload_t *workload,
                                  const qbid_trace_t *trace, qbid_error_t *err)
{
    size_t first = workload->ignored.count;
    for (size_t i = 0; i < trace->ignored.count; i++)
        if (!qb_names_add(&workload->ignored, trace->ignored.items[i], NULL))
            return qb_fail_memory(err);
    char headings[600];
    qb_names_list(&workload->ignored, first, headings, sizeof headings);
    if (*headings)
        QB_TRY(qb_workload_warn(
            workload, err, "%s: ignored the column%s %s", trace->name,
            workload->ignored.count > first + 1 ? "s" : "", headings));
    if (trace->accounts_are_users)
        return qb_workload_warn(
            workload, err,
            "no column gives the user, so the account stands in");
    return QBID_OK;
}

static qbid_status_t keep_facts(qbid_workload_builder_t *builder,
                                const qbid_trace_t *trace, qbid_error_t *err)
{
    qbid_workload_t *workload = &builder->workload;
    qbid_workload_info_t *info = &workload->info;
    const qbid_trace_info_t *read = &trace->info;
    note_format(info, read->format);
    info->cpus = qb_max(info->cpus, read->cpus);
    info->nodes = qb_max(info->nodes, read->nodes);
    info->relative_times |= read->relative_times;
    if (!*info->time_zone)
        memcpy(info->time_zone, read->time_zone, sizeof info->time_zone);
    for (int reason = 0; reason < QB_SKIP_REASONS; reason++) {
        const qbid_trace_skips_t *skips = &trace->skips[reason];
        if (skips->count)
            qb_workload_count_skips(workload, (qbid_skip_reason_t)reason,
                                    skips->count, "%s:%" PRIu64 ": %s",
                                    trace->name, skips->first_line,
                                    skips->first_cause);
    }
    QB_TRY(keep_columns(workload, trace, err));
    bool is_csv = strcmp(read->format, "csv") == 0;
    bool is_sacct = qb_span_starts(qb_span_of(read->format), "sacct");
    if (!is_csv)
        builder->sources[builder->source_count - 1].repeats =
            is_sacct ? QB_REPEATS_ANY : QB_REPEATS_EXACT;
    /* Schedulers end every line; people and spreadsheets may not. */
    if (trace->unterminated && !is_csv)
        return qb_workload_warn(
            workload, err,
            "%s: its last line has no line end, so it may be truncated",
            trace->name);
    return QBID_OK;
}

static qbid_status_t read_trace(qbid_workload_builder_t *builder,
                                qbid_trace_t *trace, qbid_job_t *job,
                                qbid_error_t *err)
{
    QB_TRY(add_source(builder, trace->name, err));
    const qbid_workload_hooks_t *hooks = &builder->hooks;
    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_status_t status;
    while ((status = qbid_trace_next(trace, job, &outcome, err)) == QBID_OK) {
        QB_TRY(keep_job(builder, trace, job, &outcome, err));
        if (hooks->progress &&
            builder->workload.count % JOBS_BETWEEN_REPORTS == 0)
            hooks->progress(builder->workload.count, hooks->data);
    }
    return status == QBID_DONE ? keep_facts(builder, trace, err) : status;
}

qbid_status_t qbid_workload_builder_add_trace(qbid_workload_builder_t *builder,
                                              qbid_trace_t *trace,
                                              qbid_error_t *err)
{
    if (!builder || !trace)
        return qb_fail_null(err);
    qbid_job_t *job = NULL;
    QB_TRY(qbid_job_new(&job, err));
    const qbid_workload_builder_t before = *builder;
    qbid_status_t status = read_trace(builder, trace, job, err);
    if (status != QBID_OK)
        qb_workload_builder_undo(builder, &before);
    qbid_job_free(job);
    return status;
}

static qbid_status_t keep_hosts_job(qbid_workload_builder_t *builder,
                                    const qbid_job_t *job,
                                    const qbid_outcome_t *outcome,
                                    qbid_error_t *err)
{
    qbid_workload_t *workload = &builder->workload;
    if (!builder->host_source) {
        QB_TRY(add_source(builder, "the host", err));
        builder->host_source = builder->source_count;
        note_format(&workload->info, "host");
    }
    QB_TRY(keep_job(builder, NULL, job, outcome, err));
    if (!(job->present & ~RECORDED_NUMBERS) && !job->dependency_count &&
        !job->request_count && !job->details &&
        !job->texts[QBID_JOB_STRATEGY].length)
        return QBID_OK;
    if (!qb_reserve(workload->originals, workload->original_capacity,
                    workload->original_count + 1))
        return qb_fail_memory(err);
    QB_TRY(qbid_job_clone(job, &workload->originals[workload->original_count],
                          err));
    workload->jobs[workload->count - 1].original =
        (uint32_t)++workload->original_count;
    return QBID_OK;
}

qbid_status_t qbid_workload_builder_add_job(qbid_workload_builder_t *builder,
                                            const qbid_job_t *job,
                                            const qbid_outcome_t *outcome,
                                            qbid_error_t *err)
{
    if (!builder || !job)
        return qb_fail_null(err);
    qbid_outcome_t ours;
    QB_TRY(qb_outcome_read(&ours, outcome, err));
    if (!(ours.present & QBID_OUTCOME_SUBMIT))
        return qb_fail(err, QBID_ERR_INVALID, "outcome: it has no submit time");
    if (ours.present & QBID_OUTCOME_START && ours.start < ours.submit)
        return qb_fail(err, QBID_ERR_INVALID,
                       "outcome: it starts %g s before it is submitted",
                       ours.submit - ours.start);
    const qbid_workload_builder_t before = *builder;
    qbid_status_t status = keep_hosts_job(builder, job, &ours, err);
    if (status != QBID_OK)
        qb_workload_builder_undo(builder, &before);
    else if (ours.submit < QB_EARLIEST_UNIX_TIME)
        builder->workload.info.relative_times = true;
    return status;
}

static qbid_status_t refuse_empty(const qbid_workload_builder_t *builder,
                                  qbid_error_t *err)
{
    const qbid_workload_skips_t *skips = builder->workload.skips;
    if (!builder->source_count && builder->empty_file)
        return qb_fail(err, QBID_ERR_FORMAT, "%s: the file is empty",
                       builder->empty_file);
    if (!builder->source_count && builder->workload.warnings.count)
        return qb_fail(err, QBID_ERR_FORMAT, "the log has no jobs; %s",
                       builder->workload.warnings.items[0]);
    qb_place_t place = {
        builder->source_count == 1 ? builder->sources->name : NULL, 0, 0};
    if (!builder->workload.skip_count)
        return qb_fail_at(err, QBID_ERR_FORMAT, place, "the log has no jobs");
    return qb_fail_at(err, QBID_ERR_FORMAT, place,
                      "the log has no jobs; skipped %" PRIu64 " %s record%s %s",
                      skips->count,
                      qbid_skip_reason_name((qbid_skip_reason_t)skips->reason),
                      skips->count > 1 ? "s; the first is" : ":", skips->first);
}

qbid_status_t qbid_workload_build(qbid_workload_builder_t *builder,
                                  qbid_workload_t **out, qbid_error_t *err)
{
    if (!builder || !out)
        return qb_fail_null(err);
    if (!builder->workload.count)
        return refuse_empty(builder, err);
    qbid_workload_t *workload = malloc(sizeof *workload);
    if (!workload)
        return qb_fail_memory(err);
    qbid_status_t status =
        qb_workload_order(&builder->workload, builder->sources, err);
    if (status != QBID_OK) {
        free(workload);
        return status;
    }
    *workload = builder->workload;
    builder->workload = (qbid_workload_t){0};
    builder->source_count = builder->host_source = 0;
    builder->empty_file = NULL;
    *out = workload;
    return QBID_OK;
}
