/* Decaying usage in a tree of accounts, ranked as by Slurm's Fair Tree. */
#ifndef QB_PLAN_FAIR_SHARE_H
#define QB_PLAN_FAIR_SHARE_H

#include "cluster/cluster.h"

/* An account, or a user in one. It comes after its parent. */
typedef struct qb_association {
    const char *account;
    uint64_t user; /* The hash of the name; 0 for an account. */
    uint32_t parent, first_child, next_sibling;
    double shares, children_shares;
    double usage, updated; /* Processor seconds, as of that time. */
    int64_t rate;          /* Thousandths of processors in use. */
    double total;          /* The usage of all below it, when last ranked. */
    double factor;
} qb_association_t;

typedef struct qb_ranked_association {
    double level;
    uint32_t index;
    bool is_user;
} qb_ranked_association_t;

typedef struct qb_fair_share {
    double half_life; /* 0 if usage does not decay. */
    qb_association_t *all;
    qb_ranked_association_t *ranked;
    size_t count, users, capacity, ranked_capacity;
    qb_table_t index;
} qb_fair_share_t;

/* `tree` is all zeros. False if memory runs out. */
bool qb_fair_share_init(qb_fair_share_t *tree, const qbid_cluster_t *cluster,
                        double half_life);
void qb_fair_share_release(qb_fair_share_t *tree);

/* QB_NONE if there is none. */
uint32_t qb_fair_share_find(const qb_fair_share_t *tree, const char *account,
                            uint64_t user);

/* Makes room for one more user and account. False if memory runs out. */
bool qb_fair_share_reserve(qb_fair_share_t *tree);

/* Finds a user, or adds one into reserved room. `account` must last. */
uint32_t qb_fair_share_add(qb_fair_share_t *tree, const char *account,
                           uint64_t user);

/*
 * Adds usage at a time that may have passed, and what a change of the rate
 * would have added since. The caller then changes the rate.
 */
void qb_fair_share_charge(qb_fair_share_t *tree, uint32_t index, double usage,
                          int64_t rate, double time);

/* Sets every user's factor. The usage stays as it is. */
void qb_fair_share_rank(qb_fair_share_t *tree, double now);

#endif
