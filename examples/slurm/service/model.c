#include "slurm/service/model.h"

#include "slurm/client/cluster_text.h"
#include "slurm/conf/cluster_file.h"
#include "slurm/service/bids.h"
#include "slurm/service/nodes.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>

/* Each task that may be lifted is a job of its own to the planner. */
#define TASKS_OF_ONE_ARRAY 32
#define TASKS_IN_ALL 10000

static bool make_planner(model_t *model, qbid_error_t *err)
{
    GString *text = cluster_text(model->snapshot->site, NULL);
    cluster_file_t *file = NULL;
    bool ok =
        cluster_file_parse("Slurm's configuration", text->str, text->len, &file,
                           err) == QBID_OK &&
        nodes_describe(file->cluster, model->snapshot, err) &&
        qbid_options_set(file->scheduler, "backfill-by", "forecasts", err) ==
            QBID_OK &&
        qbid_planner_new("site", file->scheduler, &model->planner, err) ==
            QBID_OK &&
        qbid_planner_set_cluster(model->planner, file->cluster, err) == QBID_OK;
    cluster_file_free(file);
    g_string_free(text, TRUE);
    return ok;
}

/* Processors, memory and nodes, which every cluster has. */
static bool describe_size(const slurm_job_t *job, qbid_job_t *described)
{
    qbid_error_t err;
    if (!job_describe(job, described, &err))
        return false;
    qbid_job_set_text(described, QBID_JOB_ID, NULL, NULL);
    qbid_job_set_text(described, QBID_JOB_USER, job->user, NULL);
    qbid_job_unset_number(described, QBID_JOB_GPUS);
    double cpus = fmax(job->cpus, job->cpus_per_node * job->nodes);
    if (job->phase == JOB_RUNNING)
        cpus = job->cpus;
    qbid_job_set_number(described, QBID_JOB_CPUS, cpus, NULL);
    qbid_job_set_number(
        described, QBID_JOB_MEMORY,
        job->memory * (job->is_memory_per_cpu ? cpus / job->cpus : 1), NULL);
    if (job->is_exclusive)
        qbid_job_set_number(described, QBID_JOB_EXCLUSIVE, 1, NULL);
    /* Where sbatch was given only tasks, Slurm may use any number of nodes. */
    if (job->asked_nodes >= job->nodes && job->nodes > 1)
        qbid_job_set_number(described, QBID_JOB_NODES, job->nodes, NULL);
    return true;
}

static bool add_requests(qbid_job_t *described, const char *list,
                         const char *prefix, double times, qbid_scope_t scope)
{
    bool ok = true;
    counted_t item;
    while (ok && counted_next(&list, &item)) {
        char *name = g_strconcat(prefix, item.name, NULL);
        ok = strcmp(name, "cpu") == 0 ||
             qbid_job_set_request(described, name, item.amount * times, scope,
                                  NULL) == QBID_OK;
        g_free(name);
    }
    return ok;
}

static bool describe_requests(const slurm_job_t *job, qbid_job_t *described)
{
    if (!*job->per_node && !*job->per_job && !strstr(job->per_task, "gres"))
        qbid_job_set_number(described, QBID_JOB_GPUS, job->gpus, NULL);
    return add_requests(described, job->per_task, "", job->processes,
                        QBID_PER_JOB) &&
           add_requests(described, job->per_job, "", 1, QBID_PER_JOB) &&
           add_requests(described, job->per_node, "", 1, QBID_PER_NODE) &&
           add_requests(described, job->licenses, "license:", 1, QBID_PER_JOB);
}

/* Returns whether the planner can say exactly where the job may run. */
static bool describe_place(const slurm_job_t *job, qbid_job_t *described)
{
    char **names = NULL;
    size_t count = 0;
    if (!*job->required_nodes)
        return !strpbrk(job->features, "[]()*,") &&
               qbid_job_set_text(described, QBID_JOB_FEATURES, job->features,
                                 NULL) == QBID_OK;
    if (qbid_hosts_expand(job->required_nodes, &names, &count, NULL) != QBID_OK)
        return false;
    GString *features = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(features, "%s" NODE_FEATURE "%s", i ? "|" : "",
                               names[i]);
    bool ok = (double)count >= job->nodes &&
              qbid_job_set_number(described, QBID_JOB_NODES, (double)count,
                                  NULL) == QBID_OK &&
              qbid_job_set_text(described, QBID_JOB_FEATURES, features->str,
                                NULL) == QBID_OK;
    g_string_free(features, TRUE);
    qbid_free(names);
    return ok;
}

