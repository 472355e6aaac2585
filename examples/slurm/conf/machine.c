/* Nodes, pools, licences, partitions, reservations and outages. */
#include "slurm/conf/sections.h"

#include <qbid/text.h>

#include <math.h>
#include <string.h>

#define OUT_OF_SERVICE "DOWN DRAIN DRAINED FAIL FAILING FUTURE"

static const conf_keys_t node_keys = {
    .read = "NodeName PoolName CPUs Procs Boards Sockets SocketsPerBoard "
            "CoresPerSocket "
            "ThreadsPerCore CoreSpecCount RealMemory MemSpecLimit Gres Feature "
            "Features State Weight",
    .unmodelled = "CpuSpecList RestrictedCoresPerGPU Topology",
    .harmless = "NodeHostname NodeAddr BcastAddr Port Reason TmpDisk CpuBind "
                "TRESWeights",
};

static const conf_keys_t partition_keys = {
    .read = "PartitionName Nodes Default MaxTime MaxNodes PriorityTier "
            "PriorityJobFactor "
            "Priority OverSubscribe Shared QOS State",
    .unmodelled =
        "ExclusiveUser ExclusiveTopo LLN MaxCPUsPerNode MaxCPUsPerSocket "
        "OverTimeLimit PreemptMode SelectTypeParameters TRESBillingWeights",
    .harmless =
        "AllocNodes AllowAccounts AllowGroups AllowQOS Alternate CpuBind "
        "DefaultTime "
        "DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode DenyAccounts "
        "DenyQOS "
        "DisableRootJobs GraceTime Hidden MaxMemPerCPU MaxMemPerNode MinNodes "
        "PowerDownOnIdle ReqResv ResumeTimeout RootOnly SuspendTime "
        "SuspendTimeout",
};

static const conf_keys_t window_keys = {
    .read = "ReservationName OutageName StartTime EndTime Duration Nodes Flags",
    .unmodelled = "Licenses CoreCnt",
    .harmless = "Users Accounts Groups NodeCnt PartitionName Reason State TRES "
                "Features",
};

/* Or an attempt at one. A type may start with digits too, as 1080ti does. */
static bool is_count(const char *text)
{
    size_t digits = strspn(text, "-.0123456789");
    return !*text || (digits > 0 && strlen(text + digits) <= 1) ||
           (digits > 0 && g_ascii_toupper(text[digits + 1]) == 'B');
}

