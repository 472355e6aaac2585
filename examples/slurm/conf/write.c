/* Writing down what was inferred of a site, for its administrator to correct.
 */
#include "slurm/conf/fields.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>

/* A name that no value can hold is spelled with '?', and so matches no job. */
static void put(GString *text, const char *key, const char *value)
{
    const char *quote = strpbrk(value, " =") ? "\"" : "";
    if (text->len > 0 && text->str[text->len - 1] != '\n')
        g_string_append_c(text, ' ');
    g_string_append_printf(text, "%s=%s", key, quote);
    for (; *value; value++) {
        if (*value == '#')
            g_string_append_c(text, '\\');
        g_string_append_c(
            text,
            g_ascii_iscntrl(*value) || strchr("\"\\", *value) ? '?' : *value);
    }
    g_string_append(text, quote);
}

static void put_hosts(GString *text, const char *key, const GPtrArray *names)
{
    char *list = NULL;
    if (qbid_hosts_compress((const char *const *)names->pdata, names->len,
                            &list, NULL) != QBID_OK)
        g_error("out of memory");
    put(text, key, list);
    qbid_free(list);
}

static void put_shape(GString *text, double cpus, double memory, double gpus)
{
    g_string_append_printf(text, " CPUs=%.0f", ceil(cpus));
    if (memory > 0)
        g_string_append_printf(text, " RealMemory=%.0f", memory / CONF_MIB);
    if (gpus > 0)
        g_string_append_printf(text, " Gres=gpu:%.0f", gpus);
    g_string_append_c(text, '\n');
}

static bool have_one_shape(const qbid_cluster_t *cluster, size_t a, size_t b)
{
    const char *const resources[] = {"cpu", "memory", "gpu"};
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        if (qbid_cluster_node_resource(cluster, a, resources[i]) !=
            qbid_cluster_node_resource(cluster, b, resources[i]))
            return false;
    return true;
}

static void put_nodes(GString *text, const qbid_cluster_t *cluster,
                      size_t count)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t node = 0; node < count; node++) {
        bool pool = strcmp(qbid_cluster_node_features(cluster, node),
                           QBID_POOL_FEATURE) == 0;
        g_ptr_array_add(names, (void *)qbid_cluster_node_name(cluster, node));
        if (!pool && node + 1 < count &&
            have_one_shape(cluster, node, node + 1))
            continue;
        put_hosts(text, pool ? "PoolName" : "NodeName", names);
        put_shape(text, qbid_cluster_node_resource(cluster, node, "cpu"),
                  qbid_cluster_node_resource(cluster, node, "memory"),
                  qbid_cluster_node_resource(cluster, node, "gpu"));
        g_ptr_array_set_size(names, 0);
    }
    g_ptr_array_unref(names);
    if (count > 0)
        return;
    put(text, "PoolName", "all");
    put_shape(text, qbid_cluster_total(cluster, "cpu"), 0,
              qbid_cluster_total(cluster, "gpu"));
}

static void put_partitions(GString *text, const qbid_cluster_t *cluster,
                           size_t nodes)
{
    qbid_partition_t partition = {.size = sizeof partition};
    for (size_t i = 0;
         qbid_cluster_partition(cluster, i, &partition, NULL) == QBID_OK; i++) {
        GPtrArray *names = g_ptr_array_new();
        for (size_t node = 0; node < nodes; node++)
            if (qbid_cluster_in_partition(cluster, i, node))
                g_ptr_array_add(names,
                                (void *)qbid_cluster_node_name(cluster, node));
        put(text, "PartitionName", partition.name);
        if (names->len > 0)
            put_hosts(text, "Nodes", names);
        g_string_append_c(text, '\n');
        g_ptr_array_unref(names);
    }
}

static void put_limits(GString *text, const qbid_cluster_t *cluster)
{
    qbid_limit_t limit = {.size = sizeof limit};
    for (size_t i = 0; qbid_cluster_limit(cluster, i, &limit, NULL) == QBID_OK;
         i++) {
        put(text, "UserName",
            strcmp(limit.user, "*") == 0 ? "DEFAULT" : limit.user);
        g_string_append(text, strcmp(limit.resource, "jobs") == 0 ? " MaxJobs="
                              : strcmp(limit.resource, "gpu") == 0
                                  ? " GrpTRES=gres/gpu="
                                  : " GrpTRES=cpu=");
        if (isinf(limit.amount))
            g_string_append(text, "UNLIMITED\n");
        else
            g_string_append_printf(text, "%.0f\n", ceil(limit.amount));
    }
}

static void put_time(GString *text, const char *key, double time)
{
    GDateTime *date = g_date_time_new_from_unix_utc((gint64)time);
    char *value = date ? g_date_time_format(date, "%FT%TZ")
                       : g_strdup_printf("%.0f", time);
    put(text, key, value);
    g_free(value);
    if (date)
        g_date_time_unref(date);
}

char *cluster_file_format(const qbid_site_t *site)
{
    const qbid_site_config_t *config = qbid_site_config(site);
    qbid_site_info_t info = {.size = sizeof info};
    qbid_cluster_info_t counts = {.size = sizeof counts};
    qbid_site_info(site, &info, NULL);
    qbid_cluster_info(config->cluster, &counts, NULL);
    GString *text = g_string_new(CLUSTER_FILE_HEADING
                                 " Correct it, and give it to --cluster.\n"
                                 "# A size is the most that was seen in use, "
                                 "so it may be too small.\n\n");
    put_nodes(text, config->cluster, counts.nodes);
    put_partitions(text, config->cluster, counts.nodes);
    g_string_append(text, "\n# Limits on each user's running jobs, such as "
                          "UserName=DEFAULT MaxJobs=10\n");
    put_limits(text, config->cluster);
    g_string_append_printf(
        text, "\nPriorityWeightAge=%.0f\nPriorityWeightFairshare=%.0f\n",
        info.age_weight, info.fair_share_weight);
    if (config->outage_count > 0)
        g_string_append(
            text,
            "\n# Times in which nothing started on a mostly empty machine\n");
    for (uint32_t i = 0; i < config->outage_count; i++) {
        g_string_append_printf(text, "OutageName=%u", i + 1);
        put_time(text, "StartTime", config->outages[i].start);
        put_time(text, "EndTime", config->outages[i].end);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}
