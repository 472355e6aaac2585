/**
 * @file
 * Smith's experiment on traders: a continuous double auction in which everyone
 * has a private limit and one unit to trade in each period. A laboratory
 * repeats it over seeds, and a search evolves ZIP's parameters for it.
 */
#ifndef QBID_LAB_H
#define QBID_LAB_H

#include <qbid/sim.h>
#include <qbid/strategy.h>

QBID_BEGIN_DECLS

/** The most traders on one side. */
#define QBID_LAB_MAX_TRADERS 1000

/** Supply, demand, the traders, and their scores so far. @since 1.1 */
typedef struct qbid_lab qbid_lab_t;

/** A genetic search for the ZIP traders that settle soonest. @since 1.1 */
typedef struct qbid_lab_search qbid_lab_search_t;

/** A side of the market. @since 1.1 */
typedef enum qbid_lab_side {
    QBID_LAB_BUYERS = 0, /**< Their limits are valuations. */
    QBID_LAB_SELLERS = 1 /**< Their limits are costs. */
} qbid_lab_side_t;

/** What is recorded of each trade. @since 1.1 */
typedef enum qbid_lab_column {
    QBID_LAB_PERIOD = 0,       /**< From 1. */
    QBID_LAB_TURN = 1,         /**< Within the period, from 1. */
    QBID_LAB_PRICE = 2,        /**< That of the resting order. */
    QBID_LAB_BUYER_GROUP = 3,  /**< From 0, in the order of adding. */
    QBID_LAB_SELLER_GROUP = 4, /**< The same for the seller. */
    QBID_LAB_BUYER_LIMIT = 5,  /**< The buyer's valuation. */
    QBID_LAB_SELLER_LIMIT = 6  /**< The seller's cost. */
} qbid_lab_column_t;

/** The design of an experiment. @since 1.1 */
typedef struct qbid_lab_info {
    uint32_t size;         /**< sizeof this record. */
    uint32_t first_scored; /**< The first period of the later half, from 1. */
    uint32_t traders[2];   /**< On each qbid_lab_side_t. */
    uint32_t periods;      /**< In a seed. */
    uint32_t turns;        /**< In a period. */
    double equilibrium;    /**< The middle of the prices that clear. */
    double best_surplus;   /**< What trading at that price gives in all. */
} qbid_lab_info_t;

/** How a market did, with a value from each seed. @since 1.1 */
typedef struct qbid_lab_score {
    uint32_t size;            /**< sizeof this record. */
    uint32_t reserved;        /**< 0. */
    uint64_t orders;          /**< Placed in all, also in unscored periods. */
    qbid_sample_t efficiency; /**< The share of the best surplus realised. */
    /** Prices' root mean square distance from the equilibrium, in percent. */
    qbid_sample_t alpha;
    qbid_sample_t trades; /**< In a period. */
    /** In a search: alpha plus the percent of the surplus forgone. */
    qbid_sample_t loss;
} qbid_lab_score_t;

/** Traders that share a strategy, and what they earn. @since 1.1 */
typedef struct qbid_lab_group {
    uint32_t size;        /**< sizeof this record. */
    int32_t side;         /**< A qbid_lab_side_t value. */
    uint64_t count;       /**< Of traders. */
    qbid_sample_t profit; /**< A trader's, in a period of the later half. */
    qbid_sample_t excess; /**< That profit less the one at the equilibrium. */
    char label[512];      /**< As in the list, or "custom". */
} qbid_lab_group_t;

/** The range from which traders draw one of ZIP's parameters. @since 1.1 */
typedef struct qbid_lab_range {
    uint32_t size;      /**< sizeof this record. */
    char side[12];      /**< "buyer", "seller" or "both". */
    char rule[12];      /**< "raise", "concede", "compete" or "all". */
    char parameter[12]; /**< Such as "margin" or "beta". */
    double low;         /**< The least value. */
    double high;        /**< The greatest. */
} qbid_lab_range_t;

/**
 * Makes one of the host's own traders, which the laboratory releases.
 *
 * @param options Its side, seed and prices, for qbid_strategy_new_custom().
 * @since 1.1
 */
