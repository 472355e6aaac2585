/* What the savers of this module share, above all for tables of keyed records.
 */
#ifndef QB_BID_KEYED_H
#define QB_BID_KEYED_H

#include "core/codec.h"
#include "core/table.h"

/* For saved sums and variances: a product of three is still finite. */
#define QB_BID_MAX_SUM 1e100

/* Fills a zeroed record. Damage goes to the reader, as in qb_state_type_t. */
typedef qbid_status_t (*qb_bid_record_reader_t)(void *record, void *data,
                                                qb_reader_t *reader,
                                                qbid_error_t *err);
typedef void (*qb_bid_record_writer_t)(const void *record, qb_writer_t *writer);

/* With a NULL function, the keys are all there is. */
void qb_bid_keyed_write(const qb_table_t *table,
                        qb_bid_record_writer_t write_record,
                        qb_writer_t *writer);
qbid_status_t qb_bid_keyed_read(qb_table_t *table, size_t most,
                                qb_bid_record_reader_t read_record, void *data,
                                qb_reader_t *reader, qbid_error_t *err);

/*
 * The record under a key, as the newest. A new one is zeroed and, past `most`,
 * replaces the oldest. NULL if memory runs out.
 */
void *qb_bid_keyed_use(qb_table_t *table, uint64_t key, size_t most);

/* Any failure but a lack of memory means that the state is damaged. */
qbid_status_t qb_bid_require_ok(qbid_status_t status, const char *problem,
                                qb_reader_t *reader, qbid_error_t *err);

#endif
