/* The way that sacct delimits cells: with nothing quoted or escaped. */
#ifndef QB_TRACE_BARE_H
#define QB_TRACE_BARE_H

#include "trace/table/table.h"

qbid_status_t qb_split_bare(qbid_trace_t *trace, qb_cursor_t *cursor);

#endif
