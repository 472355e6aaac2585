/* From the cells of a table's row to an entry. */
#ifndef QB_TRACE_ROW_H
#define QB_TRACE_ROW_H

#include "trace/table/dialect.h"

qbid_status_t qb_row_read(qbid_trace_t *trace, qb_dialect_t *dialect,
                          const qb_row_t *row, qb_entry_t *entry);

#endif
