#include "sim/replay/site.h"

#include "core/options.h"
#include "core/record.h"
#include "core/schema.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QB_SITE_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_site_info_t, assumed_request)

static const qb_option_t schema[] = {
    {"cpus", QB_OPTION_NUMBER, offsetof(qbid_site_t, info.cpus), 0, 0, 1e9},
    {"all-jobs", QB_OPTION_SWITCH, offsetof(qbid_site_t, all_jobs)},
    {0},
};

static int compare_pairs(const void *left, const void *right)
{
    const qb_replay_pair_t *a = left;
    const qb_replay_pair_t *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

void qb_replay_sort(qb_replay_pair_t *pairs, size_t count)
{
    qsort(pairs, count, sizeof *pairs, compare_pairs);
}

static void take_jobs_that_ran(qbid_site_t *site, const char *queue)
{
    const qbid_workload_t *workload = site->workload;
    site->count = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const qb_workload_job_t *record = &workload->jobs[i];
        if (queue &&
            strcmp(queue, qb_workload_text(workload, record->queue)) != 0)
            site->info.other_queue++;
        else if (!(record->run_time > 0))
            site->info.never_ran++;
        else
            site->jobs[site->count++] = (qb_replay_job_t){
                record, qb_workload_cpus(record), record->requested,
                fmin(record->run_time, record->requested)};
    }
}

static qbid_status_t find_peak_use(qbid_site_t *site, qbid_error_t *err)
{
    qb_replay_pair_t *changes = calloc(2 * site->count + 1, sizeof *changes);
    if (!changes)
        return qb_fail_memory(err);
    for (size_t i = 0; i < site->count; i++) {
        const qb_replay_job_t *job = &site->jobs[i];
        double start = qb_workload_start(job->record);
        changes[2 * i] = (qb_replay_pair_t){start, job->cpus};
        changes[2 * i + 1] =
            (qb_replay_pair_t){start + job->record->run_time, -job->cpus};
    }
    qb_replay_sort(changes, 2 * site->count);
    double used = 0;
    for (size_t i = 0; i < 2 * site->count; i++) {
        used += changes[i].value;
        site->info.cpus = fmax(site->info.cpus, ceil(used));
    }
    free(changes);
    return QBID_OK;
}

/* The longest run stands in for the site's limit on jobs that state none. */
static void settle_requests(qbid_site_t *site)
{
    double longest = 0;
    size_t with_request = 0;
    for (size_t i = 0; i < site->count; i++) {
        longest = fmax(longest, site->jobs[i].run_time);
        with_request += isfinite(site->jobs[i].request) != 0;
    }
    bool most_have_one = 2 * with_request >= site->count;
    if (with_request == site->count || (most_have_one && !site->all_jobs))
        return;
    site->info.assumed_request = longest;
    for (size_t i = 0; i < site->count; i++)
        if (!isfinite(site->jobs[i].request))
            site->jobs[i].request = longest;
}

static void drop_unusable(qbid_site_t *site)
{
    double work = 0;
    double last_end = -INFINITY;
    for (size_t i = 0; i < site->count; i++) {
        const qb_replay_job_t job = site->jobs[i];
        if (!isfinite(job.request)) {
            site->info.no_request++;
        } else if (job.cpus > site->info.cpus) {
            site->info.too_wide++;
        } else {
            site->jobs[site->info.jobs++] = job;
            work += job.cpus * job.run_time;
            last_end = fmax(last_end, job.record->submit + job.run_time);
        }
    }
    site->count = (size_t)site->info.jobs;
    if (site->count)
        site->info.load = work / (site->info.cpus *
                                  (last_end - site->jobs[0].record->submit));
}

static qbid_status_t set_up(qbid_site_t *site, const char *queue,
                            const qbid_options_t *options, qbid_error_t *err)
{
    QB_TRY(qb_options_apply(options, &(qb_settings_t){schema, site}, 1, err));
    site->jobs = calloc(site->workload->count, sizeof *site->jobs);
    if (!site->jobs)
        return qb_fail_memory(err);
    take_jobs_that_ran(site, queue);
    const char *source = "option";
    if (site->info.cpus == 0 && !queue) {
        site->info.cpus = site->workload->info.cpus;
        source = "header";
    }
    if (site->info.cpus == 0) {
        QB_TRY(find_peak_use(site, err));
        source = "peak use";
    }
    qb_format(site->info.cpus_source, sizeof site->info.cpus_source, "%s",
              source);
    settle_requests(site);
    drop_unusable(site);
    return QBID_OK;
}

qbid_status_t qbid_site_new(const qbid_workload_t *workload, const char *queue,
                            const qbid_options_t *options, qbid_site_t **out,
                            qbid_error_t *err)
{
    if (!workload || !out)
        return qb_fail_null(err);
    qbid_site_t *site = malloc(sizeof *site);
    if (!site)
        return qb_fail_memory(err);
    *site = (qbid_site_t){workload, .users = workload->users.count};
    qbid_status_t status = set_up(site, queue, options, err);
    if (status == QBID_OK)
        *out = site;
    else
        qbid_site_free(site);
    return status;
}

void qbid_site_free(qbid_site_t *site)
{
    if (site)
        free(site->jobs);
    free(site);
}

qbid_status_t qbid_site_info(const qbid_site_t *site, qbid_site_info_t *info,
                             qbid_error_t *err)
{
    if (!site)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_SITE_INFO_SIZE_1_1, "site info", err));
    qb_record_write(info, &site->info, sizeof site->info);
    return QBID_OK;
}

qbid_status_t qbid_site_planner(const qbid_site_t *site, const char *name,
                                const qbid_options_t *options,
                                qbid_planner_t **out, qbid_error_t *err)
{
    if (!site)
        return qb_fail_null(err);
    qbid_options_t *all = NULL;
    QB_TRY(qbid_options_new(&all, err));
    qbid_status_t status = qbid_options_set(all, "max-jobs", "100000000", err);
    for (size_t i = 0; options && i < options->count && status == QBID_OK; i++)
        status = qbid_options_set(all, options->settings[i].name,
                                  options->settings[i].value, err);
    if (status == QBID_OK)
        status = qbid_planner_new(name, all, out, err);
    qbid_options_free(all);
    if (status != QBID_OK)
        return status;
    return qbid_planner_set_capacity(*out, site->info.cpus, err);
}
