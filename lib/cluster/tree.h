/*
 * A sorted set whose nodes lie inside the records that it orders, so that no
 * change allocates. It is a treap; its shape never shows in a result.
 */
#ifndef QB_CLUSTER_TREE_H
#define QB_CLUSTER_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QB_TREE_LEVELS 3
#define QB_TREE_VALUES 4

/* Compared in this order, and the least goes first. */
typedef struct qb_tree_key {
    double levels[QB_TREE_LEVELS];
    double rank;
    uint64_t tie;
} qb_tree_key_t;

typedef struct qb_tree_node {
    struct qb_tree_node *child[2], *parent;
    uint32_t weight; /* 0 while it is in no tree. */
    qb_tree_key_t key;
} qb_tree_node_t;

/* A node with values, by which a search can skip whole branches. */
typedef struct qb_tree_item {
    qb_tree_node_t node;
    float values[QB_TREE_VALUES];
    float least[QB_TREE_VALUES]; /* In its branch. */
} qb_tree_item_t;

/* All zeros is an empty tree of plain nodes. */
typedef struct qb_tree {
    qb_tree_node_t *root, *first;
    bool has_items;
} qb_tree_t;

/* The record whose `member` is at `node`. */
#define qb_tree_record(node, type, member) \
    ((type *)(void *)((char *)(uintptr_t)(node)-offsetof(type, member)))

static inline bool qb_tree_precedes(const qb_tree_key_t *a,
                                    const qb_tree_key_t *b)
{
    for (size_t i = 0; i < QB_TREE_LEVELS; i++)
        if (a->levels[i] != b->levels[i])
            return a->levels[i] < b->levels[i];
    return a->rank != b->rank ? a->rank < b->rank : a->tie < b->tie;
}

/* Set the node's key, and an item's values, first. */
void qb_tree_insert(qb_tree_t *tree, qb_tree_node_t *node);

/* Does nothing if the node is in no tree. */
void qb_tree_remove(qb_tree_t *tree, qb_tree_node_t *node);

/* NULL after the last. */
static inline qb_tree_node_t *qb_tree_next(const qb_tree_node_t *node)
{
    qb_tree_node_t *next = node->child[1];
    if (next) {
        while (next->child[0])
            next = next->child[0];
        return next;
    }
    while (node->parent && node->parent->child[1] == node)
        node = node->parent;
    return node->parent;
}

/* The last node that does not come after a key, or NULL. */
qb_tree_node_t *qb_tree_floor(const qb_tree_t *tree, const qb_tree_key_t *key);

/* The first item from `node` on with no value above its bound, or NULL. */
qb_tree_node_t *qb_tree_find(qb_tree_node_t *node,
                             const float bounds[QB_TREE_VALUES]);

/* Whether a search of a tree that is not empty might find anything. */
bool qb_tree_may_hold(const qb_tree_t *tree,
                      const float bounds[QB_TREE_VALUES]);

#endif
