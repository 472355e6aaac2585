#include "plan/queue/fair_share.h"

#include "core/collections/array.h"
#include "core/collections/hash.h"
#include "core/numeric.h"

#include <math.h>
#include <stdlib.h>

bool qb_fair_share_reserve(qb_fair_share_t *tree)
{
    return qb_reserve(tree->all, tree->capacity, tree->count + 2) &&
           qb_reserve(tree->ranked, tree->ranked_capacity, tree->count + 2) &&
           qb_table_reserve(&tree->index, 2);
}

uint32_t qb_fair_share_find(const qb_fair_share_t *tree, const char *account,
                            uint64_t user)
{
    return qb_cluster_index(&tree->index,
                            qb_share_key(qb_hash_text(account), user));
}

static uint32_t append(qb_fair_share_t *tree, const char *account,
                       uint64_t user, uint32_t parent, double shares)
{
    uint32_t index = (uint32_t)tree->count++;
    tree->all[index] = (qb_association_t){
        .account = account,
        .user = user,
        .parent = parent,
        .shares = shares,
        .updated = -QBID_MAX_TIME,
        .factor = 1,
    };
    if (index > 0) {
        tree->all[index].next_sibling = tree->all[parent].first_child;
        tree->all[parent].first_child = index;
        tree->all[parent].children_shares += shares;
    }
    tree->users += user != 0;
    qb_cluster_enter(&tree->index, qb_share_key(qb_hash_text(account), user),
                     index);
    return index;
}

bool qb_fair_share_init(qb_fair_share_t *tree, const qbid_cluster_t *cluster,
                        double half_life)
{
    tree->half_life = half_life;
    qb_table_init(&tree->index, sizeof(uint32_t));
    if (!qb_fair_share_reserve(tree))
        return false;
    append(tree, "", 0, 0, 1);
    for (size_t i = 0; i < cluster->share_count; i++) {
        const qbid_share_t *share = &cluster->shares[i];
        if (!qb_fair_share_reserve(tree))
            return false;
        append(tree, share->account,
               *share->user ? qb_hash_text(share->user) : 0,
               qb_fair_share_find(
                   tree, *share->user ? share->account : share->parent, 0),
               share->shares);
    }
    return true;
}

void qb_fair_share_release(qb_fair_share_t *tree)
{
    free(tree->all);
    free(tree->ranked);
    qb_table_release(&tree->index);
}

uint32_t qb_fair_share_add(qb_fair_share_t *tree, const char *account,
                           uint64_t user)
{
    uint32_t index = qb_fair_share_find(tree, account, user);
    if (index != QB_NONE)
        return index;
    uint32_t parent = qb_fair_share_find(tree, account, 0);
    if (parent == QB_NONE)
        parent = append(tree, account, 0, 0, 1);
    return append(tree, account, user, parent, 1);
}

/* What some usage, and use at a rate, come to after some seconds. */
static double decay(const qb_fair_share_t *tree, double usage, int64_t rate,
                    double seconds)
{
    double cpus = (double)rate / 1000;
    if (seconds <= 0 || (usage == 0 && rate == 0))
        return usage;
    if (tree->half_life == 0)
        return usage + cpus * seconds;
    double lifetime = tree->half_life / QB_LN2;
    double kept = qb_exp(-qb_min(seconds / lifetime, 700));
    return usage * kept + cpus * lifetime * (1 - kept);
}

void qb_fair_share_charge(qb_fair_share_t *tree, uint32_t index, double usage,
                          int64_t rate, double time)
{
    qb_association_t *user = &tree->all[index];
    user->usage =
        qb_max(decay(tree, user->usage, user->rate, time - user->updated) +
                   decay(tree, usage, rate, user->updated - time),
               0);
    user->updated = qb_max(user->updated, time);
}

static int compare(const void *left, const void *right)
{
    const qb_ranked_association_t *a = left;
    const qb_ranked_association_t *b = right;
    if (a->level != b->level)
        return a->level > b->level ? -1 : 1;
    if (a->is_user != b->is_user)
        return a->is_user ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

typedef struct qb_share_walk {
    qb_fair_share_t *tree;
    size_t used;   /* Of the ranked. */
    size_t passed; /* Users that have their factors. */
    size_t ahead;  /* Those of them that the last one is not tied with. */
} qb_share_walk_t;

static void list_children(qb_share_walk_t *walk, uint32_t index)
{
    const qb_association_t *all = walk->tree->all;
    const qb_association_t *parent = &all[index];
    for (uint32_t i = parent->first_child; i; i = all[i].next_sibling) {
        double level = all[i].shares == 0 ? 0 : INFINITY;
        if (all[i].shares > 0 && all[i].total > 0)
            level = all[i].shares / parent->children_shares /
                    (all[i].total / parent->total);
        walk->tree->ranked[walk->used++] =
            (qb_ranked_association_t){level, i, all[i].user != 0};
    }
}

/*
 * Ranks the associations listed from `first` on. Tied accounts pool their
 * children, and a user who is tied with an account is tied with its best user.
 */
/* NOLINTNEXTLINE(misc-no-recursion): QBID_MAX_ACCOUNT_DEPTH bounds it. */
static void rank_siblings(qb_share_walk_t *walk, size_t first, bool tied)
{
    qb_ranked_association_t *ranked = walk->tree->ranked;
    size_t end = walk->used;
    qsort(ranked + first, end - first, sizeof *ranked, compare);
    for (size_t i = first; i < end;) {
        double level = ranked[i].level;
        if (ranked[i].is_user) {
            walk->ahead = tied ? walk->ahead : walk->passed;
            walk->passed++;
            walk->tree->all[ranked[i++].index].factor =
                1 - (double)walk->ahead / (double)walk->tree->users;
        } else {
            size_t children = walk->used;
            for (; i < end && ranked[i].level == level; i++)
                list_children(walk, ranked[i].index);
            rank_siblings(walk, children, tied);
        }
        tied = i < end && ranked[i].level == level;
    }
}

void qb_fair_share_rank(qb_fair_share_t *tree, double now)
{
    qb_association_t *all = tree->all;
    for (size_t i = 0; i < tree->count; i++)
        all[i].total =
            decay(tree, all[i].usage, all[i].rate, now - all[i].updated);
    for (size_t i = tree->count - 1; i > 0; i--)
        all[all[i].parent].total += all[i].total;
    qb_share_walk_t walk = {.tree = tree};
    list_children(&walk, 0);
    rank_siblings(&walk, 0, false);
}
