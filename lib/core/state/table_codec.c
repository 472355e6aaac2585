#include "core/state/table_codec.h"

#include "core/error.h"

void qb_put_table(qb_writer_t *writer, const qb_table_t *table,
                  qb_put_record_fn put)
{
    qb_put_u32(writer, (uint32_t)table->count);
    for (const void *record = qb_table_oldest(table); record;
         record = qb_table_next(table, record)) {
        qb_put_u64(writer, qb_table_key(record));
        if (put)
            put(writer, record);
    }
}

qbid_status_t qb_get_table(qb_reader_t *reader, qb_table_t *table, size_t most,
                           qb_get_record_fn get, void *data, qbid_error_t *err)
{
    for (size_t left = qb_get_count(reader, sizeof(uint64_t), most); left;
         left--) {
        uint64_t key = qb_get_u64(reader);
        if (!qb_require(reader, !qb_table_find(table, key),
                        "a key is repeated"))
            break;
        void *record = qb_table_add(table, key);
        if (!record)
            return qb_fail_memory(err);
        if (get)
            QB_TRY(get(record, data, reader, err));
    }
    return QBID_OK;
}
