#include "workload/order.h"

#include "core/collections/hash.h"

#include <stdlib.h>
#include <string.h>

#define DROPPED UINT32_MAX

/* How long Slurm may take between the two records of a resized job. */
#define RESIZE_SECONDS 5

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

/* The one that went on longest comes first. */
static int compare_ends(const qb_workload_job_t *a, const qb_workload_job_t *b)
{
    int order = compare_runs(a, b);
    return order ? order : compare(-qb_workload_end(a), -qb_workload_end(b));
}

static int by_run(const void *left, const void *right)
{
    const qb_sort_key_t *a = left, *b = right;
    int order = compare_submissions(a->job, b->job);
    if (!order)
        order = compare_ends(a->job, b->job);
    return or_by_place(order ? order : compare(a->job->file, b->job->file), a,
                       b);
}

/* The records of one submission so far, in the order of by_run(). */
typedef struct qb_submission {
    const qb_workload_job_t *first; /* Of the run in hand. */
    const qb_workload_job_t *last;
    size_t kept, in_file; /* Of those that look just like the last. */
} qb_submission_t;

static bool is_duplicate(qb_submission_t *seen, const qb_sort_key_t *key)
{
    const qb_workload_job_t *job = key->job;
    bool alike = compare_ends(seen->last, job) == 0;
    seen->in_file =
        alike && seen->last->file == job->file ? seen->in_file + 1 : 1;
    seen->kept = alike ? seen->kept : 0;
    if (!is_unfinished(job) && compare_runs(seen->first, job) != 0)
        return false;
    bool elsewhere = seen->first->file != job->file;
    /* Equal rows may be tasks, so keep as many as any one file has. */
    if (key->repeats == QB_REPEATS_NONE)
        return seen->in_file <= seen->kept ||
               (elsewhere && is_unfinished(job) &&
                compare_runs(seen->first, job) != 0);
    return elsewhere || key->repeats == QB_REPEATS_ANY || alike;
}

/* Marks the duplicates among records that were submitted at one moment. */
static void mark_duplicates(qb_sort_key_t *keys, size_t count)
{
    sort(keys, count, by_run);
    qb_submission_t seen = {0};
    for (size_t i = 0; i < count; i++) {
        qb_workload_job_t *job = keys[i].job;
        if (!i || !*job->id || compare_submissions(seen.last, job) != 0) {
            seen = (qb_submission_t){job, job, 1, 1};
            continue;
        }
        if (is_duplicate(&seen, &keys[i])) {
            job->tasks = DROPPED;
        } else {
            seen.kept++;
            seen.first = compare_runs(seen.first, job) ? job : seen.first;
        }
        seen.last = job;
    }
    sort(keys, count, by_submit);
}

static void extend(qb_workload_job_t *job, const qb_workload_job_t *part)
{
    job->end = part->end;
    job->run_time += part->run_time;
    job->cpu_time = isnan(job->cpu_time)
                        ? part->cpu_time
                        : job->cpu_time + fmax(part->cpu_time, 0);
    job->used_memory = fmax(job->used_memory, part->used_memory);
    job->ending = part->ending;
    job->out_of_memory = part->out_of_memory;
    job->resized = part->resized;
}

/* Slurm ends a job's record when it is resized, and starts another. */
static void join_resized(qbid_workload_t *workload,
                         const qb_workload_source_t *sources, qb_table_t *open)
{
    for (size_t i = 0; i < workload->count; i++) {
        qb_workload_job_t *job = &workload->jobs[i];
        if (job->tasks == DROPPED || !(job->resized || open->count))
            continue;
        uint64_t key = qb_hash_add(qb_hash_text(job->id), job->user);
        qb_workload_job_t **first = qb_table_find(open, key);
        if (first && (*first)->resized && job->start >= (*first)->start &&
            fabs(job->start - (*first)->end) <= RESIZE_SECONDS) {
            extend(*first, job);
            job->tasks = DROPPED;
            qb_workload_count_skips(workload, QBID_SKIP_STEP, 1,
                                    "%s: job %s goes on after it was resized",
                                    sources[job->file].name, job->id);
        } else if (job->resized) {
            *(first ? first : (qb_workload_job_t **)qb_table_add(open, key)) =
                job;
        }
    }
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

/* An identifier that sacct has cut short may be that of several tasks. */
static qb_repeats_t repeats_of(const qb_workload_job_t *job,
                               const qb_workload_source_t *sources)
{
    bool is_cut = *job->id && job->id[strlen(job->id) - 1] == '+';
    return is_cut ? QB_REPEATS_NONE : sources[job->file].repeats;
}

static void sort_and_drop(qbid_workload_t *workload,
                          const qb_workload_source_t *sources,
                          qb_sort_key_t *keys, qb_table_t *resized)
{
    qb_workload_job_t *jobs = workload->jobs;
    const size_t count = workload->count;
    for (size_t i = 0; i < count; i++)
        keys[i] = (qb_sort_key_t){jobs[i].submit, &jobs[i],
                                  repeats_of(&jobs[i], sources)};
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
    join_resized(workload, sources, resized);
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
    size_t resized_count = 0;
    for (size_t i = 0; i < workload->count; i++)
        resized_count += workload->jobs[i].resized;
    qb_table_t resized;
    qb_table_init(&resized, sizeof(qb_workload_job_t *));
    if (!keys || !qb_table_reserve(&resized, resized_count)) {
        free(keys);
        return qb_fail_memory(err);
    }
    sort_and_drop(workload, sources, keys, &resized);
    qb_table_release(&resized);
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
