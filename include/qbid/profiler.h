/**
 * @file
 * Forecasts of how long jobs will run and how much memory they will use,
 * learned from each user's earlier jobs.
 *
 * A host calls qbid_profiler_submit() when a job arrives, keeps the ticket,
 * and calls qbid_profiler_finish() when the job ends. Outcomes may come late,
 * out of order or never. Memory is bounded by the options "max-users" and
 * "max-jobs".
 *
 * A job that has an identifier and a submit time is learned only once, however
 * it reaches the profiler. The profiler knows the "window" learned jobs that
 * ended last. It cannot tell whether it has met a job that ended before those,
 * so it does not learn one.
 */
#ifndef QBID_PROFILER_H
#define QBID_PROFILER_H

#include <qbid/forecast.h>
#include <qbid/job.h>
#include <qbid/options.h>
#include <qbid/outcome.h>

QBID_BEGIN_DECLS

/** The most earlier jobs that one forecast leans on. */
#define QBID_MAX_EVIDENCE 64

/** A learner of run times and memory, for all the users of one site. */
typedef struct qbid_profiler qbid_profiler_t;

/** One of the user's earlier jobs that a forecast leaned on. */
typedef struct qbid_evidence {
    uint32_t size;    /**< sizeof this record. */
    int32_t ending;   /**< How it ended: a qbid_ending_t value. */
    double weight;    /**< Its share of the forecast, in [0, 1]. */
    double end;       /**< When it ended. */
    double run_time;  /**< Seconds that it ran, at most its request. */
    double requested; /**< Seconds that it asked for; 0 if it did not. */
    double cpus;      /**< Processors that it asked for. */
    char id[32];      /**< Its identifier, or the start of a long one; or "". */
} qbid_evidence_t;

/** An earlier job that a forecast of memory leaned on. @since 1.1 */
typedef struct qbid_memory_evidence {
    uint32_t size;          /**< sizeof this record. */
    uint32_t out_of_memory; /**< 1 if it needed more than it had, else 0. */
    double weight;          /**< Its share of the forecast, in [0, 1]. */
    double end;             /**< When it ended. */
    double used;            /**< Bytes at its peak, at most its request. */
    double requested;       /**< Bytes that it asked for; 0 if it did not. */
    double cpus;            /**< Processors that it asked for. */
    char id[32];            /**< As in qbid_evidence_t. */
} qbid_memory_evidence_t;

/**
 * How a profiler is doing, over its whole life. A task counts as a job.
 *
 * A job's actual time is its run time, or its request if that is less. The
 * accuracy of an estimate is the smaller of it and the actual time over the
 * larger. A mean over no jobs is 0.
 */
typedef struct qbid_profiler_info {
    uint32_t size;      /**< sizeof this record. */
    uint32_t users;     /**< Users that it knows now. */
    uint64_t in_flight; /**< Jobs that await their outcome now. */
    uint64_t submitted; /**< Jobs that it was told of. */
    uint64_t learned;   /**< Jobs that ended with a run time above 0. */
    uint64_t requested; /**< Those of them that had a requested time. */
    uint64_t never_ran; /**< Jobs withdrawn, or ended with no run time. */
    uint64_t forgotten; /**< Jobs whose ticket expired or was pushed out. */
    uint64_t forgotten_users; /**< Users pushed out by "max-users". */
    uint64_t shared_bytes;    /**< Memory that all users share. */
    uint64_t user_bytes;      /**< Memory for each user. */
    uint64_t ticket_bytes;    /**< Memory for each ticket. */
    double accuracy;          /**< Mean accuracy over the learned jobs. */
    double mean_error;        /**< Their mean absolute error, in seconds. */
    double coverage;          /**< The share of them within their bound. */
    /** Mean accuracy of the users' own requests, over the jobs with one. */
    double request_accuracy;
    /** Mean of the bound over the request, over the jobs with one. */
    double tightness;
    /** When the last learned job ended; 0 if there is none. */
    double last_end;
    /**
     * A job that ended at or before this time is too old to learn; -DBL_MAX
     * until the window is full.
     */
    double horizon;
} qbid_profiler_info_t;

/** The name of a model, the default first; NULL past the last. */
QBID_API const char *qbid_profiler_name(size_t index);

