/**
 * @file
 * A bidding agent: what to bid, which offer to take, and learning from what
 * came of it.
 *
 * One handle is one buyer, or with the option side=seller one seller. A buyer
 * calls qbid_strategy_bid() for a job, qbid_strategy_select_offer() if it has
 * a choice, and qbid_strategy_update() when the job has ended. A seller calls
 * qbid_strategy_ask() when a machine falls idle, and qbid_strategy_update()
 * when the job that bought it has ended. In a double auction both also call
 * qbid_strategy_observe() and qbid_strategy_revise().
 *
 * Whatever the strategy, a bid is never above the job's highest bid or what
 * the budget allows, and an ask is never below the cost. The highest bid
 * defaults to the valuation, unless the context has the `balance` of an
 * allowance. Then there is none, and "adaptive" paces its spending.
 *
 * A buyer's utility is the policy's score or, without one, minus the valuation
 * for the hours from submission to the end, minus the payment. A seller
 * maximises its profit per hour, idle hours included.
 */
#ifndef QBID_STRATEGY_H
#define QBID_STRATEGY_H

#include <qbid/job.h>
#include <qbid/offer.h>
#include <qbid/options.h>
#include <qbid/outcome.h>
#include <qbid/policy.h>
#include <qbid/qtable.h>

QBID_BEGIN_DECLS

/** A buyer or a seller. */
typedef struct qbid_strategy qbid_strategy_t;

/** The terms of one bid or ask, and how it came about. */
typedef struct qbid_decision {
    uint32_t size;        /**< sizeof this record. */
    uint32_t explored;    /**< 1 if it was made to learn, not to gain. */
    qbid_ticket_t ticket; /**< Its ticket, or 0 if none was asked for. */
    uint64_t job_class;   /**< Equal for jobs that count as similar. */
    /** Per hour: the valuation as the policy priced it, or a seller's cost. */
    double valuation;
    double lowest;   /**< The least that it may be, in money per hour. */
    double highest;  /**< The most, given the highest bid and the budget. */
    double duration; /**< The seconds that the job declared; 0 for a seller. */
    double price;    /**< The bid or ask, in money per hour. */
} qbid_decision_t;

/** What a strategy is, and how far it has come. */
typedef struct qbid_strategy_info {
    uint32_t size;    /**< sizeof this record. */
    uint32_t sells;   /**< 1 for a seller, 0 for a buyer. */
    uint32_t listens; /**< 1 if qbid_strategy_observe() matters to it. */
    uint32_t epoch;   /**< The epoch of its tickets. */
    char name[32];    /**< Such as "adaptive"; "custom" for a host's own. */
    uint64_t bids;    /**< Bids or asks made, without revisions. */
    uint64_t learned; /**< Outcomes that it has learned from. */
    uint64_t tickets; /**< Tickets that are open. */
    uint64_t expired; /**< Tickets that were dropped to stay in bounds. */
    uint64_t bytes;   /**< Memory for its models and tickets. */
    /** Money left, open bids included; INFINITY if there is no budget. */
    double budget;
    double committed; /**< The part of the budget that open bids hold. */
    /**
     * The multiple of the valuation that its options ask for ("factor" or
     * "ceiling"), or 1. @since 1.1
     */
    double factor;
    /**
     * The valuation that one unit of money was worth at the latest bid: 1,
     * unless it paces an allowance. @since 1.1
     */
    double money_value;
} qbid_strategy_info_t;

/**
 * A host's own strategy. Only `price` is required. No callback may call the
 * handle that called it, and what one receives is lent until it returns.
 */
