/**
 * @file
 * A market with the host's own mechanism.
 *
 * The market keeps the clock, the matching, the dependencies, the arrays and
 * the books, and every call of market.h works on it. Jobs wait in one list, and
 * a provider runs one at a time. The host's callback decides which job starts
 * where, and at what price.
 */
#ifndef QBID_MECHANISM_H
#define QBID_MECHANISM_H

#include <qbid/market.h>

QBID_BEGIN_DECLS

/** A job that waits for a machine. The layout is frozen. @since 1.1 */
typedef struct qbid_waiting_job {
    qbid_ticket_t ticket; /**< The job. */
    uint64_t tag;         /**< What the host gave with it. */
    double submit;        /**< When it was accepted. */
    double bid;           /**< Money per hour. */
    double duration;      /**< The seconds that it declared. */
    double max_payment;   /**< It never pays more; INFINITY for no limit. */
} qbid_waiting_job_t;

/** A provider that has no job. The layout is frozen. @since 1.1 */
typedef struct qbid_idle_provider {
    uint64_t provider; /**< Its number. */
    double ask;        /**< Its price per hour. */
} qbid_idle_provider_t;

/** What a mechanism chooses from. It is lent for one call. @since 1.1 */
typedef struct qbid_round {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    double now;        /**< The market's time. */
    /** For the calls that take a const market, such as qbid_market_fits(). */
    const qbid_market_t *market;
    const qbid_waiting_job_t *jobs;        /**< The longest waiting first. */
    size_t job_count;                      /**< At least 1. */
    const qbid_idle_provider_t *providers; /**< In order of their numbers. */
    size_t provider_count;                 /**< At least 1. */
} qbid_round_t;

/** A mechanism's decision. All but `size` is 0 at first. @since 1.1 */
typedef struct qbid_award {
    uint32_t size;        /**< sizeof this record. */
    uint32_t reserved;    /**< 0. */
    qbid_ticket_t ticket; /**< The job to start now; 0 for none. */
    uint64_t provider;    /**< Where. It must be idle, and fit the job. */
    double price; /**< What the job pays it for each hour, at least 0. */
    double fee;   /**< What the job pays it once, at least 0. */
    /** With no job: a later time at which to be asked again; 0 for none. */
    double wake;
} qbid_award_t;

/** A host's own mechanism. @since 1.1 */
typedef struct qbid_mechanism_callbacks {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    /**
     * Choose a job to start. It is called within qbid_market_advance() after
     * each change while a job waits and a provider is idle, and again until it
     * chooses none. It must not change the market. A decision that cannot be
     * carried out, such as a price that is NaN, makes that call fail with
     * QBID_ERR_INVALID; the next one asks again.
     */
    void (*allocate)(void *data, const qbid_round_t *round,
                     qbid_award_t *award);
} qbid_mechanism_callbacks_t;

/**
 * Create a market with no providers, whose mechanism is called "custom". It
 * makes no offers. Providers may set prices, and waiting jobs may bid anew.
 *
 * @param callbacks Copied.
 * @param data      Passed to each callback. It stays the host's.
 * @param out       Receives the market. Release it with qbid_market_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_market_new_custom(const qbid_mechanism_callbacks_t *callbacks, void *data,
                       qbid_market_t **out, qbid_error_t *err);

/**
 * Give a custom market its callbacks after it was loaded or cloned, or replace
 * them. What `data` points to is the host's to save.
 *
 * @return QBID_OK, QBID_ERR_INVALID, or QBID_ERR_REFUSED for a built-in one.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_set_callbacks(
    qbid_market_t *market, const qbid_mechanism_callbacks_t *callbacks,
    void *data, qbid_error_t *err);

QBID_END_DECLS

#endif