/* "gpu:a100:4(S:0-1)" is 4 of "gpu:a100", and "gpu" alone is 1. */
static void add_counted(conf_reader_t *reader, const conf_field_t *field,
                        const char *prefix, char *item, GHashTable *amounts)
{
    char *last = strrchr(item, ':');
    double amount = 1;
    if (last && is_count(last + 1)) {
        conf_field_t count = conf_part(reader, field, last + 1);
        amount = conf_count(reader, &count, 0);
        *last = '\0';
    }
    if (strstr(item, ":no_consume") || !*item)
        return;
    char *name = g_strconcat(prefix, item, NULL);
    for (char *letter = name; *letter && *letter != ':'; letter++)
        *letter = g_ascii_tolower(*letter);
    double *sum = g_hash_table_lookup(amounts, name);
    if (!sum)
        g_hash_table_insert(amounts, g_strdup(name), sum = g_new0(double, 1));
    *sum += amount;
    g_free(name);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Sets each resource of a list for some nodes or, with NULL, for the cluster.
 */
static void set_counted(conf_reader_t *reader, const conf_field_t *field,
                        const char *prefix, const char *nodes)
{
    if (!field)
        return;
    GString *bare = g_string_new(NULL);
    bool in_brackets = false;
    for (const char *letter = field->value; *letter; letter++) {
        if (!in_brackets && *letter != '(')
            g_string_append_c(bare, *letter);
        in_brackets = *letter == '(' || (in_brackets && *letter != ')');
    }
    GHashTable *amounts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    char **items = g_strsplit_set(bare->str, ",;", 0);
    for (char **item = items; *item; item++)
        add_counted(reader, field, prefix, g_strstrip(*item), amounts);
    GList *names = g_list_sort(g_hash_table_get_keys(amounts), by_name);
    for (const GList *name = names; name && reader->status == QBID_OK;
         name = name->next) {
        qbid_cluster_t *cluster = reader->file->cluster;
        double amount = *(double *)g_hash_table_lookup(amounts, name->data);
        qbid_error_t err;
        conf_check(
            reader, field,
            nodes ? qbid_cluster_set_node_resource(cluster, nodes, name->data,
                                                   amount, &err)
                  : qbid_cluster_set_total(cluster, name->data, amount, &err),
            &err);
    }
    g_list_free(names);
    g_strfreev(items);
    g_hash_table_unref(amounts);
    g_string_free(bare, TRUE);
}

static double count_of(conf_reader_t *reader, const conf_line_t *line,
                       const char *keys, double fallback)
{
    return conf_count(reader, conf_find(line, keys), fallback);
}

static double cpus_of(conf_reader_t *reader, const conf_line_t *line)
{
    double threads = count_of(reader, line, "ThreadsPerCore", 1);
    double product = count_of(reader, line, "Boards", 1) *
                     count_of(reader, line, "Sockets SocketsPerBoard", 1) *
                     count_of(reader, line, "CoresPerSocket", 1) * threads;
    double cpus = count_of(reader, line, "CPUs Procs", product);
    /* A site that gives the number of cores as CPUs schedules no threads. */
    return cpus - count_of(reader, line, "CoreSpecCount", 0) *
                      (cpus < product ? 1 : threads);
}

static double memory_of(conf_reader_t *reader, const conf_line_t *line)
{
    double bytes = conf_size(reader, conf_find(line, "RealMemory"), 0) -
                   conf_size(reader, conf_find(line, "MemSpecLimit"), 0);
    const conf_field_t *select =
        conf_find(reader->settings, "SelectTypeParameters");
    char *lower = g_ascii_strdown(select ? select->value : "memory", -1);
    bool counted = strstr(lower, "memory") != NULL;
    g_free(lower);
    /* scontrol shows 1 MiB for a node whose memory is not configured. */
    return counted && bytes > CONF_MIB ? bytes : 0;
}

static void add_nodes(conf_reader_t *reader, const conf_line_t *line,
                      const char *features)
{
    qbid_cluster_t *cluster = reader->file->cluster;
    const conf_field_t *name = conf_name(line);
    double cpus = cpus_of(reader, line);
    double memory = memory_of(reader, line);
    qbid_error_t err;
    if (!conf_check(
            reader, name,
            qbid_cluster_add_nodes(cluster, name->value, cpus, memory, &err),
            &err))
        return;
    if (*features)
        conf_check(reader, name,
                   qbid_cluster_set_node_features(cluster, name->value,
                                                  features, &err),
                   &err);
    set_counted(reader, conf_find(line, "Gres"), "", name->value);
}

static void read_pools(conf_reader_t *reader)
{
    qbid_cluster_t *cluster = reader->file->cluster;
    const conf_line_t *line = NULL;
    for (size_t i = 0; (line = conf_line(reader, CONF_POOL, i)); i++) {
        const conf_field_t *name = conf_name(line);
        conf_review_keys(reader, line, &node_keys);
        qbid_error_t err;
        if (reader->lines[CONF_NODE]->len > 0) {
            conf_fail(reader, name, "a cluster has pools or nodes, not both");
        } else if (reader->lines[CONF_POOL]->len > 1 ||
                   reader->lines[CONF_PARTITION]->len > 0) {
            add_nodes(reader, line, QBID_POOL_FEATURE);
        } else {
            conf_check(reader, name,
                       qbid_cluster_set_total(cluster, "cpu",
                                              cpus_of(reader, line), &err),
                       &err);
            if (memory_of(reader, line) > 0)
                conf_check(reader, name,
                           qbid_cluster_set_total(cluster, "memory",
                                                  memory_of(reader, line),
                                                  &err),
                           &err);
            set_counted(reader, conf_find(line, "Gres"), "", NULL);
        }
    }
}

static void read_nodes(conf_reader_t *reader)
{
    const conf_line_t *line = NULL;
    for (size_t i = 0; (line = conf_line(reader, CONF_NODE, i)); i++) {
        conf_review_keys(reader, line, &node_keys);
        add_nodes(reader, line, conf_text(line, "Feature Features"));
        const conf_line_t *first = reader->lines[CONF_NODE]->pdata[0];
        if (conf_number(reader, conf_find(line, "Weight"), 1) !=
            conf_number(reader, conf_find(first, "Weight"), 1))
            conf_unmodelled(reader, "the nodes' Weight");
    }
}

static void add_hosts(conf_reader_t *reader, const conf_field_t *field,
                      GPtrArray *hosts)
{
    char **names = NULL;
    size_t count = 0;
    qbid_error_t err;
    if (field)
        conf_check(reader, field,
                   qbid_hosts_expand(field->value, &names, &count, &err), &err);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(hosts, g_strdup(names[i]));
    qbid_free(names);
}

/* With a feature, the nodes that have it; with NULL, all. */
static void add_featured(const conf_reader_t *reader, const char *feature,
                         GPtrArray *hosts)
{
    const qbid_cluster_t *cluster = reader->file->cluster;
    const char *name = NULL;
    for (size_t node = 0; (name = qbid_cluster_node_name(cluster, node));
         node++)
        if (!feature ||
            conf_has_word(qbid_cluster_node_features(cluster, node), feature))
            g_ptr_array_add(hosts, g_strdup(name));
}

static bool is_node(const conf_reader_t *reader, const char *name)
{
    return qbid_cluster_find_node(reader->file->cluster, name, &(uint32_t){0},
                                  NULL) == QBID_OK;
}

static void resolve_name(conf_reader_t *reader, const char *name,
                         GPtrArray *hosts)
{
    const conf_line_t *set = NULL;
    for (size_t i = 0;
         !is_node(reader, name) && (set = conf_line(reader, CONF_NODE_SET, i));
         i++)
        if (strcmp(conf_name(set)->value, name) == 0) {
            if (conf_has_word("ALL", conf_text(set, "Nodes")))
                add_featured(reader, NULL, hosts);
            else
                add_hosts(reader, conf_find(set, "Nodes"), hosts);
            if (conf_find(set, "Feature"))
                add_featured(reader, conf_text(set, "Feature"), hosts);
            return;
        }
    if (g_ascii_strcasecmp(name, "ALL") == 0)
        add_featured(reader, NULL, hosts);
    else
        g_ptr_array_add(hosts, g_strdup(name));
}

/* A host list in place of one that may name node sets or ALL; NULL if empty. */
static const char *resolve_nodes(conf_reader_t *reader,
                                 const conf_field_t *field, bool known_only)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *hosts = g_ptr_array_new_with_free_func(g_free);
    add_hosts(reader, field, names);
    for (guint i = 0; i < names->len && hosts->len <= QBID_MAX_HOSTS; i++)
        resolve_name(reader, names->pdata[i], hosts);
    for (guint i = hosts->len; known_only && i-- > 0;)
        if (!is_node(reader, hosts->pdata[i])) {
            conf_unmodelled(
                reader,
                "outages and reservations of nodes that the cluster lacks");
            g_ptr_array_remove_index_fast(hosts, i);
        }
    char *list = NULL;
    qbid_error_t err;
    if (hosts->len > 0)
        conf_check(reader, field,
                   qbid_hosts_compress((const char *const *)hosts->pdata,
                                       hosts->len, &list, &err),
                   &err);
    const char *kept =
        list ? g_string_chunk_insert(reader->file->texts, list) : NULL;
    qbid_free(list);
    g_ptr_array_unref(names);
    g_ptr_array_unref(hosts);
    return kept;
}

