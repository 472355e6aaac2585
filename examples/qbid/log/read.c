#include "log/read.h"

#include "common/errors.h"
#include "common/progress.h"
#include "log/build.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define JOBS_BETWEEN_REDRAWS 4096

typedef struct reading {
    const log_source_t *source;
    log_t *log;
    qbid_options_t *options;
    qbid_job_t *job;
    GHashTable *texts, *users; /* From the file's bytes to a number plus 1. */
    double bytes_done, bytes_in_all;
    bool has_own_zone, warned_of_encoding;

    qbid_trace_t *trace; /* Of the file in hand. */
    const char *name;
    uint32_t file;
} reading_t;

const char *log_file_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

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

static qbid_trace_info_t info_of(const qbid_trace_t *trace)
{
    qbid_trace_info_t info = {.size = sizeof info};
    qbid_trace_info(trace, &info, NULL);
    return info;
}

/* UTF-8 with accents composed, so that one name has one spelling. */
static char *decode(reading_t *reading, const char *bytes)
{
    if (g_str_is_ascii(bytes))
        return g_strdup(bytes);
    const char *encoding =
        reading->source->encoding ? reading->source->encoding : "UTF-8";
    char *text = g_convert(bytes, -1, "UTF-8", encoding, NULL, NULL, NULL);
    char *composed = text ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    g_free(text);
    if (composed)
        return composed;

    char *escaped = g_strescape(bytes, NULL);
    if (!reading->warned_of_encoding)
        remark("%s:%" PRIu64 ": '%.60s' is not %s, so its bytes are shown as "
               "escapes; give the file's --encoding, such as windows-1252",
               reading->name, info_of(reading->trace).line, escaped, encoding);
    reading->warned_of_encoding = true;
    return escaped;
}

/* Escapes may outgrow what a job holds. */
static char *decode_within_limit(reading_t *reading, const char *bytes)
{
    char *text = decode(reading, bytes);
    if (strlen(text) > QBID_MAX_TEXT)
        *g_utf8_prev_char(text + QBID_MAX_TEXT + 1) = '\0';
    return text;
}

static uint32_t number_text(reading_t *reading, GHashTable *known,
                            GPtrArray *list, const char *bytes)
{
    void *found = g_hash_table_lookup(known, bytes);
    if (found)
        return GPOINTER_TO_UINT(found) - 1;

    /* Decoded texts are keys too, unless they could be mistaken for bytes. */
    char *text = decode_within_limit(reading, bytes);
    bool same = g_str_equal(text, bytes);
    bool comparable = !same && !reading->source->encoding;
    found = comparable ? g_hash_table_lookup(known, text) : NULL;
    uint32_t number = found ? GPOINTER_TO_UINT(found) - 1
                            : log_add_text(reading->log, list, text);
    g_free(text);
    void *value = GUINT_TO_POINTER(number + 1);
    if (same || comparable)
        g_hash_table_insert(known, g_ptr_array_index(list, number), value);
    if (!same)
        g_hash_table_insert(
            known, g_string_chunk_insert(reading->log->characters, bytes),
            value);
    return number;
}

static log_text_t text_of(reading_t *reading, qbid_job_text_t field)
{
    const char *bytes = qbid_job_text(reading->job, field);
    return *bytes ? number_text(reading, reading->texts, reading->log->texts,
                                bytes)
                  : 0;
}

static const char *id_of(reading_t *reading)
{
    const char *id = qbid_job_text(reading->job, QBID_JOB_ID);
    return g_str_is_ascii(id)
               ? g_string_chunk_insert(reading->log->characters, id)
               : log_text(reading->log, text_of(reading, QBID_JOB_ID));
}

static double limit_of(const qbid_job_t *job, qbid_job_number_t field)
{
    return qbid_job_is_unlimited(job, field) ? INFINITY
                                             : qbid_job_number(job, field, NAN);
}

static double present(const qbid_outcome_t *outcome, uint32_t bit, double value)
{
    return outcome->present & bit ? value : NAN;
}

