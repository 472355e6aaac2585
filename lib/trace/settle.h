/* Checking an entry against itself. */
#ifndef QB_TRACE_SETTLE_H
#define QB_TRACE_SETTLE_H

#include "trace/reader.h"

/* Works out the times that follow from the others, or skips the record. */
qbid_status_t qb_entry_settle(qbid_trace_t *trace, qb_entry_t *entry);

#endif
