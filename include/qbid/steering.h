/**
 * @file
 * Backfilling by forecasts on a scheduler that knows only requests.
 *
 * Such a scheduler starts its first job at once if that job fits. So a host
 * beside it can start any job that fits, by lifting the job's priority above
 * all others until it has started. No limit changes, and so a wrong forecast
 * can only delay another job.
 *
 * The host describes the scheduler's nodes and jobs to a planner, gives each
 * waiting job the scheduler's own priority with qbid_planner_set_priority(),
 * and calls qbid_steering_choose() at intervals. The planner may be a new one
 * each time, if the jobs keep their keys. The "slurm" planner makes the same
 * choices on the "site" planner's model of a scheduler.
 *
 * Among the jobs that want the same nodes, the *first job* is the one of the
 * highest priority that does not fit. However wrong the forecasts are, no lift
 * delays it past the later of two times: when it could start if every running
 * job used its whole request, and when it has waited for "max-delay".
 */
#ifndef QBID_STEERING_H
#define QBID_STEERING_H

#include <qbid/planner.h>

QBID_BEGIN_DECLS

/** Chooses lifts, and remembers what came of them. @since 1.1 */
typedef struct qbid_steering qbid_steering_t;

/** A job whose priority should be above all others. @since 1.1 */
typedef struct qbid_lift {
    uint32_t size; /**< sizeof this record. */
    /**
     * 0 if the job should start now; put it back soon if it does not. 1 if it
     * should wait at the front of the queue until the next choice.
     */
    uint32_t waits;
    uint64_t key; /**< The job's key in the planner. */
} qbid_lift_t;

/** What only the host knows of a waiting job. Either may be NULL. @since 1.1 */
typedef struct qbid_steering_hooks {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    void *data;        /**< Passed to each function. */
    /** Whether it may be lifted. If not, it still counts as a first job. */
    bool (*may_lift)(uint64_t key, void *data);
    /** Its owner's fair-share factor in [0, 1], in place of the planner's. */
    double (*fair_share)(uint64_t key, void *data);
} qbid_steering_hooks_t;

/** What the lifts have come to, over a handle's whole life. @since 1.1 */
typedef struct qbid_steering_info {
    uint32_t size; /**< sizeof this record. */
    /** Users who are now lifted less, because their lifted jobs overran. */
    uint32_t restrained_users;
    uint64_t chosen;  /**< Times that a job was chosen to start. */
    uint64_t started; /**< Those that it did start. */
    uint64_t
        refused; /**< Those that it was still waiting at the next choice. */
    /** Lifted jobs that outlasted their gap, or kept the first job waiting. */
    uint64_t overruns;
    uint64_t delayed;  /**< First jobs that were kept waiting by an overrun. */
    double delay;      /**< The seconds for which they were, in all. */
    double max_delay;  /**< The option of that name. */
    double head_start; /**< The option of that name. */
} qbid_steering_info_t;

/**
 * Describe an option of qbid_steering_new().
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_option(size_t index,
                                            qbid_option_info_t *info,
                                            qbid_error_t *err);

/**
 * Create a handle that has lifted nothing yet.
 *
 * @param options Borrowed; may be NULL. "mode" is "backfill", which only fills
 *                gaps; "prioritize", which also moves small jobs past those
 *                that have waited for less than "head-start"; or "observe",
 *                which chooses as "backfill" does and expects no lift.
 * @param out     Receives the handle. Release it with qbid_steering_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_new(const qbid_options_t *options,
                                         qbid_steering_t **out,
                                         qbid_error_t *err);

/** Release a handle. @since 1.1 */
QBID_API void qbid_steering_free(qbid_steering_t *steering);

/**
 * Replace all the options, and keep what came of earlier lifts.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_configure(qbid_steering_t *steering,
                                               const qbid_options_t *options,
                                               qbid_error_t *err);

/**
 * See what has come of earlier lifts, and choose the next ones. No job in the
 * planner changes.
 *
 * A job that was chosen and has not started is left alone for a time that
 * doubles with each failure. A user whose lifted jobs overrun needs a wider
 * gap, up to the whole request.
 *
 * @param hooks May be NULL.
 * @param count Receives the number of lifts, at most "max-lifts".
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_choose(qbid_steering_t *steering,
                                            qbid_planner_t *planner, double now,
                                            const qbid_steering_hooks_t *hooks,
                                            size_t *count, qbid_error_t *err);

/**
 * Read a lift of the last choice. The most deserving is first.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_lift(const qbid_steering_t *steering,
                                          size_t index, qbid_lift_t *lift,
                                          qbid_error_t *err);

/**
 * Say what the lifts have come to.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_info(const qbid_steering_t *steering,
                                          qbid_steering_info_t *info,
                                          qbid_error_t *err);

/**
 * Save the options, the counts, and the records of jobs and users as bytes.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_save(const qbid_steering_t *steering,
                                          void **bytes, size_t *size,
                                          qbid_error_t *err);

/**
 * Make a handle from saved bytes.
 *
 * @param out Receives the handle. Release it with qbid_steering_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_steering_load(const void *bytes, size_t size,
                                          qbid_steering_t **out,
                                          qbid_error_t *err);

QBID_END_DECLS

#endif
