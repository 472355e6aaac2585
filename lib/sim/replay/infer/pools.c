/* The machine of a log that does not say where jobs ran. */
#include "core/text/text.h"
#include "sim/replay/infer/infer.h"

#include <stdlib.h>
#include <string.h>

/* Two levels of use that are this close are one ceiling. */
#define SAME_CEILING 1.1

/* Below this, the rare levels of use are single jobs. */
#define FEWEST_JOBS 200

/* Partitions whose peaks add up to little more than the whole are separate. */
#define SEPARATE_PEAKS 1.25

/* Shares of the time. */
static const double levels[] = {0.999, 0.99, 0.95, 0.9, 0.75};

/* One that is close to the last is no other choice. */
static void add_size(qb_sizes_t *sizes, double cpus)
{
    if (SAME_CEILING * cpus < sizes->cpus[sizes->count - 1])
        sizes->cpus[sizes->count++] = cpus;
}

/*
 * Logged runs may overlap, so the peak may be far above the size. The size then
 * shows as a ceiling under which use stays for most of the time, or as the
 * widest job.
 */
static void list_sizes(const double *use, double widest, qb_sizes_t *sizes)
{
    const size_t last = QB_COUNT(levels) - 1;
    for (size_t i = 1; i < last; i++)
        if (use[i] <= SAME_CEILING * use[i + 1] &&
            use[i] > SAME_CEILING * widest)
            add_size(sizes, use[i]);
    if (SAME_CEILING * widest < use[last] || 2 * widest < use[2])
        return;
    if (use[0] <= widest && widest < sizes->cpus[sizes->count - 1])
        sizes->cpus[sizes->count++] = widest;
    else
        add_size(sizes, widest);
}

qbid_status_t qb_infer_sizes(const qb_history_t *history, qb_sizes_t *sizes,
                             qbid_error_t *err)
{
    qb_replay_pair_t *spells = calloc(history->count, sizeof *spells);
    if (!spells)
        return qb_fail_memory(err);
    double used = 0;
    double widest = 0;
    for (size_t i = 0; i + 1 < history->count; i++) {
        qb_history_change_t change = qb_history_change(history, i);
        used += change.sign * change.job->cpus;
        widest = fmax(widest, ceil(change.job->cpus));
        spells[i] = (qb_replay_pair_t){ceil(used), history->changes[i + 1].key -
                                                       change.time};
    }
    qb_replay_sort(spells, history->count);
    size_t at = history->count - 1;
    *sizes = (qb_sizes_t){{fmax(spells[at].key, widest)}, 1};
    double use[QB_COUNT(levels)];
    double above = 0;
    for (size_t i = 0; i < QB_COUNT(levels); i++) {
        double rare = (1 - levels[i]) * qb_history_span(history);
        while (at > 0 && above + spells[at].value < rare)
            above += spells[at--].value;
        use[i] = spells[at].key;
    }
    free(spells);
    if (history->site->count >= FEWEST_JOBS)
        list_sizes(use, widest, sizes);
    return QBID_OK;
}

typedef struct pool_use {
    double cpus, gpus, peak_cpus, peak_gpus;
} pool_use_t;

static void follow(pool_use_t *use, qb_history_change_t change)
{
    use->cpus += change.sign * change.job->cpus;
    use->gpus += change.sign * change.job->gpus;
    use->peak_cpus = fmax(use->peak_cpus, ceil(use->cpus));
    use->peak_gpus = fmax(use->peak_gpus, ceil(use->gpus));
}

static bool are_separate(const qbid_site_t *site, const pool_use_t *each,
                         double cpus)
{
    double sum = 0;
    for (size_t i = 0; i < site->partitions.count; i++) {
        const char *name = site->partitions.items[i];
        if (!*name || strchr(name, ','))
            return false;
        sum += each[i].peak_cpus;
    }
    return site->partitions.count > 1 &&
           site->partitions.count <= QBID_MAX_PARTITIONS &&
           sum <= SEPARATE_PEAKS * cpus;
}

static qbid_status_t add_pool(qbid_site_t *site, size_t index,
                              const pool_use_t *use, qbid_error_t *err)
{
    char node[QB_NUMBER_SIZE];
    qb_format(node, sizeof node, "pool%zu", index + 1);
    const qbid_partition_t partition = {sizeof partition,
                                        .name = site->partitions.items[index]};
    QB_TRY(qbid_cluster_add_nodes(site->cluster, node, use->peak_cpus, 0, err));
    QB_TRY(qbid_cluster_set_node_features(site->cluster, node,
                                          QBID_POOL_FEATURE, err));
    if (use->peak_gpus > 0)
        QB_TRY(qbid_cluster_set_node_resource(site->cluster, node, "gpu",
                                              use->peak_gpus, err));
    QB_TRY(qbid_cluster_set_partition(site->cluster, &partition, err));
    return qbid_cluster_add_to_partition(site->cluster, partition.name, node,
                                         err);
}

qbid_status_t qb_infer_pools(qbid_site_t *site, const qb_history_t *history,
                             qb_sizes_t *sizes, qbid_error_t *err)
{
    pool_use_t *each = calloc(site->partitions.count, sizeof *each);
    if (!each)
        return qb_fail_memory(err);
    pool_use_t all = {0};
    for (size_t i = 0; i < history->count; i++) {
        qb_history_change_t change = qb_history_change(history, i);
        follow(&all, change);
        follow(&each[change.job->partition], change);
    }
    /* SWF's queues are classes of jobs, not parts of the machine. */
    bool separate = strcmp(site->workload->info.format, "swf") != 0 &&
                    site->workload->info.cpus == 0 &&
                    are_separate(site, each, all.peak_cpus);
    qbid_status_t status = QBID_OK;
    for (size_t i = 0;
         separate && i < site->partitions.count && status == QBID_OK; i++)
        status = add_pool(site, i, &each[i], err);
    free(each);
    if (separate) {
        sizes->count = 0;
        return status;
    }
    if (all.peak_gpus > 0)
        QB_TRY(
            qbid_cluster_set_total(site->cluster, "gpu", all.peak_gpus, err));
    return qbid_cluster_set_total(site->cluster, "cpu",
                                  sizes->cpus[sizes->count - 1], err);
}
