/**
 * @file
 * A planner's jobs: changing them, and asking where and when they will run.
 *
 * An array of n tasks that is submitted under a key also takes the n keys after
 * it, one for each task. Plans propose the tasks' keys. A call that changes a
 * waiting job takes a task's key for that task, or the array's own key for all
 * of its waiting tasks.
 *
 * Unless it says otherwise, a call here returns QBID_OK, QBID_ERR_INVALID,
 * QBID_ERR_NOMEM, QBID_ERR_NOT_FOUND for an unknown key or name, or
 * QBID_ERR_REFUSED if it needs a waiting job and the job runs, or the reverse.
 */
#ifndef QBID_QUEUE_H
#define QBID_QUEUE_H

#include <qbid/planner.h>

QBID_BEGIN_DECLS

/** Why a job does not start now. @since 1.1 */
typedef enum qbid_reason {
    QBID_REASON_NONE = 0,       /**< It can start now. */
    QBID_REASON_RUNNING = 1,    /**< It has started. */
    QBID_REASON_RESOURCES = 2,  /**< What it needs is in use. */
    QBID_REASON_PRIORITY = 3,   /**< It would delay a job that is ahead. */
    QBID_REASON_LIMIT = 4,      /**< It would pass a limit. */
    QBID_REASON_THROTTLE = 5,   /**< Enough tasks of its array are running. */
    QBID_REASON_DEPENDENCY = 6, /**< A job that it waits for has not ended. */
    /** A job that it waits for has ended in the wrong way. Cancel it. */
    QBID_REASON_DEPENDENCY_FAILED = 7,
    QBID_REASON_HELD = 8,           /**< The host holds it. */
    QBID_REASON_EARLIEST_START = 9, /**< Its time has not come. */
    QBID_REASON_DEFERRED = 10,      /**< The host has said "not now". */
    /** Too little is in service, or its partition is down. */
    QBID_REASON_UNAVAILABLE = 11,
    /** It would run into a reservation, or its own is not open. */
    QBID_REASON_RESERVATION = 12,
    QBID_REASON_ENERGY = 13 /**< The store must recharge first. */
} qbid_reason_t;

/** A job, or some waiting tasks of an array, in a planner. @since 1.1 */
typedef struct qbid_queued {
    uint32_t size;  /**< sizeof this record. */
    int32_t reason; /**< A qbid_reason_t value. */
    uint64_t key;   /**< Its key, or that of the first of the tasks. */
    uint64_t array; /**< The key of its array, or else its own. */
    uint32_t tasks; /**< How many keys from `key` on it stands for. */
    uint32_t nodes; /**< Those that it has, or the fewest that it needs. */
    /** Its QBID_JOB_ID. The texts are lent, and are "" if unknown. */
    const char *id;
    const char *user;      /**< Its owner. */
    const char *account;   /**< Its QBID_JOB_PROJECT. */
    const char *partition; /**< Where it runs, or the first where it may. */
    double cpus;           /**< Its processors. */
    /** Its share of its dominant resource, times the cluster's processors. */
    double width;
    double request;  /**< Its requested seconds; INFINITY for none. */
    double run_time; /**< The estimate of its forecast, in seconds. */
    double submit;   /**< When it was submitted. */
    double eligible; /**< When its age began; INFINITY if it has not. */
    double priority; /**< The host's number, or the site planner's; else 0. */
    double start;    /**< Its start, true or expected; INFINITY if unknown. */
    double end;      /**< Its expected end; INFINITY if unknown. */
} qbid_queued_t;

/** When a job should start. A time is INFINITY if unknown. @since 1.1 */
typedef struct qbid_start_estimate {
    uint32_t size;  /**< sizeof this record. */
    int32_t reason; /**< A qbid_reason_t value. */
    double start;   /**< Behind the jobs that are ahead, by forecasts. */
    double start_by_requests; /**< The same if every job uses its request. */
    double alone;             /**< If no other job waited, by forecasts. */
    double alone_by_requests; /**< The same by requests. */
    double jobs_ahead;        /**< Waiting jobs that go before it. */
    /** Their widths times their expected run times, in processor seconds. */
    double work_ahead;
    double width; /**< As in qbid_queued_t. */
} qbid_start_estimate_t;

/**
 * The host's rule for the order of the queue. It must not call the planner.
 *
 * @param job A waiting job. Its reason, start and end are not filled in.
 * @return Its priority: the highest goes first. NaN counts as 0.
 * @since 1.1
 */
