/**
 * @file
 * What a provider has to sell, on which terms, and whether a job fits it.
 *
 * A resource is one or more equal nodes. Every field is optional, and one
 * that is unset keeps no job out.
 */
#ifndef QBID_RESOURCE_H
#define QBID_RESOURCE_H

#include <qbid/job.h>

QBID_BEGIN_DECLS

/** A provider's machine and business model. */
typedef struct qbid_resource qbid_resource_t;

/** A resource's numbers. */
typedef enum qbid_resource_number {
    QBID_RESOURCE_CPUS = 0,           /**< Processors in all, above 0. */
    QBID_RESOURCE_NODES = 1,          /**< Nodes that share them, above 0. */
    QBID_RESOURCE_GPUS = 2,           /**< Accelerators in all. */
    QBID_RESOURCE_MEMORY = 3,         /**< Bytes in all. */
    QBID_RESOURCE_VIRTUAL_MEMORY = 4, /**< Bytes in all. */
    QBID_RESOURCE_DISK = 5,           /**< Bytes in all. */
    QBID_RESOURCE_CPU_SPEED = 6,      /**< Hertz, above 0. */
    QBID_RESOURCE_BANDWIDTH = 7,      /**< Bits per second of each node. */
    /** The longest job that it takes, in seconds; above 0. */
    QBID_RESOURCE_MAX_WALL_TIME = 8,
    QBID_RESOURCE_COST = 9, /**< What an hour of use costs the provider. */
    /** The least that it accepts per hour. Default: the cost. */
    QBID_RESOURCE_RESERVE_PRICE = 10,
    QBID_RESOURCE_PRICE = 11, /**< What it asks per hour in an offer. */
    /** Seconds for which an offer stands, above 0. */
    QBID_RESOURCE_OFFER_VALIDITY = 12
} qbid_resource_number_t;

/** A resource's texts. */
typedef enum qbid_resource_text {
    QBID_RESOURCE_NAME = 0, /**< The provider's name. */
    /** What a job's candidate hosts are compared with. Default: the name. */
    QBID_RESOURCE_HOST = 1,
    QBID_RESOURCE_OS = 2,           /**< Its system, such as "LINUX". */
    QBID_RESOURCE_OS_VERSION = 3,   /**< That system's version. */
    QBID_RESOURCE_ARCHITECTURE = 4, /**< Its processors, such as "x86_64". */
    QBID_RESOURCE_STRATEGY = 5 /**< The selling strategy that it prefers. */
} qbid_resource_text_t;

/** What a provider charges for. */
typedef enum qbid_charging {
    QBID_CHARGE_USE = 0, /**< The time that the job really ran. The default. */
    QBID_CHARGE_SLOT = 1 /**< The time that was booked, used or not. */
} qbid_charging_t;

/**
 * Create a resource with no fields set, which every job fits.
 *
 * @param out Receives the resource. Release it with qbid_resource_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_resource_new(qbid_resource_t **out,
                                         qbid_error_t *err);

/**
 * Create a copy of a resource.
 *
 * @param out Receives the copy. Release it with qbid_resource_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_resource_clone(const qbid_resource_t *resource,
                                           qbid_resource_t **out,
                                           qbid_error_t *err);

/** Release a resource. */
QBID_API void qbid_resource_free(qbid_resource_t *resource);

/**
 * Set a number.
 *
 * @return QBID_OK, or QBID_ERR_INVALID for a value that is not finite or is
 *         out of the field's range.
 */
QBID_API qbid_status_t qbid_resource_set_number(qbid_resource_t *resource,
                                                qbid_resource_number_t field,
                                                double value,
                                                qbid_error_t *err);

/** Unset a number. */
QBID_API void qbid_resource_unset_number(qbid_resource_t *resource,
                                         qbid_resource_number_t field);

/** A number, or @p fallback if it is unset. */
QBID_API double qbid_resource_number(const qbid_resource_t *resource,
                                     qbid_resource_number_t field,
                                     double fallback);

/**
 * Set a text. NULL or "" unsets it.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past
 *         QBID_MAX_TEXT bytes.
 */
QBID_API qbid_status_t qbid_resource_set_text(qbid_resource_t *resource,
                                              qbid_resource_text_t field,
                                              const char *text,
                                              qbid_error_t *err);

/** A text, or "" if it is unset. Never NULL. */
QBID_API const char *qbid_resource_text(const qbid_resource_t *resource,
                                        qbid_resource_text_t field);

/**
 * Say what the provider charges for.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 */
QBID_API qbid_status_t qbid_resource_set_charging(qbid_resource_t *resource,
                                                  qbid_charging_t charging,
                                                  qbid_error_t *err);

/** What the provider charges for. */
QBID_API qbid_charging_t
qbid_resource_charging(const qbid_resource_t *resource);

/**
 * Whether the resource, when idle, can give a job what it asks for. Prices
 * play no part. It does not allocate.
 *
 * A job may take a part of a resource, so one that asks for exactly 4
 * processors fits a resource with 16.
 *
 * @param reason If the job does not fit, receives QBID_ERR_REFUSED and the
 *               first need that is not met. NULL saves the time to word it.
 */
QBID_API bool qbid_resource_matches(const qbid_resource_t *resource,
                                    const qbid_job_t *job,
                                    qbid_error_t *reason);

QBID_END_DECLS

#endif
