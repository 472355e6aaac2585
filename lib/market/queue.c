#include "market/queue.h"

#include "core/collections/array.h"
#include "market/saving/transfer.h"

#include <math.h>
#include <stdlib.h>

enum {
    AHEAD,
    BEHIND
};

/* An AVL tree of 2^32 entries is at most 46 high. */
#define MAX_HEIGHT 48

/* The links that lead from the root to a place in the tree. */
typedef struct path {
    qb_market_slot_t *steps[MAX_HEIGHT];
    size_t length;
} path_t;

bool qb_queues_reserve(qb_queues_t *queues, size_t count)
{
    if (!qb_reserve(queues->links, queues->link_capacity, count) ||
        !qb_reserve(queues->entries, queues->entry_capacity, count))
        return false;
    /* Slot 0 stands for an empty subtree, so sums need no test for one. */
    queues->entries[0] = (qb_queue_entry_t){0};
    return true;
}

void qb_queues_release(qb_queues_t *queues)
{
    free(queues->links);
    free(queues->entries);
}

void qb_queue_delay(qb_queues_t *queues, qb_market_slot_t queue, double seconds)
{
    if (!queue)
        return;
    queues->entries[queue].delay += seconds;
    queues->entries[queue].delay_below += seconds;
}

static void hand_down_delay(qb_queues_t *queues, qb_market_slot_t slot)
{
    double delay = queues->entries[slot].delay_below;
    if (delay == 0)
        return;
    qb_queue_delay(queues, queues->links[slot].child[AHEAD], delay);
    qb_queue_delay(queues, queues->links[slot].child[BEHIND], delay);
    queues->entries[slot].delay_below = 0;
}

/* Sums are always added up afresh, so rounding errors cannot pile up. */
static void add_up(qb_queues_t *queues, qb_market_slot_t slot)
{
    qb_queue_link_t *link = &queues->links[slot];
    qb_queue_entry_t *entry = &queues->entries[slot];
    const qb_queue_entry_t *ahead = &queues->entries[link->child[AHEAD]];
    const qb_queue_entry_t *behind = &queues->entries[link->child[BEHIND]];

    link->passed[AHEAD] = entry->bid + behind->total_bids;
    link->passed[BEHIND] = ahead->total_work + entry->work;
    entry->total_bids = ahead->total_bids + link->passed[AHEAD];
    entry->total_work = link->passed[BEHIND] + behind->total_work;
    entry->height =
        1 + (ahead->height > behind->height ? ahead->height : behind->height);
}

/* Lifts the child on one side into its parent's place. */
static void rotate(qb_queues_t *queues, qb_market_slot_t *place, int side)
{
    qb_market_slot_t parent = *place;
    qb_market_slot_t child = queues->links[parent].child[side];

    hand_down_delay(queues, parent);
    hand_down_delay(queues, child);
    queues->links[parent].child[side] = queues->links[child].child[!side];
    queues->links[child].child[!side] = parent;
    add_up(queues, parent);
    add_up(queues, child);
    *place = child;
}

/* How much higher a subtree is on one side than on the other. */
static int balance_factor(const qb_queues_t *queues, qb_market_slot_t slot,
                          int side)
{
    const qb_market_slot_t *child = queues->links[slot].child;
    return queues->entries[child[side]].height -
           queues->entries[child[!side]].height;
}

static void rebalance(qb_queues_t *queues, path_t *path)
{
    while (path->length) {
        qb_market_slot_t *place = path->steps[--path->length];
        int tilt = balance_factor(queues, *place, BEHIND);
        if (abs(tilt) < 2) {
            add_up(queues, *place);
            continue;
        }
        int side = tilt > 0 ? BEHIND : AHEAD;
        qb_market_slot_t *child = &queues->links[*place].child[side];
        if (balance_factor(queues, *child, side) < 0)
            rotate(queues, child, !side);
        rotate(queues, place, side);
    }
}

static qb_market_slot_t *step_down(qb_queues_t *queues, path_t *path,
                                   qb_market_slot_t *place, int side)
{
    hand_down_delay(queues, *place);
    path->steps[path->length++] = place;
    return &queues->links[*place].child[side];
}

