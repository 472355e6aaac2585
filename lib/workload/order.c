#include "workload/order.h"

#include "core/hash.h"

#include <stdlib.h>
#include <string.h>

#define DROPPED UINT32_MAX

/* Stands for a record in a sort. Of two that tie, the earlier comes first. */
typedef struct qb_sort_key {
    double submit;
    qb_workload_job_t *job;
    qb_repeats_t repeats;
} qb_sort_key_t;

/* NAN comes last. */
static int compare(double a, double b)
{
    if (isnan(a) || isnan(b))
        return (isnan(a) != 0) - (isnan(b) != 0);
    return (a > b) - (a < b);
}

static int or_by_place(int order, const qb_sort_key_t *a,
                       const qb_sort_key_t *b)
{
    return order ? order : (a->job > b->job) - (a->job < b->job);
}

static int by_submit(const void *left, const void *right)
{
    const qb_sort_key_t *a = left, *b = right;
    return or_by_place(compare(a->submit, b->submit), a, b);
}

static void sort(qb_sort_key_t *keys, size_t count,
                 int (*by)(const void *, const void *))
{
    size_t sorted = 1;
    while (sorted < count && by(&keys[sorted - 1], &keys[sorted]) < 0)
        sorted++;
    if (sorted < count)
        qsort(keys, count, sizeof *keys, by);
}

static bool is_unfinished(const qb_workload_job_t *job)
{
    return job->ending == QBID_UNFINISHED;
}

static int compare_submissions(const qb_workload_job_t *a,
                               const qb_workload_job_t *b)
{
    int order = strcmp(a->id, b->id);
    return order ? order : compare(a->user, b->user);
}

/* The runs of a requeued job, then a running record, then a waiting one. */
static int compare_runs(const qb_workload_job_t *a, const qb_workload_job_t *b)
{
    int order = is_unfinished(a) - is_unfinished(b);
    return order ? order : compare(a->start, b->start);
}

static int by_run(const void *left, const void *right)
{
    const qb_sort_key_t *a = left, *b = right;
    int order = compare_submissions(a->job, b->job);
    if (!order)
        order = compare_runs(a->job, b->job);
    if (!order)
        order = compare(a->job->file, b->job->file);
    if (!order && a->repeats == QB_REPEATS_EXACT)
        order = compare(qb_workload_end(a->job), qb_workload_end(b->job));
    return or_by_place(order, a, b);
}

/* `first` is the run's first record, and `last` the latest that was kept. */
static bool is_duplicate(const qb_sort_key_t *key,
                         const qb_workload_job_t *first,
                         const qb_workload_job_t *last)
{
    const qb_workload_job_t *job = key->job;
    if (!is_unfinished(job) && compare_runs(first, job) != 0)
        return false;
    if (first->file != job->file || key->repeats == QB_REPEATS_ANY)
        return true;
    return key->repeats == QB_REPEATS_EXACT && compare_runs(last, job) == 0 &&
           compare(qb_workload_end(last), qb_workload_end(job)) == 0;
}

/* Marks the duplicates among records that were submitted at one moment. */
static void mark_duplicates(qb_sort_key_t *keys, size_t count)
{
    sort(keys, count, by_run);
    const qb_workload_job_t *first = keys[0].job, *last = first;
    for (size_t i = 1; i < count; i++) {
        qb_workload_job_t *job = keys[i].job;
        bool same = *job->id && compare_submissions(last, job) == 0;
        if (same && is_duplicate(&keys[i], first, last)) {
            job->tasks = DROPPED;
            continue;
        }
        if (!same || compare_runs(first, job) != 0)
            first = job;
        last = job;
    }
    sort(keys, count, by_submit);
}

/* A profiler tells the runs of a requeued job apart by itself. */
static double attempt_of(const qb_workload_job_t *job)
{
    return job->ending == QBID_INTERRUPTED ? floor(qb_workload_start(job))
                                           : INFINITY;
}

static double end_of(const qb_workload_job_t *job)
{
    if (is_unfinished(job))
        return INFINITY;
    double end = qb_workload_end(job);
    return floor(isnan(end) ? job->submit : end);
}

/* 0 for jobs of one second that a profiler would take for the same. */
static int compare_identities(const qb_workload_job_t *a,
                              const qb_workload_job_t *b)
{
    int order = strcmp(a->id, b->id);
    if (!order)
        order = compare(a->task, b->task);
    return order ? order : compare(attempt_of(a), attempt_of(b));
}

