#include "sim/replay/shares.h"

#include "core/collections/hash.h"
#include "core/numeric.h"
#include "sim/replay/infer/history.h"

#include <stdlib.h>

#define USUAL_HALF_LIFE (7 * QB_SECONDS_PER_DAY)

/* Processor seconds that decay, and the processors that add to them. */
typedef struct usage {
    double amount, time, cpus;
} usage_t;

typedef struct user_share {
    usage_t usage;
    double share;
    bool seen;
} user_share_t;

typedef struct account_share {
    double children; /* The sum of their shares. */
    double share;    /* Of the whole cluster. */
} account_share_t;

static double usage_at(usage_t *usage, double time, double half_life)
{
    double mean_life = half_life / QB_LN2;
    double kept = qb_exp(-fmax(time - usage->time, 0) / mean_life);
    usage->amount = usage->amount * kept + usage->cpus * mean_life * (1 - kept);
    usage->time = time;
    return usage->amount;
}

static void *find_or_add(qb_table_t *table, const char *name)
{
    void *record = qb_table_find(table, qb_hash_text(name));
    return record ? record : qb_table_add(table, qb_hash_text(name));
}

/* An account comes before what is in it. The tables have room. */
static void divide_tree(const qbid_cluster_t *cluster, qb_table_t *accounts,
                        qb_table_t *users)
{
    ((account_share_t *)find_or_add(accounts, ""))->share = 1;
    qbid_share_t entry = {.size = sizeof entry};
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0;
             qbid_cluster_share(cluster, i, &entry, NULL) == QBID_OK; i++) {
            if (!*entry.user && !*entry.account)
                continue;
            account_share_t *above = find_or_add(
                accounts, *entry.user ? entry.account : entry.parent);
            double share = above->children > 0
                               ? above->share * entry.shares / above->children
                               : 0;
            if (pass == 0)
                above->children += entry.shares;
            else if (*entry.user)
                *(double *)find_or_add(users, entry.user) += share;
            else
                ((account_share_t *)find_or_add(accounts, entry.account))
                    ->share = share;
        }
}

/* A user whom the tree lacks has the mean share. */
static bool find_shares(const qbid_site_t *site, user_share_t *users)
{
    qbid_cluster_info_t info = {.size = sizeof info};
    qbid_cluster_info(site->cluster, &info, NULL);
    qb_table_t accounts;
    qb_table_t named;
    qb_table_init(&accounts, sizeof(account_share_t));
    qb_table_init(&named, sizeof(double));
    bool room = qb_table_reserve(&accounts, 2 * (size_t)info.shares + 1) &&
                qb_table_reserve(&named, info.shares);
    if (room)
        divide_tree(site->cluster, &accounts, &named);
    for (uint32_t user = 0; user < site->users; user++) {
        const double *share = qb_table_find(
            &named, qb_hash_text(qb_workload_user(site->workload, user)));
        users[user].share = share ? *share : 1 / fmax((double)named.count, 1);
    }
    qb_table_release(&accounts);
    qb_table_release(&named);
    return room;
}

static void mark_jobs(qbid_site_t *site, const qb_history_t *history,
                      user_share_t *users)
{
    double half_life = qb_site_setting(site, "half-life", 0);
    half_life = half_life > 0 ? half_life : USUAL_HALF_LIFE;
    usage_t total = {0};
    double shares = 0;
    size_t next = 0;
    for (size_t i = 0; i < site->count; i++) {
        qb_replay_job_t *job = &site->jobs[i];
        for (;
             next < history->count && history->changes[next].key < job->submit;
             next++) {
            qb_history_change_t change = qb_history_change(history, next);
            usage_t *both[] = {&total, &users[change.job->record->user].usage};
            for (size_t k = 0; k < QB_COUNT(both); k++) {
                usage_at(both[k], change.time, half_life);
                both[k]->cpus += change.sign * change.job->cpus;
            }
        }
        user_share_t *user = &users[job->record->user];
        shares += user->seen ? 0 : user->share;
        user->seen = true;
        job->under_share =
            usage_at(&user->usage, job->submit, half_life) * shares <=
            usage_at(&total, job->submit, half_life) * user->share;
    }
}

qbid_status_t qb_site_mark_shares(qbid_site_t *site, qbid_error_t *err)
{
    qb_history_t history;
    QB_TRY(qb_history_make(site, &history, err));
    user_share_t *users = calloc(site->users + 1, sizeof *users);
    bool room = users && find_shares(site, users);
    if (room)
        mark_jobs(site, &history, users);
    free(users);
    free(history.changes);
    return room ? QBID_OK : qb_fail_memory(err);
}
