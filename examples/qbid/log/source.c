/* The options for reading a log, and from paths to a finished log. */
#include "common/errors.h"
#include "common/progress.h"
#include "log/build.h"
#include "log/read.h"

#include <inttypes.h>
#include <string.h>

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

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_folder(GPtrArray *files, GDir *folder, const char *path)
{
    GPtrArray *found = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(folder));) {
        char *file = g_build_filename(path, name, NULL);
        if (name[0] != '.' && g_file_test(file, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(found, file);
        else
            g_free(file);
    }
    g_ptr_array_sort(found, compare_paths);
    g_ptr_array_extend_and_steal(files, found);
}

/* Release the result with g_strfreev(). */
static char **list_files(char *const *paths)
{
    GPtrArray *files = g_ptr_array_new();
    for (; *paths; paths++) {
        GDir *folder = g_dir_open(*paths, 0, NULL);
        if (folder) {
            add_folder(files, folder, *paths);
            g_dir_close(folder);
        } else {
            g_ptr_array_add(files, g_strdup(*paths));
        }
    }
    g_ptr_array_add(files, NULL);
    return (char **)g_ptr_array_free(files, FALSE);
}

static char *title_of(char *const *paths)
{
    char *first = g_path_get_basename(log_file_name(paths[0]));
    guint more = g_strv_length((char **)paths) - 1;
    char *title =
        more ? g_strdup_printf("%s and %u more", first, more) : g_strdup(first);
    g_free(first);
    return title;
}

static void report_skips(const log_t *log)
{
    for (guint i = 0; i < log->skips->len; i++) {
        const log_skips_t *skips = &g_array_index(log->skips, log_skips_t, i);
        bool several = skips->count > 1;
        bool joined = g_str_equal(
            skips->reason, qbid_skip_reason_name(QBID_SKIP_CONTINUATION));
        remark("%s %" PRIu64 " %s %s%s %s", joined ? "joined" : "skipped",
               skips->count, skips->reason, joined ? "line" : "record",
               several ? "s; the first is" : ":", skips->first);
    }
}

static qbid_status_t read_log(const log_source_t *source, char *const *paths,
                              log_t *log, qbid_error_t *err)
{
    log->title = title_of(paths);
    char **files = list_files(paths);
    qbid_status_t status = log_read_files(source, files, log, err);
    g_strfreev(files);
    progress_clear();
    if (status != QBID_OK)
        return status;
    report_skips(log);
    if (log->count == 0)
        return log_fail(err, QBID_ERR_FORMAT, "%s: the log has no jobs",
                        log->title);
    static const char *const tables[] = {"csv", "sacct", "sacct-fixed", "mixed",
                                         NULL};
    if (!g_strv_contains(tables, log->format))
        remark_on_table_options(source, "the log's format has its own layout");
    log_sort(log);
    return QBID_OK;
}

static qbid_status_t check_source(const log_source_t *source,
                                  char *const *paths, qbid_error_t *err)
{
    bool has_paths = paths && *paths;
    if (source->generate < 0 || source->generate > LOG_MAX_JOBS)
        return log_fail(err, QBID_ERR_INVALID,
                        "--generate takes 1 to %d jobs, not %d", LOG_MAX_JOBS,
                        source->generate);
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
    GTimeZone *zone = source->time_zone
                          ? g_time_zone_new_identifier(source->time_zone)
                          : g_time_zone_new_local();
    if (!zone)
        return log_fail(err, QBID_ERR_INVALID,
                        "--time-zone: '%s' is not a zone such as Europe/Paris, "
                        "UTC or +01:00",
                        source->time_zone);

    log_t *log = NULL;
    if (source->generate) {
        remark("the log is synthetic: %d jobs made up from seed %" PRIu64,
               source->generate, seed);
        remark_on_file_options(source);
        log = log_generate((size_t)source->generate, seed);
        if (source->time_zone)
            log_set_zone(log, zone);
        else
            g_time_zone_unref(zone);
    } else {
        log = log_new();
        log_set_zone(log, zone);
        status = read_log(source, paths, log, err);
    }
    if (status == QBID_OK)
        *out = log;
    else
        log_free(log);
    return status;
}
