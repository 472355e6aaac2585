/**
 * @file
 * Learning from snapshots of a queue, for a host that polls its scheduler and
 * is not told of events.
 *
 * For each snapshot, show every job with qbid_tracker_see(), those that have
 * ended first. Then call qbid_tracker_sweep() until it gives QBID_DONE. The
 * tracker works out what has happened, tells the profiler, and keeps a fresh
 * forecast for each job that waits or runs.
 *
 * No job is learned twice, however many snapshots show its end, and also if a
 * log brings it too. Always pass the same profiler, and save both together.
 */
#ifndef QBID_TRACKER_H
#define QBID_TRACKER_H

#include <qbid/profiler.h>

QBID_BEGIN_DECLS

/** The jobs of the last snapshot of one queue. @since 1.1 */
typedef struct qbid_tracker qbid_tracker_t;

/** What has happened to a job since the last snapshot, as bits. @since 1.1 */
enum {
    /** It is new, or it begins anew after QBID_TRACKED_REPLACED. */
    QBID_TRACKED_ARRIVED = 1 << 0,
    QBID_TRACKED_STARTED = 1
                           << 1, /**< It is seen running for the first time. */
    QBID_TRACKED_ENDED = 1 << 2, /**< It is seen ended for the first time. */
    /** It was requeued or its request changed, so its old forecast is void. */
    QBID_TRACKED_REPLACED = 1 << 3
};

/**
 * Create a tracker that has seen no snapshot.
 *
 * @param out Receives the tracker. Release it with qbid_tracker_free().
 * @return QBID_OK, QBID_ERR_INVALID or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_tracker_new(qbid_tracker_t **out,
                                        qbid_error_t *err);

/** Release a tracker. @since 1.1 */
QBID_API void qbid_tracker_free(qbid_tracker_t *tracker);

/**
 * Show one job of a snapshot.
 *
 * @param key     The scheduler's number for the job, or for one task.
 * @param job     One task, with the QBID_JOB_ID that logs give it.
 * @param state   Needs the submit time. Its ending is QBID_UNFINISHED for a job
 *                that waits and, with a start, for one that runs. An
 *                interrupted run is not learned from.
 * @param changes Receives QBID_TRACKED_ARRIVED and the like. May be NULL.
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_tracker_see(qbid_tracker_t *tracker,
                                        qbid_profiler_t *profiler, uint64_t key,
                                        const qbid_job_t *job,
                                        const qbid_outcome_t *state, double now,
                                        uint32_t *changes, qbid_error_t *err);

/**
 * Forget the jobs that a snapshot has not shown. The last call ends the
 * snapshot, and renews the forecasts of jobs whose users have had a job end.
 *
 * @param key Receives, with QBID_OK, a job that left without being seen to end.
 * @return QBID_OK, QBID_DONE when there is no other, or QBID_ERR_INVALID.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_tracker_sweep(qbid_tracker_t *tracker,
                                          qbid_profiler_t *profiler, double now,
                                          uint64_t *key, qbid_error_t *err);

/**
 * Whether a job has been shown and not swept since. A host may put off showing
 * the others, to spread the cost of a flood of jobs over several snapshots.
 *
 * @since 1.1
 */
QBID_API bool qbid_tracker_has(const qbid_tracker_t *tracker, uint64_t key);

/**
 * The forecast of a job that waits or runs, lent until the tracker changes.
 *
 * @return NULL for any other job, and after a load until the job is seen again.
 * @since 1.1
 */
QBID_API const qbid_forecast_t *
qbid_tracker_forecast(const qbid_tracker_t *tracker, uint64_t key);

/**
 * Save a tracker as bytes.
 *
 * @param bytes Receives the state. Release it with qbid_free().
 * @return QBID_OK, QBID_ERR_INVALID, QBID_ERR_NOMEM or QBID_ERR_LIMIT.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_tracker_save(const qbid_tracker_t *tracker,
                                         void **bytes, size_t *size,
                                         qbid_error_t *err);

/**
 * Make a tracker from saved bytes. It awaits a new snapshot.
 *
 * @param out Receives the tracker. Release it with qbid_tracker_free().
 * @return As qbid_state_inspect(), or QBID_ERR_NOMEM.
 * @since 1.1
 */
QBID_API qbid_status_t qbid_tracker_load(const void *bytes, size_t size,
                                         qbid_tracker_t **out,
                                         qbid_error_t *err);

QBID_END_DECLS

#endif
