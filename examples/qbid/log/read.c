#include "log/read.h"

#include "common/errors.h"
#include "common/progress.h"
#include "log/input.h"

#include <inttypes.h>
#include <sys/stat.h>

typedef struct reading {
    const char *encoding;
    char *decoded; /* The last name, which the library copies. */
    bool warned_of_encoding;
    input_t *input;
    double bytes_done, bytes_in_all; /* 0 where that is unknown. */
} reading_t;

qbid_status_t log_fail(qbid_error_t *err, qbid_status_t status,
                       const char *pattern, ...)
{
    *err = (qbid_error_t){.code = status};
    va_list args;
    va_start(args, pattern);
    g_vsnprintf(err->message, sizeof err->message, pattern, args);
    va_end(args);
    return status;
}

/* UTF-8 with accents composed, so that one name has one spelling. */
static const char *decode(const char *name, const char *file, uint64_t line,
                          void *data)
{
    reading_t *reading = data;
    const char *encoding =
        input_is_converted(reading->input) ? "UTF-8" : reading->encoding;
    g_free(reading->decoded);
    char *text = g_convert(name, -1, "UTF-8", encoding, NULL, NULL, NULL);
    reading->decoded =
        text ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    g_free(text);
    if (reading->decoded)
        return reading->decoded;

    reading->decoded = g_strescape(name, NULL);
    if (!reading->warned_of_encoding)
        remark("%s:%" PRIu64 ": '%.60s' is not %s, so its bytes are shown as "
               "escapes; give the file's --encoding, such as windows-1252",
               file, line, reading->decoded, reading->encoding);
    reading->warned_of_encoding = true;
    return reading->decoded;
}

static void show_progress(uint64_t jobs, void *data)
{
    const reading_t *reading = data;
    double bytes = reading->bytes_done + input_position(reading->input);
    progress_show("reading", reading->bytes_in_all > 0 ? bytes : (double)jobs,
                  reading->bytes_in_all);
}

static double size_of(const char *path)
{
    struct stat file;
    bool plain = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    return plain ? (double)file.st_size : 0;
}

static qbid_status_t open_file(const char *path, const qbid_options_t *options,
                               qbid_trace_t **out, void *data,
                               qbid_error_t *err)
{
    reading_t *reading = data;
    reading->input = input_open(path);
    return qbid_trace_open_stream(input_name(path), input_read, reading->input,
                                  options, out, err);
}

static void close_file(void *data)
{
    reading_t *reading = data;
    reading->bytes_done += input_position(reading->input);
    input_close(reading->input);
}

static qbid_status_t make_builder(const log_source_t *source,
                                  reading_t *reading,
                                  qbid_workload_builder_t **out,
                                  qbid_error_t *err)
{
    char *probe =
        g_convert("a", -1, "UTF-8", reading->encoding, NULL, NULL, NULL);
    bool usable = g_strcmp0(probe, "a") == 0;
    g_free(probe);
    if (!usable)
        return log_fail(err, QBID_ERR_INVALID,
                        "--encoding: '%s' is not a known superset of ASCII; "
                        "UTF-16 needs no option",
                        reading->encoding);

    const qbid_workload_hooks_t hooks = {.size = sizeof hooks,
                                         .data = reading,
                                         .open = open_file,
                                         .close = close_file,
                                         .decode = decode,
                                         .progress = show_progress};
    qbid_options_t *options = NULL;
    qbid_status_t status = qbid_options_new(&options, err);
    if (status == QBID_OK && source->date_order)
        status =
            qbid_options_set(options, "date-order", source->date_order, err);
    if (status == QBID_OK && source->decimal_mark)
        status = qbid_options_set(options, "decimal-mark", source->decimal_mark,
                                  err);
    if (status == QBID_OK)
        status = qbid_workload_builder_new(options, &hooks, out, err);
    if (status == QBID_OK && source->columns)
        status = qbid_workload_builder_set_columns(*out, source->columns, err);
    qbid_options_free(options);
    return status;
}

qbid_status_t log_read(const log_source_t *source, char *const *paths,
                       time_zone_t *zone, qbid_workload_t **out,
                       qbid_error_t *err)
{
    reading_t reading = {.encoding =
                             source->encoding ? source->encoding : "UTF-8"};
    for (size_t i = 0; paths[i]; i++)
        reading.bytes_in_all += size_of(paths[i]);
    qbid_workload_builder_t *builder = NULL;
    qbid_status_t status = make_builder(source, &reading, &builder, err);
    qbid_workload_builder_set_time_zone(builder, time_zone_offset, zone);
    for (size_t i = 0; paths[i] && status == QBID_OK; i++)
        status = qbid_workload_builder_add_path(builder, paths[i], err);
    if (status == QBID_OK)
        status = qbid_workload_build(builder, out, err);
    progress_clear();
    qbid_workload_builder_free(builder);
    g_free(reading.decoded);
    return status;
}
