/*
 * Nodes and partitions, from the jobs' host lists. The most that a node was
 * seen to hold is a lower bound of its size, which nodes of a like name raise.
 */
#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/text/text.h"
#include "core/text/units.h"
#include "sim/replay/infer/infer.h"

#include <qbid/text.h>

#include <stdlib.h>
#include <string.h>

/* The share of the work whose nodes must be known. */
#define LISTED_SHARE 0.9

/* A node that was at its peak for this share of the log was full. */
#define FULL_SHARE 0.02

/* So many of a group with one peak are a kind of their own, full or not. */
#define COMMON_SHARE 0.25

/* Requests seldom fill memory, so only a much lower peak is another size. */
#define SMALLER_MEMORY 0.55

enum {
    GPUS,
    CPUS,
    MEMORY,
    SIZES
};

typedef struct seen_node {
    double used[SIZES], peak[SIZES];
    double time_at_peak[SIZES];
    double changed;
    uint64_t group; /* Equal for nodes that may be of one kind. */
    uint32_t number;
    double order; /* The size by which it is being sorted. */
} seen_node_t;

typedef struct membership {
    uint32_t partition, node;
} membership_t;

typedef struct survey {
    qbid_site_t *site;
    qb_names_t names;
    seen_node_t *nodes;
    size_t capacity;
    qb_table_t members; /* Of membership_t. */
} survey_t;

static uint64_t hash_letters(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        if (!qb_is_digit(*name))
            hash = qb_hash_add(hash, (unsigned char)*name);
    return hash;
}

static seen_node_t *find_node(survey_t *survey, const char *name)
{
    size_t known = survey->names.count;
    uint32_t number = 0;
    if (!qb_reserve(survey->nodes, survey->capacity, known + 1) ||
        !qb_names_add(&survey->names, name, &number))
        return NULL;
    if (number == known)
        survey->nodes[number] =
            (seen_node_t){.group = hash_letters(name), .number = number};
    return &survey->nodes[number];
}

static void raise_peak(seen_node_t *node, size_t size, double amount)
{
    if (amount <= node->peak[size])
        return;
    node->peak[size] = amount;
    node->time_at_peak[size] = 0;
}

/*
 * A job may be spread unevenly, so beside other jobs it counts as one processor
 * on each of its nodes. A brief overlap of two jobs does not count, unless it
 * is the whole of one.
 */
static void follow(seen_node_t *node, qb_history_change_t change, double nodes,
                   double brief)
{
    const qb_replay_job_t *job = change.job;
    const double mean[SIZES] = {ceil(job->gpus / nodes),
                                ceil(job->cpus / nodes),
                                ceil(job->memory / nodes)};
    double lasted = change.time - node->changed;
    for (size_t size = 0; size < SIZES; size++) {
        if (lasted >= brief ||
            (change.sign < 0 && lasted >= job->record->run_time))
            raise_peak(node, size, node->used[size]);
        if (node->used[size] >= node->peak[size] ||
            (change.sign < 0 && mean[size] >= node->peak[size]))
            node->time_at_peak[size] += lasted;
        raise_peak(node, size, mean[size]);
        node->used[size] +=
            change.sign * (nodes == 1 ? mean[size] : size == CPUS);
    }
    node->changed = change.time;
}

static bool note_member(survey_t *survey, membership_t member)
{
    uint64_t key = (uint64_t)member.partition << 32 | member.node;
    membership_t *record = qb_table_find(&survey->members, key);
    if (!record)
        record = qb_table_add(&survey->members, key);
    if (record)
        *record = member;
    return record != NULL;
}

/* A host list that cannot be read is no evidence. */
static bool take_change(survey_t *survey, qb_history_change_t change)
{
    const qbid_site_t *site = survey->site;
    char **names = NULL;
    size_t count = 0;
    qbid_status_t status = qbid_hosts_expand(
        qb_workload_text(site->workload, change.job->record->node_list), &names,
        &count, NULL);
    bool room = status != QBID_ERR_NOMEM;
    for (size_t i = 0; i < count && room; i++) {
        seen_node_t *node = find_node(survey, names[i]);
        room = node && note_member(survey, (membership_t){change.job->partition,
                                                          node->number});
        if (room)
            follow(node, change, (double)count, site->info.shake);
    }
    qbid_free(names);
    return room;
}

static int largest_of_each_group_first(const void *left, const void *right)
{
    const seen_node_t *a = left;
    const seen_node_t *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->order != b->order)
        return a->order > b->order ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Whether some nodes with one peak are truly smaller than `larger`. */
static bool is_own_kind(const seen_node_t *nodes, size_t count, size_t group,
                        size_t size, double larger, double span)
{
    size_t full = 0;
    for (size_t i = 0; i < count; i++)
        full += nodes[i].time_at_peak[size == MEMORY ? CPUS : size] >=
                FULL_SHARE * span;
    if (size == MEMORY)
        return full > 0 && nodes->order > 0 &&
               nodes->order <= SMALLER_MEMORY * larger;
    return nodes->order == 0 ||
           (count > 1 &&
            (full > 1 || (double)count >= COMMON_SHARE * (double)group));
}

static void settle_group(seen_node_t *nodes, size_t count, size_t size,
                         double span)
{
    double kind = nodes[0].order;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && nodes[end].order == nodes[first].order)
            end++;
        if (is_own_kind(&nodes[first], end - first, count, size, kind, span))
            kind = nodes[first].order;
        for (size_t i = first; i < end; i++)
            nodes[i].peak[size] = kind;
    }
}