/**
 * Describe one of the options that qbid_profiler_new() takes for a model.
 *
 * @param model A model's name, or NULL for the default.
 * @return QBID_OK, QBID_DONE past the last option, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_profiler_option(const char *model, size_t index,
                                            qbid_option_info_t *info,
                                            qbid_error_t *err);

/**
 * Create a profiler that knows nothing yet.
 *
 * @param model   "neural", "evolved", "last2" or "request"; NULL is "neural".
 * @param options See qbid_profiler_option(). NULL selects the defaults.
 * @param out     Receives the profiler. Release it with qbid_profiler_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_UNSUPPORTED
 *         for a "kernel" that this processor cannot run.
 */
QBID_API qbid_status_t qbid_profiler_new(const char *model,
                                         const qbid_options_t *options,
                                         qbid_profiler_t **out,
                                         qbid_error_t *err);

/** Release a profiler. */
QBID_API void qbid_profiler_free(qbid_profiler_t *profiler);

/** The name of a profiler's model; NULL for NULL. */
QBID_API const char *qbid_profiler_model(const qbid_profiler_t *profiler);

/**
 * Describe one of a profiler's saved options, with the value in force as its
 * `fallback`.
 *
 * @return QBID_OK, QBID_DONE past the last option, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_profiler_setting(const qbid_profiler_t *profiler,
                                             size_t index,
                                             qbid_option_info_t *info,
                                             qbid_error_t *err);

/** The name of the kernel that it runs, such as "avx2"; NULL for NULL. */
QBID_API const char *qbid_profiler_kernel(const qbid_profiler_t *profiler);

/**
 * Give the local time zone, since users keep local hours. It is not saved.
 *
 * @param zone NULL for UTC. Every thread that predicts calls it.
 * @param data Passed to @p zone.
 */
QBID_API void qbid_profiler_set_time_zone(qbid_profiler_t *profiler,
                                          qbid_time_zone_fn zone, void *data);

/**
 * Start a new series of tickets. No host needs to: a ticket depends on all the
 * jobs so far, so one that was issued after a snapshot names no other job.
 *
 * @param epoch Above every earlier one, such as the Unix time.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_profiler_set_epoch(qbid_profiler_t *profiler,
                                               uint32_t epoch,
                                               qbid_error_t *err);

/**
 * Forecast a job that has just arrived, and await its outcome.
 *
 * An array (QBID_JOB_TASKS) gets one ticket, and a forecast for each task.
 * At "max-jobs", the user with the most tickets loses the longest idle one.
 *
 * @param forecast Receives the forecast. May be NULL.
 * @param ticket   Receives the job's name for the calls below.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_profiler_submit(qbid_profiler_t *profiler,
                                            const qbid_job_t *job, double now,
                                            qbid_forecast_t *forecast,
                                            qbid_ticket_t *ticket,
                                            qbid_error_t *err);

/**
 * Forecast a waiting job again, from all that is known now. The best forecast
 * of a job is the one just before qbid_profiler_start(). It does not allocate.
 *
 * @return QBID_OK, QBID_ERR_INVALID, or QBID_ERR_NOT_FOUND for a used or
 *         expired ticket.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_profiler_refresh(qbid_profiler_t *profiler,
                                             qbid_ticket_t ticket, double now,
                                             qbid_forecast_t *forecast,
                                             qbid_error_t *err);

/**
 * Refresh one waiting job whose user has had a job end since its last forecast.
 *
 * Call it until QBID_DONE before planning, or stop earlier and go on later.
 * Users take turns, and each one's oldest forecast goes first. In all there is
 * at most one for each submit, and "refreshes" for each end.
 *
 * @param ticket Receives the job's ticket.
 * @return QBID_OK, QBID_DONE if no job is due, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_profiler_refresh_next(qbid_profiler_t *profiler,
                                                  double now,
                                                  qbid_forecast_t *forecast,
                                                  qbid_ticket_t *ticket,
                                                  qbid_error_t *err);

/**
 * Say that a job has started. It is optional, but the age of a user's running
 * jobs is a hint about the next one, and fresh forecasts are trained by it.
 *
 * @param task Which task of an array, from 0; else 0.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND for a used or expired
 *         ticket, or QBID_ERR_REFUSED if the task has started or ended before.
 */
