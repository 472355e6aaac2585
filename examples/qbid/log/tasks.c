#include "log/tasks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

/* A profiler tells the runs of a requeued job apart by itself. */
static double attempt_of(const log_job_t *job)
{
    return job->ending == QBID_INTERRUPTED ? floor(log_job_start(job))
                                           : INFINITY;
}

static double end_of(const log_job_t *job)
{
    if (job->ending == QBID_UNFINISHED)
        return INFINITY;
    return floor(isnan(log_job_end(job)) ? job->submit : log_job_end(job));
}

/* 0 for jobs of one moment that a profiler would take for the same. */
static int compare_identities(const log_job_t *a, const log_job_t *b)
{
    int order = strcmp(a->id, b->id);
    return order ? order : compare_numbers(attempt_of(a), attempt_of(b));
}

static int compare_records(const log_job_t *a, const log_job_t *b)
{
    int order = compare_identities(a, b);
    if (!order)
        order = compare_numbers(end_of(a), end_of(b));
    return order ? order : compare_numbers(a->user, b->user);
}

static int compare_places(const void *left, const void *right)
{
    const log_job_t *a = *(const log_job_t *const *)left;
    const log_job_t *b = *(const log_job_t *const *)right;
    int order = compare_records(a, b);
    return order ? order : (a > b) - (a < b);
}

/* Never 0. `copy` counts the records before it that look just the same. */
static uint32_t fingerprint(const log_t *log, const log_job_t *job, size_t copy)
{
    char *text = g_strdup_printf("%.0f %zu %s", end_of(job), copy,
                                 log_user(log, job->user));
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    digest[2 * sizeof(uint32_t)] = '\0';
    uint32_t number = (uint32_t)g_ascii_strtoull(digest, NULL, 16);
    g_free(digest);
    g_free(text);
    return MAX(number, 1);
}

/* The first to end keeps 0, which it had while it was alone in a log. */
static void number_moment(const log_t *log, const log_job_t **jobs,
                          size_t count, uint32_t *tasks)
{
    qsort(jobs, count, sizeof(const log_job_t *), compare_places);
    size_t copy = 0;
    for (size_t i = 0; i < count; i++) {
        const log_job_t *job = jobs[i], *last = i ? jobs[i - 1] : NULL;
        bool is_copy = last && compare_records(last, job) == 0;
        copy = is_copy ? copy + 1 : 0;
        if (!*job->id || (last && compare_identities(last, job) == 0))
            tasks[job - log->jobs] = fingerprint(log, job, copy);
    }
}

uint32_t *number_tasks(const log_t *log)
{
    uint32_t *tasks = g_new0(uint32_t, log->count);
    const log_job_t **moment = g_new(const log_job_t *, log->count);
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++) {
        moment[count++] = &log->jobs[i];
        if (i + 1 == log->count ||
            floor(log->jobs[i + 1].submit) != floor(log->jobs[i].submit)) {
            number_moment(log, moment, count, tasks);
            count = 0;
        }
    }
    g_free(moment);
    return tasks;
}

qbid_status_t submit_task(qbid_profiler_t *profiler, qbid_job_t *job,
                          uint32_t task, double now, qbid_forecast_t *forecast,
                          qbid_ticket_t *ticket, qbid_error_t *err)
{
    if (task == 0)
        return qbid_profiler_submit(profiler, job, now, forecast, ticket, err);
    char *id = g_strdup(qbid_job_text(job, QBID_JOB_ID));
    char *numbered = g_strdup_printf("%.64s#%" PRIu32, id, task);
    qbid_status_t status = qbid_job_set_text(job, QBID_JOB_ID, numbered, err);
    if (status == QBID_OK)
        status =
            qbid_profiler_submit(profiler, job, now, forecast, ticket, err);
    if (status == QBID_OK)
        status = qbid_job_set_text(job, QBID_JOB_ID, *id ? id : NULL, err);
    g_free(numbered);
    g_free(id);
    return status;
}
