/**
 * @file
 * What to ask for: the time and memory that each kind of job needs, and what
 * its requests have wasted. It only advises, and changes no job.
 *
 * Jobs are of one kind if they have the same user, account, queue, executable,
 * size and requests, and the same name but for its digits. A kind that has
 * seldom run borrows the evidence of those with its user, executable and name.
 */
#ifndef QBID_ADVICE_H
#define QBID_ADVICE_H

#include <qbid/job.h>
#include <qbid/options.h>
#include <qbid/outcome.h>

QBID_BEGIN_DECLS

/** The most jobs of a kind that should follow advice at once. @since 1.1 */
#define QBID_ADVICE_JOBS 24

/** A profiler, and a record of each kind of job. @since 1.1 */
typedef struct qbid_advisor qbid_advisor_t;

/** What a user is advised to do about one request. @since 1.1 */
typedef enum qbid_verdict {
    QBID_ADVICE_WITHHELD = 0, /**< Too little is known for the jobs at stake. */
    QBID_ADVICE_KEEP = 1,     /**< No much smaller request is safe. */
    QBID_ADVICE_LOWER = 2,    /**< Ask for less, or set a limit at all. */
    QBID_ADVICE_RAISE = 3     /**< Recent jobs needed more than they had. */
} qbid_verdict_t;

/**
 * What some finished jobs did with time or with memory, and what the advice at
 * their submits would have done. Amounts are processor seconds or byte seconds,
 * over the jobs that had a request and did not run out of memory. The layout is
 * frozen.
 *
 * @since 1.1
 */
typedef struct qbid_usage {
    uint64_t jobs;       /**< Those whose use was measured. */
    uint64_t advised;    /**< Those that were advised to ask for less. */
    uint64_t too_little; /**< Those of them that used more than was advised. */
    double requested;    /**< What they asked for. */
    double used;         /**< What they used of that. */
    double freed;        /**< How much less they were advised to ask for. */
} qbid_usage_t;

/** Advice on one request, in seconds or bytes. The layout is frozen. @since 1.1
 */
typedef struct qbid_request_advice {
    int32_t verdict;    /**< A qbid_verdict_t value. */
    uint32_t evidence;  /**< The jobs behind it that ended well. */
    double requested;   /**< What the job asks for; 0 if it has no limit. */
    double advised;     /**< What to ask for; 0 if the advice is withheld. */
    double peak;        /**< The most that a recent one of them used. */
    qbid_usage_t usage; /**< Of the kind's jobs so far. */
} qbid_request_advice_t;

/** Advice for one job. @since 1.1 */
typedef struct qbid_advice {
    uint32_t size;                /**< sizeof this record. */
    uint32_t reserved;            /**< 0. */
    qbid_request_advice_t time;   /**< For its wall time. */
    qbid_request_advice_t memory; /**< For its memory in all. */
} qbid_advice_t;

/** How an advisor has done, over its whole life. @since 1.1 */
typedef struct qbid_advisor_info {
    uint32_t size;            /**< sizeof this record. */
    uint32_t kinds;           /**< Kinds of job that it knows now. */
    uint64_t forgotten_kinds; /**< Kinds pushed out by "max-kinds". */
    uint64_t advised;    /**< Jobs advised to ask for less time or memory. */
    uint64_t cut_short;  /**< Those of them for which either was too little. */
    qbid_usage_t time;   /**< Of all jobs. */
    qbid_usage_t memory; /**< Of all jobs. */
    double last_end;     /**< When the last learned job ended; or 0. */
} qbid_advisor_info_t;

/** The name of a verdict, such as "lower"; NULL if there is none. @since 1.1 */
QBID_API const char *qbid_verdict_name(qbid_verdict_t verdict);

