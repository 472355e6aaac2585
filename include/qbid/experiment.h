/**
 * @file
 * A market experiment: consumers bid for machines with the jobs of one seed.
 *
 * The jobs are generated, a log's, or the host's. A seed gives the same jobs,
 * valuations and owners whatever the mechanism and the strategies, so runs can
 * be compared in pairs. The host calls qbid_experiment_step() until it is done,
 * and then reads records and scores. Experiments may share a workload, and run
 * on different threads.
 *
 * In the "cluster" market a log's own users are the consumers, each with an
 * allowance in proportion to their part of the log.
 */
#ifndef QBID_EXPERIMENT_H
#define QBID_EXPERIMENT_H

#include <qbid/market.h>
#include <qbid/profiler.h>
#include <qbid/site.h>
#include <qbid/state.h>
#include <qbid/strategy.h>
#include <qbid/workload.h>

QBID_BEGIN_DECLS

/** Stands for all the groups of an experiment together. @since 1.1 */
#define QBID_ALL_GROUPS SIZE_MAX

/** One run of a market with its consumers and sellers. @since 1.1 */
typedef struct qbid_experiment qbid_experiment_t;

/**
 * Who and what takes part. Every pointer may be NULL, and a list ends with
 * NULL. The handles, and the list of jobs, are borrowed until the
 * experiment is released.
 *
 * @since 1.1
 */
typedef struct qbid_experiment_setup {
    uint32_t size;         /**< sizeof this record. */
    uint32_t reserved;     /**< 0. */
    const char *mechanism; /**< As for qbid_market_new(). */
    qbid_market_t *market; /**< In its place: a market with no providers. */
    /** A log, whose jobs take the place of generated ones. */
    const qbid_workload_t *workload;
    /** Or a log with its machine and its limits, for the "cluster" market. */
    const qbid_site_t *site;
    /** Or these jobs, which arrive at once, each after its dependencies. */
    const qbid_job_t *const *jobs;
    /** The machines, in place of equal ones that fit every job. */
    const qbid_resource_t *const *providers;
    /** Or the providers of a "cluster" market, among which jobs choose. */
    const qbid_cluster_t *const *clusters;
    /**
     * Groups such as "truth=47,q:epsilon=0.2=2,own=1"; one without a count has
     * the rest of 50. Default: "truth=49,adaptive=1", or with `jobs` one
     * consumer for each strategy that they prefer. In "cluster" the groups
     * share out a log's users, by their numbers, and the default is "adaptive".
     */
    const char *consumers;
    /**
     * The same for the providers, where "posted" just asks a provider's price.
     * Default: what each prefers, or "zip" in "cda" and none in "dlgm".
     */
    const char *sellers;
    /** A strategy for each member that is called "own", consumers first. */
    qbid_strategy_t *const *strategies;
    const char *model;           /**< As for qbid_profiler_new(). */
    qbid_profiler_t *profiler;   /**< In its place: the host's profiler. */
    const qbid_policy_t *policy; /**< Every consumer's rules. */
    /**
     * Options for the handles that the experiment makes: "epsilon=0.2" for any
     * mechanism or consumer that has it, or with "q.", "cda.", "sellers." or
     * "profiler." in front for that one. One that reaches nothing is an error.
     */
    const char *const *settings;
    /** Mechanisms that other runs use: their settings are no error here. */
    const char *const *compared;
    /** What qbid_experiment_save_learners() gave, to go on from. */
    const qbid_bundle_t *learners;
    qbid_time_zone_fn time_zone; /**< For policies and the profiler. */
    void *time_zone_data;        /**< Passed to `time_zone`. */
} qbid_experiment_setup_t;

