/**
 * @file
 * Scheduling a site's jobs again under a planner, and scoring the waits.
 *
 * A replay submits each job at its logged time, starts what the planner
 * proposes, and ends each job after its logged run time or at its request. The
 * planner and the profiler see only what a real scheduler would know. A job's
 * wait counts from when it became eligible, if the log says so.
 *
 * For a priority rule of your own, call qbid_planner_set_priority_rule() on the
 * planner. A job's key there is its number in the replay.
 */
#ifndef QBID_REPLAY_H
#define QBID_REPLAY_H

#include <qbid/profiler.h>
#include <qbid/sim.h>
#include <qbid/site.h>
#include <qbid/steering.h>

QBID_BEGIN_DECLS

/** One run of a site's jobs under one planner. @since 1.1 */
typedef struct qbid_replay qbid_replay_t;

/** The waits of one planner, over one or more runs. @since 1.1 */
typedef struct qbid_wait_stats qbid_wait_stats_t;

/** How far a replay has come. @since 1.1 */
typedef struct qbid_replay_info {
    uint32_t size;           /**< sizeof this record. */
    uint32_t jobs;           /**< Jobs in all. */
    uint32_t submitted;      /**< Jobs submitted so far. */
    uint32_t refused;        /**< Those of them that the planner refused. */
    uint32_t started;        /**< Those that have started. */
    uint32_t refreshed;      /**< Forecasts that were made again. */
    double next;             /**< When the next step is; INFINITY at the end. */
    char first_refusal[504]; /**< "job 7: not admitted", or "". */
} qbid_replay_info_t;

