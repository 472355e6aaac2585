#include "jsdl/load.h"

#include "common/errors.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef void (*take_fn)(qbid_jsdl_t *document, size_t index, const char *label,
                        GPtrArray *loaded);

static const char *name_of(const char *path)
{
    return strcmp(path, "-") ? path : "standard input";
}

GBytes *jsdl_read(const char *path)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!file)
        die_input("%s: cannot open: %s", path, g_strerror(errno));
    GByteArray *bytes = g_byte_array_new();
    guint8 block[BUFSIZ];
    /* One block past the limit lets the library say that it is too large. */
    while (bytes->len <= QBID_JSDL_MAX_SIZE && !feof(file) && !ferror(file))
        g_byte_array_append(bytes, block, fread(block, 1, sizeof block, file));
    if (ferror(file) || (file != stdin && fclose(file) != 0))
        die_input("%s: cannot read: %s", name_of(path), g_strerror(errno));
    return g_byte_array_free_to_bytes(bytes);
}

qbid_jsdl_t *jsdl_parse(GBytes *bytes, const char *path,
                        const qbid_options_t *options)
{
    qbid_error_t err;
    qbid_jsdl_t *document = NULL;
    check_input(qbid_jsdl_parse(g_bytes_get_data(bytes, NULL),
                                g_bytes_get_size(bytes), name_of(path), options,
                                &document, &err),
                &err);
    return document;
}

qbid_jsdl_t *jsdl_open(const char *path, const qbid_options_t *options)
{
    GBytes *bytes = jsdl_read(path);
    qbid_jsdl_t *document = jsdl_parse(bytes, path, options);
    g_bytes_unref(bytes);
    return document;
}

void jsdl_close(qbid_jsdl_t *document)
{
    for (size_t i = 0; qbid_jsdl_note(document, i); i++)
        remark("%s", qbid_jsdl_note(document, i));
    qbid_jsdl_free(document);
}

static void load_file(const char *path, take_fn take, GPtrArray *loaded)
{
    qbid_jsdl_t *document = jsdl_open(path, NULL);
    char *stem = strcmp(path, "-") ? g_filename_display_basename(path)
                                   : g_strdup("input");
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    size_t count = qbid_jsdl_count(document);
    for (size_t i = 0; i < count; i++) {
        char *label =
            count > 1 ? g_strdup_printf("%s.%zu", stem, i + 1) : g_strdup(stem);
        take(document, i, label, loaded);
        g_free(label);
    }
    g_free(stem);
    jsdl_close(document);
}

static bool is_document_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (g_ascii_strcasecmp(dot, ".jsdl") == 0 ||
                   g_ascii_strcasecmp(dot, ".xml") == 0);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_folder(const char *folder)
{
    GError *error = NULL;
    GDir *listing = g_dir_open(folder, 0, &error);
    if (!listing)
        die_input("%s", error->message);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    unsigned skipped = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (name[0] == '.')
            continue;
        if (is_document_name(name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        else
            skipped++;
    }
    g_dir_close(listing);
    if (!paths->len)
        die_input("%s: the folder has no *.jsdl or *.xml file", folder);
    if (skipped)
        remark("%s: skipped %u not named *.jsdl or *.xml", folder, skipped);
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static GPtrArray *load(const char *path, take_fn take, GPtrArray *loaded)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        load_file(path, take, loaded);
        return loaded;
    }
    GPtrArray *paths = list_folder(path);
    for (guint i = 0; i < paths->len; i++)
        load_file(paths->pdata[i], take, loaded);
    g_ptr_array_unref(paths);
    return loaded;
}

static void take_job(qbid_jsdl_t *document, size_t index, const char *label,
                     GPtrArray *loaded)
{
    qbid_error_t err;
    qbid_job_t *job = NULL;
    check_input(qbid_job_new(&job, &err), &err);
    g_ptr_array_add(loaded, job);
    check_input(qbid_jsdl_job(document, index, job, &err), &err);
    if (!*qbid_job_text(job, QBID_JOB_ID))
        check_input(qbid_job_set_text(job, QBID_JOB_ID, label, &err), &err);
}

static void take_resource(qbid_jsdl_t *document, size_t index,
                          const char *label, GPtrArray *loaded)
{
    qbid_error_t err;
    qbid_resource_t *resource = NULL;
    check_input(qbid_resource_new(&resource, &err), &err);
    g_ptr_array_add(loaded, resource);
    check_input(qbid_jsdl_resource(document, index, resource, &err), &err);
    if (!*qbid_resource_text(resource, QBID_RESOURCE_NAME))
        check_input(
            qbid_resource_set_text(resource, QBID_RESOURCE_NAME, label, &err),
            &err);
}

static void free_job(void *job)
{
    qbid_job_free(job);
}

static void free_resource(void *resource)
{
    qbid_resource_free(resource);
}

GPtrArray *jsdl_load_jobs(const char *path)
{
    return load(path, take_job, g_ptr_array_new_with_free_func(free_job));
}

GPtrArray *jsdl_load_resources(const char *path)
{
    return load(path, take_resource,
                g_ptr_array_new_with_free_func(free_resource));
}

void jsdl_add_resources(const char *path, GPtrArray *resources)
{
    load(path, take_resource, resources);
}
