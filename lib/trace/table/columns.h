/* What the columns of a table mean, from its header or from the host. */
#ifndef QB_TRACE_COLUMNS_H
#define QB_TRACE_COLUMNS_H

#include "trace/table/headings.h"

/* `columns` is what the host gave, or NULL. */
qb_meaning_t qb_column_meaning(qb_span_t heading, const char *columns);

/* Checks what the host gave, and puts a copy in place of `*kept`. */
qbid_status_t qb_columns_replace(char **kept, const char *columns,
                                 qbid_error_t *err);

/* Whether the host lists every column, rather than explains a header. */
bool qb_columns_are_listed(const char *columns);

size_t qb_columns_count(const char *columns);

/* A heading that the host explained and that is not among these, or empty. */
qb_span_t qb_columns_absent(const char *columns, const qb_span_t *headings,
                            size_t count);

/* Takes the next item off what the host gave. */
qb_span_t qb_columns_take(qb_span_t *rest);

#endif
