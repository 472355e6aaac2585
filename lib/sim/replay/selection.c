#include "sim/replay/selection.h"

#include "core/collections/hash.h"
#include "core/numeric.h"
#include "core/text/text.h"

#include <stdlib.h>
#include <string.h>

/* Shaking is a minute, unless the mean job is less than ten times as long. */
#define LONGEST_SHAKE 60.0
#define SHAKE_SHARE 0.1

/* fmax() passes over a NAN, which stands for what the log does not say. */
static qb_replay_job_t make_job(const qb_workload_job_t *record)
{
    double nodes = fmax(0, fmax(record->nodes, record->given_nodes));
    double cpus = fmax(record->requested_cpus, record->given_cpus);
    return (qb_replay_job_t){
        .record = record,
        .submit = record->submit,
        .eligible = fmax(record->submit,
                         fmin(record->eligible,
                              isnan(record->eligible) ? NAN : record->start)),
        .cpus = isnan(cpus) ? fmax(nodes, 1) : cpus,
        .nodes = nodes,
        .gpus = fmax(0, fmax(record->gpus, record->given_gpus)),
        .memory = fmax(0, fmax(record->memory, record->given_memory)),
        .request = record->requested,
        .run_time = fmin(record->run_time, record->requested),
    };
}

qbid_status_t qb_site_take_jobs(qbid_site_t *site, const char *queue,
                                qbid_error_t *err)
{
    const qbid_workload_t *workload = site->workload;
    if (!qbid_workload_has(workload, QBID_COLUMN_NODES))
        QB_TRY(qbid_workload_require(workload, QBID_COLUMN_CPUS, err));
    site->jobs = calloc(workload->count, sizeof *site->jobs);
    if (!site->jobs)
        return qb_fail_memory(err);
    double run_times = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const qb_workload_job_t *record = &workload->jobs[i];
        const char *partition = qb_workload_text(workload, record->queue);
        if (queue && strcmp(queue, partition) != 0) {
            site->info.other_queue++;
        } else if (!(record->run_time > 0)) {
            site->info.never_ran++;
        } else {
            qb_replay_job_t *job = &site->jobs[site->count++];
            *job = make_job(record);
            run_times += job->run_time;
            if (!qb_names_add(&site->partitions, partition, &job->partition))
                return qb_fail_memory(err);
        }
    }
    site->middle = site->jobs[site->count / 2].submit;
    double mean = run_times / fmax((double)site->count, 1);
    site->info.shake = qb_clamp(floor(SHAKE_SHARE * mean), 2, LONGEST_SHAKE);
    return QBID_OK;
}

/*
 * The longest run stands in for the site's limit. A job that is known to have
 * had no limit is always kept.
 */
void qb_site_settle_requests(qbid_site_t *site, bool all_jobs)
{
    double longest = 0;
    size_t with_request = 0;
    for (size_t i = 0; i < site->count; i++) {
        longest = fmax(longest, site->jobs[i].run_time);
        with_request += !isnan(site->jobs[i].request);
    }
    bool keep_all = all_jobs || 2 * with_request < site->count;
    size_t kept = 0;
    for (size_t i = 0; i < site->count; i++) {
        qb_replay_job_t job = site->jobs[i];
        if (isnan(job.request) && !keep_all)
            continue;
        if (!isfinite(job.request))
            job.request = site->info.assumed_request = longest;
        site->jobs[kept++] = job;
    }
    site->info.no_request = site->count - kept;
    site->count = kept;
}

/* Messages that differ only in their numbers are of one kind. */
static uint64_t kind_of(const char *message)
{
    uint64_t kind = 0;
    for (; *message; message++)
        if (!qb_is_digit(*message) && *message != '.')
            kind = qb_hash_add(kind, (unsigned char)*message);
    return kind;
}

static void count_refusal(qbid_site_t *site, const qb_replay_job_t *job,
                          const char *message)
{
    uint64_t kind = kind_of(message);
    qb_site_refusal_t *refusal = site->refusals;
    const qb_site_refusal_t *last = &site->refusals[QB_SITE_REFUSALS - 1];
    while (refusal < last && refusal->jobs && refusal->kind != kind)
        refusal++;
    if (refusal->jobs++ == 0) {
        refusal->kind = kind;
        qb_format(refusal->first, sizeof refusal->first, "job %s: %s",
                  job->record->id, message);
    }
    site->info.too_wide++;
}

/* A request that was assumed must not pass its partition's limit. */
static void cap_assumed_request(const qbid_site_t *site, qb_replay_job_t *job)
{
    const char *name = site->original->partitions.items[job->partition];
    qbid_partition_t partition = {.size = sizeof partition};
    for (size_t i = 0;
         qbid_cluster_partition(site->cluster, i, &partition, NULL) == QBID_OK;
         i++) {
        bool its_own = site->has_partitions && *name
                           ? strcmp(partition.name, name) == 0
                           : (partition.flags & QBID_PARTITION_DEFAULT) != 0;
        if (its_own && partition.max_time >= job->run_time)
            job->request = fmin(job->request, partition.max_time);
    }
}

/* The planner is the judge: it refuses at submit what can never run. */
static qbid_status_t try_job(qbid_site_t *site, qb_replay_job_t *job,
                             qbid_planner_t *planner, qbid_job_t *described,
                             qbid_error_t *err)
{
    if (site->plain_pool && job->cpus <= site->info.cpus)
        return QBID_OK;
    if (!isfinite(job->record->requested))
        cap_assumed_request(site, job);
    QB_TRY(qb_site_describe(site, job, described, err));
    QB_TRY(qb_site_adapt(site, job, described, &site->ignored, err));
    QB_TRY(qbid_job_set_text(described, QBID_JOB_ID, NULL, err));
    qbid_error_t why;
    qbid_status_t status =
        qbid_planner_submit(planner, 0, described, NULL, job->submit, &why);
    if (status == QBID_OK)
        return qbid_planner_cancel(planner, 0, job->submit, err);
    if (status == QBID_ERR_NOMEM)
        return qb_fail_memory(err);
    job->unfit = true;
    count_refusal(site, job, why.message);
    return QBID_OK;
}

static void sum_up(qbid_site_t *site)
{
    double work = 0;
    double last_end = -INFINITY;
    size_t kept = 0;
    for (size_t i = 0; i < site->count; i++) {
        const qb_replay_job_t job = site->jobs[i];
        if (!job.unfit || site->original != site)
            site->jobs[kept++] = job;
        if (job.unfit)
            continue;
        site->info.jobs++;
        site->info.held_jobs += job.eligible > job.submit;
        work += job.cpus * job.run_time;
        last_end = fmax(last_end, job.eligible + job.run_time);
    }
    site->count = kept;
    if (site->info.jobs)
        site->info.load =
            work / (last_end - site->jobs[0].submit) / site->info.cpus;
}

qbid_status_t qb_site_refuse_unfit(qbid_site_t *site, qbid_error_t *err)
{
    qbid_planner_t *planner = NULL;
    qbid_job_t *described = NULL;
    qbid_status_t status = qbid_site_planner(site, "site", NULL, &planner, err);
    if (status == QBID_OK)
        status = qbid_job_new(&described, err);
    for (size_t i = 0; i < site->count && status == QBID_OK; i++)
        status = try_job(site, &site->jobs[i], planner, described, err);
    qbid_job_free(described);
    qbid_planner_free(planner);
    sum_up(site);
    return status;
}
