/**
 * @file
 * Forecasts of how long a job will wait, learned from a site's real starts
 * under whatever scheduler it has.
 *
 * A host reports each job's submit, start and end under a key of its own. It
 * may then ask about a job that waits, or about one that is not yet submitted.
 * A forecast holds the seconds from now until the start: read it with
 * qbid_forecast_estimate(), qbid_forecast_bound() and qbid_forecast_quantile().
 * About 90% of jobs start within their bound.
 *
 * Report a job when it becomes eligible, since a hold or a dependency says
 * nothing about the queue. Report each task of an array as a job.
 */
#ifndef QBID_WAIT_H
#define QBID_WAIT_H

#include <qbid/forecast.h>
#include <qbid/job.h>
#include <qbid/options.h>

QBID_BEGIN_DECLS

/** A learner of the waits in one site's queue. @since 1.1 */
typedef struct qbid_waits qbid_waits_t;

/**
 * What a host expects of a job. Each figure is optional, but the same ones
 * should be given for every job. The starts are those that
 * qbid_planner_estimate() gives, or the scheduler's own; INFINITY is unknown.
 * Begin with QBID_WAIT_HINTS.
 *
 * @since 1.1
 */
typedef struct qbid_wait_hints {
    uint32_t size;     /**< sizeof this record. */
    uint32_t reserved; /**< 0. */
    /** Seconds that it should run; 0 stands for its requested time. */
    double run_time;
    double start;             /**< Behind the jobs ahead of it, by forecasts. */
    double start_by_requests; /**< The same if every job uses its request. */
    double alone;             /**< If no other job waited, by forecasts. */
    double alone_by_requests; /**< The same by requests. */
} qbid_wait_hints_t;

/** Initialises hints that say nothing. It needs <math.h>. @since 1.1 */
#define QBID_WAIT_HINTS                                                \
    {                                                                  \
        sizeof(qbid_wait_hints_t), 0, 0, INFINITY, INFINITY, INFINITY, \
            INFINITY                                                   \
    }

/** What a learner of waits holds, and how it is doing. @since 1.1 */
typedef struct qbid_waits_info {
    uint32_t size;      /**< sizeof this record. */
    uint32_t reserved;  /**< 0. */
    uint64_t waiting;   /**< Jobs that wait now. */
    uint64_t running;   /**< Jobs that run now. */
    uint64_t started;   /**< Jobs that it has seen start, over its life. */
    uint64_t covered;   /**< Those that did so within their first bound. */
    uint64_t forgotten; /**< Jobs pushed out by "max-jobs" or "job-lifetime". */
    double resolution;  /**< The option of that name. */
} qbid_waits_info_t;

/**
 * Describe one of the options that qbid_waits_new() takes.
 *
 * @return QBID_OK, QBID_DONE past the last option, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_option(size_t index, qbid_option_info_t *info,
                                         qbid_error_t *err);

/**
 * Create a learner that knows nothing yet.
 *
 * @param options See qbid_waits_option(). NULL selects the defaults.
 * @param out     Receives the learner. Release it with qbid_waits_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_UNSUPPORTED
 *         for a "kernel" that this processor cannot run.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_new(const qbid_options_t *options,
                                      qbid_waits_t **out, qbid_error_t *err);

/** Release a learner. @since 1.1 */
QBID_API void qbid_waits_free(qbid_waits_t *waits);

/**
 * Give the local time zone, since queues keep local hours. It is not saved.
 *
 * @param zone NULL for UTC. Every thread that predicts calls it.
 * @param data Passed to @p zone.
 * @since 1.1
 */
QBID_API void qbid_waits_set_time_zone(qbid_waits_t *waits,
                                       qbid_time_zone_fn zone, void *data);

/**
 * Report that a job has joined the queue, and forecast its wait.
 *
 * @param key      Any number that no other waiting or running job has.
 * @param hints    May be NULL.
 * @param now      When it joined. A host that polls may give a past time.
 * @param forecast Receives the forecast. May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_REFUSED if
 *         the key is in use.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_submit(qbid_waits_t *waits, uint64_t key,
                                         const qbid_job_t *job,
                                         const qbid_wait_hints_t *hints,
                                         double now, qbid_forecast_t *forecast,
                                         qbid_error_t *err);

/**
 * Report that a job has started, and learn from its wait.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND, or QBID_ERR_REFUSED if
 *         it is running.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_start(qbid_waits_t *waits, uint64_t key,
                                        double now, qbid_error_t *err);

/**
 * Report that a job has ended, or has left the queue without a start. Such a
 * job is taken to have needed at least that long. Its key is free again.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOT_FOUND.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_finish(qbid_waits_t *waits, uint64_t key,
                                         double now, qbid_error_t *err);

/**
 * Forecast the wait of a job if it were submitted now, and change nothing. Any
 * number of threads may do so at once. It does not allocate.
 *
 * @param hints May be NULL.
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_predict(const qbid_waits_t *waits,
                                          const qbid_job_t *job,
                                          const qbid_wait_hints_t *hints,
                                          double now, qbid_forecast_t *forecast,
                                          qbid_error_t *err);

/**
 * Forecast how much longer a waiting job will wait. Some of these forecasts are
 * learned from, at a bounded cost, however often a host asks. It does not
 * allocate.
 *
 * @param hints Fresh ones. May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND, or QBID_ERR_REFUSED if
 *         it is running.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_refresh(qbid_waits_t *waits, uint64_t key,
                                          const qbid_wait_hints_t *hints,
                                          double now, qbid_forecast_t *forecast,
                                          qbid_error_t *err);

/**
 * Say what a learner holds.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_info(const qbid_waits_t *waits,
                                       qbid_waits_info_t *info,
                                       qbid_error_t *err);

/**
 * Save a learner as bytes, with its options and its jobs.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_save(const qbid_waits_t *waits, void **bytes,
                                       size_t *size, qbid_error_t *err);

/**
 * Make a learner from saved bytes. It goes on exactly as the saved one would
 * have, on this processor's fastest kernel.
 *
 * @param out Receives the learner. Release it with qbid_waits_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_load(const void *bytes, size_t size,
                                       qbid_waits_t **out, qbid_error_t *err);

/**
 * Save a learner to a file, as qbid_state_write() does.
 *
 * @return As qbid_waits_save(), or QBID_ERR_IO.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_save_file(const qbid_waits_t *waits,
                                            const char *path,
                                            qbid_error_t *err);

/**
 * Make a learner from a state file.
 *
 * @param out Receives the learner. Release it with qbid_waits_free().
 * @return As qbid_state_read().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_load_file(const char *path,
                                            qbid_waits_t **out,
                                            qbid_error_t *err);

/**
 * Create a copy that goes its own way, with the same time zone.
 *
 * @param out Receives the copy. Release it with qbid_waits_free().
 * @return As qbid_waits_save().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_waits_clone(const qbid_waits_t *waits,
                                        qbid_waits_t **out, qbid_error_t *err);

QBID_END_DECLS

#endif