/* Each size that is settled divides the groups further. */
static void settle_sizes(seen_node_t *nodes, size_t count, double span)
{
    for (size_t size = 0; size < SIZES; size++) {
        for (size_t i = 0; i < count; i++)
            nodes[i].order = nodes[i].peak[size];
        qsort(nodes, count, sizeof *nodes, largest_of_each_group_first);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && nodes[end].group == nodes[first].group)
                end++;
            settle_group(&nodes[first], end - first, size, span);
        }
        for (size_t i = 0; i < count; i++)
            nodes[i].group =
                qb_hash_number(nodes[i].group, nodes[i].peak[size]);
    }
}

static qbid_status_t add_kind(survey_t *survey, const seen_node_t *kind,
                              const char **names, size_t count,
                              qbid_error_t *err)
{
    qbid_cluster_t *cluster = survey->site->cluster;
    char *list = NULL;
    QB_TRY(qbid_hosts_compress(names, count, &list, err));
    qbid_status_t status =
        qbid_cluster_add_nodes(cluster, list, kind->peak[CPUS],
                               QB_GIB * ceil(kind->peak[MEMORY] / QB_GIB), err);
    if (status == QBID_OK && kind->peak[GPUS] > 0)
        status = qbid_cluster_set_node_resource(cluster, list, "gpu",
                                                kind->peak[GPUS], err);
    qbid_free(list);
    return status;
}

/* After settle_sizes(), the nodes of a kind are next to each other. */
static qbid_status_t add_nodes(survey_t *survey, qbid_error_t *err)
{
    size_t count = survey->names.count;
    const char **names = (const char **)calloc(count, sizeof *names);
    if (!names)
        return qb_fail_memory(err);
    qbid_status_t status = QBID_OK;
    for (size_t first = 0, end = 0; first < count && status == QBID_OK;
         first = end) {
        for (; end < count &&
               survey->nodes[end].group == survey->nodes[first].group;
             end++)
            names[end - first] = survey->names.items[survey->nodes[end].number];
        status =
            add_kind(survey, &survey->nodes[first], names, end - first, err);
    }
    free((void *)names);
    return status;
}

/* If a job names none or several, the log cannot tell the partitions apart. */
static qbid_status_t add_partitions(survey_t *survey, qbid_error_t *err)
{
    qbid_site_t *site = survey->site;
    if (site->partitions.count > QBID_MAX_PARTITIONS)
        return QBID_OK;
    for (size_t i = 0; i < site->partitions.count; i++)
        if (!*site->partitions.items[i] ||
            strchr(site->partitions.items[i], ','))
            return QBID_OK;
    for (size_t i = 0; i < site->partitions.count; i++) {
        const qbid_partition_t partition = {sizeof partition,
                                            .name = site->partitions.items[i]};
        QB_TRY(qbid_cluster_set_partition(site->cluster, &partition, err));
    }
    for (const membership_t *member = qb_table_oldest(&survey->members); member;
         member = qb_table_next(&survey->members, member))
        QB_TRY(qbid_cluster_add_to_partition(
            site->cluster, site->partitions.items[member->partition],
            survey->names.items[member->node], err));
    return QBID_OK;
}

static qbid_status_t survey_nodes(survey_t *survey, const qb_history_t *history,
                                  qbid_error_t *err)
{
    for (size_t i = 0; i < history->count; i++) {
        if (!take_change(survey, qb_history_change(history, i)))
            return qb_fail_memory(err);
        if (survey->names.count > QBID_MAX_NODES)
            return qb_fail(err, QBID_ERR_LIMIT,
                           "the log names more than %d nodes", QBID_MAX_NODES);
    }
    if (survey->names.count == 0)
        return QBID_OK;
    settle_sizes(survey->nodes, survey->names.count, qb_history_span(history));
    QB_TRY(add_nodes(survey, err));
    return add_partitions(survey, err);
}

/* Grid Engine names only the first host of a parallel job. */
static qbid_status_t add_if_listed(const qbid_site_t *site,
                                   const qb_replay_job_t *job, double *work,
                                   qbid_error_t *err)
{
    if (!job->record->node_list ||
        (job->nodes == 0 && job->cpus > 1 &&
         strcmp(site->workload->info.format, "sge") == 0))
        return QBID_OK;
    size_t count = 0;
    const char *list = qb_workload_text(site->workload, job->record->node_list);
    if (qbid_hosts_expand(list, NULL, &count, NULL) == QBID_ERR_NOMEM)
        return qb_fail_memory(err);
    if (count > 0 && (double)count >= job->nodes)
        *work += job->cpus * job->run_time;
    return QBID_OK;
}

qbid_status_t qb_infer_nodes(qbid_site_t *site, const qb_history_t *history,
                             bool *found, qbid_error_t *err)
{
    double listed = 0;
    double work = 0;
    for (size_t i = 0; i < site->count; i++) {
        const qb_replay_job_t *job = &site->jobs[i];
        work += job->cpus * job->run_time;
        QB_TRY(add_if_listed(site, job, &listed, err));
    }
    if (listed < LISTED_SHARE * work)
        return QBID_OK;
    survey_t survey = {site};
    qb_table_init(&survey.members, sizeof(membership_t));
    qbid_status_t status = survey_nodes(&survey, history, err);
    *found = survey.names.count > 0;
    qb_names_release(&survey.names);
    qb_table_release(&survey.members);
    free(survey.nodes);
    return status;
}