/** An experiment as a whole. @since 1.1 */
typedef struct qbid_experiment_info {
    uint32_t size;        /**< sizeof this record. */
    uint32_t machines;    /**< The providers. */
    uint32_t consumers;   /**< Those who bid. */
    uint32_t has_sellers; /**< 1 if the sellers set prices in this market. */
    uint64_t jobs;        /**< Those that take part. */
    uint64_t arrived;     /**< Those that have arrived so far. */
    double origin;        /**< The market's time at which it begins. */
    double load; /**< A log's work over what the machines can do; else NAN. */
    double cpus; /**< The processors of a "cluster" market; else NAN. */
    uint64_t too_wide;    /**< A site's jobs that can never run there. */
    uint64_t no_run_time; /**< A log's jobs that have no run time. */
    uint64_t no_request;  /**< Those that lack a requested time they need. */
    uint64_t too_short;   /**< Those below the option "min-runtime". */
    uint64_t too_long;    /**< Those above the option "max-runtime". */
    uint64_t past_count;  /**< Those past the option "count". */
} qbid_experiment_info_t;

/** Consumers or sellers that share a strategy. @since 1.1 */
typedef struct qbid_experiment_group {
    uint32_t size;     /**< sizeof this record. */
    uint32_t sells;    /**< 1 for sellers, 0 for consumers. */
    uint32_t count;    /**< Its members. */
    uint32_t first;    /**< The lowest number among them. */
    const char *label; /**< Such as "q:epsilon=0.2"; lent. */
} qbid_experiment_group_t;

/**
 * A job and what became of it. Times are on the market's clock, and what has
 * not happened is NAN. The texts are lent by the experiment.
 *
 * @since 1.1
 */
typedef struct qbid_experiment_job {
    uint32_t size; /**< sizeof this record. */
    /** A qbid_ending_t value; QBID_CANCELLED also if it was refused. */
    int32_t ending;
    uint32_t consumer;    /**< Its owner, from 0. */
    uint32_t explored;    /**< 1 if its bid was made to learn. */
    uint32_t task;        /**< Which task of its array, from 0. */
    uint32_t tasks;       /**< The tasks of that array, or 1. */
    double release;       /**< When it arrived. */
    double run_time;      /**< The seconds of work that it needs. */
    double declared;      /**< The seconds that it declared. */
    double valuation;     /**< What an hour costs its owner. */
    double bid;           /**< Its last bid, as the market counted it. */
    double start;         /**< When it started. */
    double end;           /**< When it left the market. */
    double paid;          /**< Money, net. */
    double provider;      /**< The number of the machine that ran it. */
    const char *id;       /**< NULL for a generated job. */
    const char *strategy; /**< The label of its owner's group. */
    const char *refusal;  /**< Why it was refused; else NULL. */
    /** How its strategy classed it, with the option "classes"; else NULL. */
    const char *job_class;
} qbid_experiment_job_t;

/**
 * The figures of a group, or of all. Costs are means over the completed jobs.
 * A figure that does not apply is NAN.
 *
 * @since 1.1
 */
typedef struct qbid_experiment_score {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    double jobs;       /**< Those that have arrived. */
    double completed;  /**< Those that ran to their end. */
    double refused;    /**< Those that a strategy or the market turned down. */
    double expired;    /**< Those whose bids ran out. */
    double cancelled;  /**< Those that were given up. */
    double seeds_won;  /**< In a summary: the seeds with a gain above 0. */
    double cost;       /**< `time_cost` plus `paid`. */
    double time_cost;  /**< The valuation for the hours from arrival to end. */
    double paid;       /**< The net payment. */
    double wait;       /**< Seconds in the system, less the run time. */
    double bid_ratio;  /**< The bid over the valuation. */
    double weighted_wait; /**< The valuation times the hours of waiting. */
    double max_wait;      /**< The longest wait, in seconds. */
    double baseline_weighted_wait; /**< In a summary: the baseline's. */
    double baseline_max_wait;      /**< In a summary: the baseline's. */
    /** In a summary: the percentage of the baseline's weighted wait saved. */
    double wait_gain;
    double truth_cost;  /**< In a summary: the baseline's cost. */
    double gain;        /**< In a summary: the percentage of that saved. */
    double time_gain;   /**< The same for `time_cost`. */
    double utilisation; /**< The share of the time that machines were busy. */
    double revenue;     /**< What the providers earned in all. */
    double price;       /**< The same for each busy hour. */
    double profit;      /**< Revenue less cost, for each machine and hour. */
    /** Of forecasts: the smaller of declared and real time over the larger. */
    double accuracy;
    double mean_error;       /**< Of forecasts, in seconds. */
    double request_accuracy; /**< The accuracy of the users' requests. */
} qbid_experiment_score_t;