/** What a replay records of each job. @since 1.1 */
typedef enum qbid_replay_column {
    QBID_REPLAY_RECORD = 0, /**< Its index in the workload. */
    QBID_REPLAY_SUBMIT = 1, /**< When it is submitted. */
    QBID_REPLAY_START = 2,  /**< When it started; NaN if it has not. */
    QBID_REPLAY_END = 3,    /**< When it ends; NaN if it has not started. */
    QBID_REPLAY_CPUS = 4,   /**< Processors that it holds. */
    /** When it enters the queue, and so from when its wait counts. */
    QBID_REPLAY_ELIGIBLE = 5,
    /** 1 if its user had had less than their share at its submit, else 0. */
    QBID_REPLAY_UNDER_SHARE = 6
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
    QBID_LEAST_SATISFIED = 6,
    QBID_BY_PARTITION = 7, /**< As the log names them. */
    /**
     * The jobs whose users were under their share, and the others. It goes by
     * the log's own schedule, so each planner has the same jobs in each group.
     */
    QBID_BY_SHARE = 8,
    /** The jobs that no inference has used, and their 90th percentile. */
    QBID_HELD_OUT = 9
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

/** How a host forecasts by itself. Either function may be NULL. @since 1.1 */
typedef struct qbid_replay_hooks {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    void *data;        /**< Passed to each function. */
    /**
     * Is called at each submit, and may replace the forecast: the profiler's,
     * or else the request. `key` is the job's number, and its planner's key.
     */
    void (*submitted)(uint64_t key, const qbid_job_t *job, double now,
                      qbid_forecast_t *forecast, void *data);
    /** Is called once for each job that has ended. */
    void (*ended)(uint64_t key, const qbid_outcome_t *outcome, void *data);
} qbid_replay_hooks_t;

/** Whether a model of a site can stand for the site. @since 1.1 */
typedef enum qbid_trust_verdict {
    QBID_TRUST_UNKNOWN = 0, /**< The log has no waits to judge by. */
    /** Its mean wait is within a factor of 2, also on the held-out jobs. */
    QBID_TRUST_CLOSE = 1,
    QBID_TRUST_FAR = 2 /**< It is not. */
} qbid_trust_verdict_t;

/** Bits for what may set a model apart from its log. @since 1.1 */
typedef enum qbid_cause {
    QBID_CAUSE_FEW_USERS = 1 << 0, /**< Most of the gap is one user's. */
    QBID_CAUSE_HOLDS = 1 << 1,     /**< The log has no eligible times. */
    QBID_CAUSE_SIZE = 1 << 2,      /**< The machine's size is inferred. */
    QBID_CAUSE_NODES = 1 << 3,     /**< The model has no nodes. */
    QBID_CAUSE_POLICY = 1 << 4,    /**< It may lack limits or reservations. */
    QBID_CAUSE_LEFT_OUT = 1 << 5,  /**< Many jobs were left out. */
    QBID_CAUSE_OVERLOAD = 1 << 6,  /**< The site had more room than it has. */
    QBID_CAUSE_DRIFT = 1 << 7      /**< The site changed during the log. */
} qbid_cause_t;

/** How close a model of a site is to the site's log. @since 1.1 */
typedef struct qbid_trust {
    uint32_t size;   /**< sizeof this record. */
    int32_t verdict; /**< A qbid_trust_verdict_t value. */
    uint32_t causes; /**< qbid_cause_t bits; 0 unless it is far. */
    uint32_t user;   /**< With QBID_CAUSE_FEW_USERS, that user's number. */
    double ratio;    /**< The model's mean wait over the log's; NaN if none. */
    double held_out_ratio; /**< The same for QBID_HELD_OUT. */
} qbid_trust_t;

/**
 * Create a replay. The planner and the profiler must last for as
 * long as it takes steps, and the site until it is released.
 *
 * @param planner  An empty one, as from qbid_site_planner(). NULL gives the
 *                 log's own schedule, which needs no steps.
 * @param profiler Gives the forecasts, and learns. NULL goes by requests.
 * @param options  "shake" delays each submit by up to a minute,
 *                 "simulate-users" gives users wishes, and "seed" decides both.
 *                 "clairvoyant" makes each forecast the true run time.
 *                 "refresh=false" keeps each forecast as it was at submit.
 *                 "as-requested" gives jobs only the processors that they asked
 *                 for. "keep-nodes=false" does not record where jobs ran.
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

/**
 * Let the host's own code forecast.
 *
 * @param hooks Copied.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_set_hooks(qbid_replay_t *replay,
                                             const qbid_replay_hooks_t *hooks,
                                             qbid_error_t *err);

/**
 * Put a steering service beside a "site" planner, before the first step. Its
 * lifts reach the planner as site factors.
 *
 * @param steering It must last for as long as the replay takes steps.
 * @param interval Seconds between its choices, above 0.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_replay_set_steering(qbid_replay_t *replay,
                                                qbid_steering_t *steering,
                                                double interval,
                                                qbid_error_t *err);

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
 * The nodes on which a job has started.
 *
 * @param count Receives how many: 0 in a pool, or if it has not started.
 * @return Their numbers in the site's cluster, lent until the next step.
 * @since 1.1
 */
QBID_API const uint32_t *qbid_replay_nodes(const qbid_replay_t *replay,
                                           size_t job, size_t *count);

/**
 * Create the waits of no run yet. The site must outlive them.
 *
 * @param out Receives the waits. Release them with qbid_wait_stats_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_wait_stats_new(const qbid_site_t *site,
                                           qbid_wait_stats_t **out,
                                           qbid_error_t *err);

/** Release waits. @since 1.1 */
QBID_API void qbid_wait_stats_free(qbid_wait_stats_t *waits);

/**
 * Score the jobs that a replay has started, as one more run. The replay is of
 * the same site, or of a site with the same original.
 *
 * @param run Receives the figures of all jobs in this run alone. May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_wait_stats_add(qbid_wait_stats_t *waits,
                                           const qbid_replay_t *replay,
                                           qbid_wait_group_t *run,
                                           qbid_error_t *err);

/** A group, lent for as long as the waits are; NULL past the last. @since 1.1
 */
QBID_API const qbid_wait_group_t *
qbid_wait_stats_group(const qbid_wait_stats_t *waits, qbid_grouping_t grouping,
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
QBID_API qbid_status_t qbid_wait_stats_compare(
    const qbid_wait_stats_t *before, const qbid_wait_stats_t *after,
    qbid_grouping_t grouping, qbid_wait_change_t *changes, size_t stride,
    size_t capacity, size_t *count, qbid_error_t *err);

/**
 * Judge a model of a site by the site's log.
 *
 * @param logged The waits of a replay without a planner.
 * @param model  Those of the "site" planner, at the same site.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_wait_stats_trust(const qbid_wait_stats_t *logged,
                                             const qbid_wait_stats_t *model,
                                             qbid_trust_t *trust,
                                             qbid_error_t *err);

/** Judge the mean wait of one group, as qbid_wait_stats_trust() does.
 * @since 1.1 */
QBID_API qbid_trust_verdict_t qbid_wait_verdict(const qbid_wait_group_t *logged,
                                                const qbid_wait_group_t *model);

/** A sentence about one cause; NULL if there is no such one. @since 1.1 */
QBID_API const char *qbid_cause_text(qbid_cause_t cause);

QBID_END_DECLS

#endif
