/**
 * @file
 * Markets that allocate machines to jobs by their bids.
 *
 * - "dlgm": a job picks a queue, and compensates the jobs that it passes.
 * - "fifo": it joins the queue that ends first, and pays nothing.
 * - "cda": it trades with an idle machine in a continuous double auction.
 * - "share": it runs at once, at a speed in proportion to its bid.
 * - "pay-as-bid": it runs at once, at a speed that favours high bids.
 * - "cluster": a planner starts it on a part of a cluster. Its bid weighs the
 *   order, and it pays for the delay that it causes; see allowance.h.
 *
 * A market has a clock, which starts at 0 and moves only in
 * qbid_market_advance(). Every other call acts at the clock's time, so advance
 * it to the present first. A job runs until the host says that it ended,
 * whatever it declared. It takes one whole machine, except in "cluster" and
 * with the option "multiple-jobs". What the jobs pay, net, is what the
 * providers earn.
 */
#ifndef QBID_MARKET_H
#define QBID_MARKET_H

#include <qbid/allowance.h>
#include <qbid/job.h>
#include <qbid/offer.h>
#include <qbid/options.h>
#include <qbid/outcome.h>
#include <qbid/planner.h>
#include <qbid/resource.h>

QBID_BEGIN_DECLS

/** The most providers in one market. */
#define QBID_MAX_PROVIDERS 65536

/** Stands for no provider in particular. */
#define QBID_ANY_PROVIDER UINT64_MAX

/** A mechanism with its providers and the jobs in it. */
typedef struct qbid_market qbid_market_t;

/** What a notice reports. */
typedef enum qbid_notice_kind {
    QBID_NOTICE_STARTED = 0, /**< A job got its machine. */
    QBID_NOTICE_ENDED = 1,   /**< A job left, whether or not it ran. */
    QBID_NOTICE_PUBLIC = 2   /**< An order or a trade, for every trader. */
} qbid_notice_kind_t;

/**
 * Something that happened in a market. Its pointers are lent until the next
 * qbid_market_advance().
 */
typedef struct qbid_notice {
    uint32_t size;        /**< sizeof this record. */
    int32_t kind;         /**< A qbid_notice_kind_t value. */
    double time;          /**< When it happened. */
    qbid_ticket_t ticket; /**< The job; 0 in a public notice. */
    uint64_t tag;         /**< What the host gave with that job. */
    /** The machine that runs or ran it; else QBID_ANY_PROVIDER. */
    uint64_t provider;
    double earned; /**< The money that an ended job brought its provider. */
    const qbid_outcome_t *outcome; /**< For an ended job; else NULL. */
    const qbid_event_t *event;     /**< For a public notice; else NULL. */
    /** For a task, the ticket of its array; else 0. @since 1.1 */
    qbid_ticket_t array;
    uint64_t task; /**< Which task of its array, from 0. @since 1.1 */
} qbid_notice_t;

/** Where a job is. */
typedef enum qbid_stage {
    QBID_STAGE_HELD = 0,    /**< Not free to start yet, or an array. */
    QBID_STAGE_WAITING = 1, /**< In a queue or in the order book. */
    QBID_STAGE_RUNNING = 2  /**< On its machine. */
} qbid_stage_t;

/** A job that is in a market, at the clock's time. */
typedef struct qbid_market_job_info {
    uint32_t size;     /**< sizeof this record. */
    int32_t stage;     /**< A qbid_stage_t value. */
    uint64_t provider; /**< Its machine, or QBID_ANY_PROVIDER if it has none. */
    double bid;        /**< Its bid per hour, after any raise to the reserve. */
    double speed;      /**< Its share of the machine, from 0 to 1. */
    double work;       /**< Seconds of work done, as at full speed. */
} qbid_market_job_info_t;

/** A provider's books, at the clock's time. */
typedef struct qbid_market_provider_info {
    uint32_t size;  /**< sizeof this record. */
    uint32_t jobs;  /**< Jobs that run on it or wait in its queue. */
    double busy;    /**< Seconds of use, counted as of the whole. */
    double revenue; /**< Money from the jobs that have ended. */
    double profit;  /**< The revenue less its cost for the busy time. */
} qbid_market_provider_info_t;

/** The name of a mechanism, such as "dlgm"; NULL past the last. */
QBID_API const char *qbid_market_name(size_t index);

/**
 * Describe one option of a mechanism.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_market_option(const char *name, size_t index,
                                          qbid_option_info_t *info,
                                          qbid_error_t *err);

/**
 * Create a market with no providers.
 *
 * @param name    A mechanism; NULL selects "dlgm".
 * @param options Borrowed; NULL selects the defaults.
 * @param out     Receives the market. Release it with qbid_market_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_market_new(const char *name,
                                       const qbid_options_t *options,
                                       qbid_market_t **out, qbid_error_t *err);

/** Release a market, with any jobs still in it. */
QBID_API void qbid_market_free(qbid_market_t *market);

