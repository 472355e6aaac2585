/* Exports for overlapping periods hold some jobs twice. */
#include "log/build.h"

#include <math.h>

typedef struct sieve {
    log_t *log;
    const repeats_t *repeats;
    bool *dropped;
} sieve_t;

static bool same_time(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static guint hash_submission(const void *item)
{
    const log_job_t *job = item;
    return (g_str_hash(job->id) * 31 + job->user) * 31 +
           g_double_hash(&job->submit);
}

static gboolean same_submission(const void *left, const void *right)
{
    const log_job_t *a = left;
    const log_job_t *b = right;
    return a->submit == b->submit && a->user == b->user &&
           g_str_equal(a->id, b->id);
}

/* The runs of a requeued job may share their submission. */
static guint hash_run(const void *item)
{
    const log_job_t *job = item;
    guint start = isnan(job->start) ? 0 : g_double_hash(&job->start);
    return hash_submission(job) * 31 + start;
}

static gboolean same_run(const void *left, const void *right)
{
    const log_job_t *a = left;
    const log_job_t *b = right;
    return same_submission(a, b) && same_time(a->start, b->start);
}

static guint hash_record(const void *item)
{
    const log_job_t *job = item;
    double end = log_job_end(job);
    return hash_run(job) * 31 + (isnan(end) ? 0 : g_double_hash(&end));
}

static gboolean same_record(const void *left, const void *right)
{
    return same_run(left, right) &&
           same_time(log_job_end(left), log_job_end(right));
}

/* Drops the job if the set has it from elsewhere; else adds it. */
static void sift(sieve_t *sieve, GHashTable *set, size_t index)
{
    log_job_t *job = &sieve->log->jobs[index];
    if (!*job->id)
        return;
    const log_job_t *kept = g_hash_table_lookup(set, job);
    if (!kept)
        g_hash_table_add(set, job);
    else
        sieve->dropped[index] =
            kept->file != job->file || sieve->repeats[job->file] == REPEATS_ANY;
}

static void sift_copies(sieve_t *sieve)
{
    GHashTable *records = g_hash_table_new(hash_record, same_record);
    for (size_t i = 0; i < sieve->log->count; i++) {
        log_job_t *job = &sieve->log->jobs[i];
        if (*job->id && sieve->repeats[job->file] == REPEATS_EXACT &&
            !g_hash_table_add(records, job))
            sieve->dropped[i] = true;
    }
    g_hash_table_unref(records);
}

static void sift_finished(sieve_t *sieve)
{
    GHashTable *runs = g_hash_table_new(hash_run, same_run);
    for (size_t i = 0; i < sieve->log->count; i++)
        if (sieve->log->jobs[i].ending != QBID_UNFINISHED)
            sift(sieve, runs, i);
    g_hash_table_unref(runs);
}

/* One that has finished wins over one that runs, and that over one waiting. */
static void sift_unfinished(sieve_t *sieve)
{
    log_t *log = sieve->log;
    GHashTable *seen = g_hash_table_new(hash_submission, same_submission);
    for (size_t i = 0; i < log->count; i++)
        if (log->jobs[i].ending != QBID_UNFINISHED && !sieve->dropped[i])
            g_hash_table_add(seen, &log->jobs[i]);
    for (int waiting = 0; waiting <= 1; waiting++)
        for (size_t i = 0; i < log->count; i++)
            if (log->jobs[i].ending == QBID_UNFINISHED &&
                (isnan(log->jobs[i].start) != 0) == waiting)
                sift(sieve, seen, i);
    g_hash_table_unref(seen);
}

void log_drop_duplicates(log_t *log, char *const *files,
                         const repeats_t *repeats)
{
    sieve_t sieve = {log, repeats, g_new0(bool, log->count)};
    if (files[1] || repeats[0] == REPEATS_ANY) {
        sift_finished(&sieve);
        sift_unfinished(&sieve);
    }
    sift_copies(&sieve);

    size_t kept = 0;
    char *first = NULL;
    for (size_t i = 0; i < log->count; i++) {
        const log_job_t *job = &log->jobs[i];
        if (!sieve.dropped[i])
            log->jobs[kept++] = *job;
        else if (!first)
            first = g_strdup_printf("%s: job %s is in the log already",
                                    files[job->file], job->id);
    }
    if (first)
        log_add_skips(log, "duplicate", log->count - kept, first);
    log_resize(log, kept);
    g_free(sieve.dropped);
}
