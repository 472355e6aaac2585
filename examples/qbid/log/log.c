/* The options for reading a log, and what is said about the result. */
#include "log/log.h"
#include "common/errors.h"
#include "common/results.h"
#include "log/input.h"

#include <inttypes.h>
#include <math.h>

GOptionGroup *log_option_group(log_source_t *source)
{
    const GOptionEntry entries[] = {
        {"time-zone", 0, 0, G_OPTION_ARG_STRING, &source->time_zone,
         "The log's zone, such as Europe/Paris or +01:00 (default: its own, "
         "else this machine's)",
         "ZONE"},
        {"columns", 0, 0, G_OPTION_ARG_STRING, &source->columns,
         "A table's columns in order (JobID,User,-,Submit,…) or by heading "
         "(submit=Queued,…)",
         "LIST"},
        {"date-order", 0, 0, G_OPTION_ARG_STRING, &source->date_order,
         "How to read 01/02/2026 where the table does not show it", "dmy|mdy"},
        {"decimal-mark", 0, 0, G_OPTION_ARG_STRING, &source->decimal_mark,
         "How to read 1,234 where the table does not show it", "point|comma"},
        {"encoding", 0, 0, G_OPTION_ARG_STRING, &source->encoding,
         "The encoding of names, such as windows-1252 (default: UTF-8)",
         "NAME"},
        {"generate", 0, 0, G_OPTION_ARG_INT, &source->generate,
         "Use a synthetic log of so many jobs in place of LOG", "JOBS"},
        {0},
    };
    GOptionGroup *group = g_option_group_new(
        "log", "Reading logs:", "Show how to read logs", NULL, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}

void log_source_clear(log_source_t *source)
{
    g_free(source->time_zone);
    g_free(source->columns);
    g_free(source->date_order);
    g_free(source->decimal_mark);
    g_free(source->encoding);
    *source = (log_source_t){0};
}

static void remark_on_table_options(const log_source_t *source, const char *why)
{
    remark_if_given(source->columns, "--columns", why);
    remark_if_given(source->date_order, "--date-order", why);
    remark_if_given(source->decimal_mark, "--decimal-mark", why);
}

static void remark_on_file_options(const log_source_t *source)
{
    remark_on_table_options(source, "no LOG is read");
    remark_if_given(source->encoding, "--encoding", "no LOG is read");
}

void log_remark_on_unused(const log_source_t *source)
{
    remark_on_file_options(source);
    remark_if_given(source->time_zone, "--time-zone", "no LOG is read");
}

static char *title_of(char *const *paths)
{
    char *first = g_path_get_basename(input_name(paths[0]));
    guint more = g_strv_length((char **)paths) - 1;
    char *title =
        more ? g_strdup_printf("%s and %u more", first, more) : g_strdup(first);
    g_free(first);
    return title;
}

static void report_reading(const log_source_t *source, const log_t *log)
{
    const char *warning;
    for (size_t i = 0; (warning = qbid_workload_warning(log->workload, i)); i++)
        remark("%s", warning);
    qbid_workload_skips_t skips = {.size = sizeof skips};
    for (size_t i = 0;
         qbid_workload_skips(log->workload, i, &skips, NULL) == QBID_OK; i++) {
        bool joined = skips.reason == QBID_SKIP_CONTINUATION;
        remark("%s %" PRIu64 " %s %s%s %s", joined ? "joined" : "skipped",
               skips.count, qbid_skip_reason_name(skips.reason),
               joined ? "line" : "record",
               skips.count > 1 ? "s; the first is" : ":", skips.first);
    }
    static const char *const tables[] = {"csv", "sacct", "sacct-fixed", "mixed",
                                         NULL};
    if (!g_strv_contains(tables, log->info.format))
        remark_on_table_options(source, "the log's format has its own layout");
}

static time_zone_t *own_zone(const log_t *log)
{
    const char *name = log->info.time_zone;
    if (!*name)
        return log->relative_times || log->synthetic ? time_zone_named("UTC")
                                                     : time_zone_local();
    time_zone_t *zone = time_zone_named(name);
    if (!zone)
        remark("%s: its time zone, '%s', is unknown here; using UTC",
               log->title, name);
    return zone ? zone : time_zone_named("UTC");
}

static qbid_status_t check_source(const log_source_t *source,
                                  char *const *paths, qbid_error_t *err)
{
    bool has_paths = paths && *paths;
    if (source->generate < 0 || source->generate > QBID_MAX_WORKLOAD_JOBS)
        return log_fail(err, QBID_ERR_INVALID,
                        "--generate takes 1 to %d jobs, not %d",
                        QBID_MAX_WORKLOAD_JOBS, source->generate);
    if (source->generate && has_paths)
        return log_fail(err, QBID_ERR_INVALID,
                        "give a LOG or --generate, not both");
    if (!source->generate && !has_paths)
        return log_fail(err, QBID_ERR_INVALID,
                        "expected a LOG, or --generate JOBS");
    return QBID_OK;
}

qbid_status_t log_load(const log_source_t *source, char *const *paths,
                       uint64_t seed, log_t **out, qbid_error_t *err)
{
    qbid_status_t status = check_source(source, paths, err);
    if (status != QBID_OK)
        return status;
    time_zone_t *zone = source->time_zone ? time_zone_named(source->time_zone)
                                          : time_zone_local();
    if (!zone)
        return log_fail(err, QBID_ERR_INVALID,
                        "--time-zone: '%s' is not a zone such as Europe/Paris, "
                        "UTC or +01:00",
                        source->time_zone);

    qbid_workload_t *workload = NULL;
    if (source->generate) {
        remark("the log is synthetic: %d jobs made up from seed %" PRIu64,
               source->generate, seed);
        remark_on_file_options(source);
        status = qbid_workload_generate((size_t)source->generate, seed,
                                        &workload, err);
    } else {
        status = log_read(source, paths, zone, &workload, err);
    }
    if (status != QBID_OK)
        return status;

    log_t *log = *out = g_new0(log_t, 1);
    log->workload = workload;
    log->info.size = sizeof log->info;
    qbid_workload_info(workload, &log->info, NULL);
    log->synthetic = log->info.synthetic;
    log->relative_times = log->info.relative_times;
    log->title = log->synthetic ? g_strdup("a generated log") : title_of(paths);
    log->time_zone = source->time_zone ? zone : own_zone(log);
    if (!log->synthetic)
        report_reading(source, log);
    return QBID_OK;
}

void log_check_sizes(const log_t *log, bool are_essential)
{
    qbid_error_t err;
    if (qbid_workload_require(log->workload, QBID_COLUMN_CPUS, &err) == QBID_OK)
        return;
    if (!are_essential)
        remark("each job counts as one processor: %s", err.message);
    else if (!qbid_workload_has(log->workload, QBID_COLUMN_NODES))
        die_input("%s: %s", log->title, err.message);
}

void log_check_users(const log_t *log)
{
    qbid_error_t err;
    if (qbid_workload_require(log->workload, QBID_COLUMN_USER, &err) != QBID_OK)
        remark("all jobs count as one user's, which makes forecasts worse and "
               "leaves no shares: %s",
               err.message);
}

void log_free(log_t *log)
{
    if (!log)
        return;
    qbid_workload_free(log->workload);
    g_free(log->title);
    g_free(log);
}

json_t *log_describe(const log_t *log)
{
    json_t *skipped = json_object();
    qbid_workload_skips_t skips = {.size = sizeof skips};
    for (size_t i = 0;
         qbid_workload_skips(log->workload, i, &skips, NULL) == QBID_OK; i++) {
        json_t *entry = json_object();
        set_figure(entry, "count", (double)skips.count);
        set_text(entry, "first", skips.first);
        json_object_set_new(skipped, qbid_skip_reason_name(skips.reason),
                            entry);
    }
    json_t *facts = json_object();
    set_text(facts, "title", log->title);
    set_text(facts, "format", log->info.format);
    json_object_set_new(facts, "synthetic", json_boolean(log->synthetic));
    set_figure(facts, "jobs", (double)log->info.jobs);
    set_figure(facts, "users", log->info.users);
    set_figure(facts, "cpus", log->info.cpus > 0 ? log->info.cpus : NAN);
    set_text(facts, "time_zone", log->time_zone->name);
    json_object_set_new(facts, "skipped", skipped);
    json_t *ignored = json_array();
    const char *heading;
    for (size_t i = 0;
         (heading = qbid_workload_ignored_column(log->workload, i)); i++)
        json_array_append_new(ignored, json_text(heading));
    json_object_set_new(facts, "ignored_columns", ignored);
    return facts;
}
