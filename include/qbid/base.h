/**
 * @file
 * Statuses, errors, tickets and the version: what every module shares.
 *
 * A function that can fail returns a qbid_status_t and takes a qbid_error_t
 * last, which may be NULL. A failed call changes no handle and no output.
 *
 * Any number of threads may call functions that take a const handle. The
 * others need the handle to themselves, which the host arranges.
 *
 * Every _new has a _free that accepts NULL. Inputs are copied unless the
 * function says otherwise. A string that a getter returns is lent until its
 * handle next changes.
 *
 * A record that starts with `size` may grow in later releases. Zero it and
 * set `size` to its sizeof before you pass it in, also to receive a result.
 * Its `present` mask says which optional fields hold a value; a field that is
 * not zero and lacks its bit is refused, and so is a field or a bit that the
 * library in use does not know. An array of records comes with a stride, their
 * sizeof, and the library sets the `size` of those that it writes there.
 *
 * A later release may add to any enumeration. Treat a status that you do not
 * know as an error, and pass over a notice or an event of an unknown kind.
 *
 * Times and durations are seconds on the host's clock; use Unix time where
 * the time of day matters. Valuations, bids and prices are money per hour.
 */
#ifndef QBID_BASE_H
#define QBID_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QBID_VERSION_MAJOR 1 /**< Changes when the ABI breaks. */
#define QBID_VERSION_MINOR 1 /**< Changes when the ABI grows. */
#define QBID_VERSION_PATCH 0 /**< Changes with each fix. */

/** The headers' version as one number: 10203 would be 1.2.3. */
#define QBID_VERSION_NUMBER \
    (QBID_VERSION_MAJOR * 10000 + QBID_VERSION_MINOR * 100 + QBID_VERSION_PATCH)

/**
 * The furthest from 0 that the host's clock may be, in seconds. Unix time in
 * milliseconds lies beyond it, and is refused.
 */
#define QBID_MAX_TIME 1e12

#ifdef __GNUC__
#define QBID_API __attribute__((visibility("default")))
#else
/** Marks what the shared library exports. */
#define QBID_API
#endif

/** @cond */
/* A function may be named as a struct is, like stat(), of which g++ warns. */
#if defined(__cplusplus) && defined(__GNUC__)
#define QBID_BEGIN_DECLS                                          \
    _Pragma("GCC diagnostic push")                                \
        _Pragma("GCC diagnostic ignored \"-Wshadow\"") extern "C" \
    {
#define QBID_END_DECLS \
    }                  \
    _Pragma("GCC diagnostic pop")
#elif defined(__cplusplus)
#define QBID_BEGIN_DECLS extern "C" {
#define QBID_END_DECLS }
#else
#define QBID_BEGIN_DECLS
#define QBID_END_DECLS
#endif
/** @endcond */

QBID_BEGIN_DECLS

/** How a call ended. The codes are stable; the messages may change. */
typedef enum qbid_status {
    QBID_OK = 0,          /**< Success. */
    QBID_DONE = 1,        /**< Not an error: there is nothing more to give. */
    QBID_ERR_INVALID = 2, /**< A bad argument or option. */
    QBID_ERR_NOMEM = 3,   /**< Out of memory. */
    QBID_ERR_IO = 4,      /**< A file could not be read or written. */
    QBID_ERR_FORMAT = 5,  /**< Malformed, truncated or damaged input. */
    QBID_ERR_LIMIT = 6,   /**< Past a documented limit. */
    /** No such file, or an unknown, used or expired ticket or identifier. */
    QBID_ERR_NOT_FOUND = 7,
    /** A well-formed request that cannot be served; the message says why. */
    QBID_ERR_REFUSED = 8,
    /** A state file of a newer release, or a feature not in this build. */
    QBID_ERR_UNSUPPORTED = 9,
    QBID_ERR_BUSY = 10 /**< Another writer holds the lock. */
} qbid_status_t;

/** Why a call failed. Written only on failure. The layout is frozen. */
typedef struct qbid_error {
    int32_t code;      /**< A qbid_status_t value. */
    uint32_t line;     /**< Position in the input, from 1; 0 if none. */
    uint32_t column;   /**< Position in that line, from 1; 0 if none. */
    char message[500]; /**< "site.policy:12:7: unknown name 'prise'" */
} qbid_error_t;

/**
 * Names a job in flight to the handle that issued it. It is never 0, and it
 * survives a save and load. A profiler's or a strategy's depends on the jobs
 * that the handle has seen. So another handle refuses it, and so does this one
 * after a restart from a snapshot that is older than the ticket.
 */
typedef uint64_t qbid_ticket_t;

/**
 * Tells a handle the local time zone. Without one, a handle works in UTC.
 *
 * @param time Unix seconds.
 * @param data What the host gave along with the function.
 * @return Seconds east of UTC at that moment, such as 3600 in Paris in winter.
 */
typedef int32_t (*qbid_time_zone_fn)(double time, void *data);

/** The version of the library in use, such as "1.1.0". */
QBID_API const char *qbid_version(void);

/** The version of the library in use, in the form of QBID_VERSION_NUMBER. */
QBID_API uint32_t qbid_version_number(void);

/** A few fixed words for a status, such as "out of memory". Never NULL. */
QBID_API const char *qbid_status_text(qbid_status_t status);

/** Release bytes or text that the library allocated for the host. */
QBID_API void qbid_free(void *bytes);

QBID_END_DECLS

#endif
