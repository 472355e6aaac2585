/* Turns snapshots of a queue into a profiler's submits, starts and ends. */
#include "core/collections/hash.h"
#include "core/collections/table.h"
#include "core/error.h"
#include "core/state/container.h"
#include "forecast/forecast.h"
#include "job/outcome.h"

#include <qbid/tracker.h>

#include <stdlib.h>

#define SAVED_JOB_SIZE 41

typedef enum qb_tracked_phase {
    TRACKED_WAITING,
    TRACKED_RUNNING,
    TRACKED_ENDED
} qb_tracked_phase_t;

typedef struct qb_tracked_job {
    uint64_t snapshot;    /* The last that showed it. */
    uint64_t request;     /* A hash of what its forecast depends on. */
    qbid_ticket_t ticket; /* 0 once it has ended. */
    double submit, limit;
    qb_tracked_phase_t phase;
    qbid_forecast_t forecast; /* Empty after a load. */
} qb_tracked_job_t;

struct qbid_tracker {
    qb_table_t jobs; /* In the order in which they were last seen. */
    qb_table_t keys; /* By ticket. */
    uint64_t snapshot;
};

qbid_status_t qbid_tracker_new(qbid_tracker_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_tracker_t *tracker = calloc(1, sizeof *tracker);
    if (!tracker)
        return qb_fail_memory(err);
    qb_table_init(&tracker->jobs, sizeof(qb_tracked_job_t));
    qb_table_init(&tracker->keys, sizeof(uint64_t));
    tracker->snapshot = 1;
    *out = tracker;
    return QBID_OK;
}

void qbid_tracker_free(qbid_tracker_t *tracker)
{
    if (!tracker)
        return;
    qb_table_release(&tracker->jobs);
    qb_table_release(&tracker->keys);
    free(tracker);
}

static bool reserve(qbid_tracker_t *tracker, size_t jobs)
{
    return qb_table_reserve(&tracker->jobs, jobs) &&
           qb_table_reserve(&tracker->keys, jobs);
}

static void set_ticket(qbid_tracker_t *tracker, qb_tracked_job_t *tracked,
                       qbid_ticket_t ticket)
{
    uint64_t *key = qb_table_find(&tracker->keys, tracked->ticket);
    if (key)
        qb_table_remove(&tracker->keys, key);
    tracked->ticket = ticket;
    if (ticket && !qb_table_find(&tracker->keys, ticket)) {
        key = qb_table_add(&tracker->keys, ticket);
        *key = qb_table_key(tracked);
    }
}

static void cancel(qbid_tracker_t *tracker, qbid_profiler_t *profiler,
                   qb_tracked_job_t *tracked)
{
    if (tracked->ticket)
        qbid_profiler_cancel(profiler, tracked->ticket, NULL);
    set_ticket(tracker, tracked, 0);
}

static uint64_t hash_request(const qbid_job_t *job)
{
    static const qbid_job_text_t texts[] = {QBID_JOB_USER, QBID_JOB_NAME,
                                            QBID_JOB_PROJECT, QBID_JOB_QOS};
    static const qbid_job_number_t numbers[] = {QBID_JOB_CPUS, QBID_JOB_GPUS,
                                                QBID_JOB_MEMORY};
    uint64_t hash = 0;
    for (size_t i = 0; i < QB_COUNT(texts); i++)
        hash = qb_hash_add(hash, qb_hash_text(qbid_job_text(job, texts[i])));
    for (size_t i = 0; i < QB_COUNT(numbers); i++)
        hash = qb_hash_number(hash, qbid_job_number(job, numbers[i], 0));
    return hash;
}

static qb_tracked_job_t describe(const qbid_job_t *job,
                                 const qbid_outcome_t *state)
{
    bool has_started = state->present & QBID_OUTCOME_START;
    return (qb_tracked_job_t){
        .request = hash_request(job),
        .submit = state->submit,
        .limit = qbid_job_number(job, QBID_JOB_WALL_TIME, 0),
        .phase = state->ending != QBID_UNFINISHED ? TRACKED_ENDED
                 : has_started                    ? TRACKED_RUNNING
                                                  : TRACKED_WAITING};
}

/* Once a job has started, a scheduler shows what it got, not what it asked. */
static bool is_replaced(const qb_tracked_job_t *before,
                        const qb_tracked_job_t *seen)
{
    if (seen->submit != before->submit || seen->phase < before->phase)
        return true;
    if (before->phase == TRACKED_ENDED)
        return false;
    return seen->limit != before->limit ||
           (seen->phase == TRACKED_WAITING && seen->request != before->request);
}

