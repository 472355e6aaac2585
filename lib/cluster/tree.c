#include "cluster/tree.h"

#include "core/collections/hash.h"

#include <string.h>

static qb_tree_item_t *item_of(const qb_tree_node_t *node)
{
    return qb_tree_record(node, qb_tree_item_t, node);
}

static void include(float *restrict least, const float *restrict values)
{
    for (size_t i = 0; i < QB_TREE_VALUES; i++)
        least[i] = values[i] < least[i] ? values[i] : least[i];
}

static void summarise(qb_tree_node_t *node)
{
    qb_tree_item_t *item = item_of(node);
    memcpy(item->least, item->values, sizeof item->least);
    for (size_t side = 0; side < 2; side++)
        if (node->child[side])
            include(item->least, item_of(node->child[side])->least);
}

static qb_tree_node_t **link_to(qb_tree_t *tree, const qb_tree_node_t *node)
{
    qb_tree_node_t *parent = node->parent;
    return parent ? &parent->child[parent->child[1] == node] : &tree->root;
}

/* Makes a node the parent of its parent. */
static void rotate_up(qb_tree_t *tree, qb_tree_node_t *node)
{
    qb_tree_node_t *parent = node->parent;
    bool side = parent->child[1] == node;
    *link_to(tree, parent) = node;
    node->parent = parent->parent;
    parent->child[side] = node->child[!side];
    if (parent->child[side])
        parent->child[side]->parent = parent;
    node->child[!side] = parent;
    parent->parent = node;
    if (tree->has_items) {
        summarise(parent);
        summarise(node);
    }
}

void qb_tree_insert(qb_tree_t *tree, qb_tree_node_t *node)
{
    uint64_t bits = 0;
    memcpy(&bits, &node->key.rank, sizeof bits);
    node->weight = (uint32_t)qb_hash_mix(node->key.tie * 3 + bits) | 1;
    node->child[0] = node->child[1] = node->parent = NULL;
    if (tree->has_items)
        summarise(node);
    bool is_first = true;
    qb_tree_node_t **link = &tree->root;
    while (*link) {
        node->parent = *link;
        if (tree->has_items)
            include(item_of(*link)->least, item_of(node)->values);
        bool side = !qb_tree_precedes(&node->key, &(*link)->key);
        is_first &= !side;
        link = &(*link)->child[side];
    }
    *link = node;
    if (is_first)
        tree->first = node;
    while (node->parent && node->parent->weight < node->weight)
        rotate_up(tree, node);
}

void qb_tree_remove(qb_tree_t *tree, qb_tree_node_t *node)
{
    if (!node->weight)
        return;
    if (tree->first == node)
        tree->first = qb_tree_next(node);
    while (node->child[0] && node->child[1])
        rotate_up(tree,
                  node->child[node->child[0]->weight < node->child[1]->weight]);
    qb_tree_node_t *child = node->child[!node->child[0]];
    *link_to(tree, node) = child;
    if (child)
        child->parent = node->parent;
    node->weight = 0;
    if (tree->has_items)
        for (node = node->parent; node; node = node->parent)
            summarise(node);
}

qb_tree_node_t *qb_tree_floor(const qb_tree_t *tree, const qb_tree_key_t *key)
{
    qb_tree_node_t *found = NULL;
    for (qb_tree_node_t *node = tree->root; node;) {
        bool after = qb_tree_precedes(key, &node->key);
        if (!after)
            found = node;
        node = node->child[!after];
    }
    return found;
}

static bool is_within(const float *values, const float *bounds)
{
    bool within = true;
    for (size_t i = 0; i < QB_TREE_VALUES; i++)
        within &= values[i] <= bounds[i];
    return within;
}

static bool may_hold(const qb_tree_node_t *branch, const float *bounds)
{
    return branch && is_within(item_of(branch)->least, bounds);
}

bool qb_tree_may_hold(const qb_tree_t *tree, const float bounds[QB_TREE_VALUES])
{
    return may_hold(tree->root, bounds);
}

qb_tree_node_t *qb_tree_find(qb_tree_node_t *node,
                             const float bounds[QB_TREE_VALUES])
{
    while (node && !is_within(item_of(node)->values, bounds)) {
        if (may_hold(node->child[1], bounds)) {
            node = node->child[1];
            while (may_hold(node->child[0], bounds))
                node = node->child[0];
            continue;
        }
        while (node->parent && node->parent->child[1] == node)
            node = node->parent;
        node = node->parent;
    }
    return node;
}
