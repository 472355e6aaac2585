#include "bid/keyed.h"

#include "core/error.h"

void qb_bid_keyed_write(const qb_table_t *table,
                        qb_bid_record_writer_t write_record,
                        qb_writer_t *writer)
{
    qb_put_u32(writer, (uint32_t)table->count);
    for (const void *record = qb_table_oldest(table); record;
         record = qb_table_next(table, record)) {
        qb_put_u64(writer, qb_table_key(record));
        if (write_record)
            write_record(record, writer);
    }
}

qbid_status_t qb_bid_keyed_read(qb_table_t *table, size_t most,
                                qb_bid_record_reader_t read_record, void *data,
                                qb_reader_t *reader, qbid_error_t *err)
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
        if (read_record)
            QB_TRY(read_record(record, data, reader, err));
    }
    return QBID_OK;
}

void *qb_bid_keyed_use(qb_table_t *table, uint64_t key, size_t most)
{
    void *record = qb_table_find(table, key);
    if (record) {
        qb_table_touch(table, record);
        return record;
    }
    if (table->count >= most)
        qb_table_remove(table, qb_table_oldest(table));
    return qb_table_add(table, key);
}

qbid_status_t qb_bid_require_ok(qbid_status_t status, const char *problem,
                                qb_reader_t *reader, qbid_error_t *err)
{
    if (status == QBID_ERR_NOMEM)
        return qb_fail_memory(err);
    qb_require(reader, status == QBID_OK, problem);
    return QBID_OK;
}
