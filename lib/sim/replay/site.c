/* Making a site, from a configuration or from its log, and its what-ifs. */
#include "core/options/schema.h"
#include "core/record.h"
#include "core/text/text.h"
#include "sim/replay/infer/infer.h"
#include "sim/replay/selection.h"
#include "sim/replay/shares.h"

#include <qbid/text.h>

#include <stdlib.h>

#define QB_SITE_INFO_SIZE_1_1 QB_SIZE_THROUGH(qbid_site_info_t, age_weight)
#define QB_SITE_CONFIG_SIZE_1_1 QB_SIZE_THROUGH(qbid_site_config_t, outages)

/* Slurm counts requests in whole minutes. */
#define REQUEST_STEP 60.0

typedef struct site_settings {
    double cpus, load, right_size;
    bool infer, all_jobs;
} site_settings_t;

#define SETTING(name) offsetof(site_settings_t, name)

static const qb_option_t site_schema[] = {
    {"cpus", QB_OPTION_NUMBER, SETTING(cpus), 0, 0, 1e9},
    {"infer", QB_OPTION_SWITCH, SETTING(infer), true},
    {"all-jobs", QB_OPTION_SWITCH, SETTING(all_jobs)},
    {0},
};

static const qb_option_t what_if_schema[] = {
    {"load", QB_OPTION_NUMBER, SETTING(load), 1, 0.01, 100},
    {"right-size", QB_OPTION_NUMBER, SETTING(right_size), 0, 0, 1000},
    {0},
};

static void name_source(qbid_site_t *site, const char *source)
{
    qb_format(site->info.cpus_source, sizeof site->info.cpus_source, "%s",
              source);
}

static qbid_status_t check_outage(const qbid_site_t *site,
                                  const qbid_outage_t *outage,
                                  qbid_error_t *err)
{
    QB_TRY(qb_check_time(outage->start, "the start of an outage", err));
    QB_TRY(qb_check_time(outage->end, "the end of an outage", err));
    if (outage->end < outage->start)
        return qb_fail(err, QBID_ERR_INVALID,
                       "an outage ends before it starts");
    if (!outage->nodes)
        return QBID_OK;
    char **names = NULL;
    size_t count = 0;
    qbid_status_t status =
        qbid_hosts_expand(outage->nodes, &names, &count, err);
    for (size_t i = 0; i < count && status == QBID_OK; i++)
        status = qbid_cluster_find_node(site->cluster, names[i], &(uint32_t){0},
                                        err);
    qbid_free(names);
    return status;
}

static qbid_status_t copy_outages(qbid_site_t *site,
                                  const qbid_site_config_t *config,
                                  qbid_error_t *err)
{
    for (size_t i = 0; i < config->outage_count; i++)
        QB_TRY(check_outage(site, &config->outages[i], err));
    qb_replay_pair_t *order =
        calloc((size_t)config->outage_count + 1, sizeof *order);
    if (!order)
        return qb_fail_memory(err);
    for (size_t i = 0; i < config->outage_count; i++)
        order[i] = (qb_replay_pair_t){config->outages[i].start, (double)i};
    qb_replay_sort(order, config->outage_count);
    qbid_status_t status = QBID_OK;
    for (size_t i = 0; i < config->outage_count && status == QBID_OK; i++)
        status = qb_site_add_outage(
            site, config->outages[(size_t)order[i].value], err);
    free(order);
    return status;
}

static qbid_status_t configure(qbid_site_t *site,
                               const qbid_site_config_t *theirs,
                               qbid_error_t *err)
{
    qbid_site_config_t config;
    QB_TRY(qb_record_read(&config, sizeof config, theirs,
                          QB_SITE_CONFIG_SIZE_1_1, "site config", err));
    if (!config.cluster || (config.outage_count && !config.outages))
        return qb_fail_null(err);
    QB_TRY(qbid_cluster_clone(config.cluster, &site->cluster, err));
    QB_TRY(qb_site_add_options(site->scheduler, config.scheduler, err));
    name_source(site, "cluster");
    return copy_outages(site, &config, err);
}

