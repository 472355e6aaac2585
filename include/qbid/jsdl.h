/**
 * @file
 * Reading and writing jobs, providers' offers and final bids as JSDL 1.0.
 *
 * Reading takes the POSIX, HPC Profile, SPMD and parameter sweep extensions,
 * with any prefix, order, declared encoding and wrapper. No entity is expanded
 * and nothing is fetched. Economic terms are in QBID_JSDL_NAMESPACE.
 *
 * What is written is valid, is UTF-8, and reads back the same. Elements of
 * other namespaces stay with the job or resource and are written back.
 *
 * In a library built with `-Djsdl=disabled`, every call here that gives a
 * status gives QBID_ERR_UNSUPPORTED.
 */
#ifndef QBID_JSDL_H
#define QBID_JSDL_H

#include <qbid/details.h>
#include <qbid/offer.h>
#include <qbid/options.h>
#include <qbid/resource.h>

QBID_BEGIN_DECLS

/** The namespace of the extension, whose schema is installed as qbid.xsd. */
#define QBID_JSDL_NAMESPACE "urn:libqbid:jsdl:1"

/** The largest document, in bytes. */
#define QBID_JSDL_MAX_SIZE 16777216

/** The most jobs in a document, with its sweeps expanded. */
#define QBID_JSDL_MAX_JOBS 1000000

/** A document, which holds one entry or many. */
typedef struct qbid_jsdl qbid_jsdl_t;

/** What an entry of a document describes. */
typedef enum qbid_jsdl_kind {
    QBID_JSDL_NONE = 0,  /**< There is no such entry. */
    QBID_JSDL_JOB = 1,   /**< A job. */
    QBID_JSDL_OFFER = 2, /**< A provider's resource and business model. */
    QBID_JSDL_BID = 3    /**< A job with its final bid. */
} qbid_jsdl_kind_t;

/**
 * Create a job from a document that describes exactly one.
 *
 * @param out Receives the job. Release it with qbid_job_free().
 * @return As qbid_jsdl_parse() and qbid_jsdl_job(), or QBID_ERR_REFUSED if
 *         there are several jobs.
 */
QBID_API qbid_status_t qbid_job_from_jsdl(const void *bytes, size_t size,
                                          qbid_job_t **out, qbid_error_t *err);

/**
 * qbid_job_from_jsdl() for a file.
 *
 * @return As that function, or QBID_ERR_NOT_FOUND or QBID_ERR_IO.
 */
QBID_API qbid_status_t qbid_job_from_jsdl_file(const char *path,
                                               qbid_job_t **out,
                                               qbid_error_t *err);

/**
 * Write a job.
 *
 * @param text Receives the document with a closing NUL. Release it with
 *             qbid_free().
 * @return QBID_OK, QBID_ERR_NOMEM, QBID_ERR_LIMIT if it would be too large to
 *         read back, or QBID_ERR_INVALID for a text that XML cannot hold: one
 *         with a control character, or that is not UTF-8.
 */
QBID_API qbid_status_t qbid_job_to_jsdl(const qbid_job_t *job, char **text,
                                        qbid_error_t *err);

/**
 * Write a provider's offer.
 *
 * @return As qbid_job_to_jsdl().
 */
QBID_API qbid_status_t qbid_resource_to_jsdl(const qbid_resource_t *resource,
                                             char **text, qbid_error_t *err);

/**
 * Write the final bid for a job, to be sent to a market. It leaves out the
 * job's valuation, highest bid and strategy, which are the bidder's secrets.
 *
 * @return As qbid_job_to_jsdl().
 */
QBID_API qbid_status_t qbid_bid_to_jsdl(const qbid_bid_t *bid,
                                        const qbid_job_t *job, char **text,
                                        qbid_error_t *err);

/**
 * Parse a document. Its entries are read when they are asked for.
 *
 * @param name    What messages call the document; may be NULL.
 * @param options See qbid_jsdl_option(); NULL selects the defaults.
 * @param out     Receives the document. Release it with qbid_jsdl_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_LIMIT, or
 *         QBID_ERR_FORMAT if it is not XML or holds no job definition.
 */
QBID_API qbid_status_t qbid_jsdl_parse(const void *bytes, size_t size,
                                       const char *name,
                                       const qbid_options_t *options,
                                       qbid_jsdl_t **out, qbid_error_t *err);

/**
 * qbid_jsdl_parse() for a file.
 *
 * @return As that function, or QBID_ERR_NOT_FOUND or QBID_ERR_IO.
 */
QBID_API qbid_status_t qbid_jsdl_open(const char *path,
                                      const qbid_options_t *options,
                                      qbid_jsdl_t **out, qbid_error_t *err);

/** Release a document. What was read from it does not need it. */
QBID_API void qbid_jsdl_free(qbid_jsdl_t *document);

/**
 * Describe an option of qbid_jsdl_parse(). With "sweeps" off, a definition is
 * one entry, which keeps its sweep and writes it back.
 *
 * @return QBID_OK, QBID_DONE past the last, or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_jsdl_option(size_t index, qbid_option_info_t *info,
                                        qbid_error_t *err);

/** The number of entries: at least 1, and one for each step of a sweep. */
QBID_API size_t qbid_jsdl_count(const qbid_jsdl_t *document);

/** What an entry describes. */
QBID_API qbid_jsdl_kind_t qbid_jsdl_kind(const qbid_jsdl_t *document,
                                         size_t index);

/**
 * Read an entry as a job. Entries may be read in any order.
 *
 * @param job Loses every field that it had, and receives the entry's.
 * @return QBID_OK, QBID_DONE past the last, QBID_ERR_INVALID, QBID_ERR_NOMEM,
 *         QBID_ERR_LIMIT, QBID_ERR_FORMAT for a bad value, or QBID_ERR_REFUSED
 *         for an offer.
 */
QBID_API qbid_status_t qbid_jsdl_job(qbid_jsdl_t *document, size_t index,
                                     qbid_job_t *job, qbid_error_t *err);

/**
 * Read an entry as a provider's resource. Plain JSDL that names no program
 * also serves, as a machine with no business model.
 *
 * @param resource Loses every field that it had, and receives the entry's.
 * @return As qbid_jsdl_job(), with QBID_ERR_REFUSED for a job.
 */
QBID_API qbid_status_t qbid_jsdl_resource(qbid_jsdl_t *document, size_t index,
                                          qbid_resource_t *resource,
                                          qbid_error_t *err);

/**
 * Read an entry's final bid. qbid_jsdl_job() gives the job that it is for.
 *
 * @return As qbid_jsdl_job(), with QBID_ERR_REFUSED if it holds no bid.
 */
QBID_API qbid_status_t qbid_jsdl_bid(qbid_jsdl_t *document, size_t index,
                                     qbid_bid_t *bid, qbid_error_t *err);

/**
 * A note on something that was not understood in the entries read so far,
 * such as "a.jsdl:12: unknown element 'Module' in POSIXApplication is kept as
 * qbid:Unknown". After 100 notes, one more counts the rest.
 *
 * @return The note, or NULL past the last.
 */
QBID_API const char *qbid_jsdl_note(const qbid_jsdl_t *document, size_t index);

QBID_END_DECLS

#endif
