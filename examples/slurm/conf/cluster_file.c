#include "slurm/conf/lines.h"
#include "slurm/conf/sections.h"

#include <stdio.h>

static void free_line(void *line)
{
    g_array_unref(line);
}

static void interpret(conf_reader_t *reader, const char *path, const char *text,
                      size_t size)
{
    cluster_file_t *file = reader->file;
    reader->status = qbid_cluster_new(&file->cluster, &reader->error);
    if (reader->status == QBID_OK)
        reader->status = qbid_options_new(&file->scheduler, &reader->error);
    if (reader->status != QBID_OK)
        return;
    conf_read_lines(reader, path, text, size);
    conf_read_scheduler(reader);
    conf_read_machine(reader);
    if (qbid_cluster_total(file->cluster, "cpu") == 0)
        conf_fail(reader, &(conf_field_t){.file = path},
                  "it has no node in service; a cluster needs a NodeName line");
    conf_read_accounts(reader);
    file->config = (qbid_site_config_t){
        sizeof file->config, file->outages->len, file->cluster, file->scheduler,
        (const qbid_outage_t *)(void *)file->outages->data};
}

static qbid_status_t load(const char *path, const char *text, size_t size,
                          cluster_file_t **out, qbid_error_t *err)
{
    cluster_file_t *file = g_new0(cluster_file_t, 1);
    file->outages = g_array_new(FALSE, FALSE, sizeof(qbid_outage_t));
    file->unmodelled = g_ptr_array_new();
    file->texts = g_string_chunk_new(BUFSIZ);
    conf_reader_t reader = {
        file, .settings = g_array_new(FALSE, FALSE, sizeof(conf_field_t)),
        .named = g_hash_table_new(NULL, NULL)};
    for (size_t kind = 0; kind < CONF_KINDS; kind++)
        reader.lines[kind] = g_ptr_array_new_with_free_func(free_line);
    interpret(&reader, path, text, size);
    for (size_t kind = 0; kind < CONF_KINDS; kind++)
        g_ptr_array_unref(reader.lines[kind]);
    g_array_unref(reader.settings);
    g_hash_table_unref(reader.named);
    if (reader.status == QBID_OK) {
        *out = file;
        return QBID_OK;
    }
    cluster_file_free(file);
    if (err)
        *err = reader.error;
    return reader.status;
}

qbid_status_t cluster_file_read(const char *path, cluster_file_t **out,
                                qbid_error_t *err)
{
    char *inside = g_file_test(path, G_FILE_TEST_IS_DIR)
                       ? g_build_filename(path, CLUSTER_FILE_NAME, NULL)
                       : NULL;
    qbid_status_t status = load(inside ? inside : path, NULL, 0, out, err);
    g_free(inside);
    return status;
}

qbid_status_t cluster_file_parse(const char *name, const char *text,
                                 size_t size, cluster_file_t **out,
                                 qbid_error_t *err)
{
    return load(name, size ? text : "", size, out, err);
}

void cluster_file_free(cluster_file_t *file)
{
    if (!file)
        return;
    qbid_cluster_free(file->cluster);
    qbid_options_free(file->scheduler);
    g_array_unref(file->outages);
    g_ptr_array_unref(file->unmodelled);
    g_string_chunk_free(file->texts);
    g_free(file);
}
