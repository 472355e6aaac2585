/* What every mechanism shares: the machines, the jobs and the clock. */
#ifndef QB_MARKET_STATE_H
#define QB_MARKET_STATE_H

#include "cluster/dependencies.h"
#include "core/numeric.h"
#include "core/options/schema.h"
#include "market/allowance/books.h"
#include "market/queue.h"
#include "market/saving/transfer.h"
#include "market/timers.h"

#include <qbid/mechanism.h>

#define QB_NO_MACHINE UINT32_MAX

/* A ticket is a serial number above a slot, so it needs no look-up table. */
#define QB_SLOT_BITS 24
#define QB_MAX_SLOT ((1U << QB_SLOT_BITS) - 1)

/* On a shared machine a bid of 0 would buy nothing, and never end. */
#define QB_LEAST_BID 1e-9

#define QB_FIT_WORD 64

/*
 * A bit for each of the first `width` machines. Those past it fit if they have
 * no description.
 */
typedef struct qb_fit {
    const uint64_t *bits;
    uint32_t width, count;
    double lowest_reserve;
} qb_fit_t;

/* Room for the bits, which a const call keeps on its stack. */
typedef struct qb_fit_bits {
    uint64_t words[QBID_MAX_PROVIDERS / QB_FIT_WORD];
} qb_fit_bits_t;

/*
 * The jobs that fit the same machines. With a book for each group, an ask
 * never has to search past the bids that its machine cannot serve.
 */
typedef struct qb_fit_group {
    qb_fit_t fit;
    uint64_t *words;
    size_t word_capacity;
    uint32_t jobs;
    qb_market_slot_t book;
} qb_fit_group_t;

typedef struct qb_fit_groups {
    qb_fit_group_t *items;
    size_t count, capacity;
} qb_fit_groups_t;

/* What a provider that holds several jobs counts. */
enum {
    QB_PACK_CPUS,
    QB_PACK_MEMORY,
    QB_PACK_GPUS,
    QB_PACK_RESOURCES
};

/* A job's terms, fixed when it is accepted. */
typedef struct qb_market_terms {
    double bid, highest_bid, valuation; /* Per hour. */
    double duration;                    /* Declared. */
    double max_payment;
    double release, expiry;          /* When it may start, and must. */
    double needs[QB_PACK_RESOURCES]; /* INFINITY for a whole provider. */
} qb_market_terms_t;

/* A job's neighbours in a list, which has the latest first. */
typedef struct qb_market_links {
    qb_market_slot_t previous, next;
} qb_market_links_t;

/* An array is a held job that stays until the last task that it made ends. */
typedef struct qb_market_array {
    uint32_t tasks; /* 0 for any other job. */
    uint32_t made, open, throttle;
    qb_market_slot_t first_task;
    bool withdrawn;
} qb_market_array_t;

typedef struct qb_market_job {
    qbid_ticket_t ticket; /* 0 in a free slot. */
    uint64_t tag;
    qb_market_terms_t terms;
    double mark, speed, weight;   /* Its progress on a shared machine. */
    double run_time;              /* INFINITY unless a simulator has told it. */
    qb_market_links_t on_machine; /* While it runs; also among free slots. */
    qbid_stage_t stage;
    uint32_t machine, fit_group;
    bool bid_published;
    double submit, start;
    double share;        /* Of its machine, or 1 if that is shared by speed. */
    double rate, fee;    /* What its provider gets per hour, and once. */
    double compensation; /* Paid to other jobs, less what they paid it. */
    uint64_t name;       /* In the graph of dependencies. */
    qb_graph_waiter_t *waiter;
    qbid_job_t *description; /* While held, if the mechanism needs it. */
    qb_market_array_t array;
    qb_market_slot_t parent; /* A task's array. */
    qb_market_links_t in_array;
    uint32_t task;
} qb_market_job_t;

typedef struct qb_market_machine {
    qb_market_slot_t queue;
    qb_market_slot_t running; /* The first of a list. */
    qb_market_slot_t due;     /* On a shared machine, the next job to end. */
    uint32_t jobs;
    double started, booked_until; /* Of the job that started last. */
    double ask;
    double total_bids, progress; /* On a shared machine. */
    uint64_t ask_arrival;
    bool asking, in_book, ask_published;
    bool charges_booked;
    bool crowded; /* See pay_as_bid.c, as for the next two. */
    double tilt, drift_left;
    double settled; /* When its jobs' accounts were last brought up to date. */
    double cost, reserve;
    double load;                    /* The shares of its running jobs. */
    double used[QB_PACK_RESOURCES]; /* As shares, if it holds several jobs. */
    double busy, busy_since, revenue;
    qbid_resource_t *resource; /* NULL fits every job. */
    qbid_planner_t *planner;   /* In the "cluster" market. */
    bool sized; /* Else that planner has one place, for a job of any size. */
} qb_market_machine_t;