QBID_API qbid_status_t qbid_profiler_start(qbid_profiler_t *profiler,
                                           qbid_ticket_t ticket, uint32_t task,
                                           double now, qbid_error_t *err);

/**
 * Learn from the outcome of a job, or of one task of an array. The ticket is
 * used up with its last task, but a task that was QBID_INTERRUPTED may start
 * and finish again. An outcome that starts a day before its submit is invalid.
 *
 * Nothing is learned from a job with no run time above 0, or from one that was
 * learned before. If the ticket has expired, qbid_profiler_learn() still works.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOT_FOUND for a used or expired
 *         ticket, or QBID_ERR_REFUSED for a task's second outcome.
 */
QBID_API qbid_status_t qbid_profiler_finish(qbid_profiler_t *profiler,
                                            qbid_ticket_t ticket,
                                            const qbid_outcome_t *outcome,
                                            qbid_error_t *err);

/**
 * qbid_profiler_finish() for a host that knows a job's identifier only at its
 * end, so that the job is recognised if it later turns up in a log.
 *
 * @param id      What the log calls this job, or this one task.
 * @param outcome Give its submit time as the log has it.
 * @return As qbid_profiler_finish().
 */
QBID_API qbid_status_t qbid_profiler_finish_as(qbid_profiler_t *profiler,
                                               qbid_ticket_t ticket,
                                               const char *id,
                                               const qbid_outcome_t *outcome,
                                               qbid_error_t *err);

/**
 * Stop waiting for a job, or for what is left of an array, and learn nothing.
 *
 * @return QBID_OK, QBID_ERR_INVALID, or QBID_ERR_NOT_FOUND for a used or
 *         expired ticket.
 */
QBID_API qbid_status_t qbid_profiler_cancel(qbid_profiler_t *profiler,
                                            qbid_ticket_t ticket,
                                            qbid_error_t *err);

/**
 * Forecast a job as if it were submitted now, and change nothing. Any number
 * of threads may do so at once. It does not allocate.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_profiler_predict(const qbid_profiler_t *profiler,
                                             const qbid_job_t *job, double now,
                                             qbid_forecast_t *forecast,
                                             qbid_error_t *err);

/**
 * List the user's earlier jobs that qbid_profiler_predict() leans on, the
 * heaviest first. What their weights lack of 1 comes from the jobs of all
 * users, or from the request. The "evolved" model cannot say, and lists none.
 *
 * @param evidence An array of @p capacity records. Their `size` is set too.
 * @param stride   sizeof one record.
 * @param count    Receives the number written, at most QBID_MAX_EVIDENCE.
 * @return As qbid_profiler_predict().
 */
QBID_API qbid_status_t qbid_profiler_evidence(const qbid_profiler_t *profiler,
                                              const qbid_job_t *job, double now,
                                              qbid_evidence_t *evidence,
                                              size_t stride, size_t capacity,
                                              size_t *count, qbid_error_t *err);

/**
 * As qbid_profiler_predict(), for the job's peak memory in bytes.
 *
 * The forecast's limit is QBID_JOB_MEMORY. The profiler learns from outcomes
 * that have a `memory` above 0, or QBID_OUTCOME_OUT_OF_MEMORY.
 *
 * @return QBID_OK, QBID_ERR_INVALID, or QBID_ERR_UNSUPPORTED if the option
 *         "learn-memory" is off.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_profiler_predict_memory(
    const qbid_profiler_t *profiler, const qbid_job_t *job, double now,
    qbid_forecast_t *forecast, qbid_error_t *err);

/**
 * As qbid_profiler_evidence(), for qbid_profiler_predict_memory().
 *
 * @return As qbid_profiler_predict_memory().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_profiler_memory_evidence(
    const qbid_profiler_t *profiler, const qbid_job_t *job, double now,
    qbid_memory_evidence_t *evidence, size_t stride, size_t capacity,
    size_t *count, qbid_error_t *err);

/**
 * Learn at once from a job that has ended and for which the host has no
 * ticket. For a whole log, qbid_profiler_replay() learns better.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_REFUSED if the
 *         job was learned before, or QBID_ERR_LIMIT if it is too old to tell.
 */
