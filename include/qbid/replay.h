/**
 * @file
 * Scheduling a site's jobs again under a planner, and scoring the waits.
 *
 * A replay submits each job at its logged time, starts what the planner
 * proposes, and ends each job after its logged run time or at its request. The
 * planner and the profiler see only what a real scheduler would know.
 */
#ifndef QBID_REPLAY_H
#define QBID_REPLAY_H

#include <qbid/profiler.h>
#include <qbid/sim.h>
#include <qbid/site.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One run of a site's jobs under one planner. @since 1.1 */
typedef struct qbid_replay qbid_replay_t;

/** The waits of one planner, over one or more runs. @since 1.1 */
typedef struct qbid_waits qbid_waits_t;

/** How far a replay has come. @since 1.1 */
typedef struct qbid_replay_info {
    uint32_t size;           /**< sizeof this record. */
    uint32_t jobs;           /**< Jobs in all. */
    uint32_t submitted;      /**< Jobs submitted so far. */
    uint32_t refused;        /**< Those of them that the planner refused. */
    double next;             /**< When the next step is; INFINITY at the end. */
    char first_refusal[504]; /**< "job 7: not admitted", or "". */
} qbid_replay_info_t;

/** What a replay records of each job. @since 1.1 */
typedef enum qbid_replay_column {
    QBID_REPLAY_RECORD = 0, /**< Its index in the workload. */
    QBID_REPLAY_SUBMIT = 1, /**< When it is submitted. */
    QBID_REPLAY_START = 2,  /**< When it started; NaN if it has not. */
    QBID_REPLAY_END = 3,    /**< When it ends; NaN if it has not started. */
    QBID_REPLAY_CPUS = 4    /**< Processors that it holds. */
} qbid_replay_column_t;

/** Ways to divide the jobs into groups. @since 1.1 */
typedef enum qbid_grouping {
    QBID_ALL_JOBS = 0,    /**< One group. */
    QBID_BY_USER = 1,     /**< In the workload's order of users. */
    QBID_BY_CPUS = 2,     /**< 1, 2-4, 5-16 processors, and so on. */
    QBID_BY_RUN_TIME = 3, /**< From "up to 1 min" to "over 24 h". */
    /** The 50th, 90th, 95th, 99th, 99.9th and 100th of each figure. */
    QBID_BY_PERCENTILE = 4,
    /** Counts the jobs that waited more than 1 s, 1.41 s, 2 s, and so on. */
    QBID_WAITED_BEYOND = 5,
    /** The satisfaction of the least satisfied tenth of users, and of jobs. */
    QBID_LEAST_SATISFIED = 6
} qbid_grouping_t;

/** A group's figures. Each sample has one value from each run. @since 1.1 */
typedef struct qbid_wait_group {
    uint32_t size;    /**< sizeof this record. */
    uint32_t index;   /**< Its place in the grouping. */
    const char *name; /**< Lent for as long as the waits are. */
    double limit;     /**< Its most processors or seconds, or its percentile. */
    double longest;   /**< The longest wait of any run; NaN if none. */
    qbid_sample_t jobs; /**< Jobs that started. */
    qbid_sample_t wait; /**< Their mean wait, in seconds. */
    /** Their mean of max(1, (wait + run) / max(run, 10 s)). */
    qbid_sample_t slowdown;
    qbid_sample_t satisfaction; /**< Their simulated users', in [0, 1]. */
} qbid_wait_group_t;

/** How one group's wait differs between two planners. @since 1.1 */
typedef struct qbid_wait_change {
    uint32_t size; /**< sizeof this record. */
    /** -1 if it falls by more than 5% and a minute, 1 if it rises so, or 0. */
    int32_t direction;
    const qbid_wait_group_t *before; /**< Lent by the first waits. */
    const qbid_wait_group_t *after;  /**< Lent by the second. */
} qbid_wait_change_t;

/**
 * Create a replay. The planner and the profiler must last for as
 * long as it takes steps, and the site until it is released.
 *
 * @param planner  An empty one, as from qbid_site_planner(). NULL gives the
 *                 log's own schedule, which needs no steps.
 * @param profiler Gives the forecasts, and learns. NULL goes by requests.
 * @param options  "shake" delays each submit by 0 to 59 s, "simulate-users"
 *                 gives users wishes, and "seed" decides both. "clairvoyant"
 *                 makes each forecast the true run time.
 * @param out      Receives the replay. Release it with qbid_replay_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_new(const qbid_site_t *site,
                                       qbid_planner_t *planner,
                                       qbid_profiler_t *profiler,
                                       const qbid_options_t *options,
                                       qbid_replay_t **out, qbid_error_t *err);

/** Release a replay. @since 1.1 */
QBID_API void qbid_replay_free(qbid_replay_t *replay);

/** Give the planner, the profiler and the users a time zone. @since 1.1 */
QBID_API void qbid_replay_set_time_zone(qbid_replay_t *replay,
                                        qbid_time_zone_fn zone, void *data);

/**
 * Go on to the next moment: end and submit the jobs that are due, then plan.
 * After a failure, another call goes on from where it stopped.
 *
 * @return QBID_OK, QBID_DONE if nothing is left to happen, or the failure of
 *         the planner or the profiler.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_step(qbid_replay_t *replay,
                                        qbid_error_t *err);

/**
 * Take every step up to a time, or with INFINITY to the end.
 *
 * @return QBID_OK, or a failure as qbid_replay_step().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_run(qbid_replay_t *replay, double until,
                                       qbid_error_t *err);

/**
 * Say how far a replay has come.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_info(const qbid_replay_t *replay,
                                        qbid_replay_info_t *info,
                                        qbid_error_t *err);

/**
 * Read one column of @p count jobs, from job @p first, in the log's order.
 *
 * @return QBID_OK, or QBID_ERR_INVALID past the last job.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_column(const qbid_replay_t *replay,
                                          qbid_replay_column_t column,
                                          size_t first, size_t count,
                                          double *values, qbid_error_t *err);

/**
 * Create the waits of no run yet. The site must outlive them.
 *
 * @param out Receives the waits. Release them with qbid_waits_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_new(const qbid_site_t *site,
                                      qbid_waits_t **out, qbid_error_t *err);

/** Release waits. @since 1.1 */
QBID_API void qbid_waits_free(qbid_waits_t *waits);

/**
 * Score the jobs that a replay of the same site has started, as one more run.
 *
 * @param run Receives the figures of all jobs in this run alone. May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_add(qbid_waits_t *waits,
                                      const qbid_replay_t *replay,
                                      qbid_wait_group_t *run,
                                      qbid_error_t *err);

/** A group, lent for as long as the waits are; NULL past the last. @since 1.1
 */
QBID_API const qbid_wait_group_t *qbid_waits_group(const qbid_waits_t *waits,
                                                   qbid_grouping_t grouping,
                                                   size_t index);

/**
 * Compare the groups in which both planners started jobs. Users come in order
 * of their gain, the greatest first.
 *
 * @param changes An array of @p capacity records, @p stride bytes apart.
 * @param count   Receives how many there are, which may exceed the capacity.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_compare(const qbid_waits_t *before,
                                          const qbid_waits_t *after,
                                          qbid_grouping_t grouping,
                                          qbid_wait_change_t *changes,
                                          size_t stride, size_t capacity,
                                          size_t *count, qbid_error_t *err);

#ifdef __cplusplus
}
#endif

#endif
