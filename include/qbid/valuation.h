/**
 * @file
 * Finding out what a user values, for one who cannot simply say.
 *
 * A qbid_valuation_t estimates what an hour is worth from the offers that the
 * user accepted and refused. Two functions derive the weights of attributes,
 * from pairwise comparisons and from rated profiles.
 */
#ifndef QBID_VALUATION_H
#define QBID_VALUATION_H

#include <qbid/options.h>

QBID_BEGIN_DECLS

/** The most attributes that can be compared or rated. */
#define QBID_MAX_ATTRIBUTES 64

/** The most levels of all attributes together. */
#define QBID_MAX_LEVELS 512

/** One user's decisions on offers. */
typedef struct qbid_valuation qbid_valuation_t;

/** What an hour is worth to a user, in money. */
typedef struct qbid_estimate {
    uint32_t size;      /**< sizeof this record. */
    uint32_t decisions; /**< How many it rests on. */
    uint32_t above;     /**< Those that put the valuation above a rate. */
    uint32_t agreeing;  /**< Those that this valuation would also have made. */
    /** The median. An offer at this rate is also the most informative. */
    double valuation;
    double low;  /**< The lower end of the 95% credible interval. */
    double high; /**< Its upper end. */
} qbid_estimate_t;

/**
 * Describe an option of an estimator.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_valuation_option(size_t index,
                                             qbid_option_info_t *info,
                                             qbid_error_t *err);

/**
 * Create an estimator that has seen no decision.
 *
 * @param options "guess", "spread" and "memory"; may be NULL.
 * @param out     Receives the estimator. Release it with qbid_valuation_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_valuation_new(const qbid_options_t *options,
                                          qbid_valuation_t **out,
                                          qbid_error_t *err);

/** Release an estimator. */
QBID_API void qbid_valuation_free(qbid_valuation_t *valuation);

/**
 * Record a decision on an offer to finish sooner for more money. For one to
 * finish later for less, both numbers are negative.
 *
 * @param time_saved Seconds, against what the user gets on refusing.
 * @param extra_cost Money, against the same.
 * @return QBID_OK, QBID_DONE if the offer trades no time against money and so
 *         is not learned from, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_valuation_observe(qbid_valuation_t *valuation,
                                              double time_saved,
                                              double extra_cost, bool accepted,
                                              qbid_error_t *err);

/**
 * Note that a batch of decisions, such as a file, has been observed. The latest
 * 10,000 are remembered, and saved with the estimator.
 *
 * @param key The host's own number for the batch, such as a digest.
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_valuation_add_source(qbid_valuation_t *valuation,
                                                 uint64_t key,
                                                 qbid_error_t *err);

/** Whether qbid_valuation_add_source() was given this key. @since 1.1 */
QBID_API bool qbid_valuation_has_source(const qbid_valuation_t *valuation,
                                        uint64_t key);

/**
 * Estimate the valuation. The time that this takes grows with the decisions
 * remembered, so keep the result rather than ask for every job.
 *
 * @return QBID_OK, QBID_DONE with neither a decision nor a guess, or
 *         QBID_ERR_INVALID.
 */
QBID_API qbid_status_t
qbid_valuation_estimate(const qbid_valuation_t *valuation,
                        qbid_estimate_t *estimate, qbid_error_t *err);

/**
 * Save an estimator, with its options, as bytes.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_valuation_save(const qbid_valuation_t *valuation,
                                           void **bytes, size_t *size,
                                           qbid_error_t *err);

/**
 * Make an estimator from saved bytes.
 *
 * @param out Receives the estimator. Release it with qbid_valuation_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_valuation_load(const void *bytes, size_t size,
                                           qbid_valuation_t **out,
                                           qbid_error_t *err);

/**
 * Save an estimator to a file.
 *
 * @return As qbid_valuation_save() and qbid_state_write().
 */
QBID_API qbid_status_t qbid_valuation_save_file(
    const qbid_valuation_t *valuation, const char *path, qbid_error_t *err);

/**
 * Make an estimator from a file.
 *
 * @param out Receives the estimator. Release it with qbid_valuation_free().
 * @return As qbid_state_read().
 */
QBID_API qbid_status_t qbid_valuation_load_file(const char *path,
                                                qbid_valuation_t **out,
                                                qbid_error_t *err);

/**
 * Create a copy of an estimator.
 *
 * @param out Receives the copy. Release it with qbid_valuation_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_valuation_clone(const qbid_valuation_t *valuation,
                                            qbid_valuation_t **out,
                                            qbid_error_t *err);

/**
 * Weigh attributes from pairwise comparisons, by Saaty's analytic hierarchy
 * process.
 *
 * @param names       One for each attribute, for messages. May be NULL.
 * @param comparisons A square matrix, by rows: how many times more the row's
 *                    attribute matters than the column's, usually 1/9 to 9, or
 *                    0 if not given. One direction of a pair is enough, and
 *                    pairs may be missing while the rest link all attributes.
 * @param weights     Receives a weight for each attribute. They sum to 1.
 * @param consistency Receives the consistency ratio: 0 if the comparisons agree
 *                    with each other, and above 0.1 if they need another look.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_LIMIT, QBID_ERR_NOMEM, or
 *         QBID_ERR_REFUSED if the comparisons do not link all attributes.
 */
QBID_API qbid_status_t qbid_valuation_ahp(size_t attributes,
                                          const char *const *names,
                                          const double *comparisons,
                                          double *weights, double *consistency,
                                          qbid_error_t *err);

/** Rated profiles, each of which has one level of every attribute. */
typedef struct qbid_survey {
    uint32_t size;            /**< sizeof this record. */
    uint32_t attributes;      /**< How many each profile has. */
    uint64_t profiles;        /**< How many were rated. */
    const char *const *names; /**< Of the attributes, for messages; or NULL. */
    const uint32_t *level_counts; /**< How many levels each attribute has. */
    /** For one profile after another, its level of each attribute, from 0. */
    const uint32_t *levels;
    const double *ratings; /**< One for each profile; higher is better. */
} qbid_survey_t;

/**
 * Weigh attributes from rated profiles, by conjoint analysis: a least-squares
 * fit of each rating as a constant plus the worths of the profile's levels.
 *
 * @param worths  Receives a part-worth for each level, one attribute after
 *                another, in the unit of the ratings. An attribute's sum to 0.
 * @param weights Receives each attribute's share of the ranges of part-worths.
 * @param fit     Receives the share of the ratings' variance that is explained.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_LIMIT, QBID_ERR_NOMEM, or
 *         QBID_ERR_REFUSED if the profiles cannot tell the attributes apart or
 *         the ratings do not depend on them.
 */
QBID_API qbid_status_t qbid_valuation_conjoint(const qbid_survey_t *survey,
                                               double *worths, double *weights,
                                               double *fit, qbid_error_t *err);

QBID_END_DECLS

#endif