typedef qbid_status_t (*qbid_lab_trader_fn)(void *data,
                                            const qbid_options_t *options,
                                            qbid_strategy_t **out,
                                            qbid_error_t *err);

/**
 * Create a laboratory without traders.
 *
 * @param options    "schedule", "min-price", "max-price", "tick", "periods",
 *                   "turns" and the first "seed"; may be NULL.
 * @param valuations A limit for each of @p buyers, or NULL for the schedule's.
 * @param costs      The same for @p sellers.
 * @param out        Receives the laboratory. Release it with qbid_lab_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_new(const qbid_options_t *options,
                                    const double *valuations, size_t buyers,
                                    const double *costs, size_t sellers,
                                    qbid_lab_t **out, qbid_error_t *err);

/** Release a laboratory. @since 1.1 */
QBID_API void qbid_lab_free(qbid_lab_t *lab);

/**
 * Describe the design.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_info(const qbid_lab_t *lab,
                                     qbid_lab_info_t *info, qbid_error_t *err);

/**
 * Add groups of traders with built-in strategies. Each seed makes them anew,
 * and divides the side's limits among its traders at random.
 *
 * @param list Strategies with their options and counts, such as
 *             "zip=6,gdx:discount=0.99=5". One without a count takes the rest.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_add_traders(qbid_lab_t *lab,
                                            qbid_lab_side_t side,
                                            const char *list,
                                            qbid_error_t *err);

/**
 * Add a group of the host's own traders.
 *
 * @param data Passed to @p make. It stays the host's.
 * @return As qbid_lab_add_traders().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_add_custom_traders(
    qbid_lab_t *lab, qbid_lab_side_t side, size_t count,
    qbid_lab_trader_fn make, void *data, qbid_error_t *err);

/**
 * Run one period. The step after a seed's last period begins the next seed.
 * After a failure, the scores are unchanged and the seed begins again.
 *
 * @return QBID_OK; QBID_DONE once the seed has ended and is in the scores;
 *         QBID_ERR_INVALID if a limit has no trader; or a trader's failure.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_step(qbid_lab_t *lab, qbid_error_t *err);

/**
 * Lend a column of the latest seed's trades, until the next step.
 *
 * @param count Receives the number of trades.
 * @return NULL for an unknown column.
 * @since 1.1
 */
QBID_API const double *qbid_lab_trades(const qbid_lab_t *lab,
                                       qbid_lab_column_t column, size_t *count);

/**
 * Score the seeds that have ended.
 *
 * @param period From 1, or 0 for the mean over the later half of the periods.
 * @return QBID_OK, QBID_DONE past the last period, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_score(const qbid_lab_t *lab, size_t period,
                                      qbid_lab_score_t *score,
                                      qbid_error_t *err);

/**
 * Describe a group, from 0 in the order of adding.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_group(const qbid_lab_t *lab, size_t index,
                                      qbid_lab_group_t *group,
                                      qbid_error_t *err);

/**
 * Start a search around ZIP's defaults, with a laboratory's design and seed.
 *
 * @param options "genome" (zip8 or zip60), "population" and "trials"; may be
 *                NULL.
 * @param out     Receives the search. Release it with qbid_lab_search_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_search_new(const qbid_lab_t *lab,
                                           const qbid_options_t *options,
                                           qbid_lab_search_t **out,
                                           qbid_error_t *err);

/** Release a search. @since 1.1 */
QBID_API void qbid_lab_search_free(qbid_lab_search_t *search);

/**
 * Try one generation on new seeds, and breed the next.
 *
 * @param loss Receives that of the generation's best genome.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_search_step(qbid_lab_search_t *search,
                                            double *loss, qbid_error_t *err);

/**
 * Score the defaults and the best genome over all periods of some seeds that
 * the search has not seen. A period without a trade has an alpha of 100.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_search_score(qbid_lab_search_t *search,
                                             size_t seeds,
                                             qbid_lab_score_t *defaults,
                                             qbid_lab_score_t *evolved,
                                             qbid_error_t *err);

/**
 * Describe one range of the best genome.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_lab_search_range(const qbid_lab_search_t *search,
                                             size_t index,
                                             qbid_lab_range_t *range,
                                             qbid_error_t *err);

QBID_END_DECLS

#endif
