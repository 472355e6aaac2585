/**
 * @file
 * State files: what is common to every handle that learns.
 *
 * Each such handle has _save and _load for bytes, _save_file and _load_file
 * for a path, and _clone. A host that must not wait for the disk while it
 * holds a handle saves to bytes, lets go, and then calls qbid_state_write().
 */
#ifndef QBID_STATE_H
#define QBID_STATE_H

#include <qbid/base.h>

QBID_BEGIN_DECLS

/** What a state file holds. */
typedef enum qbid_state_kind {
    QBID_STATE_PROFILER = 1,    /**< A qbid_profiler_t. */
    QBID_STATE_QTABLE = 2,      /**< A qbid_qtable_t. */
    QBID_STATE_STRATEGY = 3,    /**< A qbid_strategy_t. */
    QBID_STATE_PLANNER = 4,     /**< A qbid_planner_t. */
    QBID_STATE_VALUATION = 5,   /**< A qbid_valuation_t. */
    QBID_STATE_BUNDLE = 6,      /**< A qbid_bundle_t. */
    QBID_STATE_MARKET = 7,      /**< A qbid_market_t. @since 1.1 */
    QBID_STATE_STEERING = 8,    /**< A qbid_steering_t. @since 1.1 */
    QBID_STATE_TRACKER = 9,     /**< A qbid_tracker_t. @since 1.1 */
    QBID_STATE_WAITS = 10,      /**< A qbid_waits_t. @since 1.1 */
    QBID_STATE_ALLOWANCES = 11, /**< A qbid_allowances_t. @since 1.1 */
    QBID_STATE_ADVISOR = 12     /**< A qbid_advisor_t. @since 1.1 */
} qbid_state_kind_t;

/** The header of saved state. */
typedef struct qbid_state_info {
    uint32_t size;    /**< sizeof this record. */
    uint32_t version; /**< The format's version, from 1. */
    int32_t kind;     /**< A qbid_state_kind_t value. */
} qbid_state_info_t;

/** The right to load, change and save one state file. */
typedef struct qbid_state_lock qbid_state_lock_t;

/** Named pieces of bytes that are saved together or not at all. */
typedef struct qbid_bundle qbid_bundle_t;

/** The name of a kind, such as "profiler"; NULL if there is no such kind. */
QBID_API const char *qbid_state_kind_name(qbid_state_kind_t kind);

/**
 * Check that saved state is whole, and say what it holds.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_FORMAT, or QBID_ERR_UNSUPPORTED
 *         for the state of a newer release.
 */
QBID_API qbid_status_t qbid_state_inspect(const void *bytes, size_t size,
                                          qbid_state_info_t *info,
                                          qbid_error_t *err);

/**
 * Read a state file and check that it is whole. Readers need no lock.
 *
 * @param bytes Receives the contents. Release them with qbid_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOT_FOUND if there is no such
 *         file, QBID_ERR_IO, QBID_ERR_NOMEM, or QBID_ERR_LIMIT past 4 GiB.
 */
QBID_API qbid_status_t qbid_state_read(const char *path, void **bytes,
                                       size_t *size, qbid_error_t *err);

/**
 * Replace a file, so that a crash or a full disk leaves the old one whole.
 *
 * A new file gets mode 0600. An old one keeps its mode and, where the caller
 * may give files away, its owner. A symbolic link is followed.
 *
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_IO or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_state_write(const char *path, const void *bytes,
                                        size_t size, qbid_error_t *err);

/**
 * Lock a state file against other writers, through the file PATH.lock.
 *
 * Hold the lock from before the load until after the save. It ends with the
 * process, so a crash leaves none behind.
 *
 * @param wait Whether to wait for another holder, or fail at once.
 * @param out  Receives the lock. Release it with qbid_state_unlock().
 * @return QBID_OK, QBID_ERR_BUSY, QBID_ERR_INVALID, QBID_ERR_IO or
 *         QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_state_lock(const char *path, bool wait,
                                       qbid_state_lock_t **out,
                                       qbid_error_t *err);

/** Release a lock. Accepts NULL. */
QBID_API void qbid_state_unlock(qbid_state_lock_t *lock);

/**
 * Create an empty bundle, for a host that keeps several handles and some data
 * of its own in one state file.
 *
 * @param out Receives the bundle. Release it with qbid_bundle_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_bundle_new(qbid_bundle_t **out, qbid_error_t *err);

/** Release a bundle. */
QBID_API void qbid_bundle_free(qbid_bundle_t *bundle);

/**
 * Copy bytes into a bundle, replacing any piece of the same name.
 *
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_bundle_put(qbid_bundle_t *bundle, const char *name,
                                       const void *bytes, size_t size,
                                       qbid_error_t *err);

/**
 * Lend a piece until the bundle changes.
 *
 * @param size Receives the piece's length.
 * @return The bytes, or NULL if no piece has that name.
 */
QBID_API const void *qbid_bundle_get(const qbid_bundle_t *bundle,
                                     const char *name, size_t *size);

/** The name of a piece, in the order first put; NULL past the last. */
QBID_API const char *qbid_bundle_name(const qbid_bundle_t *bundle,
                                      size_t index);

/**
 * Save a bundle as bytes.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 */
QBID_API qbid_status_t qbid_bundle_save(const qbid_bundle_t *bundle,
                                        void **bytes, size_t *size,
                                        qbid_error_t *err);

/**
 * Make a bundle from saved bytes.
 *
 * @param out Receives the bundle. Release it with qbid_bundle_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 */
QBID_API qbid_status_t qbid_bundle_load(const void *bytes, size_t size,
                                        qbid_bundle_t **out, qbid_error_t *err);

/**
 * Save a bundle to a file, as qbid_state_write() does.
 *
 * @return As qbid_bundle_save(), or QBID_ERR_IO.
 */
QBID_API qbid_status_t qbid_bundle_save_file(const qbid_bundle_t *bundle,
                                             const char *path,
                                             qbid_error_t *err);

/**
 * Make a bundle from a state file.
 *
 * @param out Receives the bundle. Release it with qbid_bundle_free().
 * @return As qbid_state_read().
 */
QBID_API qbid_status_t qbid_bundle_load_file(const char *path,
                                             qbid_bundle_t **out,
                                             qbid_error_t *err);

QBID_END_DECLS

#endif