typedef struct qbid_strategy_callbacks {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    /**
     * Return a bid or an ask per hour, or a negative number to abstain. The
     * handle keeps it within the terms. NaN fails the call. The job is NULL
     * for an ask or a revision.
     */
    double (*price)(void *data, const qbid_job_t *job,
                    const qbid_decision_t *terms,
                    const qbid_context_t *context);
    /**
     * Rate an offer that the buyer can afford; the highest rating wins. NaN
     * fails the call. Default: the utility that the offer promises.
     */
    double (*rate_offer)(void *data, const qbid_decision_t *decision,
                         const qbid_offer_t *offer, double utility);
    /** See a public event, as in qbid_strategy_observe(). */
    void (*observe)(void *data, const qbid_event_t *event, bool active);
    /** Learn the utility, in money, that a decision led to. */
    void (*learn)(void *data, const qbid_decision_t *decision, double utility);
    /**
     * Learn from an outcome, whose `paid` is always present. It is called for
     * each task of an array, with that task's utility, while `learn` is called
     * once, with their mean. @since 1.1
     */
    void (*learn_outcome)(void *data, const qbid_decision_t *decision,
                          const qbid_outcome_t *outcome, double utility);
    /**
     * Lend the bytes to save with the strategy, until the saving call returns.
     * A strategy without state returns "" and a size of 0. NULL fails the call
     * with QBID_ERR_NOMEM. @since 1.1
     */
    const void *(*save)(void *data, size_t *size);
    /** Take back those bytes; false if they will not do. @since 1.1 */
    bool (*load)(void *data, const void *bytes, size_t size);
} qbid_strategy_callbacks_t;

/** The name of a built-in strategy; NULL past the last. */
QBID_API const char *qbid_strategy_name(size_t index);

/**
 * Describe an option of a built-in strategy.
 *
 * @param name The strategy, or NULL for the default one.
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_option(const char *name, size_t index,
                                            qbid_option_info_t *info,
                                            qbid_error_t *err);

/**
 * Create a built-in strategy.
 *
 * @param name    "adaptive" (also for NULL), "truth", "q", "zip", "zic", "gd",
 *                "mgd", "gdx", "kaplan" or "aa".
 * @param options May be NULL. Every strategy takes "side" (buyer or seller),
 *                "seed", "min-price", "max-price", "tick", "patience",
 *                "headroom" and "max-tickets". Without a seed, its random
 *                numbers follow from the jobs that it has seen.
 * @param out     Receives the strategy. Release it with qbid_strategy_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_new(const char *name,
                                         const qbid_options_t *options,
                                         qbid_strategy_t **out,
                                         qbid_error_t *err);

/**
 * Create a strategy from the host's callbacks. It gets the tickets, limits,
 * budget and policy of any other. With `save`, it can be saved and cloned.
 *
 * @param data Passed to each callback. It stays the host's.
 * @return As qbid_strategy_new().
 */
QBID_API qbid_status_t qbid_strategy_new_custom(
    const qbid_strategy_callbacks_t *callbacks, void *data,
    const qbid_options_t *options, qbid_strategy_t **out, qbid_error_t *err);

/**
 * Give a host's own strategy its callbacks after a load or a clone. Until then
 * it can be described and saved, but refuses to trade.
 *
 * @param data Passed to each callback, and first to `load` with the saved
 *             bytes. It stays the host's.
 * @return QBID_OK, QBID_ERR_REFUSED if `load` refuses the bytes, or
 *         QBID_ERR_INVALID, also if there are bytes and no `load`.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_strategy_set_callbacks(
    qbid_strategy_t *strategy, const qbid_strategy_callbacks_t *callbacks,
    void *data, qbid_error_t *err);

/** Release a strategy. */
QBID_API void qbid_strategy_free(qbid_strategy_t *strategy);

/**
 * Make a buyer admit, price, class and score its jobs by a policy.
 *
 * @param policy Copied, and saved with the strategy. NULL removes it.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_set_policy(qbid_strategy_t *strategy,
                                                const qbid_policy_t *policy,
                                                qbid_error_t *err);

/**
 * Give the policy's rules the local time. It is cloned, but not saved.
 *
 * @param zone NULL for UTC, the default.
 * @param data Passed to @p zone. It stays the host's.
 */
QBID_API void qbid_strategy_set_time_zone(qbid_strategy_t *strategy,
                                          qbid_time_zone_fn zone, void *data);

