/**
 * @file
 * A site as a replay sees it: its cluster, its scheduler's settings, and the
 * jobs of its log that can be scheduled there again.
 *
 * The host gives the site's configuration, or the library infers one from the
 * log. A site never changes, so replays on several threads may share one.
 */
#ifndef QBID_SITE_H
#define QBID_SITE_H

#include <qbid/cluster.h>
#include <qbid/planner.h>
#include <qbid/workload.h>

QBID_BEGIN_DECLS

/**
 * The feature of a node that stands for many, whose shapes are not known. In a
 * cluster that has one, a job's number of nodes is ignored.
 *
 * @since 1.1
 */
#define QBID_POOL_FEATURE "qbid-pool"

/** A machine and its jobs. @since 1.1 */
typedef struct qbid_site qbid_site_t;

/**
 * A time in which nodes took no new jobs, and of which the scheduler had no
 * notice. The layout is frozen.
 *
 * @since 1.1
 */
typedef struct qbid_outage {
    double start;      /**< When it began. */
    double end;        /**< When it ended. */
    const char *nodes; /**< A host list; NULL for the whole machine. */
} qbid_outage_t;

/** What an administrator knows of a site. @since 1.1 */
typedef struct qbid_site_config {
    uint32_t size;                 /**< sizeof this record. */
    uint32_t outage_count;         /**< The length of `outages`. */
    const qbid_cluster_t *cluster; /**< Nodes, partitions, limits and shares. */
    /** Options of the "site" planner; NULL selects its defaults. */
    const qbid_options_t *scheduler;
    const qbid_outage_t *outages; /**< In any order. They may overlap. */
} qbid_site_config_t;

/** What a site holds, and which records of the log it left out. @since 1.1 */
typedef struct qbid_site_info {
    uint32_t size; /**< sizeof this record. */
    /** "option", "cluster", "header", "node lists", "peak use" or "fitted". */
    char cpus_source[12];
    uint64_t jobs;        /**< Jobs that a replay submits. */
    uint64_t other_queue; /**< Left out: in a queue that was not chosen. */
    uint64_t never_ran;   /**< Left out: without a run time. */
    uint64_t no_request;  /**< Left out: without a requested time. */
    uint64_t too_wide;    /**< Left out: the machine can never run them. */
    /** The first jobs, whose waits the inference has used; 0 if none. */
    uint64_t fitted_jobs;
    uint64_t held_jobs; /**< Jobs that became eligible after their submit. */
    double cpus;        /**< The machine's processors. */
    double load;        /**< The share of them that the jobs would use. */
    /** Seconds that jobs without a requested time ask for; 0 if none does. */
    double assumed_request;
    double shake; /**< A shaken run delays submits by less, in seconds. */
    double fair_share_weight; /**< In the priority of the site's scheduler. */
    double age_weight;        /**< The same for a job's age, if it was set. */
} qbid_site_info_t;

/**
 * Choose the machine and the jobs.
 *
 * Without a configuration, the machine, its limits, its outages and the kind
 * of its priority are inferred. That may take a few short replays.
 *
 * @param workload Borrowed; it must outlive the site.
 * @param config   Copied; NULL infers one.
 * @param queue    The one queue or partition to keep, or NULL for all.
 * @param options  "cpus" makes the machine one pool of that size, with nothing
 *                 inferred. "infer=false" infers only the size of such a pool.
 *                 "all-jobs" keeps the jobs without a requested time.
 * @param out      Receives the site. Release it with qbid_site_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM, QBID_ERR_LIMIT,
 *         QBID_ERR_NOT_FOUND for an outage of an unknown node, or
 *         QBID_ERR_FORMAT if the log does not say how large its jobs are.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_site_new(const qbid_workload_t *workload,
                                     const qbid_site_config_t *config,
                                     const char *queue,
                                     const qbid_options_t *options,
                                     qbid_site_t **out, qbid_error_t *err);

/**
 * Create a what-if: the same jobs at a site that differs.
 *
 * Jobs that the changed machine can never run count as `too_wide`. Waits that
 * are created for the what-if leave them out of the original's replays too.
 *
 * @param site    Borrowed; it must outlive the what-if.
 * @param config  Copied; NULL keeps that of @p site.
 * @param options "load" makes the jobs arrive so many times as fast.
 *                "right-size" lowers each request for time and memory to so
 *                many times what the job used; it is 0 for off, or at least 1.
 * @param out     Receives the what-if. Release it with qbid_site_free().
 * @return As qbid_site_new().
 * @since 1.1
 */
QBID_API qbid_status_t qbid_site_vary(const qbid_site_t *site,
                                      const qbid_site_config_t *config,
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
 * The configuration that was given or inferred, lent for as long as the site
 * is. Its outages are in order of their starts.
 *
 * @since 1.1
 */
QBID_API const qbid_site_config_t *qbid_site_config(const qbid_site_t *site);

/**
 * One of the reasons why the machine can never run a job, as it was given for
 * the first such job; NULL past the last.
 *
 * @param jobs Receives how many were left out for it. May be NULL.
 * @since 1.1
 */
QBID_API const char *qbid_site_refusal(const qbid_site_t *site, size_t index,
                                       uint64_t *jobs);

/**
 * Something that jobs ask for and that is ignored because the cluster has none
 * of it, such as "license:matlab" or "features"; NULL past the last.
 *
 * @since 1.1
 */
QBID_API const char *qbid_site_ignored(const qbid_site_t *site, size_t index);

/**
 * Create a planner for the site's machine, with room for all its jobs.
 *
 * "site" gets the settings of the site's scheduler. The others, but for "easy"
 * and "easy++", get its fair share. The host's options override both.
 *
 * @return As qbid_planner_new(), whose arguments it takes.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_site_planner(const qbid_site_t *site,
                                         const char *name,
                                         const qbid_options_t *options,
                                         qbid_planner_t **out,
                                         qbid_error_t *err);

QBID_END_DECLS

#endif