typedef double (*qbid_priority_fn)(const qbid_queued_t *job, double now,
                                   void *data);

/**
 * Asks a host that places jobs itself whether one fits, beside those to which
 * it has said yes in the same plan. A job that gets a yes is proposed. One that
 * gets a no holds up no other. It must not call the planner.
 *
 * @param nodes The numbers of the nodes that the planner chose; none in a pool.
 * @since 1.1
 */
typedef bool (*qbid_fit_fn)(uint64_t key, const uint32_t *nodes, size_t count,
                            void *data);

/** A few fixed words for a reason, such as "limit". Never NULL. @since 1.1 */
QBID_API const char *qbid_reason_text(qbid_reason_t reason);

/**
 * The nodes of a job that runs, or that the last plan proposed.
 *
 * @param count Receives how many there are: 0 in a pool or for another job.
 * @return Their numbers in qbid_planner_cluster(), lent until the next plan or
 *         the job's end.
 * @since 1.1
 */
QBID_API const uint32_t *qbid_planner_nodes(const qbid_planner_t *planner,
                                            uint64_t key, size_t *count);

/**
 * How much of a resource such a job takes on one of its nodes; 0 if none.
 *
 * @param index A position in the result of qbid_planner_nodes().
 * @since 1.1
 */
QBID_API double qbid_planner_node_share(const qbid_planner_t *planner,
                                        uint64_t key, size_t index,
                                        const char *resource);

/**
 * The partition of such a job; "" if there is none. Never NULL.
 *
 * @since 1.1
 */
QBID_API const char *qbid_planner_partition(const qbid_planner_t *planner,
                                            uint64_t key);

/**
 * Whether the last plan proposed a job although one that is ahead of it and
 * could use the same nodes must wait.
 *
 * @since 1.1
 */
QBID_API bool qbid_planner_is_backfilled(const qbid_planner_t *planner,
                                         uint64_t key);

/**
 * Report that a job has started on nodes of the host's choice, whether or not
 * it fits there.
 *
 * @param nodes A host list. NULL is as qbid_planner_start().
 * @param cpus  The job's processors on each of them, or NULL to divide them
 *              as evenly as they fit.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_start_on(qbid_planner_t *planner,
                                             uint64_t key, const char *nodes,
                                             const double *cpus, double now,
                                             qbid_error_t *err);

/**
 * Put back a job or a task that is already running, as after a restart. No
 * policy, limit, feature, reservation or dependency can refuse it.
 *
 * @param start Its true start.
 * @param nodes As for qbid_planner_start_on(), as is @p cpus.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_restore(qbid_planner_t *planner,
                                            uint64_t key, const qbid_job_t *job,
                                            const qbid_forecast_t *forecast,
                                            double start, const char *nodes,
                                            const double *cpus,
                                            qbid_error_t *err);

/**
 * Report that a running job has failed. It is as qbid_planner_finish(), except
 * to the jobs that wait for its success or its failure.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_fail(qbid_planner_t *planner, uint64_t key,
                                         double now, qbid_error_t *err);

/**
 * Report the end of a job that this planner does not hold, for the jobs that
 * depend on it now or later.
 *
 * @param id        Its QBID_JOB_ID. It is refused if a job here has it.
 * @param completed Whether it succeeded.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_end_outside(qbid_planner_t *planner,
                                                const char *id, bool completed,
                                                double now, qbid_error_t *err);

/**
 * Put a running job back in the queue. It keeps its age, and the jobs that
 * depend on it go on waiting.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_requeue(qbid_planner_t *planner,
                                            uint64_t key, double now,
                                            qbid_error_t *err);

/** Keep a waiting job from starting until it is released. @since 1.1 */
QBID_API qbid_status_t qbid_planner_hold(qbid_planner_t *planner, uint64_t key,
                                         double now, qbid_error_t *err);

