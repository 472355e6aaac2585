/* Saving and loading a profiler. docs/state.md describes the sections. */
#include "profile/state.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "profile/jobs/state.h"
#include "profile/jobs/waiting.h"
#include "profile/profiler.h"

/* The part of a profiler that is saved. */
typedef struct {
    const qbid_profiler_t *profiler;
    const qb_table_t *users, *jobs; /* Of pointers, as in the profiler. */
    bool is_excerpt;
} qb_profile_part_t;

static void write_users(qb_writer_t *writer, const qb_profile_part_t *part)
{
    const qbid_profiler_t *profiler = part->profiler;
    qb_put_u32(writer, (uint32_t)part->users->count);
    for (qb_profile_user_t **user = qb_table_oldest(part->users); user;
         user = qb_table_next(part->users, user)) {
        qb_put_u64(writer, (*user)->key);
        qb_put_u64(writer, (*user)->ends);
        qb_put_f64(writer, (*user)->last_submit);
        qb_put_f64(writer, (*user)->last_end);
        for (size_t i = 0; profiler->model->write_user && i < profiler->targets;
             i++)
            profiler->model->write_user(
                profiler->shared[i], qb_profile_user_block(profiler, *user, i),
                writer);
    }
}

static void write_model(qb_writer_t *writer, const qb_profile_part_t *part,
                        size_t target)
{
    const qbid_profiler_t *profiler = part->profiler;
    if (profiler->model->write_shared)
        profiler->model->write_shared(profiler->shared[target],
                                      !part->is_excerpt, writer);
}

/* The sections that 1.0 did not have. */
static void write_additions(qb_writer_t *writer, const qb_profile_part_t *part)
{
    const qbid_profiler_t *profiler = part->profiler;
    if (!part->is_excerpt) {
        size_t mark = qb_begin_section(writer, "DUES", 1);
        qb_put_u64(writer, profiler->table.turns);
        for (qb_profile_user_t **user = qb_table_oldest(part->users); user;
             user = qb_table_next(part->users, user))
            qb_profile_put_waiting(writer, *user);
        qb_end_section(writer, mark);
    }
    if (profiler->has_memory) {
        /* It holds what MODL does, so it has the same version. */
        size_t mark = qb_begin_section(writer, "MEMO", 2);
        qb_profile_put_stats(writer, &profiler->stats[QB_PROFILE_MEMORY]);
        write_model(writer, part, QB_PROFILE_MEMORY);
        qb_end_section(writer, mark);
    }
}

static void write_part(const void *handle, qb_writer_t *writer)
{
    const qb_profile_part_t *part = handle;
    const qbid_profiler_t *profiler = part->profiler;
    qb_profiler_settings_t settings = profiler->settings;
    qb_profile_seen_t seen = profiler->seen;
    if (part->is_excerpt) {
        settings.window = 1;
        seen.by_end.count = 0;
    }
    size_t mark = qb_begin_section(writer, "PROF", 1);
    qb_put_text(writer, profiler->model->name);
    qb_put_settings(writer, qb_profiler_schema, &settings);
    qb_put_settings(writer, profiler->model->schema, profiler->model_settings);
    qb_profile_put_stats(writer, &profiler->stats[QB_PROFILE_RUN_TIME]);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "MODL", 2);
    write_model(writer, part, QB_PROFILE_RUN_TIME);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "USER", 2);
    write_users(writer, part);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "FLGT", 2);
    qb_tickets_write(&profiler->tickets, writer);
    qb_put_u64(writer, profiler->table.submits);
    qb_put_u32(writer, (uint32_t)part->jobs->count);
    for (qb_profile_job_t **job = qb_table_oldest(part->jobs); job;
         job = qb_table_next(part->jobs, job))
        qb_profile_put_job(writer, profiler, *job);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "SEEN", 1);
    qb_profile_put_seen(writer, &seen);
    qb_end_section(writer, mark);
    write_additions(writer, part);
}

static void write_profiler(const void *handle, qb_writer_t *writer)
{
    const qbid_profiler_t *profiler = handle;
    write_part(&(qb_profile_part_t){profiler, &profiler->table.users,
                                    &profiler->table.jobs, false},
               writer);
}

/* These two return false if memory runs out. */
static bool read_users(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_profile_table_t *table = &profiler->table;
    const unsigned char *outer = qb_enter_section(reader, "USER", 2);
    size_t targets = reader->version < 2 ? 1 : profiler->targets;
    size_t count =
        qb_get_count(reader, sizeof(uint64_t), profiler->settings.max_users);
    for (size_t n = 0; n < count; n++) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_profile_find_user(table, key),
                        "a user is there twice"))
            break;
        if (!qb_profile_reserve_user(table))
            return false;
        qb_profile_user_t *user = qb_profile_add_user(table, key);
        if (reader->version >= 2) {
            user->ends = qb_get_u64(reader);
            user->last_submit = qb_get_time(reader);
            user->last_end = qb_get_time(reader);
        }
        for (size_t i = 0; profiler->model->read_user && i < targets; i++)
            profiler->model->read_user(profiler->shared[i],
                                       qb_profile_user_block(profiler, user, i),
                                       reader);
    }
    qb_leave_section(reader, outer);
    return true;
}

static bool read_jobs(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    const unsigned char *outer = qb_enter_section(reader, "FLGT", 2);
    qb_tickets_read(&profiler->tickets, reader);
    uint64_t submits = reader->version < 2 ? 0 : qb_get_serial(reader);
    size_t count = qb_get_count(reader, sizeof(qbid_ticket_t),
                                (size_t)profiler->settings.max_jobs *
                                    QB_PROFILE_TICKET_WEIGHT);
    for (size_t i = 0; i < count && !reader->problem; i++) {
        if (!qb_profile_get_job(reader, profiler))
            return false;
    }
    if (reader->version >= 2)
        profiler->table.submits = submits;
    qb_leave_section(reader, outer);
    return true;
}

