#include "common/results.h"
#include "log/build.h"

#include <math.h>

#define CHUNK_BYTES 65536

static void clear_skips(void *skips)
{
    g_free(((log_skips_t *)skips)->first);
}

log_t *log_new(void)
{
    log_t *log = g_new0(log_t, 1);
    log->skips = g_array_new(FALSE, FALSE, sizeof(log_skips_t));
    g_array_set_clear_func(log->skips, clear_skips);
    log->storage = g_array_new(FALSE, FALSE, sizeof(log_job_t));
    log->texts = g_ptr_array_new();
    log->users = g_ptr_array_new();
    log->characters = g_string_chunk_new(CHUNK_BYTES);
    log->zone = g_time_zone_new_utc();
    log_add_text(log, log->texts, "");
    return log;
}

void log_free(log_t *log)
{
    if (!log)
        return;
    g_time_zone_unref(log->zone);
    g_array_unref(log->skips);
    g_ptr_array_unref(log->texts);
    g_ptr_array_unref(log->users);
    g_string_chunk_free(log->characters);
    g_array_unref(log->storage);
    g_free(log->title);
    g_free(log->format);
    g_free(log);
}

void log_resize(log_t *log, size_t count)
{
    g_array_set_size(log->storage, (guint)count);
    log->jobs = &g_array_index(log->storage, log_job_t, 0);
    log->count = count;
}

log_job_t *log_add_job(log_t *log)
{
    log_resize(log, log->count + 1);
    log_job_t *job = &log->jobs[log->count - 1];
    *job = (log_job_t){.id = "", .tasks = 1, .ending = QBID_ENDED};
    job->submit = job->start = job->end = job->run_time = job->cpu_time = NAN;
    job->requested = job->requested_cpu_time = NAN;
    job->requested_cpus = job->given_cpus = job->nodes = job->gpus = NAN;
    job->memory = job->used_memory = NAN;
    return job;
}

uint32_t log_add_text(log_t *log, GPtrArray *list, const char *text)
{
    g_ptr_array_add(list, g_string_chunk_insert(log->characters, text));
    log->user_count = log->users->len;
    return list->len - 1;
}

void log_add_skips(log_t *log, const char *reason, uint64_t count, char *first)
{
    for (guint i = 0; i < log->skips->len; i++) {
        log_skips_t *skips = &g_array_index(log->skips, log_skips_t, i);
        if (g_str_equal(skips->reason, reason)) {
            skips->count += count;
            g_free(first);
            return;
        }
    }
    log_skips_t skips = {reason, count, first};
    g_array_append_val(log->skips, skips);
}

static int compare_submits(const void *left, const void *right)
{
    const log_job_t *a = left;
    const log_job_t *b = right;
    return (a->submit > b->submit) - (a->submit < b->submit);
}

/* GLib's sort keeps ties in their order. */
void log_sort(log_t *log)
{
    size_t sorted = 1;
    while (sorted < log->count &&
           log->jobs[sorted - 1].submit <= log->jobs[sorted].submit)
        sorted++;
    if (sorted < log->count)
        g_array_sort(log->storage, compare_submits);
}

void log_number_jobs(log_t *log)
{
    for (size_t i = 0; i < log->count; i++) {
        char id[sizeof G_STRINGIFY(LOG_MAX_JOBS)];
        g_snprintf(id, sizeof id, "%zu", i + 1);
        log->jobs[i].id = g_string_chunk_insert(log->characters, id);
    }
}

void log_set_zone(log_t *log, GTimeZone *zone)
{
    g_time_zone_unref(log->zone);
    log->zone = zone ? zone : g_time_zone_new_utc();
}

json_t *log_describe(const log_t *log)
{
    json_t *skipped = json_object();
    for (guint i = 0; i < log->skips->len; i++) {
        const log_skips_t *skips = &g_array_index(log->skips, log_skips_t, i);
        json_t *entry = json_object();
        set_figure(entry, "count", (double)skips->count);
        set_text(entry, "first", skips->first);
        json_object_set_new(skipped, skips->reason, entry);
    }
    json_t *facts = json_object();
    set_text(facts, "title", log->title);
    set_text(facts, "format", log->format);
    json_object_set_new(facts, "synthetic", json_boolean(log->synthetic));
    set_figure(facts, "jobs", (double)log->count);
    size_t users = log->user_count;
    for (uint32_t user = 0; user < log->user_count; user++)
        users -= !*log_user(log, user);
    set_figure(facts, "users", (double)users);
    set_figure(facts, "cpus", log->cpus > 0 ? log->cpus : NAN);
    set_text(facts, "time_zone", g_time_zone_get_identifier(log->zone));
    json_object_set_new(facts, "skipped", skipped);
    return facts;
}