/**
 * End a hold, or a "not now". Time on hold does not add to a job's age.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_release(qbid_planner_t *planner,
                                            uint64_t key, double now,
                                            qbid_error_t *err);

/**
 * Say "not now" for a waiting job. It keeps its age, and holds up no other.
 * Plan again to fill the room that it leaves.
 *
 * @param until When to consider it again. With INFINITY, that is when a job
 *              next ends or the cluster changes.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_defer(qbid_planner_t *planner, uint64_t key,
                                          double until, qbid_error_t *err);

/**
 * Replace the description of a waiting job. It keeps its age, its identifier,
 * its number of tasks and what the host has set. Of a running job, only the
 * requested time and the forecast change. A single task keeps the dependencies
 * and the throttle of its array.
 *
 * @param forecast As for qbid_planner_submit().
 * @return As qbid_planner_submit(), or QBID_ERR_NOT_FOUND.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_change(qbid_planner_t *planner,
                                           uint64_t key, const qbid_job_t *job,
                                           const qbid_forecast_t *forecast,
                                           double now, qbid_error_t *err);

/** Replace the forecast of a waiting or running job. @since 1.1 */
QBID_API qbid_status_t
qbid_planner_set_forecast(qbid_planner_t *planner, uint64_t key,
                          const qbid_forecast_t *forecast, qbid_error_t *err);

/**
 * Give a job the host's own priority, in place of a policy's. The highest goes
 * first, until another job is overdue. Equals go in the planner's own order.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_priority(qbid_planner_t *planner,
                                                 uint64_t key, double priority,
                                                 qbid_error_t *err);

/**
 * Weigh a job, as a bid does: a weight of 2 ranks it as if it were half as
 * long. Overdue jobs still go first. "easy", "easy++" and "site" ignore it.
 *
 * @param weight Above 0. It is 1 at first.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_weight(qbid_planner_t *planner,
                                               uint64_t key, double weight,
                                               qbid_error_t *err);

/**
 * Set the points that the "site" planner adds to a job's priority.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_set_site_factor(qbid_planner_t *planner,
                                                    uint64_t key, double points,
                                                    qbid_error_t *err);

/**
 * Let a function set the priorities. It is asked about each job that arrives or
 * changes, and about all waiting jobs at the next plan and then once in each
 * "priority-period". A clone keeps the function; saved state does not.
 *
 * @param rule NULL stops the asking.
 * @param data Passed to @p rule; it must outlive the planner.
 * @since 1.1
 */
QBID_API void qbid_planner_set_priority_rule(qbid_planner_t *planner,
                                             qbid_priority_fn rule, void *data);

/**
 * Let a function turn down proposals. It is kept as a priority rule is.
 *
 * @param fits NULL stops the asking.
 * @since 1.1
 */
QBID_API void qbid_planner_set_fit_check(qbid_planner_t *planner,
                                         qbid_fit_fn fits, void *data);

/**
 * List all that a planner holds: the jobs that may start, in the queue's order;
 * then those that may not yet; and then the running ones. Each has its expected
 * start and its reason for waiting.
 *
 * @param jobs     Receives the first @p capacity of them. May be NULL if that
 *                 is 0.
 * @param stride   sizeof a record in @p jobs.
 * @param count    Receives how many there are in all.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_list(qbid_planner_t *planner, double now,
                                         qbid_queued_t *jobs, size_t stride,
                                         size_t capacity, size_t *count,
                                         qbid_error_t *err);

/**
 * Estimate the start of one job. It is much quicker than a list, and rougher
 * for a job that is far down the queue. No plan changes because of it.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_estimate(qbid_planner_t *planner,
                                             uint64_t key, double now,
                                             qbid_start_estimate_t *estimate,
                                             qbid_error_t *err);

/**
 * Estimate the start of a job if it were submitted now. Its dependencies are
 * left out.
 *
 * @param forecast As for qbid_planner_submit().
 * @param weight   As for qbid_planner_set_weight(); 1 for none.
 * @return As qbid_planner_submit().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_estimate_new(
    qbid_planner_t *planner, const qbid_job_t *job,
    const qbid_forecast_t *forecast, double weight, double now,
    qbid_start_estimate_t *estimate, qbid_error_t *err);

/**
 * A user's fair-share factor in an account, as of the last plan:
 * from 1 for the user who goes first down to nearly 0 (Slurm's Fair Tree). It
 * is 1 for a user who is not known, and without fair share.
 *
 * @param account NULL or "" for jobs that name none.
 * @since 1.1
 */
QBID_API double qbid_planner_fair_share(const qbid_planner_t *planner,
                                        const char *user, const char *account);

/**
 * Charge a user for use that the planner has not seen, such as that from before
 * it was created.
 *
 * @param usage Processor seconds, which decay from @p time on.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_planner_add_usage(qbid_planner_t *planner,
                                              const char *user,
                                              const char *account, double usage,
                                              double time, qbid_error_t *err);

QBID_END_DECLS

#endif
