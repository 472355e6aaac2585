/* What a site's machine has, as a part of the result. */
#include "common/errors.h"
#include "replay/replay.h"

#include <math.h>

/* A row for each shape of node, in the order in which they first come. */
static json_t *describe_nodes(const qbid_cluster_t *cluster)
{
    json_t *rows = json_array();
    GHashTable *shapes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *name = NULL;
    for (size_t node = 0; (name = qbid_cluster_node_name(cluster, node));
         node++) {
        double cpus = qbid_cluster_node_resource(cluster, node, "cpu");
        double memory = qbid_cluster_node_resource(cluster, node, "memory");
        double gpus = qbid_cluster_node_resource(cluster, node, "gpu");
        if (g_str_equal(qbid_cluster_node_features(cluster, node),
                        QBID_POOL_FEATURE))
            continue;
        char *shape = g_strdup_printf("%a %a %a", cpus, memory, gpus);
        json_t *row = g_hash_table_lookup(shapes, shape);
        if (!row) {
            row = json_pack("{sosi}", "first", json_text(name), "nodes", 0);
            set_figure(row, "cpus", cpus);
            set_figure(row, "memory", memory > 0 ? memory : NAN);
            set_figure(row, "gpus", gpus);
            json_array_append_new(rows, row);
        }
        g_hash_table_insert(shapes, shape, row);
        set_figure(row, "nodes", get_figure(row, "nodes") + 1);
    }
    g_hash_table_unref(shapes);
    return rows;
}

static json_t *describe_partitions(const qbid_cluster_t *cluster)
{
    json_t *rows = json_array();
    qbid_partition_t partition = {.size = sizeof partition};
    for (size_t i = 0;
         qbid_cluster_partition(cluster, i, &partition, NULL) == QBID_OK; i++) {
        double cpus = 0;
        double gpus = 0;
        for (size_t node = 0; qbid_cluster_node_name(cluster, node); node++)
            if (qbid_cluster_in_partition(cluster, i, node)) {
                cpus += qbid_cluster_node_resource(cluster, node, "cpu");
                gpus += qbid_cluster_node_resource(cluster, node, "gpu");
            }
        json_t *row = json_object();
        set_text(row, "name", partition.name);
        set_figure(row, "cpus", cpus);
        set_figure(row, "gpus", gpus);
        json_array_append_new(rows, row);
    }
    return rows;
}

static void name_holder(GString *text, const char *kind, const char *name)
{
    if (!*name)
        return;
    g_string_append(text, text->len ? ", " : "");
    if (g_str_equal(name, "*"))
        g_string_append_printf(text, "each %s", kind);
    else
        g_string_append_printf(text, "%s %s", kind, name);
}

static json_t *describe_limits(const qbid_cluster_t *cluster)
{
    json_t *rows = json_array();
    qbid_limit_t limit = {.size = sizeof limit};
    for (size_t i = 0; qbid_cluster_limit(cluster, i, &limit, NULL) == QBID_OK;
         i++) {
        GString *holder = g_string_new(NULL);
        name_holder(holder, "user", limit.user);
        name_holder(holder, "account", limit.account);
        name_holder(holder, "QOS", limit.qos);
        name_holder(holder, "partition", limit.partition);
        json_t *row = json_object();
        set_text(row, "holder", holder->len ? holder->str : "all jobs");
        set_text(row, "resource", limit.resource);
        set_figure(row, "amount", limit.amount);
        json_array_append_new(rows, row);
        g_string_free(holder, TRUE);
    }
    return rows;
}

static json_t *describe_refusals(const qbid_site_t *site)
{
    json_t *rows = json_array();
    uint64_t jobs = 0;
    const char *first = NULL;
    for (size_t i = 0; (first = qbid_site_refusal(site, i, &jobs)); i++)
        json_array_append_new(rows,
                              json_pack("{sIso}", "jobs", (json_int_t)jobs,
                                        "first", json_text(first)));
    return rows;
}

static json_t *list_unmodelled(const qbid_site_t *site,
                               const cluster_file_t *file)
{
    json_t *texts = json_array();
    for (guint i = 0; file && i < file->unmodelled->len; i++)
        json_array_append_new(texts, json_text(file->unmodelled->pdata[i]));
    for (size_t i = 0; qbid_site_ignored(site, i); i++) {
        char *text = g_strconcat("jobs' requests for ",
                                 qbid_site_ignored(site, i), NULL);
        json_array_append_new(texts, json_text(text));
        g_free(text);
    }
    return texts;
}

json_t *describe_machine(const qbid_site_t *site, const cluster_file_t *file)
{
    const qbid_site_config_t *config = qbid_site_config(site);
    qbid_site_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_site_info(site, &info, &err), &err);
    json_t *object = json_object();
    set_figure(object, "cpus", info.cpus);
    set_figure(object, "gpus", qbid_cluster_total(config->cluster, "gpu"));
    set_figure(object, "load", info.load);
    set_figure(object, "outages", config->outage_count);
    json_object_set_new(object, "fair_share",
                        json_boolean(info.fair_share_weight > 0));
    json_object_set_new(object, "nodes", describe_nodes(config->cluster));
    json_object_set_new(object, "partitions",
                        describe_partitions(config->cluster));
    json_object_set_new(object, "limits", describe_limits(config->cluster));
    json_object_set_new(object, "unfit", describe_refusals(site));
    json_object_set_new(object, "not_modelled", list_unmodelled(site, file));
    return object;
}