static const qbid_forecast_t *forecast_of(const model_t *model,
                                          const slurm_job_t *job)
{
    return qbid_tracker_forecast(model->snapshot->state->tracker, job->id);
}

/* A job that is not in the model would make its nodes look free. */
static bool add_running(model_t *model, const slurm_job_t *job,
                        const double *cpus, qbid_error_t *err)
{
    qbid_job_t *described = model->snapshot->job;
    double start = fmin(job->start, model->snapshot->now);
    for (int attempt = 0; attempt < 2; attempt++) {
        if (!describe_size(job, described))
            break;
        if (attempt == 0)
            describe_requests(job, described);
        else
            qbid_job_set_text(described, QBID_JOB_QUEUE, NULL, NULL);
        if (qbid_planner_restore(model->planner, job->key, described,
                                 forecast_of(model, job), start, job->node_list,
                                 attempt == 0 ? cpus : NULL, err) == QBID_OK)
            return true;
    }
    return fail(err, "cannot place the running job %s: %s", job->id_text,
                err->message);
}

static bool submit(model_t *model, const slurm_job_t *job, uint64_t key,
                   double priority, double weight)
{
    qbid_planner_t *planner = model->planner;
    return qbid_planner_submit(
               planner, key, model->snapshot->job, forecast_of(model, job),
               fmax(job->eligible, job->submit), NULL) == QBID_OK &&
           qbid_planner_set_priority(planner, key, priority, NULL) == QBID_OK &&
           (weight == 0 || weight == 1 ||
            qbid_planner_set_weight(planner, key, weight, NULL) == QBID_OK);
}

static size_t list_keys(model_t *model, const slurm_job_t *job,
                        GHashTable *running_tasks,
                        uint64_t keys[TASKS_OF_ONE_ARRAY])
{
    keys[0] = job->key;
    if (!*job->waiting_tasks)
        return 1;
    double most = MIN(TASKS_OF_ONE_ARRAY, model->spare_tasks + 1);
    const char *throttle = strchr(job->waiting_tasks, '%');
    if (throttle)
        most = fmin(most,
                    value_number(throttle + 1) -
                        GPOINTER_TO_UINT(g_hash_table_lookup(
                            running_tasks, GUINT_TO_POINTER(job->array_id))));
    uint32_t tasks[TASKS_OF_ONE_ARRAY];
    size_t count = job_waiting_tasks(job, tasks, (size_t)fmax(most, 0));
    for (size_t i = 0; i < count; i++)
        keys[i] = task_key(job->array_id, tasks[i]);
    model->spare_tasks -= (unsigned)(count - (count > 0));
    return count;
}

/*
 * A job that the planner cannot describe is never lifted. It is still given by
 * its size, so that it is protected if it is the first.
 */
static bool add_waiting(model_t *model, const slurm_job_t *job, double priority,
                        GHashTable *running_tasks)
{
    snapshot_t *snapshot = model->snapshot;
    double weight = job_weight(snapshot, job);
    uint64_t keys[TASKS_OF_ONE_ARRAY];
    size_t count = list_keys(model, job, running_tasks, keys);
    if (!count || !describe_size(job, snapshot->job))
        return false;
    bool is_exact = describe_requests(job, snapshot->job);
    is_exact &= describe_place(job, snapshot->job);
    if (!submit(model, job, keys[0], priority, weight)) {
        describe_size(job, snapshot->job);
        submit(model, job, keys[0], priority, weight);
        return false;
    }
    for (size_t i = 1; i < count; i++)
        submit(model, job, keys[i], priority, weight);
    /* Only the backfill scheduler starts a heterogeneous job. */
    return is_exact && weight > 0 && !job->leader;
}

