/* What a cluster allows its users: limits, shares and qualities of service. */
#include "cluster/cluster.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/error.h"
#include "core/record.h"

#include <math.h>
#include <string.h>

uint64_t qb_limit_key(const uint64_t selectors[QB_SELECTORS])
{
    uint64_t key = 0;
    for (size_t i = 0; i < QB_SELECTORS; i++)
        key = qb_hash_add(key, selectors[i]);
    return key;
}

static uint64_t selector_of(const char *text)
{
    if (!text || !*text)
        return QB_SELECT_ALL;
    return strcmp(text, "*") == 0 ? QB_SELECT_EACH : qb_hash_text(text);
}

static bool keep_texts(qbid_cluster_t *cluster, const char **const *texts,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *texts[i] = qb_slab_text(&cluster->slab, *texts[i]);
        if (!*texts[i])
            return false;
    }
    return true;
}

static qbid_status_t check_limit(const qbid_cluster_t *cluster,
                                 qb_cluster_limit_t *limit, qbid_error_t *err)
{
    const qbid_limit_t *is = &limit->is;
    if (is->flags)
        return qb_fail(err, QBID_ERR_INVALID, "the limit has an unknown flag");
    if (is->amount != INFINITY)
        QB_TRY(qb_check_not_negative(is->amount, "a limit's amount", err));
    uint64_t partition = selector_of(is->partition);
    if (partition > QB_SELECT_EACH &&
        !qb_table_find(&cluster->partition_index, partition))
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "the cluster has no partition '%.100s'", is->partition);
    if (!is->resource)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the limit names no resource, such as 'jobs' or 'cpu'");
    if (strcmp(is->resource, "jobs") == 0)
        limit->resource = QB_LIMIT_JOBS;
    else if (strcmp(is->resource, "nodes") == 0)
        limit->resource = QB_LIMIT_NODES;
    else
        return qb_cluster_need_resource(cluster, is->resource, &limit->resource,
                                        err);
    return QBID_OK;
}

qbid_status_t qbid_cluster_set_limit(qbid_cluster_t *cluster,
                                     const qbid_limit_t *limit,
                                     qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    qb_cluster_limit_t added;
    qbid_limit_t *is = &added.is;
    QB_TRY(
        qb_record_read(is, sizeof *is, limit, QB_LIMIT_SIZE_1_1, "limit", err));
    QB_TRY(check_limit(cluster, &added, err));
    const uint64_t selectors[QB_SELECTORS] = {
        selector_of(is->user), selector_of(is->account), selector_of(is->qos),
        selector_of(is->partition)};
    uint64_t key = qb_limit_key(selectors);
    added.next = qb_cluster_index(&cluster->limit_index, key);
    for (uint32_t i = added.next; i != QB_NONE; i = cluster->limits[i].next) {
        if (cluster->limits[i].resource == added.resource) {
            cluster->limits[i].is.amount = is->amount;
            return QBID_OK;
        }
    }
    const char **const texts[] = {&is->user, &is->account, &is->qos,
                                  &is->partition, &is->resource};
    size_t index = cluster->limit_count;
    if (!keep_texts(cluster, texts, QB_COUNT(texts)) ||
        !qb_table_reserve(&cluster->limit_index, 1) ||
        !qb_reserve(cluster->limits, cluster->limit_capacity, index + 1))
        return qb_fail_memory(err);
    if (added.next != QB_NONE)
        qb_table_remove(&cluster->limit_index,
                        qb_table_find(&cluster->limit_index, key));
    qb_cluster_enter(&cluster->limit_index, key, index);
    cluster->limits[cluster->limit_count++] = added;
    return QBID_OK;
}

qbid_status_t qbid_cluster_limit(const qbid_cluster_t *cluster, size_t index,
                                 qbid_limit_t *limit, qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(limit, QB_LIMIT_SIZE_1_1, "limit", err));
    if (index >= cluster->limit_count)
        return QBID_DONE;
    qb_record_write(limit, &cluster->limits[index].is, sizeof *limit);
    return QBID_OK;
}

uint64_t qb_share_key(uint64_t account, uint64_t user)
{
    return qb_hash_add(qb_hash_add(0, account), user);
}

static uint32_t find_share(const qbid_cluster_t *cluster, const char *account,
                           const char *user)
{
    return qb_cluster_index(
        &cluster->share_index,
        qb_share_key(qb_hash_text(account), *user ? qb_hash_text(user) : 0));
}

