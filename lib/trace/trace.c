#include "core/options/schema.h"
#include "core/record.h"
#include "job/outcome.h"
#include "trace/recognise.h"
#include "trace/settle.h"
#include "trace/table/columns.h"

#include <stdlib.h>

/* So many more bad records than jobs end a log without reading the rest. */
#define HOPELESS_EXCESS 10000

static const qb_option_t schema[] = {
    {.name = "date-order",
     .type = QB_OPTION_CHOICE,
     .offset = offsetof(qb_trace_settings_t, date_order),
     .help = "Whether 01/02/2026 has the day or the month first, in a table "
             "whose dates do not show it.",
     .choices = (const char *const[]){"auto", "dmy", "mdy", NULL}},
    {.name = "decimal-mark",
     .type = QB_OPTION_CHOICE,
     .offset = offsetof(qb_trace_settings_t, decimal_mark),
     .help = "What starts a fraction, in a table whose numbers do not show it.",
     .choices = (const char *const[]){"auto", "point", "comma", NULL}},
    {0},
};

qbid_status_t qbid_trace_option(size_t index, qbid_option_info_t *info,
                                qbid_error_t *err)
{
    const qb_option_t *schemas[] = {schema};
    return qb_options_describe(schemas, QB_COUNT(schemas), index, info, err);
}

qbid_status_t qb_trace_read_options(const qbid_options_t *options,
                                    qb_trace_settings_t *settings,
                                    qbid_error_t *err)
{
    return qb_options_apply(options, &(qb_settings_t){schema, settings}, 1,
                            err);
}

const char *qbid_skip_reason_name(qbid_skip_reason_t reason)
{
    static const char *const names[] = {"damaged",  "ambiguous", "incomplete",
                                        "step",     "event",     "continuation",
                                        "duplicate"};
    return (size_t)reason < QB_COUNT(names) ? names[reason] : NULL;
}

/* Without `read`, the name is a path. */
static qbid_status_t open_trace(const char *name, qbid_read_fn read, void *data,
                                const qbid_options_t *options,
                                qbid_trace_t **out, qbid_error_t *err)
{
    qb_trace_settings_t settings;
    QB_TRY(qb_trace_read_options(options, &settings, err));

    qbid_trace_t *trace = calloc(1, sizeof *trace);
    if (!trace)
        return qb_fail_memory(err);
    trace->settings = settings;
    trace->name = qb_copy_text(name, strlen(name));
    if (!trace->name || qbid_job_new(&trace->held.job, NULL) != QBID_OK) {
        qbid_trace_free(trace);
        return qb_fail_memory(err);
    }
    trace->source = (qb_source_t){
        .name = trace->name, .err = &trace->error, .read = read, .data = data};
    qbid_status_t status = read ? QBID_OK : qb_source_open(&trace->source, err);
    if (status == QBID_OK)
        *out = trace;
    else
        qbid_trace_free(trace);
    return status;
}

qbid_status_t qbid_trace_open_stream(const char *name, qbid_read_fn read,
                                     void *data, const qbid_options_t *options,
                                     qbid_trace_t **out, qbid_error_t *err)
{
    if (!name || !read || !out)
        return qb_fail_null(err);
    return open_trace(name, read, data, options, out, err);
}

qbid_status_t qbid_trace_open(const char *path, const qbid_options_t *options,
                              qbid_trace_t **out, qbid_error_t *err)
{
    if (!path || !out)
        return qb_fail_null(err);
    return open_trace(path, NULL, NULL, options, out, err);
}

void qbid_trace_free(qbid_trace_t *trace)
{
    if (!trace)
        return;
    if (trace->state && trace->format->release)
        trace->format->release(trace->state);
    qb_source_release(&trace->source);
    qbid_job_free(trace->held.job);
    qb_node_list_release(&trace->held.nodes);
    qb_names_release(&trace->ignored);
    free(trace->state);
    free(trace->columns);
    free(trace->name);
    free(trace);
}

qbid_status_t qbid_trace_set_columns(qbid_trace_t *trace, const char *columns,
                                     qbid_error_t *err)
{
    if (!trace || !columns)
        return qb_fail_null(err);
    if (trace->source.text)
        return qb_fail(err, QBID_ERR_INVALID,
                       "columns: name them before the first job is read");
    return qb_columns_replace(&trace->columns, columns, err);
}

void qbid_trace_set_time_zone(qbid_trace_t *trace, qbid_time_zone_fn offset,
                              void *data)
{
    if (trace)
        trace->clock = (qb_zone_cache_t){.zone = {offset, data}};
}

static qbid_status_t start_reading(qbid_trace_t *trace)
{
    qb_cursor_t matched;
    QB_TRY(qb_source_start(&trace->source));
    QB_TRY(qb_recognise(trace, &trace->format, &matched));
    const qb_log_format_t *format = trace->format;
    qb_format(trace->info.format, sizeof trace->info.format, "%s",
              format->name);
    if (!trace->state) {
        trace->state = calloc(1, format->state_size);
        if (!trace->state)
            return qb_fail_memory(&trace->error);
    }
    if (format->start)
        QB_TRY(format->start(trace, matched));
    trace->started = true;
    return QBID_OK;
}

