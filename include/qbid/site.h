/**
 * @file
 * A site as a replay sees it: the machine, and the jobs of its log that can be
 * scheduled on it again.
 *
 * A site never changes, so replays on several threads may share one.
 */
#ifndef QBID_SITE_H
#define QBID_SITE_H

#include <qbid/planner.h>
#include <qbid/workload.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A machine and its jobs. @since 1.1 */
typedef struct qbid_site qbid_site_t;

/** What a site holds, and which records of the log it left out. @since 1.1 */
typedef struct qbid_site_info {
    uint32_t size;        /**< sizeof this record. */
    char cpus_source[12]; /**< "option", "header" or "peak use". */
    uint64_t jobs;        /**< Jobs that a replay submits. */
    uint64_t other_queue; /**< Left out: in a queue that was not chosen. */
    uint64_t never_ran;   /**< Left out: without a run time. */
    uint64_t no_request;  /**< Left out: without a requested time. */
    uint64_t too_wide;    /**< Left out: too large for the machine. */
    double cpus;          /**< The machine's processors. */
    double load;          /**< The share of them that the jobs would use. */
    /** Seconds that jobs without a requested time ask for; 0 if none does. */
    double assumed_request;
} qbid_site_info_t;

/**
 * Choose the machine and the jobs.
 *
 * @param workload Borrowed; it must outlive the site.
 * @param queue    The one queue or partition to keep, or NULL for all.
 * @param options  "cpus" is the machine's size; the default is the log's.
 *                 "all-jobs" keeps the jobs without a requested time.
 * @param out      Receives the site. Release it with qbid_site_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_site_new(const qbid_workload_t *workload,
                                     const char *queue,
                                     const qbid_options_t *options,
                                     qbid_site_t **out, qbid_error_t *err);

/** Release a site. @since 1.1 */
QBID_API void qbid_site_free(qbid_site_t *site);

/**
 * Say what a site holds.
 *
 * @return QBID_OK or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_site_info(const qbid_site_t *site,
                                      qbid_site_info_t *info,
                                      qbid_error_t *err);

/**
 * Create a planner for the site's machine, with room for all its jobs.
 *
 * @return As qbid_planner_new(), whose arguments it takes.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_site_planner(const qbid_site_t *site,
                                         const char *name,
                                         const qbid_options_t *options,
                                         qbid_planner_t **out,
                                         qbid_error_t *err);

#ifdef __cplusplus
}
#endif

#endif