/**
 * Describe an option of qbid_experiment_new().
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_experiment_option(size_t index,
                                              qbid_option_info_t *info,
                                              qbid_error_t *err);

/**
 * Set up an experiment.
 *
 * @param options May be NULL. Among them are "workload" (which jobs to
 *                generate), "seed", "machines", "durations" and "baseline".
 * @param out     Receives it. Release it with qbid_experiment_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_LIMIT, or
 *         QBID_ERR_FORMAT for jobs or learners that cannot be used.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_experiment_new(const qbid_experiment_setup_t *setup,
                                           const qbid_options_t *options,
                                           qbid_experiment_t **out,
                                           qbid_error_t *err);

/** Release an experiment, but none of the host's handles. @since 1.1 */
QBID_API void qbid_experiment_free(qbid_experiment_t *experiment);

/**
 * Let some more jobs arrive. After the last, run until all have ended.
 *
 * @param jobs How many; SIZE_MAX runs the whole experiment.
 * @return QBID_OK if more are to come, QBID_DONE, or the failure of a strategy,
 *         the market or the profiler. The records so far stay readable after
 *         one, and every later step fails in the same way.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_experiment_step(qbid_experiment_t *experiment,
                                            size_t jobs, qbid_error_t *err);

/**
 * Describe an experiment.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_experiment_info(const qbid_experiment_t *experiment,
                                            qbid_experiment_info_t *info,
                                            qbid_error_t *err);

/**
 * Describe a group. The consumers' groups come first, and then the sellers'.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_experiment_group(const qbid_experiment_t *experiment, size_t index,
                      qbid_experiment_group_t *group, qbid_error_t *err);

/**
 * Read a job's record, in order of arrival.
 *
 * @return QBID_OK, QBID_DONE past the last to arrive, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_experiment_job(const qbid_experiment_t *experiment,
                                           size_t index,
                                           qbid_experiment_job_t *job,
                                           qbid_error_t *err);

/** A column's name, such as "paid"; NULL past the last. @since 1.1 */
QBID_API const char *qbid_experiment_column_name(size_t index);

/**
 * Copy one number of every record.
 *
 * @param name   That of a number in qbid_experiment_job_t, or "refused".
 * @param values Has room for @p count, the number of jobs that have arrived.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_experiment_column(const qbid_experiment_t *experiment, const char *name,
                       double *values, size_t count, qbid_error_t *err);

/**
 * Score a group's jobs or machines so far.
 *
 * @param group As for qbid_experiment_group(), or QBID_ALL_GROUPS.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_experiment_score(const qbid_experiment_t *experiment, size_t group,
                      qbid_experiment_score_t *score, qbid_error_t *err);

/**
 * Give the completed jobs' waits at evenly spaced quantiles, from the shortest
 * to the longest.
 *
 * @param waits Receives @p count, at least 2, in seconds; NAN without jobs.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_experiment_waits(const qbid_experiment_t *experiment, double *waits,
                      size_t count, qbid_error_t *err);

/**
 * Combine the scores of one group over several seeds.
 *
 * @param baselines The same seeds' scores with the option "baseline", for the
 *                  gains. May be NULL.
 * @param stride    sizeof one score.
 * @param mean      Receives the totals of the counts and the means of the rest.
 * @param margin    Receives half of each mean's 95% confidence interval.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_experiment_summarise(
    const qbid_experiment_score_t *scores,
    const qbid_experiment_score_t *baselines, size_t stride, size_t seeds,
    qbid_experiment_score_t *mean, qbid_experiment_score_t *margin,
    qbid_error_t *err);

/**
 * Put the strategies and the profiler that the experiment made into a bundle,
 * under names that begin with the mechanism's.
 *
 * @return As qbid_strategy_save(). After a failure the bundle may hold some.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_experiment_save_learners(const qbid_experiment_t *experiment,
                              qbid_bundle_t *learners, qbid_error_t *err);

QBID_END_DECLS

#endif
