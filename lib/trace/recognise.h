/* Which reader a log needs. */
#ifndef QB_TRACE_RECOGNISE_H
#define QB_TRACE_RECOGNISE_H

#include "trace/reader.h"

/* Finds the format of a started source. */
qbid_status_t qb_recognise(qbid_trace_t *trace, const qb_log_format_t **format,
                           qb_cursor_t *matched);

#endif