/* What a search for the best machine goes by; see index.h. */
typedef struct qb_market_keys {
    double least, tie;
    double queued_free, head_bid, ask; /* For DLGM. */
} qb_market_keys_t;

/* A job that is about to be quoted or placed. */
typedef struct qb_market_request {
    qb_market_terms_t terms;
    qb_fit_t fit;
    const qbid_job_t *job; /* Only where the mechanism has `prepare`. */
} qb_market_request_t;

typedef struct qb_market_quote {
    double wait, span; /* Seconds until the start, and from it to the end. */
    double payment, price;
    double share; /* Of a cluster. */
    bool at_once; /* It starts there now, even without a bid. */
} qb_market_quote_t;

/* Collects offers: always the best, and a list if `records` is set. */
typedef struct qb_market_offers {
    unsigned char *records;
    size_t stride, count;
    uint32_t only; /* Ignore the others, unless it is QB_NO_MACHINE. */
    uint32_t best;
    double best_cost;
    qb_market_quote_t best_quote;
    qbid_status_t status; /* If a cluster failed, or none can run the job. */
    qbid_error_t *err;
} qb_market_offers_t;

typedef struct qb_market_pending_notice {
    qbid_notice_t notice;
    union {
        qbid_outcome_t outcome;
        qbid_event_t event;
    };
} qb_market_pending_notice_t;

/* How the jobs of a machine run: one at a time, or all at once. */
typedef struct qb_market_execution {
    /* Seconds of work that a running job has done. */
    double (*work)(const qbid_market_t *market, qb_market_slot_t slot);
    double (*speed)(const qbid_market_t *market, qb_market_slot_t slot);
    /* A running job's run time has become known. */
    void (*retime)(qbid_market_t *market, qb_market_slot_t slot);
    /* Changes a running job's bid; NULL where that has no bearing. */
    void (*reweigh)(qbid_market_t *market, qb_market_slot_t slot, double bid);
} qb_market_execution_t;

/* The functions from `init` on may be NULL. Few can fail. */
typedef struct qb_market_mechanism {
    const char *name;
    const qb_option_t *schema;
    size_t state_size; /* Its own state, which the schema's offsets are in. */
    const qb_option_t *common_schema; /* For the market's `settings`. */
    const qb_market_execution_t *execution;
    bool gives_choice; /* Every machine that fits makes an offer. */

    void (*quote)(const qbid_market_t *market,
                  const qb_market_request_t *request,
                  qb_market_offers_t *offers);
    /* `machine` is QB_NO_MACHINE if there was no offer. */
    void (*place)(qbid_market_t *market, qb_market_slot_t slot,
                  uint32_t machine);
    /* A waiting or running job is about to end. */
    void (*leave)(qbid_market_t *market, qb_market_slot_t slot);
    /* A running job has ended on this machine. */
    void (*vacated)(qbid_market_t *market, uint32_t machine);

    /* False if memory runs out. */
    bool (*init)(qbid_market_t *market);
    void (*release)(qbid_market_t *market);
    /* The last step that can fail before a job takes the best offer. */
    qbid_status_t (*prepare)(qbid_market_t *market,
                             const qb_market_request_t *request,
                             const qb_market_offers_t *offers,
                             qbid_ticket_t ticket, qbid_error_t *err);
    qb_market_keys_t (*keys)(const qbid_market_t *market, uint32_t machine);
    /* The queue that a waiting or running job is in, or NULL. */
    qb_market_slot_t *(*queue_of)(qbid_market_t *market, qb_market_slot_t slot);
    /* Saves or loads what its state has besides options. */
    void (*transfer)(qb_transfer_t io, void *state);
    void (*provider_added)(qbid_market_t *market, uint32_t machine);
    /* The lowest bid, where a bid is also what the provider gets. */
    double (*reserve)(const qbid_market_t *market);
    double (*release_date)(const qbid_market_t *market, double duration);
    /* `truthful` is NULL without a job. */
    void (*describe)(const qbid_market_t *market,
                     const qb_market_request_t *truthful,
                     qbid_context_t *context);
    void (*ask)(qbid_market_t *market, uint32_t machine, bool asking,
                double price);
    void (*rebid)(qbid_market_t *market, qb_market_slot_t slot, double price);
    /* A QB_TIMER_IDLE, _PLAN or _CLOCK has fired. */
    qbid_status_t (*wake)(qbid_market_t *market, const qb_market_timer_t *timer,
                          qbid_error_t *err);
} qb_market_mechanism_t;

/* The options that the parts outside a mechanism read. */
typedef struct qb_market_settings {
    qb_allowance_settings_t allowance; /* First, for its own schema. */
    bool multiple_jobs;
} qb_market_settings_t;

