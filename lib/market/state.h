/* What every mechanism shares: the machines, the jobs and the clock. */
#ifndef QB_MARKET_STATE_H
#define QB_MARKET_STATE_H

#include "core/numeric.h"
#include "core/schema.h"
#include "core/table.h"
#include "market/queue.h"
#include "market/timers.h"

#include <qbid/market.h>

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

/* A job's place among the dependencies. */
typedef struct qb_ties {
    uint64_t name;
    uint32_t first_waiter; /* An edge, from 1. */
    uint32_t awaited;      /* Its dependencies that are still in the market. */
    bool named, abandoned;
} qb_ties_t;

typedef struct qb_edge {
    qbid_ticket_t waiter;
    uint32_t next;
} qb_edge_t;

typedef struct qb_dependencies {
    qb_table_t names;    /* The slots of the jobs in the market. */
    qb_table_t failures; /* The latest jobs that did not complete. */
    qb_edge_t *edges;
    size_t edge_capacity;
    uint32_t last_edge, free_edge, edges_in_use;
} qb_dependencies_t;

/* A job's terms, fixed when it is accepted. */
typedef struct qb_market_terms {
    double bid, highest_bid, valuation; /* Per hour. */
    double duration;                    /* Declared. */
    double max_payment;
    double release, expiry; /* When it may start, and must. */
} qb_market_terms_t;

typedef struct qb_market_job {
    qbid_ticket_t ticket; /* 0 in a free slot. */
    uint64_t tag;
    qb_market_terms_t terms;
    qbid_stage_t stage;
    uint32_t machine, fit_group;
    qb_market_slot_t previous,
        next; /* On a shared machine, or among free slots. */
    bool bid_published;
    qb_ties_t ties;
    double submit, start;
    double run_time;     /* INFINITY unless a simulator has told it. */
    double rate;         /* What its provider gets per hour. */
    double compensation; /* Paid to other jobs, less what they paid it. */
    double mark, speed;  /* Its progress on a shared machine. */
} qb_market_job_t;

typedef struct qb_market_machine {
    qb_market_slot_t queue;
    qb_market_slot_t running; /* On a shared machine, the first of a list. */
    qb_market_slot_t due;     /* The job that its finish timer is for. */
    uint32_t jobs;
    double started, booked_until; /* Of the job that runs alone. */
    double ask;
    double settled; /* When its jobs' accounts were last brought up to date. */
    double total_bids, progress; /* On a shared machine. */
    uint64_t ask_arrival;
    bool asking, in_book, ask_published;
    bool charges_booked;
    double cost, reserve;
    double busy, busy_since, revenue;
    qbid_resource_t *resource; /* NULL fits every job. */
} qb_market_machine_t;

/* A job that is about to be quoted or placed. */
typedef struct qb_market_request {
    qb_market_terms_t terms;
    qb_fit_t fit;
} qb_market_request_t;

/* Collects offers: always the best, and a list if `records` is set. */
typedef struct qb_market_offers {
    unsigned char *records;
    size_t stride, count;
    uint32_t only; /* Ignore the others, unless it is QB_NO_MACHINE. */
    uint32_t best;
    double best_cost;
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

/* The functions from `init` on may be NULL. None can fail. */
typedef struct qb_market_mechanism {
    const char *name;
    const qb_option_t *schema;
    size_t state_size; /* Its own state, which the schema's offsets are in. */
    const qb_market_execution_t *execution;
    bool gives_choice;             /* Every machine that fits makes an offer. */
    uint32_t max_jobs_per_machine; /* Or 0. */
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

    void (*init)(qbid_market_t *market);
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
    /* A QB_TIMER_IDLE or QB_TIMER_CLOCK has fired. */
    void (*wake)(qbid_market_t *market, const qb_market_timer_t *timer);
} qb_market_mechanism_t;

struct qbid_market {
    const qb_market_mechanism_t *mechanism;
    void *state;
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
    qb_dependencies_t dependencies;

    qb_market_pending_notice_t *notices, lent;
    size_t notice_capacity, notice_count, notices_given;
};

extern const qb_market_mechanism_t qb_dlgm, qb_fifo, qb_cda, qb_share,
    qb_pay_as_bid;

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
