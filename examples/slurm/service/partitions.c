#include "slurm/service/partitions.h"

#include "qbid/common/units.h"

#include <qbid/allowance.h>

#include <math.h>
#include <string.h>

#define LONGEST_NAME 255

/* Takes the next name off a list. NULL if it is not a partition's. */
static partition_t *next_partition(const partitions_t *partitions,
                                   const char **list)
{
    char name[LONGEST_NAME + 1];
    size_t length = strcspn(*list, ",");
    g_strlcpy(name, *list, MIN(length + 1, sizeof name));
    *list += length + ((*list)[length] == ',');
    return g_hash_table_lookup(partitions->by_name, name);
}

static bool preempts_by_priority(const char *mode)
{
    return value_has(mode, "WITHIN") || value_has(mode, "PRIORITY");
}

static void add_node(const partitions_t *partitions, record_t node,
                     bool tiers_preempt)
{
    const char *names = record_value(node, "Partitions");
    double lowest_victim = INFINITY;
    for (const char *list = names; *list;) {
        partition_t *partition = next_partition(partitions, &list);
        if (!partition)
            continue;
        partition->nodes++;
        partition->cpus += fmax(value_number(record_value(node, "CPUTot")), 0);
        partition->memory +=
            fmax(value_number(record_value(node, "RealMemory")), 0) * MIB;
        partition->gpus += counted_gpus(record_value(node, "Gres"));
        if (partition->can_be_preempted)
            lowest_victim = fmin(lowest_victim, partition->tier);
    }
    for (const char *list = names; tiers_preempt && *list;) {
        partition_t *partition = next_partition(partitions, &list);
        if (partition && partition->tier > lowest_victim)
            partition->may_preempt = true;
    }
}

/* A QOS that sacctmgr has not shown is not among them. */
static GHashTable *find_harmless_qos(const table_t *qos)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < qos->rows; i++) {
        char **row = table_row(qos, i);
        if (!*row[QOS_PREEMPT] && !preempts_by_priority(row[QOS_PREEMPT_MODE]))
            g_hash_table_add(names, row[QOS_NAME]);
    }
    return names;
}

partitions_t partitions_of(const site_t *site)
{
    const char *preemption = site_setting(site, "PreemptType");
    partitions_t partitions = {
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_str_has_suffix(preemption, "qos") ? find_harmless_qos(&site->qos)
                                            : NULL};
    for (size_t i = 0; i < records_count(&site->partitions); i++) {
        record_t record = records_at(&site->partitions, i);
        const char *mode = record_value(record, "PreemptMode");
        partition_t *partition = g_new(partition_t, 1);
        *partition = (partition_t){
            .number = (uint32_t)i,
            .tier = fmax(value_number(record_value(record, "PriorityTier")), 0),
            .can_be_preempted = !value_has(mode, "OFF"),
            .may_preempt = preempts_by_priority(mode)};
        g_hash_table_insert(partitions.by_name,
                            (char *)record_value(record, "PartitionName"),
                            partition);
    }
    for (size_t i = 0; i < records_count(&site->nodes); i++)
        add_node(&partitions, records_at(&site->nodes, i),
                 g_str_has_suffix(preemption, "partition_prio"));
    return partitions;
}

void partitions_release(partitions_t *partitions)
{
    g_clear_pointer(&partitions->by_name, g_hash_table_unref);
    g_clear_pointer(&partitions->harmless_qos, g_hash_table_unref);
}

static bool is_unset(const char *plugin)
{
    return !*plugin || g_str_has_suffix(plugin, "none");
}

const char *site_obstacle(const site_t *site)
{
    const char *preemption = site_setting(site, "PreemptType");
    if (!g_str_has_suffix(site_setting(site, "PriorityType"), "multifactor"))
        return "the cluster does not use PriorityType=priority/multifactor, so "
               "SiteFactor would have no effect";
    if (!is_unset(site_setting(site, "PrioritySiteFactorPlugin")))
        return "the cluster's PrioritySiteFactorPlugin would overwrite "
               "SiteFactor";
    if (preempts_by_priority(site_setting(site, "PreemptMode")))
        return "PreemptMode has WITHIN or PRIORITY, so a job's priority could "
               "preempt another job";
    if (!is_unset(preemption) && !g_str_has_suffix(preemption, "qos") &&
        !g_str_has_suffix(preemption, "partition_prio"))
        return "under this PreemptType a job's priority might preempt another "
               "job";
    if (g_str_has_suffix(preemption, "qos") && !site->qos.rows)
        return "sacctmgr does not say which QOS can preempt";
    return NULL;
}

bool job_may_preempt(const partitions_t *partitions, const slurm_job_t *job)
{
    for (const char *list = job->partitions; *list;) {
        const partition_t *partition = next_partition(partitions, &list);
        if (!partition || partition->may_preempt)
            return true;
    }
    return partitions->harmless_qos &&
           !g_hash_table_contains(partitions->harmless_qos, job->qos);
}

static double share_of(double amount, double total)
{
    return total > 0 ? fmin(amount / total, 1) : 0;
}

job_size_t job_size(const partitions_t *partitions, const slurm_job_t *job)
{
    job_size_t size = {fmax(job->cpus, job->cpus_per_node * job->nodes), 1, 0};
    const char *list = job->partitions;
    const partition_t *partition = next_partition(partitions, &list);
    if (!partition || partition->cpus == 0)
        return size;
    if (job->is_exclusive && job->phase == JOB_WAITING)
        size.cpus =
            fmax(size.cpus, job->nodes * partition->cpus / partition->nodes);
    size.share = fmax(share_of(size.cpus, partition->cpus),
                      fmax(share_of(job->memory, partition->memory),
                           share_of(job->gpus, partition->gpus)));
    size.queue = partition->number % QBID_MAX_BID_QUEUES;
    return size;
}
