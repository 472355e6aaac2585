/* From a path to the logs that it names. */
#include "trace/reader.h"
#include "workload/builder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static qbid_status_t read_trace(qbid_workload_builder_t *builder,
                                qbid_trace_t *trace, bool in_folder,
                                qbid_error_t *err)
{
    qbid_error_t problem;
    qbid_status_t status =
        qbid_workload_builder_add_trace(builder, trace, &problem);
    if (status == QBID_ERR_FORMAT && in_folder && trace->source.is_no_log &&
        !trace->info.jobs)
        return qb_workload_warn(&builder->workload, err, "left out %s",
                                problem.message);
    if (status != QBID_OK && err)
        *err = problem;
    return status;
}

static qbid_status_t read_file(qbid_workload_builder_t *builder,
                               const char *path, bool in_folder,
                               qbid_error_t *err)
{
    const qbid_workload_hooks_t *hooks = &builder->hooks;
    qbid_trace_t *trace = NULL;
    QB_TRY(hooks->open
               ? hooks->open(path, builder->options, &trace, hooks->data, err)
               : qbid_trace_open(path, builder->options, &trace, err));
    qbid_trace_set_time_zone(trace, builder->zone.offset, builder->zone.data);
    qbid_status_t status = QBID_OK;
    if (builder->columns)
        status = qbid_trace_set_columns(trace, builder->columns, err);
    if (status == QBID_OK)
        status = read_trace(builder, trace, in_folder, err);
    qbid_trace_free(trace);
    if (hooks->open && hooks->close)
        hooks->close(hooks->data);
    return status;
}

/* PBS leaves an empty file for a day on which nothing happened. */
static qbid_status_t add_file(qbid_workload_builder_t *builder,
                              const char *path, bool in_folder,
                              const struct stat *file, qbid_error_t *err)
{
    if (!S_ISREG(file->st_mode) || file->st_size > 0)
        return read_file(builder, path, in_folder, err);
    builder->empty_file =
        qb_arena_copy(&builder->workload.ids, path, strlen(path));
    if (!builder->empty_file)
        return qb_fail_memory(err);
    return qb_workload_warn(&builder->workload, err, "%s is empty", path);
}

/* It may quote a log's header and rows, so only its name tells. */
static bool is_documentation(const char *name)
{
    const char *extension = strrchr(name, '.');
    return qb_span_starts(qb_span_of(name), "readme") ||
           (extension && qb_span_is(qb_span_of(extension), ".md"));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static qbid_status_t list_folder(const char *path, qb_names_t *names,
                                 qbid_error_t *err)
{
    DIR *folder = opendir(path);
    if (!folder) {
        qb_error_set_system(err, QBID_ERR_IO, path, "open", errno);
        return QBID_ERR_IO;
    }
    bool listed = true;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own. */
    for (const struct dirent *entry; listed && (entry = readdir(folder));)
        listed =
            entry->d_name[0] == '.' || qb_names_add(names, entry->d_name, NULL);
    closedir(folder);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return listed ? QBID_OK : qb_fail_memory(err);
}

static qbid_status_t add_folder(qbid_workload_builder_t *builder,
                                const char *path, qbid_error_t *err)
{
    qb_names_t names = {0};
    qbid_status_t status = list_folder(path, &names, err);
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < names.count && status == QBID_OK; i++) {
        char inner[PATH_MAX + NAME_MAX + 2];
        qb_format(inner, sizeof inner, "%s%s%s", path, slash, names.items[i]);
        struct stat file;
        if (stat(inner, &file) != 0 || !S_ISREG(file.st_mode))
            status =
                qb_workload_warn(&builder->workload, err,
                                 "left out %s: it is not a plain file", inner);
        else if (is_documentation(names.items[i]))
            status = qb_workload_warn(&builder->workload, err,
                                      "left out %s: it is not a log", inner);
        /* An export has the cluster's description beside its jobs. */
        else if (strcmp(names.items[i], "cluster.conf") != 0)
            status = add_file(builder, inner, true, &file, err);
    }
    qb_names_release(&names);
    return status;
}

qbid_status_t qbid_workload_builder_add_path(qbid_workload_builder_t *builder,
                                             const char *path,
                                             qbid_error_t *err)
{
    if (!builder || !path)
        return qb_fail_null(err);
    struct stat file;
    if (stat(path, &file) != 0)
        return read_file(builder, path, false, err);
    const qbid_workload_builder_t before = *builder;
    qbid_status_t status = S_ISDIR(file.st_mode)
                               ? add_folder(builder, path, err)
                               : add_file(builder, path, false, &file, err);
    if (status != QBID_OK)
        qb_workload_builder_undo(builder, &before);
    return status;
}

qbid_status_t qbid_workload_load(const char *path,
                                 const qbid_options_t *options,
                                 qbid_workload_t **out, qbid_error_t *err)
{
    if (!path || !out)
        return qb_fail_null(err);
    qbid_workload_builder_t *builder = NULL;
    QB_TRY(qbid_workload_builder_new(options, NULL, &builder, err));
    qbid_status_t status = qbid_workload_builder_add_path(builder, path, err);
    if (status == QBID_OK)
        status = qbid_workload_build(builder, out, err);
    qbid_workload_builder_free(builder);
    return status;
}
