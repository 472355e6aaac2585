#include "slurm/client/cluster_text.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>
#include <time.h>

static const char *const setting_keys[] = {"PriorityType",
                                           "PriorityWeightAge",
                                           "PriorityWeightFairshare",
                                           "PriorityWeightJobSize",
                                           "PriorityWeightPartition",
                                           "PriorityWeightQOS",
                                           "PriorityWeightAssoc",
                                           "PriorityWeightTRES",
                                           "PriorityMaxAge",
                                           "PriorityDecayHalfLife",
                                           "PriorityCalcPeriod",
                                           "PriorityFavorSmall",
                                           "PriorityFlags",
                                           "PriorityUsageResetPeriod",
                                           "SchedulerType",
                                           "SchedulerParameters",
                                           "SelectType",
                                           "SelectTypeParameters",
                                           "PreemptType",
                                           "PreemptMode",
                                           "AccountingStorageType",
                                           "AccountingStorageEnforce",
                                           "DefMemPerCPU",
                                           "DefMemPerNode",
                                           "TopologyPlugin",
                                           "JobSubmitPlugins",
                                           NULL};

static const char *const partition_keys[] = {"Nodes",
                                             "Default",
                                             "MaxTime",
                                             "MaxNodes",
                                             "PriorityTier",
                                             "PriorityJobFactor",
                                             "OverSubscribe",
                                             "PreemptMode",
                                             "State",
                                             "TRESBillingWeights",
                                             NULL};

static const char *const reservation_keys[] = {"StartTime", "EndTime", "Nodes",
                                               "Licenses",  "Flags",   NULL};

static void put(GString *text, const char *key, const char *value)
{
    if (!*value)
        return;
    bool begins_line = !text->len || text->str[text->len - 1] == '\n';
    const char *quote = strchr(value, ' ') ? "\"" : "";
    g_string_append_printf(text, "%s%s=%s", begins_line ? "" : " ", key, quote);
    for (; *value; value++) {
        if (*value == '#')
            g_string_append_c(text, '\\');
        bool is_plain =
            *value != '"' && *value != '\\' && !g_ascii_iscntrl(*value);
        g_string_append_c(text, is_plain ? *value : '_');
    }
    g_string_append(text, quote);
}

static void end_line(GString *text)
{
    if (text->len && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
}

static void put_keys(GString *text, record_t record, const char *const *keys)
{
    for (; *keys; keys++)
        put(text, *keys, record_value(record, *keys));
}

/* Without the sockets that follow a count, as in "gpu:4(S:0-1)". */
static void put_gres(GString *text, const char *list)
{
    GString *plain = g_string_new(NULL);
    counted_t item;
    while (counted_next(&list, &item))
        g_string_append_printf(plain, "%s%s:%.0f", plain->len ? "," : "",
                               item.name, item.amount);
    put(text, "Gres", plain->str);
    g_string_free(plain, TRUE);
}

static char *shape_of(record_t node)
{
    GString *text = g_string_new(NULL);
    const char *usable = record_value(node, "CPUEfctv");
    put(text, "CPUs", *usable ? usable : record_value(node, "CPUTot"));
    put_keys(text, node, COMMAND("RealMemory", "MemSpecLimit", "Weight"));
    if (value_number(record_value(node, "ThreadsPerCore")) > 1)
        put_keys(text, node, COMMAND("ThreadsPerCore"));
    put_gres(text, record_value(node, "Gres"));
    put(text, "Features", record_value(node, "ActiveFeatures"));
    return g_string_free(text, FALSE);
}

static void put_node_group(GString *text, GPtrArray *names, const char *shape)
{
    char *list = NULL;
    if (qbid_hosts_compress((const char **)names->pdata, names->len, &list,
                            NULL) == QBID_OK)
        g_string_append_printf(text, "NodeName=%s %s\n", list, shape);
    qbid_free(list);
    g_ptr_array_set_size(names, 0);
}

/* Neighbours of one shape share a line, so that the nodes keep their order. */
static void put_nodes(GString *text, const records_t *nodes)
{
    GPtrArray *names = g_ptr_array_new();
    char *shape = NULL;
    for (size_t i = 0; i < records_count(nodes); i++) {
        record_t node = records_at(nodes, i);
        char *next = shape_of(node);
        if (shape && strcmp(shape, next) != 0)
            put_node_group(text, names, shape);
        g_free(shape);
        shape = next;
        g_ptr_array_add(names, (char *)record_value(node, "NodeName"));
    }
    if (shape)
        put_node_group(text, names, shape);
    g_free(shape);
    g_ptr_array_unref(names);
}

static void put_licenses(GString *text, const records_t *licenses)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < records_count(licenses); i++) {
        record_t license = records_at(licenses, i);
        g_string_append_printf(list, "%s%s:%s", i ? "," : "",
                               record_value(license, "LicenseName"),
                               record_value(license, "Total"));
    }
    put(text, "Licenses", list->str);
    end_line(text);
    g_string_free(list, TRUE);
}

