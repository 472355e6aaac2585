/* Allowances, for the market that is built on them. */
#ifndef QB_MARKET_BOOKS_H
#define QB_MARKET_BOOKS_H

#include "core/collections/table.h"
#include "core/options/schema.h"
#include "market/queue.h"

#include <qbid/allowance.h>

#define QB_MAX_UNDERSTATEMENT 100

typedef struct qb_allowance_settings {
    double allowance, savings, base_bid;
} qb_allowance_settings_t;

extern const qb_option_t qb_allowance_schema[];

/* An income of INFINITY is no limit on spending. */
typedef struct qb_allowance_user {
    char *name;
    double income, savings;
    double balance; /* At `updated`, with what is held. */
    double updated, held, spent;
    double understatement; /* See qb_allowances_understatement(). */
    uint32_t jobs;
    bool has_own_income;
} qb_allowance_user_t;

typedef struct qb_allowance_job {
    uint64_t key;
    qbid_charge_t charge;
    double duration, max_payment;
    uint32_t user, queue;
    qb_market_slot_t next_free;
    bool waits;
} qb_allowance_job_t;

struct qbid_allowances {
    double income, savings, base_bid;
    qb_allowance_user_t *users;
    qb_allowance_job_t *jobs; /* By slot. */
    qb_market_slot_t *roots;  /* Of the waiting jobs, by queue. */
    size_t user_count, root_count;
    size_t user_capacity, job_capacity, root_capacity;
    qb_market_slot_t last_slot, free_slot;
    qb_table_t user_index, slots; /* Of uint32_t, by name and by key. */
    qb_queues_t queues;
};

/* NULL if memory runs out. */
qbid_allowances_t *qb_allowances_make(const qb_allowance_settings_t *settings);

/* Adds a user who is not there yet. NULL if memory runs out. */
qb_allowance_user_t *qb_allowances_find_or_add(qbid_allowances_t *allowances,
                                               const char *name, double now);

/* Brings a balance up to date. */
void qb_allowance_add_income(qb_allowance_user_t *user, double now);

qbid_balance_t qb_allowances_balance_of(const qbid_allowances_t *allowances,
                                        const char *name, double now);

/*
 * The factor, from 1, by which to lengthen what a user declares. It follows the
 * ratio of their jobs' real run times to the durations that were entered.
 */
double qb_allowances_understatement(const qbid_allowances_t *allowances,
                                    const char *user);

/* Makes room for one more job in a queue. False if memory runs out. */
bool qb_allowances_reserve(qbid_allowances_t *allowances, uint32_t queue);

#endif
