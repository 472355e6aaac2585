/**
 * @file
 * Users' allowances, and the rule by which a bid on a cluster is paid. The
 * "cluster" market is built on this handle, and a scheduler's adapter can use
 * it alone.
 *
 * A bid is the money that a job's owner would give to start an hour sooner. It
 * becomes the job's weight in the planner's order, so jobs wait in order of
 * weight over size and duration. For each hour that a job runs, it delays the
 * jobs that its bid made it pass by its share of the cluster, and it pays the
 * site their bids for that delay. So a job that passes nobody pays nothing.
 *
 * No job is refused for lack of money. Its bid is lowered until its owner can
 * pay, and counts for no more than the money available. A job that outruns its
 * declared time can leave a debt, which later income pays off.
 */
#ifndef QBID_ALLOWANCE_H
#define QBID_ALLOWANCE_H

#include <qbid/options.h>

QBID_BEGIN_DECLS

/** The most queues whose jobs pay separately. @since 1.1 */
#define QBID_MAX_BID_QUEUES 65536

/** The users' balances, and the bids of their jobs. @since 1.1 */
typedef struct qbid_allowances qbid_allowances_t;

/** One user's money. @since 1.1 */
typedef struct qbid_balance {
    uint32_t size; /**< sizeof this record. */
    uint32_t jobs; /**< The user's jobs that have not ended. */
    /** What can be spent now: below 0 for a debt, INFINITY without a limit. */
    double available;
    double held;    /**< Set aside for jobs that have not ended. */
    double spent;   /**< Paid by jobs that have ended, in all. */
    double income;  /**< Money a day; INFINITY without a limit. */
    double savings; /**< Income stops at this much, held or available. */
} qbid_balance_t;

/** A job's bid, with what it takes of the cluster. @since 1.1 */
typedef struct qbid_cluster_bid {
    uint32_t size; /**< sizeof this record. */
    /** From 0. Only jobs of one queue, such as a partition, delay each other.
     */
    uint32_t queue;
    const char *user; /**< Who pays. NULL is the same as "". */
    double bid;       /**< Money for an hour sooner; 0 for no bid. */
    /** Its largest share of any of the queue's resources, in (0, 1]. */
    double share;
    double duration; /**< The seconds that it should run, above 0. */
    /** The most that it pays in all; INFINITY if only the balance counts. */
    double max_payment;
} qbid_cluster_bid_t;

/** What a bid buys, and what it costs. @since 1.1 */
typedef struct qbid_charge {
    uint32_t size;    /**< sizeof this record. */
    uint32_t lowered; /**< 1 if the money did not cover the whole bid. */
    double bid;       /**< The bid that counts, at least "base-bid". */
    /** That bid over "base-bid": the job's weight for a planner, from 1. */
    double weight;
    double price;   /**< Money for each hour that it runs. */
    double payment; /**< The price for its duration, which is set aside. */
    /** Seconds for which the jobs ahead of it would fill the whole cluster. */
    double work_ahead;
} qbid_charge_t;

/**
 * Describe an option of qbid_allowances_new().
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_option(size_t index,
                                              qbid_option_info_t *info,
                                              qbid_error_t *err);

/**
 * Create allowances with no users yet. A user starts with one day's income.
 *
 * @param options Borrowed; may be NULL. "allowance" is the money a day for
 *                every user (default 0, no limit on spending), "savings" the
 *                most that one can save (default seven days' income), and
 *                "base-bid" what every job counts as bidding for free.
 * @param out     Receives them. Release them with qbid_allowances_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_new(const qbid_options_t *options,
                                           qbid_allowances_t **out,
                                           qbid_error_t *err);

/** Release allowances. @since 1.1 */
QBID_API void qbid_allowances_free(qbid_allowances_t *allowances);

/**
 * Change an allowance from @p now on.
 *
 * @param user    NULL changes that of every user who has none of their own.
 * @param income  Money a day, at least 0; INFINITY lifts the limit.
 * @param savings The most that can be saved, at least 0.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_set(qbid_allowances_t *allowances,
                                           const char *user, double income,
                                           double savings, double now,
                                           qbid_error_t *err);

/**
 * Set a user's money, as a grant or to take over other books.
 *
 * @param available What the user can spend at @p now; may be below 0.
 * @param spent     What they have paid so far.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_set_balance(
    qbid_allowances_t *allowances, const char *user, double available,
    double spent, double now, qbid_error_t *err);

/**
 * Look at a user's money, also for one who has not been seen yet.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_allowances_balance(const qbid_allowances_t *allowances, const char *user,
                        double now, qbid_balance_t *balance, qbid_error_t *err);

/** A user's name, in the order first seen; NULL past the last. @since 1.1 */
QBID_API const char *qbid_allowances_user(const qbid_allowances_t *allowances,
                                          size_t index);

/**
 * Say what a bid would buy and cost now.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_quote(
    const qbid_allowances_t *allowances, const qbid_cluster_bid_t *bid,
    double now, qbid_charge_t *charge, qbid_error_t *err);

/**
 * Enter a job that begins to wait, at the price of qbid_allowances_quote().
 * Enter those without a bid too, since passing them has a price.
 *
 * @param key    Any number that no other job has until it has ended.
 * @param charge May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_submit(qbid_allowances_t *allowances,
                                              uint64_t key,
                                              const qbid_cluster_bid_t *bid,
                                              double now, qbid_charge_t *charge,
                                              qbid_error_t *err);

/**
 * Look up what a job was charged when it was entered.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_allowances_charge(const qbid_allowances_t *allowances, uint64_t key,
                       qbid_charge_t *charge, qbid_error_t *err);

/**
 * Say that a job can no longer be delayed, as it has started. Saying it again
 * does nothing.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_start(qbid_allowances_t *allowances,
                                             uint64_t key, qbid_error_t *err);

/**
 * Settle a job that has ended, and free its key. It pays its price for the
 * time that it really ran, whatever it declared.
 *
 * @param run_time Seconds; 0 for a job that never started.
 * @param paid     Receives the money. May be NULL.
 * @return QBID_OK, QBID_ERR_NOT_FOUND or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_finish(qbid_allowances_t *allowances,
                                              uint64_t key, double run_time,
                                              double now, double *paid,
                                              qbid_error_t *err);

/**
 * Save the options, the balances and the jobs as bytes.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_save(const qbid_allowances_t *allowances,
                                            void **bytes, size_t *size,
                                            qbid_error_t *err);

/**
 * Make allowances from saved bytes.
 *
 * @param out Receives them. Release them with qbid_allowances_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_allowances_load(const void *bytes, size_t size,
                                            qbid_allowances_t **out,
                                            qbid_error_t *err);

QBID_END_DECLS

#endif