int32_t log_zone_offset(double time, void *log)
{
    GTimeZone *zone = ((const log_t *)log)->zone;
    int interval =
        g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, (gint64)time);
    return g_time_zone_get_offset(zone, interval);
}

const char *log_text(const log_t *log, log_text_t text)
{
    return g_ptr_array_index(log->texts, text);
}

const char *log_user(const log_t *log, uint32_t user)
{
    return g_ptr_array_index(log->users, user);
}

static float logged_cpus(const log_job_t *job)
{
    return isnan(job->requested_cpus) ? job->given_cpus : job->requested_cpus;
}

double log_job_cpus(const log_job_t *job)
{
    return isnan(logged_cpus(job)) ? 1 : logged_cpus(job);
}

double log_job_start(const log_job_t *job)
{
    return isnan(job->start) ? job->submit : job->start;
}

double log_job_end(const log_job_t *job)
{
    return isnan(job->end) ? log_job_start(job) + job->run_time : job->end;
}

qbid_status_t log_fill_job(const log_t *log, const log_job_t *job,
                           qbid_job_t *out, qbid_error_t *err)
{
    const struct {
        qbid_job_number_t field;
        double value;
    } numbers[] = {
        {QBID_JOB_WALL_TIME, job->requested},
        {QBID_JOB_CPU_TIME, job->requested_cpu_time},
        {QBID_JOB_CPUS, logged_cpus(job)},
        {QBID_JOB_NODES, job->nodes},
        {QBID_JOB_GPUS, job->gpus},
        {QBID_JOB_MEMORY, job->memory},
    };
    const struct {
        qbid_job_text_t field;
        const char *value;
    } texts[] = {
        {QBID_JOB_ID, job->id},
        {QBID_JOB_USER, log_user(log, job->user)},
        {QBID_JOB_GROUP, log_text(log, job->group)},
        {QBID_JOB_PROJECT, log_text(log, job->project)},
        {QBID_JOB_QUEUE, log_text(log, job->queue)},
        {QBID_JOB_NAME, log_text(log, job->name)},
        {QBID_JOB_EXECUTABLE, log_text(log, job->executable)},
        {QBID_JOB_QOS, log_text(log, job->qos)},
    };
    qbid_job_reset(out);
    qbid_status_t status = QBID_OK;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && status == QBID_OK; i++)
        if (isinf(numbers[i].value))
            status = qbid_job_set_unlimited(out, numbers[i].field, err);
        else if (!isnan(numbers[i].value))
            status = qbid_job_set_number(out, numbers[i].field,
                                         numbers[i].value, err);
    for (size_t i = 0; i < G_N_ELEMENTS(texts) && status == QBID_OK; i++)
        if (*texts[i].value)
            status =
                qbid_job_set_text(out, texts[i].field, texts[i].value, err);
    return status;
}

static double note(uint32_t *present, uint32_t bit, double value)
{
    *present |= isnan(value) ? 0 : bit;
    return isnan(value) ? 0 : value;
}

qbid_outcome_t log_outcome(const log_job_t *job)
{
    qbid_outcome_t outcome = {.size = sizeof outcome, .ending = job->ending};
    uint32_t *bits = &outcome.present;
    double start = isnan(job->run_time) ? job->start : log_job_start(job);
    outcome.submit = note(bits, QBID_OUTCOME_SUBMIT, job->submit);
    outcome.start = note(bits, QBID_OUTCOME_START, start);
    outcome.end = note(bits, QBID_OUTCOME_END, log_job_end(job));
    outcome.run_time = note(bits, QBID_OUTCOME_RUN_TIME, job->run_time);
    outcome.cpu_time = note(bits, QBID_OUTCOME_CPU_TIME, job->cpu_time);
    outcome.cpus = note(bits, QBID_OUTCOME_CPUS, job->given_cpus);
    outcome.memory = note(bits, QBID_OUTCOME_MEMORY, job->used_memory);
    return outcome;
}