/**
 * Add a provider with one machine. Providers are numbered from 0 in the order
 * added. It asks its resource's price, or else its reserve price, until
 * qbid_market_ask() says otherwise. In "cluster" the resource's processors,
 * memory and GPUs are a pool, or are spread over its nodes if it has some.
 *
 * @param resource The machine and its business model, which only jobs accepted
 *                 from now on are matched against. NULL is a machine that fits
 *                 every job, costs nothing and charges for actual use.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past
 *         QBID_MAX_PROVIDERS.
 */
QBID_API qbid_status_t qbid_market_add_provider(qbid_market_t *market,
                                                const qbid_resource_t *resource,
                                                qbid_error_t *err);

/**
 * Add a cluster as the next provider of a "cluster" market.
 *
 * @param cluster Copied.
 * @return As qbid_market_add_provider(), or QBID_ERR_REFUSED in another market.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_add_cluster(qbid_market_t *market,
                                               const qbid_cluster_t *cluster,
                                               qbid_error_t *err);

/**
 * Lend the allowances of a "cluster" market, to set and read users' money. The
 * keys of its jobs are their tickets. NULL in another market.
 *
 * @since 1.1
 */
QBID_API qbid_allowances_t *qbid_market_allowances(qbid_market_t *market);

/**
 * Lend the planner of a provider in "cluster", for example to ask on which
 * nodes a job runs. Its keys are the jobs' tickets. NULL if there is none.
 *
 * @since 1.1
 */
QBID_API const qbid_planner_t *qbid_market_planner(const qbid_market_t *market,
                                                   uint64_t provider);

/**
 * Set a provider's price, which stands until the next call. In "cda" it is in
 * the book whenever the machine is idle. In "dlgm" the jobs accepted from now
 * on pay it to the provider.
 *
 * @param ask Only its price counts, raised to the provider's reserve price.
 *            NULL leaves the book in "cda", and asks the reserve in "dlgm".
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND, QBID_ERR_NOMEM, or
 *         QBID_ERR_REFUSED in a mechanism where providers set no prices.
 */
QBID_API qbid_status_t qbid_market_ask(qbid_market_t *market, uint64_t provider,
                                       const qbid_bid_t *ask,
                                       qbid_error_t *err);

/**
 * Describe the market to a strategy that is about to bid.
 *
 * @param job The job to bid for; NULL for a seller.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_market_context(const qbid_market_t *market,
                                           const qbid_job_t *job,
                                           qbid_context_t *context,
                                           qbid_error_t *err);

/**
 * Get the offers for a bid. Only "dlgm" and "cluster" give a choice, one offer
 * from each provider that fits and is within the highest payment. There is none
 * for an array, or for a job that would be held or rest in the book; it can be
 * accepted all the same.
 *
 * @param bid      As for qbid_market_accept().
 * @param offers   Receives the offers in order of provider.
 * @param stride   sizeof one offer. Their `size` need not be set.
 * @param capacity How many fit; one for each provider is always enough.
 * @param count    Receives how many there are.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_LIMIT if they do not fit, or
 *         QBID_ERR_REFUSED where qbid_market_accept() would refuse the job.
 */
QBID_API qbid_status_t qbid_market_quote(const qbid_market_t *market,
                                         const qbid_job_t *job,
                                         const qbid_bid_t *bid,
                                         qbid_offer_t *offers, size_t stride,
                                         size_t capacity, size_t *count,
                                         qbid_error_t *err);

/**
 * Put a job into the market. Exactly one QBID_NOTICE_ENDED will tell how it
 * left.
 *
 * The job is held until its earliest start, and until each job that it depends
 * on has ended as it asks, by default with success. It is cancelled if one ends
 * otherwise. For a job that is not in this market, see
 * qbid_market_end_outside().
 *
 * The tasks of an array enter one by one as the clock advances, within its
 * throttle, each with the array's bid and tag and with notices and a ticket of
 * its own. The array's ticket stands for all of them in qbid_market_withdraw()
 * and qbid_market_complete_after().
 *
 * @param bid      NULL bids the job's valuation, or its highest bid if that is
 *                 less. A bid below the reserve price is raised to it.
 * @param provider The provider of an offer, or QBID_ANY_PROVIDER for the offer
 *                 that costs the job least at its valuation.
 * @param tag      Any value; it comes back in the job's notices.
 * @param ticket   Receives the job's ticket. May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_NOT_FOUND for no
 *         such provider, QBID_ERR_LIMIT past 16,777,215 jobs at once, or
 *         QBID_ERR_REFUSED with the reason:
 *         no machine fits, its highest bid is below the reserve, its highest
 *         payment does not cover the declared time, a dependency did not
 *         complete, or that provider makes no offer.
 */
QBID_API qbid_status_t qbid_market_accept(
    qbid_market_t *market, const qbid_job_t *job, const qbid_bid_t *bid,
    uint64_t provider, uint64_t tag, qbid_ticket_t *ticket, qbid_error_t *err);

