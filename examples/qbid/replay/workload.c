#include "replay/workload.h"

#include "common/errors.h"
#include "common/results.h"
#include "log/tasks.h"

#include <math.h>

static const struct {
    const char *key, *words;
} omissions[OMISSIONS] = {
    [OMIT_OTHER_QUEUE] = {"other_queue", "in other queues"},
    [OMIT_NEVER_RAN] = {"never_ran", "without a run time"},
    [OMIT_NO_REQUEST] = {"no_request",
                         "without a requested time (--all-jobs keeps them)"},
    [OMIT_TOO_WIDE] = {"too_wide", "wider than the machine"},
};

static bool has_request(const replay_job_t *job)
{
    return isfinite(job->record->requested);
}

static void take_jobs_that_ran(workload_t *workload, const char *queue)
{
    const log_t *log = workload->log;
    workload->jobs = g_new(replay_job_t, log->count);
    uint32_t *tasks = number_tasks(log);
    for (size_t i = 0; i < log->count; i++) {
        const log_job_t *record = &log->jobs[i];
        if (queue && strcmp(queue, log_text(log, record->queue)) != 0)
            workload->omitted[OMIT_OTHER_QUEUE]++;
        else if (!(record->run_time > 0))
            workload->omitted[OMIT_NEVER_RAN]++;
        else
            workload->jobs[workload->count++] = (replay_job_t){
                record, log_job_cpus(record), record->requested,
                fmin(record->run_time, record->requested), tasks[i]};
    }
    g_free(tasks);
}

typedef struct change {
    double time, cpus;
} change_t;

static int earliest_release_first(const void *left, const void *right)
{
    const change_t *a = left;
    const change_t *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->cpus > b->cpus) - (a->cpus < b->cpus);
}

static double peak_use(const workload_t *workload)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(change_t));
    for (size_t i = 0; i < workload->count; i++) {
        const replay_job_t *job = &workload->jobs[i];
        double start = log_job_start(job->record);
        const change_t pair[] = {{start, job->cpus},
                                 {start + job->record->run_time, -job->cpus}};
        g_array_append_vals(changes, pair, G_N_ELEMENTS(pair));
    }
    g_array_sort(changes, earliest_release_first);
    double used = 0;
    double peak = 0;
    for (guint i = 0; i < changes->len; i++) {
        used += g_array_index(changes, change_t, i).cpus;
        peak = fmax(peak, used);
    }
    g_array_unref(changes);
    return ceil(peak);
}

static void size_machine(workload_t *workload, const selection_t *selection)
{
    if (selection->cpus > 0) {
        workload->cpus = selection->cpus;
        workload->cpus_source = "option";
    } else if (workload->log->cpus > 0 && !selection->queue) {
        workload->cpus = workload->log->cpus;
        workload->cpus_source = "header";
    } else {
        workload->cpus = peak_use(workload);
        workload->cpus_source = "peak use";
    }
}

/* The longest run stands in for the site's limit on jobs that state none. */
static void settle_requests(workload_t *workload, bool all_jobs)
{
    double longest = 0;
    size_t with_request = 0;
    for (size_t i = 0; i < workload->count; i++) {
        longest = fmax(longest, workload->jobs[i].run_time);
        with_request += has_request(&workload->jobs[i]);
    }
    bool most_have_one = 2 * with_request >= workload->count;
    if (with_request == workload->count || (most_have_one && !all_jobs))
        return;
    workload->assumed_request = longest;
    for (size_t i = 0; i < workload->count; i++)
        if (!has_request(&workload->jobs[i]))
            workload->jobs[i].request = longest;
}

static void drop_unusable(workload_t *workload)
{
    size_t kept = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const replay_job_t *job = &workload->jobs[i];
        if (!isfinite(job->request))
            workload->omitted[OMIT_NO_REQUEST]++;
        else if (job->cpus > workload->cpus)
            workload->omitted[OMIT_TOO_WIDE]++;
        else
            workload->jobs[kept++] = *job;
    }
    workload->count = kept;
}

workload_t workload_select(const log_t *log, const selection_t *selection)
{
    workload_t workload = {.log = log};
    take_jobs_that_ran(&workload, selection->queue);
    size_machine(&workload, selection);
    settle_requests(&workload, selection->all_jobs);
    drop_unusable(&workload);
    for (size_t i = 0; i < OMISSIONS; i++)
        if (workload.omitted[i] > 0)
            remark("left out %zu job%s %s", workload.omitted[i],
                   workload.omitted[i] == 1 ? "" : "s", omissions[i].words);
    if (workload.count == 0)
        die_input("%s: no job is left to replay", log->title);
    return workload;
}

void workload_clear(workload_t *workload)
{
    g_free(workload->jobs);
}

static double offered_load(const workload_t *workload)
{
    double work = 0;
    double last_end = -INFINITY;
    for (size_t i = 0; i < workload->count; i++) {
        const replay_job_t *job = &workload->jobs[i];
        work += job->cpus * job->run_time;
        last_end = fmax(last_end, job->record->submit + job->run_time);
    }
    double span = last_end - workload->jobs[0].record->submit;
    return work / (workload->cpus * span);
}

json_t *workload_describe(const workload_t *workload)
{
    json_t *object = json_object();
    set_figure(object, "jobs", (double)workload->count);
    set_figure(object, "cpus", workload->cpus);
    set_text(object, "cpus_source", workload->cpus_source);
    set_figure(object, "load", offered_load(workload));
    if (workload->assumed_request > 0)
        set_figure(object, "assumed_request", workload->assumed_request);
    json_t *left_out = json_object();
    for (size_t i = 0; i < OMISSIONS; i++)
        set_figure(left_out, omissions[i].key, (double)workload->omitted[i]);
    json_object_set_new(object, "left_out", left_out);
    return object;
}