/**
 * Describe one of the options that qbid_advisor_new() takes.
 *
 * @return QBID_OK, QBID_DONE past the last option, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_option(size_t index,
                                           qbid_option_info_t *info,
                                           qbid_error_t *err);

/**
 * Create an advisor that knows nothing yet.
 *
 * @param options See qbid_advisor_option(). NULL selects the defaults.
 * @param out     Receives the advisor. Release it with qbid_advisor_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_new(const qbid_options_t *options,
                                        qbid_advisor_t **out,
                                        qbid_error_t *err);

/** Release an advisor. @since 1.1 */
QBID_API void qbid_advisor_free(qbid_advisor_t *advisor);

/** As qbid_profiler_set_time_zone(). @since 1.1 */
QBID_API void qbid_advisor_set_time_zone(qbid_advisor_t *advisor,
                                         qbid_time_zone_fn zone, void *data);

/**
 * Take the next record of a log, as qbid_profiler_replay() does. The job is
 * advised at its submit, and that advice is judged at its end.
 *
 * @return As qbid_profiler_replay().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_replay(qbid_advisor_t *advisor,
                                           const qbid_job_t *job,
                                           const qbid_outcome_t *outcome,
                                           qbid_error_t *err);

/**
 * Learn what qbid_advisor_replay() held back, up to a time.
 *
 * @return As qbid_profiler_advance().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_advance(qbid_advisor_t *advisor, double now,
                                            qbid_error_t *err);

/**
 * Learn at once from a job that has ended. Jobs may come in any order, and do
 * not count as advised.
 *
 * @param outcome Needs a submit time.
 * @return As qbid_profiler_learn().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_learn(qbid_advisor_t *advisor,
                                          const qbid_job_t *job,
                                          const qbid_outcome_t *outcome,
                                          qbid_error_t *err);

/**
 * Advise a job as if it were submitted now, and change nothing. Any number of
 * threads may do so at once. It does not allocate.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_advise(const qbid_advisor_t *advisor,
                                           const qbid_job_t *job, double now,
                                           qbid_advice_t *advice,
                                           qbid_error_t *err);

/**
 * List the kinds of job, the longest idle first.
 *
 * @param cursor Set it to 0 for the first. It holds until the advisor changes.
 * @param job    Is reset, and receives the kind's latest job. Texts of more
 * than 95 bytes are cut.
 * @return QBID_OK, QBID_DONE past the last, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_next_kind(const qbid_advisor_t *advisor,
                                              uint64_t *cursor, qbid_job_t *job,
                                              qbid_error_t *err);

/**
 * Say how an advisor has done.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_info(const qbid_advisor_t *advisor,
                                         qbid_advisor_info_t *info,
                                         qbid_error_t *err);

/**
 * Save an advisor as bytes. They hold the names of users and jobs as they are.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return As qbid_profiler_save().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_save(const qbid_advisor_t *advisor,
                                         void **bytes, size_t *size,
                                         qbid_error_t *err);

/**
 * Make an advisor from saved bytes.
 *
 * @param out Receives the advisor. Release it with qbid_advisor_free().
 * @return As qbid_profiler_load().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_load(const void *bytes, size_t size,
                                         qbid_advisor_t **out,
                                         qbid_error_t *err);

/**
 * Save an advisor to a file, as qbid_state_write() does.
 *
 * @return As qbid_profiler_save_file().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_save_file(const qbid_advisor_t *advisor,
                                              const char *path,
                                              qbid_error_t *err);

/**
 * Make an advisor from a state file.
 *
 * @param out Receives the advisor. Release it with qbid_advisor_free().
 * @return As qbid_state_read().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_load_file(const char *path,
                                              qbid_advisor_t **out,
                                              qbid_error_t *err);

/**
 * Create a copy that goes its own way, with the same time zone.
 *
 * @param out Receives the copy. Release it with qbid_advisor_free().
 * @return As qbid_advisor_save().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_advisor_clone(const qbid_advisor_t *advisor,
                                          qbid_advisor_t **out,
                                          qbid_error_t *err);

QBID_END_DECLS

#endif
