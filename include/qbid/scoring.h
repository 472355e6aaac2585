/**
 * @file
 * Replaying a log through a profiler or a learner of waits, and scoring its
 * forecasts. No forecast sees an outcome before its time.
 */
#ifndef QBID_SCORING_H
#define QBID_SCORING_H

#include <qbid/profiler.h>
#include <qbid/wait.h>
#include <qbid/workload.h>

QBID_BEGIN_DECLS

/** The quantiles that are checked: 0.05, 0.10 and so on to 0.95. @since 1.1 */
#define QBID_SCORING_LEVELS 19

/** One replay of a workload through a profiler. @since 1.1 */
typedef struct qbid_scoring qbid_scoring_t;

/** What is recorded of each scored job, in seconds or bytes. @since 1.1 */
typedef enum qbid_scoring_column {
    QBID_SCORING_REQUESTED = 0, /**< What it asked for; NAN if nothing. */
    QBID_SCORING_ACTUAL = 1,    /**< What it used, at most its request. */
    QBID_SCORING_PREDICTED = 2, /**< The forecast's estimate. */
    QBID_SCORING_BOUND = 3,     /**< The forecast's bound. */
    QBID_SCORING_CPU_TIME = 4,  /**< The estimate of its processor seconds. */
    /** Of waits only: the wait in a plan by run-time forecasts. */
    QBID_SCORING_PLANNED = 5,
    /** The wait in a plan in which every job uses its request. */
    QBID_SCORING_PLANNED_BY_REQUESTS = 6,
    /** The wait of the user's job that started last; 0 if there is none. */
    QBID_SCORING_LAST_WAIT = 7
} qbid_scoring_column_t;

/** What became of the records that were taken so far. @since 1.1 */
typedef struct qbid_scoring_info {
    uint32_t size;         /**< sizeof this record. */
    uint32_t reserved;     /**< 0. */
    uint64_t scored;       /**< Forecast and scored. */
    uint64_t no_request;   /**< Left out by "requested-only". */
    uint64_t unfinished;   /**< Still waiting or running. */
    uint64_t never_ran;    /**< With no run time above 0. */
    uint64_t not_measured; /**< With no used memory or start to score. */
    /** Learned, but submitted before an end of its user in an earlier log. */
    uint64_t late;
    uint64_t resumed;   /**< Learned, but forecast in an earlier log. */
    uint64_t repeated;  /**< Known to the profiler already. */
    uint64_t too_old;   /**< Older than the profiler's "window". */
    uint64_t forgotten; /**< Pushed out of the profiler before their end. */
    /** The scored jobs within each quantile, with the option "calibrate". */
    uint64_t within[QBID_SCORING_LEVELS];
} qbid_scoring_info_t;

/** Means over some scored jobs. A mean over no jobs is NAN. @since 1.1 */
typedef struct qbid_score {
    uint32_t size;   /**< sizeof this record. */
    uint32_t jobs;   /**< How many there are. */
    double accuracy; /**< The smaller of estimate and actual over the larger. */
    double mean_error; /**< The distance between those two. */
    double coverage;   /**< The share of the jobs that kept to their bound. */
    double tightness;  /**< The bound over the request, where there is one. */
    double request_accuracy; /**< The accuracy of those requests. */
    double cpu_accuracy;     /**< That of the CPU time, where it is logged. */
    /** The share of the used processor or byte seconds in the covered jobs. */
    double usage_coverage;
    /** The bounds' processor or byte seconds, as a share of the requests'. */
    double held;
} qbid_score_t;

/**
 * Prepare a replay. The workload and the profiler are borrowed while it lives.
 *
 * @param options "target" is "runtime" or "memory", and "at" is "submit" or
 *                "start". "requested-only" leaves out the jobs with no request
 *                for the target, and "calibrate" checks the quantiles. NULL
 *                selects the first words, and neither switch.
 * @param out     Receives the replay. Release it with qbid_scoring_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_scoring_new(const qbid_workload_t *workload,
                                        qbid_profiler_t *profiler,
                                        const qbid_options_t *options,
                                        qbid_scoring_t **out,
                                        qbid_error_t *err);

/**
 * Prepare a replay of a log's real starts, which forecasts each job's wait at
 * its submit. The workload and the learner are borrowed while it lives.
 *
 * A profiler and a planner of its own follow the log, and give the hints. The
 * actual wait is the start less the submit. In a score, a wait or an estimate
 * counts as at least the learner's "resolution". Jobs that were submitted no
 * later than the last one that the learner knows are left out as repeated. The
 * replay uses keys from 2^63 on, and its last step frees them all.
 *
 * @param options "requested-only" and "calibrate", as for qbid_scoring_new().
 * @param out     Receives the replay. Release it with qbid_scoring_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_scoring_new_waits(const qbid_workload_t *workload,
                                              qbid_waits_t *waits,
                                              const qbid_options_t *options,
                                              qbid_scoring_t **out,
                                              qbid_error_t *err);

/** Release a replay, but not its workload or profiler. @since 1.1 */
QBID_API void qbid_scoring_free(qbid_scoring_t *scoring);

/**
 * Replay the next @p jobs records, or all that are left. The outcomes after the
 * last submit stay held back in the profiler, as qbid_profiler_replay() says.
 *
 * @return QBID_OK if records are left, QBID_DONE, QBID_ERR_INVALID, or
 *         QBID_ERR_NOMEM, after which another step goes on from that record.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_scoring_step(qbid_scoring_t *scoring, size_t jobs,
                                         qbid_error_t *err);

/**
 * Lend a column. It has a value for each job of the workload, which is NAN if
 * the job was not scored. NULL if there is no such column.
 *
 * @since 1.1
 */
QBID_API const double *qbid_scoring_column(const qbid_scoring_t *scoring,
                                           qbid_scoring_column_t column);

/**
 * Score some jobs, such as one user's. Those that were not scored are left out.
 *
 * @param jobs Their @p count indices in the workload, or NULL for all.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_scoring_score(const qbid_scoring_t *scoring,
                                          const uint32_t *jobs, size_t count,
                                          qbid_score_t *score,
                                          qbid_error_t *err);

/**
 * As qbid_scoring_score(), with another column in place of the estimates, such
 * as QBID_SCORING_LAST_WAIT.
 *
 * @since 1.1
 */
QBID_API qbid_status_t qbid_scoring_score_column(
    const qbid_scoring_t *scoring, qbid_scoring_column_t column,
    const uint32_t *jobs, size_t count, qbid_score_t *score, qbid_error_t *err);

/**
 * Count the records.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_scoring_info(const qbid_scoring_t *scoring,
                                         qbid_scoring_info_t *info,
                                         qbid_error_t *err);

QBID_END_DECLS

#endif