const char *qb_cluster_parent(const qbid_cluster_t *cluster,
                              const char *account)
{
    if (!*account)
        return NULL;
    uint32_t index = find_share(cluster, account, "");
    return index == QB_NONE ? "" : cluster->shares[index].parent;
}

static qbid_status_t check_place(const qbid_cluster_t *cluster,
                                 const qbid_share_t *share, qbid_error_t *err)
{
    const char *above = *share->user ? share->account : share->parent;
    if (!*share->user && !*share->account)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the share names neither an account nor a user");
    if (*above && find_share(cluster, above, "") == QB_NONE)
        return qb_fail(err, QBID_ERR_NOT_FOUND,
                       "the cluster has no account '%.100s'", above);
    size_t depth = 0;
    for (; above; above = qb_cluster_parent(cluster, above))
        depth++;
    if (!*share->user && depth > QBID_MAX_ACCOUNT_DEPTH)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the account '%.100s' is below the limit of %d levels",
                       share->account, QBID_MAX_ACCOUNT_DEPTH);
    return QBID_OK;
}

qbid_status_t qbid_cluster_set_share(qbid_cluster_t *cluster,
                                     const qbid_share_t *share,
                                     qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    qbid_share_t ours;
    QB_TRY(qb_record_read(&ours, sizeof ours, share, QB_SHARE_SIZE_1_1, "share",
                          err));
    if (ours.flags)
        return qb_fail(err, QBID_ERR_INVALID, "the share has an unknown flag");
    QB_TRY(qb_check_not_negative(ours.shares, "the shares", err));
    ours.account = qb_or_empty(ours.account);
    ours.user = qb_or_empty(ours.user);
    ours.parent = *ours.user ? "" : qb_or_empty(ours.parent);
    QB_TRY(check_place(cluster, &ours, err));
    size_t index = find_share(cluster, ours.account, ours.user);
    if (index != QB_NONE) {
        cluster->shares[index].shares = ours.shares;
        return QBID_OK;
    }
    const char **const texts[] = {&ours.account, &ours.user, &ours.parent};
    index = cluster->share_count;
    if (!keep_texts(cluster, texts, QB_COUNT(texts)) ||
        !qb_table_reserve(&cluster->share_index, 1) ||
        !qb_reserve(cluster->shares, cluster->share_capacity, index + 1))
        return qb_fail_memory(err);
    qb_cluster_enter(&cluster->share_index,
                     qb_share_key(qb_hash_text(ours.account),
                                  *ours.user ? qb_hash_text(ours.user) : 0),
                     index);
    cluster->shares[cluster->share_count++] = ours;
    return QBID_OK;
}

qbid_status_t qbid_cluster_share(const qbid_cluster_t *cluster, size_t index,
                                 qbid_share_t *share, qbid_error_t *err)
{
    if (!cluster)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(share, QB_SHARE_SIZE_1_1, "share", err));
    if (index >= cluster->share_count)
        return QBID_DONE;
    qb_record_write(share, &cluster->shares[index], sizeof *share);
    return QBID_OK;
}

qbid_status_t qbid_cluster_set_qos(qbid_cluster_t *cluster, const char *name,
                                   double priority, qbid_error_t *err)
{
    if (!cluster || !name)
        return qb_fail_null(err);
    QB_TRY(qb_check_not_negative(priority, "the priority of a QOS", err));
    size_t index = qb_cluster_index(&cluster->qos_index, qb_hash_text(name));
    if (index == QB_NONE) {
        index = cluster->qos_count;
        name = qb_slab_text(&cluster->slab, name);
        if (!name || !qb_table_reserve(&cluster->qos_index, 1) ||
            !qb_reserve(cluster->qos, cluster->qos_capacity, index + 1))
            return qb_fail_memory(err);
        qb_cluster_enter(&cluster->qos_index, qb_hash_text(name), index);
        cluster->qos[cluster->qos_count++].name = name;
    }
    cluster->qos[index].priority = priority;
    return QBID_OK;
}

const char *qbid_cluster_qos(const qbid_cluster_t *cluster, size_t index,
                             double *priority)
{
    if (!cluster || index >= cluster->qos_count)
        return NULL;
    if (priority)
        *priority = cluster->qos[index].priority;
    return cluster->qos[index].name;
}
