#include "sim/replay/model.h"

#include "core/collections/array.h"
#include "core/options/options.h"
#include "core/text/text.h"

#include <stdlib.h>
#include <string.h>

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

double qb_site_setting(const qbid_site_t *site, const char *name,
                       double fallback)
{
    for (size_t i = 0; i < site->scheduler->count; i++) {
        const qb_setting_t *setting = &site->scheduler->settings[i];
        double value = 0;
        if (strcmp(setting->name, name) == 0 &&
            qb_parse_number(setting->value, strlen(setting->value), &value))
            return value;
    }
    return fallback;
}

qbid_status_t qb_site_add_options(qbid_options_t *options,
                                  const qbid_options_t *more, qbid_error_t *err)
{
    for (size_t i = 0; more && i < more->count; i++)
        QB_TRY(qbid_options_set(options, more->settings[i].name,
                                more->settings[i].value, err));
    return QBID_OK;
}

qbid_status_t qb_site_add_outage(qbid_site_t *site, qbid_outage_t outage,
                                 qbid_error_t *err)
{
    size_t count = site->config.outage_count;
    if (!qb_reserve(site->outages, site->outage_capacity, count + 1))
        return qb_fail_memory(err);
    site->config.outages = site->outages;
    if (outage.nodes) {
        outage.nodes = qb_arena_copy(&site->outage_nodes, outage.nodes,
                                     strlen(outage.nodes));
        if (!outage.nodes)
            return qb_fail_memory(err);
    }
    site->outages[site->config.outage_count++] = outage;
    return QBID_OK;
}

static bool knows_a_logged_partition(const qbid_site_t *site)
{
    const qb_names_t *logged = &site->original->partitions;
    qbid_partition_t partition = {.size = sizeof partition};
    for (size_t i = 0;
         qbid_cluster_partition(site->cluster, i, &partition, NULL) == QBID_OK;
         i++)
        for (size_t name = 0; name < logged->count; name++)
            if (strcmp(logged->items[name], partition.name) == 0)
                return true;
    return false;
}

void qb_site_review(qbid_site_t *site)
{
    qbid_cluster_info_t info = {.size = sizeof info};
    qbid_cluster_info(site->cluster, &info, NULL);
    site->has_nodes = info.nodes > 0;
    site->has_features = false;
    for (size_t node = 0; node < info.nodes; node++) {
        const char *features = qbid_cluster_node_features(site->cluster, node);
        if (strcmp(features, QBID_POOL_FEATURE) == 0)
            site->has_nodes = false;
        else if (*features)
            site->has_features = true;
    }
    site->has_partitions = knows_a_logged_partition(site);
    site->has_memory = qbid_cluster_total(site->cluster, "memory") > 0;
    site->counts_gpus = qbid_cluster_total(site->cluster, "gpu") > 0 ||
                        (site->configured && site->has_nodes);
    /* Every cluster has "cpu" and "power". */
    site->plain_pool = info.resources <= 2 && !info.nodes && !info.partitions &&
                       !info.reservations && !info.limits && !info.shares &&
                       !info.qos &&
                       isinf(qbid_cluster_total(site->cluster, "power"));
    site->info.cpus = qbid_cluster_total(site->cluster, "cpu");
    site->info.fair_share_weight =
        qb_site_setting(site, "weight-fair-share", 0);
    site->info.age_weight = qb_site_setting(site, "weight-age", 0);
}

/* Each record is one job here. */
qbid_status_t qb_site_describe(const qbid_site_t *site,
                               const qb_replay_job_t *job, qbid_job_t *out,
                               qbid_error_t *err)
{
    QB_TRY(qb_workload_fill(site->workload, job->record, out, err));
    qbid_job_unset_number(out, QBID_JOB_TASKS);
    return qbid_job_set_number(out, QBID_JOB_WALL_TIME, job->request, err);
}

static qbid_status_t set_size(qbid_job_t *out, qbid_job_number_t field,
                              double amount, qbid_error_t *err)
{
    if (amount > 0)
        return qbid_job_set_number(out, field, amount, err);
    qbid_job_unset_number(out, field);
    return QBID_OK;
}

static qbid_status_t note(qb_names_t *ignored, const char *name,
                          qbid_error_t *err)
{
    return !ignored || qb_names_add(ignored, name, NULL) ? QBID_OK
                                                         : qb_fail_memory(err);
}

static qbid_status_t drop_text(qbid_job_t *out, qbid_job_text_t field,
                               const char *name, qb_names_t *ignored,
                               qbid_error_t *err)
{
    if (*qbid_job_text(out, field))
        QB_TRY(note(ignored, name, err));
    return qbid_job_set_text(out, field, NULL, err);
}