static void read_additions(qb_reader_t *reader, qbid_profiler_t *profiler)
{
    qb_profile_table_t *table = &profiler->table;
    if (qb_has_section(reader, "DUES")) {
        const unsigned char *outer = qb_enter_section(reader, "DUES", 1);
        table->turns = qb_get_serial(reader);
        for (qb_profile_user_t **user = qb_table_oldest(&table->users); user;
             user = qb_table_next(&table->users, user))
            qb_profile_get_waiting(reader, table, *user);
        qb_leave_section(reader, outer);
    }
    if (profiler->settings.learn_memory && qb_has_section(reader, "MEMO")) {
        const unsigned char *outer = qb_enter_section(reader, "MEMO", 2);
        profiler->has_memory = true;
        qb_profile_get_stats(reader, &profiler->stats[QB_PROFILE_MEMORY]);
        if (profiler->model->read_shared)
            profiler->model->read_shared(profiler->shared[QB_PROFILE_MEMORY],
                                         reader);
        qb_leave_section(reader, outer);
    }
}

static qbid_status_t read_profiler(qb_reader_t *reader, void **handle,
                                   qbid_error_t *err)
{
    const unsigned char *outer = qb_enter_section(reader, "PROF", 1);
    const char *name = qb_get_text(reader);
    if (reader->problem)
        return QBID_OK;
    const qb_profile_model_t *model = NULL;
    if (qb_profile_model_find(name, &model, NULL) != QBID_OK)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       QB_LATER_RELEASE "it holds the model '%.64s'", name);
    qbid_profiler_t *profiler = qb_profiler_allocate(model);
    if (!profiler)
        return qb_fail_memory(err);
    *handle = profiler;
    qb_get_settings(reader, qb_profiler_schema, &profiler->settings);
    qb_get_settings(reader, model->schema, profiler->model_settings);
    qb_profile_get_stats(reader, &profiler->stats[QB_PROFILE_RUN_TIME]);
    qb_leave_section(reader, outer);
    profiler->kernel = qb_kernel_best();
    QB_TRY(qb_profiler_prepare(profiler, err));

    outer = qb_enter_section(reader, "MODL", 2);
    if (model->read_shared)
        model->read_shared(profiler->shared[QB_PROFILE_RUN_TIME], reader);
    qb_leave_section(reader, outer);
    if (!read_users(reader, profiler) || !read_jobs(reader, profiler))
        return qb_fail_memory(err);
    outer = qb_enter_section(reader, "SEEN", 1);
    qb_profile_get_seen(reader, &profiler->seen);
    qb_leave_section(reader, outer);
    read_additions(reader, profiler);
    return QBID_OK;
}

static void release_profiler(void *handle)
{
    qbid_profiler_free(handle);
}

const qb_state_type_t qb_profiler_state_type = {
    QBID_STATE_PROFILER, write_profiler, read_profiler, release_profiler};

qbid_status_t qbid_profiler_save(const qbid_profiler_t *profiler, void **bytes,
                                 size_t *size, qbid_error_t *err)
{
    return qb_state_save(&qb_profiler_state_type, profiler, bytes, size, err);
}

qbid_status_t qbid_profiler_load(const void *bytes, size_t size,
                                 qbid_profiler_t **out, qbid_error_t *err)
{
    return qb_state_load(&qb_profiler_state_type, bytes, size, out, err);
}

qbid_status_t qbid_profiler_save_file(const qbid_profiler_t *profiler,
                                      const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&qb_profiler_state_type, profiler, path, err);
}

qbid_status_t qbid_profiler_load_file(const char *path, qbid_profiler_t **out,
                                      qbid_error_t *err)
{
    return qb_state_load_file(&qb_profiler_state_type, path, out, err);
}

qbid_status_t qbid_profiler_clone(const qbid_profiler_t *profiler,
                                  qbid_profiler_t **out, qbid_error_t *err)
{
    QB_TRY(qb_state_clone(&qb_profiler_state_type, profiler, out, err));
    (*out)->zone = profiler->zone;
    return QBID_OK;
}

qbid_status_t qbid_profiler_save_excerpt(const qbid_profiler_t *profiler,
                                         const char *const *users, size_t count,
                                         void **bytes, size_t *size,
                                         qbid_error_t *err)
{
    static const qb_state_type_t excerpt = {QBID_STATE_PROFILER, write_part};
    if (!profiler || (count && !users))
        return qb_fail_null(err);
    qb_table_t chosen, no_jobs = {0};
    qb_table_init(&chosen, sizeof(void *));
    qbid_status_t status =
        qb_table_reserve(&chosen, count) ? QBID_OK : qb_fail_memory(err);
    for (size_t i = 0; status == QBID_OK && i < count; i++) {
        uint64_t key = qb_hash_text(users[i] ? users[i] : "");
        qb_profile_user_t *user = qb_profile_find_user(&profiler->table, key);
        if (user && !qb_table_find(&chosen, key))
            *(void **)qb_table_add(&chosen, key) = user;
    }
    if (status == QBID_OK)
        status = qb_state_save(
            &excerpt, &(qb_profile_part_t){profiler, &chosen, &no_jobs, true},
            bytes, size, err);
    qb_table_release(&chosen);
    return status;
}
