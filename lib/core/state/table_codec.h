/* A table in saved state: a count, then each key and record, oldest first. */
#ifndef QB_CORE_TABLE_CODEC_H
#define QB_CORE_TABLE_CODEC_H

#include "core/collections/table.h"
#include "core/state/codec.h"

typedef void (*qb_put_record_fn)(qb_writer_t *writer, const void *record);

/* Fills a zeroed record. Damage goes to the reader, as in qb_state_type_t. */
typedef qbid_status_t (*qb_get_record_fn)(void *record, void *data,
                                          qb_reader_t *reader,
                                          qbid_error_t *err);

/* With a NULL function, the keys are all there is. */
void qb_put_table(qb_writer_t *writer, const qb_table_t *table,
                  qb_put_record_fn put);
qbid_status_t qb_get_table(qb_reader_t *reader, qb_table_t *table, size_t most,
                           qb_get_record_fn get, void *data, qbid_error_t *err);

#endif