static double finite_or_zero(double limit)
{
    return isfinite(limit) ? limit : 0;
}

static void read_partition(conf_reader_t *reader, const conf_line_t *line)
{
    conf_review_keys(reader, line, &partition_keys);
    const char *sharing = conf_text(line, "OverSubscribe Shared");
    bool whole_nodes = conf_has_word("EXCLUSIVE", sharing) ||
                       conf_has_word("select/linear",
                                     conf_text(reader->settings, "SelectType"));
    if (*sharing && !conf_has_word("NO EXCLUSIVE FORCE:1", sharing))
        conf_unmodelled(reader, "OverSubscribe=%.80s", sharing);
    const qbid_partition_t partition = {
        .size = sizeof partition,
        .flags = (conf_yes(reader, conf_find(line, "Default"))
                      ? QBID_PARTITION_DEFAULT
                      : 0U) |
                 (whole_nodes ? QBID_PARTITION_EXCLUSIVE : 0U),
        .name = conf_name(line)->value,
        .max_time = finite_or_zero(
            conf_duration(reader, conf_find(line, "MaxTime"), 0)),
        .max_nodes =
            finite_or_zero(conf_number(reader, conf_find(line, "MaxNodes"), 0)),
        .tier = count_of(reader, line, "PriorityTier Priority", 1),
        .priority = count_of(reader, line, "PriorityJobFactor Priority", 1),
    };
    if (conf_has_word("DOWN DRAIN INACTIVE", conf_text(line, "State")))
        conf_unmodelled(reader, "the State of partition %.80s", partition.name);
    qbid_cluster_t *cluster = reader->file->cluster;
    qbid_error_t err;
    conf_check(reader, conf_name(line),
               qbid_cluster_set_partition(cluster, &partition, &err), &err);
    const conf_field_t *field = conf_find(line, "Nodes");
    const char *nodes = resolve_nodes(reader, field, false);
    if (nodes)
        conf_check(
            reader, field,
            qbid_cluster_add_to_partition(cluster, partition.name, nodes, &err),
            &err);
}

