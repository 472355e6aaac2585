#include "core/error.h"
#include "core/numeric.h"
#include "core/state/container.h"
#include "plan/steering/types.h"

#define KEY_SIZE 8
#define MOST_FAILURES 16

static void put_backoff(qb_writer_t *writer,
                        const qb_steering_backoff_t *backoff)
{
    qb_put_u32(writer, backoff->failures);
    qb_put_f64(writer, backoff->until);
}

static void get_backoff(qb_reader_t *reader, qb_steering_backoff_t *backoff)
{
    uint32_t failures = qb_get_u32(reader);
    if (qb_require(reader, failures <= MOST_FAILURES,
                   "a count of failed lifts is out of range"))
        backoff->failures = failures;
    backoff->until = qb_get_time(reader);
}

static void put_job(qb_writer_t *writer, const void *record)
{
    const qb_steering_job_t *job = record;
    qb_put_u8(writer, (uint8_t)job->phase);
    qb_put_u64(writer, job->user);
    qb_put_u64(writer, job->gap.first);
    qb_put_f64(writer, qb_min(job->gap.due, QB_MAX_MAGNITUDE));
    qb_put_f64(writer, qb_min(job->gap.end, QB_MAX_MAGNITUDE));
    put_backoff(writer, &job->backoff);
}

static void get_job(qb_reader_t *reader, void *record)
{
    qb_steering_job_t *job = record;
    uint8_t phase = qb_get_u8(reader);
    if (qb_require(reader, phase <= QB_STEERING_OVERRUNNING,
                   "a lift has an unknown phase"))
        job->phase = (qb_steering_phase_t)phase;
    job->user = qb_get_u64(reader);
    job->gap.first = qb_get_u64(reader);
    job->gap.due = qb_get_time(reader);
    job->gap.end = qb_get_time(reader);
    if (job->gap.end == QB_MAX_MAGNITUDE)
        job->gap.end = INFINITY;
    get_backoff(reader, &job->backoff);
}

static void put_user(qb_writer_t *writer, const void *record)
{
    const qb_steering_user_t *user = record;
    qb_put_f64(writer, user->overruns);
    qb_put_f64(writer, user->updated);
    put_backoff(writer, &user->backoff);
}

static void get_user(qb_reader_t *reader, void *record)
{
    qb_steering_user_t *user = record;
    user->overruns = qb_get_within(reader, 0, 1);
    user->updated = qb_get_time(reader);
    get_backoff(reader, &user->backoff);
}

static void put_time(qb_writer_t *writer, const void *record)
{
    qb_put_f64(writer, *(const double *)record);
}

static void get_time(qb_reader_t *reader, void *record)
{
    *(double *)record = qb_get_time(reader);
}

static void put_table(qb_writer_t *writer, const qb_table_t *table,
                      void (*put)(qb_writer_t *writer, const void *record))
{
    qb_put_u32(writer, (uint32_t)table->count);
    for (const void *record = qb_table_oldest(table); record;
         record = qb_table_next(table, record)) {
        qb_put_u64(writer, qb_table_key(record));
        put(writer, record);
    }
}

/* False if memory runs out. */
static bool get_table(qb_reader_t *reader, qb_table_t *table,
                      void (*get)(qb_reader_t *reader, void *record))
{
    size_t count = qb_get_count(reader, KEY_SIZE, UINT32_MAX);
    if (!qb_table_reserve(table, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_table_find(table, key),
                        "a record of lifts is there twice"))
            break;
        get(reader, qb_table_add(table, key));
    }
    return true;
}

static void write_state(const void *handle, qb_writer_t *writer)
{
    const qbid_steering_t *steering = handle;
    const qbid_steering_info_t *counts = &steering->counts;
    size_t mark = qb_begin_section(writer, "STER", 1);
    qb_put_settings(writer, qb_steering_schema, &steering->settings);
    qb_put_u64(writer, counts->chosen);
    qb_put_u64(writer, counts->started);
    qb_put_u64(writer, counts->refused);
    qb_put_u64(writer, counts->overruns);
    qb_put_u64(writer, counts->delayed);
    qb_put_f64(writer, qb_min(counts->delay, QB_MAX_MAGNITUDE));
    qb_put_f64(writer, steering->last_choice);
    put_table(writer, &steering->jobs, put_job);
    put_table(writer, &steering->users, put_user);
    put_table(writer, &steering->delayed, put_time);
    qb_end_section(writer, mark);
}

static qbid_status_t read_state(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    qbid_steering_t *steering = NULL;
    QB_TRY(qbid_steering_new(NULL, &steering, err));
    *handle = steering;
    qbid_steering_info_t *counts = &steering->counts;
    const unsigned char *outer = qb_enter_section(reader, "STER", 1);
    qb_get_settings(reader, qb_steering_schema, &steering->settings);
    counts->chosen = qb_get_u64(reader);
    counts->started = qb_get_u64(reader);
    counts->refused = qb_get_u64(reader);
    counts->overruns = qb_get_u64(reader);
    counts->delayed = qb_get_u64(reader);
    counts->delay = qb_get_amount(reader);
    steering->last_choice = qb_get_time(reader);
    if (!get_table(reader, &steering->jobs, get_job) ||
        !get_table(reader, &steering->users, get_user) ||
        !get_table(reader, &steering->delayed, get_time))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_state(void *handle)
{
    qbid_steering_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_STEERING, write_state,
                                           read_state, release_state};

qbid_status_t qbid_steering_save(const qbid_steering_t *steering, void **bytes,
                                 size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, steering, bytes, size, err);
}

qbid_status_t qbid_steering_load(const void *bytes, size_t size,
                                 qbid_steering_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}