/**
 * Report the end of a job that is not in this market, for the jobs that depend
 * on it now or later.
 *
 * @param id        Its QBID_JOB_ID.
 * @param completed Whether it succeeded.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_REFUSED if a
 *         job in the market has that identifier.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_end_outside(qbid_market_t *market,
                                               const char *id, bool completed,
                                               qbid_error_t *err);

/**
 * Replace the bid of a job that rests in the book of "cda". At a new price it
 * loses its place in time.
 *
 * @param bid Only its price counts, kept between the reserve and what the job's
 *            highest payment covers.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND, QBID_ERR_NOMEM, or
 *         QBID_ERR_REFUSED if the job is not in a book.
 */
QBID_API qbid_status_t qbid_market_rebid(qbid_market_t *market,
                                         qbid_ticket_t ticket,
                                         const qbid_bid_t *bid,
                                         qbid_error_t *err);

/**
 * Take a job out at any stage; it ends as QBID_CANCELLED. It pays for any time
 * that it ran, and compensation that it paid or received is not undone.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_market_withdraw(qbid_market_t *market,
                                            qbid_ticket_t ticket,
                                            qbid_error_t *err);

/**
 * Say that a running job has ended, sooner or later than it declared.
 *
 * @return As qbid_market_withdraw(), or QBID_ERR_REFUSED if it is not running.
 */
QBID_API qbid_status_t qbid_market_complete(qbid_market_t *market,
                                            qbid_ticket_t ticket,
                                            qbid_ending_t ending,
                                            qbid_error_t *err);

/**
 * For a simulator, which knows a job's real run time: let the job complete by
 * itself. No offer, payment or order of jobs depends on this knowledge.
 *
 * @param run_time Seconds of work at full speed, in all.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOT_FOUND.
 */
QBID_API qbid_status_t qbid_market_complete_after(qbid_market_t *market,
                                                  qbid_ticket_t ticket,
                                                  double run_time,
                                                  qbid_error_t *err);

/**
 * Move the clock towards a time, stopping at each notice so that the host can
 * react at that moment. Call it until it returns QBID_DONE.
 *
 * @param until Not before the clock. INFINITY runs until nothing more is due
 *              for any job, and leaves the clock there.
 * @return QBID_OK with a notice, QBID_DONE when the clock has arrived and none
 *         is left, or QBID_ERR_INVALID. With arrays or in "cluster" also
 *         QBID_ERR_NOMEM or QBID_ERR_LIMIT, after which it can be called again.
 */
QBID_API qbid_status_t qbid_market_advance(qbid_market_t *market, double until,
                                           qbid_notice_t *notice,
                                           qbid_error_t *err);

/** The clock's time; 0 for NULL. */
QBID_API double qbid_market_now(const qbid_market_t *market);

/** When qbid_market_advance() next has work to do; INFINITY if never. */
QBID_API double qbid_market_next_event(const qbid_market_t *market);

/**
 * Look at a job that has not ended.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOT_FOUND.
 */
QBID_API qbid_status_t qbid_market_job_info(const qbid_market_t *market,
                                            qbid_ticket_t ticket,
                                            qbid_market_job_info_t *info,
                                            qbid_error_t *err);

/**
 * Look at a provider.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOT_FOUND.
 */
QBID_API qbid_status_t
qbid_market_provider_info(const qbid_market_t *market, uint64_t provider,
                          qbid_market_provider_info_t *info, qbid_error_t *err);

/** Whether a job in the market may run on a provider. @since 1.1 */
QBID_API bool qbid_market_fits(const qbid_market_t *market,
                               qbid_ticket_t ticket, uint64_t provider);

/**
 * Save a market as bytes: its options, clock, providers, jobs, allowances and
 * the notices that it has yet to give.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_save(const qbid_market_t *market,
                                        void **bytes, size_t *size,
                                        qbid_error_t *err);

/**
 * Make a market from saved bytes. It goes on as the saved one would have, with
 * the same tickets. A host's own mechanism needs qbid_market_set_callbacks().
 *
 * @param out Receives the market. Release it with qbid_market_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_load(const void *bytes, size_t size,
                                        qbid_market_t **out, qbid_error_t *err);

/**
 * Save a market to a file.
 *
 * @return As qbid_market_save() and qbid_state_write().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_save_file(const qbid_market_t *market,
                                             const char *path,
                                             qbid_error_t *err);

/**
 * Make a market from a file.
 *
 * @param out Receives the market. Release it with qbid_market_free().
 * @return As qbid_state_read().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_load_file(const char *path,
                                             qbid_market_t **out,
                                             qbid_error_t *err);

/**
 * Create an independent copy, as saving and loading would.
 *
 * @param out Receives the copy. Release it with qbid_market_free().
 * @return As qbid_market_save().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_market_clone(const qbid_market_t *market,
                                         qbid_market_t **out,
                                         qbid_error_t *err);

/** The name of a market's mechanism, or "custom"; "" for NULL. @since 1.1 */
QBID_API const char *qbid_market_mechanism(const qbid_market_t *market);

QBID_END_DECLS

#endif