/* Every job that ran is evidence, also one that cannot be replayed. */
static qbid_status_t read_history(qbid_site_t *site,
                                  const qb_history_t *history,
                                  double stated_cpus, bool infer,
                                  qb_sizes_t *sizes, qbid_error_t *err)
{
    bool found = false;
    if (infer)
        QB_TRY(qb_infer_nodes(site, history, &found, err));
    name_source(site, found             ? "node lists"
                      : stated_cpus > 0 ? "header"
                                        : "peak use");
    if (!found && stated_cpus > 0)
        *sizes = (qb_sizes_t){{stated_cpus}, 1};
    else if (!found)
        QB_TRY(qb_infer_sizes(history, sizes, err));
    if (!found && infer)
        QB_TRY(qb_infer_pools(site, history, sizes, err));
    else if (!found)
        QB_TRY(qbid_cluster_set_total(site->cluster, "cpu",
                                      sizes->cpus[sizes->count - 1], err));
    if (!infer)
        return QBID_OK;
    QB_TRY(qb_infer_limits(site, history, err));
    return qb_infer_outages(site, history, err);
}

static qbid_status_t infer_config(qbid_site_t *site,
                                  const site_settings_t *settings,
                                  bool whole_log, qb_sizes_t *sizes,
                                  qbid_error_t *err)
{
    QB_TRY(qbid_cluster_new(&site->cluster, err));
    if (settings->cpus > 0 || site->count == 0) {
        name_source(site, settings->cpus > 0 ? "option" : "peak use");
        return qbid_cluster_set_total(site->cluster, "cpu", settings->cpus,
                                      err);
    }
    qb_history_t history;
    QB_TRY(qb_history_make(site, &history, err));
    qbid_status_t status =
        read_history(site, &history, whole_log ? site->workload->info.cpus : 0,
                     settings->infer, sizes, err);
    free(history.changes);
    return status;
}

static qbid_status_t set_up(qbid_site_t *site, const qbid_site_config_t *config,
                            const char *queue, const qbid_options_t *options,
                            qbid_error_t *err)
{
    site_settings_t settings;
    QB_TRY(qb_options_apply(options, &(qb_settings_t){site_schema, &settings},
                            1, err));
    if (config && settings.cpus > 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "give a cluster or a number of processors, not both");
    QB_TRY(qb_site_take_jobs(site, queue, err));
    qb_sizes_t sizes = {0};
    site->configured = config != NULL;
    QB_TRY(config ? configure(site, config, err)
                  : infer_config(site, &settings, !queue, &sizes, err));
    qb_site_review(site);
    qb_site_settle_requests(site, settings.all_jobs);
    QB_TRY(qb_site_refuse_unfit(site, err));
    if (!config && settings.cpus == 0)
        QB_TRY(qb_infer_by_waits(site, &sizes, settings.infer, err));
    return qb_site_mark_shares(site, err);
}

static qbid_status_t begin(const qbid_workload_t *workload, qbid_site_t **site,
                           qbid_error_t *err)
{
    *site = calloc(1, sizeof **site);
    if (!*site)
        return qb_fail_memory(err);
    (*site)->workload = workload;
    (*site)->original = *site;
    (*site)->users = workload->users.count;
    return qbid_options_new(&(*site)->scheduler, err);
}

static qbid_status_t deliver(qbid_site_t *site, qbid_status_t status,
                             qbid_site_t **out)
{
    if (status != QBID_OK) {
        qbid_site_free(site);
        return status;
    }
    site->config.size = sizeof site->config;
    site->config.cluster = site->cluster;
    site->config.scheduler = site->scheduler;
    *out = site;
    return QBID_OK;
}

qbid_status_t qbid_site_new(const qbid_workload_t *workload,
                            const qbid_site_config_t *config, const char *queue,
                            const qbid_options_t *options, qbid_site_t **out,
                            qbid_error_t *err)
{
    if (!workload || !out)
        return qb_fail_null(err);
    qbid_site_t *site = NULL;
    qbid_status_t status = begin(workload, &site, err);
    if (status == QBID_OK)
        status = set_up(site, config, queue, options, err);
    return deliver(site, status, out);
}