static bool add_running_jobs(model_t *model, GHashTable *running_tasks,
                             qbid_error_t *err)
{
    const slurm_jobs_t *jobs = &model->snapshot->jobs;
    node_use_t *use = node_use_new(model->snapshot);
    bool ok = true;
    for (const slurm_job_t *job = jobs->all;
         ok && job < jobs->all + jobs->count; job++) {
        if (job->phase != JOB_RUNNING || !*job->node_list)
            continue;
        ok = add_running(model, job, node_use_take(use, job), err);
        void *array = GUINT_TO_POINTER(job->array_id);
        guint tasks =
            GPOINTER_TO_UINT(g_hash_table_lookup(running_tasks, array));
        g_hash_table_insert(running_tasks, array, GUINT_TO_POINTER(tasks + 1));
    }
    node_use_free(use);
    return ok;
}

bool model_build(model_t *model, snapshot_t *snapshot, const lifts_t *lifts,
                 qbid_error_t *err)
{
    *model = (model_t){.snapshot = snapshot,
                       .may_lift = g_new0(bool, snapshot->jobs.count + 1),
                       .spare_tasks = TASKS_IN_ALL};
    GHashTable *running_tasks = g_hash_table_new(NULL, NULL);
    bool ok =
        make_planner(model, err) && add_running_jobs(model, running_tasks, err);
    for (size_t i = 0; ok && i < snapshot->jobs.count; i++) {
        const slurm_job_t *job = &snapshot->jobs.all[i];
        /* A job in a reservation has nodes of its own, and goes first there. */
        if (!job_is_eligible(job, snapshot->now) || *job->reservation)
            continue;
        bool preempts = job_may_preempt(&snapshot->partitions, job);
        model->eligible++;
        model->preemptors += preempts;
        model->may_lift[i] =
            add_waiting(model, job, lifts_site_priority(lifts, job),
                        running_tasks) &&
            !preempts;
    }
    g_hash_table_unref(running_tasks);
    return ok;
}

void model_release(model_t *model)
{
    qbid_planner_free(model->planner);
    g_free(model->may_lift);
    *model = (model_t){0};
}

static bool may_lift(uint64_t key, void *data)
{
    const model_t *model = data;
    const slurm_jobs_t *jobs = &model->snapshot->jobs;
    return model->may_lift[jobs_find_holder(jobs, key) - jobs->all];
}

static double fair_share(uint64_t key, void *data)
{
    const snapshot_t *snapshot = ((const model_t *)data)->snapshot;
    if (!snapshot->fair_shares)
        return 1;
    const slurm_job_t *job = jobs_find_holder(&snapshot->jobs, key);
    char *name = g_strjoin(" ", job->account, job->user, NULL);
    const double *factor = g_hash_table_lookup(snapshot->fair_shares, name);
    g_free(name);
    return factor ? *factor : 1;
}

bool model_choose(model_t *model, GArray *chosen, qbid_error_t *err)
{
    qbid_steering_t *steering = model->snapshot->state->steering;
    qbid_steering_hooks_t hooks = {.size = sizeof hooks,
                                   .data = model,
                                   .may_lift = may_lift,
                                   .fair_share = fair_share};
    size_t count = 0;
    if (qbid_steering_choose(steering, model->planner, model->snapshot->now,
                             &hooks, &count, err) != QBID_OK)
        return false;
    qbid_lift_t lift = {.size = sizeof lift};
    for (size_t i = 0; qbid_steering_lift(steering, i, &lift, NULL) == QBID_OK;
         i++)
        g_array_append_val(chosen, lift);
    return true;
}

qbid_start_estimate_t model_estimate(model_t *model, const slurm_job_t *job)
{
    uint32_t task = 0;
    uint64_t key = job_waiting_tasks(job, &task, 1)
                       ? task_key(job->array_id, task)
                       : job->key;
    qbid_start_estimate_t estimate = {.size = sizeof estimate,
                                      .start = INFINITY,
                                      .start_by_requests = INFINITY,
                                      .alone = INFINITY,
                                      .alone_by_requests = INFINITY};
    qbid_planner_estimate(model->planner, key, model->snapshot->now, &estimate,
                          NULL);
    return estimate;
}