void qb_queue_insert(qb_queues_t *queues, qb_market_slot_t *queue,
                     qb_market_slot_t slot, double key, double work, double bid)
{
    path_t path;
    qb_market_slot_t *place = queue;

    path.length = 0;
    while (*place) {
        const qb_queue_link_t *link = &queues->links[*place];
        int side = link->key >= key ? BEHIND : AHEAD;
        if (side == AHEAD) {
            queues->entries[*place].delay += work;
            qb_queue_delay(queues, link->child[BEHIND], work);
        }
        place = step_down(queues, &path, place, side);
    }
    queues->links[slot] = (qb_queue_link_t){.key = key};
    queues->entries[slot] = (qb_queue_entry_t){
        .work = work, .bid = bid, .arrival = queues->arrivals++};
    add_up(queues, slot);
    *place = slot;
    rebalance(queues, &path);
}

/* Moves the next job in line into the place of one that has two children. */
static void promote_successor(qb_queues_t *queues, path_t *path,
                              qb_market_slot_t *place)
{
    qb_market_slot_t leaving = *place;
    qb_market_slot_t *next = step_down(queues, path, place, BEHIND);
    size_t below = path->length;

    while (queues->links[*next].child[AHEAD])
        next = step_down(queues, path, next, AHEAD);

    qb_market_slot_t successor = *next;
    qb_queue_link_t *link = &queues->links[successor];
    hand_down_delay(queues, successor);
    *next = link->child[BEHIND];
    link->child[AHEAD] = queues->links[leaving].child[AHEAD];
    link->child[BEHIND] = queues->links[leaving].child[BEHIND];
    *place = successor;
    if (path->length > below)
        path->steps[below] = &link->child[BEHIND];
}

double qb_queue_remove(qb_queues_t *queues, qb_market_slot_t *queue,
                       qb_market_slot_t slot)
{
    path_t path;
    qb_market_slot_t *place = queue;

    path.length = 0;
    while (*place != slot) {
        int side = qb_queue_precedes(queues, slot, *place) ? AHEAD : BEHIND;
        place = step_down(queues, &path, place, side);
    }
    hand_down_delay(queues, slot);

    const qb_market_slot_t *child = queues->links[slot].child;
    if (child[AHEAD] && child[BEHIND])
        promote_successor(queues, &path, place);
    else
        *place = child[AHEAD] ? child[AHEAD] : child[BEHIND];
    rebalance(queues, &path);
    return queues->entries[slot].delay;
}

qb_market_slot_t qb_queue_first(const qb_queues_t *queues,
                                qb_market_slot_t queue)
{
    while (queue && queues->links[queue].child[AHEAD])
        queue = queues->links[queue].child[AHEAD];
    return queue;
}

/*
 * Descends all the trees a level at a time and without a branch on the keys,
 * so that their cache misses overlap and nothing is mispredicted.
 */
void qb_queue_probe(const qb_queues_t *queues, const qb_market_slot_t *roots,
                    size_t count, double key, qb_market_position_t *positions)
{
    struct {
        qb_market_slot_t slot;
        uint32_t queue;
    } open[QB_PROBE_BATCH];
    double passed[QB_PROBE_BATCH][2];
    size_t open_count = 0;

    for (uint32_t i = 0; i < count; i++) {
        passed[i][AHEAD] = passed[i][BEHIND] = 0;
        open[open_count].slot = roots[i];
        open[open_count].queue = i;
        open_count += roots[i] != 0;
    }
    while (open_count) {
        size_t kept = 0;
        for (size_t i = 0; i < open_count; i++) {
            const qb_queue_link_t *link = &queues->links[open[i].slot];
            uint32_t queue = open[i].queue;
            int side = link->key >= key;
            qb_market_slot_t next = link->child[side];
            __builtin_prefetch(&queues->links[next]);
            passed[queue][side] += link->passed[side];
            open[kept].slot = next;
            open[kept].queue = queue;
            kept += next != 0;
        }
        open_count = kept;
    }
    for (size_t i = 0; i < count; i++)
        positions[i] = (qb_market_position_t){.bids_behind = passed[i][AHEAD],
                                              .work_ahead = passed[i][BEHIND]};
}