/* The profiler may refuse a job that it knows, or one that is too old. */
static qbid_status_t learn(qbid_profiler_t *profiler, qbid_ticket_t ticket,
                           const qbid_job_t *job, const qbid_outcome_t *outcome,
                           qbid_error_t *err)
{
    qbid_error_t why;
    qbid_status_t status = QBID_ERR_NOT_FOUND;
    if (outcome->ending == QBID_INTERRUPTED)
        return QBID_OK;
    if (ticket)
        status = qbid_profiler_finish_as(
            profiler, ticket, qbid_job_text(job, QBID_JOB_ID), outcome, &why);
    if (status == QBID_ERR_NOT_FOUND && outcome->run_time > 0)
        status = qbid_profiler_learn(profiler, job, outcome, &why);
    if (status != QBID_ERR_INVALID && status != QBID_ERR_NOMEM)
        return QBID_OK;
    return qb_fail(err, status, "%s", why.message);
}

static void refresh(qbid_profiler_t *profiler, qb_tracked_job_t *tracked,
                    const qbid_job_t *job, double now)
{
    if (qbid_profiler_refresh(profiler, tracked->ticket, now,
                              &tracked->forecast, NULL) != QBID_OK)
        qbid_profiler_predict(profiler, job, now, &tracked->forecast, NULL);
}

/* Does all that can fail, before the tracker changes. */
static qbid_status_t
tell_profiler(qbid_profiler_t *profiler, const qb_tracked_job_t *same,
              qb_tracked_job_t *seen, const qbid_job_t *job,
              const qbid_outcome_t *state, double now, qbid_error_t *err)
{
    if (seen->phase != TRACKED_ENDED)
        return same ? QBID_OK
                    : qbid_profiler_submit(profiler, job, now, &seen->forecast,
                                           &seen->ticket, err);
    if (same && same->phase == TRACKED_ENDED)
        return QBID_OK;
    return learn(profiler, same ? same->ticket : 0, job, state, err);
}

static uint32_t advance(qbid_tracker_t *tracker, qbid_profiler_t *profiler,
                        qb_tracked_job_t *tracked, qb_tracked_phase_t phase,
                        const qbid_job_t *job, double start, double now)
{
    bool is_news = phase != tracked->phase;
    tracked->phase = phase;
    if (phase == TRACKED_ENDED) {
        cancel(tracker, profiler, tracked);
        return is_news ? QBID_TRACKED_ENDED : 0;
    }
    /* One that was first seen in this snapshot has just been forecast. */
    if ((is_news && tracked->snapshot) || tracked->forecast.wall_time == 0)
        refresh(profiler, tracked, job, now);
    if (!is_news)
        return 0;
    qbid_profiler_start(profiler, tracked->ticket, 0, start, NULL);
    return QBID_TRACKED_STARTED;
}

qbid_status_t qbid_tracker_see(qbid_tracker_t *tracker,
                               qbid_profiler_t *profiler, uint64_t key,
                               const qbid_job_t *job,
                               const qbid_outcome_t *state, double now,
                               uint32_t *changes, qbid_error_t *err)
{
    if (!tracker || !profiler || !job)
        return qb_fail_null(err);
    qbid_outcome_t ours;
    QB_TRY(qb_outcome_read(&ours, state, err));
    QB_TRY(qb_check_time(now, "now", err));
    if (!(ours.present & QBID_OUTCOME_SUBMIT))
        return qb_fail(err, QBID_ERR_INVALID,
                       "tracker: the job's state needs a submit time");
    if (qbid_job_number(job, QBID_JOB_TASKS, 1) != 1 || ours.task != 0)
        return qb_fail(err, QBID_ERR_INVALID,
                       "tracker: show each task of an array as a job");
    if (!reserve(tracker, 1))
        return qb_fail_memory(err);

    qb_tracked_job_t seen = describe(job, &ours);
    qb_tracked_job_t *tracked = qb_table_find(&tracker->jobs, key);
    bool is_same = tracked && !is_replaced(tracked, &seen);
    QB_TRY(tell_profiler(profiler, is_same ? tracked : NULL, &seen, job, &ours,
                         now, err));

    uint32_t happened = 0;
    if (!is_same) {
        happened = QBID_TRACKED_ARRIVED | (tracked ? QBID_TRACKED_REPLACED : 0);
        if (!tracked)
            tracked = qb_table_add(&tracker->jobs, key);
        cancel(tracker, profiler, tracked);
        *tracked = seen;
        tracked->phase = TRACKED_WAITING;
        set_ticket(tracker, tracked, seen.ticket);
    }
    happened |=
        advance(tracker, profiler, tracked, seen.phase, job, ours.start, now);
    tracked->snapshot = tracker->snapshot;
    qb_table_touch(&tracker->jobs, tracked);
    if (changes)
        *changes = happened;
    return QBID_OK;
}