static void keep_job(reading_t *reading, const qbid_outcome_t *outcome)
{
    const qbid_job_t *read = reading->job;
    log_job_t *job = log_add_job(reading->log);
    job->file = reading->file;
    job->id = id_of(reading);
    job->user = number_text(reading, reading->users, reading->log->users,
                            qbid_job_text(read, QBID_JOB_USER));
    job->group = text_of(reading, QBID_JOB_GROUP);
    job->project = text_of(reading, QBID_JOB_PROJECT);
    job->queue = text_of(reading, QBID_JOB_QUEUE);
    job->name = text_of(reading, QBID_JOB_NAME);
    job->executable = text_of(reading, QBID_JOB_EXECUTABLE);
    job->qos = text_of(reading, QBID_JOB_QOS);

    job->requested = limit_of(read, QBID_JOB_WALL_TIME);
    job->requested_cpu_time = limit_of(read, QBID_JOB_CPU_TIME);
    job->requested_cpus = (float)qbid_job_number(read, QBID_JOB_CPUS, NAN);
    job->nodes = (float)qbid_job_number(read, QBID_JOB_NODES, NAN);
    job->gpus = (float)qbid_job_number(read, QBID_JOB_GPUS, NAN);
    job->memory = qbid_job_number(read, QBID_JOB_MEMORY, NAN);
    job->tasks = (uint32_t)qbid_job_number(read, QBID_JOB_TASKS, 1);

    job->ending = (qbid_ending_t)outcome->ending;
    job->submit = outcome->submit;
    job->start = present(outcome, QBID_OUTCOME_START, outcome->start);
    job->end = present(outcome, QBID_OUTCOME_END, outcome->end);
    job->run_time = present(outcome, QBID_OUTCOME_RUN_TIME, outcome->run_time);
    job->cpu_time = present(outcome, QBID_OUTCOME_CPU_TIME, outcome->cpu_time);
    job->given_cpus = (float)present(outcome, QBID_OUTCOME_CPUS, outcome->cpus);
    job->used_memory = present(outcome, QBID_OUTCOME_MEMORY, outcome->memory);
}

static qbid_status_t read_jobs(reading_t *reading, qbid_error_t *err)
{
    qbid_outcome_t outcome = {.size = sizeof outcome};
    qbid_status_t status;
    while ((status = qbid_trace_next(reading->trace, reading->job, &outcome,
                                     err)) == QBID_OK) {
        if (reading->log->count == LOG_MAX_JOBS)
            return log_fail(err, QBID_ERR_LIMIT, "%s: more than %d jobs",
                            reading->name, LOG_MAX_JOBS);
        keep_job(reading, &outcome);
        if (reading->log->count % JOBS_BETWEEN_REDRAWS)
            continue;
        double bytes = (double)info_of(reading->trace).bytes_read;
        progress_show("reading",
                      reading->bytes_in_all > 0 ? reading->bytes_done + bytes
                                                : (double)reading->log->count,
                      reading->bytes_in_all);
    }
    return status == QBID_DONE ? QBID_OK : status;
}

static void keep_skips(const reading_t *reading)
{
    qbid_trace_skips_t skips = {.size = sizeof skips};
    for (qbid_skip_reason_t reason = 0;
         qbid_trace_skips(reading->trace, reason, &skips, NULL) == QBID_OK;
         reason++)
        if (skips.count)
            log_add_skips(reading->log, qbid_skip_reason_name(reason),
                          skips.count,
                          g_strdup_printf("%s:%" PRIu64 ": %s", reading->name,
                                          skips.first_line, skips.first_cause));
}

static void keep_zone(reading_t *reading, const qbid_trace_info_t *info)
{
    if (reading->has_own_zone || !(info->time_zone[0] || info->relative_times))
        return;
    reading->has_own_zone = true;
    const char *name = info->time_zone[0] ? info->time_zone : "UTC";
    /* GLib would also open a path, which a log has no business naming. */
    bool is_path = strchr("/:", name[0]) || strchr(name, '.');
    GTimeZone *zone = is_path ? NULL : g_time_zone_new_identifier(name);
    if (!zone)
        remark("%s: its time zone, '%s', is unknown here; using UTC",
               reading->name, info->time_zone);
    log_set_zone(reading->log, zone);
}

static void keep_facts(reading_t *reading, const qbid_trace_info_t *info)
{
    log_t *log = reading->log;
    bool mixed = log->format && !g_str_equal(log->format, info->format);
    g_free(log->format);
    log->format = g_strdup(mixed ? "mixed" : info->format);
    log->cpus = MAX(log->cpus, info->cpus);
    log->nodes = MAX(log->nodes, info->nodes);
    log->relative_times |= info->relative_times != 0;
    keep_zone(reading, info);
    keep_skips(reading);
    /* Schedulers end every line; people and spreadsheets may not. */
    if (info->unterminated && !g_str_equal(info->format, "csv"))
        remark("%s: its last line has no line end, so it may be truncated",
               reading->name);
    reading->bytes_done += (double)info->bytes_read;
}

