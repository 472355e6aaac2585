#include "market/index.h"

#include <stdlib.h>

/* Up to so many machines, looking at each is quicker than keeping a tree. */
#define MOST_WITHOUT_INDEX 64

/* The tree over QBID_MAX_PROVIDERS has 17 levels. */
#define MAX_OPEN_NODES 20

static const qb_market_keys_t no_machine = {INFINITY, INFINITY, INFINITY,
                                            INFINITY, INFINITY};

static void combine(qb_market_keys_t *index, size_t node)
{
    const qb_market_keys_t *left = &index[2 * node];
    const qb_market_keys_t *right = left + 1;

    index[node] = (qb_market_keys_t){
        qb_min(left->least, right->least), qb_min(left->tie, right->tie),
        qb_min(left->queued_free, right->queued_free),
        qb_min(left->head_bid, right->head_bid), qb_min(left->ask, right->ask)};
}

bool qb_index_reserve(qbid_market_t *market, size_t count)
{
    size_t leaves = 1;

    /* The keys say nothing of machines that hold several jobs. */
    if (count <= MOST_WITHOUT_INDEX || count <= market->index_leaves ||
        !market->mechanism->keys || market->settings.multiple_jobs)
        return true;
    while (leaves < count)
        leaves *= 2;

    qb_market_keys_t *index = calloc(2 * leaves, sizeof *index);
    if (!index)
        return false;
    for (uint32_t i = 0; i < leaves; i++)
        index[leaves + i] = i < market->machine_count
                                ? market->mechanism->keys(market, i)
                                : no_machine;
    for (size_t node = leaves - 1; node; node--)
        combine(index, node);
    free(market->index);
    market->index = index;
    market->index_leaves = leaves;
    return true;
}

void qb_index_renew(qbid_market_t *market, uint32_t machine)
{
    size_t node = market->index_leaves + machine;

    market->index[node] = market->mechanism->keys(market, machine);
    while (node /= 2)
        combine(market->index, node);
}

double qb_index_least(const qbid_market_t *market,
                      const qb_market_request_t *request,
                      const qb_market_keys_t *below)
{
    (void)market;
    (void)request;
    return below->least;
}

typedef struct qb_index_node {
    size_t number;
    double cost, tie;
} qb_index_node_t;

static bool precedes(qb_index_node_t one, qb_index_node_t other)
{
    return one.cost < other.cost ||
           (one.cost == other.cost && one.tie < other.tie);
}

uint32_t qb_index_search(const qbid_market_t *market,
                         const qb_market_request_t *request,
                         qb_index_bound_fn bound, qb_index_cost_fn cost)
{
    qb_index_node_t open[MAX_OPEN_NODES] = {{1, -INFINITY, 0}};
    qb_index_node_t best = {0, INFINITY, -INFINITY};
    size_t leaves = market->index_leaves;

    for (size_t count = 1; count;) {
        qb_index_node_t node = open[--count];
        if (!precedes(node, best))
            continue;
        if (node.number >= leaves) {
            node.cost = cost(market, request, (uint32_t)(node.number - leaves));
            best = precedes(node, best) ? node : best;
            continue;
        }

        qb_index_node_t children[2];
        for (size_t side = 0; side < 2; side++) {
            size_t number = 2 * node.number + side;
            const qb_market_keys_t *below = &market->index[number];
            children[side] = (qb_index_node_t){
                number,
                isinf(below->tie) ? INFINITY : bound(market, request, below),
                below->tie};
        }

        bool right_first = precedes(children[1], children[0]);
        open[count++] = children[!right_first];
        open[count++] = children[right_first];
    }
    return best.number ? (uint32_t)(best.number - leaves) : QB_NO_MACHINE;
}