static void put_partition(GString *text, record_t partition,
                          pseudonyms_t *names)
{
    put(text, "PartitionName",
        pseudonym(names, NAME_PARTITION,
                  record_value(partition, "PartitionName")));
    put_keys(text, partition, partition_keys);
    put(text, "QOS",
        pseudonym(names, NAME_QOS, record_value(partition, "QoS")));
    end_line(text);
}

static void put_reservation(GString *text, record_t reservation,
                            pseudonyms_t *names)
{
    if (!*record_value(reservation, "Nodes") &&
        !*record_value(reservation, "Licenses"))
        return;
    put(text, "ReservationName",
        pseudonym(names, NAME_RESERVATION,
                  record_value(reservation, "ReservationName")));
    put_keys(text, reservation, reservation_keys);
    end_line(text);
}

static void put_fields(GString *text, char **row, const char *const *fields,
                       size_t first)
{
    for (size_t i = first; fields[i]; i++)
        put(text, fields[i], row[i]);
    end_line(text);
}

static void put_association(GString *text, char **row, pseudonyms_t *names)
{
    const char *account =
        pseudonym(names, NAME_ACCOUNT, row[ASSOCIATION_ACCOUNT]);
    if (*row[ASSOCIATION_USER]) {
        put(text, "UserName",
            pseudonym(names, NAME_USER, row[ASSOCIATION_USER]));
        put(text, "Account", account);
        put(text, "Partition",
            pseudonym(names, NAME_PARTITION, row[ASSOCIATION_PARTITION]));
    } else {
        put(text, "AccountName", account);
        put(text, "Parent",
            pseudonym(names, NAME_ACCOUNT, row[ASSOCIATION_PARENT]));
    }
    put_fields(text, row, association_fields, ASSOCIATION_SETTINGS);
}

static GHashTable *list_nodes(const records_t *nodes)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < records_count(nodes); i++)
        g_hash_table_add(
            names, (char *)record_value(records_at(nodes, i), "NodeName"));
    return names;
}

/* Without the nodes that the cluster no longer has. NULL if none is left. */
static char *surviving_nodes(GHashTable *known, const char *list)
{
    char **names = NULL, *rest = NULL;
    size_t count = 0, kept = 0;
    qbid_hosts_expand(list, &names, &count, NULL);
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_contains(known, names[i]))
            names[kept++] = names[i];
    if (kept)
        qbid_hosts_compress((const char **)names, kept, &rest, NULL);
    qbid_free(names);
    return rest;
}

/* An outage that has not ended is taken to end now. scontrol has the rest. */
static void put_past(GString *text, const site_t *site, const table_t *past,
                     pseudonyms_t *names)
{
    GHashTable *known = list_nodes(&site->nodes);
    bool are_outages = past == &site->outages;
    double now = (double)time(NULL);
    for (size_t i = 0; i < past->rows; i++) {
        char **row = table_row(past, i);
        double start = value_number(row[PAST_START]),
               end = fmin(value_number(row[PAST_END]), now);
        char *nodes = surviving_nodes(known, row[PAST_NODES]);
        if (nodes && start < end && (are_outages || end < now)) {
            if (are_outages)
                g_string_append_printf(text, "OutageName=%zu", i + 1);
            else
                put(text, "ReservationName",
                    pseudonym(names, NAME_RESERVATION, row[PAST_NAME]));
            g_string_append_printf(text, " StartTime=%.0f EndTime=%.0f", start,
                                   end);
            put(text, "Nodes", nodes);
            put(text, "Flags", are_outages ? "" : row[PAST_FLAGS]);
            end_line(text);
        }
        qbid_free(nodes);
    }
    g_hash_table_unref(known);
}

GString *cluster_text(const site_t *site, pseudonyms_t *pseudonyms)
{
    GString *text = g_string_new(NULL);
    for (const char *const *key = setting_keys; *key; key++) {
        put(text, *key, site_setting(site, *key));
        end_line(text);
    }
    put_licenses(text, &site->licenses);
    put_nodes(text, &site->nodes);
    for (size_t i = 0; i < records_count(&site->partitions); i++)
        put_partition(text, records_at(&site->partitions, i), pseudonyms);
    for (size_t i = 0; i < records_count(&site->reservations); i++)
        put_reservation(text, records_at(&site->reservations, i), pseudonyms);
    for (size_t i = 0; i < site->qos.rows; i++) {
        char **row = table_row(&site->qos, i);
        put(text, "QOSName", pseudonym(pseudonyms, NAME_QOS, row[QOS_NAME]));
        put_fields(text, row, qos_fields, QOS_SETTINGS);
    }
    for (size_t i = 0; i < site->associations.rows; i++)
        put_association(text, table_row(&site->associations, i), pseudonyms);
    put_past(text, site, &site->outages, pseudonyms);
    put_past(text, site, &site->past_reservations, pseudonyms);
    return text;
}
