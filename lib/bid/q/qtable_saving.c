/* A Q-table as saved state of its own. */
#include "bid/q/qtable.h"
#include "core/error.h"
#include "core/state/container.h"

static void write_state(const void *handle, qb_writer_t *writer)
{
    const qbid_qtable_t *table = handle;
    size_t mark = qb_begin_section(writer, "QTAB", 2);
    qb_put_settings(writer, qb_qtable_schema, &table->settings);
    qb_qtable_write(table, writer);
    qb_end_section(writer, mark);
}

static qbid_status_t read_state(qb_reader_t *reader, void **handle,
                                qbid_error_t *err)
{
    qbid_qtable_t *table = NULL;
    QB_TRY(qbid_qtable_new(NULL, &table, err));
    *handle = table;
    const unsigned char *outer = qb_enter_section(reader, "QTAB", 2);
    qb_get_settings(reader, qb_qtable_schema, &table->settings);
    QB_TRY(qb_qtable_read(table, reader, err));
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_state(void *handle)
{
    qbid_qtable_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_QTABLE, write_state,
                                           read_state, release_state};

qbid_status_t qbid_qtable_save(const qbid_qtable_t *table, void **bytes,
                               size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, table, bytes, size, err);
}

qbid_status_t qbid_qtable_load(const void *bytes, size_t size,
                               qbid_qtable_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_qtable_save_file(const qbid_qtable_t *table,
                                    const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&state_type, table, path, err);
}

qbid_status_t qbid_qtable_load_file(const char *path, qbid_qtable_t **out,
                                    qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_qtable_clone(const qbid_qtable_t *table, qbid_qtable_t **out,
                                qbid_error_t *err)
{
    return qb_state_clone(&state_type, table, out, err);
}