/**
 * Set the money that a buyer has left. Until its outcome, a bid holds its
 * price for the job's wall time, or more by the option "headroom", and states
 * that sum as its `max_payment`. So the budget is never overdrawn by a host
 * that charges no more, or that charges the price and enforces the wall time.
 *
 * @param money Includes what open bids hold. INFINITY, the default, is no
 *              limit. To top up, add to the budget of qbid_strategy_info().
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_set_budget(qbid_strategy_t *strategy,
                                                double money,
                                                qbid_error_t *err);

/**
 * Start a new series of tickets. A host need not call this: a ticket depends
 * on every job that the strategy has seen, so after a restart from an older
 * snapshot, a ticket that is still out there does not name another job.
 *
 * @param epoch Above the current one. Unix time serves.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_set_epoch(qbid_strategy_t *strategy,
                                               uint32_t epoch,
                                               qbid_error_t *err);

/**
 * Bid for a job.
 *
 * Past "max-tickets" open tickets the oldest expires, and the money that it
 * held counts as spent.
 *
 * @param job     Needs a valuation or a policy that prices it, and a duration
 *                or a wall time.
 * @param context What the host knows of the market; may be NULL.
 * @param bid     Receives the bid.
 * @param ticket  Receives the ticket. With NULL none is issued, so the bid
 *                holds no money and is not learned from.
 * @return QBID_OK; QBID_DONE if a trader abstains for now, with the lowest
 *         price in @p bid and a ticket all the same; QBID_ERR_REFUSED if the
 *         policy does not admit the job or the budget is spent;
 *         QBID_ERR_INVALID, also if "factor" asks for more than the valuation
 *         and the job has no highest bid to allow it; QBID_ERR_LIMIT or
 *         QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_bid(qbid_strategy_t *strategy,
                                         const qbid_job_t *job,
                                         const qbid_context_t *context,
                                         qbid_bid_t *bid, qbid_ticket_t *ticket,
                                         qbid_error_t *err);

/**
 * Ask a price for an idle machine.
 *
 * @param cost The least that an hour may be sold for, above 0.
 * @return As qbid_strategy_bid(); a seller that abstains gives its highest
 *         price.
 */
QBID_API qbid_status_t qbid_strategy_ask(qbid_strategy_t *strategy, double cost,
                                         const qbid_context_t *context,
                                         qbid_bid_t *ask, qbid_ticket_t *ticket,
                                         qbid_error_t *err);

/**
 * Quote again for a ticket that has not traded yet. Traders follow the market.
 * Learners keep their price, except that a seller which has waited longer than
 * its "patience" by the context's time learns so and chooses again.
 *
 * @return QBID_OK, QBID_DONE if it abstains, QBID_ERR_NOT_FOUND,
 *         QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_revise(qbid_strategy_t *strategy,
                                            qbid_ticket_t ticket,
                                            const qbid_context_t *context,
                                            qbid_bid_t *bid, qbid_error_t *err);

/**
 * Choose among providers' offers or posted price tiers. Those priced above the
 * job's highest bid, or beyond the budget or the context's balance, are passed
 * over. Under an allowance, "adaptive" counts a payment at what the money is
 * worth to its other jobs.
 *
 * Times count from the context's time at the bid. An offer without times
 * counts as starting at once, but "adaptive" learns how long it really takes.
 *
 * @param offers Each with its `size` set, as qbid_market_quote() gives them.
 * @param stride sizeof one offer.
 * @param chosen Receives the index of the offer.
 * @return QBID_OK, QBID_ERR_REFUSED if there is none that it can afford,
 *         QBID_ERR_NOT_FOUND, QBID_ERR_INVALID, QBID_ERR_LIMIT or
 *         QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_select_offer(
    qbid_strategy_t *strategy, qbid_ticket_t ticket, const qbid_offer_t *offers,
    size_t stride, size_t count, size_t *chosen, qbid_error_t *err);

/**
 * Show a strategy a public order or trade, its own included.
 *
 * @param active Whether it still has something to trade.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_observe(qbid_strategy_t *strategy,
                                             const qbid_event_t *event,
                                             bool active, qbid_error_t *err);

/**
 * Show an event to many strategies, several times faster than one by one.
 *
 * @param active For each, whether it still has something to trade.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_broadcast(
    qbid_strategy_t *const *strategies, const bool *active, size_t count,
    const qbid_event_t *event, qbid_error_t *err);

/**
 * Settle a ticket and learn from it. An array takes one outcome for each task.
 *
 * A cancelled or interrupted job is paid for, not learned from. An expired
 * one counts as if it had to wait as long again and then pay its highest bid.
 *
 * @param outcome Needs the end, and the submit time unless the bid's context
 *                had the time. `paid` is what the buyer paid, also for a
 *                seller, whose idle time counts from its ask. Default: the
 *                chosen offer's payment, or the price for the time that it ran.
 * @return QBID_OK, QBID_ERR_NOT_FOUND, QBID_ERR_REFUSED for a task that has
 *         an outcome or starts over an hour before its bid, QBID_ERR_INVALID,
 * QBID_ERR_LIMIT or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_update(qbid_strategy_t *strategy,
                                            qbid_ticket_t ticket,
                                            const qbid_outcome_t *outcome,
                                            qbid_error_t *err);

/**
 * Close a ticket without learning, and free the money that it holds.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_cancel(qbid_strategy_t *strategy,
                                            qbid_ticket_t ticket,
                                            qbid_error_t *err);

/**
 * Look up the decision behind an open ticket.
 *
 * @return QBID_OK, QBID_ERR_NOT_FOUND or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_decision(const qbid_strategy_t *strategy,
                                              qbid_ticket_t ticket,
                                              qbid_decision_t *decision,
                                              qbid_error_t *err);

/**
 * Describe the class of an open ticket's job, as the policy names it or such
 * as "2-4 h at 2-4 per hour".
 *
 * @param size The room at @p text. A longer description is cut.
 * @return QBID_OK, QBID_ERR_NOT_FOUND or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_class_name(const qbid_strategy_t *strategy,
                                                qbid_ticket_t ticket,
                                                char *text, size_t size,
                                                qbid_error_t *err);

/**
 * Find the class that a buyer's job would be in, without bidding for it. It is
 * the job's state in a Q-table. With classes=tolerance, this may found a class.
 *
 * @return QBID_OK, QBID_ERR_REFUSED if the policy does not admit the job,
 *         QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_strategy_job_class(qbid_strategy_t *strategy,
                                               const qbid_job_t *job,
                                               const qbid_context_t *context,
                                               uint64_t *job_class,
                                               qbid_error_t *err);

/**
 * Lend the table of a "q" strategy, to read, save or clone. It follows what the
 * strategy learns, and lasts as long as the strategy.
 *
 * A state is a job's class. An action is the bid in percent of the valuation,
 * or the cost in percent of the ask. A value is the utility; outside exact
 * classes it is divided by the valuation of the job's duration.
 *
 * @return NULL for any other strategy.
 * @since 1.1
 */
