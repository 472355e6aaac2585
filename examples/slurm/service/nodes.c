#include "slurm/service/nodes.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>

static char **expand(const char *list, size_t *count)
{
    char **names = NULL;
    *count = 0;
    qbid_hosts_expand(list, &names, count, NULL);
    return names;
}

static GHashTable *find_required_nodes(const snapshot_t *snapshot)
{
    GHashTable *required =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < snapshot->jobs.count; i++) {
        const slurm_job_t *job = &snapshot->jobs.all[i];
        if (!*job->required_nodes || !job_is_eligible(job, snapshot->now))
            continue;
        size_t count = 0;
        char **names = expand(job->required_nodes, &count);
        for (size_t node = 0; node < count; node++)
            g_hash_table_add(required, g_strdup(names[node]));
        qbid_free(names);
    }
    return required;
}

static bool takes_jobs(const char *state)
{
    static const char *const obstacles[] = {
        "DOWN",          "DRAIN",       "DRAINED", "DRAINING",
        "FAIL",          "FUTURE",      "UNKNOWN", "NOT_RESPONDING",
        "POWERING_DOWN", "INVALID_REG", "BLOCKED", "REBOOT_ISSUED"};
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++)
        if (value_has(state, obstacles[i]))
            return false;
    return !strchr(state, '*');
}

static bool add_own_feature(qbid_cluster_t *cluster, record_t node,
                            qbid_error_t *err)
{
    const char *name = record_value(node, "NodeName");
    const char *others = record_value(node, "ActiveFeatures");
    char *features =
        g_strconcat(others, *others ? "," : "", NODE_FEATURE, name, NULL);
    qbid_status_t status =
        qbid_cluster_set_node_features(cluster, name, features, err);
    g_free(features);
    return status == QBID_OK;
}

bool nodes_describe(qbid_cluster_t *cluster, const snapshot_t *snapshot,
                    qbid_error_t *err)
{
    const records_t *nodes = &snapshot->site->nodes;
    GHashTable *required = find_required_nodes(snapshot);
    bool ok = true;
    for (size_t i = 0; ok && i < records_count(nodes); i++) {
        record_t node = records_at(nodes, i);
        const char *name = record_value(node, "NodeName");
        if (!takes_jobs(record_value(node, "State")))
            ok = qbid_cluster_set_node_state(cluster, name, QBID_NODE_DRAINING,
                                             err) == QBID_OK;
        if (ok && g_hash_table_contains(required, name))
            ok = add_own_feature(cluster, node, err);
    }
    g_hash_table_unref(required);
    return ok;
}

typedef struct shared_node {
    double cpus; /* In use, and not yet given to a job. */
    double jobs; /* On several nodes, and yet to get their part. */
} shared_node_t;

struct node_use {
    GHashTable *nodes; /* By name. */
    GArray *cpus;
};

static void count_job(node_use_t *use, const slurm_job_t *job)
{
    size_t count = 0;
    char **names = expand(job->node_list, &count);
    for (size_t i = 0; i < count; i++) {
        shared_node_t *node = g_hash_table_lookup(use->nodes, names[i]);
        if (node && count == 1)
            node->cpus -= job->cpus;
        else if (node)
            node->jobs++;
    }
    qbid_free(names);
}

node_use_t *node_use_new(const snapshot_t *snapshot)
{
    node_use_t *use = g_new(node_use_t, 1);
    use->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    use->cpus = g_array_new(FALSE, FALSE, sizeof(double));
    const records_t *nodes = &snapshot->site->nodes;
    for (size_t i = 0; i < records_count(nodes); i++) {
        record_t record = records_at(nodes, i);
        shared_node_t *node = g_new0(shared_node_t, 1);
        node->cpus = fmax(value_number(record_value(record, "CPUAlloc")), 0);
        g_hash_table_insert(use->nodes,
                            (char *)record_value(record, "NodeName"), node);
    }
    for (size_t i = 0; i < snapshot->jobs.count; i++)
        if (snapshot->jobs.all[i].phase == JOB_RUNNING)
            count_job(use, &snapshot->jobs.all[i]);
    return use;
}

void node_use_free(node_use_t *use)
{
    g_array_unref(use->cpus);
    g_hash_table_unref(use->nodes);
    g_free(use);
}

const double *node_use_take(node_use_t *use, const slurm_job_t *job)
{
    size_t count = 0;
    char **names = expand(job->node_list, &count);
    g_array_set_size(use->cpus, 0);
    for (size_t i = 0; count > 1 && i < count; i++) {
        shared_node_t *node = g_hash_table_lookup(use->nodes, names[i]);
        if (!node)
            break;
        double even = round(job->cpus / (double)count);
        double left = node->cpus - --node->jobs;
        double cpus = fmax(node->jobs == 0 ? left : fmin(even, left), 1);
        node->cpus -= cpus;
        g_array_append_val(use->cpus, cpus);
    }
    qbid_free(names);
    return count > 1 && use->cpus->len == count ? (void *)use->cpus->data
                                                : NULL;
}