struct qbid_market {
    const qb_market_mechanism_t *mechanism;
    void *state;
    qb_market_settings_t settings;
    double now;

    qb_market_machine_t *machines;
    size_t machine_capacity;
    uint32_t machine_count;
    uint32_t described_count; /* Machines that have a resource. */

    qb_market_job_t *jobs;
    size_t job_capacity;
    qb_market_slot_t last_slot, free_slot;
    uint32_t job_counts[QBID_STAGE_RUNNING + 1];
    uint64_t serial;

    qb_queues_t queues;
    qb_timers_t timers;
    qb_fit_groups_t fit_groups;
    qb_graph_t graph;
    qb_market_keys_t *index; /* A tree with `index_leaves` leaves, or NULL. */
    size_t index_leaves;
    qb_market_slot_t book;         /* The jobs that wait for a host's rule. */
    qbid_allowances_t *allowances; /* In the "cluster" market. */

    qb_market_pending_notice_t *notices, lent;
    size_t notice_capacity, notice_count, notices_given;
};

extern const qb_market_mechanism_t qb_dlgm, qb_fifo, qb_cda, qb_share,
    qb_pay_as_bid, qb_cluster_market, qb_custom_market;

/* The owners of timers. */
#define QB_CLOCK_OWNER 0

static inline uint32_t qb_job_owner(qb_market_slot_t slot)
{
    return 2 * slot;
}

static inline uint32_t qb_machine_owner(uint32_t machine)
{
    return 2 * machine + 1;
}

/* Orders timers by machine, and then by job. */
static inline uint64_t qb_machine_rank(uint32_t machine, qbid_ticket_t ticket)
{
    return (uint64_t)machine << (64 - QB_SLOT_BITS) | ticket >> QB_SLOT_BITS;
}

static inline double qb_hours(double seconds)
{
    return seconds / QB_SECONDS_PER_HOUR;
}

static inline bool qb_fits(const qbid_market_t *market, const qb_fit_t *fit,
                           uint32_t machine)
{
    if (machine < fit->width)
        return fit->bits[machine / QB_FIT_WORD] >> machine % QB_FIT_WORD & 1;
    return !market->described_count || !market->machines[machine].resource;
}

/* Allows for the rounding in a limit that was worked out from a price. */
static inline bool qb_can_pay(const qb_market_terms_t *terms, double payment)
{
    return payment * (1 - 1e-9) <= terms->max_payment;
}

/* The least that a job can bid for the machines that it fits. */
static inline double qb_market_reserve_price(const qbid_market_t *market,
                                             const qb_fit_t *fit)
{
    if (!market->mechanism->reserve)
        return 0;
    return qb_max(market->mechanism->reserve(market), fit->lowest_reserve);
}

/* Seconds of the whole machine that its jobs have used. */
static inline double qb_market_busy(const qbid_market_t *market,
                                    const qb_market_machine_t *machine)
{
    return machine->busy +
           qb_min(machine->load, 1) * (market->now - machine->busy_since);
}

typedef enum qb_market_list {
    QB_ON_MACHINE,
    QB_IN_ARRAY
} qb_market_list_t;

static inline qb_market_links_t *qb_market_links(const qbid_market_t *market,
                                                 qb_market_slot_t slot,
                                                 qb_market_list_t list)
{
    qb_market_job_t *job = &market->jobs[slot];
    return list == QB_IN_ARRAY ? &job->in_array : &job->on_machine;
}

static inline void qb_market_link(qbid_market_t *market,
                                  qb_market_slot_t *first,
                                  qb_market_slot_t slot, qb_market_list_t list)
{
    *qb_market_links(market, slot, list) = (qb_market_links_t){0, *first};
    if (*first)
        qb_market_links(market, *first, list)->previous = slot;
    *first = slot;
}

static inline void qb_market_unlink(qbid_market_t *market,
                                    qb_market_slot_t *first,
                                    qb_market_slot_t slot,
                                    qb_market_list_t list)
{
    qb_market_links_t links = *qb_market_links(market, slot, list);

    if (links.previous)
        qb_market_links(market, links.previous, list)->next = links.next;
    else
        *first = links.next;
    if (links.next)
        qb_market_links(market, links.next, list)->previous = links.previous;
}

/* The slot of a ticket; 0 if its job is not in the market. */
static inline qb_market_slot_t qb_market_find(const qbid_market_t *market,
                                              qbid_ticket_t ticket)
{
    qb_market_slot_t slot = (qb_market_slot_t)(ticket & QB_MAX_SLOT);

    if (!slot || slot > market->last_slot ||
        market->jobs[slot].ticket != ticket)
        return 0;
    return slot;
}

#endif