/* No job is cut short, and none asks for more than it did. */
static void right_size(qb_replay_job_t *job, double margin)
{
    double minutes = ceil(margin * job->run_time / REQUEST_STEP);
    job->request = fmin(job->request, minutes * REQUEST_STEP);
    if (job->record->used_memory > 0)
        job->memory = fmin(job->memory, margin * job->record->used_memory);
}

static void speed_up(qbid_site_t *site, double load)
{
    double first = site->jobs[0].submit;
    for (size_t i = 0; i < site->count; i++) {
        qb_replay_job_t *job = &site->jobs[i];
        double held = job->eligible - job->submit;
        job->submit = first + floor((job->submit - first) / load);
        job->eligible = job->submit + held;
    }
    for (size_t i = 0; i < site->config.outage_count; i++) {
        qbid_outage_t *outage = &site->outages[i];
        outage->start = first + floor((outage->start - first) / load);
        outage->end = first + floor((outage->end - first) / load);
    }
}

static qbid_status_t vary(qbid_site_t *site, const qbid_site_t *from,
                          const qbid_site_config_t *config,
                          const qbid_options_t *options, qbid_error_t *err)
{
    site_settings_t settings;
    QB_TRY(qb_options_apply(
        options, &(qb_settings_t){what_if_schema, &settings}, 1, err));
    if (settings.right_size > 0 && settings.right_size < 1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "option 'right-size': below 1, it would cut jobs short");
    site->original = from->original;
    site->configured = config || from->configured;
    site->info = from->info;
    site->info.jobs = site->info.held_jobs = site->info.too_wide = 0;
    QB_TRY(configure(site, config ? config : &from->config, err));
    if (!config)
        name_source(site, from->info.cpus_source);
    site->jobs = calloc(from->count + 1, sizeof *site->jobs);
    if (!site->jobs)
        return qb_fail_memory(err);
    site->count = from->count;
    for (size_t i = 0; i < site->count; i++) {
        site->jobs[i] = from->jobs[i];
        site->jobs[i].unfit = false;
        if (settings.right_size > 0)
            right_size(&site->jobs[i], settings.right_size);
    }
    if (settings.load != 1)
        speed_up(site, settings.load);
    qb_site_review(site);
    return qb_site_refuse_unfit(site, err);
}

qbid_status_t qbid_site_vary(const qbid_site_t *site,
                             const qbid_site_config_t *config,
                             const qbid_options_t *options, qbid_site_t **out,
                             qbid_error_t *err)
{
    if (!site || !out)
        return qb_fail_null(err);
    qbid_site_t *what_if = NULL;
    qbid_status_t status = begin(site->workload, &what_if, err);
    if (status == QBID_OK)
        status = vary(what_if, site, config, options, err);
    return deliver(what_if, status, out);
}

void qbid_site_free(qbid_site_t *site)
{
    if (!site)
        return;
    qb_names_release(&site->partitions);
    qb_names_release(&site->ignored);
    qb_arena_release(&site->outage_nodes);
    qbid_cluster_free(site->cluster);
    qbid_options_free(site->scheduler);
    free(site->outages);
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

const qbid_site_config_t *qbid_site_config(const qbid_site_t *site)
{
    return site ? &site->config : NULL;
}

const char *qbid_site_refusal(const qbid_site_t *site, size_t index,
                              uint64_t *jobs)
{
    if (!site || index >= QB_SITE_REFUSALS || !site->refusals[index].jobs)
        return NULL;
    if (jobs)
        *jobs = site->refusals[index].jobs;
    return site->refusals[index].first;
}

const char *qbid_site_ignored(const qbid_site_t *site, size_t index)
{
    return site && index < site->ignored.count ? site->ignored.items[index]
                                               : NULL;
}