static int read_standard_input(void *buffer, size_t size, size_t *filled,
                               void *data)
{
    (void)data;
    *filled = fread(buffer, 1, size, stdin);
    return ferror(stdin) ? errno : 0;
}

static repeats_t repeats_in(const char *format)
{
    if (g_str_has_prefix(format, "sacct"))
        return REPEATS_ANY;
    return g_str_equal(format, "csv") ? REPEATS_NONE : REPEATS_EXACT;
}

static qbid_status_t read_file(reading_t *reading, const char *path,
                               repeats_t *repeats, qbid_error_t *err)
{
    reading->name = log_file_name(path);
    qbid_status_t status =
        g_str_equal(path, "-")
            ? qbid_trace_open_stream(reading->name, read_standard_input, NULL,
                                     reading->options, &reading->trace, err)
            : qbid_trace_open(path, reading->options, &reading->trace, err);
    if (status != QBID_OK)
        return status;
    qbid_trace_set_time_zone(reading->trace, log_zone_offset, reading->log);
    if (reading->source->columns)
        status = qbid_trace_set_columns(reading->trace,
                                        reading->source->columns, err);
    if (status == QBID_OK)
        status = read_jobs(reading, err);
    if (status == QBID_OK) {
        qbid_trace_info_t info = info_of(reading->trace);
        keep_facts(reading, &info);
        *repeats = repeats_in(info.format);
    }
    qbid_trace_free(reading->trace);
    return status;
}

/* -1 for what is not a plain file. */
static double size_of(const char *path)
{
    struct stat file;
    bool plain = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    return plain ? (double)file.st_size : -1;
}

static qbid_status_t read_each(reading_t *reading, char *const *files,
                               qbid_error_t *err)
{
    guint count = g_strv_length((char **)files);
    for (guint i = 0; i < count; i++)
        reading->bytes_in_all += MAX(0, size_of(files[i]));

    repeats_t *repeats = g_new0(repeats_t, count);
    qbid_status_t status = QBID_OK;
    for (guint i = 0; i < count && status == QBID_OK; i++) {
        reading->file = i;
        /* PBS leaves an empty file for a day on which nothing happened. */
        if (count > 1 && size_of(files[i]) == 0)
            remark("%s is empty", files[i]);
        else
            status = read_file(reading, files[i], &repeats[i], err);
    }
    if (status == QBID_OK && count > 0)
        log_drop_duplicates(reading->log, files, repeats);
    g_free(repeats);
    return status;
}

static qbid_status_t prepare(reading_t *reading, qbid_error_t *err)
{
    const log_source_t *source = reading->source;
    char *probe =
        source->encoding
            ? g_convert("a", -1, "UTF-8", source->encoding, NULL, NULL, NULL)
            : g_strdup("a");
    bool usable = g_strcmp0(probe, "a") == 0;
    g_free(probe);
    if (!usable)
        return log_fail(err, QBID_ERR_INVALID,
                        "--encoding: '%s' is not a known superset of ASCII",
                        source->encoding);

    qbid_status_t status = qbid_job_new(&reading->job, err);
    if (status == QBID_OK)
        status = qbid_options_new(&reading->options, err);
    if (status == QBID_OK && source->date_order)
        status = qbid_options_set(reading->options, "date-order",
                                  source->date_order, err);
    if (status == QBID_OK && source->decimal_mark)
        status = qbid_options_set(reading->options, "decimal-mark",
                                  source->decimal_mark, err);
    return status;
}

qbid_status_t log_read_files(const log_source_t *source, char *const *files,
                             log_t *log, qbid_error_t *err)
{
    reading_t reading = {
        .source = source,
        .log = log,
        .texts = g_hash_table_new(g_str_hash, g_str_equal),
        .users = g_hash_table_new(g_str_hash, g_str_equal),
        .has_own_zone = source->time_zone != NULL,
    };
    qbid_status_t status = prepare(&reading, err);
    if (status == QBID_OK)
        status = read_each(&reading, files, err);
    qbid_options_free(reading.options);
    qbid_job_free(reading.job);
    g_hash_table_unref(reading.texts);
    g_hash_table_unref(reading.users);
    return status;
}