/* Refuses a log whose bad records outnumber its jobs by more than `excess`. */
static qbid_status_t check_damage(qbid_trace_t *trace, uint64_t excess)
{
    const qbid_trace_skips_t *commonest = &trace->skips[QBID_SKIP_DAMAGED];
    uint64_t bad = 0;
    for (int reason = 0; reason < QB_SKIP_REASONS; reason++) {
        if (reason == QBID_SKIP_STEP || reason == QBID_SKIP_EVENT)
            continue;
        bad += trace->skips[reason].count;
        if (trace->skips[reason].count > commonest->count)
            commonest = &trace->skips[reason];
    }
    if (bad <= trace->info.jobs + excess)
        return QBID_OK;
    trace->line = commonest->first_line;
    return qb_refuse(trace, "%s (%llu of %llu records are damaged or unusable)",
                     commonest->first_cause, (unsigned long long)bad,
                     (unsigned long long)(bad + trace->info.jobs));
}

static qbid_status_t read_entry(qbid_trace_t *trace, qb_entry_t *entry)
{
    if (!trace->started)
        QB_TRY(start_reading(trace));
    for (;;) {
        qb_entry_clear(entry);
        qbid_status_t status = trace->format->next(trace, entry);
        if (status == QBID_OK)
            status = qb_entry_settle(trace, entry);
        if (status == QBID_DONE)
            QB_TRY(check_damage(trace, 0));
        if (status != QB_SKIPPED)
            return status;
        QB_TRY(check_damage(trace, HOPELESS_EXCESS));
    }
}

static qbid_status_t hold_entry(qbid_trace_t *trace)
{
    const qb_entry_t *entry = &trace->entry;
    qb_held_job_t *held = &trace->held;
    QB_TRY(qb_entry_to_job(entry, held->job, &trace->error));
    if (!qb_node_list_set(&held->nodes, entry->node_list))
        return qb_fail_memory(&trace->error);
    held->outcome = qb_entry_to_outcome(entry);
    held->line = trace->line;
    held->requested_cpus = entry->asked.cpus > 0 ? entry->asked.cpus : NAN;
    held->resized = entry->resized;
    held->takes_steps = true;
    if (trace->info.jobs++ == 0)
        trace->info.relative_times = entry->submit < QB_EARLIEST_UNIX_TIME;
    qb_source_note_job(&trace->source);
    trace->has_entry = false;
    trace->has_job = true;
    return QBID_OK;
}

/* Only a lack of memory can be overcome, so only that is told at once. */
static qbid_status_t read_ahead(qbid_trace_t *trace)
{
    if (trace->has_entry || trace->ahead != QBID_OK)
        return QBID_OK;
    qbid_status_t status = read_entry(trace, &trace->entry);
    if (status == QBID_ERR_NOMEM)
        return status;
    trace->has_entry = status == QBID_OK;
    trace->ahead = status;
    return QBID_OK;
}

static qbid_status_t give_job(qbid_trace_t *trace, qbid_job_t *job,
                              qbid_outcome_t *outcome)
{
    if (!trace->has_job) {
        QB_TRY(read_ahead(trace));
        QB_TRY(trace->ahead);
        QB_TRY(hold_entry(trace));
    }
    QB_TRY(read_ahead(trace));
    trace->has_job = false;
    qbid_job_t previous = *job;
    *job = *trace->held.job;
    *trace->held.job = previous;
    qb_outcome_write(outcome, &trace->held.outcome);
    trace->info.line = trace->held.line;
    return QBID_OK;
}

qbid_status_t qbid_trace_next(qbid_trace_t *trace, qbid_job_t *job,
                              qbid_outcome_t *outcome, qbid_error_t *err)
{
    if (!trace || !job)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(outcome, QB_OUTCOME_SIZE_1_0, "outcome", err));
    if (trace->status == QBID_OK || trace->status == QBID_ERR_NOMEM)
        trace->status = give_job(trace, job, outcome);
    if (err && trace->status != QBID_OK && trace->status != QBID_DONE)
        *err = trace->error;
    return trace->status;
}

qbid_status_t qbid_trace_node_list(qbid_trace_t *trace, const char **list,
                                   qbid_error_t *err)
{
    if (!trace || !list)
        return qb_fail_null(err);
    const char *text = qb_node_list_spell(&trace->held.nodes);
    if (!text)
        return qb_fail_memory(err);
    *list = text;
    return QBID_OK;
}

const char *qbid_trace_ignored_column(const qbid_trace_t *trace, size_t index)
{
    bool exists = trace && index < trace->ignored.count;
    return exists ? trace->ignored.items[index] : NULL;
}

qbid_status_t qbid_trace_info(const qbid_trace_t *trace,
                              qbid_trace_info_t *info, qbid_error_t *err)
{
    if (!trace)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_TRACE_INFO_SIZE_1_0, "trace info", err));
    qbid_trace_info_t ours = trace->info;
    ours.jobs -= trace->has_job;
    ours.unterminated = trace->unterminated;
    ours.bytes_read = trace->source.bytes_read;
    qb_record_write(info, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_trace_skips(const qbid_trace_t *trace,
                               qbid_skip_reason_t reason,
                               qbid_trace_skips_t *skips, qbid_error_t *err)
{
    if (!trace)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(skips, QB_TRACE_SKIPS_SIZE_1_0, "trace skips", err));
    if ((size_t)reason >= QB_SKIP_REASONS)
        return QBID_DONE;
    qbid_trace_skips_t ours = trace->skips[reason];
    ours.reason = (int32_t)reason;
    qb_record_write(skips, &ours, sizeof ours);
    return QBID_OK;
}