static void remove_out_of_service(conf_reader_t *reader, conf_kind_t kind)
{
    const conf_line_t *line = NULL;
    for (size_t i = 0; (line = conf_line(reader, kind, i)); i++) {
        const char *state = conf_text(line, "State");
        if (!conf_has_word(OUT_OF_SERVICE, state) &&
            (*state || kind != CONF_DOWN_NODES))
            continue;
        const char *nodes = resolve_nodes(reader, conf_name(line), true);
        qbid_error_t err;
        if (nodes)
            conf_check(
                reader, conf_name(line),
                qbid_cluster_remove_nodes(reader->file->cluster, nodes, &err),
                &err);
    }
}

/* Slurm runs no job on a node outside the partitions, such as a login node. */
static void remove_unpartitioned(conf_reader_t *reader)
{
    qbid_cluster_t *cluster = reader->file->cluster;
    GString *unused = g_string_new(NULL);
    bool any_used = false;
    const char *name = NULL;
    for (size_t node = 0; (name = qbid_cluster_node_name(cluster, node));
         node++) {
        bool used = false;
        for (size_t i = 0; !used && conf_line(reader, CONF_PARTITION, i); i++)
            used = qbid_cluster_in_partition(cluster, i, node);
        if (!used)
            g_string_append_printf(unused, "%s%s", unused->len ? "," : "",
                                   name);
        any_used |= used;
    }
    qbid_error_t err;
    if (any_used && unused->len > 0)
        conf_check(reader, conf_name(reader->lines[CONF_PARTITION]->pdata[0]),
                   qbid_cluster_remove_nodes(cluster, unused->str, &err), &err);
    g_string_free(unused, TRUE);
}

/* False if it has none of the cluster's nodes, or after a mistake. */
static bool read_window(conf_reader_t *reader, const conf_line_t *line,
                        qbid_outage_t *window)
{
    conf_review_keys(reader, line, &window_keys);
    const conf_field_t *start = conf_find(line, "StartTime");
    const conf_field_t *end = conf_find(line, "EndTime");
    const conf_field_t *duration = conf_find(line, "Duration");
    if (!start || (!end && !duration)) {
        conf_fail(reader, conf_name(line),
                  "it needs a StartTime, and an EndTime or a Duration");
        return false;
    }
    window->start = conf_time(reader, start);
    window->end = end ? conf_time(reader, end)
                      : fmin(window->start + conf_duration(reader, duration, 0),
                             QBID_MAX_TIME);
    if (window->end < window->start)
        conf_fail(reader, conf_name(line), "it ends before it starts");
    const conf_field_t *nodes = conf_find(line, "Nodes");
    bool all = !nodes || conf_has_word("ALL", nodes->value);
    window->nodes = all ? NULL : resolve_nodes(reader, nodes, true);
    return reader->status == QBID_OK && (all || window->nodes) &&
           window->end > window->start;
}

static void read_reservation(conf_reader_t *reader, const conf_line_t *line)
{
    const char *const flags[] = {"DAILY",  "HOURLY", "WEEKDAY",  "WEEKEND",
                                 "WEEKLY", "FLEX",   "MAGNETIC", "TIME_FLOAT"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (conf_has_word(conf_text(line, "Flags"), flags[i]))
            conf_unmodelled(reader, "the reservation flag %s", flags[i]);
    qbid_outage_t window;
    if (!read_window(reader, line, &window))
        return;
    if (!conf_find(line, "Nodes") &&
        conf_find(line, "NodeCnt CoreCnt Licenses")) {
        conf_unmodelled(reader, "reservations that name no nodes");
        return;
    }
    const qbid_reservation_t reservation = {
        sizeof reservation, .name = conf_name(line)->value,
        .start = window.start, .end = window.end};
    qbid_error_t err;
    conf_check(reader, conf_name(line),
               qbid_cluster_add_reservation(reader->file->cluster, &reservation,
                                            window.nodes, &err),
               &err);
}

void conf_read_machine(conf_reader_t *reader)
{
    read_pools(reader);
    read_nodes(reader);
    set_counted(reader, conf_find(reader->settings, "Licenses"),
                "license:", NULL);
    const conf_line_t *line = NULL;
    for (size_t i = 0; (line = conf_line(reader, CONF_PARTITION, i)); i++)
        read_partition(reader, line);
    remove_out_of_service(reader, CONF_NODE);
    remove_out_of_service(reader, CONF_DOWN_NODES);
    remove_unpartitioned(reader);
    for (size_t i = 0; (line = conf_line(reader, CONF_RESERVATION, i)); i++)
        read_reservation(reader, line);
    qbid_outage_t outage;
    for (size_t i = 0; (line = conf_line(reader, CONF_OUTAGE, i)); i++)
        if (read_window(reader, line, &outage))
            g_array_append_val(reader->file->outages, outage);
}
