/*
 * Queues of jobs by falling key, then by arrival. Each is an AVL tree with
 * sums, so that a quote, a change and a delay for all the jobs behind one take
 * logarithmic time. A queue is its root's slot, and 0 is the empty one.
 */
#ifndef QB_MARKET_QUEUE_H
#define QB_MARKET_QUEUE_H

#include "core/state/codec.h"

/* The most queues that one qb_queue_probe() takes. */
#define QB_PROBE_BATCH 64

/* A job's index in every array of the market, from 1. */
typedef uint32_t qb_market_slot_t;

/* What a probe reads, kept apart so that more of it stays in the cache. */
typedef struct qb_queue_link {
    double key;
    /* By side: its bid with those behind, and its work with that ahead. */
    double passed[2];
    qb_market_slot_t child[2]; /* Ahead of it and behind it. */
} qb_queue_link_t;

typedef struct qb_queue_entry {
    double work, bid;
    double total_work, total_bids; /* Of its subtree. */
    double delay;                  /* Its own. */
    double delay_below;            /* Not yet handed down to its children. */
    uint64_t arrival;
    int height;
} qb_queue_entry_t;

/* The storage that a market's queues share. A job is in at most one. */
typedef struct qb_queues {
    qb_queue_link_t *links;
    qb_queue_entry_t *entries;
    size_t link_capacity, entry_capacity;
    uint64_t arrivals;
} qb_queues_t;

/* Where a newcomer would stand. */
typedef struct qb_market_position {
    double bids_behind, work_ahead;
} qb_market_position_t;

/* Makes room for the slots below `count`. False if memory runs out. */
bool qb_queues_reserve(qb_queues_t *queues, size_t count);
void qb_queues_release(qb_queues_t *queues);

/* Adds a job, whose work delays each job behind it. */
void qb_queue_insert(qb_queues_t *queues, qb_market_slot_t *queue,
                     qb_market_slot_t slot, double key, double work,
                     double bid);

/* Takes a job out, and returns the delay that it has gathered. */
double qb_queue_remove(qb_queues_t *queues, qb_market_slot_t *queue,
                       qb_market_slot_t slot);

/* Delays every job in a queue. */
void qb_queue_delay(qb_queues_t *queues, qb_market_slot_t queue,
                    double seconds);

/* The job at the head; 0 if there is none. */
qb_market_slot_t qb_queue_first(const qb_queues_t *queues,
                                qb_market_slot_t queue);

/* Finds a key's position in each of `count` queues. */
void qb_queue_probe(const qb_queues_t *queues, const qb_market_slot_t *roots,
                    size_t count, double key, qb_market_position_t *positions);

/* The highest key that passes at most `bids` in all; INFINITY if any does. */
double qb_queue_highest_key(const qb_queues_t *queues, qb_market_slot_t queue,
                            double bids);

/* Lists the first jobs with at least `key`, at most `most`, and counts them. */
size_t qb_queue_list(const qb_queues_t *queues, qb_market_slot_t queue,
                     double key, qb_market_slot_t *slots, size_t most);

/* Saves a queue with its shape, on which the rounding of its sums depends. */
void qb_put_queue(qb_writer_t *writer, const qb_queues_t *queues,
                  qb_market_slot_t queue,
                  uint64_t (*name_of)(const void *, qb_market_slot_t),
                  const void *owner);

/*
 * Loads a queue, and counts its jobs. `slot_of` gives 0 for a name that does
 * not belong in it. An entry that is in no queue yet must have a height of 0.
 */
size_t qb_get_queue(qb_reader_t *reader, qb_queues_t *queues,
                    qb_market_slot_t *queue,
                    qb_market_slot_t (*slot_of)(void *, uint64_t,
                                                const qb_market_slot_t *),
                    void *owner);

static inline double qb_queue_work(const qb_queues_t *queues,
                                   qb_market_slot_t queue)
{
    return queues->entries[queue].total_work;
}

static inline double qb_queue_bids(const qb_queues_t *queues,
                                   qb_market_slot_t queue)
{
    return queues->entries[queue].total_bids;
}

/* Whether one job goes before another, also across queues. */
static inline bool qb_queue_precedes(const qb_queues_t *queues,
                                     qb_market_slot_t one,
                                     qb_market_slot_t other)
{
    if (queues->links[one].key != queues->links[other].key)
        return queues->links[one].key > queues->links[other].key;
    return queues->entries[one].arrival < queues->entries[other].arrival;
}

#endif