QBID_API qbid_status_t qbid_profiler_learn(qbid_profiler_t *profiler,
                                           const qbid_job_t *job,
                                           const qbid_outcome_t *outcome,
                                           qbid_error_t *err);

/**
 * Take the next record of a log, in submit order, as if it were happening.
 *
 * The job is forecast at its submit time. Its start and its outcome are held
 * back until a later submit, or qbid_profiler_advance(), reaches their time,
 * so no forecast sees the future. They are saved with the state, so a log
 * replayed in parts gives the same forecasts as the whole.
 *
 * A new job that was submitted before the previous record is refused as
 * invalid; a qbid_workload_t is in the right order. Another log may begin after
 * a load, after qbid_profiler_advance(), or with a job that was met before.
 *
 * @param outcome  Needs a submit time. QBID_UNFINISHED leaves the job
 *                 open until a later log has its end. Its `task` tells apart
 *                 records that share an identifier and a submit time.
 * @param forecast Receives the forecast with QBID_OK. May be NULL.
 * @return QBID_OK; QBID_DONE if the job was open and this record brings
 *         its end; QBID_ERR_REFUSED if the record brings nothing new;
 *         QBID_ERR_LIMIT if it is too old to tell; QBID_ERR_INVALID or
 *         QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_profiler_replay(qbid_profiler_t *profiler,
                                            const qbid_job_t *job,
                                            const qbid_outcome_t *outcome,
                                            qbid_forecast_t *forecast,
                                            qbid_error_t *err);

/**
 * Learn what qbid_profiler_replay() held back, up to a time. A submit does
 * this too, so only a host that just predicts needs it: once, after loading.
 *
 * @param now INFINITY releases everything.
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_profiler_advance(qbid_profiler_t *profiler,
                                             double now, qbid_error_t *err);

/**
 * Say how a profiler is doing.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_profiler_info(const qbid_profiler_t *profiler,
                                          qbid_profiler_info_t *info,
                                          qbid_error_t *err);

/**
 * As qbid_profiler_info(), but `learned`, `requested`, `last_end` and the
 * scores are those of the forecasts of memory, whose error is in bytes.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t
qbid_profiler_memory_info(const qbid_profiler_t *profiler,
                          qbid_profiler_info_t *info, qbid_error_t *err);

/**
 * Save a profiler as bytes, with its options and its tickets.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_profiler_save(const qbid_profiler_t *profiler,
                                          void **bytes, size_t *size,
                                          qbid_error_t *err);

/**
 * Save only what is needed to predict for some users, so that it loads quickly.
 * It has no tickets, no training examples and no record of the learned jobs.
 *
 * @param users Their @p count names. Those that it does not know are left out.
 * @param bytes Receives state for qbid_profiler_load(). Release it with
 *              qbid_free().
 * @return As qbid_profiler_save().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_profiler_save_excerpt(
    const qbid_profiler_t *profiler, const char *const *users, size_t count,
    void **bytes, size_t *size, qbid_error_t *err);

/**
 * Make a profiler from saved bytes. It goes on exactly as the saved one would
 * have, on this processor's fastest kernel.
 *
 * @param out Receives the profiler. Release it with qbid_profiler_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_profiler_load(const void *bytes, size_t size,
                                          qbid_profiler_t **out,
                                          qbid_error_t *err);

/**
 * Save a profiler to a file, as qbid_state_write() does.
 *
 * @return As qbid_profiler_save(), or QBID_ERR_IO.
 */
QBID_API qbid_status_t qbid_profiler_save_file(const qbid_profiler_t *profiler,
                                               const char *path,
                                               qbid_error_t *err);

/**
 * Make a profiler from a state file.
 *
 * @param out Receives the profiler. Release it with qbid_profiler_free().
 * @return As qbid_state_read().
 */
QBID_API qbid_status_t qbid_profiler_load_file(const char *path,
                                               qbid_profiler_t **out,
                                               qbid_error_t *err);

/**
 * Create a copy that goes its own way, with the same time zone.
 *
 * @param out Receives the copy. Release it with qbid_profiler_free().
 * @return As qbid_profiler_save().
 */
QBID_API qbid_status_t qbid_profiler_clone(const qbid_profiler_t *profiler,
                                           qbid_profiler_t **out,
                                           qbid_error_t *err);

QBID_END_DECLS

#endif