double qb_queue_highest_key(const qb_queues_t *queues, qb_market_slot_t queue,
                            double bids)
{
    double key = INFINITY;

    while (queue) {
        const qb_queue_link_t *link = &queues->links[queue];
        bool passes = link->passed[AHEAD] <= bids;
        if (passes)
            bids -= link->passed[AHEAD];
        else
            key = link->key;
        queue = link->child[passes ? AHEAD : BEHIND];
    }
    return key;
}

size_t qb_queue_list(const qb_queues_t *queues, qb_market_slot_t queue,
                     double key, qb_market_slot_t *slots, size_t most)
{
    qb_market_slot_t above[MAX_HEIGHT];
    size_t depth = 0;
    size_t count = 0;

    while (count < most && (queue || depth)) {
        for (; queue; queue = queues->links[queue].child[AHEAD])
            above[depth++] = queue;
        queue = above[--depth];
        if (queues->links[queue].key < key)
            break;
        slots[count++] = queue;
        queue = queues->links[queue].child[BEHIND];
    }
    return count;
}

static void transfer_entry(qb_transfer_t io, qb_queue_link_t *link,
                           qb_queue_entry_t *entry)
{
    qb_transfer_within(io, &link->key, -INFINITY, INFINITY);
    qb_transfer_u64(io, &entry->arrival);
    qb_transfer_amount(io, &entry->work);
    qb_transfer_amount(io, &entry->bid);
    qb_transfer_amount(io, &entry->delay);
    qb_transfer_amount(io, &entry->delay_below);
}

/* Parents come before their children, and a 0 stands for an empty subtree. */
void qb_put_queue(qb_writer_t *writer, const qb_queues_t *queues,
                  qb_market_slot_t queue,
                  uint64_t (*name_of)(const void *, qb_market_slot_t),
                  const void *owner)
{
    qb_market_slot_t open[MAX_HEIGHT + 1] = {queue};

    for (size_t depth = 1; depth;) {
        qb_market_slot_t slot = open[--depth];
        qb_put_u8(writer, slot != 0);
        if (!slot)
            continue;

        qb_put_u64(writer, name_of(owner, slot));
        transfer_entry((qb_transfer_t){.writer = writer}, &queues->links[slot],
                       &queues->entries[slot]);
        open[depth++] = queues->links[slot].child[BEHIND];
        open[depth++] = queues->links[slot].child[AHEAD];
    }
}

size_t qb_get_queue(qb_reader_t *reader, qb_queues_t *queues,
                    qb_market_slot_t *queue,
                    qb_market_slot_t (*slot_of)(void *, uint64_t,
                                                const qb_market_slot_t *),
                    void *owner)
{
    path_t path = {.length = 0};
    qb_market_slot_t *place = queue;
    qb_market_slot_t previous = 0;
    size_t count = 0;

    while (!reader->problem) {
        if (qb_get_u8(reader)) {
            qb_market_slot_t slot = slot_of(owner, qb_get_u64(reader), queue);
            if (!qb_require(reader,
                            slot && !queues->entries[slot].height &&
                                path.length < MAX_HEIGHT - 2,
                            "a job is in the wrong queue"))
                break;
            queues->links[slot] = (qb_queue_link_t){0};
            queues->entries[slot] = (qb_queue_entry_t){.height = 1};
            transfer_entry((qb_transfer_t){.reader = reader},
                           &queues->links[slot], &queues->entries[slot]);
            qb_require(reader, queues->entries[slot].arrival < queues->arrivals,
                       "a job entered its queue in the future");
            count++;
            *place = slot;
            path.steps[path.length++] = place;
            place = &queues->links[slot].child[AHEAD];
            continue;
        }
        /* Close each subtree whose last child this was. */
        while (path.length &&
               place ==
                   &queues->links[*path.steps[path.length - 1]].child[BEHIND]) {
            place = path.steps[--path.length];
            add_up(queues, *place);
            qb_require(reader, abs(balance_factor(queues, *place, AHEAD)) < 2,
                       "a queue is out of balance");
        }
        if (!path.length)
            break;

        qb_market_slot_t parent = *path.steps[path.length - 1];
        qb_require(reader,
                   !previous || qb_queue_precedes(queues, previous, parent),
                   "a queue is out of order");
        previous = parent;
        place = &queues->links[parent].child[BEHIND];
    }
    return count;
}