static void renew_forecasts(qbid_tracker_t *tracker, qbid_profiler_t *profiler,
                            double now)
{
    qbid_forecast_t forecast;
    qbid_ticket_t ticket = 0;
    while (qbid_profiler_refresh_next(profiler, now, &forecast, &ticket,
                                      NULL) == QBID_OK) {
        const uint64_t *key = qb_table_find(&tracker->keys, ticket);
        qb_tracked_job_t *tracked =
            key ? qb_table_find(&tracker->jobs, *key) : NULL;
        if (tracked)
            tracked->forecast = forecast;
    }
}

qbid_status_t qbid_tracker_sweep(qbid_tracker_t *tracker,
                                 qbid_profiler_t *profiler, double now,
                                 uint64_t *key, qbid_error_t *err)
{
    if (!tracker || !profiler || !key)
        return qb_fail_null(err);
    QB_TRY(qb_check_time(now, "now", err));
    qb_tracked_job_t *tracked = NULL;
    while ((tracked = qb_table_oldest(&tracker->jobs)) &&
           tracked->snapshot != tracker->snapshot) {
        bool has_ended = tracked->phase == TRACKED_ENDED;
        uint64_t gone = qb_table_key(tracked);
        cancel(tracker, profiler, tracked);
        qb_table_remove(&tracker->jobs, tracked);
        if (!has_ended) {
            *key = gone;
            return QBID_OK;
        }
    }
    renew_forecasts(tracker, profiler, now);
    tracker->snapshot++;
    return QBID_DONE;
}

bool qbid_tracker_has(const qbid_tracker_t *tracker, uint64_t key)
{
    return tracker && qb_table_find(&tracker->jobs, key);
}

const qbid_forecast_t *qbid_tracker_forecast(const qbid_tracker_t *tracker,
                                             uint64_t key)
{
    const qb_tracked_job_t *tracked =
        tracker ? qb_table_find(&tracker->jobs, key) : NULL;
    if (!tracked || tracked->phase == TRACKED_ENDED ||
        tracked->forecast.wall_time == 0)
        return NULL;
    return &tracked->forecast;
}

static void write_state(const void *handle, qb_writer_t *writer)
{
    const qb_table_t *jobs = &((const qbid_tracker_t *)handle)->jobs;
    size_t mark = qb_begin_section(writer, "TRAK", 1);
    qb_put_u32(writer, (uint32_t)jobs->count);
    for (const qb_tracked_job_t *tracked = qb_table_oldest(jobs); tracked;
         tracked = qb_table_next(jobs, tracked)) {
        qb_put_u64(writer, qb_table_key(tracked));
        qb_put_u64(writer, tracked->request);
        qb_put_u64(writer, tracked->ticket);
        qb_put_f64(writer, tracked->submit);
        qb_put_f64(writer, tracked->limit);
        qb_put_u8(writer, (uint8_t)tracked->phase);
    }
    qb_end_section(writer, mark);
}

static qbid_status_t read_state(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    qbid_tracker_t *tracker = NULL;
    QB_TRY(qbid_tracker_new(&tracker, err));
    *handle = tracker;
    const unsigned char *outer = qb_enter_section(reader, "TRAK", 1);
    size_t count = qb_get_count(reader, SAVED_JOB_SIZE, UINT32_MAX);
    if (!reserve(tracker, count))
        return qb_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_table_find(&tracker->jobs, key),
                        "a tracked job is there twice"))
            break;
        qb_tracked_job_t *tracked = qb_table_add(&tracker->jobs, key);
        tracked->request = qb_get_u64(reader);
        set_ticket(tracker, tracked, qb_get_u64(reader));
        tracked->submit = qb_get_time(reader);
        tracked->limit = qb_get_amount(reader);
        uint8_t phase = qb_get_u8(reader);
        if (qb_require(reader, phase <= TRACKED_ENDED,
                       "a tracked job has an unknown phase"))
            tracked->phase = (qb_tracked_phase_t)phase;
    }
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_state(void *handle)
{
    qbid_tracker_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_TRACKER, write_state,
                                           read_state, release_state};

qbid_status_t qbid_tracker_save(const qbid_tracker_t *tracker, void **bytes,
                                size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, tracker, bytes, size, err);
}

qbid_status_t qbid_tracker_load(const void *bytes, size_t size,
                                qbid_tracker_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}
