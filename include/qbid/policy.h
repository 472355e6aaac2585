/**
 * @file
 * Rules, loaded from text, that price, class, score and admit jobs.
 *
 *     when name ~ /^render-/ and cpus >= 16: class = "render"
 *     when wall_time > 48h:                  admit = false
 *     when queue == "debug":                 price = 2 * valuation
 *     score = -valuation * flow_time - payment
 *
 * For each output the first rule that fires wins. Inside a policy, times are
 * hours. A compiled policy never changes, so threads may share it, and only
 * matching a pattern allocates.
 */
#ifndef QBID_POLICY_H
#define QBID_POLICY_H

#include <qbid/job.h>

QBID_BEGIN_DECLS

/** A compiled list of rules. */
typedef struct qbid_policy qbid_policy_t;

/** What a rule can set. */
typedef enum qbid_policy_output {
    QBID_POLICY_PRICE = 0, /**< What an hour is worth, for bidding. */
    QBID_POLICY_CLASS = 1, /**< Which jobs share their experience. */
    QBID_POLICY_SCORE = 2, /**< The utility to maximise. */
    QBID_POLICY_ADMIT = 3  /**< Whether the job may run at all. */
} qbid_policy_output_t;

/** Bits of the facts' `present` mask, one for each optional field. */
enum {
    QBID_FACT_NOW = 1 << 0,
    QBID_FACT_UTC_OFFSET = 1 << 1,
    QBID_FACT_USER_JOBS = 1 << 2,
    QBID_FACT_PRICE = 1 << 3,
    QBID_FACT_WAIT = 1 << 4,
    QBID_FACT_RUN_TIME = 1 << 5,
    QBID_FACT_PAYMENT = 1 << 6
};

/**
 * What rules may know besides the job. The fields from `price` on describe a
 * real or an expected outcome, and only score rules see them.
 */
typedef struct qbid_facts {
    uint32_t size;    /**< sizeof this record. */
    uint32_t present; /**< QBID_FACT_* bits. */
    /** When the job is submitted or, for a score, when it completes. */
    double now;
    double utc_offset; /**< Seconds east of UTC at that time. Default: 0. */
    double user_jobs;  /**< The user's other jobs that wait or run. */
    double price;    /**< What the price rules gave. Default: the valuation. */
    double wait;     /**< Seconds in the system that it does not run. */
    double run_time; /**< Seconds that it runs; flow_time is the sum of both. */
    double payment;  /**< Money that it pays, net of what it receives. */
} qbid_facts_t;

/**
 * Compile a policy, checking every name and type.
 *
 * @param origin Stands for the file in messages. May be NULL.
 * @param out    Receives the policy. Release it with qbid_policy_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_FORMAT with the
 *         line and column of the mistake, or QBID_ERR_LIMIT past 1 MiB, 1,000
 *         patterns or 32 levels of nesting.
 */
QBID_API qbid_status_t qbid_policy_compile(const char *text, const char *origin,
                                           qbid_policy_t **out,
                                           qbid_error_t *err);

/**
 * Compile the policy in a UTF-8 file.
 *
 * @return As qbid_policy_compile(), or QBID_ERR_NOT_FOUND or QBID_ERR_IO.
 */
QBID_API qbid_status_t qbid_policy_compile_file(const char *path,
                                                qbid_policy_t **out,
                                                qbid_error_t *err);

/**
 * Create a copy of a policy.
 *
 * @param out Receives the copy. Release it with qbid_policy_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_policy_clone(const qbid_policy_t *policy,
                                         qbid_policy_t **out,
                                         qbid_error_t *err);

/** Release a policy. */
QBID_API void qbid_policy_free(qbid_policy_t *policy);

/** The text that it was compiled from; "" for NULL. */
QBID_API const char *qbid_policy_text(const qbid_policy_t *policy);

/** How many rules set an output; 0 for NULL. */
QBID_API size_t qbid_policy_rules(const qbid_policy_t *policy,
                                  qbid_policy_output_t output);

/**
 * Work out what an hour is worth to a job. The price stands in for its
 * valuation in bidding, and never raises a highest bid that the user gave.
 *
 * @param facts May be NULL, here and below.
 * @param price Receives money per hour, above 0, if a rule fires.
 * @return QBID_OK, QBID_DONE if no rule fires, QBID_ERR_NOMEM, QBID_ERR_LIMIT
 *         if a pattern needs too many steps, or QBID_ERR_INVALID for a bad
 *         argument or a rule that divides by zero or has no usable result.
 */
QBID_API qbid_status_t qbid_policy_price(const qbid_policy_t *policy,
                                         const qbid_job_t *job,
                                         const qbid_facts_t *facts,
                                         double *price, qbid_error_t *err);

/**
 * Work out a job's class.
 *
 * @param name Receives the class if a rule fires. It is lent by the policy or,
 *             for a rule such as `class = user`, by the job.
 * @return As qbid_policy_price().
 */
QBID_API qbid_status_t qbid_policy_class(const qbid_policy_t *policy,
                                         const qbid_job_t *job,
                                         const qbid_facts_t *facts,
                                         const char **name, qbid_error_t *err);

/**
 * Work out how good an outcome is for a job; higher is better.
 *
 * @param score Receives a finite number if a rule fires.
 * @return As qbid_policy_price().
 */
QBID_API qbid_status_t qbid_policy_score(const qbid_policy_t *policy,
                                         const qbid_job_t *job,
                                         const qbid_facts_t *facts,
                                         double *score, qbid_error_t *err);

/**
 * Decide whether a job may run. If no rule fires, it may.
 *
 * A rule that might refuse the job and cannot be decided refuses it, whether it
 * lacks a number or meets an error. A job without a time limit is above every
 * limit. One that names several partitions must be admitted to each.
 *
 * @return QBID_OK, QBID_ERR_REFUSED with the rule and its line, QBID_ERR_NOMEM,
 *         or QBID_ERR_INVALID for a bad argument.
 */
QBID_API qbid_status_t qbid_policy_admit(const qbid_policy_t *policy,
                                         const qbid_job_t *job,
                                         const qbid_facts_t *facts,
                                         qbid_error_t *err);

/**
 * Find the rule that sets an output for a job.
 *
 * @param line Receives the rule's line, from 1, if one fires.
 * @param rule Receives its text, lent by the policy. May be NULL.
 * @return As qbid_policy_price().
 */
QBID_API qbid_status_t qbid_policy_explain(const qbid_policy_t *policy,
                                           qbid_policy_output_t output,
                                           const qbid_job_t *job,
                                           const qbid_facts_t *facts,
                                           uint32_t *line, const char **rule,
                                           qbid_error_t *err);

QBID_END_DECLS

#endif