static qbid_status_t drop_unknown_requests(const qbid_site_t *site,
                                           qbid_job_t *out, qb_names_t *ignored,
                                           qbid_error_t *err)
{
    const char *request = NULL;
    for (size_t i = 0; (request = qbid_job_request(out, i, NULL, NULL));) {
        if (qbid_cluster_total(site->cluster, request) > 0) {
            i++;
            continue;
        }
        char name[QBID_MAX_RESOURCE_NAME + 1];
        qb_format(name, sizeof name, "%s", request);
        QB_TRY(note(ignored, name, err));
        QB_TRY(qbid_job_set_request(out, name, 0, QBID_PER_JOB, err));
    }
    return QBID_OK;
}

static bool has_reservation(const qbid_site_t *site, const char *name)
{
    qbid_reservation_t reservation = {.size = sizeof reservation};
    for (size_t i = 0;
         *name && qbid_cluster_reservation(site->cluster, i, &reservation,
                                           NULL) == QBID_OK;
         i++)
        if (reservation.name && strcmp(reservation.name, name) == 0)
            return true;
    return false;
}

qbid_status_t qb_site_adapt(const qbid_site_t *site, const qb_replay_job_t *job,
                            qbid_job_t *out, qb_names_t *ignored,
                            qbid_error_t *err)
{
    QB_TRY(set_size(out, QBID_JOB_CPUS, job->cpus, err));
    if (site->plain_pool)
        return QBID_OK;
    QB_TRY(
        set_size(out, QBID_JOB_NODES, site->has_nodes ? job->nodes : 0, err));
    QB_TRY(
        set_size(out, QBID_JOB_GPUS, site->counts_gpus ? job->gpus : 0, err));
    QB_TRY(set_size(out, QBID_JOB_MEMORY, site->has_memory ? job->memory : 0,
                    err));
    const qb_workload_job_t *record = job->record;
    if (!site->has_nodes)
        qbid_job_unset_number(out, QBID_JOB_EXCLUSIVE);
    else if (job->nodes > 0 && isnan(record->requested_cpus) &&
             isnan(record->given_cpus))
        QB_TRY(qbid_job_set_number(out, QBID_JOB_EXCLUSIVE, 1, err));
    if (!site->has_features)
        QB_TRY(drop_text(out, QBID_JOB_FEATURES, "features", ignored, err));
    if (!has_reservation(site, qbid_job_text(out, QBID_JOB_RESERVATION)))
        QB_TRY(
            drop_text(out, QBID_JOB_RESERVATION, "reservations", ignored, err));
    if (!site->has_partitions &&
        qbid_cluster_partition(site->cluster, 0,
                               &(qbid_partition_t){sizeof(qbid_partition_t)},
                               NULL) == QBID_OK)
        QB_TRY(drop_text(out, QBID_JOB_QUEUE, "the log's partitions", ignored,
                         err));
    return drop_unknown_requests(site, out, ignored, err);
}

static qbid_status_t choose_options(const qbid_site_t *site, const char *name,
                                    qbid_options_t *options, qbid_error_t *err)
{
    QB_TRY(qbid_options_set(options, "max-jobs", "100000000", err));
    if (strcmp(name, "site") == 0)
        return qb_site_add_options(options, site->scheduler, err);
    if (site->info.fair_share_weight == 0 ||
        strncmp(name, "easy", strlen("easy")) == 0)
        return QBID_OK;
    const char *const shared[] = {"half-life", "priority-period"};
    for (size_t i = 0; i < QB_COUNT(shared); i++) {
        double value = qb_site_setting(site, shared[i], NAN);
        if (!isnan(value))
            QB_TRY(qbid_options_set_number(options, shared[i], value, err));
    }
    return qbid_options_set(options, "fair-share", "true", err);
}

static qbid_status_t make_planner(const qbid_site_t *site, const char *name,
                                  const qbid_options_t *theirs,
                                  qbid_options_t *all, qbid_planner_t **planner,
                                  qbid_error_t *err)
{
    QB_TRY(choose_options(site, name, all, err));
    QB_TRY(qb_site_add_options(all, theirs, err));
    QB_TRY(qbid_planner_new(name, all, planner, err));
    return site->plain_pool
               ? qbid_planner_set_capacity(*planner, site->info.cpus, err)
               : qbid_planner_set_cluster(*planner, site->cluster, err);
}

qbid_status_t qbid_site_planner(const qbid_site_t *site, const char *name,
                                const qbid_options_t *options,
                                qbid_planner_t **out, qbid_error_t *err)
{
    if (!site || !out)
        return qb_fail_null(err);
    qbid_options_t *all = NULL;
    qbid_planner_t *planner = NULL;
    QB_TRY(qbid_options_new(&all, err));
    qbid_status_t status = make_planner(site, name ? name : "default", options,
                                        all, &planner, err);
    qbid_options_free(all);
    if (status == QBID_OK)
        *out = planner;
    else
        qbid_planner_free(planner);
    return status;
}