QBID_API const qbid_qtable_t *
qbid_strategy_qtable(const qbid_strategy_t *strategy);

/**
 * Seed a "q" strategy, by replacing its table's entries with a copy of these.
 * The strategy keeps its own options.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT if the
 *         table has more states than the strategy's "max-states".
 * @since 1.1
 */
QBID_API qbid_status_t qbid_strategy_set_qtable(qbid_strategy_t *strategy,
                                                const qbid_qtable_t *table,
                                                qbid_error_t *err);

/**
 * Describe a strategy.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_strategy_info(const qbid_strategy_t *strategy,
                                          qbid_strategy_info_t *info,
                                          qbid_error_t *err);

/**
 * Save a strategy as bytes, with its options, policy, budget and tickets.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_LIMIT, or
 *         QBID_ERR_UNSUPPORTED for a host's own strategy without `save`.
 */
QBID_API qbid_status_t qbid_strategy_save(const qbid_strategy_t *strategy,
                                          void **bytes, size_t *size,
                                          qbid_error_t *err);

/**
 * Make a strategy from saved bytes.
 *
 * @param out Receives the strategy. Release it with qbid_strategy_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_strategy_load(const void *bytes, size_t size,
                                          qbid_strategy_t **out,
                                          qbid_error_t *err);

/**
 * Save a strategy to a file.
 *
 * @return As qbid_strategy_save() and qbid_state_write().
 */
QBID_API qbid_status_t qbid_strategy_save_file(const qbid_strategy_t *strategy,
                                               const char *path,
                                               qbid_error_t *err);

/**
 * Make a strategy from a file.
 *
 * @param out Receives the strategy. Release it with qbid_strategy_free().
 * @return As qbid_state_read().
 */
QBID_API qbid_status_t qbid_strategy_load_file(const char *path,
                                               qbid_strategy_t **out,
                                               qbid_error_t *err);

/**
 * Create a copy of a strategy, which goes on to make the same decisions. That
 * of a host's own needs qbid_strategy_set_callbacks(), as after a load.
 *
 * @param out Receives the copy. Release it with qbid_strategy_free().
 * @return As qbid_strategy_save().
 */
QBID_API qbid_status_t qbid_strategy_clone(const qbid_strategy_t *strategy,
                                           qbid_strategy_t **out,
                                           qbid_error_t *err);

QBID_END_DECLS

#endif