static int compare_records(const qb_workload_job_t *a,
                           const qb_workload_job_t *b)
{
    int order = compare_identities(a, b);
    if (!order)
        order = compare(end_of(a), end_of(b));
    return order ? order : compare(a->user, b->user);
}

static int by_record(const void *left, const void *right)
{
    const qb_sort_key_t *a = left, *b = right;
    return or_by_place(compare_records(a->job, b->job), a, b);
}

/*
 * Numbers the jobs of one second by what they hold, so that an overlapping log
 * gives the same numbers. The first to end keeps the 0 that it had when alone.
 */
static void number_tasks(const qbid_workload_t *workload, qb_sort_key_t *keys,
                         size_t count)
{
    sort(keys, count, by_record);
    qb_workload_job_t last = {0};
    uint64_t copy = 0;
    for (size_t i = 0; i < count; i++) {
        qb_workload_job_t *job = keys[i].job;
        bool alike = i && compare_identities(&last, job) == 0;
        copy = alike && compare_records(&last, job) == 0 ? copy + 1 : 0;
        last = *job;
        if (alike || (!*job->id && !job->task)) {
            uint64_t hash = qb_hash_text(qb_workload_user(workload, job->user));
            hash = qb_hash_add(qb_hash_number(hash, end_of(job)), copy);
            job->task = (uint32_t)(hash % UINT32_MAX) + 1;
        }
    }
}

/* Moves each job to the place of its key, one cycle at a time. */
static void permute(qb_workload_job_t *jobs, qb_sort_key_t *keys, size_t count)
{
    for (size_t start = 0; start < count; start++) {
        if (keys[start].job == &jobs[start])
            continue;
        qb_workload_job_t displaced = jobs[start];
        size_t place = start;
        while (keys[place].job != &jobs[start]) {
            size_t from = (size_t)(keys[place].job - jobs);
            jobs[place] = jobs[from];
            keys[place].job = &jobs[place];
            place = from;
        }
        jobs[place] = displaced;
        keys[place].job = &jobs[place];
    }
}

static void sort_and_drop(qbid_workload_t *workload,
                          const qb_workload_source_t *sources,
                          qb_sort_key_t *keys)
{
    qb_workload_job_t *jobs = workload->jobs;
    const size_t count = workload->count;
    for (size_t i = 0; i < count; i++)
        keys[i] = (qb_sort_key_t){jobs[i].submit, &jobs[i],
                                  sources[jobs[i].file].repeats};
    sort(keys, count, by_submit);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && keys[end].submit == keys[begin].submit)
            end++;
        if (end - begin > 1)
            mark_duplicates(keys + begin, end - begin);
    }
    for (size_t i = 0; i < count; i++)
        if (jobs[i].tasks == DROPPED)
            qb_workload_count_skips(workload, QBID_SKIP_DUPLICATE, 1,
                                    "%s: job %s is in the log already",
                                    sources[jobs[i].file].name, jobs[i].id);
    permute(jobs, keys, count);
    workload->count = 0;
    for (size_t i = 0; i < count; i++)
        if (jobs[i].tasks != DROPPED && workload->count++ < i)
            jobs[workload->count - 1] = jobs[i];
}

qbid_status_t qb_workload_order(qbid_workload_t *workload,
                                const qb_workload_source_t *sources,
                                qbid_error_t *err)
{
    qb_sort_key_t *keys = calloc(workload->count, sizeof *keys);
    if (!keys)
        return qb_fail_memory(err);
    sort_and_drop(workload, sources, keys);
    qb_workload_job_t *jobs = workload->jobs;
    for (size_t i = 0, count = 0; i < workload->count; i++) {
        keys[count++].job = &jobs[i];
        if (i + 1 == workload->count ||
            floor(jobs[i + 1].submit) != floor(jobs[i].submit)) {
            number_tasks(workload, keys, count);
            count = 0;
        }
    }
    free(keys);

    qbid_workload_info_t *info = &workload->info;
    info->jobs = workload->count;
    info->users = info->user_numbers = (uint32_t)workload->users.count;
    for (size_t i = 0; i < workload->users.count; i++)
        info->users -= !*workload->users.items[i];
    return QBID_OK;
}
